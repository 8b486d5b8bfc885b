"""Why a workflow that the agent has taught must not take the next sentence before a person has read it."""

from collections.abc import Iterator

from wellworn.core.trace import Trace
from wellworn.core.tried import Ending
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.target import RECORD_ROLES
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.tryout.readiness import readiness
from wellworn.library.matching.languages import doubt_about_conditions
from wellworn.library.matching.wording import fixed_words, folded


def doubts_about_reuse(file: WorkflowFile, recorded: Trace) -> Iterator[str]:
    workflow = file.workflow
    if problem := readiness(file, [one for one in recorded.tried if isinstance(one, Ending)]).problem:
        yield f"It is not ready. {problem.cause}"
    if not workflow.has_result:
        yield "It neither writes nor returns anything."
    # The agent may have weighed a condition, or chosen "the oldest". The steps only repeat what it then did.
    if doubt := doubt_about_conditions(fixed_words(workflow.task)):
        yield doubt
    for text in _fixed_records(workflow):
        if folded(text) not in folded(workflow.task):
            yield f"It always picks {text!r}, which the sentence does not name."


def _fixed_records(workflow: Workflow) -> Iterator[str]:
    """What the steps pick by a text or a position, with no value from the sentence."""
    for target in filter(None, (step.target for step in walk(workflow.steps))):
        if not target.names():
            parts = list(target.chain())
            yield from (text for part in parts if part.kind in RECORD_ROLES for text in part.holding)
            yield from (str(part.alone()) for part in parts if part.nth)
