"""Gives each move its step, and proposes parameters where none were named."""

import re
from collections import Counter
from urllib.parse import urlsplit

from wellworn.compiler.asking import Ask
from wellworn.compiler.chosen import is_constant
from wellworn.compiler.extent import looks_at_the_result
from wellworn.compiler.moves import moves_before, write_of
from wellworn.compiler.nodes import closest
from wellworn.compiler.page_parts import name_by_markup, overlay_of
from wellworn.compiler.steps.fills import begun_for_a_search, fill_step, suggestion_taken, typed_template
from wellworn.compiler.steps.lists import list_step
from wellworn.compiler.steps.reads import marks_a_list, read_step
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.lines import is_set_apart, line_pattern
from wellworn.core.masking import MARK
from wellworn.core.names import identifier
from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.workflow import formats, template
from wellworn.core.workflow.model import Dialog, Step
from wellworn.core.workflow.target import FIELDS, KINDS
from wellworn.core.workflow.template import Value, is_distinctive, slot
from wellworn.core.workflow.walk import names_in

ICON_DEPTH = 4
LONGEST_ICON_LABEL = 30


def propose_parameters(line: Timeline, flow: Flow, login: list[RecordedAction]) -> None:
    named, looking = set(flow.parameters), looks_at_the_result(line)
    for move in line.moves:
        if move in looking or _adds_a_filter(line, move):
            continue
        if move.verb == "fill" and begun_for_a_search(line, flow, move, named):
            continue
        for label, text in entries_of(line, move, login):
            if text and not (MARK.search(text) or _is_known(flow, text) or is_constant(line, text)):
                name = flow.fresh_name(identifier(label))
                flow.values[name] = text
                flow.parameters.append(name)
                if move.verb == "upload":
                    flow.files.add(name)


def entries_of(line: Timeline, move: RecordedAction, login: list[RecordedAction]) -> list[tuple[str, str]]:
    """Each single text that the move gave to a prompt or a field, after the label that asked for it."""
    entries = [(dialog.message, dialog.answer) for dialog in move.dialogs if dialog.answer]
    node = move.node
    if move.verb not in ("fill", "select", "upload") or move in login or node is None:
        return entries
    texts = move.action.values or [move.action.value]
    if move.verb == "fill" and (picked := suggestion_taken(line, move)):
        texts = [picked]
    if len(texts) == 1:
        entries.append((_label_of_field(line, move, node), texts[0]))
    return entries


def _adds_a_filter(line: Timeline, move: RecordedAction) -> bool:
    """Whether a list is used as a menu: it forgets the choice, and brings up the field that is set next."""
    following = line.following(move)
    if move.verb != "select" or following is None or not following.sets_a_value:
        return False
    menu = move.twin_in(following.view)
    if (
        menu is None
        or following.view.page.value(menu) in move.action.values
        or following.twin_in(move.view) is not None
    ):
        return False
    return not any(one.writes and one.document == move.document for one in line.moves)


def _label_of_field(line: Timeline, move: RecordedAction, node: Node) -> str:
    if move.verb == "upload":
        return "file"
    for menu in moves_before(line, move.order)[-1:]:
        if not node.get("name") and _adds_a_filter(line, menu):
            return " ".join(menu.action.values)
    return node.get("name") or _own_caption(move.view.page, node) or name_by_markup(node)


def _own_caption(page: Snapshot, node: Node) -> str:
    """The words before a field, unless they are the label of another field."""
    caption = page.captions[node]
    return (
        "" if any("value" in other.attrib and other.get("name") == caption for other in page.root.iter()) else caption
    )


def _is_known(flow: Flow, text: str) -> bool:
    return bool(flow.whole(text) or template.names(flow.within(text, flow.listed)))


def ask_for_date_order(line: Timeline, flow: Flow, ask: Ask) -> None:
    for move in line.moves:
        if move.verb == "fill" and formats.EITHER in (flow.whole(move.action.value, dates=True) or ""):
            question = f"Which comes first in {move.action.value}, as the site reads it?"
            if (answer := ask(question, ["The day", "The month"])) is not None:
                flow.spelling.orders = Counter("dm"[answer])
                flow.forget_formats()
            return


