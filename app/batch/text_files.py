"""Reads CSV, TSV and JSON Lines."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from charset_normalizer import from_bytes

from wellworn.batch.table import MOST_COLUMNS, Cell, Row, Table, find_header, table_under, typed_in, within_limit
from wellworn.core.errors import BadInput
from wellworn.core.files import without_repeats

DELIMITERS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping zeros


def decoded(content: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise BadInput(f"It cannot be read as {encoding}: {error}. Name another --encoding.") from None
    # With nothing to sample, the library takes the first that fits. Its guesses take some UTF-8 for Windows-1252.
    found = from_bytes(content, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS).best()
    if found is None or "\0" in str(found):
        raise BadInput("It is not text in Unicode or Windows-1252. Save it as CSV UTF-8, or name its --encoding.")
    return str(found).removeprefix("\ufeff")


def read_delimited(text: str, names: Collection[str], delimiters: str = DELIMITERS) -> Table | None:
    """The delimiter is the one by which a row names the most parameters."""
    headers = {delimiter: find_header(_loosely(text, delimiter), names) for delimiter in delimiters}
    if not (found := [(delimiter, header) for delimiter, header in headers.items() if header]):
        return None
    delimiter, header = max(found, key=lambda pair: pair[1].score)
    table = table_under(header, _rows(text, delimiter, after=header.row.number), delimiter)
    usual = max(
        [len(table.header), *(width for width, _ in Counter(len(row.cells) for row in table.rows).most_common(1))]
    )
    fault = f"It has more cells than the others. Put a value that holds {delimiter!r} in double quotes."
    return replace(table, rows=[replace(row, fault=fault) if len(row.cells) > usual else row for row in table.rows])


def _loosely(text: str, delimiter: str) -> Iterator[Row]:
    with suppress(csv.Error):  # a wrong delimiter makes cells of any length
        for number, cells in enumerate(_reader(io.StringIO(text, newline=""), delimiter, strict=False), 1):
            yield Row(number, [_cell(cell) for cell in cells[: MOST_COLUMNS + 1]])


def _rows(text: str, delimiter: str, after: int) -> Iterator[Row]:
    """Strictly, since a quote that is left open would swallow the rows after it."""
    lines, number = io.StringIO(text, newline=""), after
    titles = _reader(lines, delimiter, strict=False)
    for _ in range(after):
        next(titles)
    try:
        for number, cells in enumerate(_reader(lines, delimiter, strict=True), after + 1):
            yield Row(number, [_cell(cell) for cell in cells[: MOST_COLUMNS + 1]])
    except csv.Error as error:
        advice = 'Close its quotes, and write a quote inside quotes as "".'
        raise BadInput(f"Row {number + 1} cannot be read: {error}. {advice}") from None


def _reader(lines: io.StringIO, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _cell(text: str) -> Cell:
    cell = typed_in(text.removesuffix("\x1a"))  # the end-of-file mark of DOS
    kept = _KEPT_AS_TEXT.fullmatch(cell.text)
    return Cell(kept[1]) if kept else cell


def read_json_lines(text: str) -> Table:
    lines = enumerate(io.StringIO(text, newline=None), 1)
    header: dict[str, None] = {}

    def row(number: int, line: str) -> Row:
        values = _json_object(number, line)
        header.update(dict.fromkeys(values))
        if len(header) > MOST_COLUMNS:
            raise BadInput(f"It has over {MOST_COLUMNS:,} keys. Remove those that are not needed.")
        return Row(number, [_json_cell(values.get(name)) for name in header])

    rows = within_limit(row(number, line) for number, line in lines if line.strip())
    return Table(list(header), rows)


def _json_object(number: int, line: str) -> dict[str, Any]:
    advice = 'Each line must hold one object, like {"name": "Ann"}.'
    try:
        values = json.loads(line.lstrip("\ufeff"), parse_float=str, parse_int=str, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"Row {number} is not valid JSON: {getattr(error, 'msg', error)}. {advice}") from None
    if not isinstance(values, dict):
        raise BadInput(f"Row {number} is not a JSON object. {advice}")
    return values


def _json_cell(value: Any) -> Cell:
    if value is None:
        return Cell()
    if isinstance(value, str):
        return Cell(value, is_exact=True)
    fault = "It is not a text, a number or a list." if isinstance(value, dict | float) else ""  # a float is NaN here
    return Cell(json.dumps(value, ensure_ascii=False), is_exact=True, fault=fault)
