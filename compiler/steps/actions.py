"""Gives each move its step, and proposes parameters where none were named."""

import re
from collections import Counter
from urllib.parse import urlsplit

from wellworn.compiler.asking import Ask
from wellworn.compiler.classify.effects import Effects
from wellworn.compiler.classify.login import TOTP
from wellworn.compiler.page_parts import CHOICE_ROLES, name_by_markup, overlay_of
from wellworn.compiler.steps.lists import list_step
from wellworn.compiler.steps.reads import marks_a_list, read_step
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import CALENDAR, PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.core.masking import MARK, mark
from wellworn.core.names import identifier
from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.workflow import formats, template
from wellworn.core.workflow.model import Check, Dialog, Step
from wellworn.core.workflow.target import KINDS
from wellworn.core.workflow.template import ANY, Value, is_distinctive, slot, squeeze
from wellworn.core.workflow.walk import names_in

ICON_DEPTH = 4


def propose_parameters(line: Timeline, flow: Flow, login: list[RecordedAction]) -> None:
    for move in line.moves:
        node, texts = move.node, move.action.values or [move.action.value]
        if move.verb == "fill" and (picked := _suggestion_taken(line, move)):
            texts = [picked]
        offers = [(dialog.message, [dialog.answer]) for dialog in move.dialogs if dialog.answer]
        if move.verb in ("fill", "select", "upload") and move not in login and node is not None:
            label = node.get("name") if move.verb != "upload" else "file"
            offers.append((label or _own_caption(move.view.page, node) or name_by_markup(node), texts))
        for label, texts in offers:
            if len(texts) == 1 and texts[0] and not MARK.search(texts[0]) and not _is_known(flow, texts[0]):
                name = flow.fresh_name(identifier(label))
                flow.values[name] = texts[0]
                flow.parameters.append(name)
                flow.files |= {name} if move.verb == "upload" else set()


def _own_caption(page: Snapshot, node: Node) -> str:
    """The words before a field, unless they are the label of another field."""
    caption = page.captions[node]
    return (
        "" if any("value" in other.attrib and other.get("name") == caption for other in page.root.iter()) else caption
    )


def _is_known(flow: Flow, text: str) -> bool:
    return bool(flow.whole(text) or template.names(flow.within(text, flow.listed)))


def _suggestion_taken(line: Timeline, move: RecordedAction) -> str | None:
    following = line.following(move)
    if following is None or following.node is None or following.verb != "click":
        return None
    is_offered = following.node.get("role") in CHOICE_ROLES or _is_in_popup(line, move, following.node)
    return following.label if is_offered and move.action.value.lower() in following.label.lower() else None


def _is_in_popup(line: Timeline, typing: RecordedAction, node: Node) -> bool:
    overlay = overlay_of(node)
    is_new = overlay is not None and typing.view.twin(overlay) is None
    return is_new and Effects(line, typing).picks_a_suggestion(typing.action.value)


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
        if move.verb == "fill" and template.names(written := _typed(line, flow, move)):
            for name in set(template.names(written)) - flow.held_before.keys():
                flow.typed.setdefault(flow.name_of(slot(name)), move)
            if formats.EITHER in written:
                flow.doubts[flow.name_of(written)] = (
                    f"Its date fits both orders, so runs accept only dates that read the same in both. In {written}, "
                    "keep the site's own format, or record with a day after the 12th."
                )
            if move.attribute("type") == "number" and len(template.parse(written)) == 1:
                flow.numbers.add(flow.name_of(written))


def _typed(line: Timeline, flow: Flow, move: RecordedAction) -> str:
    value, keys = move.action.value, move.action.typed
    if _is_a_code(move):
        return slot(MARK.findall(value)[0], "totp")
    names = flow.names_for(move)
    by_value, by_keys = flow.whole(value, move.label, names, dates=True), flow.whole(keys, move.label, names)
    if by_value is None and (added := _beside_old_text(flow, move)):
        return added
    if by_keys and (by_value is None or "|digits" in by_value):
        return by_keys
    if by_value:
        return by_value.replace("|number}", "}")
    if picked := _suggestion_taken(line, move):  # only a part of the value was typed, to get the suggestion
        begun = [
            written for _, text, written in flow.spellings(names) if text in picked and value.lower() in text.lower()
        ]
        if begun:
            return begun[0]
    return flow.within(value, names)


def _is_a_code(move: RecordedAction) -> bool:
    return move.action.value == mark(TOTP) or (move.action.name == TOTP and bool(MARK.fullmatch(move.action.value)))


