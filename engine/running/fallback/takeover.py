"""The agent continues where a replay stopped. The workflow's guard, ledger and proofs still apply.

The agent may navigate and make a write. It never supplies a value: for reads, downloads, loops and functions, it hands
control back to the workflow's own steps.
"""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote_plus

from wellworn.agent.browser_tools import BrowserTools
from wellworn.agent.executor import Executor
from wellworn.agent.prompts import TAKING_OVER, brief
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.core.errors import BadInput
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Claim
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, walk
from wellworn.core.workflow.walk import names_in
from wellworn.engine.running.agent_session import GIVE_UP, let_work, on_live_page, task_of
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.checked_fields import CheckedFields
from wellworn.engine.running.fallback.due_writes import DueWrites
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.running.fallback.repair import Repair

_FINISH = (
    "Hand back to the workflow, which does its steps from next_step on, and its final checks.",
    arguments(
        next_step={"type": "integer", "minimum": 1, "description": "Leave it out if no step is left."},
        summary=text("What had changed."),
    ),
)


async def take_over(attempt: Attempt, settings: AgentSettings, stop: RunStopped, handover: Handover) -> None:
    """Returns if the task is done and proved, and raises RunStopped otherwise."""
    await attempt.session.writer.baselines.drop()
    writes = DueWrites(attempt)
    repair = Repair(attempt, writes)
    repair.note_stop(stop)
    if obstacle := _obstacle(attempt, repair.position) or await writes.read_baseline(repair.position):
        stop.message += f" The agent was not called: {obstacle}"
        raise stop
    if repair.is_in_login:
        await attempt.session.perform(Step(open=template.escape(attempt.session.finder.tabs.page.url)))
    handover.why = stop.message
    async with on_live_page(attempt, settings, handover.trace, writes) as executor:
        fallback = _Fallback(attempt, executor, repair, writes, stop)
        stopped = await let_work(executor, TAKING_OVER, fallback.brief(), fallback.tools(), handover.spent)
        executor.policy.end_writing()
        writes.credit_extras()
        executor.policy.witness(Claim(is_done=fallback.is_done, summary=stopped or fallback.last_words))
    if not fallback.is_done:
        stop = fallback.stop
        if words := stopped or fallback.last_words:
            stop.message += f" The agent could not finish. {words}"
        if executor.policy.permissions_lacked:
            stop.message += " A write that the workflow does not know was blocked; --allow-writes allows it."
        raise stop
    if not executor.policy.was_breached:  # no repair is made from a session that broke a rule
        with suppress(BadInput):  # the task is done, and must not fail for its repair
            handover.candidate = repair.write(handover.trace)


def _obstacle(attempt: Attempt, position: int) -> str | None:
    workflow = attempt.job.workflow
    if any(not step.sends for step in workflow.writes):
        return "the guard cannot see one of this workflow's writes, so it could not stop a repeat."
    if workflow.branches:
        return "the workflow has an `if`, and only its own test may choose between the writes."
    if workflow.other_logins:
        return "the workflow signs in to several sites, and each one's secrets must stay there."
    if _has_written(attempt, workflow.steps[position:]):
        return "a loop has made some of its writes."
    return None


def _has_written(attempt: Attempt, steps: list[Step]) -> bool:
    session = attempt.session
    made = {entry.write for entry in session.log.entries}
    return any(session.plan.of_step(step).id in made for step in walk(steps) if step.irreversible)


def _is_binding(step: Step) -> bool:
    """Whether the result depends on the step itself, and not just on where it leads."""
    return bool(step.irreversible or step.read or step.download or step.call or step.each)


