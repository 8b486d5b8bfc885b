"""One row under `--direct`. It goes direct if that is earned. Otherwise it runs in the browser, as a lesson."""

import asyncio
import logging
from pathlib import Path

from wellworn.core.result import Result
from wellworn.core.run_errors import NeedsBrowser, RunStopped, interrupted
from wellworn.core.workflow.model import Step
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.direct.lesson import Lesson
from wellworn.engine.running.direct.standing import StandingFile
from wellworn.engine.running.direct.warm_site import WarmSite
from wellworn.library.runs.history import Run, Runs
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.obstacles import obstacles
from wellworn.replayer.direct.pace import pace_of
from wellworn.replayer.direct.pages import DirectPages
from wellworn.replayer.direct.recipe import Recipes
from wellworn.replayer.direct.replay import DirectReplay
from wellworn.replayer.direct.scripts import has_familiar_scripts
from wellworn.replayer.verdict import result_of
from wellworn.replayer.writes.ledger import RunLedger

log = logging.getLogger("wellworn")


class _NotConfirmed(RunStopped):
    """The write was declined. The row does not go to the browser, which would only ask again."""


class DirectRows:
    """Makes one engine's direct rows. It keeps cookies and connections for one site and account at a time."""

    def __init__(self, home: Path, runs: Runs) -> None:
        self._home, self._runs = home, runs
        self._warm: WarmSite | None = None
        self._obstacles: tuple[str, list[str]] = "", []  # of the latest workflow, by its text

    async def row(self, job: Job, run: Run) -> "DirectRow":
        account, browsing = job.login_key, job.settings.browser.after(job.workflow.browser)
        if self._warm is None or self._warm.identity != (account, browsing):
            await self.close()
            self._warm = WarmSite(job.saved_login(self._home), job.workflow.site, browsing)
        if self._obstacles[0] != job.file.text:
            self._obstacles = job.file.text, obstacles(job.workflow)
        setting = repr([job.workflow.site, account, browsing.locale, browsing.timezone, browsing.viewport])
        obstacle = _obstacle_in_options(job) or next(iter(self._obstacles[1]), None)
        return DirectRow(job, run, self._runs, self._warm, StandingFile(self._home, job.file.text, setting), obstacle)

    async def close(self) -> None:
        warm, self._warm = self._warm, None
        if warm:
            await warm.close()


