"""What a person is asked about a workflow. The review page and the terminal show the same questions."""

import re
from dataclasses import dataclass

from wellworn.compiler import Compiled
from wellworn.core.choices import Answer, Choice, ReadChoice
from wellworn.core.tried import Problem, Remedy
from wellworn.core.workflow.model import Workflow, walk
from wellworn.review.previews import tables_at_the_end

_OFFERS: dict[Remedy, str] = {
    "show the result": "Open a window, and show the page with the result",
    "second example": "Record a second example, which does the task for real again",
    "try again": "Try it out now",
}


@dataclass(frozen=True)
class Option:
    """It either is a choice for the trace, or starts something."""

    words: str
    choice: Choice | None = None
    remedy: Remedy | None = None
    is_chosen: bool = False


@dataclass(frozen=True)
class Question:
    text: str
    options: list[Option]
    step: str = ""

    @property
    def is_open(self) -> bool:
        return not any(option.is_chosen for option in self.options)


def about_meaning(question: str, answers: list[str], chosen: int | None) -> Question:
    """A question of the compiler, for a recording that has two meanings."""
    options = [
        Option(answer, Answer(question=question, answer=answer), is_chosen=at == chosen)
        for at, answer in enumerate(answers)
    ]
    return Question(question, options)


def about_the_result(compiled: Compiled, choices: list[Choice]) -> Question | None:
    """For a recording in which nothing was written, and nothing was marked to be read."""
    chosen = [one for one in choices if isinstance(one, ReadChoice)][-1:]
    if (compiled.workflow.has_result and not chosen) or not (tables := tables_at_the_end(compiled)):
        return None
    options = [Option(f"The table with {headers}", one, is_chosen=one in chosen) for headers, one in tables.items()]
    return Question("This task changes nothing. What should a run return?", options)


def about_a_problem(problem: Problem, workflow: Workflow) -> Question:
    words = _OFFERS.get(problem.remedy)
    if problem.remedy == "show the step" and (number := step_number(problem, workflow)):
        words = f"Open a window, and show step {number} again"
    if not words:
        return Question(problem.cause, [], problem.step)
    cause = re.sub(r"(?<=\.) Add [^.]*`[^.]*\.", "", problem.cause)  # `lint` advises those who edit the file
    return Question(cause, [Option(words, remedy=problem.remedy)], problem.step)


def step_number(problem: Problem, workflow: Workflow) -> int | None:
    """As `record --from` counts. That cannot replay a login's step, or go past a write."""
    for number, step in enumerate(workflow.steps, 1):
        if problem.step in map(str, walk([step])):
            return number
        if any(inner.irreversible for inner in walk([step])):
            break
    return None
