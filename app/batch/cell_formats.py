"""Turns a cell into the value that its parameter takes. An ambiguous cell is refused, never guessed."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from wellworn.batch.table import Cell
from wellworn.core.errors import BadInput
from wellworn.core.workflow.model import Parameter, Workflow
from wellworn.core.workflow.value_formats import date_readings, reading_of
from wellworn.engine.preparing.spellings import either_day

_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?|12:00(:00)? AM)$")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
_SHORTENED = re.compile(r"\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d)")  # as a spreadsheet shows 12 digits or more
_EXPONENT = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?[eE][+-]?[0-9]{1,2}")
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]{1,2})?")
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(\1[0-9]{3})*")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_NUMBERS = {
    mark: re.compile(rf"([+-]?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+)|(?=.[0-9]))(?:[{mark}]([0-9]+))?")
    for mark, group in (".,", ",.")
}


@dataclass(frozen=True)
class Locale:
    """What is known of the file's formats."""

    folder: Path
    date_format: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Column:
    parameter: Parameter
    locale: Locale
    date_spellings: list[str]  # the date formats that the workflow may need; empty if it needs no date
    is_number: bool
    _dates: dict[str, str] = field(default_factory=dict, compare=False)  # strptime is slow, and dates repeat

    @classmethod
    def of(cls, workflow: Workflow, name: str, locale: Locale) -> "Column":
        return cls(workflow.parameters[name], locale, *reading_of(workflow, name))

    def value(self, cell: Cell) -> object:
        _refuse_damaged(cell)
        text = cell.text
        if self.parameter.type == "list":
            return _items(text)
        if self.parameter.type == "file":
            return str(self.locale.folder / Path(text).expanduser())
        if self.date_spellings and text:
            return self._date(text)
        if self.is_number and text:
            number = self._number(cell)
            return number.removesuffix(".0") if self.parameter.has_whole_example else number
        return self._digits(cell) if self.parameter.has_whole_example else text

    def _digits(self, cell: Cell) -> str:
        """Returns the value for a parameter whose example is only digits, and so may be a count or a code.

        Only thousands separators are removed, and a unit that the cell's format adds, as in `12 kg`.
        """
        if not cell.number and _GROUPED.fullmatch(cell.text):
            return self._number(cell)
        if not (cell.number and any(map(str.isalpha, cell.text))):
            return cell.text
        if re.findall(r"[0-9]+", cell.text) != re.findall(r"[0-9]+", cell.number):
            raise BadInput(
                f"It shows {cell.text} and holds {cell.number}, while the example is {self.parameter.example}. "
                "Store the column as text, as the site wants it."
            )
        return cell.number

    def _date(self, text: str) -> str:
        if text not in self._dates:
            self._dates[text] = self._read_date(text)
        return self._dates[text]

    def _read_date(self, text: str) -> str:
        day, stated = _day_in(text, self.locale.date_format), self.locale.date_format
        spellings = [stated] if stated in self.date_spellings else self.date_spellings
        spelled = {day.strftime(spelling or "") for spelling in spellings}
        if len(spelled) > 1 and text not in spelled:
            raise BadInput(
                f"The workflow's example {self.parameter.example} does not show the site's date format. "
                f"Add --date-format {' or '.join(self.date_spellings)}, as the site has it."
            )
        return spelled.pop() if len(spelled) == 1 else text

    def _number(self, cell: Cell) -> str:
        """Returns the number with a decimal point, and without thousands separators."""
        text = unicodedata.normalize("NFKC", cell.number or cell.text).replace("−", "-")
        if _PLAIN.fullmatch(text) and self.locale.decimal != ",":
            return text
        if _EXPONENT.fullmatch(text):
            return f"{Decimal(text):f}"
        marks = self.locale.decimal or ".,"
        if cell.is_exact and "," not in text:
            marks = "."
        return _only_reading(text, marks)


def _refuse_damaged(cell: Cell) -> None:
    text = cell.text
    if cell.fault:
        raise BadInput(cell.fault)
    if text.startswith("#") and _SPREADSHEET_ERROR.fullmatch(text):
        raise BadInput(f"It holds the spreadsheet's error {text}. Fix its formula.")
    if not text.isprintable() and (control := _CONTROL.search(text)):
        raise BadInput(f"It holds the control character {control[0]!r}, which cannot be typed. Remove it.")
    if "E+" in text and _SHORTENED.fullmatch(text) and not cell.is_exact:
        raise BadInput(f"A spreadsheet has shortened it to {text}. Store the column as text, with all its digits.")


def _day_in(text: str, stated: str | None) -> datetime:
    """`stated` is the format that the user gave. A date that begins with its year need not fit it."""
    given = _MIDNIGHT.sub("", text)
    if stated and (as_stated := date_readings(given, (stated,))):
        return as_stated[stated]
    days = {*date_readings(given).values()}
    if len(days) > 1:
        raise BadInput(
            f"The date {text} is ambiguous: {either_day(days)}. "
            f"Write it like 2025-03-31, or add --date-format {' or '.join(date_readings(given))}."
        )
    if not days:
        raise BadInput(f"{text!r} is not a date with a whole year. Write it like 2025-03-31, or add --date-format.")
    if stated and not re.match(r"\d{4}", given):
        raise BadInput(f"The date {text} does not fit --date-format {stated}.")
    return days.pop()


def _only_reading(text: str, marks: str) -> str:
    """The number, which may have any of these decimal marks."""
    found = [number for mark in marks if (number := _NUMBERS[mark].fullmatch(text))]
    readings = {".".join(filter(None, [re.sub(r"[^\d+-]", "", number[1]) or "0", number[2]])) for number in found}
    if len(readings) > 1:
        either = " or ".join(sorted(readings))
        raise BadInput(f"The number {text} is ambiguous: {either}. Name the decimal mark with --decimal.")
    if not readings:
        example = f"1234{marks[0]}50"
        raise BadInput(f"{text!r} is not a number like {example}, which the workflow or its example asks for.")
    return readings.pop()


def _items(text: str) -> object:
    """A JSON list, or one item on each line of the cell."""
    with suppress(ValueError, RecursionError):
        if isinstance(items := json.loads(text, parse_float=str, parse_int=str), list):
            return items
    return [line.strip() for line in text.split("\n") if line.strip()]
