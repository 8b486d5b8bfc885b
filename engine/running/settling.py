"""Settles a run that ended uncertain, or never ended: by its proof, or by a person's answer."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from playwright.async_api import Error as PlaywrightError

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry, Result
from wellworn.core.run_errors import RunStopped, first_line
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.check_kinds import count_of
from wellworn.core.workflow.model import Backend, Check, Workflow
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.core.workflow.write_plan import PlannedWrite, WritePlan
from wellworn.engine.preparing.job import Job, prepare_to_settle
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.corrected_proof import Correction, later_lookalike, lookalike, reading_of
from wellworn.library.runs.history import Run, Runs, warning_if_not_stored
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.verdict import from_ledger
from wellworn.replayer.writes.data_reader import DataReader
from wellworn.replayer.writes.known_list import ListsToSettle
from wellworn.replayer.writes.ledger import RunLedger
from wellworn.replayer.writes.proof import ProofContext
from wellworn.replayer.writes.side_tab import LastLoad
from wellworn.replayer.writes.state import PersonSaid, ProofHeld, as_counted, settle, settle_by_proof

_KEPT = ("steps", "seconds", "healed", "downloads", "handed_over", "model_calls", "model_tokens", "way")


@dataclass
class Settler:
    runs: Runs
    browser: Callable[[BrowserSettings], Awaitable[GuardedBrowser]]

    def file_of(self, run: Run, correction: Correction | None = None) -> WorkflowFile:
        """The workflow as it was when it ran, or with the correction."""
        file = workflow_file.loads(self.runs.workflow_text(run), run.path)
        file = replace(file, workflow=file.workflow.model_copy(update={"site": run.site}))
        return correction.applied_to(file) if correction else file

    async def by_proof(self, run: Run, job: Job, correction: Correction | None = None) -> Result:
        """Repeats only the proof.

        If the record is still missing, the run stays uncertain: the record may come later.
        """
        async with self.runs.lock(f"run {run.id}"):
            run = self.runs.get(run.id)
            if run.result and run.result.status != "uncertain":
                return run.result
            ready = prepare_to_settle(
                self.file_of(run, correction), job.params, secrets=job.secrets, settings=job.settings
            )
            job, entries, doubt = replace(ready, account=job.account), self.runs.entries(run.id), None
            if any(entry.state == "sent" for entry in entries):
                doubt = await self._prove(run, job, entries, correction)
            return self._conclude(run, job.workflow, entries, doubt and job.masker.text(doubt))

    async def by_word(self, run: Run, *, is_done: bool) -> Result:
        """Settles by a person's answer, which applies to every write of the run that is in doubt."""
        async with self.runs.lock(f"run {run.id}"):
            run, entries = self.runs.get(run.id), self.runs.entries(run.id)
            if run.result and run.result.status != "uncertain":
                raise BadInput(f"Run {run.id} is settled already, as {run.result.status}. Nothing was changed.")
            if is_done and not any(entry.state == "sent" for entry in entries):
                raise BadInput(f"Run {run.id} has no write in doubt. Settle it without --done.")
            for entry in entries:
                settle(entry, PersonSaid(is_done))
            return self._conclude(run, self.file_of(run).workflow, entries, None)

    async def _prove(self, run: Run, job: Job, entries: list[Entry], correction: Correction | None) -> str | None:
        """Marks the entries that the proof confirms. Returns why the proof failed, or None."""
        plan, entry = WritePlan(self.file_of(run).workflow), entries[-1]
        write = plan.named(entry.write)
        if write is None:
            return entry.caveat or "the agent made it, and no workflow has a proof of it"
        checks = as_counted(write.proof_in(is_last_round=entry.is_last_round), entry)
        if not (checks or correction) or entry.state != "sent":
            return "the workflow has no proof of it"
        if entry.caveat:
            return entry.caveat
        if correction:
            evidence = await self._by_corrected_proof(run, job, write, entry, correction)
        else:
            doubt = await self._doubt(run, job, checks, entry) or later_lookalike(self.runs, run, entry, checks)
            evidence = doubt or ProofHeld(checks)
        if isinstance(evidence, str):
            return evidence
        settle_by_proof(entry, evidence, entries, plan)
        return None

    async def _by_corrected_proof(
        self, run: Run, job: Job, write: PlannedWrite, entry: Entry, correction: Correction
    ) -> ProofHeld | PersonSaid | str:
        """The evidence for the write, or why there is none."""
        old = as_counted(write.proof_in(is_last_round=entry.is_last_round), entry)
        checks = correction.checks_for(write, entry, run)
        reading = reading_of(old, checks, entry, is_new=correction.is_new)
        as_read = entry.model_copy(update={"baseline": reading.baseline})
        if reading.rests_on_a_person:  # the baseline was of another list
            as_read.is_baseline_of_html, as_read.list_total = False, None
        if doubt := await self._doubt(run, job, checks, as_read):
            return doubt
        if reading.rests_on_a_person and self.runs.forerunners(run.id, entry):
            return "the record that the corrected proof finds may be that of an earlier write"
        if doubt := lookalike(self.runs, run, checks) or reading.doubt:
            return doubt
        return PersonSaid(is_done=True) if reading.rests_on_a_person else ProofHeld(checks)

    async def _doubt(self, run: Run, job: Job, checks: list[Check], entry: Entry) -> str | None:
        try:
            if job.obstacle:
                raise job.obstacle
            if job.request != run.request:  # another account's list would prove any removal
                raise BadInput("The run was made with another --account or other secrets. Use the same ones.")
            return await self._look(run, job, checks, Entry.model_validate(job.masker.restored(entry.model_dump())))
        except (BadInput, RunStopped) as error:
            return f"its proof could not be read: {str(error).rstrip('.')}"
        except PlaywrightError as error:
            return f"its proof could not be read: {first_line(error)}"

    async def _look(self, run: Run, job: Job, checks: list[Check], entry: Entry) -> str | None:
        looking = replace(job, settings=replace(job.settings, policy="dry run"))
        ledger, doubt = RunLedger(self.runs, run.id, job.masker), None
        browser = await self.browser(job.settings.browser)
        async with Attempt.begin(browser, looking, self.runs.home, ledger) as attempt:
            await attempt.replay.sign_in()
            attempt.session.values.update(entry.values)
            attempt.session.values.ids.update(entry.ids)
            async with ledger.turn(entry.claim):
                doubt = await _read_proof(attempt, checks, entry, self.runs.rivals(run.id, entry))
        if attempt.was_cancelled:
            raise asyncio.CancelledError
        if attempt.stop:
            raise attempt.stop
        return doubt

    def _conclude(self, run: Run, workflow: Workflow, entries: list[Entry], doubt: str | None) -> Result:
        stop = RunStopped("interrupted", "The run ended before its last step.", retryable=True)
        if doubt or any(entry.state == "sent" for entry in entries):
            stop = RunStopped("unproved", f"The write was sent, but {doubt or 'the workflow has no proof of it'}.")
        elif entries and entries[-1].state == "refused":
            stop = RunStopped("refused", "The write was not made.", retryable=True)
        kept = {name: getattr(run.result, name) for name in _KEPT if run.result}
        result = from_ledger(workflow, entries, stop)
        result = result.model_copy(update={"workflow": run.workflow, "run": run.id, **kept})
        with warning_if_not_stored(run.id):
            for entry in entries:
                self.runs.record(run.id, entry)
            self.runs.finish(run.id, result)
        return result


