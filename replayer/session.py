"""The session of a run. Every action, from a workflow or an agent, goes through `Session.perform`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.run_errors import RunStopped, TargetAbsent, first_line
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import FALSE
from wellworn.core.workflow.left_out import is_blank, is_skipped, left_out
from wellworn.core.workflow.model import Check, Side, Step, Workflow
from wellworn.core.workflow.step_kinds import CallFunction, Download, IfPresent, IfValue, Let, SetChecked, kind_of_step
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.template import RunValues, Values
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.presence import is_present
from wellworn.replayer.page.tabs import FrameGone, Tabs
from wellworn.replayer.paged_records import PagedRecords
from wellworn.replayer.writes.baseline import Baselines
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.decision import GuardPolicy, SendMode
from wellworn.replayer.writes.fake_writes import FakeWrites
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.ledger import Ledger
from wellworn.replayer.writes.proof import Functions, ProofReader, run_function
from wellworn.replayer.writes.side_tab import SideTab, SideWindow
from wellworn.replayer.writes.state import WriteLog
from wellworn.replayer.writes.writer import Writer


@dataclass(frozen=True)
class Settings:
    policy: SendMode = "send"
    patience: float = 10  # seconds that an idle page is given to show a target, and the site to show a write
    downloads: Path = Path()
    functions: Functions = field(default_factory=dict)
    fake_writes: FakeWrites | None = None  # only at the gate
    remembers_items: bool = True  # false on a site that is reset between runs
    browser: BrowserSettings = field(default_factory=BrowserSettings)
    is_batch_row: bool = False  # the run follows the last run at once, and nobody watches its page
    direct: bool = False  # use no browser, once enough rows have shown that this is safe

    def __post_init__(self) -> None:
        # An attached browser sends a paused write itself if our process dies, and may be on another network.
        if self.browser.cdp and self.policy == "send":
            object.__setattr__(self, "policy", "send natively")


class Pages(Protocol):
    """Where a session gets its pages: from a browser, or in a direct run from the site's replies alone."""

    def client(self, workflow: Workflow, settings: Settings) -> Client: ...

    def tabs(self, guard: Guard, values: RunValues, settings: Settings) -> tuple[Actions, SideTab]:
        """The tab for the steps, and the tab for proofs."""


@dataclass(frozen=True)
class BrowserPages:
    page: Page

    def client(self, workflow: Workflow, settings: Settings) -> Client:
        context = self.page.context
        return Client(context, workflow.site, settings.browser, settings.patience, context)

    def tabs(self, guard: Guard, values: RunValues, settings: Settings) -> tuple[Actions, SideTab]:
        finder = Finder(Tabs(self.page, values), guard.policy.workflow, values, settings.patience)
        return Actions(finder, settings.downloads), SideWindow(self.page.context, finder)


