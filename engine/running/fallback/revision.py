"""Copies of a workflow with some steps changed. The other steps stay the same objects, by which a run knows them."""

from collections.abc import Mapping

from wellworn.core.workflow.model import Step, Workflow, walk

Mended = Mapping[int, list[Step]]  # the steps to do in place of a list of steps, by the `id` of that list


def with_blocks(workflow: Workflow, mended: Mended) -> Workflow:
    return workflow.model_copy(update={"steps": _mend(workflow.steps, mended)})


def with_step(workflow: Workflow, old: Step, new: Step) -> Workflow:
    lists = [workflow.steps, *(block for step in walk(workflow.steps) for block in step.blocks.values())]
    return with_blocks(workflow, {id(steps): replaced(steps, old, new) for steps in lists})


def replaced(steps: list[Step], old: Step, new: Step) -> list[Step]:
    return [new if step is old else step for step in steps]


def _mend(steps: list[Step], mended: Mended) -> list[Step]:
    return [_mend_inside(step, mended) if step.each or step.if_ else step for step in mended.get(id(steps), steps)]


def _mend_inside(step: Step, mended: Mended) -> Step:
    return step.model_copy(update={key: _mend(getattr(step, key), mended) for key in ("steps", "then", "else_")})
