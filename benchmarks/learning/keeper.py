"""wellworn's library in the stream: `do` for each task, and a job that proves what the tasks left behind."""

from pathlib import Path
from typing import Self

from wellworn import AsyncClient
from wellworn.engine.keeping.tidying import Tidier
from wellworn.engine.running.engine import Engine
from wellworn.fixtures import DemoSite
from wellworn.library.versions.tidy_planner import Planner
from wellworn.replayer.session import Settings

from .contenders import PATIENCE_S, Word
from .tasks import Task


class Keeper:
    def __init__(self, site: DemoSite, home: Path) -> None:
        self.site, self.home = site, home
        self.client = AsyncClient(home=home, secrets={"password": site.password}, timeout=PATIENCE_S, allow_writes=True)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.close()

    async def do(self, task: Task) -> Word:
        return Word.of(await self.client.do(task.sentence, url=self.site.url))

    async def recall(self, task: Task) -> Word:
        return Word.of(await self.client.do(task.sentence, url=self.site.url, agent=False))

    async def keep_up(self, design: str) -> list[str]:
        """Nothing is approved by a person. Returns what the gate said."""

        def reset() -> None:
            self.site.reset()
            self.site.switch(design=design)

        async def tidy(engine: Engine) -> list[str]:
            tidier = Tidier(engine, reset, self.site.url, Settings(patience=PATIENCE_S))
            plan = Planner(engine.library, engine.runs, 90, 180, can_reset=True).plan([])
            return [told for proposal in plan if (told := (await tidier.apply(proposal))[1]) and proposal.text]

        told = await self.client._pool.use(tidy)
        library = self.client._pool.first.library
        for name in sorted({version.name for version in library.select("state != 'retired'")}):
            if not library.select("name = ? AND state = 'validated'", name):
                verdict = await self.client.validate(name, reset=reset)
                told.append(f"{verdict.name}@{verdict.version}: {verdict.reason or 'validated'}")
        return told
