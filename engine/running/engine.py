"""Runs jobs. It adds keys, retries and history to a replay, and keeps the browser open between jobs."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from playwright.async_api import Playwright

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.result import Result, Spent
from wellworn.core.workflow.unfinished import refuse_if_it_would_stop_half_way
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.running.keys import Keys
from wellworn.engine.running.library_updates import learn_from
from wellworn.engine.running.next_request import keep_or_withdraw_repair, offer_candidate, with_repair
from wellworn.engine.running.result_files import offer_mended
from wellworn.engine.running.resuming.refusals import CannotGoOn
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.engine.running.retries import Attempts
from wellworn.engine.running.search import Search
from wellworn.engine.running.settling import Settler
from wellworn.library.home import open_home
from wellworn.library.runs.history import Run, Runs, warning_if_not_stored
from wellworn.library.versions.lifecycle import Library
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.writes.ledger import RunLedger

if TYPE_CHECKING:
    from wellworn.engine.running.direct.row import DirectRow, DirectRows

Work = Callable[[Job, Run, Handover], Awaitable[tuple[Result, bool]]]  # true if it was cancelled


class Interrupted(asyncio.CancelledError):
    """A cancellation that carries the run's verdict."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


class Engine:
    """Runs one job at a time. For parallel jobs, use several engines. They may share a home folder."""

    def __init__(
        self,
        *,
        home: str | Path | None = None,
        headed: bool = False,
        browser: GuardedBrowser | None = None,
        driver: Playwright | None = None,
        open_runs: Callable[[Path], Runs] = Runs,
    ) -> None:
        """If the caller passes a `browser` or a `driver`, the caller must close it."""
        self.home = open_home(home)
        self.runs = open_runs(self.home)
        self.library = Library(self.home, self.runs.db)
        self.settler = Settler(self.runs, self.browser)
        self._keys = Keys(self.runs, self.settler)
        self._headed = headed
        self._browser, self._driver = browser, driver
        self._exits = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._direct: DirectRows | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._direct:
            await self._direct.close()
        await self._exits.aclose()
        self.runs.close()

    async def browser(self, settings: BrowserSettings | None = None) -> GuardedBrowser:
        settings = settings or BrowserSettings()
        async with self._starting:
            if self._browser is None or not self._browser.serves(settings):
                await self._exits.aclose()
                driver, self._driver = self._driver, None  # used once: it may have crashed the last browser
                starting = GuardedBrowser.start(settings, headed=self._headed, driver=driver)
                self._browser = await self._exits.enter_async_context(starting)
            return self._browser

    async def run(self, job: Job, *, spent: Spent | None = None, work: Work | None = None) -> Result:
        """Runs the job. `spent` is the model cost of choosing the job. `work` runs instead of the replay."""
        spent, work = spent or Spent(), work or self._replay
        if (key := job.key) is None or job.settings.policy == "dry run":
            return await self._run_anew(job, None, spent, work)
        async with self.runs.lock(f"key {key}"):
            if job.day_offsets and (earlier := self.runs.latest(sys.maxsize, key=key)):
                job = job.as_of(earlier[-1])
            left = await self._keys.what_is_left(key, job)
            if isinstance(left, Resumption):
                return await self._go_on(job, left, spent)
            return left or await self._run_anew(job, key, spent, work)

    async def recall(self, key: str, jobs: Sequence[Job]) -> Result | None:
        """Returns the result of the key's request, or None if the request is still to be made.

        The key must belong to one of these jobs.
        """
        async with self.runs.lock(f"key {key}"):
            return await self._keys.known_result(key, jobs)

    async def _run_anew(self, job: Job, key: str | None, spent: Spent, work: Work) -> Result:
        repaired = with_repair(self.library, job.ready())
        return await self._recorded(repaired, job.file, repaired.new_run(key), self.runs.begin, spent, work)

    async def _go_on(self, job: Job, resumption: Resumption, spent: Spent) -> Result:
        given = job.file
        if (repaired := with_repair(self.library, job)).file is not given:
            with suppress(CannotGoOn):
                job, resumption = repaired, Resumption.of(resumption.run, repaired, self.runs)
        run = replace(job.new_run(job.key), id=resumption.run.id)
        return await self._recorded(job, given, run, self.runs.reopen, spent, partial(self._resume, resumption))

    async def _recorded(
        self, job: Job, given: WorkflowFile, run: Run, begin: Callable[[Run, str], None], spent: Spent, work: Work
    ) -> Result:
        """Does the work, with the run in the history from before its first step. The job may be a repair of `given`."""
        refuse_if_it_would_stop_half_way(job.workflow)
        started = time.monotonic()
        if not job.settings.direct:
            await self.browser(job.settings.browser)  # if no browser starts, no run is recorded
        async with self.runs.lock(f"run {run.id}"):
            try:
                begin(run, job.file.text)
            except OSError as error:
                raise BadInput(f"Cannot save the run in the ledger, so it was not started: {error}") from None
            handover = Handover(self.home / "traces" / f"{run.id}.trace", partial(self.runs.forerunners, run.id))
            handover.spent = spent
            result, was_cancelled = await work(job, run, handover)
            handover.add_to(result)
            result.workflow, result.run, result.seconds = run.workflow, run.id, round(time.monotonic() - started, 3)
            result.candidate = result.candidate or offer_mended(job.file, result)
            result = _masked(result, job.masker_for(result.model_dump_json()))
            result.repair = result.repair or (None if job.file is given else job.file.path)
            learn_from(self.library, job, result)
            keep_or_withdraw_repair(self.library, job, result)
            if handover.candidate:
                offer_candidate(self.library, job, result, handover.doubts, is_repair=bool(handover.why))
            with warning_if_not_stored(run.id):
                self.runs.finish(run.id, result)
        if was_cancelled:
            raise Interrupted(result)
        return result

    def _ledger_of(self, job: Job, run: Run) -> RunLedger:
        return RunLedger(self.runs, run.id, job.masker, self.runs.seals.of(run.id, job.row_secrets))

    async def _replay(self, job: Job, run: Run, handover: Handover) -> tuple[Result, bool]:
        ledger, row = self._ledger_of(job, run), None
        if job.settings.direct:
            from wellworn.engine.running.direct.row import DirectRows  # other runs need not wait for its imports

            self._direct = self._direct or DirectRows(self.home, self.runs)
            row = await self._direct.row(job, run)
            if outcome := await row.go_direct(
                ledger, partial(self._resume, job=job, run=run, handover=handover, row=row)
            ):
                return outcome
        search = Search(self.library, self.home, job, run.id)
        handover.may_search = search.is_possible
        result, was_cancelled = await self._attempts(job, ledger, handover, row).run()
        if handover.wants_search and not was_cancelled:
            result, was_cancelled = await self._after_search(search, run, handover, ledger, result)
        result.way, result.why_browser = "browser", row.why_browser if row else None
        return result, was_cancelled

    async def _after_search(
        self, search: Search, run: Run, handover: Handover, ledger: RunLedger, stopped: Result
    ) -> tuple[Result, bool]:
        """Begins again, with the repair that the search has found, or else with the agent at hand."""
        job, handover.may_search = search.job, None
        try:
            repair = await search.find(await self.browser(job.settings.browser))
        except asyncio.CancelledError:
            return stopped, True
        if repair:
            self.runs.change_text(run.id, repair.text)
            job, handover.why, handover.candidate = replace(job, file=repair), stopped.reason, repair.path
        elif not (job.agent and job.agent.has_key):
            return stopped, False
        result, was_cancelled = await self._attempts(job, ledger, handover).run()
        result.repair = repair.path if repair else None
        return result, was_cancelled

    def _attempts(self, job: Job, ledger: RunLedger, handover: Handover, row: "DirectRow | None" = None) -> Attempts:
        return Attempts(job, ledger, handover, self.home, self.library, self.browser, row)

    async def _resume(
        self, resumption: Resumption, job: Job, run: Run, handover: Handover, row: "DirectRow | None" = None
    ) -> tuple[Result, bool]:
        """Always in the browser, and with no agent, which could not tell what is left."""
        ledger = self._ledger_of(job, run)
        ledger.go_on_from(resumption.proved)
        attempts = replace(self._attempts(job, ledger, handover, row), resumption=resumption)
        result, was_cancelled = await attempts.run()
        result.way = "browser"
        result.reason = result.reason or f"It went on after write {len(resumption.proved)}, which was not sent again."
        return result, was_cancelled


def _masked(result: Result, masker: Masker) -> Result:
    """Masks secrets, but only in text from a site or a user. A short secret may also appear in a word like a status."""
    texts = masker.data(
        result.model_dump(
            include={
                "reason",
                "needs_approval",
                "answer",
                "outputs",
                "blocked",
                "healed",
                "handed_over",
                "page",
                "why_browser",
            }
        )
    )
    writes = [
        write.model_dump() | masker.data(write.model_dump(include={"what", "request"})) for write in result.writes
    ]
    return Result.model_validate(result.model_dump() | texts | {"writes": writes})
