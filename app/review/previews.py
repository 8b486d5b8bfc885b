"""What a workflow reads, as the recorded pages showed it."""

from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.compiler import Compiled
from wellworn.compiler.chosen import columns_in_use
from wellworn.compiler.nodes import is_within, number_of
from wellworn.compiler.timeline import RecordedAction
from wellworn.core.choices import ReadChoice
from wellworn.core.page.snapshot import Node, Snapshot, column
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.template import Values

MOST_ROWS, MOST_TABLES = 5, 4


@dataclass(frozen=True)
class Column:
    source: str  # the page's header, or the compiler's name for a card's text
    title: str
    is_kept: bool
    is_in_use: bool  # by a later step


@dataclass(frozen=True)
class Preview:
    at: float
    name: str
    columns: list[Column]  # none for a single text
    rows: list[list[str]]
    count: int  # of the rows on the recorded page
    turns_pages: bool = False

    @property
    def key(self) -> str:
        return str(self.at)


def previews_of(compiled: Compiled, whole: Compiled) -> Iterator[Preview]:
    """`whole` is the same recording with all its columns."""
    if compiled.analysis is None:
        return
    flow, steps = compiled.analysis[1], [move.step for move in compiled.moves]
    whole_steps = {move.action.time: move.step for move in whole.moves if move.reads_as}
    for move in compiled.moves:
        if move.reads_as not in compiled.workflow.outputs or move.node is None:
            continue
        step, at = move.step, move.action.time
        if not step.reads_a_list:
            yield Preview(at, move.reads_as, [], [[move.view.page.value(move.node)]], 1)
            continue
        kept, in_use = {*step.columns, *step.fields, *step.links}, columns_in_use(flow, move.reads_as, steps)
        columns = [Column(one, step.rename.get(one, one), one in kept, one in in_use) for one in whole_steps[at].titles]
        rows = _rows(move, whole_steps[at], flow.at())
        yield Preview(at, move.reads_as, columns, rows[:MOST_ROWS], len(rows), turns_pages=bool(step.next))


def _rows(move: RecordedAction, step: Step, values: Values) -> list[list[str]]:
    assert step.target
    page = move.view.page
    records = page.find(step.target.split_frame()[0], values)
    if step.columns:
        return [[_cell(page, record, name) for name in step.columns] for record in records if _has_data(record)]
    parts = {name: set(page.find(parse_target(text), values)) for name, text in (step.fields | step.links).items()}
    return [
        [_part(page, record, nodes, is_link=name in step.links) for name, nodes in parts.items()] for record in records
    ]


def _has_data(row: Node) -> bool:
    return any(cell.get("column") and cell.get("role") != "columnheader" for cell in row)


def _cell(page: Snapshot, row: Node, header: str) -> str:
    cells = [cell for cell in row if cell.get("column") == header]
    wordless = (node.get("value") or node.get("name") for cell in cells for node in cell.iterdescendants())
    return "".join(map(page.text, cells[:1])) or next(filter(None, wordless), "")


def _part(page: Snapshot, record: Node, candidates: set[Node], *, is_link: bool) -> str:
    node = next((node for node in record.iter() if node in candidates), None)
    if node is None:
        return ""
    return node.get("href", "") if is_link else page.text(node)


def tables_at_the_end(compiled: Compiled) -> dict[str, ReadChoice]:
    """The tables of the recording's last page, each by its headers. The largest comes first."""
    views = compiled.analysis[0].views if compiled.analysis else []
    tables: dict[str, ReadChoice] = {}
    for view in [view for view in views if not view.event.frame][-1:]:
        for cells in sorted(_cells_of_tables(view.page), key=len, reverse=True)[:MOST_TABLES]:
            headers = ", ".join(dict.fromkeys(map(column, cells)))
            tables.setdefault(headers, ReadChoice(page=view.event.id, node=number_of(cells[-1])))
    return tables


def _cells_of_tables(page: Snapshot) -> Iterator[list[Node]]:
    for table in (*page.with_role("table"), *page.with_role("grid")):
        cells = [node for node in table.iter() if node.get("column")]
        if cells and not is_within(table, roles=["navigation"]):
            yield cells
