"""A class for each place that a check looks at, and for each condition that it tests there.

`Check` is a check as the file has it. Code that must handle every kind matches on `place_of_check(check)` or on
`conditions_of(check)`, and ends in `assert_never`, so that mypy points at each such place when a kind is added.
"""

from dataclasses import dataclass

from wellworn.core.workflow.model import HERE, Backend, Check, Count
from wellworn.core.workflow.target import Target, parse_pager, parse_target


@dataclass(frozen=True)
class LivePage:
    """The page that the steps have led to."""


@dataclass(frozen=True)
class FreshPage:
    address: str


@dataclass(frozen=True)
class PageOfWrite:
    """A fresh load of the page that the write was made on."""


@dataclass(frozen=True)
class CreatedPage:
    """A fresh load of the address that the write's reply names."""

    pattern: str


@dataclass(frozen=True)
class BackendRequest:
    backend: Backend


@dataclass(frozen=True)
class BackendFunction:
    name: str


CheckPlace = LivePage | FreshPage | PageOfWrite | CreatedPage | BackendRequest | BackendFunction


@dataclass(frozen=True)
class AtAddress:
    address: str


@dataclass(frozen=True)
class Shows:
    target: Target


@dataclass(frozen=True)
class HasValue:
    target: Target
    equals: str


@dataclass(frozen=True)
class Counted:
    count: Count
    target: Target
    has: dict[str, str]
    next_page: Target | None


Condition = AtAddress | Shows | HasValue | Counted


def place_of_check(check: Check) -> CheckPlace:
    if isinstance(check.backend, Backend):
        return BackendRequest(check.backend)
    if check.backend:
        return BackendFunction(check.backend)
    if check.created:
        return CreatedPage(check.created)
    if check.load == HERE:
        return PageOfWrite()
    if check.load:
        return FreshPage(check.load)
    return LivePage()


def conditions_of(check: Check) -> list[Condition]:
    """The conditions that must be true on a page. A backend check has none."""
    conditions: list[Condition] = []
    if check.url:
        conditions.append(AtAddress(check.url))
    conditions += [Shows(parse_target(text)) for text in check.shows]
    if check.value:
        conditions.append(HasValue(parse_target(check.value), check.equals or ""))
    if check.count:
        records = parse_target(getattr(check, check.count))
        conditions.append(Counted(check.count, records, check.has, parse_pager(check.next, records)))
    return conditions


def is_of_a_new_record(check: Check) -> bool:
    return bool(check.created) or count_of(check) in ("one_more", "more")


def count_of(check: Check) -> Count | None:
    """What the check counts, on a page or in a backend. A function that answers with a number must count one more."""
    if isinstance(check.backend, Backend):
        return check.backend.count
    if check.backend:
        return "one_more"
    return check.count


def counts_rows(check: Check) -> bool:
    """Whether the check counts table rows. A notice such as "Ann was added" cannot be mistaken for a row."""
    return check.count is not None and parse_target(getattr(check, check.count)).kind == "row"
