"""Whether one check, target or address is at least as strict as another. Where that is not clear, the answer is no."""

from typing import assert_never

from wellworn.core.workflow.check_kinds import (
    AtAddress,
    BackendFunction,
    BackendRequest,
    Condition,
    Counted,
    CreatedPage,
    FreshPage,
    HasValue,
    LivePage,
    PageOfWrite,
    Shows,
    conditions_of,
    place_of_check,
)
from wellworn.core.workflow.model import Backend, Check, Step
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.walk import names_in


def implies(new: Check, old: Check) -> bool:
    """Whether `old` is true whenever `new` is."""
    new_place = place_of_check(new)
    match old_place := place_of_check(old):
        case LivePage() | FreshPage() | PageOfWrite() | CreatedPage():
            is_same_page = new_place == old_place and _route_of(new.steps) == _route_of(old.steps)
            return is_same_page and all(_is_implied(condition, new, old) for condition in conditions_of(old))
        case BackendRequest(backend):
            return isinstance(new_place, BackendRequest) and _backend_implies(new_place.backend, backend)
        case BackendFunction():
            return new_place == old_place
        case _:
            assert_never(old_place)


def _is_implied(condition: Condition, new: Check, old: Check) -> bool:
    """Whether a condition of `old` follows from those of `new`."""
    given = conditions_of(new)
    match condition:
        case AtAddress(address):
            return any(isinstance(now, AtAddress) and address_within(now.address, address) for now in given)
        case Shows(target):
            return any(isinstance(now, Shows) and _within(now.target, target) for now in given)
        case HasValue():
            return (new.value, new.equals) == (old.value, old.equals)
        case Counted():
            return any(isinstance(now, Counted) and _count_implies(now, condition) for now in given)
        case _:
            assert_never(condition)


def _route_of(steps: list[Step]) -> list[tuple[str, set[str]]]:
    return [(step.action, names_in(step)) for step in steps]


def _count_implies(new: Counted, old: Counted) -> bool:
    if old.next_page and not new.next_page:
        return False
    if new.count != old.count and (old.count, new.count) != ("more", "one_more"):
        return False
    if old.count == "none":  # for `none`, a wider target is the stricter check
        return _within(old.target, new.target) and new.has.items() <= old.has.items()
    return _within(new.target, old.target) and old.has.items() <= new.has.items()


def _backend_implies(new: Backend, old: Backend) -> bool:
    asked = {"get", "post", "query", "body", "in_"}
    if new.model_dump(include=asked) != old.model_dump(include=asked) or new.count != old.count:
        return False
    was, now = (old.fields | old.has).items(), (new.fields | new.has).items()
    return bool(now <= was if old.count == "none" else was <= now)


def _within(narrow: Target, wide: Target) -> bool:
    """Whether `wide` matches all that `narrow` matches."""
    return (
        narrow.kind == wide.kind
        and all(getattr(wide, key) in (None, getattr(narrow, key)) for key in ("name", "after", "under", "nth"))
        and set(wide.holding) <= set(narrow.holding)
        and set(wide.places) <= set(narrow.places)
        and (wide.scope is None or any(_within(scope, wide.scope) for scope in list(narrow.chain())[1:]))
    )


def _pieces(address: str) -> tuple[list[str], dict[str, str]]:
    path, _, query = address.partition("?")
    return path.split("/"), dict(pair.partition("=")[::2] for pair in query.split("&") if pair)


def address_within(narrow: str, wide: str) -> bool:
    path, query = _pieces(narrow)
    wide_path, wide_query = _pieces(wide)
    return (
        len(path) == len(wide_path)
        and all(free in ("*", part) for part, free in zip(path, wide_path, strict=True))
        and all(name in query and text in ("*", query[name]) for name, text in wide_query.items())
    )
