"""The parts of a workflow file that need a browser, whichever way its rows would go direct."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.request import SOCKET
from wellworn.core.workflow.walk import names_in

NEEDS_A_DRAWN_PAGE = "needs a drawn page"


def of_the_whole(workflow: Workflow, done_on_pages: Any) -> Iterator[str]:
    """`done_on_pages` are the steps and checks that a browser would do."""
    if workflow.other_logins:
        yield "It works on several sites."
    if names_in(done_on_pages) & {*workflow.secrets}:
        yield "It uses a secret outside its login."


def of_steps(steps: Iterable[Step], fault_of: Callable[[Step], str | None]) -> Iterator[str]:
    """`fault_of` has the rules of one way, and gives the end of a sentence."""
    return (f"`{step}` {fault}." for step in steps if (fault := _of_a_step(step) or fault_of(step)))


def _of_a_step(step: Step) -> str | None:
    if step.may_write:
        return "may write, and after it a row could not go back to the browser"
    if not step.irreversible:
        return None
    if not step.sends:
        return "makes a write that the guard cannot see"
    if len(step.sends) > 1 or step.sends[0].pieces:
        return "sends several requests"
    if step.sends[0].method == SOCKET:
        return f"writes by {step.sends[0].request}"
    return None
