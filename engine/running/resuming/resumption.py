"""A partial run that goes on under its own id, with the same values or with corrected ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from wellworn.core.bookmark import Bookmark, values_in
from wellworn.core.result import EXPLORING, Entry
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.editions import Edition
from wellworn.engine.running.resuming.refusals import CannotGoOn, ValueWasSent, left_to_a_person
from wellworn.engine.running.resuming.same_record import landing_for
from wellworn.library.runs.history import Run, Runs
from wellworn.replayer.resuming.point import ResumePoint
from wellworn.replayer.resuming.position import Position, names_of


@dataclass(frozen=True)
class Resumption:
    run: Run
    proved: list[Entry]  # as the ledger has them
    point: ResumePoint | None  # None where only items of a `once_per` loop were done, which any run skips

    @classmethod
    def of(cls, run: Run, job: Job, runs: Runs) -> Self:
        """Raises CannotGoOn unless the job can do the rest of this partial run, and repeat nothing."""
        if run.dismissed:
            raise CannotGoOn(f"Run {run.id} does not go on, since somebody has dismissed it as dealt with.")
        past = _Past(run, job, runs)
        for obstacle in past.obstacles():
            raise left_to_a_person(run, obstacle)
        position = past.position()
        past.refuse_corrections_of_sent_values(position)
        past.refuse_repeating_a_possible_write(position)
        return cls(run, past.proved, past.point_at(position) if position else None)


class _Past:
    """What a partial run did, seen from the job that would go on with it."""

    def __init__(self, run: Run, job: Job, runs: Runs) -> None:
        self._run, self._job, self._runs = run, job, runs
        self._edition = Edition.of(run, runs, job.workflow)
        self._plan = WritePlan(job.workflow)
        self.proved = [entry for entry in runs.entries(run.id) if entry.state != "refused"]
        self._own = [entry for entry in self.proved if not entry.loop_item]  # the ledger keeps track of the others
        self._sent = {new: run.params[old] for old, new in self._edition.likely_names.items()}

    def obstacles(self) -> Iterator[str]:
        run, job = self._run, self._job
        if not self._edition.is_same_task or job.account != run.account:
            yield "it had another workflow, site or account"
        if run.workflow == EXPLORING or (run.result and run.result.handed_over):
            yield "the agent did a part of it"
        yield from self._obstacles_in_the_ledger()

    def _obstacles_in_the_ledger(self) -> Iterator[str]:
        if not self.proved or any(entry.state != "proved" for entry in self.proved):
            yield "a write is in doubt"
        if self.proved[-1].ends_task:
            yield "all its steps were done, and only a check of the page after them failed"
        if any(entry.bookmark is None for entry in self._own):
            yield "the ledger does not say where it stopped"
        if not self._has_the_same_writes():
            yield "the workflow no longer begins with the writes that were made"

    def _has_the_same_writes(self) -> bool:
        was, now = _writes_of(self._edition.old), _writes_of(self._job.workflow)
        made = {entry.write for entry in self.proved}
        last = max((at for at, (name, _) in enumerate(was) if name in made), default=-1)
        return made <= {name for name, _ in was} and was[: last + 1] == now[: last + 1]

    def position(self) -> Position | None:
        if not self._own:
            return None
        entry = self._own[-1]
        write = self._plan.named(entry.write)
        assert write and entry.bookmark  # or there was an obstacle
        values = self._job.params | self._learnt()
        if position := Position.of(write.step, self._job.workflow.steps, entry.bookmark.rounds, values):
            return position
        raise left_to_a_person(self._run, "the ledger does not say where it stopped")

    def _learnt(self) -> dict[str, Value]:
        kept = values_in(entry.bookmark for entry in self._own)
        return {name: self._job.masker.restored(value) for name, value in kept.items() if name not in self._job.values}

    def refuse_corrections_of_sent_values(self, position: Position | None) -> None:
        used, job = self._names_used(position), self._job
        for name in sorted(self._corrected() & used):
            raise ValueWasSent(self._run, name, self._sent.get(name), self.proved)
        for name in sorted(used.intersection(self._runs.changed_secrets(self._run, job.row_secrets))):
            raise ValueWasSent(self._run, name, None, self.proved)
        for loop in position.loops if position else ():
            if (name := loop.step.each or "") in self._corrected():
                done, items = self._sent.get(name, [])[: loop.round + 1], job.masker.data(job.params[name])
                # The last item's write brings the final checks, so one must be left.
                if items[: loop.round + 1] != done or len(items) == len(done):
                    raise ValueWasSent(self._run, f"the first items of {name}", done, self.proved)

    def _names_used(self, position: Position | None) -> set[str]:
        workflow = self._job.workflow
        used = names_in(workflow.logins) | (position.names_used() if position else set())
        for entry in self.proved:
            if write := self._plan.named(entry.write):
                used |= names_in(write.proof_in(is_last_round=entry.is_last_round))
        return used | self._names_used_for_items()

    def _names_used_for_items(self) -> set[str]:
        used, items = set[str](), {entry.write for entry in self.proved if entry.loop_item}
        for loop in (step for step in walk(self._job.workflow.steps) if step.once_per):
            if any(self._plan.of_step(step).id in items for step in walk(loop.steps) if step.irreversible):
                used |= names_of(loop.steps)
        return used

    def _corrected(self) -> set[str]:
        job = self._job
        was = {name: one.default for name, one in job.workflow.parameters.items()} | self._sent
        return {name for name, value in job.masker.data(job.params).items() if value != was[name]}

    def refuse_repeating_a_possible_write(self, position: Position | None) -> None:
        """A step that may add a record has no proof, so the ledger does not know whether it did."""
        steps = self._job.workflow.steps
        for step in [steps[0], *position.steps_left()] if position else walk(steps):
            if step.may_write == "adds" and self._may_have_added():
                raise left_to_a_person(self._run, f"`{step}` may add a record, and may have been done")

    def _may_have_added(self) -> bool:
        file, result = self._edition.old_file, self._run.result
        lines = {file.line_of(step) for step in walk(file.workflow.steps) if step.may_write == "adds"}
        return not (result and result.steps) or any(record.line in lines for record in result.steps)

    def point_at(self, position: Position) -> ResumePoint:
        if not (left := list(position.steps_left())):
            raise left_to_a_person(self._run, "the workflow has no step behind its last write")
        if any(step.tab for step in left):
            raise left_to_a_person(self._run, "its other tabs are closed")
        entry = Entry.model_validate(self._job.masker.restored(self._own[-1].model_dump()))
        corrected = self._corrected()
        ids = {name: ids for name, ids in (entry.bookmark or Bookmark()).ids.items() if name not in corrected}
        landing = landing_for(self._run, entry, position, self._runs, self._edition)
        return ResumePoint(position, self._learnt(), ids, landing)


def _writes_of(workflow: Workflow) -> list[tuple[str, list[str | None]]]:
    """Each write's id, with the `once_per` of each loop around it."""
    loops = [step for step in walk(workflow.steps) if step.each]

    def holds(loop: Step, write: Step) -> bool:
        return any(step is write for step in walk(loop.steps))

    return [(one.id, [loop.once_per for loop in loops if holds(loop, one.step)]) for one in WritePlan(workflow)]
