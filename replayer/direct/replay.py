"""One attempt to run a row with no browser."""

from dataclasses import replace

from wellworn.core.result import StepRecord
from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.step_kinds import IfPresent, kind_of_step
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.replayer.direct.pages import DirectPages
from wellworn.replayer.direct.scripts import Scripts
from wellworn.replayer.direct.traits import Traits
from wellworn.replayer.resuming.landing import note_landing
from wellworn.replayer.runner import Hooks, Runner
from wellworn.replayer.session import Session, Settings
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.ledger import Ledger


class DirectReplay:
    def __init__(
        self,
        file: WorkflowFile,
        values: Values,
        pages: DirectPages,
        ledger: Ledger,
        settings: Settings,
    ) -> None:
        self.pages = pages
        self.session = Session(pages, file.workflow, values, ledger, settings)
        self.runner = Runner(self.session, file, replace(NO_HOOKS, before_step=self._note_landing))
        self.stop: RunStopped | None = None
        self._writes_behind = 0  # those that a step has followed

    async def _note_landing(self, step: Step) -> None:
        """The browser goes on from there if this run stops."""
        if len(self.session.log.entries) > self._writes_behind and step.let is None:
            self._writes_behind = len(self.session.log.entries)
            await note_landing(self.session, step)

    async def run(self) -> None:
        try:
            await self.runner.run()
        except RunStopped as stop:
            self.stop = stop
            raise
        finally:
            await self.session.close()

    async def traits(self, scripts: Scripts, client: Client, *, is_lesson: bool = False) -> Traits:
        """The traits of the run so far. `client` fetches the scripts.

        "The record is absent" is trusted only after the record has also been seen present without a browser.
        """
        traits = self.pages.traits
        await scripts.add_traits(self.pages.documents, traits, client)
        for step, side in self.session.sides:
            why = f"The browser has not yet taken both sides of `{step}`."
            traits.add((str(step), side), why, rows=1)
            if isinstance(kind_of_step(step), IfPresent) and not is_lesson:
                traits.add((str(step), "then"), why, rows=1)
        return traits


async def _refuse_login() -> None:
    raise SignedOut


async def _ignore(part: Step | StepRecord) -> None:
    pass


NO_HOOKS = Hooks(_refuse_login, _refuse_login, _ignore, _ignore)
