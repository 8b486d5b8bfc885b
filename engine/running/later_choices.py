"""Finds out before a run's first write that an option, which it must choose after that write, does not exist."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import suggestion
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import names_in
from wellworn.engine.preparing.job import Job
from wellworn.replayer.session import Session


@dataclass(frozen=True)
class _Choice:
    """A step behind a write that every run does, and that chooses a parameter's value from a native list."""

    at: int
    step: Step
    name: str
    names_before: set[str]  # that the steps before it use


class LaterChoices:
    def __init__(self, job: Job, session: Session) -> None:
        self._job, self._session = job, session
        self._choices = list(_choices_in(job.workflow))

    async def note_options(self, done: Step) -> None:
        """Call it after each step, for the later rows of the batch."""
        for choice in self._choices:
            if choice.step is done and self._job.offered:
                labels = await self._labels_here(choice)
                if labels and not _missing(self._job.params[choice.name], labels):  # or the page has moved on
                    self._job.offered.note(choice.at, labels, self._given_before(choice))

    async def refuse_missing_options(self) -> None:
        """Call it before the first write."""
        offered = self._job.offered
        for choice in self._choices:
            labels = offered.certain(choice.at, self._given_before(choice)) if offered else None
            labels = labels or await self._same_list_here(choice)
            for wanted in _missing(self._job.params[choice.name], labels) if labels else ():
                problem = f"{choice.step.target} has no option {wanted!r}.{suggestion(wanted, labels)}"
                stop = RunStopped("no_match", f"{problem} A later step needs it, so nothing was sent.")
                stop.part, stop.matches = choice.step, "none"
                raise stop

    async def _same_list_here(self, choice: _Choice) -> list[str]:
        """A list on the first write's page is taken for the later one if it has the recorded option."""
        example = self._job.workflow.parameters[choice.name].example
        is_used_earlier = any(step.target == choice.step.target for step in walk(self._job.workflow.steps[: choice.at]))
        if not example or is_used_earlier or choice.name in choice.names_before:  # a write may add that option
            return []
        labels = await self._labels_here(choice)
        return [] if _missing(example, labels) else labels

    async def _labels_here(self, choice: _Choice) -> list[str]:
        finder, target = self._session.finder, choice.step.target
        with suppress(RunStopped, PlaywrightError):
            if target and await finder.shows(target):
                return list(await finder.ask_about(target, "optionLabels"))
        return []

    def _given_before(self, choice: _Choice) -> dict[str, Value]:
        return {name: value for name, value in self._job.params.items() if name in choice.names_before}


def _choices_in(workflow: Workflow) -> Iterator[_Choice]:
    """A parameter with `enum` is left out: the workflow's author has said which values are right."""
    names = {template.slot(name): name for name, one in workflow.parameters.items() if not one.enum}
    first_write = next((at for at, step in enumerate(workflow.steps) if step.irreversible), len(workflow.steps))
    for at, step in enumerate(workflow.steps):
        if at > first_write and step.select and not step.optional and (name := names.get(str(step.with_))):
            yield _Choice(at, step, name, names_in([workflow.steps[:at], str(step.target)]))


def _missing(value: Value, labels: list[str]) -> list[str]:
    """Case is overlooked, so that nothing is refused here that the step itself might accept."""
    known = {template.squeeze(label).casefold() for label in labels}
    wanted = [template.squeeze(str(item)) for item in ([value] if isinstance(value, str) else value)]
    return [text for text in wanted if text and text.casefold() not in known]
