"""What a key's earlier run means for a new call with that key."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wellworn.core.errors import BadInput
from wellworn.core.result import EXPLORING, Result
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.editions import Edition
from wellworn.engine.running.resuming.refusals import CannotGoOn, ValueWasSent
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.engine.running.settling import Settler
from wellworn.library.runs.history import Run, Runs


@dataclass
class Keys:
    """The caller holds the key's lock."""

    runs: Runs
    settler: Settler

    async def known_result(self, key: str, jobs: Sequence[Job]) -> Result | None:
        """None if the request is still to be made. Raises BadInput if the key belongs to none of these jobs."""
        for run in self.runs.latest(1, key=key):
            if any(job.may_take_key_of(run) for job in jobs):
                return None
            if not (job := self._as_it_ran(run, jobs)):
                raise BadInput(_taken_key(run, jobs))
            result = await self.settler.by_proof(run, job)
            if result.status in ("succeeded", "uncertain"):
                self._refuse_other_secrets(run, job, result)
            return None if result.status == "failed" else result
        return None

    async def what_is_left(self, key: str, job: Job) -> Result | Resumption | None:
        """As `known_result`, but a partial run goes on where it can."""
        jobs = [job, *job.twins]
        for run in self.runs.latest(1, key=key):
            if self._is_corrected_by(job, run, jobs):
                return Resumption.of(run, job.ready(), self.runs)
        result = await self.known_result(key, jobs)
        if result is None or result.status != "partial":
            return result
        if job.obstacle:
            return with_remark(result, f"It cannot go on now: {job.obstacle}")
        try:
            return Resumption.of(self.runs.get(result.run), job, self.runs)
        except ValueWasSent:
            raise
        except CannotGoOn as why:
            return with_remark(result, str(why))

    def _is_corrected_by(self, job: Job, run: Run, jobs: Sequence[Job]) -> bool:
        if run.result is None or run.result.status != "partial" or self._as_it_ran(run, jobs):
            return False
        return job.account == run.account and Edition.of(run, self.runs, job.workflow).is_same_task

    def _refuse_other_secrets(self, run: Run, job: Job, result: Result) -> None:
        for name in self.runs.changed_secrets(run, job.row_secrets):
            raise BadInput(f"The key {run.key} belongs to run {run.id} ({result.status}), which sent another {name}.")

    def _as_it_ran(self, run: Run, jobs: Sequence[Job]) -> Job | None:
        """Returns the job that makes the run's request, with its values under the names that they had in that run."""
        for job in jobs:
            if job.request == run.request:
                return job
        for job in jobs:
            edition = Edition.of(run, self.runs, job.workflow)
            if edition.request(job) == run.request:
                return replace(job, params=edition.values(job) or {})
        return None


def with_remark(result: Result, remark: str) -> Result:
    return result.model_copy(update={"reason": f"{result.reason} {remark}".strip()})


def _taken_key(run: Run, jobs: Sequence[Job]) -> str:
    status = run.result.status if run.result else "unfinished"
    taken = f"The key {run.key} belongs to run {run.id} ({status})"
    advice = "Use a new key only for a new request, since a new key sends the write whatever this run did."
    if any(job.workflow.name == run.workflow for job in jobs) or run.workflow == EXPLORING:
        return f"{taken}, which had another site, account or values. {advice}"
    same_task = f"If this is the same task, write `name: {run.workflow}` in the workflow."
    return f"{taken} of the workflow {run.workflow}. {same_task} {advice}"
