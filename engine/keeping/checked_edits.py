"""An agent's edit of a workflow. It becomes a candidate only if it gives nothing up, and still has to pass the gate."""

from collections.abc import Iterator, Sequence

from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.compare import breaches
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.library.versions.static_checks import flaws
from wellworn.review.linting import lint

Change = tuple[str, str]  # a piece of the text, and what replaces it


def edited(file: WorkflowFile, changes: Sequence[Change]) -> WorkflowFile:
    """Raises BadInput, with every reason, for an edit that is not accepted."""
    text = file.text
    for number, (old, new) in enumerate(changes, 1):
        if (count := text.count(old)) != 1:
            move = "Give more of the text around it." if count else "Copy it exactly from the YAML."
            raise BadInput(f"The old text of change {number} occurs {count} times, and must occur once. {move}")
        text = text.replace(old, new)
    result = workflow_file.loads(text, file.workflow.name)
    before, after = file.workflow, result.workflow
    if after == before:
        raise BadInput("The edit changes nothing in the workflow.")
    known = _findings(before)
    reasons = [*_reserved(before, after), *breaches(before, after)]
    reasons += [finding for finding in _findings(after) if finding not in known]
    if reasons:
        raise BadInput("\n- ".join(["The edit was not accepted:", *reasons]))
    return result


def _findings(workflow: Workflow) -> list[str]:
    """Of the workflow without its comments, so that an edit cannot silence a rule."""
    warnings = lint(workflow_file.loads(workflow_file.dumps(workflow)))
    return [*flaws(workflow), *(warning.message for warning in warnings)]


def _reserved(before: Workflow, after: Workflow) -> Iterator[str]:
    """What only a person may change, since no run would show the harm."""
    if (before.name, before.task, before.site) != (after.name, after.task, after.site):
        yield "The name, the task and the site must stay. Teach another task by a recording."
    if before.logins != after.logins:
        yield "The login must stay, since it types secrets and is not guarded. Teach the task anew."
    if not _files(after) <= _files(before):
        yield "It would upload another file."
    if not _doubts(before) <= _doubts(after):
        yield "Only a person can resolve a parameter's doubt."


def _files(workflow: Workflow) -> set[str]:
    """All that decides which files are uploaded."""
    uploads = {str(step.with_) for step in walk(workflow.steps) if step.upload}
    sources = {str(step) for step in walk(workflow.steps) if step.as_ and any(step.as_ in one for one in uploads)}
    given = {f"{name} {one}" for name, one in workflow.parameters.items() if any(name in text for text in uploads)}
    return uploads | sources | given


def _doubts(workflow: Workflow) -> set[str]:
    return {name for name, parameter in workflow.parameters.items() if parameter.doubt}
