"""Boolean parameters: each belongs to a box on the page, which a run ticks or clears."""

import re

from wellworn.compiler.nodes import number_of
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.controls import caption_of, entered_text, is_named_like
from wellworn.compiler.values.flow import Flow
from wellworn.core import trace
from wellworn.core.errors import BadInput
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow.booleans import FALSE, TRUE, as_text, truth
from wellworn.core.workflow.template import slot

_BOX_ROLES = ("checkbox", "switch", "menuitemcheckbox")


def find_booleans(line: Timeline, flow: Flow) -> None:
    """Finds the boolean parameters. It runs first, so that no pass mistakes a page's "true" or "yes" for one."""
    entered = {entered_text(move) for move in line.moves}
    for name in flow.parameters:
        given = flow.values[name]
        if not isinstance(given, str) or given in entered or (is_true := _truth(given)) is None:
            continue
        is_only_a_letter = len(given) == 1  # 1 may well be the number of a record
        if given.lower() in (TRUE, FALSE) or (not is_only_a_letter and _has_a_box(line, name)):
            flow.booleans[name], flow.values[name] = given, as_text(is_true)


def assign_boxes(line: Timeline, flow: Flow, login: list[RecordedAction]) -> None:
    """Gives each boolean the box that is named like it."""
    moves = [move for move in line.moves if move not in login and state_after(move)]
    for name in [name for name in flow.booleans if name not in flow.boxes.values()]:
        if move := _best(name, _boxes_like(flow, name, moves)) or _left_alone(line, flow, name):
            flow.boxes[move] = name
    _pair_the_last(line, flow, moves)


def _boxes_like(flow: Flow, name: str, moves: list[RecordedAction]) -> list[RecordedAction]:
    fitting = [move for move in moves if state_after(move) == _wanted(flow, name) and move not in flow.boxes]
    return [move for move in fitting if is_named_like(name, f"{caption_of(move)} {move.label}")]


def _pair_the_last(line: Timeline, flow: Flow, moves: list[RecordedAction]) -> None:
    """If one boolean and one box are left, and they agree, they are paired."""
    left = [name for name in flow.booleans if name not in flow.boxes.values()]
    unnamed = [move for move in moves if move not in flow.boxes and not flow.whole(move.label)]
    if len(left) == len(unnamed) == 1 and state_after(unnamed[0]) == _wanted(flow, left[0]):
        flow.boxes[unnamed[0]] = left[0]
        line.warn(f"{left[0]} is assumed to set {unnamed[0].action.label}, the only box that was set. Check that.")


def in_sentence(task: str, flow: Flow) -> str:
    """Puts each boolean's slot into the template `task`, in place of the first word that gave its value."""
    for name, given in flow.booleans.items():
        task = re.sub(rf"(?i)(?<![\w{{]){re.escape(given)}(?![\w}}])", slot(name), task, count=1)
    return task


def shown_state(name: str) -> str:
    """What a check of the box's value compares with."""
    return slot(name, "if checked")


def _truth(text: str) -> bool | None:
    try:
        return truth("", text)
    except BadInput:
        return None


def _has_a_box(line: Timeline, name: str) -> bool:
    views = dict.fromkeys(move.view for move in line.moves)
    return any(
        _is_a_box(node) and is_named_like(name, _caption(node)) for view in views for node in view.page.root.iter()
    )


def _is_a_box(node: Node) -> bool:
    return node.get("role") in _BOX_ROLES and node.get("value") in ("checked", "unchecked")


def _caption(node: Node) -> str:
    return f"{node.get('name', '')} {node.get('field', '')}"


def _wanted(flow: Flow, name: str) -> str:
    return "checked" if flow.values[name] == TRUE else "unchecked"


def state_after(move: RecordedAction) -> str | None:
    node = move.node
    if node is None or not _is_a_box(node):
        return None
    if move.verb == "click" and node.get("tag") != "input":
        return "checked" if node.get("value") == "unchecked" else "unchecked"
    return move.action.value if move.verb == "check" else None


def _best(name: str, moves: list[RecordedAction]) -> RecordedAction | None:
    """The box that fits all the words of the name best. One word is too little: is_staff and is_active share one."""
    scores = {move: sum(is_named_like(word, caption_of(move)) for word in name.split("_")) for move in moves}
    best = [move for move in moves if scores[move] == max(scores.values())]
    is_whole = len(best) == 1 and all(is_named_like(w, caption_of(best[0])) for w in name.split("_") if len(w) > 3)
    return best[0] if is_whole else None


def _left_alone(line: Timeline, flow: Flow, name: str) -> RecordedAction | None:
    """Adds a move for an untouched box in the write's form, if it already had the wanted state."""
    for at, write in enumerate(line.moves):
        if not write.writes:
            continue
        moves = _as_if_set(write, max(line.moves[at - 1].order, write.order - 1))
        box = _best(name, [move for move in moves if is_named_like(name, caption_of(move))])
        if box and box.action.value == _wanted(flow, name):
            line.moves.insert(at, box)
            return box
    return None


def _as_if_set(write: RecordedAction, order: int) -> list[RecordedAction]:
    """For each box on the write's page, a move that sets it to the state that it has."""
    actions = [
        trace.Action(verb="check", node=number_of(node), value=node.get("value", ""), tab=write.action.tab)
        for node in filter(_is_a_box, write.view.page.root.iter())
    ]
    return [RecordedAction(action, order, write.view, controls=write.controls) for action in actions]
