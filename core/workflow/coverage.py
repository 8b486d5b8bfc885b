"""Which of a workflow's values the guard and the proofs check."""

from collections.abc import Mapping

from wellworn.core.workflow.left_out import due_check, is_a_choice, left_out
from wellworn.core.workflow.model import HERE, Check, Side, Step, Workflow, walk
from wellworn.core.workflow.shorthand import SIDES
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.texts import is_a_value
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan

NO_WRITE = (
    "THIS TASK ENTERS VALUES AND HAS NO WRITE. Nothing proves that a run stored anything. If the task should change "
    "something, record it again up to its result."
)


def has_values_but_no_write(workflow: Workflow) -> bool:
    steps = list(walk(workflow.steps))
    has_a_result = workflow.writes or workflow.outputs or any(step.download or step.call for step in steps)
    return not has_a_result and any(step.with_ or (step.target and step.target.names()) for step in steps)


def unbound_parameters(workflow: Workflow) -> list[str]:
    """The parameters that the guard does not compare with any write's request."""
    if not any(step.sends for step in workflow.writes):
        return []
    bound = with_their_lists(workflow, names_in([step.sends for step in workflow.writes]))
    for at, step in enumerate(workflow.steps):
        if step.reads_a_list and step.as_ in bound:  # the values that led to the list chose its items
            bound |= names_in(workflow.steps[: at + 1])
    chosen_by = {name for branch in workflow.branches if is_a_value(branch.if_ or "") for name in names_in(branch.if_)}
    used = with_their_lists(workflow, names_in(workflow.steps)) - chosen_by
    return [name for name in workflow.parameters if name in used and name not in bound]


def unproved_values(workflow: Workflow, values: Values | None = None) -> list[str]:
    """The parameters and read values that a write gets but no proof checks. `values` are those of one run."""
    found = {name for path in paths(workflow) for name in _unproved_on(path, values or {})}
    known = [*workflow.parameters, *(step.as_ for step in walk(workflow.steps) if step.read and step.as_)]
    return [name for name in dict.fromkeys(known) if name in found - left_out(workflow, values or {})]


def paths(workflow: Workflow, sides: Mapping[int, Side] | None = None) -> list[Workflow]:
    """Copies of the workflow without branches, one for each side of each. `sides` sets the sides, by step `id`."""
    if not workflow.branches:
        return [workflow]
    choices = [sides] if sides is not None else [{id(one): side} for one in workflow.branches for side in SIDES]
    return [workflow.model_copy(update={"steps": _along(workflow.steps, choice)}) for choice in choices]


def _along(steps: list[Step], sides: Mapping[int, str]) -> list[Step]:
    taken: list[Step] = []
    for step in steps:
        if not step.if_:
            taken.append(step.model_copy(update={"steps": _along(step.steps, sides)}) if step.each else step)
        elif id(step) in sides:
            taken += _along(step.blocks[sides[id(step)]], sides)
        else:
            taken += _along([*step.then, *step.else_], sides)
    return taken


def _unproved_on(workflow: Workflow, values: Values) -> set[str]:
    proofs = [
        due for write in WritePlan(workflow) for check in write.proof if (due := due_check(check, workflow, values))
    ]
    if not workflow.writes or any(isinstance(check.backend, str) for check in proofs):
        return set()  # a function is given every value
    steps = list(walk(workflow.steps))
    sent = names_in([step.sends for step in workflow.writes]) | names_in([step.with_ for step in steps])
    proved = with_their_lists(workflow, names_in(proofs))
    if any(check.load == HERE for check in proofs):  # the record's own page
        proved |= {name for step in steps if step.target for name in step.target.names()}
    return with_their_lists(workflow, sent) - proved


def names_the_record(workflow: Workflow, check: Check) -> bool:
    """Whether the check compares a field with a parameter that chooses the record and is not entered there."""
    if not (check.value and names_in(check.equals) & workflow.parameters.keys()):
        return False
    steps = list(walk(workflow.steps))
    is_entered = any(str(step.target) == check.value for step in steps)
    keys = names_in([[step.open, str(step.target)] for step in steps])
    return not is_entered and bool(keys & names_in(check.equals))


def record_keys(workflow: Workflow) -> set[str]:
    """The parameters that choose a record, and that no step enters into a write's form."""
    steps = list(walk(workflow.steps))
    targets = {str(step.target) for step in steps if step.target}
    rechecked = [check.equals for write in workflow.writes for check in write.before if check.value in targets]
    choosing = names_in([[step.open, step.if_, str(step.target)] for step in steps])
    return (choosing & workflow.parameters.keys()) - names_in(rechecked) - _entered_last(workflow)


def _entered_last(workflow: Workflow) -> set[str]:
    """The values whose last use is to type or choose them, and not to find a record."""
    last: dict[str, Step] = {}
    for step in walk(workflow.steps):
        last |= dict.fromkeys(names_in([step.with_, step.open, str(step.target)]), step)
    return {
        name
        for name, step in last.items()
        if name in names_in(step.with_) or (step.target and is_a_choice(step.target))
    }


def unproved_sentence(names: list[str]) -> str:
    return f"No proof looks at {', '.join(names)}: a run succeeds whatever the site stored there."


def unbound_sentence(names: list[str]) -> str:
    return f"No write is bound to {', '.join(names)}: the guard cannot tell whether the request has the right one."


def with_their_lists(workflow: Workflow, names: set[str]) -> set[str]:
    """The names, plus the list of each item and the names that each `let` is made of."""
    names = set(names)
    for step in reversed(list(walk(workflow.steps))):
        if step.as_ in names:
            names |= {step.each} if step.each else names_in(step.let)
    return names