def _beside_old_text(flow: Flow, move: RecordedAction) -> str | None:
    """A template for text that was added to the field's old text. Each record has its own old text."""
    old, new = (move.attribute("value")).strip(), move.action.value
    if not old or squeeze(old) == squeeze(new):
        return None
    words = r"\s+".join(map(re.escape, old.split()))
    found = re.match(rf"\s*{words}", new) or re.search(rf"{words}\s*\Z", new)
    if not found:
        return None
    head, tail = new[: found.start()], new[found.end() :]
    added = flow.within(head + tail, short_too=True)
    is_glued = re.search(r"\w\Z", head) or re.match(r"\w", tail)
    if not (template.names(added) or is_distinctive(old)) or (is_glued and not template.names(added)):
        return None
    if move not in flow.old_texts:
        flow.old_texts[move] = flow.fresh_name(f"old_{identifier(move.label)}")
        flow.values[flow.old_texts[move]] = ""  # it is used nowhere else
    name = flow.old_texts[move]
    flow.held_before[name] = found[0]
    return added + slot(name) if head else slot(name) + added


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
        if move.verb == "fill" and (following := line.following(move)) and _suggestion_taken(line, move):
            outcome = line.outcome(following)
            following.is_choice = outcome is None or (outcome.url == following.url)
        move.found_by = _found_by(flow, move)
        move.is_choice |= _fills_the_open_form(line, move)
        move.step.opens_tab = move.opens_tab
        move.step.dialogs = [
            Dialog(
                says=flow.within(dialog.message, _not_by_chance(flow), short_too=True),
                answer=None if dialog.answer is None else flow.whole(dialog.answer) or flow.within(dialog.answer),
                accept=dialog.accepted,
            )
            for dialog in move.dialogs
            if dialog.type != "alert"
        ]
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
    loads = [call for call in move.calls if call.is_page]
    if move.writes or move.signs_in or len(loads) < 2 or not loads[0].is_redirected:
        return []
    if urlsplit(loads[0].event.url).path == urlsplit(loads[-1].event.url).path:
        return []
    typed = {name: one for name, one in flow.typed.items() if one.document == move.document}
    return [name for name, one in typed.items() if name not in flow.secrets and loads[0].carried(one.texts)]


def _fills_the_open_form(line: Timeline, move: RecordedAction) -> bool:
    """Whether the move picks from a pop-up list, for a form that has been begun. Such a pick opens no record."""
    write = next((one for one in line.moves if one.writes and one.order >= move.order), None)
    if move.verb != "click" or not move.picked_by or write is None or write is move or move.node is None:
        return False
    if overlay_of(move.node) is None or move.twin_in(write.view) is not None:
        return False
    for typed in (one for one in line.moves if one.verb == "fill" and one.order < move.order):
        field = typed.twin_in(write.view)
        is_kept = field is not None and field.get("value") == typed.action.value
        is_a_search = bool(names_in(typed.step.with_) & set(move.picked_by))
        if is_kept and not is_a_search and any(call.carried(typed.texts) for call in write.writes):
            return True
    return False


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
    action, flow = move.action, namer.flow
    if move.verb == "press" and node.get("tag") in ("body", "html"):
        return Step(press=action.value)
    if (item := _item_opened(namer.line, move, node)) is not None:
        return Step(click="text", how="expand").aimed_at(namer.to_act_on(item))
    target = namer.to_act_on(_nameable(namer, node) if move.verb in ("click", "hover", "drag") else node)
    match move.verb:
        case "fill":
            step = Step(fill="text", with_=_typed(namer.line, flow, move), as_=flow.old_texts.get(move))
            step = step.aimed_at(target)
            step.how = "calendar" if action.name == CALENDAR else None
            step.before = _if_edited_in_place(namer, move, step)
            step.after = _unless_as_typed(namer, move, step)
            return step
        case "select" | "upload":
            step = Step.model_validate({move.verb: "text", "with": _choices(flow, move)})
        case "check" | "click" if move in flow.boxes:
            step = Step(check="text", with_=slot(flow.boxes[move]))
        case "check" if action.value == node.get("value") and node.get("role") != "radio":
            step = Step(click="text")  # the switch springs back, and asks first
        case "check":
            step = Step(check="text") if action.value == "checked" else Step(uncheck="text")
        case "press":
            step = Step(press=action.value)
        case "drag":
            step = Step(drag="text", to=str(namer.to_act_on(_drop_zone(namer, namer.page.nodes.get(action.to, node)))))
        case "hover":
            step = Step(hover="text")
        case "click" if _is_a_switch(node) and not action.value:
            step = Step(check="text") if node.get("value") == "unchecked" else Step(uncheck="text")
        case _:
            step = Step.model_validate({"download" if move.downloads else "click": "text", "how": action.value or None})
            step.file_type = _file_type(namer, move)
    return step.aimed_at(target)


