"""How a recording under review stands: its choices so far, and all that follows from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from wellworn.compiler import Compiled, compile_trace
from wellworn.compiler.asking import nobody
from wellworn.compiler.chosen import with_answers
from wellworn.compiler.steps.checks import keys_of
from wellworn.core.choices import Answer, Choice, OutputChoice
from wellworn.core.masking import Masker
from wellworn.core.trace import Trace
from wellworn.core.tried import Ending
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.teaching.compiling import make_optional
from wellworn.engine.tryout.edits import with_edits
from wellworn.engine.tryout.readiness import Readiness, readiness
from wellworn.recorder.censor import Censor
from wellworn.review import questions
from wellworn.review.decisions import left_out
from wellworn.review.effects import effects_of
from wellworn.review.previews import Preview, previews_of
from wellworn.review.questions import Question
from wellworn.review.values import Value, values_of


@dataclass(frozen=True)
class Standing:
    """A recording with the choices so far, and the workflow that they make."""

    recorded: Trace
    name: str | None = None
    optional: tuple[str, ...] = ()
    edits: tuple[Workflow, Workflow] | None = None  # a workflow as it was compiled, and as it was edited
    # By the secret's name. Their texts stay in memory until the review is saved, so that a slip can be undone.
    hidden: Mapping[str, Value] = field(default_factory=dict, repr=False)

    @cached_property
    def trace(self) -> Trace:
        """What is compiled and saved."""
        trace = self.recorded
        for name, value in self.hidden.items():
            assert value.action
            trace = Censor(Masker(), trace.header).conceal(trace, value.action, name, value.shown)
        return replace(trace, tried=self.recorded.tried)

    @cached_property
    def _compiling(self) -> tuple[Compiled, list[Question]]:
        asked, answer = [], with_answers(self.trace.choices, nobody)

        def ask(question: str, answers: list[str]) -> int | None:
            asked.append(questions.about_meaning(question, answers, answer(question, answers)))
            return answer(question, answers)

        compiled = compile_trace(_without(self.trace, Answer), name=self.name, ask=ask)
        make_optional(compiled.workflow, self.optional)
        return compiled, asked

    @property
    def compiled(self) -> Compiled:
        return self._compiling[0]

    @cached_property
    def file(self) -> WorkflowFile:
        workflow = self.compiled.workflow
        return workflow_file.loads(workflow_file.dumps(with_edits(*self.edits, workflow) if self.edits else workflow))

    @property
    def endings(self) -> list[Ending]:
        return [one for one in self.recorded.tried if isinstance(one, Ending)]

    @cached_property
    def readiness(self) -> Readiness:
        return readiness(self.file, self.endings, self.compiled)

    @cached_property
    def values(self) -> list[Value]:
        known = {name: value.roles for name, value in self.hidden.items()}
        return [replace(value, roles=known.get(value.name, value.roles)) for value in values_of(self.compiled)]

    @cached_property
    def previews(self) -> list[Preview]:
        has_choices = any(isinstance(one, OutputChoice) for one in self.trace.choices)
        whole = compile_trace(_without(self.trace, OutputChoice)) if has_choices else self.compiled
        return list(previews_of(self.compiled, whole))

    @cached_property
    def notes(self) -> list[str]:
        state = self.readiness
        notes = [*(one.text for one in self.compiled.warnings), *state.warnings]
        notes += [f"Left out: {words}." for words in left_out(self.compiled)]
        notes += [f"Not tried: {words}." for words in state.untried]
        notes += [f"The try-out opened {record}." for record in state.opened]
        return list(dict.fromkeys(notes))

    @property
    def effects(self) -> list[tuple[str, str]]:
        return list(effects_of(self.file.workflow, self.values, keys_of(self.compiled.moves)))

    def questions(self, *, is_being_tried: bool = False) -> Iterator[Question]:
        yield from self._compiling[1]
        if about_the_result := questions.about_the_result(self.compiled, self.trace.choices):
            yield about_the_result
        if self.readiness.problem and not is_being_tried and not (about_the_result and about_the_result.is_open):
            yield questions.about_a_problem(self.readiness.problem, self.file.workflow)

    def with_trace(self, **changes: object) -> "Standing":
        return replace(self, recorded=replace(self.recorded, **changes))  # type: ignore[arg-type]

    def with_choice(self, choice: Choice) -> "Standing":
        return self.with_trace(choices=[*self.recorded.choices, choice])


def _without(trace: Trace, kind: type) -> Trace:
    return replace(trace, choices=[one for one in trace.choices if not isinstance(one, kind)])
