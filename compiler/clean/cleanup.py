"""Drops a person's extra actions: clicks that miss or only focus, corrected values, and detours."""

from collections import Counter

from wellworn.compiler.timeline import BLANK, PageState, RecordedAction, Timeline
from wellworn.core.page.snapshot import lineage

_IDLE_KEYS = {"Tab", "Shift+Tab", "ArrowUp", "ArrowDown", "Home", "End", "Space"}
_PLAIN_ROLES = (None, "heading", "paragraph", "main", "form")
LONGEST_DETOUR = 30  # moves


def merge_gestures(line: Timeline) -> None:
    """Merges a tick, a drag, an upload or a double click with the click that began it."""
    kept: list[RecordedAction] = []
    for move in line.moves:
        while kept and kept[-1].verb == "click" and _completes(move, kept[-1]):
            _begin_with(move, kept.pop())
            if move.action.value != "double":
                break
        kept.append(move)
    line.moves = [move for move in kept if move.verb == "open" or move.node is not None]


def _begin_with(move: RecordedAction, click: RecordedAction) -> None:
    if move.verb == "upload" and move.role != "file":
        move.action = move.action.model_copy(update={"node": click.action.node})
    move.view, move.order = click.view, click.order
    move.absorb(click)


def _completes(move: RecordedAction, click: RecordedAction) -> bool:
    if move.document != click.document or click.node is None:
        return False
    if move.verb == "check":
        return move.is_on_same_element(click) or any(node.get("tag") == "label" for node in lineage(click.node))
    if move.verb == "drag" or (move.verb == "click" and move.action.value == "double"):
        return move.is_on_same_element(click)
    return move.verb == "upload"


def drop_missed_clicks(line: Timeline) -> None:
    """Drops each click that never reached its element, and was repeated."""
    kept: list[RecordedAction] = []
    for move in line.moves:
        if len(kept) > 1 and move.action.repeats and _did_nothing(kept[-1], move):
            missed = kept.pop()
            kept[-1].absorb(missed)
        kept.append(move)
    line.moves = kept


def _did_nothing(click: RecordedAction, again: RecordedAction) -> bool:
    """Whether the page is unchanged, except for fewer options. This is checked as a page may act on mouse down."""
    is_alike = len({(move.verb, move.action.value, move.label, move.document) for move in (click, again)}) == 1
    if not is_alike or _has_effect(click):
        return False
    before, after = _shown(click.view), _shown(again.view)
    return after <= before and all(is_option for is_option, _ in before - after)


def _shown(view: PageState) -> Counter[tuple[bool, str]]:
    """Each text and each field's value, and whether it belongs to an option."""
    values = [(node, node.get("value", "")) for node in view.page.root.iter() if "value" in node.attrib]
    return Counter(
        (any(at.get("role") == "option" for at in lineage(node)), text) for node, text in [*view.page.pieces, *values]
    )


def _has_effect(move: RecordedAction) -> bool:
    return bool(move.writes or move.dialogs or move.opens_tab or move.downloads)


def drop_noise(line: Timeline) -> None:
    """Repeats until nothing changes, since an idle move may have been between a value and its correction."""
    count = None
    while count != len(line.moves):
        count = len(line.moves)
        _drop_noise_once(line)


def _drop_noise_once(line: Timeline) -> None:
    kept: list[RecordedAction] = []
    for index, move in enumerate(line.moves):
        later = line.moves[index + 1 :]
        if kept and not _has_effect(move) and (_is_corrected(move, later) or _is_idle(line, move, kept[-1], later)):
            kept[-1].absorb(move)
            _name_as_before_the_focus(move, later)
        else:
            kept.append(move)
    line.moves = kept


def _name_as_before_the_focus(click: RecordedAction, later: list[RecordedAction]) -> None:
    """A field may hide its label once it has the focus. A run finds it before that."""
    for fill in (one for one in later[:1] if one.verb == "fill" and one.is_on_same_element(click)):
        if click.attribute("name") and not fill.attribute("name"):
            fill.view = click.view


