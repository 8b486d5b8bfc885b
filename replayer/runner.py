"""Runs a workflow's steps in order. The session does the acting, checking and guarding."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import pairwise

from wellworn.core.result import StepRecord
from wellworn.core.run_errors import Rehearsed, RunStopped, SignedOut, TargetAbsent
from wellworn.core.workflow import template
from wellworn.core.workflow.left_out import left_out
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.step_kinds import ForEach, kind_of_step
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.replayer.blocks import Block, Loop
from wellworn.replayer.items import Item, Round, rounds_due
from wellworn.replayer.login import MOST_LOGINS, SignIn
from wellworn.replayer.page.finder import FIRST_LOOK_S
from wellworn.replayer.resuming.landing import Landing
from wellworn.replayer.resuming.point import ResumePoint
from wellworn.replayer.resuming.position import Level
from wellworn.replayer.session import Session
from wellworn.replayer.staying.stay import NeedsFreshPage, Stay
from wellworn.replayer.writes.proof import ProofContext

LOOK_AHEAD = 15  # steps before a write at which its baseline is begun


@dataclass
class Hooks:
    before_login: Callable[[], Awaitable[None]]
    after_login: Callable[[], Awaitable[None]]
    before_step: Callable[[Step], Awaitable[None]]
    after_step: Callable[[StepRecord], Awaitable[None]]
    trusts_session: Callable[[], bool] = lambda: True
    on_guest_page: Callable[[], None] = lambda: None


class Runner:
    def __init__(self, session: Session, file: WorkflowFile, hooks: Hooks) -> None:
        self.session = session
        self.file = file
        self.records: list[StepRecord] = []
        self.blocks = [Block(session.workflow.steps, session.workflow.steps)]  # from the outside in
        self.mended: dict[int, list[Step]] = {}  # the steps to do in place of a block's own, by the `id` of those
        self.after_block: Callable[[Block], Awaitable[None]] | None = None  # after each round, and each side
        self.possible_writes: list[Step] = []  # the steps with `may_write` that were done
        self._hooks = hooks
        self._started = time.monotonic()
        self._sign_in = SignIn(
            session, self._do, hooks.before_login, hooks.after_login, hooks.trusts_session, hooks.on_guest_page
        )

    @property
    def at(self) -> int:
        """The index of the current top-level step. It is after the last step for `final`."""
        return self.blocks[0].at

    async def run(self) -> None:
        """Returns if every step and check passed, and raises RunStopped otherwise."""
        try:
            await self.start()
        finally:
            await self.leave_blocks()

    async def start(self) -> None:
        """Like `run`, but a stop leaves `blocks` as they are, for `go_on`. Call `leave_blocks` in the end."""
        stay = Stay.of(self.session)
        if stay and (start := await stay.enter()):
            await self._run_on_old_page(stay, start)
        else:
            await self._run_on_fresh_page()
        if stay:
            await stay.leave()

    async def _run_on_old_page(self, stay: Stay, start: int) -> None:
        try:
            await self.session.finder.verify(self.session.workflow.steps[start - 1].after, FIRST_LOOK_S)
            await self.go_on(start)
        except RunStopped as stop:
            stay.note_setback()
            if self.session.log.entries or self.session.guard.carrier or stop.cause == "interrupted":
                raise
            raise NeedsFreshPage(stop) from None

    async def _run_on_fresh_page(self) -> None:
        after_opening = 1 if self.session.workflow.steps[0].open else 0
        await self._enter()
        restarts = 0  # a proof's page may ask for a login that the task's pages do not
        while True:
            try:
                return await self.go_on(after_opening)
            except (SignedOut, TargetAbsent) as stop:
                if self._may_have_written() or max(self._sign_in.most, restarts) >= MOST_LOGINS:
                    raise
                if isinstance(stop, TargetAbsent) and not await self._sign_in.open_if_only_a_guest():
                    raise
                restarts += 1
                await self._start_again()

    def _may_have_written(self) -> bool:
        """What a page sends while it is only opened, it sends again after any login."""
        session, acted = self.session, self.session.actions.acted
        is_at_the_start = len(self.blocks) == 1 and self.at <= 1
        has_only_opened = is_at_the_start and (acted is None or acted.open is not None)
        return bool(session.log.entries or self.possible_writes or (session.guard.carrier and not has_only_opened))

    async def go_on(self, start: int) -> None:
        """Does the innermost block from index `start`, then all that follows it, and then the final checks."""
        self.blocks[-1].at = start
        while len(self.blocks) > 1:
            await self._finish_block()
            self.blocks[-1].at += 1
        await self._do_rest(self.blocks[0])
        await self._check_final()

    async def leave_blocks(self) -> None:
        while len(self.blocks) > 1:
            await self._leave_block()

    async def resume(self, point: ResumePoint) -> None:
        """Does what a partial run has left undone. The session's log has that run's writes."""
        session, levels = self.session, point.position.levels
        await self.sign_in()
        session.values.update(point.values)
        try:
            for outer, inner in pairwise(levels):
                await self._return_into(outer, inner.steps)
            session.values.ids = dict(point.ids)
            if point.landing:
                await self._reopen(point.landing)
            await self.go_on(levels[-1].at + 1)
        finally:
            await self.leave_blocks()

    async def _return_into(self, level: Level, steps: list[Step]) -> None:
        """Enters the round or the side that the run was in."""
        step, loop = level.step, None
        self.blocks[-1].at = level.at
        if isinstance(each := kind_of_step(step), ForEach):
            turn = AsyncExitStack()
            rounds = (await self._rounds(each, turn))[level.round :]
            loop = Loop(each.name, rounds, None, turn, rounds_begun=level.round)
        else:
            self.session.sides.append((step, "then" if steps is step.then else "else"))
        self._begin_block(steps, step, loop)

    async def _reopen(self, landing: Landing) -> None:
        try:
            await landing.reopen(self.session.finder)
        except SignedOut:  # the first page may be open to guests
            await self._sign_in.if_asked()
            await landing.reopen(self.session.finder)

    async def sign_in(self) -> None:
        """Opens the first page, signed in."""
        await self._sign_in.to_other_sites()
        first = self.session.workflow.steps[0]
        # The first step's checks are about the page after the login.
        opening = first.model_copy(update={"after": []}) if first.open else Step(open="/")
        await self._record(first, opening, is_last_round=True)
        await self._sign_in.after_opening(opening)

    async def _enter(self) -> None:
        self.blocks[0].at = 0
        await self.sign_in()
        first = self.session.workflow.steps[0]
        if first.open:
            await self.session.finder.verify(first.after)

    async def _start_again(self) -> None:
        await self.leave_blocks()
        await self.session.writer.baselines.drop()
        self.session.sides.clear()
        self.session.items_done_before = 0
        await self._sign_in.if_asked()
        await self.session.finder.tabs.switch(1)
        await self._enter()

    async def _do_rest(self, block: Block) -> None:
        session, is_last_round = self.session, block.is_last_round
        while block.at < len(block.steps):
            if write := _coming_write(block.steps[block.at : block.at + LOOK_AHEAD]):
                session.writer.look_ahead(session.plan.of_step(write).proof_in(is_last_round=is_last_round))
            await self._do(block.steps[block.at])
            block.at += 1

    async def _do(self, step: Step) -> bool:
        """Does one step of the innermost block, with the steps inside it. False if it was skipped."""
        kind = kind_of_step(step)
        if isinstance(kind, ForEach):
            await self._loop(step, kind)
            return True
        was_done = await self._record(step, step, is_last_round=self.blocks[-1].is_last_round)
        if step.if_:
            self._begin_block(step.blocks[self.session.sides[-1][1]], step)
            await self._finish_block()
        return was_done

    async def _loop(self, step: Step, each: ForEach) -> None:
        async with AsyncExitStack() as turn:
            try:
                rounds = await self._rounds(each, turn)
            except RunStopped as stop:
                stop.part = step
                raise
            if not rounds:
                return
            self._begin_block(step.steps, step, Loop(each.name, rounds, self.session.log.loop_item, turn.pop_all()))
        await self._finish_block()

    async def _rounds(self, each: ForEach, turn: AsyncExitStack) -> list[Round]:
        session = self.session
        given = session.values[each.items]
        items: Sequence[Item] = [given] if isinstance(given, str) else given
        if not (each.once_per and session.settings.remembers_items):
            return [Round(item) for item in items]
        ledger = session.log.ledger
        await turn.enter_async_context(ledger.turn(f"items of {session.workflow.name} on {session.workflow.site}"))
        rounds = rounds_due(each, items, session.values, ledger.earlier_items())
        session.items_done_before += len(items) - len(rounds)
        return rounds

    def _begin_block(self, written: list[Step], owner: Step | None, loop: Loop | None = None) -> None:
        """With a loop, begins its next round."""
        session, is_last_round = self.session, self.blocks[-1].is_last_round
        if loop:
            this = loop.rounds_left.pop(0)
            loop.rounds_begun += 1
            session.values.set_item(loop.name, this.item)
            session.log.loop_item = this.key or loop.outer_item
            is_last_round &= not loop.rounds_left
        steps = self.mended.get(id(written), written)
        self.blocks.append(Block(written, steps, owner, is_last_round, len(session.log.entries), loop))

    async def _finish_block(self) -> None:
        """Does the rest of the innermost block, and the further rounds of its loop."""
        while True:
            block = self.blocks[-1]
            await self._do_rest(block)
            if self.after_block:
                await self.after_block(block)
            if not (block.loop and block.loop.rounds_left):
                return await self._leave_block()
            self.blocks.pop()
            self._begin_block(block.written, block.owner, block.loop)

    async def _leave_block(self) -> None:
        if loop := self.blocks.pop().loop:
            self.session.log.loop_item = loop.outer_item
            await loop.turn.aclose()

    async def _record(self, written: Step, step: Step, *, is_last_round: bool) -> bool:
        """Performs `step`, and records it at the line of `written`."""
        await self._hooks.before_step(step)
        self.session.log.rounds = [block.loop.rounds_begun - 1 for block in self.blocks if block.loop]
        begun = time.monotonic()
        record = StepRecord(line=self.file.line_of(written), step=self.spelled(step), started=begun - self._started)
        self.records.append(record)
        acted_before = self.session.actions.acted
        try:
            was_done = await self.session.perform(step, is_last_round=is_last_round)
            record.outcome = "done" if was_done else "skipped"
            return was_done
        except RunStopped as stop:
            if isinstance(stop, Rehearsed):
                record.outcome = "held"
            if not (stop.part and self.file.place_of(stop.part)):
                stop.part = written
            raise
        finally:
            if step.may_write and self.session.actions.acted is not acted_before:
                self.possible_writes.append(step)
            record.seconds = time.monotonic() - begun
            await self._hooks.after_step(record)

    def spelled(self, step: Step) -> str:
        values = self.session.values
        words = []
        for part in template.parse(str(step)):
            if isinstance(part, str):
                words.append(part)
            elif part.name in left_out(self.session.workflow, values):
                words.append("nothing")
            elif part.name in values and part.name not in self.session.workflow.secrets:
                words.append(template.convert(part, values))
            else:
                words.append("…")
        return "".join(words)

    async def _check_final(self) -> None:
        workflow = self.session.workflow
        if not self.session.writer.recovery:  # otherwise the page that these checks need did not load
            await self.session.finder.verify([check for check in workflow.final if not check.is_proof], at_rest=True)
        if not workflow.writes:  # otherwise the last write's proof has done the rest
            await self._check_task_without_write()

    async def _check_task_without_write(self) -> None:
        session, workflow = self.session, self.session.workflow
        await session.finder.rest()
        session.finder.tabs.raise_surprise()
        for request in session.guard.blocked:
            if origin(request.url) == origin(workflow.site):
                message = f"The page tried to send {request}, which the workflow does not know. It was blocked."
                raise RunStopped("changed", message)
        stored = [check for check in workflow.final if check.is_proof]
        here = ProofContext(session.finder.tabs.url)
        if stored and (doubt := await session.prover.poll(stored, here, session.settings.patience)):
            stop = RunStopped("changed", f"The final check does not hold: {doubt}.")
            stop.part = stored[0] if len(stored) == 1 else None
            raise stop


def _coming_write(steps: list[Step]) -> Step | None:
    """The write that the first of these steps leads up to, with no loop, branch or function between."""
    for step in steps:
        if step.irreversible:
            return None if step is steps[0] else step
        if step.each or step.if_ or step.call:
            return None
    return None