class DirectRow:
    def __init__(
        self, job: Job, run: Run, runs: Runs, warm: WarmSite, file: StandingFile, obstacle: str | None
    ) -> None:
        self._job, self._run, self._warm, self._file = job, run, warm, file
        self._standing = file.read()
        self._can_learn = not (obstacle or self._standing.is_barred)
        self._lesson: Lesson | None = None
        self._surprise = ""
        self._is_routine_check = False
        self.why_browser = obstacle or self._standing.why_not_earned() or self._why_checked(runs)

    def _why_checked(self, runs: Runs) -> str | None:
        standing = self._standing
        if standing.is_check_due:
            return "The last direct write did not succeed."
        if standing.is_old or runs.count_after(standing.checked_run, self._run.digest) > standing.check_after:
            self._is_routine_check = True
            return "Some rows go through the browser now and then, to check the direct rows."
        return None

    async def go_direct(self, ledger: RunLedger) -> tuple[Result, bool] | None:
        """Returns the result, and whether the run was cancelled. None means that nothing was sent: use the browser."""
        if self.why_browser:
            await pace_of(self._job.workflow.site).wait()
            return None
        replay, stop, was_cancelled = self._direct_replay(ledger), None, False
        try:
            await replay.run()
            if not ledger.entries:
                await self._refuse_if_unfamiliar(replay)
        except RunStopped as stopped:
            stop = stopped
        except asyncio.CancelledError:
            stop, was_cancelled = interrupted(), True
        except Exception as error:  # a write needs a verdict, and any other row is tried in the browser
            log.debug("Run %s broke off.", self._run.id, exc_info=True)
            stop = RunStopped("interrupted", f"The direct run broke off: {type(error).__name__}: {error}")
        if stop and stop.cause == "login":
            self._warm.drop_cookies()
        else:
            self._warm.keep_cookies()
        if stop and not (ledger.entries or was_cancelled or isinstance(stop, _NotConfirmed)):
            self.why_browser = self._surprise = stop.message
            return None
        return self._result_of(replay, stop), was_cancelled

    def _direct_replay(self, ledger: RunLedger) -> DirectReplay:
        job, standing = self._job, self._standing
        client = self._warm.client(job.settings.patience, standing.headers)
        pages = DirectPages(
            client, client.send, client.send, standing.manners, Recipes(standing.recipes), self._warm.left_open
        )
        replay = DirectReplay(job.file, job.values, pages, ledger, job.settings)

        async def check_before_write(write: Step) -> None:
            await self._refuse_if_unfamiliar(replay)
            if not job.may_write(write):
                raise _NotConfirmed("interrupted", "The write was not confirmed.")

        pages.check_before_write = check_before_write
        if any(check.none for write in replay.session.plan for check in write.proof):
            pages.check_page_of_proof = self._refuse_if_another_page
        return replay

    def _refuse_if_another_page(self, document: Document) -> None:
        """Stops if the proof's page has unknown scripts.

        A "One moment" page that loads the list lacks the record too.
        """
        if not has_familiar_scripts(document, self._standing.familiar):
            raise RunStopped("unreachable", f"{document.reply.url} has different scripts than the list had before.")

    async def _refuse_if_unfamiliar(self, replay: DirectReplay) -> None:
        traits = await replay.traits(self._warm.scripts, replay.pages.own_client)
        if why := self._standing.familiar.why_not(traits):
            raise NeedsBrowser(why)

    def _result_of(self, replay: DirectReplay, stop: RunStopped | None) -> Result:
        job, result = self._job, result_of(replay.runner, stop)
        result.way, result.fallback_required = "direct", False
        for record in result.steps:
            record.step = job.masker.text(record.step)
            job.on_step(record)
        if result.status == "succeeded":
            if self._standing.setbacks:
                with self._file.changing() as standing:
                    standing.setbacks = 0
        elif not (result.cause == "interrupted" or _was_too_fast(result)):
            with self._file.changing() as standing:
                standing.note_setback()
        return result

    async def prepare(self, browser: GuardedBrowser) -> None:
        """Drops the browser's context if the site's scripts may have changed, so that a lesson runs current scripts."""
        if self._can_learn and self._warm.scripts.may_be_newer:
            self._warm.scripts.may_be_newer = False
            async with browser.turn:
                await browser.cool()

    async def watch(self, attempt: Attempt) -> None:
        """Starts the lesson. Call it before the browser's first step."""
        await self._warm.hand_to(attempt.context)
        self._lesson = Lesson(attempt, self._run.id, self._warm, self._file) if self._can_learn else None

    async def look_back(self) -> None:
        """Call it after the browser's last step, while the pages are still open."""
        if self._lesson:
            await self._lesson.look_back()

    async def learn(self, result: Result) -> None:
        if _was_too_fast(result):
            pace_of(self._job.workflow.site).note(429)
        if self._lesson is None:
            return
        try:
            found = await self._lesson.learn(result, surprise=self._surprise, is_routine_check=self._is_routine_check)
            self.why_browser = found or self.why_browser
        except Exception as error:  # the row keeps its result, even if the lesson fails
            self.why_browser = f"The row could not be predicted: {type(error).__name__}: {error}"
            log.debug("Run %s was no lesson for direct runs.", self._run.id, exc_info=True)


def _obstacle_in_options(job: Job) -> str | None:
    if job.settings.policy == "dry run":
        return "A dry run shows what the page itself would send."
    if job.settings.policy == "send natively":
        return "With --native-send or --cdp, the browser sends the write."
    if job.screenshots or job.pause or job.is_gate:
        return "The run was asked to show its pages."
    return None


def _was_too_fast(result: Result) -> bool:
    return any(write.response == 429 for write in result.writes)
