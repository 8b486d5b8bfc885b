"""The review that an agent gets when it calls finish, while it can still look again or name a parameter."""

from collections.abc import Iterator

from wellworn.agent.tools import Refusal
from wellworn.compiler import Compiled
from wellworn.compiler.warning_kinds import UnusedParameter
from wellworn.core.workflow import template
from wellworn.core.workflow.coverage import unproved_values
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.review.sentences import proof_sentences


def steps_of(workflow: Workflow) -> Iterator[str]:
    for number, step in enumerate(walk(workflow.steps), 1):
        yield f"{number}. {step}"
        for sentence in proof_sentences(workflow, step) if step.irreversible else ():
            yield f"   writes, with the proof: {sentence}"


class TurnedBack(Refusal):
    """Refuses a call of finish, with the review. `is_workable` says that the workflow would run as it is."""

    def __init__(self, message: str, *, is_workable: bool) -> None:
        super().__init__(message)
        self.is_workable = is_workable


def is_workable(workflow: Workflow) -> bool:
    has_unused = any(parameter.enum for parameter in workflow.parameters.values())
    return workflow.has_result and not WritePlan(workflow).unproved() and not has_unused


def doubts_about(compiled: Compiled | None, task: str) -> list[str]:
    if compiled is None or not compiled.workflow.has_result:
        return ["Nothing has been written, read with a name or downloaded. Do the task first."]
    workflow = compiled.workflow
    if unproved := WritePlan(workflow).unproved():
        return [
            f"No page so far shows the stored result of `{unproved[0]}`. Open the list that has it, or search for it."
        ]
    doubts = list(_about_the_values(workflow, task))
    if unseen := unproved_values(workflow):
        doubts.append(f"No proof looks at {', '.join(unseen)}. If a page shows that as stored, open it.")
    return doubts + [warning.text for warning in compiled.warnings if not isinstance(warning, UnusedParameter)]


def _about_the_values(workflow: Workflow, task: str) -> Iterator[str]:
    for name, parameter in workflow.parameters.items():
        if parameter.enum and not parameter.doubt:
            yield f"No step typed, chose or clicked the value of {name}. Give it as it was used, or leave it out."
    for text in _constants(workflow):
        if template.is_distinctive(text) and text in task:
            yield (
                f"{text!r} appears in the task, and would be the same in every run. "
                "If it may differ, name it as a parameter."
            )


def _constants(workflow: Workflow) -> list[str]:
    """What was typed or chosen, and the records that were picked."""
    texts = []
    for step in walk(workflow.steps):
        texts += [step.with_] if isinstance(step.with_, str) else step.with_ or []
        for part in step.target.chain() if step.target else ():
            texts += [*part.holding, *([part.name] if part.name and part.kind in ("option", "link") else [])]
    return list(dict.fromkeys(text for text in texts if not template.names(text)))