def note_typing(line: Timeline, flow: Flow) -> None:
    for move in line.moves:
        if move.verb == "fill" and template.names(written := typed_template(line, flow, move)):
            for name in set(template.names(written)) - flow.held_before.keys():
                flow.typed.setdefault(flow.name_of(slot(name)), move)
            if formats.EITHER in written:
                flow.doubts[flow.name_of(written)] = (
                    f"Its date fits both orders, so runs accept only dates that read the same in both. In {written}, "
                    "keep the site's own format, or record with a day after the 12th."
                )
            if move.attribute("type") == "number" and len(template.parse(written)) == 1:
                flow.numbers.add(flow.name_of(written))


def build_steps(line: Timeline, flow: Flow) -> None:
    unread = {move.reads_as: flow.values[move.reads_as] for move in line.moves if move.reads_as}
    unread |= {name: flow.values[name] for name in flow.listed}
    flow.values |= dict.fromkeys(unread, "")  # no step can use a value before it is read
    for move in line.moves:
        if (node := move.node) is not None:
            namer = Namer(line, flow, move.view)
            move.step = _step_of(namer, move, node)
            flow.values |= _read_by(move, flow, unread)
            move.target = move.step.target
        _note_suggestion(line, move)
        move.found_by = _found_by(flow, move)
        move.is_choice |= _fills_the_open_form(line, move)
        move.step.opens_tab = move.opens_tab
        move.step.dialogs = _dialogs(flow, move)
    _build_opens(line, flow, unread)


def _note_suggestion(line: Timeline, move: RecordedAction) -> None:
    """A suggestion that is picked for a field is a choice, unless it leads to another page."""
    if move.verb == "fill" and (following := line.following(move)) and suggestion_taken(line, move):
        outcome = line.outcome(following)
        following.is_choice = outcome is None or outcome.url == following.url


def _dialogs(flow: Flow, move: RecordedAction) -> list[Dialog]:
    return [
        Dialog(
            says=flow.within(dialog.message, _not_by_chance(flow), short_too=True),
            answer=None if dialog.answer is None else flow.whole(dialog.answer) or flow.within(dialog.answer),
            accept=dialog.accepted,
        )
        for dialog in move.dialogs
        if dialog.type != "alert"
    ]


def _build_opens(line: Timeline, flow: Flow, unread: dict[str, Value]) -> None:
    """These come last: the targets of the other steps tell which parts of an address belong to a record."""
    addresses = Addresses(line, flow)
    flow.values |= dict.fromkeys(unread, "")
    for move in line.moves:
        flow.values |= _read_by(move, flow, unread)
        if move.verb == "open":
            move.step = Step(open=addresses.to_open(move.action.value))
            if addresses.is_of_one_record(move.action.value):
                line.warn(f"The step `{move.step}` names the recorded record. Reach it by a search or a link instead.")


def _found_by(flow: Flow, move: RecordedAction) -> list[str]:
    """A search with one result may be redirected to that record's page."""
    if move.writes or move.signs_in or (search := _redirected_elsewhere(move)) is None:
        return []
    typed = {name: one for name, one in flow.typed.items() if one.document == move.document}
    return [name for name, one in typed.items() if name not in flow.secrets and search.carried(one.texts)]


def _redirected_elsewhere(move: RecordedAction) -> RecordedRequest | None:
    """The move's first request for a page, if the site led it on to another path."""
    loads = [call for call in move.calls if call.is_page]
    if len(loads) < 2 or not loads[0].is_redirected:
        return None
    return loads[0] if urlsplit(loads[0].event.url).path != urlsplit(loads[-1].event.url).path else None


