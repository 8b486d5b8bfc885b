"""The one door: every action, whoever proposes it, goes through `Session.perform`."""

from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import BrowserContext, Page
from playwright.async_api import Error as PlaywrightError

from wellworn.core.run_errors import RunStopped, TargetAbsent, first_line
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.template import Value
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.tabs import FrameGone, Tabs
from wellworn.replayer.writes.fake_writes import FakeWrites
from wellworn.replayer.writes.guard import Guard, Policy
from wellworn.replayer.writes.ledger import Ledger
from wellworn.replayer.writes.proof import Functions, ProofReader, run_function
from wellworn.replayer.writes.writer import Writer


@dataclass(frozen=True)
class Settings:
    policy: Policy = "send"
    patience: float = 10  # seconds that an idle page is given to show a target, and the site to show a write
    downloads: Path = Path()
    functions: Functions = field(default_factory=dict)
    fake_writes: FakeWrites | None = None  # only at the gate


class Session:
    def __init__(
        self,
        context: BrowserContext,
        page: Page,
        workflow: Workflow,
        values: dict[str, Value],
        ledger: Ledger,
        settings: Settings,
    ) -> None:
        self.workflow, self.values, self.settings = workflow, values, settings
        self.guard = Guard(context, workflow, values, settings.policy)
        self.guard.fake_writes = settings.fake_writes
        self.finder = Finder(Tabs(page, values), workflow, values, settings.patience)
        self.actions = Actions(self.finder, settings.downloads)
        self.prover = ProofReader(self.finder, self.guard, settings.functions)
        self.writer = Writer(self.actions, self.guard, self.prover, ledger, settings.patience, self._act)

    async def perform(self, step: Step) -> bool:
        """Does one step with its checks, or raises Stop. False where an optional step was passed over."""
        try:
            await self._perform(step)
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
        """Lets go of the turn and the tabs. The browser decides whether they are used again."""
        await self.writer.baselines.drop()
        self.finder.tabs.let_go()
        await self.prover.close()

    def revise(self, workflow: Workflow) -> None:
        """Goes on with another version of the workflow, on the same pages and with the same ledger."""
        self.workflow = self.guard.workflow = self.finder.workflow = workflow

    def signing_in(self, is_on: bool) -> None:
        self.guard.signing_in = self.finder.signing_in = is_on

    async def _perform(self, step: Step) -> None:
        recovery, self.writer.recovery = self.writer.recovery, None
        if recovery and not step.open:
            await recovery.lead_to(step, self.finder)
        if step.irreversible:
            if step.target:
                await self.finder.aim(step.target, "look")  # a changed page costs no baseline
            await self.writer.write(step, lambda: self._check_before(step))
        else:
            await self._check_before(step)
            await self._act(step)
            await self.finder.verify(step.after)

    async def _act(self, step: Step) -> None:
        if step.let is None:
            await (self._call(step) if step.call else self.actions.act(step))
            return
        texts = [template.render(text, self.values) for text in ([step.let] if isinstance(step.let, str) else step.let)]
        self.values[step.as_ or ""] = texts[0] if isinstance(step.let, str) else texts
        self.values.pop(f"{step.as_}|id", None)

    async def _call(self, step: Step) -> None:
        answer = await run_function(self.settings.functions, step.call or "", self.values)
        if step.as_:
            self.values[step.as_] = answer if isinstance(answer, list) else str(answer)

    async def _check_before(self, step: Step) -> None:
        """A field that has lost its text is filled once more."""
        refilled: list[Step] = []
        while step.before:
            try:
                return await self.finder.verify(step.before, min(FIRST_LOOK_S, self.settings.patience), at_rest=True)
            except RunStopped as stop:
                fill = self.actions.filled.get(getattr(stop.part, "value", None) or "")
                if fill is None or fill in refilled or fill.irreversible or isinstance(stop, TargetAbsent):
                    raise
                refilled.append(fill)
                try:
                    await self.actions.act(fill)
                except RunStopped as again:
                    again.part = stop.part
                    raise
        return None
