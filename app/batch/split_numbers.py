"""Finds a number that was split into two cells at its own comma, such as 1,234.50 without quotes.

Such a row usually has too many cells. But if the last column may be left out, the values are only shifted.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from wellworn.batch.cell_formats import Column
from wellworn.batch.table import Cell, Row, Table

_ANY = re.compile(r",(?<=\d,)\d\d")
_THOUSANDS = re.compile(r"\W{0,2}[1-9]\d{0,2},\d{3}(\.\d+)?\W{0,2}")
_CENTS = re.compile(r"\W{0,2}(\d+|\d{1,3}(\.\d{3})+),\d\d\W{0,2}")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def commas_in_numbers(cells: list[Cell], written: str) -> tuple[int, ...]:
    """Returns the indexes of the cells that may form one number with the next cell.

    Two cells that quotes or a space separate in `written` do not count.
    """
    if not _ANY.search(written):
        return ()
    places = []
    for at in range(len(cells) - 1):
        if cells[at].text[-1:].isdigit():
            joined = _joined(cells, at)
            if joined in written and (_THOUSANDS.fullmatch(joined) or _CENTS.fullmatch(joined)):
                places.append(at)
    return tuple(places)


def with_split_numbers_refused(table: Table, columns: Mapping[int, Column]) -> Table:
    """Marks each row that may hold a split number as faulty. `columns` are the parameters' columns, by index."""
    places = {at for row in table.rows for at in row.commas if at <= max(columns, default=-1)}
    doubtful = {at for at in places if not _are_two_columns(table, columns, at)}
    with_cents = {at for at in doubtful if _may_have_decimal_commas(table, columns, at)}
    needed = _cells_needed(columns)  # if joining two cells would leave a row with fewer, they are two cells

    def checked(row: Row) -> Row:
        for at in row.commas if len(row.cells) > needed else ():
            joined = _joined(row.cells, at)
            is_thousands = at in doubtful and _THOUSANDS.fullmatch(joined)
            if is_thousands or at in with_cents or _ends_in_an_amount(row, columns, at):
                apart = f'"{row.cells[at].text}","{row.cells[at + 1].text}"'
                advice = f'Write "{joined}" in quotes if it is one, or {apart} if it is two. Or save the file as XLSX.'
                return row._replace(fault=f"{joined} may be one number or two. {advice}")
        return row

    return replace(table, rows=[checked(row) for row in table.rows]) if places else table


def _cells_needed(columns: Mapping[int, Column]) -> int:
    return max((at + 1 for at, column in columns.items() if column.parameter.default is None), default=0)


def _joined(cells: list[Cell], at: int) -> str:
    return f"{cells[at].text},{cells[at + 1].text}"


def _is_amount(columns: Mapping[int, Column], at: int) -> bool:
    return at in columns and columns[at].is_number


def _ends_in_an_amount(row: Row, columns: Mapping[int, Column], at: int) -> bool:
    """Whether the last two cells read as one amount with thousands and cents.

    No other row can show that they are two values.
    """
    if not _is_amount(columns, at) or len(row.cells) != at + 2:
        return False
    found = _THOUSANDS.fullmatch(_joined(row.cells, at))
    return bool(found and found[1])


def _are_two_columns(table: Table, columns: Mapping[int, Column], at: int) -> bool:
    """Whether every row is as long as the header, and the next column is known to hold its own numbers."""
    if any(row.width != table.width for row in table.rows):
        return False
    if _is_amount(columns, at + 1) and not _is_amount(columns, at):  # such as a count and a price
        return True
    return any(at not in row.commas and _NUMBER.fullmatch(row.cell(at + 1).text) for row in table.rows)


def _may_have_decimal_commas(table: Table, columns: Mapping[int, Column], at: int) -> bool:
    """Whether the column holds amounts, none with a decimal point. Two small numbers side by side are common."""
    if not _is_amount(columns, at):
        return False
    return not any(re.search(r"\.\d\d?$", row.cell(at).text) for row in table.rows)
