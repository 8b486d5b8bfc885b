"""Which of a workflow's values its writes account for."""

from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.walk import names_in

NO_WRITE = (
    "THIS TASK ENTERS VALUES AND HAS NO WRITE. Nothing proves that a run stored anything. If the task should change "
    "something, record it again up to its result."
)


def has_values_but_no_write(workflow: Workflow) -> bool:
    steps = list(walk(workflow.steps))
    has_a_result = workflow.writes or workflow.outputs or any(step.download or step.call for step in steps)
    return not has_a_result and any(step.with_ for step in steps)


def unbound_parameters(workflow: Workflow) -> list[str]:
    """Those that no write's request is held to."""
    if not any(step.sends for step in workflow.writes):
        return []
    bound = with_their_lists(workflow, names_in([step.sends for step in workflow.writes]))
    used = with_their_lists(workflow, names_in(workflow.steps))
    return [name for name in workflow.parameters if name in used and name not in bound]


def unbound_sentence(names: list[str]) -> str:
    return f"No write is bound to {', '.join(names)}: the guard cannot tell whether the request has the right one."


def with_their_lists(workflow: Workflow, names: set[str]) -> set[str]:
    """An item stands for its list, and a `let` for what it is made of."""
    names = set(names)
    for step in reversed(list(walk(workflow.steps))):
        if step.as_ in names:
            names |= {step.each} if step.each else names_in(step.let)
    return names
