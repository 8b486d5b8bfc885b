"""Finds the format in which a site writes a date, a time of day or a number."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.formats import (
    DATE_LENGTHS,
    DATES,
    EITHER,
    ISO_DATE,
    NUMERIC_DATES,
    locale_named,
    separators,
)
from wellworn.core.workflow.template import Slot

_TIMES = ("%-H:%M", "%H:%M:%S", "%-I:%M %p", "%I:%M %p", "%H.%M")
_NUMBER_IN_TEXT = re.compile(r"(?<![\w.,])\d(?:[\d.,'’]|[ \u00a0\u202f](?=\d{3}\b))*(?<=\d)(?![A-Za-z\d])")
_DATE_IN_TEXT = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-]\d{4}\b")


@dataclass
class Spelling:
    locale: str = ""  # that the pages name
    orders: Counter[str] = field(default_factory=Counter)  # which comes first in the pages' other dates
    _known: dict[str, list[str]] = field(default_factory=dict)

    def learn(self, lang: str, text: str) -> None:
        with suppress(BadInput):
            if lang and not self.locale and locale_named(lang):
                self.locale = lang
        for first, second in _DATE_IN_TEXT.findall(text):
            if (int(first) > 12) != (int(second) > 12):
                self.orders["d" if int(first) > 12 else "m"] += 1
        for first in re.findall(r"(?i)\b(d|m)[dm][/-][dm]{2}[/-]yy", text):
            self.orders[first.lower()] += 1

    def has_formats(self, value: str) -> bool:
        return bool(self._conversions(value))

    def conversion(self, value: str, text: str, *, dates: bool) -> str | None:
        """The conversion that turns the value into the whole text."""
        if not _shares_digits(value, text):
            return None
        fitting = [
            one
            for one in self._conversions(value)
            if (dates or not one.startswith("date")) and _gives(one, value, text)
        ]
        if not fitting:
            return None
        return self._one_date(fitting) if fitting[0].startswith("date") else fitting[0]

    def inside(self, value: str, text: str) -> tuple[str, str] | None:
        """The part of the text that is the value in another format, and the conversion."""
        conversions = self._conversions(value) if _shares_digits(value, text) else []
        parts = _NUMBER_IN_TEXT.findall(text) if any(one.startswith("number") for one in conversions) else []
        for conversion in (one for one in conversions if one.startswith(("date", "time"))):
            with suppress(BadInput):
                written = template.squeeze(template.convert(Slot("it", conversion), {"it": value}))
                parts += re.findall(rf"(?<!\d){re.escape(written)}(?!\d)", text)
        for part in sorted(parts, key=len, reverse=True):
            if part != value and (found := self.conversion(value, part, dates=True)):
                return part, found
        return None

    def _conversions(self, value: str) -> list[str]:
        if value not in self._known:
            self._known[value] = list(dict.fromkeys(self._candidates(value))) if re.search(r"\d", value) else []
        return self._known[value]

    def _candidates(self, value: str) -> Iterator[str]:
        if _is_a_number(value):
            yield from (*self._in_each_locale("number"), "duration")
        elif re.fullmatch(r"\d{1,4}[./-]\d\d?[./-]\d{1,4}", value):
            yield from self._date_conversions()
        elif re.fullmatch(r"\d\d?:\d\d", value):
            yield from (f"time {to}" for to in _TIMES)
        elif _is_an_amount(value):
            yield from self._in_each_locale("amount")
        if re.fullmatch(r"[\d ()+./-]{6,}", value) and not re.fullmatch(r"\d+\.\d+", value):
            yield "digits"

    def _in_each_locale(self, conversion: str) -> list[str]:
        # A page that names no locale may still write a decimal comma.
        locales = [self.locale, "", "de", "fr"] if separators(self.locale) != separators("") else ["", "de", "fr"]
        return [f"{conversion} {locale}".strip() for locale in locales]

    def _date_conversions(self) -> Iterator[str]:
        named = [f"{length} {self.locale}" for length in DATE_LENGTHS if self.locale]
        for source in NUMERIC_DATES:
            yield from (f"date {to}" if source == ISO_DATE else f"date {source} to {to}" for to in (*DATES, *named))

    def _one_date(self, fitting: list[str]) -> str:
        source = fitting[0].removeprefix("date ").rpartition(" to ")[0]
        prefix = f"date {source} to " if source else "date "
        wanted = [
            one.removeprefix(prefix) for one in fitting if one.startswith(prefix) and (source or " to " not in one)
        ]
        return prefix + self._in_the_sites_order(wanted)

    def _in_the_sites_order(self, formats: list[str]) -> str:
        """04/04/2027 fits two orders. The pages' other dates may tell which; otherwise both are kept."""
        swapped = re.sub(r"(?<=[%-])[dm]", lambda found: "d" if found[0] == "m" else "m", formats[0])
        if swapped == formats[0] or swapped not in formats:
            return formats[0]
        both = [formats[0], swapped]
        if len(self.orders) == 1:
            both = [one for one in both if one.lstrip("%-")[0] in self.orders]
        return EITHER.join(both)


def _is_a_number(value: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", value)) and not re.match(r"0\d", value)


def _is_an_amount(value: str) -> bool:
    """A number with a currency, or with its digits grouped."""
    return bool(re.fullmatch(r"\D{0,4}\d[\d.,'’ ]*\D{0,4}", value) and re.search(r"[^\d ()+-]", value))


def _shares_digits(value: str, text: str) -> bool:
    """A quick test that rules out most numbers. Dates and times always pass, as names may replace their digits."""
    is_a_moment = re.search(r"\d[/:-]\d|\d\.\d+\.", value) or re.fullmatch(r"\d+:\d\d", text)
    return bool(is_a_moment) or re.sub(r"\D", "", value).strip("0") in re.sub(r"\D", "", text)


def _gives(conversion: str, value: str, text: str) -> bool:
    try:
        return template.matches(template.slot("it", conversion), {"it": value}, text)
    except BadInput:
        return False
