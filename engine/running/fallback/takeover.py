"""The agent continues where a replay stopped. The workflow's guard, ledger and proofs still apply.

The agent may navigate, find a list, and make the next write of the block that it is in. It never supplies a value
or chooses a side: for reads, downloads, loops, branches and functions, it hands back to the workflow's own steps.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from wellworn.agent.browser_tools import BrowserTools
from wellworn.agent.executor import Executor
from wellworn.agent.prompts import TAKING_OVER
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Claim
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.walk import names_in
from wellworn.engine.running.agent_session import GIVE_UP, let_work, on_live_page
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback import briefing
from wellworn.engine.running.fallback.checked_fields import CheckedFields
from wellworn.engine.running.fallback.due_writes import DueWrites
from wellworn.engine.running.fallback.hand_back import check_hand_back
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.running.fallback.list_search import POINT, ListSearch
from wellworn.engine.running.fallback.progress import Progress
from wellworn.engine.running.fallback.repair import Repair
from wellworn.engine.running.fallback.stops import Stops
from wellworn.engine.running.fallback.swaying import refuse_narrowed_list
from wellworn.engine.running.fallback.unread_proofs import can_move, refuse_missing_lists, unread_check

FINISH = (
    "Hand back to the workflow, which does its steps from next_step on, and its final checks.",
    arguments(
        next_step={"type": "integer", "minimum": 1, "description": "Leave it out if no step is left."},
        summary=text("What had changed."),
    ),
)


async def take_over(attempt: Attempt, settings: AgentSettings, stop: RunStopped, handover: Handover) -> None:
    """Returns if the task is done and proved, and raises RunStopped otherwise."""
    writes = DueWrites(attempt)
    stops = Stops(attempt, writes, stop, Progress(attempt.replay.blocks[-1]))
    if obstacle := await stops.take_in(stop, Progress):
        stop.message += f" The agent was not called: {obstacle}"
        raise stop
    handover.why = stop.message
    async with on_live_page(attempt, settings, handover.trace, writes) as (executor, journal):
        repair = Repair(attempt, executor, journal, handover.trace)
        repair.follow(stops.progress)
        takeover = _Takeover(attempt, executor, repair, stops)
        try:
            told = briefing.opening(attempt, stops, await takeover.look_for_unread_list())
            stopped = await let_work(executor, TAKING_OVER, told, takeover.tools(), handover.spent)
        finally:
            attempt.session.revise(attempt.job.workflow)
            await takeover.end_search()
        executor.policy.end_writing()
        writes.credit_extras()
        executor.policy.witness(Claim(is_done=takeover.is_done, summary=stopped or takeover.last_words))
        if takeover.is_done:
            handover.candidate = await repair.write()
            return
    stop = stops.latest
    if words := stopped or takeover.last_words:
        stop.message += f" The agent could not finish. {words}"
    if executor.policy.permissions_lacked:
        stop.message += " A write that the workflow does not know was blocked; --allow-writes allows it."
    raise stop


class _Takeover:
    def __init__(self, attempt: Attempt, executor: Executor, repair: Repair, stops: Stops) -> None:
        self.is_done = False
        self.last_words = ""
        self._attempt, self._executor, self._repair, self._stops = attempt, executor, repair, stops
        self._is_over = self._is_block_done = False
        self._search: ListSearch | None = None
        self._after_search: Callable[[], Awaitable[Outcome]] | None = None  # what the missing list has held up
        workflow, params, writes = attempt.job.workflow, attempt.job.params, stops.writes
        files = [str(params[name]) for name, one in workflow.parameters.items() if one.type == "file" and params[name]]
        self._browser_tools = BrowserTools(
            executor,
            workflow.secrets,
            names_in(workflow.steps),
            files,
            None,
            self._write,
            writes.aim,
            CheckedFields(workflow, attempt.session.values).objection,
            supplied=writes.supplied,
        )
        self._begin_stretch()
        attempt.before_step, attempt.replay.after_block = self._before_step, repair.close

    def tools(self) -> list[Tool]:
        own = [Tool("point", *POINT, self._point), Tool("finish", *FINISH, self._finish)]
        browsing = [replace(tool, call=partial(self._browse, tool)) for tool in self._browser_tools.tools()]
        return [*browsing, *own, Tool("give_up", *GIVE_UP, self._give_up)]

    async def look_for_unread_list(self) -> Check | None:
        """If the run has stopped at a check of its proof, turns to the tab in which the agent looks for the list."""
        if check := self._stops.unread:
            self._search = await ListSearch.begin(self._executor, check, self._browser_tools)
            self._after_search = partial(self._hand_back, self._stops.progress.position)
        return check

    async def end_search(self) -> None:
        search, self._search, self._stops.unread = self._search, None, None
        if search:
            await search.end()

    def _begin_stretch(self) -> None:
        self._stretch = self._repair.begin_stretch(self._stops.progress)
        tools = self._browser_tools
        self._counts_before = len(tools.entered), len(tools.supplied), len(self._executor.taken)

    def _end_stretch(self, position: int) -> None:
        self._repair.end_stretch(self._stretch)
        self._stops.go_on_from(position)

    async def _browse(self, tool: Tool, /, **given: object) -> Outcome:
        """After a block's last write, or a write that is in doubt, the model is not asked again."""
        outcome = await tool.call(**given)
        if self._is_block_done:
            self._is_block_done = False
            try:
                return await self._finish()
            except Refusal as refusal:
                return replace(outcome, text=f"The write was sent. {refusal}\n{outcome.text}")
        if self._stops.unread and not self._search:
            check = await self.look_for_unread_list()
            self._after_search = partial(self._browse, tool, **given)
            return await self._told(briefing.unread_list(check, self._stops.latest))
        return replace(outcome, ends=self._is_over)

    async def _write(self, action: Step) -> None:
        self._refuse_while_searching()
        stops, session = self._stops, self._attempt.session
        at, steps = stops.progress.next_binding(), stops.progress.steps
        if at is None or not steps[at].irreversible:
            due = "No write is left: call finish" if at is None else f"Step {at + 1} comes first: hand back to it"
            raise Refusal(f"Nothing was done. {due}.")
        write, count = steps[at], len(session.log.entries)
        try:
            await refuse_missing_lists(stops.proof_of(write), session)
            await stops.writes.make(write, action)
        except RunStopped as stop:
            if len(session.log.entries) > count or stop.cause in ("interrupted", "unproved", "no_match"):
                stops.latest, self._is_over = stop, True
            elif (check := await unread_check(stops.proof_of(write), stop, session)) and can_move(check):
                stops.latest, stops.unread = stop, check
            raise
        await self._executor.catch_up()
        self._stretch.write, self._stretch.was_rerouted = write, id(write) in stops.writes.rerouted
        self._stretch.moved = stops.writes.rerouted.get(id(write))
        self._end_stretch(at + 1)
        self._begin_stretch()
        if at + 1 < len(steps):
            self._executor.policy.tell(f"The write was sent. The workflow goes on at step {at + 2}.")
        elif stops.progress.block.owner:
            self._is_block_done = True
        else:
            self.is_done = self._is_over = True

    async def _before_step(self, step: Step) -> None:
        session = self._attempt.session
        if step.irreversible and session.plan.of_step(step).id not in {one.write for one in session.log.entries}:
            await session.writer.baselines.wait_for_reading()
            await refuse_missing_lists(self._stops.proof_of(step), session)

    async def _point(self, record: str | None = None, is_empty: bool = False) -> Outcome:
        if not (self._search and self._after_search):
            raise Refusal("Nothing was done. No list is being looked for.")
        stops, search = self._stops, self._search
        found = await search.point(record, is_empty=is_empty)
        await self.end_search()
        self._repair.move_proof(stops.due_write(), search.proof, found)
        await stops.writes.watch(stops.proof_of(stops.due_write()))
        return await self._after_search()

    async def _finish(self, next_step: int | None = None, summary: str = "") -> Outcome:
        self._refuse_while_searching()
        progress, tools = self._stops.progress, self._browser_tools
        start = len(progress.steps) if next_step is None else min(next_step - 1, len(progress.steps))
        entered, supplied, taken = self._counts_before
        check_hand_back(self._attempt, progress, start, tools.entered[entered:])
        actions, shown = list(self._executor.taken.values())[taken:], self._executor.outline.pages
        refuse_narrowed_list(self._attempt, progress.steps[start:], tools.supplied[supplied:], actions, shown)
        outcome = await self._hand_back(start)
        self.last_words = summary if self.is_done else ""
        return outcome

    async def _hand_back(self, start: int) -> Outcome:
        stops, block = self._stops, self._stops.progress.block
        self._end_stretch(start)
        try:
            with self._executor.policy.without_writes():
                await self._attempt.replay.go_on(start)
        except RunStopped as stop:
            if await stops.take_in(stop, self._repair.progress_in):
                return Outcome(stop.message, ends=True)
            self._begin_stretch()
            check = await self.look_for_unread_list()
            return await self._told(briefing.stopped_again(self._attempt, stops, check, block))
        self.is_done = True
        return Outcome("Done.", ends=True)

    async def _told(self, words: str) -> Outcome:
        page = await self._executor.look()
        return Outcome(f"{self._executor.policy.masker.text(words)}\n{page.text}", is_error=True)

    def _refuse_while_searching(self) -> None:
        if self._search:
            raise Refusal("Nothing was done. First find the list, and call point.")

    async def _give_up(self, reason: str) -> Outcome:
        self.last_words = f"It gave up: {reason[:300]}"
        return Outcome("Ended.", ends=True)