def _is_corrected(move: RecordedAction, later: list[RecordedAction]) -> bool:
    for other in later if move.sets_a_value else ():
        if other.verb == move.verb and move.is_on_same_element(other):
            return True
        if other.writes or not (other.sets_a_value or other.is_in_field or other.action.value in _IDLE_KEYS):
            break
    return False


def _is_idle(line: Timeline, move: RecordedAction, previous: RecordedAction, later: list[RecordedAction]) -> bool:
    node, outcome = move.node, line.outcome(move)
    if node is None:
        return False
    if move.verb == "hover":
        return not _may_open_a_menu(later)
    if move.is_in_field and "readonly" not in node.attrib:
        return _only_gives_the_focus(move, outcome, later)
    if move.verb == "press":
        return _is_idle_key(move, outcome, previous)
    if move.verb == "click" and node.get("role") in _PLAIN_ROLES and later:
        return _has_no_outcome(move, outcome)
    return False


def _may_open_a_menu(later: list[RecordedAction]) -> bool:
    """Whether the move after a hover could need it: a further hover, or a click that is not into a field."""
    return bool(later) and later[0].verb in ("click", "hover") and not later[0].is_in_field


def _only_gives_the_focus(click: RecordedAction, outcome: PageState | None, later: list[RecordedAction]) -> bool:
    if any(other.verb == "fill" and click.is_on_same_element(other) for other in later):
        return True
    return click.role == "textbox" and bool(later) and _changes_nothing(click, outcome)


def _is_idle_key(press: RecordedAction, outcome: PageState | None, previous: RecordedAction) -> bool:
    key = press.action.value
    if key == "Escape" and press.role == "textbox":
        return _changes_nothing(press, outcome)
    if "Tab" in key:
        return _is_idle_tab(press, outcome, previous)
    return key in _IDLE_KEYS and _has_no_outcome(press, outcome)


def _is_idle_tab(press: RecordedAction, outcome: PageState | None, previous: RecordedAction) -> bool:
    """Tab matters if it accepted a suggestion, or reloaded the form."""
    if any(call.role == "read" for call in press.calls):
        return False
    node = press.node
    if previous.verb != "fill" or node is None or outcome is None or outcome.document != press.document:
        return True
    field = outcome.twin(node)
    return field is None or field.get("value") == previous.action.value


def _has_no_outcome(move: RecordedAction, outcome: PageState | None) -> bool:
    return outcome is None and not move.calls and move.view.event.frame == 0


def _changes_nothing(move: RecordedAction, outcome: PageState | None) -> bool:
    if move.calls or move.view.event.frame:
        return False
    if outcome is None:
        return True
    is_same_markup = outcome.document == move.document and outcome.page.nodes.keys() == move.view.page.nodes.keys()
    return is_same_markup and _shown(outcome) == _shown(move.view)


def drop_detours(line: Timeline) -> None:
    """Drops the moves that leave a page, change nothing, and come back to the unchanged page."""
    start = 1
    while start < len(line.moves):
        end = _end_of_detour(line.moves, start)
        if end:
            del line.moves[start:end]
        else:
            start += 1


def _end_of_detour(moves: list[RecordedAction], start: int) -> int | None:
    origin, has_left = moves[start].view, False
    if origin is BLANK:
        return None
    for end in range(start + 1, min(len(moves), start + LONGEST_DETOUR)):
        if _is_needed(moves[end - 1]):
            return None
        view = moves[end].view
        has_left |= view.url != origin.url
        if has_left and view.url == origin.url and view.event.tab == origin.event.tab:
            return end if _left_it_unchanged(moves[start:end], origin, view) else None
    return None


def _is_needed(move: RecordedAction) -> bool:
    has_a_result = move.writes or move.reads_as or move.downloads or move.verb == "mark"
    return bool(has_a_result or move.opens_tab or move.signs_in or move.waited_s)


def _left_it_unchanged(way: list[RecordedAction], before: PageState, after: PageState) -> bool:
    is_same = after.page.text(after.page.root) == before.page.text(before.page.root)
    return is_same and not any(move.verb in ("select", "check") for move in way)
