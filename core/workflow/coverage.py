"""Which of a workflow's values its writes account for."""

from wellworn.core.workflow.model import HERE, Check, Workflow, walk
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan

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


def unproved_values(workflow: Workflow) -> list[str]:
    """The parameters and values read that a write is given, and that no proof looks at."""
    if not workflow.writes:
        return []
    plan = WritePlan(workflow)
    if any(isinstance(check.backend, str) for write in plan for check in write.proof):
        return []  # a function is given every value
    steps = list(walk(workflow.steps))
    sent = names_in([step.sends for step in workflow.writes]) | names_in([step.with_ for step in steps])
    proved = with_their_lists(workflow, names_in([write.proof for write in plan]))
    if any(check.load == HERE for write in plan for check in write.proof):  # the record's own page
        proved |= {name for step in steps if step.target for name in step.target.names()}
    known = [*workflow.parameters, *(step.as_ for step in steps if step.read and step.as_)]
    return [name for name in dict.fromkeys(known) if name in with_their_lists(workflow, sent) - proved]


def names_the_record(workflow: Workflow, check: Check) -> bool:
    """Whether the check holds a field to a parameter that no step puts there."""
    if not (check.value and names_in(check.equals) & workflow.parameters.keys()):
        return False
    steps = list(walk(workflow.steps))
    is_entered = any(str(step.target) == check.value for step in steps)
    keys = names_in([[step.open, str(step.target)] for step in steps])
    return not is_entered and bool(keys & names_in(check.equals))


def unproved_sentence(names: list[str]) -> str:
    return f"No proof looks at {', '.join(names)}: a run succeeds whatever the site stored there."


def unbound_sentence(names: list[str]) -> str:
    return f"No write is bound to {', '.join(names)}: the guard cannot tell whether the request has the right one."


def with_their_lists(workflow: Workflow, names: set[str]) -> set[str]:
    """An item stands for its list, and a `let` for what it is made of."""
    names = set(names)
    for step in reversed(list(walk(workflow.steps))):
        if step.as_ in names:
            names |= {step.each} if step.each else names_in(step.let)
    return names
