"""The rules for handing back. The agent may not skip or repeat what the result depends on."""

from urllib.parse import unquote_plus

from wellworn.agent.tools import Refusal
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, walk
from wellworn.core.workflow.walk import slot_names
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.progress import Progress, is_binding


def check_hand_back(attempt: Attempt, progress: Progress, start: int, entered: list[str]) -> None:
    """Raises Refusal unless the workflow may go on at this index of the block.

    `entered` is all that the agent has typed, chosen, opened or clicked since the stop.
    """
    workflow, steps, position = attempt.session.workflow, progress.steps, progress.position
    if undone := [at for at in range(position, start) if is_binding(steps[at])]:
        raise Refusal(f"Not finished: step {undone[0] + 1}, `{steps[undone[0]]}`, has not been done.")
    if progress.has_written(start, attempt.session) or any(step.call for step in walk(steps[start:position])):
        raise Refusal("That would repeat a write or a function. Name a later step.")
    if start == len(steps) and not (workflow.writes or workflow.final):
        raise Refusal(f"The workflow has no final check, so it must do its last step itself: step {start}.")
    _refuse_unused_values(attempt, steps[position:start], steps[start:], entered)


def _refuse_unused_values(attempt: Attempt, skipped: list[Step], left: list[Step], entered: list[str]) -> None:
    values, workflow = attempt.session.values, attempt.session.workflow
    items = {block.loop.name for block in attempt.replay.blocks if block.loop}
    told = template.squeeze(" ".join(text + " " + unquote_plus(text) for text in entered))
    for name in sorted(slot_names(skipped) - slot_names(left)):
        if name in values and name.partition(".")[0] in {*workflow.parameters, *items}:
            value = values[name]
            if not all(template.squeeze(str(one)) in told for one in ([value] if isinstance(value, str) else value)):
                raise Refusal(f"Not finished: the steps that you skip use {name}, and you have not used it.")