async def _read_proof(attempt: Attempt, checks: list[Check], entry: Entry, rivals: int) -> str | None:
    """Why the write is not proved, or None. A batch's baseline may have missed a record that a full reading finds."""
    prover, seconds = attempt.session.prover, attempt.job.settings.patience / 2
    if entry.list_total is not None:
        prover.side.last_load.forget()
        lists = ListsToSettle(total_before=entry.list_total, highest_before=entry.highest_listed)
        prover.side.last_load = LastLoad(lists=lists)
    doubt = await prover.poll(checks, ProofContext.of(entry), seconds, rivals, live=False)
    if not doubt and entry.is_of_an_old_page and await _may_be_hidden_from_a_guest(prover.data, checks):
        return "the login may have expired before the write, and an older record like it was then not counted"
    if doubt or not entry.is_baseline_of_html:
        return doubt
    from wellworn.engine.running.html_proofs import HtmlFirst  # other runs need not wait for its imports

    others = rivals + sum(count or 0 for count in entry.baseline)
    return await HtmlFirst(attempt.session, attempt.context).doubt_in_html(checks, others)


async def _may_be_hidden_from_a_guest(reader: DataReader, checks: list[Check]) -> bool:
    """Only a fresh page shows that a login has expired. That does no harm if the site refuses a guest its data."""
    for check in (check for check in checks if count_of(check) in ("one_more", "more")):
        if not (isinstance(check.backend, Backend) and await reader.is_honest_with_guests(check.backend)):
            return True
    return False
