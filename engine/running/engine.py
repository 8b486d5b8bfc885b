"""Runs jobs. It adds keys, retries and history to a replay, and keeps the browser open between jobs."""

import asyncio
import logging
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Playwright

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.result import EXPLORING, Result, Spent
from wellworn.core.run_errors import RunStopped, broke_off, browser_failed, interrupted
from wellworn.core.workflow.unfinished import refuse_if_it_would_stop_half_way
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.editions import Edition
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.running.fallback.replay import replay_or_hand_over
from wellworn.engine.running.library_updates import learn_from, note_site
from wellworn.engine.running.next_request import judge_by_run, offer_candidate, with_repair
from wellworn.engine.running.result_files import offer_mended
from wellworn.engine.running.search import Search
from wellworn.engine.running.settling import Settler
from wellworn.library.home import open_home
from wellworn.library.runs.history import Run, Runs, warning_if_not_stored
from wellworn.library.versions.lifecycle import Library
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.verdict import from_ledger, result_of
from wellworn.replayer.writes.ledger import RunLedger

if TYPE_CHECKING:
    from wellworn.engine.running.direct.row import DirectRow, DirectRows

FIRST_BACKOFF_S, LONGEST_BACKOFF_S = 0.5, 8
log = logging.getLogger("wellworn")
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
        run_anew = partial(self._run_anew, spent=spent or Spent(), work=work or self._replay)
        if (key := job.key) is None or job.settings.policy == "dry run":
            return await run_anew(job, None)
        async with self.runs.lock(f"key {key}"):
            if job.day_offsets and (earlier := self.runs.latest(sys.maxsize, key=key)):
                job = job.as_of(earlier[-1])
            return await self._known_result(key, [job, *job.twins]) or await run_anew(job, key)

    async def recall(self, key: str, jobs: Sequence[Job]) -> Result | None:
        """Returns the result of the key's request, or None if the request is still to be made.

        The key must belong to one of these jobs.
        """
        async with self.runs.lock(f"key {key}"):
            return await self._known_result(key, jobs)

    async def _known_result(self, key: str, jobs: Sequence[Job]) -> Result | None:
        for run in self.runs.latest(1, key=key):
            if any(job.may_take_key_of(run) for job in jobs):
                return None
            if not (job := self._as_it_ran(run, jobs)):
                raise BadInput(_taken_key(run, jobs))
            result = await self.settler.by_proof(run, job)
            if result.status == "failed":
                return None
            for name in self.runs.changed_secrets(run, job.row_secrets):
                raise BadInput(f"The key {key} belongs to run {run.id} ({result.status}), which sent another {name}.")
            return result
        return None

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

    async def _run_anew(self, job: Job, key: str | None, spent: Spent, work: Work) -> Result:
        if job.obstacle:
            raise job.obstacle
        given, job = job.file, with_repair(self.library, job)
        refuse_if_it_would_stop_half_way(job.workflow)
        workflow, started, run = job.workflow, time.monotonic(), job.new_run(key)
        job = job.with_passwords()
        if not job.settings.direct:
            await self.browser(job.settings.browser)  # if no browser starts, no run is recorded
        async with self.runs.lock(f"run {run.id}"):
            try:
                self.runs.begin(run, job.file.text)
            except OSError as error:
                raise BadInput(f"Cannot save the run in the ledger, so it was not started: {error}") from None
            handover = Handover(self.home / "traces" / f"{run.id}.trace", partial(self.runs.forerunners, run.id))
            handover.spent = spent
            result, was_cancelled = await work(job, run, handover)
            handover.add_to(result)
            result.workflow, result.run, result.seconds = workflow.name, run.id, round(time.monotonic() - started, 3)
            result.candidate = result.candidate or offer_mended(job.file, result)
            result = _masked(result, job.masker_for(result.model_dump_json()))
            result.repair = result.repair or (None if job.file is given else job.file.path)
            learn_from(self.library, job, result)
            judge_by_run(self.library, job, result)
            if handover.candidate:
                offer_candidate(self.library, job, result, handover.doubts, is_repair=bool(handover.why))
            with warning_if_not_stored(run.id):
                self.runs.finish(run.id, result)
        if was_cancelled:
            raise Interrupted(result)
        return result

    async def _replay(self, job: Job, run: Run, handover: Handover) -> tuple[Result, bool]:
        ledger, row = RunLedger(self.runs, run.id, job.masker, self.runs.seals.of(run.id, job.row_secrets)), None
        if job.settings.direct:
            from wellworn.engine.running.direct.row import DirectRows  # other runs need not wait for its imports

            self._direct = self._direct or DirectRows(self.home, self.runs)
            row = await self._direct.row(job, run)
            if outcome := await row.go_direct(ledger):
                return outcome
        search = Search(self.library, self.home, job, run.id)
        handover.may_search_first = search.is_possible()
        result, was_cancelled = await self._attempts(job, run, handover, ledger, row)
        if handover.wants_search and not was_cancelled:
            result, was_cancelled = await self._after_search(search, run, handover, ledger, result)
        result.way, result.why_browser = "browser", row.why_browser if row else None
        return result, was_cancelled

    async def _after_search(
        self, search: Search, run: Run, handover: Handover, ledger: RunLedger, stopped: Result
    ) -> tuple[Result, bool]:
        """Begins again, with the repair that the search has found, or else with the agent at hand."""
        job, handover.may_search_first = search.job, False
        try:
            repair = await search.find(await self.browser(job.settings.browser))
        except asyncio.CancelledError:
            return stopped, True
        if repair:
            self.runs.change_text(run.id, repair.text)
            job, handover.why, handover.candidate = replace(job, file=repair), stopped.reason, repair.path
        elif not (job.agent and job.agent.has_key):
            return stopped, False
        result, was_cancelled = await self._attempts(job, run, handover, ledger, None)
        result.repair = repair.path if repair else None
        return result, was_cancelled

    async def _attempts(
        self, job: Job, run: Run, handover: Handover, ledger: RunLedger, row: "DirectRow | None"
    ) -> tuple[Result, bool]:
        """Runs the attempts. Only a retryable failure is tried again, and only if no write has been sent."""

        def ended(stop: RunStopped) -> Result:
            return from_ledger(job.workflow, ledger.entries, stop)

        for number in range(job.retries + 1):
            attempt = None
            try:
                if number:
                    await asyncio.sleep(min(FIRST_BACKOFF_S * 2 ** (number - 1), LONGEST_BACKOFF_S))
                browser = await self.browser(job.settings.browser)
                if row:
                    await row.prepare(browser)
                async with Attempt.begin(browser, job, self.home, ledger) as attempt:
                    if row:
                        await row.watch(attempt)
                    await replay_or_hand_over(attempt, handover)
                    if row:
                        await row.look_back()
                if row and not (handover.why or attempt.was_cancelled):
                    await row.learn(result_of(attempt.replay, attempt.stop))
            except PlaywrightError as error:
                result = ended(browser_failed(error))
            except asyncio.CancelledError:
                return ended(interrupted()), True
            except Exception as error:  # Playwright raises a bare Exception when its driver dies
                if not ledger.entries:
                    raise
                log.debug("Run %s broke off after a write.", run.id, exc_info=True)  # the write needs a verdict
                return ended(broke_off(error)), False
            else:
                result = result_of(attempt.replay, attempt.stop)
                result.page = attempt.camera.stopped_at
                attempt.camera.keep(self.home, run.id)
                note_site(self.library, attempt.session, run.id, result, by_agent=bool(handover.why))
                if attempt.was_cancelled:
                    return result, True
            if result.status == "failed" and attempt and (carrier := attempt.session.guard.carrier):
                result.retryable = False
                result.reason += f" (The site got this run's values in {carrier}, which is not listed as a write.)"
            if not result.retryable or result.writes or handover.why:
                break
            log.info("Attempt %d of run %s failed: %s", number + 1, run.id, job.masker.text(result.reason))
        return result, False


def _taken_key(run: Run, jobs: Sequence[Job]) -> str:
    status = run.result.status if run.result else "unfinished"
    taken = f"The key {run.key} belongs to run {run.id} ({status})"
    advice = "Use a new key only for a new request, since a new key sends the write whatever this run did."
    if any(job.workflow.name == run.workflow for job in jobs) or run.workflow == EXPLORING:
        return f"{taken}, which had another site, account or values. {advice}"
    same_task = f"If this is the same task, write `name: {run.workflow}` in the workflow."
    return f"{taken} of the workflow {run.workflow}. {same_task} {advice}"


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