def _fills_the_open_form(line: Timeline, move: RecordedAction) -> bool:
    """Whether the move picks from a pop-up list, for a form that has been begun. Such a pick opens no record."""
    write = write_of(line, move)
    if write is None or write is move or not _picks_in_a_popup(move):
        return False
    if _is_from_a_fields_list(line, move, write):
        return True
    if move.twin_in(write.view) is not None:
        return False
    for one in moves_before(line, move.order):
        if one.verb == "fill" and _is_sent_as_typed(one, write):
            is_a_search = names_in(one.step.with_) & set(move.picked_by)
            if not is_a_search:
                return True
    return False


def _is_from_a_fields_list(line: Timeline, pick: RecordedAction, write: RecordedAction) -> bool:
    """Whether the click before opened a field's list, and that field is still there when its form is sent."""
    opener = moves_before(line, pick.order)[-1]
    if opener.verb != "click" or opener.role not in FIELDS or pick.twin_in(opener.view) is not None:
        return False
    return opener.twin_in(write.view) is not None and not pick.calls


def _picks_in_a_popup(move: RecordedAction) -> bool:
    return move.verb == "click" and bool(move.picked_by) and move.node is not None and overlay_of(move.node) is not None


def _is_sent_as_typed(typed: RecordedAction, write: RecordedAction) -> bool:
    field = typed.twin_in(write.view)
    is_kept = field is not None and field.get("value") == typed.action.value
    return is_kept and any(call.carried(typed.texts) for call in write.writes)


def _read_by(move: RecordedAction, flow: Flow, unread: dict[str, Value]) -> dict[str, Value]:
    """The values that the move reads: a text, or the fields of a list's item."""
    return {name: value for name, value in unread.items() if move.reads_as == flow.listed.get(name, (name,))[0]}


def _step_of(namer: Namer, move: RecordedAction, node: Node) -> Step:
    if not move.reads_as:
        return _action_step(namer, move, node)
    return list_step(namer, move, node) if marks_a_list(move) else read_step(namer, move, node)


def _not_by_chance(flow: Flow) -> list[str]:
    """The values that are safe to match in a sentence. A small number there may count anything."""
    return [name for name, text, _ in flow.spellings() if is_distinctive(text) or not text.isdigit()]


def _action_step(namer: Namer, move: RecordedAction, node: Node) -> Step:
    if move.verb == "press" and node.get("tag") in ("body", "html"):
        return Step(press=move.action.value)
    if (item := _item_opened(namer.line, move, node)) is not None:
        return Step(click="text", how="expand").aimed_at(namer.to_act_on(item))
    target = namer.to_act_on(_nameable(namer, node) if move.verb in ("click", "hover", "drag") else node)
    if move.verb == "fill":
        return fill_step(namer, move, target)
    return (_box_step(namer.flow, move, node) or _step_by_verb(namer, move, node)).aimed_at(target)


def _box_step(flow: Flow, move: RecordedAction, node: Node) -> Step | None:
    """The step for a move that sets a checkbox, a radio button or a switch."""
    match move.verb:
        case "check" | "click" if move in flow.boxes:
            return Step(check="text", with_=slot(flow.boxes[move]))
        case "check" if move.action.value == node.get("value") and node.get("role") != "radio":
            return Step(click="text")  # the switch springs back, and asks first
        case "check":
            return Step(check="text") if move.action.value == "checked" else Step(uncheck="text")
        case "click" if _is_a_switch(node) and not move.action.value:
            return Step(check="text") if node.get("value") == "unchecked" else Step(uncheck="text")
    return None


def _step_by_verb(namer: Namer, move: RecordedAction, node: Node) -> Step:
    action = move.action
    match move.verb:
        case "select" | "upload":
            return Step.model_validate({move.verb: "text", "with": _choices(namer.flow, move)})
        case "press":
            return Step(press=action.value)
        case "drag":
            return Step(drag="text", to=str(namer.to_act_on(_drop_zone(namer, namer.page.nodes.get(action.to, node)))))
        case "hover":
            return Step(hover="text")
    step = Step.model_validate({"download" if move.downloads else "click": "text", "how": action.value or None})
    step.file_type = _file_type(namer, move)
    return step


