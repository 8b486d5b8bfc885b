"""The page behind a write: noted when a run is there, and opened again when that run goes on."""

import time
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError

from wellworn.core.bookmark import Sighting, values_in
from wellworn.core.masking import without_address_tokens
from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow.model import Check, Step
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.resuming.sightings import no_longer_shown, sightings
from wellworn.replayer.session import Session


async def note_landing(session: Session, next_step: Step) -> None:
    """Adds the page to the latest write's bookmark. Call it before the step that follows that write."""
    entry, finder = session.log.entries[-1], session.finder
    if entry.bookmark is None or session.writer.recovery or next_step.open:
        return
    at_the_write = session.values | values_in(one.bookmark for one in session.log.entries)  # a loop has moved on
    secrets = session.workflow.secrets
    values = {name: text for name, text in at_the_write.items() if isinstance(text, str) and name not in secrets}
    with suppress(RunStopped, PlaywrightError):  # the next step reports a broken page
        await finder.rest()
        shown = sightings(await finder.snapshot(), values)
        entry.bookmark = entry.bookmark.model_copy(
            update={"url": without_address_tokens(finder.tabs.url), "shown": shown}
        )
        session.log.save(entry)


@dataclass(frozen=True)
class Landing:
    url: str
    shown: dict[str, Sighting]  # what the page must show again
    checks: list[Check]  # of the write, if they have not held yet

    async def reopen(self, finder: Finder) -> None:
        """Raises RunStopped unless the address leads to the same record as before."""
        await finder.tabs.open(self.url)
        deadline = time.monotonic() + finder.patience
        while doubt := await self._doubt(finder):
            if await finder.is_signed_out():
                raise SignedOut
            if time.monotonic() > deadline:
                raise RunStopped("no_match", f"The run cannot go on at {self.url}: {doubt}. It may be another record.")
            await finder.ask("idle", {"timing": finder.timing(FIRST_LOOK_S / 4)})
        await finder.verify(self.checks)

    async def _doubt(self, finder: Finder) -> str | None:
        state = await finder.rest()
        if state.get("status", 0) >= 400:
            return f"it answers {state['status']}"
        if finder.tabs.url != self.url:
            return f"it leads to {finder.tabs.url}"
        gone = no_longer_shown(await finder.snapshot(), self.shown)
        return f"it no longer shows {self.shown[gone[0]].words!r}" if gone else None