class Session:
    def __init__(self, pages: Pages, workflow: Workflow, values: Values, ledger: Ledger, settings: Settings) -> None:
        self.workflow = workflow
        self.plan = WritePlan(workflow)
        self.values = RunValues(values)
        self.settings = settings
        self.log = WriteLog(ledger)
        self.done_already: list[Step] = []  # the writes that were not needed
        self.sides: list[tuple[Step, Side]] = []  # each branch that was reached, and the side that it chose
        self.items_done_before = 0
        self.around_step: Callable[[Step], AbstractAsyncContextManager[object]] = nullcontext  # an agent's step too
        client = pages.client(workflow, settings)
        self.guard = Guard(client, GuardPolicy(workflow, self.values, settings.policy), settings.fake_writes)
        self.actions, side = pages.tabs(self.guard, self.values, settings)
        self.finder = self.actions.finder
        self.prover = ProofReader(self.finder, self.guard, settings.functions, side)
        self.writer = Writer(
            self.finder, self.guard, self.prover, self.log, Baselines(ledger), self._act, settings.is_batch_row
        )
        self._records = PagedRecords(self.actions, side, self.writer.baselines, self.guard)

    async def perform(self, step: Step, *, is_last_round: bool = True) -> bool:
        """Does one step with its checks, or raises RunStopped. False where it was skipped."""
        if is_skipped(step, left_out(self.workflow, self.values)):
            return False
        try:
            if not (self.writer.recovery or self.finder.signing_in):
                await self._records.turn_to(step)
            if step.irreversible and await self._is_so_already(step):
                self.done_already.append(step)
                return False
            async with self.around_step(step):
                await self._perform(step, is_last_round)
        except RunStopped as stop:
            if step.optional and isinstance(stop, TargetAbsent):
                return False
            stop.part = stop.part or step
            raise
        except (PlaywrightError, FrameGone) as error:
            alive = any(not page.is_closed() for page in self.finder.tabs.all) and "crash" not in str(error)
            detail = first_line(error) if isinstance(error, PlaywrightError) else "its frame went away"
            failure = RunStopped("changed" if alive else "unreachable", f"The browser could not do this: {detail}.")
            failure.part = step
            raise failure from None
        return True

    async def close(self) -> None:
        """Releases the ledger's turn and the tabs. The browser decides whether the tabs are used again."""
        await self.writer.baselines.drop()
        self.finder.tabs.let_go()
        await self.prover.side.close()

    def prove_with(self, prover: ProofReader) -> None:
        self.prover = self.writer.prover = prover

    def revise(self, workflow: Workflow) -> None:
        """Goes on with another version of the workflow, on the same pages and with the same ledger."""
        self.workflow = self.finder.workflow = workflow
        self.plan = WritePlan(workflow)
        self.guard.revise(workflow)

    @contextmanager
    def signing_in(self) -> Iterator[None]:
        self.finder.signing_in = True
        try:
            with self.guard.signing_in():
                yield
        finally:
            self.finder.signing_in = False

    async def _is_so_already(self, write: Step) -> bool:
        """Whether the site is already in the state that the write would set. A click on a switch would undo it."""
        kind, target = kind_of_step(write), write.target
        if self.writer.recovery or target is None:
            return False
        if isinstance(kind, SetChecked):
            is_so = (await self.finder.aim(target, "look")).answer["value"] == kind.state_for(self.values)
        elif write.unless:
            is_due = await self.finder.shows(target, FIRST_LOOK_S)
            is_so = not is_due and await self.finder.shows(parse_target(write.unless))
        else:
            return False
        if is_so:
            await self._check_before(write)  # checks that this is the right record
            await self.writer.baselines.drop()
        return bool(is_so)

    async def _perform(self, step: Step, is_last_round: bool) -> None:
        recovery, self.writer.recovery = self.writer.recovery, None
        if recovery and not step.open:
            await recovery.lead_to(step, self.finder)
        if step.irreversible:
            if step.target:  # if the page changed, stop before the baseline is read
                self.finder.learn_ids(step, await self.finder.aim(step.target, "look"))
            await self.writer.write(step, self.plan, lambda: self._check_before(step), is_last_round=is_last_round)
        else:
            await self._check_before(step)
            await self._act(step)
            await self.finder.verify(step.after)

    async def _act(self, step: Step) -> None:
        match kind_of_step(step):
            case Let(name, str(text)):
                self.values.set(name, template.render(text, self.values))
            case Let(name, texts):
                self.values.set(name, [template.render(text, self.values) for text in texts])
            case CallFunction(function, name):
                answer = await run_function(self.settings.functions, function, self.values)
                if name:
                    self.values[name] = answer if isinstance(answer, list) else str(answer)
            case IfValue(name):
                value = self.values.get(name, "")
                self.sides.append((step, "else" if is_blank(value) or self._is_false(name) else "then"))
            case IfPresent() as test:
                self.sides.append((step, "then" if await is_present(self.finder, test, self.actions.click) else "else"))
            case Download():
                with self.guard.saving_documents():
                    await self.actions.act(step)
            case _:
                await self.actions.act(step)

    def _is_false(self, name: str) -> bool:
        parameter = self.workflow.parameters.get(name)
        return (parameter is None or parameter.type == "boolean") and self.values[name] == FALSE

    async def _check_untouched(self, step: Step) -> None:
        """It is not set back, since a switch of branch or account may be a write itself."""
        for field_name, text in step.untouched.items():
            if await self.finder.shows(parse_target(field_name)):
                try:
                    await self.finder.verify([Check(value=field_name, equals=text)], FIRST_LOOK_S, at_rest=True)
                except RunStopped as stop:
                    advice = "Set it back on the site. If it does not matter, remove it from `untouched`."
                    stop.cause, stop.message = "no_match", f"{stop.message} {advice}"
                    raise

    async def _check_before(self, step: Step) -> None:
        """Verifies the step's `before` checks. A field that has lost its text is filled once more."""
        await self._check_untouched(step)
        refilled: list[str | None] = []
        while step.before:
            try:
                return await self.finder.verify(step.before, min(FIRST_LOOK_S, self.settings.patience), at_rest=True)
            except RunStopped as stop:
                if isinstance(stop, TargetAbsent) and step.irreversible and step.target:
                    # Its button was there a moment ago. A list that is redrawn late may close a row's dialog.
                    stop.retryable |= not await self.finder.shows(step.target)
                fill = self.actions.filled.get(getattr(stop.part, "value", None) or "")
                if fill is None or fill.fill in refilled or fill.irreversible or isinstance(stop, TargetAbsent):
                    raise
                refilled.append(fill.fill)
                try:
                    await self.actions.act(fill.model_copy(update={"as_": None}))  # its old text is known
                except RunStopped as again:
                    again.part = stop.part
                    raise
        return None