def _file_type(namer: Namer, move: RecordedAction) -> str | None:
    """The ending of a download's name.

    None if the page lists the file by name: another record may have another type of file.
    """
    ending = re.search(r"\.([A-Za-z][A-Za-z0-9]{0,4})\Z", move.file_name)
    is_listed = move.file_name in namer.page.text(namer.page.root)
    return ending[1].lower() if ending and not is_listed else None


def _item_opened(line: Timeline, move: RecordedAction, node: Node) -> Node | None:
    """The item of a tree whose branch the click opened."""
    item = closest(node, roles=["treeitem"])
    if move.verb != "click" or move.writes or item is None or "open" in item.attrib:
        return None
    outcome = line.outcome(move)
    if outcome is None or (outcome.document, outcome.url) != (move.document, move.url):
        return None
    twin = outcome.twin(item)
    return item if twin is not None and "open" in twin.attrib else None


def _choices(flow: Flow, move: RecordedAction) -> str | list[str]:
    chosen = move.action.values
    for name in flow.items:
        if sorted(map(str, flow.values[name])) == sorted(chosen):
            return slot(name)
    if len(chosen) == 1 and (pattern := _among_an_options_words(flow, move)):
        return pattern
    written = [
        (flow.whole(text, move.label, flow.names_for(move)) or flow.literal(text)).replace("|filename", "")
        for text in chosen
    ]
    return written[0] if len(written) == 1 else written


def _among_an_options_words(flow: Flow, move: RecordedAction) -> str | None:
    """A pattern for a label that has more than the value, as in "Ann Lee (alee)". A typed value is there by chance."""
    [label] = move.action.values
    names = flow.names_for(move) & {*flow.parameters} - flow.typed.keys()
    if move.verb != "select" or flow.whole(label):
        return None
    written = flow.within(label, names)
    held = template.names(written)
    return line_pattern(written, held) if held and all(is_set_apart(written, name) for name in held) else None


def _is_a_switch(node: Node) -> bool:
    """Whether it is a custom switch: a click toggles it, but no change event reports its state."""
    roles = ("switch", "checkbox", "menuitemcheckbox", "button")
    return node.get("tag") != "input" and node.get("role") in roles and node.get("value") in ("checked", "unchecked")


def _nameable(namer: Namer, node: Node) -> Node:
    """The element to name for a click. For an icon, that is the labelled element around it."""
    if node.get("role") in KINDS - {"img"} or namer.page.text(node) or node.get("name") or node.get("title"):
        return node
    if (wrapper := _titled_wrapper(namer.page, node)) is not None:
        return wrapper
    parent = node.getparent()
    is_an_icon = "icon" in node.get("class", node.get("tag", ""))
    return parent if parent is not None and is_an_icon and _is_icon_with_label(namer.page, parent) else node


def _titled_wrapper(page: Snapshot, node: Node) -> Node | None:
    """The element that holds nothing but this one, and that has a title or a mark for tests."""
    for outer in lineage(node)[1:ICON_DEPTH]:
        if page.text(outer) or len(outer) > 1:
            break
        if any(outer.get(key) for key in ("title", "aria-label", "data-testid")):
            return outer
    return None


def _is_icon_with_label(page: Snapshot, parent: Node) -> bool:
    is_label = len(parent) <= 2 and 0 < len(page.text(parent)) < LONGEST_ICON_LABEL
    return is_label and parent.get("role") not in ("treeitem", "row")


def _drop_zone(namer: Namer, node: Node) -> Node:
    """The column or list that a parameter names, and not the card that happened to be under the mouse."""
    view: PageState = namer.view
    for outer in lineage(node)[:-2]:
        titles = [outer.get("name", ""), *(view.page.text(child) for child in outer if child.get("role") == "heading")]
        if outer.get("role") != "heading" and any(namer.flow.whole(title) for title in titles):
            return outer
    return node
