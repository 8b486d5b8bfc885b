"""Takes in each stop of a run that is taken over: where it is, what it is about, and whether the agent may go on."""

from collections.abc import Callable
from dataclasses import dataclass

from wellworn.core.run_errors import RunStopped, TargetAbsent
from wellworn.core.workflow.model import Check, Step
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.due_writes import DueWrites
from wellworn.engine.running.fallback.progress import Progress
from wellworn.engine.running.fallback.unread_proofs import can_move, unread_check
from wellworn.replayer.blocks import Block


@dataclass
class Stops:
    attempt: Attempt
    writes: DueWrites
    latest: RunStopped
    progress: Progress  # of the block that the run has stopped in
    is_in_login: bool = False
    unread: Check | None = None  # the check of the next write's proof that the run has stopped at
    _blocked: int = 0  # how many requests the guard had blocked when the workflow last went on

    async def take_in(self, stop: RunStopped, progress_in: Callable[[Block], Progress]) -> str | None:
        """Returns why the agent may not go on from this stop, or None."""
        session, replay = self.attempt.session, self.attempt.replay
        self.latest, self.unread = stop, None
        await session.writer.baselines.drop()
        if obstacle := self._obstacle():
            return obstacle
        self.is_in_login = stop.part is not None and (self.attempt.job.file.place_of(stop.part) or [""])[0] == "login"
        if self.is_in_login:
            return await self._begin_login_again(progress_in)
        block = replay.blocks[-1]
        self.progress = progress_in(block)
        step = block.steps[block.at] if block.at < len(block.steps) else None
        if step and step.irreversible and not self.progress.has_written(block.at, session):
            self.unread = await unread_check(self.proof_of(step), stop, session)
        self.progress.note_stop(stop, has_led_on=self._has_led_on(step))
        if self.progress.has_written(self.progress.position, session):
            return "the step that stopped has made its write."
        if self.unread and not can_move(self.unread):
            return "the workflow's proof cannot be read, and it counts no records that another list could show."
        return await self._watch_next_write()

    def go_on_from(self, position: int) -> None:
        self.progress.position, self._blocked = position, len(self.attempt.session.guard.blocked)

    def due_write(self) -> Step:
        return next(step for step in self.progress.steps[self.progress.position :] if step.irreversible)

    def proof_of(self, write: Step) -> list[Check]:
        """Of a write in the innermost block."""
        is_last_round = self.attempt.replay.blocks[-1].is_last_round
        return self.attempt.session.plan.of_step(write).proof_in(is_last_round=is_last_round)

    def _obstacle(self) -> str | None:
        workflow, entries = self.attempt.job.workflow, self.attempt.session.log.entries
        if self.latest.cause != "changed" or any(one.state == "sent" and one.write is not None for one in entries):
            return "the site has not changed, or a write is in doubt."
        if any(not step.sends for step in workflow.writes):
            return "the guard cannot see one of this workflow's writes, so it could not stop a repeat."
        if workflow.other_logins:
            return "the workflow signs in to several sites, and each one's secrets must stay there."
        return None

    def _has_led_on(self, step: Step | None) -> bool:
        """Whether the step's action was performed, with nothing blocked. An earlier round may have left `acted`."""
        session = self.attempt.session
        if self.unread or (isinstance(self.latest, TargetAbsent) and self.progress.block.owner):
            return False
        return step is not None and session.actions.acted is step and len(session.guard.blocked) == self._blocked

    async def _begin_login_again(self, progress_in: Callable[[Block], Progress]) -> str | None:
        """The repair needs the whole login, also where its first page still fits."""
        session, replay = self.attempt.session, self.attempt.replay
        await replay.leave_blocks()
        self.progress = progress_in(replay.blocks[0])
        first, login = session.workflow.steps[0], session.workflow.login
        for address in filter(None, (first.open, login.at if login else None, "/")):
            await session.perform(Step(open=address))
            if await session.finder.is_signed_out():
                return None
        return "the login's first page did not show again."

    async def _watch_next_write(self) -> str | None:
        left = self.progress.steps[self.progress.position :]
        try:
            await self.writes.watch(self.proof_of(self.due_write()) if any(one.irreversible for one in left) else [])
        except RunStopped as stop:
            return f"the write could not be proved. {stop.message}"
        return None
