"""Steps that the compiler could not finish. Their targets find nothing, so that a run stops there."""

from wellworn.core.errors import BadInput
from wellworn.core.workflow.model import Step, Workflow, walk

UNFINISHED = "FIXME"


def is_unfinished(step: Step) -> bool:
    return UNFINISHED in f"{step.target} {step.before}"


def refuse_if_it_would_stop_half_way(workflow: Workflow) -> None:
    """A write must not be made where it is known that the steps after it cannot be done."""
    has_written = False
    for step in walk(workflow.steps):
        if has_written and str(step.target).startswith(f'text "{UNFINISHED}'):
            raise BadInput(f"A run would stop at `{step}`, after its first write. Give that step a target first.")
        has_written |= bool(step.irreversible)
