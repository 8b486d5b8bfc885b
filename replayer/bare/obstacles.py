"""The parts of a workflow file that keep its rows from being made of the site's data alone."""

from collections.abc import Iterator

from wellworn.core.workflow.model import SAFE_METHODS, Backend, Step, Workflow, most_writes, walk
from wellworn.core.workflow.texts import HANDED
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.replayer.direct.common_obstacles import NEEDS_A_DRAWN_PAGE, of_steps, of_the_whole

# These only lead to the write. What they did is in the requests that the page sent.
_LEFT_TO_THE_DATA = {"open", "click", "hover", "fill", "select", "check", "uncheck", "press", "drag", "tab"}


def obstacles(workflow: Workflow) -> list[str]:
    """The reasons, each as a sentence."""
    found = [*of_the_whole(workflow, workflow.steps), *_of_the_task(workflow)]
    found += of_steps(walk(workflow.steps), _of_a_step)
    found += [f"It checks {field}, which no step sets and only the page shows." for field in _settings_in(workflow)]
    return list(dict.fromkeys(found))


def backends_of(workflow: Workflow) -> list[Backend]:
    """The proofs that are requests for data."""
    checks = (check for write in WritePlan(workflow) for check in write.proof)
    return [check.backend for check in checks if isinstance(check.backend, Backend)]


def is_a_switch(write: Step) -> bool:
    """Whether the browser sends the write only if the page shows that it is not made yet."""
    return bool(write.unless or write.check or write.uncheck)


def _of_the_task(workflow: Workflow) -> Iterator[str]:
    checks, backends = [check for write in WritePlan(workflow) for check in write.proof], backends_of(workflow)
    if not workflow.writes:
        yield "It makes no write."
    elif most_writes(workflow.steps) > 1:
        yield "It makes several writes, and without their pages a row could not go on in the browser between them."
    elif not checks or len(backends) < len(checks):
        yield "Its write is not proved by a `backend` request alone."
    elif is_a_switch(workflow.writes[0]) and not any(backend.has for backend in backends):
        yield "Only the page shows whether its write has been made already."
    if not workflow.steps[0].open:
        yield "It does not begin with `open`."


def _settings_in(workflow: Workflow) -> Iterator[str]:
    """The fields that show what the site remembers, such as a branch or an account."""
    steps = list(walk(workflow.steps))
    targets = {str(step.target) for step in steps}
    for step in steps:
        yield from step.untouched
        for check in (*step.before, *([] if step.irreversible else step.after)):
            if check.value and check.value not in targets and not names_in(check):
                yield check.value


def _of_a_step(step: Step) -> str | None:
    if step.action not in _LEFT_TO_THE_DATA or step.as_:
        return NEEDS_A_DRAWN_PAGE
    if not step.irreversible:
        return None
    if step.sends[0].request.endswith(f" {HANDED}"):
        return "writes to an address that the site hands out"
    if step.sends[0].method in SAFE_METHODS:
        return f"writes by {step.sends[0].request}"
    if step.fresh_form:
        return "sends back a form that only the page has"
    return None