class _Fallback:
    def __init__(
        self, attempt: Attempt, executor: Executor, repair: Repair, writes: DueWrites, stop: RunStopped
    ) -> None:
        self.attempt, self.executor, self.repair, self.writes, self.stop = attempt, executor, repair, writes, stop
        workflow, params = attempt.job.workflow, attempt.job.params
        self.steps = workflow.steps
        self.is_done = self._is_over = False
        self.last_words = ""
        files = [str(params[name]) for name, one in workflow.parameters.items() if one.type == "file" and params[name]]
        self.browser_tools = BrowserTools(
            executor,
            workflow.secrets,
            names_in(self.steps),
            files,
            None,
            self._write,
            writes.aim,
            CheckedFields(workflow, attempt.session.values).objection,
            supplied=writes.supplied,
        )
        repair.begin_stretch(executor)

    def brief(self) -> str:
        workflow, position = self.attempt.job.workflow, self.repair.position
        shown = self.executor.session.values
        stopped = "It stopped in its login" if self.repair.is_in_login else "It stopped"
        listed = [
            f"{number}. {step} (a write: {step.irreversible})" if step.irreversible else f"{number}. {step}"
            for number, step in enumerate(self.steps, 1)
        ]
        return brief(
            f"Task: {task_of(self.attempt)}",
            (
                "Values, which you may also type as placeholders:",
                (f"- ${{{name}}}: {str(value)[:500]}" for name, value in shown.items() if name not in workflow.secrets),
            ),
            ("The login's steps:", (f"- {step}" for step in (workflow.login.steps if workflow.login else []))),
            ("Steps done:", listed[:position]),
            ("Steps left:", listed[position:]),
            f"{stopped}: {self.stop.message}",
        )

    def tools(self) -> list[Tool]:
        own = [Tool("finish", *_FINISH, self.finish), Tool("give_up", *GIVE_UP, self.give_up)]
        return [*map(self._watched, self.browser_tools.tools()), *own]

    def _watched(self, tool: Tool) -> Tool:
        """A write that ends the task, or that is in doubt, ends the session: the model is not asked again."""

        async def call(**given: object) -> Outcome:
            outcome = await tool.call(**given)
            return replace(outcome, ends=self._is_over)

        return Tool(tool.name, tool.description, tool.schema, call)

    async def _write(self, action: Step) -> None:
        binding = [at for at in range(self.repair.position, len(self.steps)) if _is_binding(self.steps[at])]
        if not binding or not self.steps[binding[0]].irreversible:
            due = f"Step {binding[0] + 1} comes first: hand back to it" if binding else "No write is left: call finish"
            raise Refusal(f"Nothing was done. {due}.")
        at, entries = binding[0], self.executor.session.log.entries
        count = len(entries)
        try:
            await self.writes.make(at, action)
        except RunStopped as stop:
            if len(entries) > count or stop.cause in ("interrupted", "unproved", "no_match"):
                self.stop, self._is_over = stop, True
            raise
        await self.executor.catch_up()
        self.repair.end_stretch(self.executor, at + 1, self.steps[at])
        self.repair.begin_stretch(self.executor)
        self.is_done = self._is_over = at + 1 == len(self.steps)
        self.executor.policy.tell(f"The write was sent. The workflow goes on at step {at + 2}.")

    async def finish(self, next_step: int | None = None, summary: str = "") -> Outcome:
        start = len(self.steps) if next_step is None else min(next_step - 1, len(self.steps))
        self._check_hand_back(start)
        self.repair.end_stretch(self.executor, start)
        try:
            with self.executor.policy.without_writes():
                await self.attempt.replay.go_on(start)
        except RunStopped as stop:
            self.stop = stop
            self.repair.note_stop(stop)
            in_doubt = any(
                entry.state == "sent" and entry.write is not None for entry in self.executor.session.log.entries
            )
            if stop.cause != "changed" or in_doubt or _obstacle(self.attempt, self.repair.position):
                return Outcome(stop.message, ends=True)
            page = await self.executor.look()
            self.repair.begin_stretch(self.executor)
            where = f"with {self.repair.position} of its steps done"
            return Outcome(f"The workflow stopped again, {where}: {stop.message}\n{page.text}", is_error=True)
        self.repair.note_end()
        self.is_done, self.last_words = True, summary
        return Outcome("Done.", ends=True)

    def _check_hand_back(self, start: int) -> None:
        workflow, position = self.attempt.job.workflow, self.repair.position
        skipped = self.steps[position:start]
        if undone := [number for number, step in enumerate(skipped, position + 1) if _is_binding(step)]:
            raise Refusal(f"Not finished: step {undone[0]}, `{self.steps[undone[0] - 1]}`, has not been done.")
        if _has_written(self.attempt, self.steps[start:]) or any(step.call for step in self.steps[start:position]):
            raise Refusal("That would repeat a write or a function. Name a later step.")
        if start == len(self.steps) and not (workflow.writes or workflow.final):
            raise Refusal(f"The workflow has no final check, so it must do its last step itself: step {start}.")
        entered = template.squeeze(" ".join(text + " " + unquote_plus(text) for text in self.browser_tools.entered))
        for name in sorted(names_in(skipped) & workflow.parameters.keys() - names_in(self.steps[start:])):
            value = self.attempt.job.params[name]
            if not all(template.squeeze(str(one)) in entered for one in ([value] if isinstance(value, str) else value)):
                raise Refusal(f"Not finished: the steps that you skip use {name}, and you have not used it.")

    async def give_up(self, reason: str) -> Outcome:
        self.last_words = f"It gave up: {reason[:300]}"
        return Outcome("Ended.", ends=True)
