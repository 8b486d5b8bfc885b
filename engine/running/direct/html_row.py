"""One direct row on its pages' HTML."""

from collections.abc import Callable

from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow.model import Step
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.direct.standing import Standing
from wellworn.engine.running.direct.warm_site import WarmSite
from wellworn.replayer.direct.clicks import Clicks
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.pages import DirectPages
from wellworn.replayer.direct.recipe import Recipes
from wellworn.replayer.direct.replay import DirectReplay
from wellworn.replayer.direct.scripts import has_familiar_scripts
from wellworn.replayer.writes.ledger import RunLedger


class HtmlRow:
    def __init__(
        self, job: Job, standing: Standing, warm: WarmSite, ledger: RunLedger, confirm: Callable[[Step], None]
    ) -> None:
        self._familiar, self._warm, self._ledger, self._confirm = standing.familiar, warm, ledger, confirm
        client = warm.client(job.settings.patience, standing.headers)
        recipes, clicks = Recipes(standing.recipes), Clicks(standing.clicks)
        pages = DirectPages(client, client.send, client.send, standing.manners, recipes, warm.left_open, clicks=clicks)
        self._replay = DirectReplay(job.file, job.values, pages, ledger, job.settings)
        self.runner = self._replay.runner
        pages.check_before_write = self._check_before_write
        if any(check.none for write in self._replay.session.plan for check in write.proof):
            pages.check_page_of_proof = self._refuse_if_another_page

    async def run(self) -> None:
        await self._replay.run()
        if not self._ledger.entries:
            await self._refuse_if_unfamiliar()

    async def _check_before_write(self, write: Step) -> None:
        await self._refuse_if_unfamiliar()
        if not self._ledger.entries:
            self._confirm(write)

    def _refuse_if_another_page(self, document: Document) -> None:
        """Stops if the proof's page has unknown scripts.

        A "One moment" page that loads the list lacks the record too.
        """
        if not has_familiar_scripts(document, self._familiar):
            raise RunStopped("unreachable", f"{document.reply.url} has different scripts than the list had before.")

    async def _refuse_if_unfamiliar(self) -> None:
        traits = await self._replay.traits(self._warm.scripts, self._replay.pages.own_client)
        if why := self._familiar.why_not(traits):
            raise NeedsBrowser(why)
