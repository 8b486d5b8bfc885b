"""Reads XLSX, with each cell as the text that its author sees."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from wellworn.batch.table import MOST_COLUMNS, Cell, Row, Table, find_header, table_under, typed_in
from wellworn.core.errors import BadInput

LARGEST_UNPACKED = 200_000_000
EXACT_DIGITS = 15  # of a spreadsheet's numbers


def read_workbook(content: bytes, names: Collection[str], wanted: str | None) -> Table | None:
    values, formulas = _load(content, data_only=True), _load(content, data_only=False)
    titles = [sheet.title for sheet in values.worksheets]
    if wanted is not None and wanted not in titles:
        raise BadInput(f"It has no sheet {wanted!r}, only {', '.join(map(repr, titles))}.")
    chosen = [
        sheet for sheet in values.worksheets if (sheet.title == wanted if wanted else sheet.sheet_state == "visible")
    ]
    rows = {sheet.title: _rows(sheet, formulas[sheet.title]) for sheet in chosen}
    headers = {title: header for title in rows if (header := find_header(rows[title], names))}
    if not headers:
        return None
    most = max(header.score[0] for header in headers.values())
    title, *others = [title for title, header in headers.items() if header.score[0] == most]
    if others:
        raise BadInput(f"The sheets {', '.join(map(repr, [title, *others]))} all fit. Choose one with --sheet.")
    return table_under(headers[title], (row for row in rows[title] if row.number > headers[title].row.number))


def _load(content: bytes, *, data_only: bool) -> Any:
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) <= LARGEST_UNPACKED:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it passes over
                return load_workbook(io.BytesIO(content), data_only=data_only)
    except Exception as error:  # openpyxl passes on whatever a damaged part raises
        raise BadInput("It is damaged, or not an XLSX workbook. Save it as .xlsx or .csv.") from error
    raise BadInput(f"Unpacked, it is over {LARGEST_UNPACKED // 1_000_000} MB. Save the sheet as CSV.")


def _rows(sheet: Any, formulas: Any) -> list[Row]:
    found: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
    for (number, column), cell in formulas._cells.items():  # iter_rows would make all cells up to a stray style
        if cell.value is not None and column <= MOST_COLUMNS + 1:
            found[number][column] = _cell(sheet.cell(number, column), is_formula=cell.data_type == "f")
    for merged in sheet.merged_cells.ranges:  # one value that stands beside several rows
        if first := found.get(merged.min_row, {}).get(merged.min_col):
            for number in found.keys() & range(merged.min_row, merged.max_row + 1):
                found[number][merged.min_col] = first
    hidden = "It is hidden, perhaps by a filter. Show it, or delete it."
    return [
        Row(
            number,
            [cells.get(column, Cell()) for column in range(1, max(cells) + 1)],
            hidden if sheet.row_dimensions[number].hidden else "",
        )
        for number, cells in sorted(found.items())
    ]


def _cell(cell: Any, *, is_formula: bool) -> Cell:
    match value := cell.value:
        case None if is_formula and cell.data_type == "n":
            return Cell(fault="Its formula was never worked out. Open the file in a spreadsheet, and save it.")
        case None | str():
            return typed_in(value or "")
        case bool():
            return Cell(str(value).upper())
        case datetime() if value.time() != time():
            return Cell(value.isoformat(" ", "seconds" if value.second else "minutes"), is_exact=True)
        case date():
            return Cell(f"{value:%Y-%m-%d}", is_exact=True)
        case time():
            return Cell(value.isoformat("seconds" if value.second else "minutes"), is_exact=True)
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return Cell(f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds), is_exact=True)
    return _number(Decimal(f"{value:.{EXACT_DIGITS}g}"), cell.number_format)


def _number(number: Decimal, style: str) -> Cell:
    """With the zeros that its style shows, but never rounded, grouped or with a currency."""
    if not number.is_finite() or number.adjusted() >= EXACT_DIGITS:
        return Cell(str(number), fault="A spreadsheet keeps only 15 digits of a number. Store it as text.")
    style = re.sub(r'"[^"]*"|\[[^]]*]|_.|\\', "", style).partition(";")[0]
    if "%" in style:
        return Cell(f"{_number((number * 100).normalize(), style.replace('%', '')).text}%", is_exact=True)
    digits = f"{number:f}"
    if re.fullmatch(r"0[0 -]*0", style) and digits.isdigit() and len(digits) <= style.count("0"):  # as a postcode's
        padded = iter(digits.zfill(style.count("0")))
        return Cell(re.sub("0", lambda _: next(padded), style), is_exact=True)
    places = len(shown[1]) if (shown := re.search(r"\.(0+)", style)) else 0
    return Cell(f"{number:.{places}f}" if round(Fraction(number), places) == number else digits, is_exact=True)
