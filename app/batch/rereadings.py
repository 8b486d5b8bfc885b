"""Stops rows that were sent already, when the file was read with another --encoding, --date-format or --decimal."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

from wellworn.batch.item import Item
from wellworn.core.errors import BadInput
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.value_formats import date_readings
from wellworn.engine.running.result_files import from_cell
from wellworn.library.runs.history import Run

ENCODINGS = ("utf-8", "cp1252", "latin-1", "cp1250", "cp1251", "cp932", "gbk", "big5", "cp949", "cp850", "mac-roman")
LONGEST_SHOWN = 300  # characters of a run's values
LONGEST_DATE = 30
_DATE = re.compile(r"([0-9]{1,4})([-/.])([0-9]{1,2})\2([0-9]{1,4})")
_THOUSANDS_OR_DECIMALS = re.compile(r"-?[0-9]{1,3}\.[0-9]{3}")


def refuse_reread(items: list[Item], gone: list[Run]) -> None:
    """`gone` are the batch's runs that may have written, and that match no row."""
    sent = {
        source: run for run in gone if run.workflow == items[0].job.workflow.name for source in _sources(run.params)
    }
    for item in items if sent else []:
        if item.result is None and (same := _sources(item.job.params) & sent.keys()):
            run = sent[same.pop()]
            raise BadInput(
                f"This batch may have sent {item.label} already, when the file was read in another way. "
                f"Run {run.id} sent {json.dumps(run.params, ensure_ascii=False)[:LONGEST_SHOWN]}.\n"
                "Correct the sent records on the site, and take their rows out of the list.\n"
                "To send every row that is in the list, add --key with a new name. Nothing was sent."
            )


def _sources(params: Mapping[str, Value]) -> set[bytes]:
    """What the row may have been in its file. Two readings of one row have a source in common."""
    text = json.dumps({name: _unread(value) for name, value in params.items()}, ensure_ascii=False, sort_keys=True)
    sources = set()
    for encoding in ENCODINGS[:1] if text.isascii() else ENCODINGS:
        with suppress(UnicodeError):
            sources.add(text.encode(encoding))
    return sources


def _unread(value: Value) -> object:
    if not isinstance(value, str):
        return value
    if date := _DATE.fullmatch(value):  # unlike `date_readings`, with a short year and in any order
        return sorted(map(int, date.group(1, 3, 4)))
    if len(value) < LONGEST_DATE and (day := next(iter(date_readings(value.strip()).values()), None)):
        return sorted([day.year, day.month, day.day])  # earlier releases sent a date as it was spelled
    if _THOUSANDS_OR_DECIMALS.fullmatch(value):
        return value.replace(".", "")
    return from_cell(value)  # earlier releases sent the apostrophe
