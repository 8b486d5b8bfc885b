"""A file of rows as cells under a header, whatever its format."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice

from wellworn.core.errors import BadInput

MOST_ROWS, MOST_COLUMNS = 100_000, 1000
HEADER_WITHIN = 1000  # rows from the top


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    is_exact: bool = False  # the file stores its type, so no locale has spelled it
    fault: str = ""  # why the text is not what its author sees


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet counts
    cells: list[Cell]
    fault: str = ""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]
    delimiter: str = ","
    titles: int = 0  # rows with text above the header


@dataclass(frozen=True)
class HeaderRow:
    score: tuple[int, int]  # the parameters that it names, and its columns
    row: Row
    above: list[Row]


def fold(name: str) -> str:
    """`First name`, `first_name` and `FIRSTNAME` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def typed_in(text: str) -> Cell:
    """Without what nobody sees at its ends."""
    return Cell(text.replace("\r\n", "\n").replace("\r", "\n").strip().strip("\ufeff\u200b"))


def filled(rows: Iterable[Row]) -> Iterable[Row]:
    return (row for row in rows if any(cell.text or cell.fault for cell in row.cells))


def find_header(rows: Iterable[Row], names: Collection[str]) -> HeaderRow | None:
    """The first of the rows that name the most parameters."""
    wanted, top = {fold(name) for name in names}, list(islice(filled(rows), HEADER_WITHIN))
    named = [len(wanted & {fold(cell.text) for cell in row.cells}) for row in top]
    if not any(named):
        return None
    at = named.index(max(named))
    return HeaderRow((named[at], len(top[at].cells)), top[at], top[:at])


def table_under(header: HeaderRow, rows: Iterable[Row], delimiter: str = ",") -> Table:
    names = [cell.text for cell in header.row.cells]
    if len(names) > MOST_COLUMNS:
        raise BadInput(f"It has over {MOST_COLUMNS:,} columns. Remove those that are not needed.")
    _refuse_rows_above(header)
    # Files that were joined repeat their header.
    data = within_limit(row for row in filled(rows) if [cell.text for cell in row.cells] != names)
    return Table(names, data, delimiter, len(header.above))


def within_limit(rows: Iterable[Row]) -> list[Row]:
    if len(found := list(islice(rows, MOST_ROWS + 1))) > MOST_ROWS:
        raise BadInput(f"It has over {MOST_ROWS:,} rows. Split it.")
    return found


def _refuse_rows_above(header: HeaderRow) -> None:
    """Sorting a file whole moves its header down among the rows."""
    width = sum(bool(cell.text) for cell in header.row.cells)
    for row in header.above[-1:]:
        if row.number == header.row.number - 1 and sum(bool(cell.text) for cell in row.cells) >= max(width, 2):
            raise BadInput(
                f"Row {row.number} looks like data, but stands above the header in row {header.row.number}. "
                "Move the header to the top, or leave an empty row under a title."
            )
