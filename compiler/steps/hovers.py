"""A list may have one floating toolbar, which moves to the row under the mouse. The hover then picks the row."""

from itertools import takewhile

from wellworn.compiler.nodes import number_of
from wellworn.compiler.steps.named_records import NamedRecords
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core import trace
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.records.on_pages import is_record


def add_hovers(line: Timeline, flow: Flow) -> None:
    for previous, move in list(zip(line.moves, line.moves[1:], strict=False)):
        row = _row_under_the_toolbar(NamedRecords(line, flow, move.view), move) if move.verb == "click" else None
        if row is not None and not _was_made_in(previous, row, move):
            action = trace.Action(verb="hover", node=number_of(row), tab=move.action.tab)
            hover = RecordedAction(action, max(move.order - 1, previous.order), move.view)
            line.moves.insert(line.moves.index(move), hover)


def _row_under_the_toolbar(records: NamedRecords, click: RecordedAction) -> Node | None:
    """The row that a value names, if the click was on something that floats over its list."""
    node = click.node
    if node is None or not any("floats" in outer.attrib for outer in lineage(node)):
        return None
    holder = records.around(node)
    if holder is None or is_record(holder):
        return None
    for key in records.keys_in(holder).values():
        for row in filter(is_record, takewhile(lambda outer: outer is not holder, lineage(key))):
            return row
    return None


def _was_made_in(previous: RecordedAction, row: Node, move: RecordedAction) -> bool:
    """A menu that was opened from the row floats too."""
    node = previous.twin_in(move.view)
    return node is not None and row in lineage(node)
