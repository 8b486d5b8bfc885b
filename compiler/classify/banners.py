"""Finds the banners and pop-ups that are not part of the task."""

from dataclasses import replace

from wellworn.compiler.classify.effects import has_like
from wellworn.compiler.nodes import pieces_in
from wellworn.compiler.page_parts import kind_of, overlay_of
from wellworn.compiler.timeline import PageState, RecordedAction, Ruling, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMITTING, words_in
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.workflow.request import SAFE_METHODS
from wellworn.core.workflow.target import FIELDS, Target

INTERRUPTION, STEP = "it clears an interruption", "it is a step"
_SUSPECT = COMMITTING - {"close", "cancel", "reject", "confirm", "save"}


def split_interruptions(line: Timeline, flow: Flow) -> list[RecordedAction]:
    """Removes and returns the clicks that closed an overlay which the task did not open."""
    found = []
    for index, move in enumerate(line.moves[:-1]):
        overlay = _overlay_clicked(move)
        if overlay is None or flow.whole(move.label) or not _only_clears_the_way(line, index, overlay):
            continue
        question = f"Is the click on {move.action.label} a part of the task?"
        if line.decisions.choose("overlay", move.order, question, (INTERRUPTION, STEP)) == STEP:
            continue
        for call in move.writes:
            if call.event.method not in SAFE_METHODS:
                call.settle(Ruling("background", "it answers a banner"))
        scope = _overlay_target(move, overlay, flow)
        move.target = Target(move.role, flow.literal(move.label), scope=scope)
        found.append(move)
    for move in found:
        line.fold_into_previous(move)
    return found


def _overlay_clicked(move: RecordedAction) -> Node | None:
    """The overlay, if the move clicks one of its buttons or links."""
    node = move.node
    if move.verb != "click" or node is None or move.role not in ("button", "link"):
        return None
    return overlay_of(node)


def _only_clears_the_way(line: Timeline, index: int, overlay: Node) -> bool:
    """Whether the overlay is gone after the click, and the person continues with something that was under it."""
    previous, move, following = line.moves[index - 1 : index + 2]
    view, outcome = move.view, line.outcome(move)
    if outcome is None or outcome.url != view.url or _was_called_up(previous, move, overlay):
        return False
    if has_like(outcome, move):
        return False
    if move.writes:
        return _only_stores_an_answer(line, index, overlay)
    if following.node is None or _lay_beneath(following, overlay, view):
        return True
    return outcome.document == view.document and overlay.get("role") is not None


def _only_stores_an_answer(line: Timeline, index: int, overlay: Node) -> bool:
    """Whether a click that sends a write is still no part of the task."""
    move, following = line.moves[index : index + 2]
    if words_in(move.label) & _SUSPECT:
        return False
    return _lay_beneath(following, overlay, move.view) and _has_another_purpose(line, index)


def _lay_beneath(move: RecordedAction, overlay: Node, view: PageState) -> bool:
    """Whether the move's element was on that page already, outside the overlay."""
    twin = move.twin_in(view)
    return has_like(view, move) and (twin is None or overlay not in lineage(twin))


def _has_another_purpose(line: Timeline, index: int) -> bool:
    return any(move.sets_a_value or move.writes or move.verb == "mark" for move in line.moves[index + 1 :])


def _was_called_up(previous: RecordedAction, move: RecordedAction, overlay: Node) -> bool:
    if previous.document != move.document or previous.node is None:
        return bool(previous.writes)
    earlier = previous.view.twin(overlay)
    if earlier is not None:
        # The task was using the overlay. A list of its options may be drawn outside it.
        return earlier in previous.node.iterancestors() or previous.role == "option"
    return previous.node.get("role") not in FIELDS or previous.verb == "press"


def _overlay_target(move: RecordedAction, overlay: Node, flow: Flow) -> Target:
    """A target for the overlay, narrow enough that it never matches one of the task's own dialogs."""
    if overlay.get("role") and overlay.get("name"):
        return replace(kind_of(overlay), name=flow.literal(overlay.get("name", "")))
    if is_stable(overlay.get("id", "")):
        return Target("css", f"#{overlay.get('id')}")
    pieces = [piece for piece in pieces_in(overlay) if piece != move.label]
    return replace(kind_of(overlay), holding=tuple(map(flow.literal, pieces[:1])))
