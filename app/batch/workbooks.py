"""Finds the table in a workbook: its sheet, its header, and the values of its merged cells."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from openpyxl.worksheet.cell_range import CellRange

from wellworn.batch.table import (
    EMPTY,
    HEADER_WITHIN,
    MOST_COLUMNS,
    MOST_ROWS,
    Row,
    Table,
    find_header,
    table_under,
    trimmed,
)
from wellworn.batch.xlsx import DAMAGE, Sheet, Workbook
from wellworn.core.errors import BadInput


def read_workbook(content: bytes, names: Collection[str], required: Collection[str], title: str | None) -> Table | None:
    try:
        book = Workbook(content)
        sheet = _only_fitting(book, names, required) if title is None else _named(book, title)
        if sheet is None:
            return None
        rows = list(islice(book.rows(sheet), HEADER_WITHIN + MOST_ROWS + 1))
        rows = _with_merges(rows, [CellRange(merge) for merge in sheet.merges])
    except BadInput:
        raise
    except DAMAGE as error:
        raise BadInput("It is damaged, or not an XLSX workbook. Save it as .xlsx or .csv.") from error
    if not (header := find_header(rows, names)):
        return None
    table = table_under(header, (row for row in rows if row.number > header.row.number))
    return replace(table, source=f"the sheet {sheet.title!r}")


def _named(book: Workbook, title: str) -> Sheet:
    for sheet in book.sheets:
        if sheet.title.casefold() == title.casefold():  # as in a spreadsheet
            return sheet
    raise BadInput(f"It has no sheet {title!r}, only {_titles(book.sheets)}.")


def _only_fitting(book: Workbook, names: Collection[str], required: Collection[str]) -> Sheet | None:
    """Returns the only sheet that may hold the rows. Raises BadInput if there are several."""
    visible = [sheet for sheet in book.sheets if sheet.is_visible]
    if len(visible) == 1:
        return visible[0]
    fitting = _fitting(book, visible, names, required)
    if len(fitting) > 1:
        raise BadInput(f"The sheets {_titles(fitting)} may each hold the rows. Choose one with --sheet.")
    return fitting[0] if fitting else None


def _fitting(book: Workbook, visible: list[Sheet], names: Collection[str], required: Collection[str]) -> list[Sheet]:
    """The first and the active sheet count even with a mistyped column, since the user probably means them."""
    headed = [(sheet, header.named) for sheet in visible if (header := find_header(book.rows(sheet), names))]
    fitting = [sheet for sheet, named in headed if named.issuperset(required) or sheet.is_active or sheet is visible[0]]
    return fitting or [sheet for sheet, _ in headed]


def _titles(sheets: list[Sheet]) -> str:
    return ", ".join(repr(sheet.title) for sheet in sheets)


def _with_merges(rows: list[Row], merges: list[CellRange]) -> list[Row]:
    """Gives a merged cell's first value to each of its rows, and drops its other values, as a spreadsheet shows it."""
    numbers = [row.number for row in rows]
    for merge in merges:
        first, last = bisect_left(numbers, merge.min_row), bisect_right(numbers, merge.max_row)
        left = merge.min_col - 1
        if first == last or left > MOST_COLUMNS:
            continue
        shown = rows[first].cell(left) if numbers[first] == merge.min_row else EMPTY
        for at in range(first, last):
            cells = rows[at].cells
            cells += [EMPTY] * (left + 1 - len(cells))
            cells[left : merge.max_col] = [shown] + [EMPTY] * (min(merge.max_col, len(cells)) - left - 1)
            if numbers[at] > merge.min_row:
                rows[at] = rows[at]._replace(merged=(*rows[at].merged, left))
    return [row for row in rows if trimmed(row.cells)]
