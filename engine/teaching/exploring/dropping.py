"""Leaves the actions that an agent calls wrong out of its workflow. What they did to the site is never hidden."""

from collections.abc import Collection

from wellworn.agent.executor import Executor, TakenAction
from wellworn.agent.tools import Refusal
from wellworn.compiler import Compiled
from wellworn.core.trace import Action, Event, Signal, Trace, Used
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
    return [Signal(kind="undo", since=start + 0.001, time=_end_of(start, recorded.events)) for start in starts]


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
    sent = [text for write in executor.policy.sent for texts in write.request.fields.values() for text in texts]
    own = [text for text in action.entered if text and not any(text in other for other in kept)]
    return any(text in field for text in own for field in sent)


def _end_of(start: float, events: list[Event]) -> float:
    """An action lasts until the next call that leaves something in the workflow."""
    later = (event.time for event in events if event.time > start and _begins_a_call(event))
    return round(min(later, default=events[-1].time + 0.001) - 0.001, 3)


def _begins_a_call(event: Event) -> bool:
    is_a_turn = isinstance(event, Signal) and event.kind == "turn"
    return is_a_turn or isinstance(event, Used) or (isinstance(event, Action) and event.verb == "mark")
