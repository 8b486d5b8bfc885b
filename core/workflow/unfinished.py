"""Steps that the compiler could not finish. Their targets find nothing, so that a run stops there."""

from wellworn.core.errors import BadInput
from wellworn.core.workflow.check_kinds import AtAddress, conditions_of
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.target import Target

UNFINISHED = "FIXME"


def is_placeholder(target: Target | None) -> bool:
    """Whether the compiler wrote this target for lack of a real one. A link or a row may have the word too."""
    parts = target.chain() if target else ()
    return any(part.kind == "text" and (part.name or "").startswith(UNFINISHED) for part in parts)


def is_unfinished(step: Step) -> bool:
    conditions = [condition for check in step.before for condition in conditions_of(check)]
    checked = [condition.target for condition in conditions if not isinstance(condition, AtAddress)]
    return any(map(is_placeholder, [step.target, *checked]))


def refuse_if_it_would_stop_half_way(workflow: Workflow) -> None:
    """A write must not be made where it is known that the steps after it cannot be done."""
    has_written = False
    for step in walk(workflow.steps):
        if has_written and is_unfinished(step):
            raise BadInput(f"A run would stop at `{step}`, after its first write. Replace its {UNFINISHED} first.")
        has_written |= bool(step.irreversible)
