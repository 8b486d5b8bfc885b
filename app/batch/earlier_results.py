"""Finds the runs in a results file. It may be larger than a file of rows, and may have been saved again in any way."""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

from wellworn.batch.table import HEADER_WITHIN, fold
from wellworn.batch.text_files import DELIMITERS
from wellworn.core.errors import BadInput

MAY_HAVE_WRITTEN = ("succeeded", "uncertain", "partial")
Record = dict[str, str]  # by folded title


def runs_that_may_have_written(path: Path, status: str, run: str, *, is_json: bool) -> Iterator[str]:
    """`status` and `run` are the titles of those columns."""
    status, run = fold(status), fold(run)
    with suppress(OSError), _opened(path) as file:  # a new batch has no file
        for record in _json_records(file) if is_json else _delimited_records(file, {status, run}):
            if fold(record.get(status, "")) in MAY_HAVE_WRITTEN and (found := record.get(run, "").strip()):
                yield found


def _opened(path: Path) -> TextIO:
    """The titles and ids that are sought are ASCII, so an older encoding does no harm."""
    with path.open("rb") as raw:
        return path.open(encoding=json.detect_encoding(raw.read(4)), errors="replace", newline="")


def _json_records(file: TextIO) -> Iterator[Record]:
    for number, line in enumerate(file, 1):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            yield {fold(title): value for title, value in record.items() if isinstance(value, str)}
        elif any(f'"{status}"' in line for status in MAY_HAVE_WRITTEN):
            raise BadInput(
                f"Line {number} of {file.name} is not one JSON object, so its run cannot be looked up. Remove the "
                "file, and use the same WELLWORN_HOME and --queue as before: the ledger has every result."
            )


def _delimited_records(file: TextIO, wanted: set[str]) -> Iterator[Record]:
    for delimiter in DELIMITERS:
        file.seek(0)
        lines = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):  # a wrong delimiter makes cells of any length
            tops = ([*map(fold, line)] for line in islice(lines, HEADER_WITHIN))
            if header := next(filter(wanted.issubset, tops), None):
                yield from (dict(zip(header, line, strict=False)) for line in lines)
