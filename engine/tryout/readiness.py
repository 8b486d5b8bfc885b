"""Whether a workflow is ready: a pure function of the file and of what its traces' try-outs saw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wellworn.compiler import Compiled
from wellworn.core.tried import Ending, Problem, Remedy
from wellworn.core.workflow.model import Step, walk
from wellworn.core.workflow.unfinished import is_unfinished
from wellworn.core.workflow.walk import parts
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.review.linting import LintWarning, lint

# With any other finding the workflow still does its task, so that is only a warning.
_FAULTS: dict[str, Remedy] = {
    "no-proof": "show the result",
    "no-write": "name the output",
    "likely-write": "edit",
    "recorded-value": "second example",
    "unused": "edit",
    "key": "edit",
}


@dataclass(frozen=True)
class Readiness:
    problem: Problem | None
    warnings: list[str] = field(default_factory=list)  # from `lint`
    untried: list[str] = field(default_factory=list)
    opened: list[str] = field(default_factory=list)


def readiness(file: WorkflowFile, endings: Sequence[Ending], compiled: Compiled | None = None) -> Readiness:
    """`compiled` is given where the file may have outputs that were named after the try-out."""
    findings = lint(file)
    faults = [
        Problem(step=_step_at(file, one), cause=_without_secret(one), remedy=_FAULTS[one.rule])
        for one in findings
        if one.rule in _FAULTS
    ]
    problems = [*_unfinished(file), *_from_try_outs(file, endings), *faults, *_untried(file, endings, compiled)]
    return Readiness(
        next(iter(problems), None),
        list(dict.fromkeys(_without_secret(one) for one in findings if one.rule not in _FAULTS)),
        [words for ending in endings for words in ending.untried],
        [record for ending in endings for record in ending.opened],
    )


def _steps(file: WorkflowFile) -> list[Step]:
    return [*file.workflow.login_steps, *walk(file.workflow.steps)]


def _without_secret(finding: LintWarning) -> str:
    return finding.message.replace(finding.hidden, "…") if finding.hidden else finding.message


def _step_at(file: WorkflowFile, finding: LintWarning) -> str:
    around = [
        part for place, part in parts(file.workflow) if isinstance(part, Step) and finding.place[: len(place)] == place
    ]
    return str(around[-1]) if around else ""


def _unfinished(file: WorkflowFile) -> Iterator[Problem]:
    for step in _steps(file):
        if is_unfinished(step):
            yield Problem(
                step=str(step),
                cause="The recording does not say how to find or check its element.",
                remedy="show the step",
            )
    for name, parameter in file.workflow.parameters.items():
        if parameter.doubt:
            yield Problem(cause=f"{name}: {parameter.doubt}", remedy="second example")


def _from_try_outs(file: WorkflowFile, endings: Sequence[Ending]) -> Iterator[Problem]:
    """With an output named, a workflow may end before the step at which its try-out stopped."""
    present = {"", *map(str, _steps(file)), *(["final"] if file.workflow.final else [])}
    return (ending.problem for ending in endings if ending.problem and ending.problem.step in present)


def _untried(file: WorkflowFile, endings: Sequence[Ending], compiled: Compiled | None) -> Iterator[Problem]:
    if not endings:
        yield Problem(cause="It has not been tried on the site.", remedy="try again")
        return
    tried = {step for ending in endings for step in ending.steps}
    for step in _steps(file):
        if step.irreversible:
            yield from [] if str(step) in tried else [_not_tried(step)]
            return  # no try-out goes further
        if str(step) not in tried:
            yield from _checked_later(step, compiled) if step.read and compiled else [_not_tried(step)]


def _not_tried(step: Step) -> Problem:
    return Problem(step=str(step), cause="The try-out did not have this step.", remedy="try again")


def _checked_later(step: Step, compiled: Compiled) -> Iterator[Problem]:
    """An output that was named after the try-out must be found on the second session's page too."""
    view = next((move.view for move in compiled.moves if str(move.step) == str(step)), None)
    line, flow = compiled.analysis or (None, None)
    page = line.second_page(view) if line and view else None
    if page is None or not (line and flow and step.target):
        yield _not_tried(step)
    elif page.find_one(step.target, {**flow.at(), **line.second_values}) is None:
        yield Problem(
            step=str(step), cause="With other values, the page has nothing in that place.", remedy="show the step"
        )
