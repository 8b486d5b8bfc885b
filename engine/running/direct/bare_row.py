"""One direct row, as bare requests to the site's data."""

from collections.abc import Callable

from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow.model import Step
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.direct.standing import Standing
from wellworn.engine.running.direct.warm_site import WarmSite
from wellworn.replayer.bare.pages import page_of
from wellworn.replayer.bare.recipe import kind_of_row
from wellworn.replayer.bare.replay import BareReplay
from wellworn.replayer.bare.sources import Supply
from wellworn.replayer.bare.traits import traits_of
from wellworn.replayer.writes.ledger import RunLedger


class BareRow:
    def __init__(
        self, job: Job, standing: Standing, warm: WarmSite, ledger: RunLedger, confirm: Callable[[Step], None]
    ) -> None:
        self._familiar, self._warm, self._confirm = standing.familiar, warm, confirm
        self._recipe = standing.bare[kind_of_row(job.workflow, job.values)]
        self._client = warm.client(job.settings.patience, standing.headers)
        self._replay = BareReplay(job.file, job.values, self._recipe, self._client, ledger, job.settings)
        self.runner = self._replay.runner

    @staticmethod
    def has_recipe(job: Job, standing: Standing) -> bool:
        return kind_of_row(job.workflow, job.values) in standing.bare

    async def run(self) -> None:
        self._program = await self._warm.program(page_of(self._replay.session.finder), self._client)
        await self._replay.run(self._warm.kept, self._check_before_write)

    async def _check_before_write(self, write: Step, supply: Supply) -> None:
        session = self._replay.session
        traits = traits_of(session.workflow, self._recipe, supply, session.prover.record_to_edit, self._program)
        if why := self._familiar.why_not(traits):
            raise NeedsBrowser(why)
        self._confirm(write)
