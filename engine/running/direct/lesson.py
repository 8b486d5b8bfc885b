"""Watches a row in the browser, to learn whether similar rows may go direct."""

from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from wellworn.core.result import Result
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.model import Step
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.direct.standing import StandingFile
from wellworn.engine.running.direct.warm_site import WarmSite
from wellworn.replayer.direct.constraints import UnfamiliarRow
from wellworn.replayer.direct.prediction import Predicted, Prediction
from wellworn.replayer.direct.tape import Tape


class Lesson:
    """Records the attempt on a tape. Recording starts when the lesson is created."""

    def __init__(self, attempt: Attempt, run: str, warm: WarmSite, file: StandingFile) -> None:
        self._attempt, self._job, self._run, self._warm, self._file = attempt, attempt.job, run, warm, file
        self._tape = Tape()
        attempt.session.guard.witness = self._tape
        attempt.session.guard.sender.client.on_exchange = self._tape.keep_exchange
        attempt.before_step = self._look

    async def _look(self, step: Step) -> None:
        if not step.open:
            await self._tape.look_at(self._attempt.session.finder)
        cookies = await self._attempt.context.cookies()
        self._tape.note_step(step, {one["name"]: one["value"] for one in cookies if not one["httpOnly"]})

    async def look_back(self) -> None:
        session = self._attempt.session
        await self._tape.look_at(session.finder)
        with suppress(RunStopped, PlaywrightError):  # the task is done, and must not fail for this
            if any(check.load or check.created for write in session.plan for check in write.proof):
                await self._tape.look_at((await session.prover.side.actions()).finder)
            await self._warm.take_from(self._attempt.context)

    async def learn(self, result: Result, *, surprise: str, is_routine_check: bool) -> str | None:
        """Returns why the row did not match, or None. `surprise` is why the row went to the browser."""
        if result.healed:
            return self._file.note_mismatch(self._job, "A target was healed. Use the repaired workflow.", bars=False)
        if self._tape.gap:
            return self._file.note_mismatch(
                self._job, f"The browser's page {self._tape.gap} could not be saved.", bars=False
            )
        prediction = self._prediction()
        predicted = await prediction.replay()
        try:
            difference = _difference(prediction, predicted, result)
        except UnfamiliarRow as odd:
            return self._file.note_mismatch(self._job, odd.message, bars=False)
        if difference:  # a login may come back to the page by another address
            return self._file.note_mismatch(self._job, difference, bars=not self._tape.has_login)
        if result.status == "succeeded":
            await self._note_match(prediction, predicted, surprise, is_routine_check)
        return None

    async def fits_the_html(self) -> bool:
        """Whether a row that succeeded can be run on its pages' HTML. Nothing is saved."""
        prediction = self._prediction()
        with suppress(UnfamiliarRow):
            return not prediction.difference(await prediction.replay())
        return True

    def _prediction(self) -> Prediction:
        job, standing = self._job, self._file.read()
        standing.note_pages(self._tape)
        session, tape = self._attempt.session, self._tape
        return Prediction(job.file, job.values, session, tape, standing.manners, standing.recipes, standing.clicks)

    async def _note_match(self, prediction: Prediction, predicted: Predicted, surprise: str, was_check: bool) -> None:
        job, scripts = self._job, self._warm.scripts
        is_proving = not job.workflow.writes or not await prediction.proof_held_before()
        client = self._warm.client(job.settings.patience, self._tape.headers)
        traits = await predicted.replay.traits(scripts, client, is_lesson=True)
        with self._file.changing() as standing:
            if standing.is_barred or scripts.may_be_newer:  # another worker barred it, or the scripts changed
                return
            standing.site, standing.recipes, standing.clicks = job.workflow.site, prediction.recipes, prediction.clicks
            standing.last_surprise = job.masker.text(surprise)
            standing.leads_on |= predicted.leads_on
            standing.note_pages(self._tape)
            standing.familiar.learn(traits, is_new_row=job.request not in standing.rows)
            standing.note_match(job.request, self._run, is_proving=is_proving, was_check=was_check)


def _difference(prediction: Prediction, predicted: Predicted, result: Result) -> str | None:
    if result.status == "succeeded":
        return prediction.difference(predicted)
    if len(predicted.sent) > len(result.writes) and result.cause in ("changed", "refused", "no_match"):
        return f"The page did not send a row, although its HTML allows the values: {result.reason}"
    return prediction.difference_of_writes(predicted)
