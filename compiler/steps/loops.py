"""Folds the steps that were done once for each item of a list parameter into `each`."""

from wellworn.compiler.values.flow import Flow
from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step


def fold(steps: list[Step], flow: Flow) -> list[Step]:
    for name, item in flow.items.items():
        uses = [index for index, step in enumerate(steps) if item in template.names(str(step))]
        if uses:
            steps = _folded(steps, uses, len(flow.values[name]), name, item)
    return steps


def _folded(steps: list[Step], uses: list[int], count: int, name: str, item: str) -> list[Step]:
    per_round = len(uses) // count
    length = uses[per_round] - uses[0] if count > 1 and per_round else uses[-1] - uses[0] + 1
    for start in range(uses[0], max(0, uses[0] - length), -1) if per_round else ():
        rounds = [steps[start + length * number : start + length * (number + 1)] for number in range(count)]
        if uses[-1] < start + length * count and all(
            list(map(str, one)) == list(map(str, rounds[0])) for one in rounds
        ):
            return [*steps[:start], Step(each=name, as_=item, steps=rounds[0]), *steps[start + length * count :]]
    raise BadInput(
        f"The items of {name} were not each handled with the same steps. Record it again, the same way for each."
    )
