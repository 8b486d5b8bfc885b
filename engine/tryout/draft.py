"""The workflow as it stands during a try-out, with the recorded move behind each of its steps."""

from collections import deque
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from wellworn.compiler import Compiled, compile_trace
from wellworn.compiler.asking import Ask, nobody
from wellworn.compiler.decisions import Decision, Name
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core.trace import Trace
from wellworn.core.tried import Sighting, Verdict
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.tryout.edits import with_edits

KEPT_DRAFTS = 3  # each holds all the recording's pages


@dataclass(frozen=True)
class Draft:
    file: WorkflowFile
    compiled: Compiled
    evidence: list[Sighting]

    @property
    def workflow(self) -> Workflow:
        return self.file.workflow

    @property
    def line(self) -> Timeline:
        assert self.compiled.analysis
        return self.compiled.analysis[0]

    @property
    def flow(self) -> Flow:
        assert self.compiled.analysis
        return self.compiled.analysis[1]

    @cached_property
    def steps(self) -> list[Step]:
        """The login's steps and the task's, in order."""
        return [*self.workflow.login_steps, *walk(self.workflow.steps)]

    @cached_property
    def _moves(self) -> dict[int, RecordedAction]:
        """By each step's `id`. A step that a person wrote or edited has no move."""
        logins = [move for move in self.line.moves if move not in self.compiled.moves]
        left, moves = [*logins, *self.compiled.task], {}
        for step in self.steps:
            if move := next((move for move in left if str(move.step) == str(step)), None):
                moves[id(step)] = move
                left.remove(move)
        return moves

    def without_proofs(self) -> "Draft":
        """For a pass that tests the steps alone. Its `text` stays that of the whole workflow."""
        workflow = self.workflow.model_copy(deep=True)
        workflow.final = [check for check in workflow.final if not check.is_proof]
        for write in workflow.writes:
            write.proof = None
        return replace(self, file=replace(self.file, workflow=workflow))

    def without_healing(self) -> "Draft":
        return replace(self, file=replace(self.file, workflow=self.workflow.model_copy(update={"fingerprints": {}})))

    def move_of(self, step: Step | None) -> RecordedAction | None:
        return self._moves.get(id(step))

    def decisions(self, name: Name, move: int | None = None) -> list[Decision[Any]]:
        return [one for one in self.line.decisions.named(name) if move in (None, one.move)]


@dataclass(frozen=True)
class Drafter:
    """Compiles the trace with the evidence so far. Each draft keeps a person's edits."""

    trace: Trace
    ask: Ask = nobody
    edits: tuple[Workflow, Workflow] | None = None  # a workflow as it was compiled, and as it was edited
    _latest: deque[Draft] = field(default_factory=lambda: deque(maxlen=KEPT_DRAFTS), init=False, compare=False)

    def draft(self, evidence: list[Sighting]) -> Draft:
        """The same evidence gives the same draft, and a try-out comes back to it after each pass."""
        draft = next((one for one in self._latest if one.evidence == evidence), None)
        if draft is None:
            self._latest.append(draft := self._compiled(list(evidence)))
        return draft

    def _compiled(self, evidence: list[Sighting]) -> Draft:
        compiled = compile_trace(replace(self.trace, tried=evidence), ask=self.ask)
        workflow = compiled.workflow
        if self.edits:
            workflow = with_edits(*self.edits, workflow)
        return Draft(workflow_file.loads(workflow_file.dumps(workflow)), compiled, evidence)

    def revised(self, draft: Draft, news: list[Sighting]) -> Draft:
        """A new verdict replaces an older one on the same option."""
        judged = {(one.decision, one.option) for one in news if isinstance(one, Verdict)}
        kept = [
            one for one in draft.evidence if not (isinstance(one, Verdict) and (one.decision, one.option) in judged)
        ]
        return self.draft([*kept, *news])
