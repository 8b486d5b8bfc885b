"""Applies a spreadsheet's number format, as far as that keeps the value: nothing is rounded, grouped or scaled down.

Packages such as ssf and xlfmt give what the spreadsheet shows, which is rounded.
"""

import operator
import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from wellworn.batch.table import Cell

EXACT_DIGITS = 15  # of a spreadsheet's numbers
_TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].|general|e[+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[0-9]+(?:\.[0-9]+)?)]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?", "general", "@")
_ERA_YEARS = ("e", "g", "b")  # openpyxl does not recognise these as dates


@dataclass(frozen=True)
class _Section:
    """One of the parts between semicolons."""

    condition: tuple[str, Decimal] | None
    prefix: str  # all of its text, if it shows no digit
    digits: tuple[str, ...]  # the tokens from the first digit to the last
    suffix: str
    is_percent: bool


def text_cell(text: str, code: str) -> str:
    """Returns the text with any words that the format's last section puts around it."""
    section = _sections(code)[-1]
    return f"{section.prefix}{text}{section.suffix}" if text and section.digits == ("@",) else text


def number_cell(value: float, code: str, epoch: datetime) -> Cell:
    if _is_date(code):
        try:
            return date_cell(from_excel(value, epoch, timedelta=is_timedelta_format(code)))
        except (OverflowError, ValueError):
            return Cell(str(value), fault="It has a date format, but its number is not a date. Change its format.")
    number = Decimal(f"{value:.{EXACT_DIGITS}g}")
    if not number.is_finite() or number.adjusted() >= EXACT_DIGITS:
        return Cell(str(number), fault="A spreadsheet keeps only 15 digits of a number. Store it as text.")
    if code == "General":
        return Cell(f"{number:f}", is_exact=True)
    return _formatted(number, _section_for(number, _sections(code)))


def _formatted(number: Decimal, section: _Section) -> Cell:
    if not section.digits:
        return Cell(section.prefix.strip() or f"{number:f}", is_exact=True, number=f"{number:f}")
    if section.is_percent:
        number = (number * 100).normalize()
    sign, plain = "-" if number < 0 else "", _with_places(abs(number), section.digits)
    if section.digits[-1] == ",":  # the format shows thousands or millions, so its words do not fit the full number
        shown = plain
    elif "," in section.digits:
        shown = f"{section.prefix}{plain}{section.suffix}".strip()
    else:
        shown = f"{section.prefix}{_in_pattern(plain, section.digits)}{section.suffix}".strip()
    return Cell(sign + shown, is_exact=True, number="" if section.is_percent else sign + plain)


def date_cell(value: date | time | timedelta) -> Cell:
    match value:
        case datetime() if value.time() != time():
            text = value.isoformat(" ", "seconds" if value.second else "minutes")
        case date():
            text = value.isoformat()[:10]
        case time():
            text = value.isoformat("seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value < timedelta() else ""
            text = f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    return Cell(text, is_exact=True)


@lru_cache(maxsize=1024)
def _is_date(code: str) -> bool:
    has_year = any(token.lower() in _ERA_YEARS for token in _TOKEN.findall(code))
    return is_date_format(code) or (has_year and not _sections(code)[0].digits)


def _section_for(number: Decimal, sections: tuple[_Section, ...]) -> _Section:
    if sections[0].condition:
        for section in sections:
            if section.condition is None or _COMPARISONS[section.condition[0]](number, section.condition[1]):
                return section
    # The sections for a negative number and for zero are used only if they show a word, such as "No". So a minus sign
    # is kept.
    at = 1 if number < 0 else 2 if number == 0 else 0
    if at < len(sections) and not sections[at].digits and any(map(str.isalpha, sections[at].prefix)):
        return sections[at]
    return sections[0]


def _with_places(number: Decimal, digits: tuple[str, ...]) -> str:
    """Returns the number with the zeros that the format shows after the point."""
    pattern = "".join(token for token in digits if len(token) == 1)
    zeros = re.search(r"\.(0+)", pattern) if not {"e+", "e-"} & {*digits} else None
    whole, _, fraction = f"{number:f}".partition(".")
    fraction = fraction.ljust(len(zeros[1]) if zeros else 0, "0")
    return f"{whole}.{fraction}" if fraction else whole


def _in_pattern(plain: str, digits: tuple[str, ...]) -> str:
    """Fills a pattern such as a postcode's or a telephone number's from the right."""
    if {"e+", "e-", "general", "@"} & {*digits} or ("/" in digits and "?" in digits):  # the last is a fraction
        return plain
    whole, point, fraction = plain.partition(".")
    pattern = digits[: digits.index(".")] if "." in digits else digits
    shown = ""
    for token in reversed(pattern):
        if token not in _DIGITS:
            shown = _literal(token) + shown
        elif whole:
            shown, whole = whole[-1] + shown, whole[:-1]
        elif token == "0":
            shown = "0" + shown
    return whole + shown + point + fraction


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token.lower() if token.lower() in ("general", "e+", "e-") else token)
    return tuple(map(_section, parts))


def _section(tokens: list[str]) -> _Section:
    conditions = [(found[1], Decimal(found[2])) for token in tokens if (found := _CONDITION.fullmatch(token))]
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    start, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
    if tokens[start - 1 : start] == ["."]:
        start -= 1
    while tokens[end : end + 1] in ([","], ["."]):
        end += 1
    prefix, suffix = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
    return _Section(next(iter(conditions), None), prefix, tuple(tokens[start:end]), suffix, "%" in tokens)


def _literal(token: str) -> str:
    """Returns the text that a token shows. Colours, locales, padding and currencies are left out."""
    if token[0] in "[_*" or any(unicodedata.category(letter) == "Sc" for letter in token):
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')
