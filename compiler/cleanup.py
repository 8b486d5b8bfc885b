"""Drops what a person does on the way: clicks that only focus, corrected values, detours."""

from wellworn.core.formats.snapshot import lineage
from wellworn.core.formats.target import FIELDS

from .timeline import Move, Timeline

_IDLE_KEYS = {"Tab", "Shift+Tab", "ArrowUp", "ArrowDown", "Home", "End", "Space"}


def merge_gestures(line: Timeline) -> None:
    """A tick, a drag, an upload and a double click each begin as a click."""
    kept: list[Move] = []
    for move in line.moves:
        while kept and kept[-1].verb == "click" and _completes(move, kept[-1]):
            click = kept.pop()
            if move.verb == "upload" and (move.node is None or move.node.get("role") != "file"):
                move.action = move.action.model_copy(update={"node": click.action.node})
            move.view, move.order = click.view, click.order
            move.absorb(click)
            if move.action.value != "double":
                break
        kept.append(move)
    line.moves = [move for move in kept if move.verb == "open" or move.node is not None]


def _completes(move: Move, click: Move) -> bool:
    if move.document != click.document or click.node is None:
        return False
    if move.verb == "check":
        return move.is_on_same_element(click) or any(node.get("tag") == "label" for node in lineage(click.node))
    if move.verb == "drag" or (move.verb == "click" and move.action.value == "double"):
        return move.is_on_same_element(click)
    return move.verb == "upload"


def drop_noise(line: Timeline) -> None:
    kept: list[Move] = []
    for index, move in enumerate(line.moves):
        later = line.moves[index + 1 :]
        has_effect = move.writes or move.dialogs or move.opens_tab or move.downloads
        if kept and not has_effect and (_is_corrected(move, later) or _is_idle(line, move, kept[-1], later)):
            kept[-1].absorb(move)
        else:
            kept.append(move)
    line.moves = kept


def _is_corrected(move: Move, later: list[Move]) -> bool:
    for other in later if move.sets_a_value else ():
        if other.verb == move.verb and move.is_on_same_element(other):
            return True
        if other.writes or not (other.sets_a_value or _is_in_field(other) or other.action.value in _IDLE_KEYS):
            break
    return False


def _is_in_field(move: Move) -> bool:
    node = move.node
    return move.verb == "click" and node is not None and node.get("role") in FIELDS and "value" in node.attrib


def _is_idle(line: Timeline, move: Move, previous: Move, later: list[Move]) -> bool:
    node, outcome = move.node, line.outcome(move)
    if node is None or move.view is None:
        return False
    if move.verb == "hover":
        return not later or later[0].verb not in ("click", "hover") or _is_in_field(later[0])
    if _is_in_field(move) and "readonly" not in node.attrib:
        return any(other.verb == "fill" and move.is_on_same_element(other) for other in later)
    if move.verb == "press" and "Tab" in move.action.value:
        # Tab matters where it took a suggestion.
        field = outcome.twin(node) if outcome and outcome.document == move.document else None
        return previous.verb != "fill" or field is None or field.get("value") == previous.action.value
    is_plain = node.get("role") in (None, "heading", "paragraph", "main", "form")
    if (move.verb == "click" and is_plain and later) or (move.verb == "press" and move.action.value in _IDLE_KEYS):
        return outcome is None and not move.calls and move.view.event.frame == 0
    return False


def drop_detours(line: Timeline) -> None:
    """Moves that leave a page, change nothing, and come back to it as it was."""
    start = 1
    while start < len(line.moves):
        end = _end_of_detour(line.moves, start)
        if end:
            del line.moves[start:end]
        else:
            start += 1


def _end_of_detour(moves: list[Move], start: int) -> int | None:
    origin, has_left = moves[start].view, False
    for end in range(start + 1, min(len(moves), start + 30)):
        passed, view = moves[end - 1], moves[end].view
        is_needed = passed.writes or passed.reads_as or passed.downloads or passed.opens_tab or passed.verb == "mark"
        if origin is None or is_needed or any(call.role == "login" for call in passed.calls):
            return None
        has_left |= passed.verb == "open" or (view is not None and view.url != origin.url)
        if has_left and view and view.url == origin.url and view.event.tab == origin.event.tab:
            same = view.page.text(view.page.root) == origin.page.text(origin.page.root)
            return end if same and not any(move.verb in ("select", "check") for move in moves[start:end]) else None
    return None
