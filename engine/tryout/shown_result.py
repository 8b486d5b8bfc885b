"""Adds a later look at a task's result to its recording, as if the person had gone on."""

from dataclasses import replace

from wellworn.core.trace import Action, Data, Event, Frame, Page, Reply, Request, Response, Signal, Trace


def with_shown_result(recorded: Trace, shown: Trace, since: float) -> Trace:
    """`shown` signed in by itself until `since`. The earlier second look and try-out give way."""
    end = next((at for at, event in enumerate(recorded.events) if event.kind == "second_look"), len(recorded.events))
    own = recorded.events[:end]
    pages = [event for event in shown.events if isinstance(event, Page) and event.time <= since and not event.frame]
    needed = {event.page for event in shown.events if isinstance(event, Action | Frame) and event.time > since}
    first = [
        event
        for event in shown.events
        if isinstance(event, Page) and event.time <= since and (event.id in needed or event is pages[-1])
    ]
    added = [Action(verb="open", value=pages[-1].url), *first, *(event for event in shown.events if event.time > since)]
    added += [event for event in shown.events if isinstance(event, Data)]
    later = max(event.time for event in own) + 1 - since
    numbers = max((event.id for event in own if isinstance(event, Request)), default=0)
    own += [event for event in recorded.events[end:] if isinstance(event, Data) and event.id <= numbers]
    return replace(
        recorded,
        events=[*own, *(_moved(event, max(event.time, since) + later, later, numbers) for event in added)],
        tried=[],
    )


def _moved(event: Event, time: float, later: float, numbers: int) -> Event:
    update: dict[str, object] = {"time": round(time, 3)}
    if isinstance(event, Request | Response | Reply | Data) and event.id:
        update["id"] = event.id + numbers
    if isinstance(event, Signal) and event.kind == "undo":
        update["since"] = event.since + later
    return event.model_copy(update=update)
