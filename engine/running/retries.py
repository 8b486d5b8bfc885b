"""The attempts of one run in a browser. Only a retryable failure is tried again, and only if no write has been sent."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from playwright.async_api import Error as PlaywrightError

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.result import Result
from wellworn.core.run_errors import RunStopped, broke_off, browser_failed, interrupted
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.walk import names_in
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.running.fallback.replay import replay_or_hand_over
from wellworn.engine.running.library_updates import note_site
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.library.versions.lifecycle import Library
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.staying.stay import NeedsFreshPage
from wellworn.replayer.verdict import from_ledger, result_of
from wellworn.replayer.writes.ledger import RunLedger

if TYPE_CHECKING:
    from wellworn.engine.running.direct.row import DirectRow

FIRST_BACKOFF_S, LONGEST_BACKOFF_S = 0.5, 8
log = logging.getLogger("wellworn")


@dataclass
class Attempts:
    job: Job
    ledger: RunLedger
    handover: Handover
    home: Path
    library: Library
    browser: Callable[[BrowserSettings], Awaitable[GuardedBrowser]]
    row: "DirectRow | None" = None
    resumption: Resumption | None = None
    _latest: Attempt | None = field(default=None, init=False)

    async def run(self) -> tuple[Result, bool]:
        """Returns the result, and whether the run was cancelled."""
        for number in range(self.job.retries + 1):
            result, was_cancelled = await self._outcome_of(number)
            if not was_cancelled and self._may_be_the_sessions_fault(result):
                self.job = replace(self.job, signs_in_anew=True)
                result, was_cancelled = await self._outcome_of(0)
            if was_cancelled:
                return result, True
            self._own_up_to_a_carrier(result)
            if not result.retryable or result.writes or self.handover.why:
                break
            reason = self.job.masker_for(result.reason).text(result.reason)
            log.info("Attempt %d of run %s failed: %s", number + 1, self.ledger.run_id, reason)
        return result, False

    async def _outcome_of(self, number: int) -> tuple[Result, bool]:
        self._latest = None
        try:
            if number:
                await asyncio.sleep(min(FIRST_BACKOFF_S * 2 ** (number - 1), LONGEST_BACKOFF_S))
            attempt = await self._attempt()
            if isinstance(attempt.stop, NeedsFreshPage):
                log.debug("Run %s starts again on a fresh page.", self.ledger.run_id)
                attempt = await self._attempt()
        except PlaywrightError as error:
            return self._ended_by(browser_failed(error)), False
        except asyncio.CancelledError:
            return self._ended_by(interrupted()), True
        except Exception as error:  # Playwright raises a bare Exception when its driver dies
            if not self.ledger.entries:
                raise
            log.debug("Run %s broke off after a write.", self.ledger.run_id, exc_info=True)  # it needs a verdict
            return self._ended_by(broke_off(error)), False
        result = result_of(attempt.replay, attempt.stop)
        result.page = attempt.camera.stopped_at
        attempt.camera.keep(self.home, self.ledger.run_id)
        note_site(self.library, attempt.session, self.ledger.run_id, result, by_agent=bool(self.handover.why))
        return result, attempt.was_cancelled

    async def _attempt(self) -> Attempt:
        browser, row = await self.browser(self.job.settings.browser), self.row
        if row:
            await row.prepare(browser)
        async with Attempt.begin(browser, self.job, self.home, self.ledger) as attempt:
            self._latest = attempt
            if row:
                await row.watch(attempt)
            elif self.job.settings.is_batch_row and self.job.settings.policy == "send":
                from wellworn.engine.running.html_proofs import HtmlFirst  # other runs need not wait for its imports

                attempt.session.prove_with(HtmlFirst(attempt.session, attempt.context))
            if self.resumption:
                await attempt.go_on_with(self.resumption)
            else:
                await replay_or_hand_over(attempt, self.handover)
            if row:
                await row.look_back()
        if row and not (self.handover.why or attempt.was_cancelled):
            await row.learn(result_of(attempt.replay, attempt.stop))
        return attempt

    def _may_be_the_sessions_fault(self, result: Result) -> bool:
        """A site may keep the last run's filter in the session, and then no longer offer to add that filter."""
        attempt, job = self._latest, self.job
        if attempt is None or attempt.stop is None or result.cause != "no_match" or self.handover.why:
            return False
        if result.writes or attempt.replay.possible_writes or attempt.session.guard.carrier:
            return False
        is_fixed_step = isinstance(attempt.stop.part, Step) and not names_in(attempt.stop.part)
        has_old_session = not (attempt.has_signed_in or job.signs_in_anew or job.settings.browser.cdp)
        return is_fixed_step and has_old_session and bool(job.workflow.login_steps)

    def _ended_by(self, stop: RunStopped) -> Result:
        return from_ledger(self.job.workflow, self.ledger.entries, stop)

    def _own_up_to_a_carrier(self, result: Result) -> None:
        if result.status == "failed" and self._latest and (carrier := self._latest.session.guard.carrier):
            result.retryable = False
            result.reason += f" (The site got this run's values in {carrier}, which is not listed as a write.)"
