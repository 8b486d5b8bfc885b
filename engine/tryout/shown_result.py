"""Adds a later look at a task's result to its recording, as if the person had gone on."""

from dataclasses import replace
from typing import TypeVar

from wellworn.core.trace import Action, Data, Event, Frame, Page, Reply, Request, Response, Signal, Trace

_Kind = TypeVar("_Kind")


def with_shown_result(recorded: Trace, shown: Trace, since: float) -> Trace:
    """`shown` signed in by itself until `since`. The earlier second look and try-out give way."""
    end = next((at for at, event in enumerate(recorded.events) if event.kind == "second_look"), len(recorded.events))
    own = recorded.events[:end]
    later = max(event.time for event in own) + 1 - since
    numbers = max((event.id for event in _of_kind(Request, own)), default=0)
    data = [event for event in _of_kind(Data, recorded.events[end:]) if event.id <= numbers]
    added = [_moved(event, max(event.time, since) + later, later, numbers) for event in _after_login(shown, since)]
    return replace(recorded, events=[*own, *data, *added], tried=[])


def _after_login(shown: Trace, since: float) -> list[Event]:
    """Begins by opening the page at which the login ended."""
    pages = [page for page in _of_kind(Page, shown.events) if page.time <= since]
    landing = [page for page in pages if not page.frame][-1]
    rest = [event for event in shown.events if event.time > since]
    first = _still_needed(pages, landing, rest)
    return [Action(verb="open", value=landing.url), *first, *rest, *_of_kind(Data, shown.events)]


def _still_needed(pages: list[Page], landing: Page, rest: list[Event]) -> list[Page]:
    needed = {event.page for event in rest if isinstance(event, Action | Frame)}
    return [page for page in pages if page.id in needed or page is landing]


def _of_kind(kind: type[_Kind], events: list[Event]) -> list[_Kind]:
    return [event for event in events if isinstance(event, kind)]


def _moved(event: Event, time: float, later: float, numbers: int) -> Event:
    update: dict[str, object] = {"time": round(time, 3)}
    if isinstance(event, Request | Response | Reply | Data) and event.id:
        update["id"] = event.id + numbers
    if isinstance(event, Signal) and event.kind == "undo":
        update["since"] = event.since + later
    return event.model_copy(update=update)
