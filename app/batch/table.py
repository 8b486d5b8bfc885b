"""A file of rows as cells under a header, whatever its format."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from wellworn.core.errors import BadInput

MOST_ROWS, MOST_COLUMNS = 100_000, 1000
HEADER_WITHIN = 1000  # rows from the top


class Cell(NamedTuple):
    text: str = ""
    is_exact: bool = False  # the file stores its type, so no locale has formatted it
    fault: str = ""  # why the text differs from what the file's author sees
    number: str = ""  # a workbook's number, without the words that its format adds


EMPTY = Cell()


class Row(NamedTuple):
    number: int  # as a spreadsheet numbers its rows
    cells: list[Cell]  # up to the last one that holds something
    fault: str = ""
    width: int = 0  # in a CSV file, the cells that were written, empty ones too
    commas: tuple[int, ...] = ()  # the cells that end in a comma which may be part of a number
    merged: tuple[int, ...] = ()  # the cells that are merged with the row above
    adds_up: bool = False  # a formula in it adds up other rows of its own column

    def cell(self, at: int) -> Cell:
        return self.cells[at] if at < len(self.cells) else EMPTY


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]
    delimiter: str = ","
    titles: int = 0  # rows with text above the header
    source: str = ""  # the sheet or the encoding, to tell the user
    width: int = 0  # as in Row, of the header


@dataclass(frozen=True)
class HeaderRow:
    named: set[str]  # the parameters that it names
    row: Row
    above: list[Row]


def fold(name: str) -> str:
    """`First name`, `first_name` and `FIRSTNAME` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def typed_in(text: str) -> Cell:
    """Returns a cell with this text, without the invisible characters at its ends."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Cell(text.strip().strip("\ufeff\u200b"))


def trimmed(cells: list[Cell]) -> list[Cell]:
    while cells and cells[-1] == EMPTY:
        cells.pop()
    return cells


def find_header(rows: Iterable[Row], names: Collection[str]) -> HeaderRow | None:
    """Returns the row that names the most parameters. The first such row wins a tie."""
    best, top = None, list[Row]()
    for row in takewhile(lambda row: row.number <= HEADER_WITHIN, rows):
        titles = {fold(cell.text) for cell in row.cells[: MOST_COLUMNS + 1] if cell.text}
        named = {name for name in names if fold(name) in titles}
        if len(named) > (len(best.named) if best else 0):
            best = HeaderRow(named, row, [*top])
        top.append(row)
    return best


def table_under(header: HeaderRow, rows: Iterable[Row]) -> Table:
    names = [cell.text for cell in header.row.cells]
    if len(names) > MOST_COLUMNS:
        raise BadInput(f"It has over {MOST_COLUMNS:,} columns. Remove those that are not needed.")
    _refuse_rows_above(header)
    data = within_limit(rows)
    data = [row for row in data if not _repeats(row, names)]
    longest = max((len(row.cells) for row in data), default=0)
    nameless = [""] * (min(longest, header.row.width, MOST_COLUMNS) - len(names))
    return Table(names + nameless, data, titles=len(header.above), width=header.row.width)


def within_limit(rows: Iterable[Row]) -> list[Row]:
    if len(found := list(islice(rows, MOST_ROWS + 1))) > MOST_ROWS:
        raise BadInput(f"It has over {MOST_ROWS:,} rows. Split it.")
    return found


def _repeats(row: Row, header: list[str]) -> bool:
    """Whether the row repeats the header, as happens in files that were joined."""
    return row.cells[-1].text == header[-1] and [cell.text for cell in row.cells] == header


def _refuse_rows_above(header: HeaderRow) -> None:
    """Raises BadInput if there is data above the header. Sorting a whole file moves its header down among the rows."""
    width = sum(bool(cell.text) for cell in header.row.cells)
    for row in header.above[-1:]:
        if row.number == header.row.number - 1 and sum(bool(cell.text) for cell in row.cells) >= max(width, 2):
            raise BadInput(
                f"Row {row.number} looks like data, but is above the header in row {header.row.number}. "
                "Move the header to the top, or leave an empty row under a title."
            )
