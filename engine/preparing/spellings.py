"""Spells a choice or a date as the workflow has it, where the value can mean only one thing."""

import unicodedata
from collections.abc import Collection, Iterable
from datetime import date
from functools import lru_cache

from wellworn.core.errors import BadInput
from wellworn.core.workflow.formats import days_in
from wellworn.core.workflow.value_formats import date_readings


def as_listed(text: str, choices: Collection[str]) -> str:
    """Returns the one choice that differs only in case, spaces or the form of its letters, or else the text."""
    if text in choices:
        return text
    alike = {choice for choice in choices if _plain(choice) == _plain(text)}
    return alike.pop() if len(alike) == 1 else text


def _plain(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).casefold().split()


@lru_cache(maxsize=4096)  # strptime is slow, and the dates of a batch repeat
def in_date_format(name: str, text: str, spellings: tuple[str, ...], *, is_converted: bool) -> str:
    """A text that is no date stays as it is. A `date` conversion also takes an ISO date."""
    fits = days_in(text, spellings) if is_converted else date_readings(text, spellings)
    if fits or not (days := {*date_readings(text.strip()).values()}):
        return text
    if len(days) > 1:
        raise BadInput(f"{name} is {text}, which may be {either_day(days)}. Write it like 2025-03-31.")
    return spelled_date(name, days.pop(), spellings)


def either_day(days: Iterable[date]) -> str:
    return " or ".join(f"{day.day} {day:%B}" for day in sorted(days))


def spelled_date(name: str, day: date, spellings: Iterable[str]) -> str:
    spelled = {day.strftime(spelling) for spelling in spellings}
    if len(spelled) > 1:
        raise BadInput(
            f"The example of {name} does not tell whether the day or the month comes first. "
            "Give it an example with a day after the 12th, or give the date as the site writes it."
        )
    return spelled.pop()
