"""Settles a run that ended uncertain, or never ended: by its proof, or by a person's word."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from wellworn.core.browser.browser import GuardedBrowser
from wellworn.core.browser.proofs import kind_of
from wellworn.core.browser.stop import Stop
from wellworn.core.formats import workflow_file
from wellworn.core.formats.errors import BadInput
from wellworn.core.formats.result import Entry, Result
from wellworn.core.formats.workflow import Step, Workflow
from wellworn.core.formats.workflow_file import WorkflowFile
from wellworn.library.runs import Run, RunLedger, Runs
from wellworn.replayer.verdict import judge

from ._attempt import Attempt
from ._job import Job


@dataclass
class Settler:
    runs: Runs
    browser: Callable[[], Awaitable[GuardedBrowser]]

    def file_of(self, run: Run) -> WorkflowFile:
        """The workflow as it was when it ran."""
        file = workflow_file.loads(self.runs.workflow_text(run), run.path)
        return replace(file, workflow=file.workflow.model_copy(update={"site": run.site}))

    async def by_proof(self, run: Run, job: Job) -> Result:
        """Repeats only the proof. A record that still does not show stays uncertain: it may yet be on its way."""
        async with self.runs.lock(f"run {run.id}"):
            run = self.runs.get(run.id)
            if run.result and run.result.status != "uncertain":
                return run.result
            entries, job = self.runs.entries(run.id), replace(job, file=self.file_of(run))
            doubt = None
            if any(entry.state == "sent" for entry in entries):
                doubt = await self._prove(run, job, entries)
            return self._conclude(run, job.workflow, entries, doubt and job.masker.text(doubt))

    async def by_word(self, run: Run, *, is_done: bool) -> Result:
        async with self.runs.lock(f"run {run.id}"):
            run, entries = self.runs.get(run.id), self.runs.entries(run.id)
            if run.result and run.result.status != "uncertain":
                raise BadInput(
                    f"Run {run.id} is settled already: it {run.result.status}.".replace("it partial", "it was partial")
                )
            for entry in entries:
                if entry.state == "sent":
                    entry.state, entry.proof = ("proved", "person") if is_done else ("refused", None)
                    self.runs.record(run.id, entry)
            return self._conclude(run, self.file_of(run).workflow, entries, None)

    async def _prove(self, run: Run, job: Job, entries: list[Entry]) -> str | None:
        workflow, entry = job.workflow, entries[-1]
        checks = [check for check in workflow.proof_of(workflow.writes[entry.step]) if check.is_proof]
        if not checks or entry.state != "sent":
            return "the workflow has no proof of it"
        looking = replace(job, settings=replace(job.settings, policy="dry run"), on_step=lambda record: None)
        ledger, doubt = RunLedger(self.runs, run.id, job.masker), None
        async with Attempt.begin(await self.browser(), looking, self.runs.home, ledger) as attempt:
            await attempt.replay.enter()
            attempt.session.values |= entry.values | job.params
            async with ledger.turn(entry.claim):
                all_checks = workflow.proof_of(workflow.writes[entry.step])
                stored = entry.model_copy(
                    update={"baseline": [n for c, n in zip(all_checks, entry.baseline, strict=True) if c.is_proof]}
                )
                doubt = await attempt.session.prover.poll(
                    checks, stored, job.settings.patience / 2, self.runs.rivals(run.id, entry)
                )
        if attempt.stop or doubt:
            return attempt.stop.message.rstrip(".") if attempt.stop else doubt
        for proved in entries:
            if proved is entry or (proved.state == "sent" and workflow.writes[proved.step].proof == "final"):
                proved.state, proved.proof = "proved", kind_of(checks)
                self.runs.record(run.id, proved)
        return None

    def _conclude(self, run: Run, workflow: Workflow, entries: list[Entry], doubt: str | None) -> Result:
        stop: Stop | None = Stop("interrupted", "The run ended before its last step.", retryable=True)
        if doubt:
            stop = Stop("unproved", f"The write was sent, but {doubt}.")
        elif entries and entries[-1].state == "refused":
            stop = Stop("refused", "The write was not made.", retryable=True)
        elif entries and _is_the_end(workflow, workflow.writes[entries[-1].step]):
            stop = None
        result = judge(entries, stop)
        if result.status == "succeeded":
            result.outputs = {name: entries[-1].values[name] for name in workflow.outputs}
        kept = {
            name: getattr(run.result, name) for name in ("steps", "seconds", "healed", "at_most_once") if run.result
        }
        result = result.model_copy(update={"workflow": run.workflow, "run": run.id, **kept})
        self.runs.finish(run.id, result)
        return result


def _is_the_end(workflow: Workflow, write: Step) -> bool:
    return workflow.steps[-1] is write
