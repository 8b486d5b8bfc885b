"""Warns about what a pass could not do, and about what is still uncertain in the finished workflow."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.core.workflow.coverage import (
    NO_WRITE,
    has_values_but_no_write,
    unbound_parameters,
    unbound_sentence,
    unproved_values,
)
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.unfinished import UNFINISHED, is_placeholder


@contextmanager
def or_warned(line: Timeline, what: str) -> Iterator[None]:
    """Turns an error into a warning, so that one unusual element does not lose the whole recording."""
    try:
        yield
    except ValueError as error:
        line.warn(f"{what} ({cause_of(error)}).")


def cause_of(error: ValueError) -> str:
    return (error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)).rstrip(".")


def warn_of(workflow: Workflow, line: Timeline, login: list[RecordedAction]) -> None:
    if has_values_but_no_write(workflow):
        line.warn(NO_WRITE)
    if unbound := unbound_parameters(workflow):
        line.warn(unbound_sentence(unbound))
    _warn_of_weak_targets(workflow, line)
    for name, parameter in workflow.parameters.items():
        if parameter.doubt:
            line.warn(f"{name}: {parameter.doubt}")
    _warn_of_equal_values(workflow, line)
    _warn_of_doubtful_reads(line, login)


def _warn_of_weak_targets(workflow: Workflow, line: Timeline) -> None:
    for step in walk([*workflow.login_steps, *workflow.steps]):
        if is_placeholder(step.target):
            line.warn(f"No target finds the element of `{step}`. Fix the step marked {UNFINISHED}.")
        elif step.target and step.target.nth:
            line.warn(f"{step.target.alone()} differs from similar elements only by its position. Check that step.")


def _warn_of_doubtful_reads(line: Timeline, login: list[RecordedAction]) -> None:
    for move in line.moves:
        on_button = move.verb == "click" and move.role == "button"
        doubtful = [call for call in move.calls if call.role == "read" and not call.is_sure]
        if on_button and doubtful and not move.writes and move not in login:
            line.warn(
                f"`{move.step}` sends {doubtful[0].request}, which is taken for a read since {doubtful[0].why}. "
                "If it changes something, move it from `reads` to that step's `sends`."
            )


def _warn_of_equal_values(workflow: Workflow, line: Timeline) -> None:
    """Warns of two parameters with the same value. A page that lists them does not show which is which."""
    unproved = unproved_values(workflow)
    proved = {str(one.example): name for name, one in workflow.parameters.items() if name not in unproved}
    for name in unproved:
        parameter = workflow.parameters.get(name)
        if parameter and not parameter.doubt and (other := proved.get(str(parameter.example))):
            line.warn(f"{name} and {other} had the same value, so the proof may mix them up. Check it.")
