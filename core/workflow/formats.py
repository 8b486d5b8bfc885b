"""Dates, times of day and numbers, in the formats that sites use. Babel supplies each locale's formats."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import TYPE_CHECKING

from wellworn.core.errors import BadInput

if TYPE_CHECKING:
    from babel import Locale

ISO_DATE = "%Y-%m-%d"
NUMERIC_DATES = (ISO_DATE, "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%m-%Y", "%m-%d-%Y")
DATES = (
    *NUMERIC_DATES,
    *("%-m/%-d/%Y", "%-d/%-m/%Y", "%-d.%-m.%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%Y%m%d"),
    *("%B %-d, %Y", "%b %-d, %Y", "%-d %B %Y", "%-d %b %Y", "%d %b %Y", "%Y年%-m月%-d日", "%Y年%m月%d日"),
)
EITHER = " or "  # between two formats, where the recording fits both
DATE_LENGTHS = ("short", "medium", "long", "full")
_SPACES = " \u00a0\u202f"
_GROUP_SIGNS = f".,'’{_SPACES}"


@lru_cache(maxsize=64)
def locale_named(name: str) -> "Locale":
    from babel import Locale, UnknownLocaleError  # slow to import, and seldom needed

    try:
        return Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise BadInput(f"{name!r} is not a locale. Write one like de or pt-BR.") from None


def separators(locale: str) -> tuple[str, str]:
    """The decimal sign, and the signs that may group digits."""
    if not locale:
        return ".", ","
    from babel.numbers import get_decimal_symbol, get_group_symbol

    group = get_group_symbol(locale_named(locale))
    return get_decimal_symbol(locale_named(locale)), _SPACES if group in _SPACES else group


def plain_number(name: str, text: str) -> str:
    try:
        if not text.strip():
            return ""
        if (number := Decimal(text)).is_finite() and abs(number.adjusted()) < 100:
            return f"{number:f}"
    except InvalidOperation:
        pass
    raise BadInput(f"{name} must be a number such as 1234.50, not {text!r}.")


def number_in(name: str, text: str, locale: str) -> str:
    """The one number in a text such as $1,096.35, written plainly."""
    point, groups = map(re.escape, separators(locale))
    found = re.fullmatch(
        rf"([^\d()]*?)(\d{{1,3}}(?:[{groups}]\d{{3}})+|\d+)(?:{point}(\d+))?([^\d()\-−]*)", text.strip()
    )
    if not found:
        raise BadInput(f"{name} is {text!r}, which is not one amount.")
    sign = "-" if re.search("[-−]", found[1]) else ""
    return sign + re.sub(r"\D", "", found[2]) + (f".{found[3]}" if found[3] else "")


def number_pattern(plain: str, decimal_sign: str = ".") -> str:
    """The same number, with any grouping and any trailing zeros."""
    point = re.escape(decimal_sign)
    whole, _, fraction = plain.partition(".")
    # Any sign may group digits: a recorded number may have been too short to show the site's own sign.
    group = f"[{_GROUP_SIGNS.replace(decimal_sign, '')}]?"
    grouped = re.sub(r"(?<=\d)(?=(\d{3})+$)", lambda _: group, whole)
    fraction = fraction.rstrip("0")
    return grouped + (f"{point}{fraction}0*" if fraction else f"(?:{point}0+)?")


def date_as(name: str, text: str, argument: str) -> str:
    source, _, wanted = argument.rpartition(" to ")
    written = {
        _written(day, one)
        for day in _days(name, text, source or ISO_DATE)
        for one in (wanted or ISO_DATE).split(EITHER)
    }
    if len(written) > 1:
        raise BadInput(
            f"{name} would be {EITHER.join(sorted(written))}: the recording's date fitted both orders. "
            f"In the workflow, keep only the site's own format in `{argument}`."
        )
    return written.pop()


def time_as(name: str, text: str, wanted: str) -> str:
    for source in ("%H:%M", "%H:%M:%S"):
        try:
            moment = datetime.strptime(text.strip(), source)
        except ValueError:
            continue
        # Windows knows neither %-H nor %-I.
        return moment.strftime(wanted.replace("%-H", str(moment.hour)).replace("%-I", str(moment.hour % 12 or 12)))
    raise BadInput(f"{name} must be a time written like 14:30, not {text!r}.")


def duration_as(name: str, text: str) -> str:
    """Decimal hours as hours and minutes."""
    if re.fullmatch(r"\d+:[0-5]\d|", text.strip()):
        return text.strip()
    hours, minutes = divmod(int(Decimal(plain_number(name, text)) * 60 + Decimal("0.5")), 60)
    return f"{hours}:{minutes:02}"


def days_in(text: str, sources: Iterable[str]) -> list[date]:
    """The days that the text may mean, in one of these formats or as an ISO date."""
    days = set()
    for source in (*sources, ISO_DATE):
        try:
            days.add(datetime.strptime(text.strip(), source.replace("%-", "%")).date())
        except (ValueError, re.error):  # the second for a format that names a part twice
            continue
    return sorted(days)


def _days(name: str, text: str, sources: str) -> list[date]:
    if not (days := days_in(text, sources.split(EITHER))):
        example = datetime(2025, 3, 31).strftime(sources)
        raise BadInput(f"{name} must be a date written like {example}, not {text!r}.")
    return days


def _written(day: date, wanted: str) -> str:
    length, _, locale = wanted.partition(" ")
    if length in DATE_LENGTHS:
        from babel.dates import format_date

        return format_date(day, length, locale_named(locale))
    return format_day(day, wanted)


def format_day(day: date, wanted: str) -> str:
    """Like `strftime`, but %-d and %-m also work on Windows."""
    return day.strftime(wanted.replace("%-d", str(day.day)).replace("%-m", str(day.month)))
