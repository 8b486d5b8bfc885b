"""One row under `--direct`. It goes direct where that is earned, and otherwise the browser's run of it is a lesson."""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from wellworn.core.result import Result
from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow.model import Step
from wellworn.engine.attempt import Attempt
from wellworn.engine.direct.standing import StandingFile
from wellworn.engine.direct.warm_site import WarmSite
from wellworn.engine.job import Job
from wellworn.library.runs.history import Run, RunLedger, Runs
from wellworn.replayer.direct.constraints import UnfamiliarRow
from wellworn.replayer.direct.obstacles import obstacles
from wellworn.replayer.direct.pace import pace_of
from wellworn.replayer.direct.pages import DirectPages
from wellworn.replayer.direct.prediction import Prediction
from wellworn.replayer.direct.recipe import Recipes
from wellworn.replayer.direct.replay import DirectReplay
from wellworn.replayer.direct.tab import Manners
from wellworn.replayer.direct.tape import Tape
from wellworn.replayer.verdict import result_of

ROUTINE_CHECK = "A row now and then goes through the browser, to check the direct ones."
log = logging.getLogger("wellworn")


class DirectRows:
    """An engine's. It stays warm for one site and account at a time."""

    def __init__(self, home: Path, runs: Runs) -> None:
        self._home, self._runs = home, runs
        self._warm: WarmSite | None = None
        self._obstacles: tuple[str, list[str]] = "", []  # of the latest workflow, by its text

    async def row(self, job: Job, run: Run) -> "DirectRow":
        account, browsing = job.login_key, job.settings.browser.after(job.workflow.browser)
        if self._warm is None or self._warm.identity != (account, browsing):
            await self.close()
            self._warm = WarmSite(self._home, job.workflow.site, account, browsing)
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
        self._tape: Tape | None = None
        self.why_browser = obstacle or self._standing.why_not_earned() or self._why_checked(runs)

    def _why_checked(self, runs: Runs) -> str | None:
        standing = self._standing
        if standing.is_check_due:
            return "The last direct write did not succeed."
        if standing.is_old or runs.count_after(standing.checked_run, self._run.digest) > standing.check_after:
            return ROUTINE_CHECK
        return None

    async def go_direct(self, ledger: RunLedger) -> tuple[Result, bool] | None:
        """The result, and whether the run was cancelled. None leaves the row to the browser: nothing was sent."""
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
            stop, was_cancelled = RunStopped("interrupted", "The run was interrupted."), True
        except Exception as error:  # a write must have its verdict, and any other row its chance in the browser
            log.debug("Run %s broke off.", self._run.id, exc_info=True)
            stop = RunStopped("interrupted", f"The direct run broke off: {type(error).__name__}: {error}")
        if stop and stop.cause == "login":
            self._warm.drop_cookies()
        else:
            self._warm.save_cookies()
        if stop and not (ledger.entries or was_cancelled):
            self.why_browser = stop.message
            return None
        return self._result_of(replay, stop), was_cancelled

    def _direct_replay(self, ledger: RunLedger) -> DirectReplay:
        job, standing = self._job, self._standing
        client = self._warm.client(job.settings.patience, standing.headers)
        manners = Manners(standing.headers, standing.hidden_kinds)
        pages = DirectPages(client, client.send, client.send, manners, Recipes(standing.recipes), self._warm.left_open)
        replay = DirectReplay(job.file, {**job.params, **job.secrets}, pages, ledger, job.settings)
        pages.before_write = lambda: self._refuse_if_unfamiliar(replay)
        return replay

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

    async def watch(self, attempt: Attempt) -> None:
        """Before the browser's first step."""
        await self._warm.hand_to(attempt.context)
        if not self._can_learn:
            return
        tape, session = Tape(), attempt.session
        self._tape = session.guard.witness = tape
        session.guard.sender.client.on_exchange = tape.keep_exchange

        async def look(step: Step) -> None:
            if not step.open:
                await tape.look_at(session.finder)

        attempt.before_step = look

    async def look_back(self, attempt: Attempt) -> None:
        """After the browser's last step, while its pages are open."""
        if self._tape:
            await self._tape.look_at(attempt.session.finder)
            if self._tape.writes:
                await self._tape.look_at((await attempt.session.prover.side.actions()).finder)
            with suppress(PlaywrightError):  # the task is done, and must not fail for this
                await self._warm.take_from(attempt.context)

    async def learn(self, attempt: Attempt, result: Result) -> None:
        if _was_too_fast(result):
            pace_of(self._job.workflow.site).note(429)
        if self._tape is None or self._tape.has_gaps or result.healed:
            return
        try:
            await self._compare(self._tape, attempt, result)
        except Exception:  # the row has its result, whatever became of the lesson
            log.debug("Run %s was no lesson for direct runs.", self._run.id, exc_info=True)

    async def _compare(self, tape: Tape, attempt: Attempt, result: Result) -> None:
        job, hidden = self._job, (self._standing.hidden_kinds | tape.hidden_kinds) - tape.shown_kinds
        values, recipes = {**job.params, **job.secrets}, self._file.read().recipes
        prediction = Prediction(job.file, values, attempt.session, tape, Manners(tape.headers, hidden), recipes)
        direct, sent = await prediction.replay()
        if result.status != "succeeded":
            if sent and not (result.writes or tape.has_login) and result.cause in ("changed", "refused", "no_match"):
                self._bar(f"The page held back a row that its HTML allows: {result.reason}")
            return
        try:
            difference = prediction.difference(direct, sent)
        except UnfamiliarRow:
            return
        if difference:
            if not tape.has_login:  # a login may come back to the page by another address
                self._bar(difference)
            return
        is_proving = not job.workflow.writes or await prediction.proof_can_fail()
        client = self._warm.client(job.settings.patience, tape.headers)
        traits = await direct.traits(self._warm.scripts, client, is_lesson=True)
        with self._file.changing() as standing:
            if standing.is_barred:  # by another worker, meanwhile
                return
            standing.site, standing.headers, standing.hidden_kinds = job.workflow.site, tape.headers, hidden
            standing.recipes = recipes
            standing.familiar.learn(traits, is_new_row=job.request not in standing.rows)
            was_check = self.why_browser == ROUTINE_CHECK
            standing.note_match(job.request, self._run.id, is_proving=is_proving, was_check=was_check)

    def _bar(self, why: str) -> None:
        self.why_browser = self._job.masker.text(why)
        with self._file.changing() as standing:
            standing.site = self._job.workflow.site
            standing.bar(self.why_browser)


def _obstacle_in_options(job: Job) -> str | None:
    if job.settings.policy == "dry run":
        return "A dry run shows what the page itself would send."
    if job.settings.policy == "send natively":
        return "The browser was asked to send the write itself."
    if job.screenshots or job.pause or job.is_gate:
        return "The run was asked to show its pages."
    return None


def _was_too_fast(result: Result) -> bool:
    return any(write.response == 429 for write in result.writes)
