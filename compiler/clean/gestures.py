"""Turns several gestures that set one field into one step. A replay may set the field in another way."""

import re

from wellworn.compiler.timeline import CALENDAR, PageState, RecordedAction, Timeline
from wellworn.core.page.snapshot import Node, lineage

SLIDER_DEPTH = 3  # from a slider's thumb up to its track
FEWEST_DAYS = 28


def fold_into_values(line: Timeline) -> None:
    kept: list[RecordedAction] = []
    changes = {move: _changed_fields(move.view, line.outcome(move)) for move in line.moves if _may_set(move)}
    for move in line.moves:
        for field, value in changes.get(move, []):
            if _slides(move, field):
                _make_fill(move, field, value)
                break
            if (calendar := _calendar_of(move, field, value)) is not None:
                _absorb_the_way_to_the_day(move, kept, calendar, field)
                _make_fill(move, field, value, CALENDAR)
                break
        kept.append(move)
    line.moves = kept


def _absorb_the_way_to_the_day(move: RecordedAction, kept: list[RecordedAction], calendar: Node, field: Node) -> None:
    """Takes from `kept` the moves inside the calendar, and the click on the field that opened it."""
    while len(kept) > 1 and _is_in(kept[-1], move, calendar):
        move.absorb(kept.pop())
    if len(kept) > 1 and kept[-1].verb == "click" and _is_in(kept[-1], move, field):
        move.view, move.order = kept[-1].view, kept[-1].order
        move.absorb(kept.pop())


def _may_set(move: RecordedAction) -> bool:
    if move.node is None or move.verb not in ("click", "drag", "press"):
        return False
    return 'role="slider"' in move.view.event.xml or _day_of(move) is not None


def _changed_fields(before: PageState, after: PageState | None) -> list[tuple[Node, str]]:
    if after is None or before.document != after.document:
        return []
    changed = []
    for field in filter(_may_show_a_value, before.page.root.iter()):
        twin = after.twin(field)
        if twin is not None and (value := after.page.value(twin)) != before.page.value(field):
            changed.append((field, value))
    return changed


def _may_show_a_value(node: Node) -> bool:
    return "value" in node.attrib or node.get("role") == "button"


def _slides(move: RecordedAction, field: Node) -> bool:
    if field.get("role") != "slider" or move.node is None:
        return False
    is_on_track = any(part in lineage(move.node) for part in lineage(field)[:SLIDER_DEPTH])
    return is_on_track and move.node.get("role") in (None, "slider")


def _day_of(move: RecordedAction) -> int | None:
    text = move.view.page.text(move.node) if move.node is not None else ""
    found = re.fullmatch(r"(\d\d?)[日일.]?", text)
    return int(found[1]) if found and move.verb == "click" else None


def _calendar_of(move: RecordedAction, field: Node, value: str) -> Node | None:
    """The calendar, if the field now shows the clicked day: the largest part around that day without the field."""
    numbers = list(map(int, re.findall(r"\d+", value)))
    if move.node is None or len(numbers) < 2 or _day_of(move) not in numbers:
        return None
    apart = [outer for outer in lineage(move.node) if outer not in lineage(field)]
    if not apart or not _shows_a_month(move.view, apart[-1]):
        return None
    return next((outer for outer in reversed(apart) if "floats" in outer.attrib), apart[-1])


def _shows_a_month(view: PageState, part: Node) -> bool:
    days = set(re.findall(r"\b\d\d?\b", " ".join(view.page.texts_in(part))))
    return len(days) >= FEWEST_DAYS


def _is_in(earlier: RecordedAction, move: RecordedAction, part: Node) -> bool:
    if earlier.document != move.document or earlier.node is None:
        return False
    return earlier.view.twin(part) in lineage(earlier.node)


def _make_fill(move: RecordedAction, field: Node, value: str, way: str = "") -> None:
    fill = {"verb": "fill", "node": int(field.get("n", 0)), "value": value, "name": way}
    move.action = move.action.model_copy(update=fill)