def _file_type(namer: Namer, move: RecordedAction) -> str | None:
    """The ending of a download's name.

    None if the page lists the file by name: another record may have another type of file.
    """
    ending = re.search(r"\.([A-Za-z][A-Za-z0-9]{0,4})\Z", move.file_name)
    is_listed = move.file_name in namer.page.text(namer.page.root)
    return ending[1].lower() if ending and not is_listed else None


def _item_opened(line: Timeline, move: RecordedAction, node: Node) -> Node | None:
    """The item of a tree whose branch the click opened."""
    item = next((outer for outer in lineage(node) if outer.get("role") == "treeitem"), None)
    outcome = line.outcome(move)
    if item is None or outcome is None or outcome.document != move.document or move.verb != "click" or move.writes:
        return None
    twin = outcome.twin(item)
    is_same_page = outcome.url == move.url
    return item if is_same_page and twin is not None and "open" in twin.attrib and "open" not in item.attrib else None


def _choices(flow: Flow, move: RecordedAction) -> str | list[str]:
    chosen = move.action.values
    for name in flow.items:
        if sorted(map(str, flow.values[name])) == sorted(chosen):
            return slot(name)
    written = [
        (flow.whole(text, move.label, flow.names_for(move)) or flow.literal(text)).replace("|filename", "")
        for text in chosen
    ]
    return written[0] if len(written) == 1 else written


def _is_a_switch(node: Node) -> bool:
    """Whether it is a custom switch: a click toggles it, but no change event reports its state."""
    roles = ("switch", "checkbox", "menuitemcheckbox", "button")
    return node.get("tag") != "input" and node.get("role") in roles and node.get("value") in ("checked", "unchecked")


def _if_edited_in_place(namer: Namer, move: RecordedAction, step: Step) -> list[Check]:
    """A check of the old text, if the new one keeps much of it. Otherwise a run could overwrite another text."""
    old = squeeze(move.node.get("value", "")) if move.node is not None else ""
    kept = set(old.split()) & set(re.sub(r"\$\{[^}]*\}", " ", str(step.with_)).split())
    if step.as_ or old == squeeze(move.action.value) or len(kept) < max(3, len(set(old.split())) / 2):
        return []
    namer.line.warn(f"`{step.target}` was edited in the middle, so runs stop unless it holds the recorded old text.")
    return [Check(value=str(step.target), equals=namer.flow.within(old))]


def _unless_as_typed(namer: Namer, move: RecordedAction, step: Step) -> list[Check]:
    """A check for a field that reformats its text. Without one, a fill checks that the text is unchanged."""
    value, flow = move.action.value, namer.flow
    if _is_a_code(move) or template.matches(str(step.with_), flow.at(value), value):
        return []
    if _suggestion_taken(namer.line, move):
        return []
    return [Check(value=str(step.target), equals=flow.whole(value, dates=True) or ANY)]


def _nameable(namer: Namer, node: Node) -> Node:
    """The element to name for a click. For an icon, that is the labelled element around it."""
    if node.get("role") in KINDS - {"img"} or namer.page.text(node) or node.get("name") or node.get("title"):
        return node
    for outer in lineage(node)[1:ICON_DEPTH]:
        if namer.page.text(outer) or len(outer) > 1:
            break
        if any(outer.get(key) for key in ("title", "aria-label", "data-testid")):
            return outer
    parent = node.getparent()
    if parent is None or "icon" not in node.get("class", node.get("tag", "")):
        return node
    is_label = len(parent) <= 2 and 0 < len(namer.page.text(parent)) < 30
    return parent if is_label and parent.get("role") not in ("treeitem", "row") else node


def _drop_zone(namer: Namer, node: Node) -> Node:
    """The column or list that a parameter names, and not the card that happened to be under the mouse."""
    view: PageState = namer.view
    for outer in lineage(node)[:-2]:
        titles = [outer.get("name", ""), *(view.page.text(child) for child in outer if child.get("role") == "heading")]
        if outer.get("role") != "heading" and any(namer.flow.whole(title) for title in titles):
            return outer
    return node
