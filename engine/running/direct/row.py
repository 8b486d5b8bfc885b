"""One row under `--direct`. It goes direct if that is earned. Otherwise it runs in the browser, as a lesson."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from wellworn.core.errors import BadInput
from wellworn.core.result import Result, StepRecord
from wellworn.core.run_errors import RunStopped, interrupted
from wellworn.core.workflow.model import Step
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.direct.bare_lesson import BareLesson
from wellworn.engine.running.direct.bare_row import BareRow
from wellworn.engine.running.direct.html_row import HtmlRow
from wellworn.engine.running.direct.lesson import Lesson
from wellworn.engine.running.direct.standing import StandingFile
from wellworn.engine.running.direct.warm_site import WarmSite
from wellworn.engine.running.direct.ways import Obstacles, obstacle_in_options
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.library.runs.history import Run, Runs
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.runner import Runner
from wellworn.replayer.verdict import result_of
from wellworn.replayer.writes.ledger import RunLedger

log = logging.getLogger("wellworn")
Outcome = tuple[Result, bool]  # true if the run was cancelled
Resume = Callable[[Resumption], Awaitable[Outcome]]


class _NotConfirmed(RunStopped):
    """The write was declined. The row does not go to the browser, which would only ask again."""


class DirectRows:
    """Makes one engine's direct rows. It keeps cookies and connections for one site and account at a time."""

    def __init__(self, home: Path, runs: Runs) -> None:
        self._home, self._runs = home, runs
        self._warm: WarmSite | None = None
        self._obstacles: dict[str, Obstacles] = {}  # of the latest workflow, by its text

    async def row(self, job: Job, run: Run) -> "DirectRow":
        account, browsing = job.login_key, job.settings.browser.after(job.workflow.browser)
        if self._warm is None or self._warm.identity != (account, browsing):
            await self.close()
            self._warm = WarmSite(job.saved_login(self._home), job.workflow.site, browsing)
        if job.file.text not in self._obstacles:
            self._obstacles = {job.file.text: Obstacles.of(job.workflow)}
        setting = repr([job.workflow.site, account, browsing.locale, browsing.timezone, browsing.viewport])
        file = StandingFile(self._home, job.file.text, setting)
        return DirectRow(job, run, self._runs, self._warm, file, self._obstacles[job.file.text])

    async def close(self) -> None:
        warm, self._warm = self._warm, None
        if warm:
            await warm.close()


class DirectRow:
    def __init__(
        self, job: Job, run: Run, runs: Runs, warm: WarmSite, file: StandingFile, obstacles: Obstacles
    ) -> None:
        self._job, self._run, self._runs, self._warm, self._file = job, run, runs, warm, file
        self._standing, self._obstacles = file.read(), obstacles
        obstacle = obstacle_in_options(job) or obstacles.first
        self._can_learn = not (obstacle or self._standing.is_barred)
        self._lesson: Lesson | None = None
        self._bare_lesson: BareLesson | None = None
        self._surprise = ""
        self._is_routine_check = False
        self.why_browser = obstacle or self._standing.why_not_earned() or self._why_checked(runs)

    def _why_checked(self, runs: Runs) -> str | None:
        standing = self._standing
        if standing.is_check_due:
            return f"The last direct {'write did not succeed' if standing.setbacks else 'row needed the browser'}."
        if standing.is_old or runs.count_after(standing.checked_run, self._run.digest) > standing.check_after:
            self._is_routine_check = True
            return "Some rows go through the browser now and then, to check the direct rows."
        return None

    async def go_direct(self, ledger: RunLedger, resume: Resume) -> Outcome | None:
        """None means that nothing was sent: use the browser. `resume` does the rest of a row that stops half way."""
        if self.why_browser:
            return None
        if self._standing.bare and not BareRow.has_recipe(self._job, self._standing):
            self.why_browser = self._surprise = "No row with these blank values and ticks has been in the browser."
            return None
        way = (BareRow if self._standing.bare else HtmlRow)(
            self._job, self._standing, self._warm, ledger, self._confirm
        )
        stop, was_cancelled = None, False
        try:
            await way.run()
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
        if stop and not was_cancelled and (resumption := self._rest_for_the_browser(ledger)):
            return await self._finish_in_the_browser(way.runner, stop, resume(resumption))
        return self._result_of(way.runner, stop), was_cancelled

    def _rest_for_the_browser(self, ledger: RunLedger) -> Resumption | None:
        """None if the site has refused a write, or one is in doubt."""
        if ledger.entries and all(entry.state == "proved" for entry in ledger.entries):
            with suppress(BadInput, OSError):  # the row stays partial
                return Resumption.of(self._runs.get(self._run.id), self._job, self._runs)
        return None

    async def _finish_in_the_browser(self, runner: Runner, stop: RunStopped, rest: Awaitable[Outcome]) -> Outcome:
        """The row is no lesson, so the next one goes through the browser and may teach what was unfamiliar."""
        self._can_learn = False
        done = [record for record in runner.records if record.outcome == "done"]
        self._tell(done)
        result, was_cancelled = await rest
        result.why_browser, result.steps = stop.message, [*done, *result.steps]
        with self._file.changing() as standing:
            standing.is_check_due = True
            if result.status != "succeeded" and not was_cancelled:
                standing.note_setback()
        return result, was_cancelled

    def _tell(self, records: list[StepRecord]) -> None:
        for record in records:
            record.step = self._job.masker.text(record.step)
            self._job.on_step(record)

    def _confirm(self, write: Step) -> None:
        if not self._job.may_write(write):
            raise _NotConfirmed("interrupted", "The write was not confirmed.")

    def _result_of(self, runner: Runner, stop: RunStopped | None) -> Result:
        result = result_of(runner, stop)
        result.way, result.fallback_required = "direct", False
        self._tell(result.steps)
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
        standing, obstacles, means = self._standing, self._obstacles, (attempt, self._run.id, self._warm, self._file)
        may_be_html = self._can_learn and not (obstacles.on_html or standing.bare)
        may_be_bare = self._can_learn and not obstacles.on_data and bool(standing.bare or not standing.rows)
        self._lesson = Lesson(*means) if may_be_html else None
        self._bare_lesson = BareLesson(*means) if may_be_bare else None

    async def look_back(self) -> None:
        """Call it after the browser's last step, while the pages are still open."""
        for lesson in (self._lesson, self._bare_lesson):
            if lesson:
                await lesson.look_back()

    async def learn(self, result: Result) -> None:
        try:
            if lesson := await self._lesson_for(result):
                found = await lesson.learn(result, surprise=self._surprise, is_routine_check=self._is_routine_check)
                self.why_browser = found or self.why_browser
        except Exception as error:  # the row keeps its result, even if the lesson fails
            self.why_browser = f"The row could not be predicted: {type(error).__name__}: {error}"
            log.debug("Run %s was no lesson for direct runs.", self._run.id, exc_info=True)

    async def _lesson_for(self, result: Result) -> Lesson | BareLesson | None:
        """Where both ways are open, the first row decides. HTML comes first, since it shows the form's own rules."""
        html, bare = self._lesson, self._bare_lesson
        if not (html and bare):
            return html or bare
        if result.status != "succeeded":
            return None
        return bare if bare.has_a_scripts_write and not await html.fits_the_html() else html


def _was_too_fast(result: Result) -> bool:
    return any(write.response == 429 for write in result.writes)
