"""Leaves the actions that an agent calls wrong out of its workflow. What they did to the site is never hidden."""

from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

from wellworn.agent.executor import Executor, TakenAction
from wellworn.agent.tools import Refusal
from wellworn.compiler import Compiled
from wellworn.core.trace import Action, Event, Page, Request, Signal, Trace, Used
from wellworn.core.workflow.model import walk


def undoing(ids: Collection[str], executor: Executor, recorded: Trace) -> list[Signal]:
    """The signals that take these actions back. Raises Refusal for an action that has to stay."""
    for name in ids:
        if name not in executor.taken:
            raise Refusal(f"Nothing was done. There is no action {name}.")
        action = executor.taken[name]
        if action.has_written:
            raise Refusal(f"Nothing was done. {name} sent a write, so it cannot be dropped.")
        if _alone_entered_what_was_sent(action, ids, executor):
            raise Refusal(f"Nothing was done. A write carried what {name} entered, so it cannot be dropped.")
    starts = [executor.taken[name].start for name in ids]
    spans = [(start + 0.001, _end_of(start, recorded.events)) for start in starts]
    spans += [(time, time) for time in _times_of_pages(dropped_filters(ids, executor), recorded.events)]
    return [Signal(kind="undo", since=since, time=until) for since, until in spans]


def refuse_if_a_write_is_lost(whole: Compiled | None, shortened: Compiled | None) -> None:
    """The compiler also knows of writes that the guard did not see, such as a link that deletes."""
    if _writing_steps(shortened) < _writing_steps(whole):
        raise Refusal("Nothing was done. One of the dropped actions has changed the site's data, or may have.")


def _writing_steps(compiled: Compiled | None) -> int:
    steps = walk(compiled.workflow.steps) if compiled else ()
    return sum(bool(step.irreversible or step.may_write) for step in steps)


def _alone_entered_what_was_sent(action: TakenAction, dropped: Collection[str], executor: Executor) -> bool:
    """The verdict checks what the steps enter against the task, and would not see this text."""
    kept = {text for name, other in executor.taken.items() if name not in dropped for text in other.entered}
    own = [text for text in action.entered if text and not any(text in other for other in kept)]
    return any(text in field for text in own for field in _sent_texts(executor))


def _sent_texts(executor: Executor) -> list[str]:
    return [text for write in executor.policy.sent for texts in write.request.fields.values() for text in texts]


def dropped_filters(ids: Collection[str], executor: Executor) -> dict[str, str]:
    """For each address with a filter that a dropped action added, the list's address before that.

    A write may lead back to the filtered list. A proof from there would miss all other records.
    """
    unfiltered: dict[str, str] = {}
    for name, action in executor.taken.items():
        if name in ids and _adds_to_the_query(action.url_before, action.url_after):
            unfiltered[action.url_after] = unfiltered.get(action.url_before, action.url_before)
    return unfiltered


def _adds_to_the_query(before: str, after: str) -> bool:
    old, new = urlsplit(before), urlsplit(after)
    return old.path == new.path and set(parse_qsl(old.query)) < set(parse_qsl(new.query))


def _times_of_pages(urls: Collection[str], events: list[Event]) -> list[float]:
    busy = {event.time for event in events if isinstance(event, Action | Request)}  # an undo goes by time alone
    return [event.time for event in events if isinstance(event, Page) and event.url in urls and event.time not in busy]


def _end_of(start: float, events: list[Event]) -> float:
    """An action lasts until the next call that leaves something in the workflow."""
    later = (event.time for event in events if event.time > start and _begins_a_call(event))
    return round(min(later, default=events[-1].time + 0.001) - 0.001, 3)


def _begins_a_call(event: Event) -> bool:
    is_a_turn = isinstance(event, Signal) and event.kind == "turn"
    return is_a_turn or isinstance(event, Used) or (isinstance(event, Action) and event.verb == "mark")
