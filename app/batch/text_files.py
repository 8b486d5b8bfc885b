"""Reads CSV, TSV, JSON Lines and JSON."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress, count, islice
from typing import Any

from wellworn.batch.split_numbers import commas_in_numbers
from wellworn.batch.table import (
    EMPTY,
    HEADER_WITHIN,
    MOST_COLUMNS,
    Cell,
    Row,
    Table,
    find_header,
    table_under,
    trimmed,
    typed_in,
    within_limit,
)
from wellworn.core.errors import BadInput
from wellworn.core.files import without_repeats

DELIMITERS = ",;\t|"
MOST_LINES = 2_000_000  # with the empty ones, of which a spreadsheet saves up to 1,048,576
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping zeros
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=without_repeats)
_LIST_OF_OBJECTS = re.compile(r"\s*\[\s*[{\]]")
_ONE_OBJECT = 'Each row must be one object, like {"name": "Ann"}.'
_NAME_THE_ENCODING = (
    "Save it as CSV UTF-8 or XLSX, or name its --encoding. Excel saves a plain CSV as cp1252 in Western Europe and "
    "the Americas, cp1250 in Central Europe, cp1251 in Russia, cp932 in Japan, gbk in China and cp949 in Korea."
)


def decoded(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding. Only Unicode is recognised: the same bytes are valid in many older encodings."""
    encoding = encoding or json.detect_encoding(content)
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise BadInput(f"There is no encoding {encoding!r}. {_NAME_THE_ENCODING}") from None
    except UnicodeError:
        raise BadInput(f"It is not text in {encoding}. {_NAME_THE_ENCODING}") from None


def read_delimited(text: str, names: Collection[str], delimiters: str = DELIMITERS) -> Table | None:
    """Reads the table, with the delimiter that gives a header with the most parameters."""
    lines = _lines(text)
    headers = {delimiter: find_header(_top_rows(lines, delimiter), names) for delimiter in delimiters}
    if not (found := [(delimiter, header) for delimiter, header in headers.items() if header]):
        return None
    delimiter, header = max(found, key=lambda pair: (len(pair[1].named), pair[1].row.width))
    table = table_under(header, _rows(lines, delimiter, after=header.row.number))
    # Some exports end every row but the header with a delimiter.
    widest = max(table.width, min((row.width for row in table.rows), default=0))
    fault = f"It has more cells than the header. Put a value that holds {delimiter!r} in double quotes."
    rows = [row._replace(fault=fault) if row.width > widest else row for row in table.rows]
    return replace(table, rows=rows, delimiter=delimiter)


def _lines(text: str) -> list[str]:
    text = text.removesuffix("\x1a")  # the end-of-file mark of DOS
    if len(lines := list(islice(io.StringIO(text, newline=""), MOST_LINES + 1))) > MOST_LINES:
        raise BadInput(f"It has over {MOST_LINES:,} lines. Remove the empty ones, or split it.")
    return lines


def _top_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    with suppress(csv.Error):  # a wrong delimiter makes cells of any length
        for number, texts in enumerate(islice(_reader(lines, delimiter, strict=False), HEADER_WITHIN), 1):
            if cells := _cells(texts):
                yield Row(number, cells, width=len(texts))


def _rows(lines: list[str], delimiter: str, after: int) -> Iterator[Row]:
    """Yields the rows. Parsing is strict, since a quote that is left open would swallow the rows after it."""
    titles = _reader(lines, delimiter, strict=False)
    for _ in range(after):
        next(titles)
    lines = lines[titles.line_num :]
    reader, number, start = _reader(lines, delimiter, strict=True), after, 0
    try:
        for number, texts in enumerate(reader, after + 1):
            if cells := _cells(texts):
                written = "".join(lines[start : reader.line_num])
                commas = commas_in_numbers(cells, written) if delimiter == "," else ()
                yield Row(number, cells, width=len(texts), commas=commas)
            start = reader.line_num
    except csv.Error as error:
        advice = 'Close its quotes, and write a quote inside quotes as "".'
        raise BadInput(f"Row {number + 1} cannot be read: {error}. {advice}") from None


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _cells(texts: list[str]) -> list[Cell]:
    """Returns a row's cells up to its last text, since a file may hold millions of empty cells."""
    if not any(texts):
        return []
    length = len(texts) if texts[-1] else max(compress(count(1), texts))
    if length > MOST_COLUMNS:
        texts = [*texts[:MOST_COLUMNS], texts[length - 1]]  # enough to refuse it
    return trimmed([_cell(text) if text else EMPTY for text in texts[:length]])


def _cell(text: str) -> Cell:
    cell = typed_in(text)
    kept = cell.text.startswith("=") and _KEPT_AS_TEXT.fullmatch(cell.text)
    return Cell(kept[1]) if kept else cell


def read_json(text: str) -> Table:
    """Reads one object from each line, or one list of objects."""
    header: dict[str, None] = {}

    def row(number: int, values: object) -> Row:
        if not isinstance(values, dict):
            raise BadInput(f"Row {number} is not a JSON object. {_ONE_OBJECT}")
        header.update(dict.fromkeys(values))
        if len(header) > MOST_COLUMNS:
            raise BadInput(f"It has over {MOST_COLUMNS:,} keys. Remove those that are not needed.")
        return Row(number, [_json_cell(values.get(name)) for name in header])

    rows = within_limit(row(number, values) for number, values in _json_records(text))
    return Table(list(header), rows)


def _json_records(text: str) -> Iterable[tuple[int, object]]:
    """Each with its number."""
    if _LIST_OF_OBJECTS.match(text):
        return enumerate(_parsed("It", text), 1)
    return ((number, _parsed(f"Row {number}", line)) for number, line in enumerate(_lines(text), 1) if line.strip())


def _parsed(place: str, text: str) -> Any:
    try:
        return _JSON.decode(text.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        fault = error if "\n" in text.strip() else getattr(error, "msg", error)  # only a long text needs the position
        raise BadInput(f"{place} is not valid JSON: {fault}. {_ONE_OBJECT}") from None


def _json_cell(value: Any) -> Cell:
    if value is None:
        return EMPTY
    if isinstance(value, str):
        return Cell(value, is_exact=True)
    fault = "It is not a text, a number or a list." if isinstance(value, dict | float) else ""  # a float is NaN here
    return Cell(json.dumps(value, ensure_ascii=False), is_exact=True, fault=fault)
