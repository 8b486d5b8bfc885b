"""Gives each move its step, and proposes parameters where none were named."""

from wellworn.compiler.classify.login import TOTP
from wellworn.compiler.classify.records import CHOICE_ROLES
from wellworn.compiler.steps.reads import read_step
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import identifier
from wellworn.core.masking import MARK, mark
from wellworn.core.page.snapshot import Node, lineage, own_pieces
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Dialog, Step
from wellworn.core.workflow.target import KINDS
from wellworn.core.workflow.template import ANY, slot


def propose_parameters(line: Timeline, flow: Flow, login: list[RecordedAction]) -> None:
    for move in line.moves:
        node, texts = move.node, move.action.values or [move.action.value]
        if move.verb == "fill" and (picked := _suggestion_taken(line, move)):
            texts = [picked]
        offers = [(dialog.message, [dialog.answer]) for dialog in move.dialogs if dialog.answer]
        if move.verb in ("fill", "select", "upload") and move not in login and move.view and node is not None:
            label = node.get("name") if move.verb != "upload" else "file"
            offers.append((label or move.view.page.captions[node], texts))
        for label, texts in offers:
            if len(texts) == 1 and texts[0] and not MARK.search(texts[0]) and not flow.whole(texts[0]):
                name = flow.fresh_name(identifier(label))
                flow.values[name] = texts[0]
                flow.parameters.append(name)
                flow.files |= {name} if move.verb == "upload" else set()


def _suggestion_taken(line: Timeline, move: RecordedAction) -> str | None:
    following = line.following(move)
    if following is None or following.node is None or following.node.get("role") not in CHOICE_ROLES:
        return None
    is_completion = following.verb == "click" and move.action.value.lower() in following.label.lower()
    return following.label if is_completion else None


def note_typing(line: Timeline, flow: Flow) -> None:
    for move in line.moves:
        if move.verb == "fill" and template.names(written := _typed(line, flow, move)):
            flow.typed.setdefault(flow.name_of(written), move)
            if move.node is not None and move.node.get("type") == "number" and len(template.parse(written)) == 1:
                flow.numbers.add(flow.name_of(written))


def _typed(line: Timeline, flow: Flow, move: RecordedAction) -> str:
    value, keys = move.action.value, move.action.typed
    if value == mark(TOTP):
        return slot(TOTP, "totp")
    # Two parameters may share a value. Each field then takes one that no other field has.
    free = [name for name in flow.values if flow.typed.get(name, move) is move]
    hint = f"{move.label} {move.node.get('field', '') if move.node is not None else ''}"
    for names in (free, None):
        by_value, by_keys = flow.whole(value, hint, names, dates=True), flow.whole(keys, hint, names)
        if by_keys and (by_value is None or "|digits" in by_value):
            return by_keys
        if by_value:
            return by_value.replace("|number", "")
    return flow.whole(_suggestion_taken(line, move) or "") or flow.within(value)


def build_steps(line: Timeline, flow: Flow) -> None:
    unread = {move.reads_as: flow.values[move.reads_as] for move in line.moves if move.reads_as}
    flow.values |= dict.fromkeys(unread, "")  # no step can use a value before it is read
    for move in line.moves:
        if move.view and (node := move.node) is not None:
            namer = Namer(line, flow, move.view)
            move.step = read_step(namer, move, node) if move.reads_as else _action_step(namer, move, node)
            flow.values |= {move.reads_as: unread[move.reads_as]} if move.reads_as else {}
            move.target = move.step.target
        move.step.opens_tab = move.opens_tab
        move.step.dialogs = [
            Dialog(
                says=flow.within(dialog.message),
                answer=None if dialog.answer is None else flow.whole(dialog.answer) or flow.within(dialog.answer),
                accept=dialog.accepted,
            )
            for dialog in move.dialogs
            if dialog.type != "alert"
        ]
    addresses = Addresses(line, flow)
    for move in line.moves:
        if move.verb == "open":
            move.step = Step(open=addresses.to_open(move.action.value))
            if addresses.is_of_one_record(move.action.value):
                line.warn(f"The step `{move.step}` names the recorded record. Reach it by a search or a link instead.")


def _action_step(namer: Namer, move: RecordedAction, node: Node) -> Step:
    action, flow = move.action, namer.flow
    if move.verb == "press" and node.get("tag") in ("body", "html"):
        return Step(press=action.value)
    target = namer.to_act_on(_nameable(namer, node) if move.verb in ("click", "hover", "drag") else node)
    match move.verb:
        case "fill":
            step = Step(fill="text", with_=_typed(namer.line, flow, move)).aimed_at(target)
            step.after = _unless_as_typed(namer, move, step)
            return step
        case "select" | "upload":
            step = Step.model_validate({move.verb: "text", "with": _choices(flow, move)})
        case "check":
            step = Step(check="text") if action.value == "checked" else Step(uncheck="text")
        case "press":
            step = Step(press=action.value)
        case "drag":
            step = Step(drag="text", to=str(namer.to_act_on(_drop_zone(namer, namer.page.nodes.get(action.to, node)))))
        case "hover":
            step = Step(hover="text")
        case _:
            step = Step.model_validate({"download" if move.downloads else "click": "text", "how": action.value or None})
    return step.aimed_at(target)


def _choices(flow: Flow, move: RecordedAction) -> str | list[str]:
    chosen = move.action.values
    for name in flow.items:
        if sorted(map(str, flow.values[name])) == sorted(chosen):
            return slot(name)
    written = [(flow.whole(text, move.label) or flow.literal(text)).replace("|filename", "") for text in chosen]
    return written[0] if len(written) == 1 else written


def _unless_as_typed(namer: Namer, move: RecordedAction, step: Step) -> list[Check]:
    """A fill checks that its text stands. A field that reshapes the text gets a check for that shape."""
    value, flow = move.action.value, namer.flow
    old = move.node.get("value", "") if move.node is not None else ""
    if len(old) > 3 and old != value and old in value and not flow.whole(value):
        namer.line.warn(f"`{step}` writes the field's old text again, as it was in this recording. Check that step.")
    if value == mark(TOTP) or template.matches(str(step.with_), flow.at(value), value):
        return []
    if _suggestion_taken(namer.line, move):
        return []
    return [Check(value=str(step.target), equals=flow.whole(value, dates=True) or ANY)]


def _nameable(namer: Namer, node: Node) -> Node:
    """An icon is clicked for the labelled thing that it is a part of."""
    if node.get("role") in KINDS - {"img"} or namer.page.text(node) or node.get("name") or node.get("title"):
        return node
    parent = node.getparent()
    is_label = parent is not None and len(parent) <= 2 and 0 < len(namer.page.text(parent)) < 30
    return (
        parent
        if is_label
        and parent is not None
        and not any(own_pieces(node))
        and "icon" in node.get("class", node.get("tag", ""))
        else node
    )


def _drop_zone(namer: Namer, node: Node) -> Node:
    """The column or list that a parameter names, rather than the card that happened to lie under the mouse."""
    view: PageState = namer.view
    for outer in lineage(node)[:-2]:
        titles = [outer.get("name", ""), *(view.page.text(child) for child in outer if child.get("role") == "heading")]
        if outer.get("role") != "heading" and any(namer.flow.whole(title) for title in titles):
            return outer
    return node
