"""Adds the page's own error messages to the reason why a run stopped."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from wellworn.core.masking import Masker
from wellworn.core.run_errors import Rehearsed, RunStopped
from wellworn.core.workflow.template import squeeze
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.writes.site_words import quoted

LONGEST_LOOK_S = 3
_TELLING_START = 40  # characters by which a message is known to be in the reason already


async def quote_the_page(stop: RunStopped, finder: Finder, masker: Masker) -> None:
    """It only informs. The page may have shown the message all along, so no verdict rests on it."""
    if isinstance(stop, Rehearsed) or stop.cause == "interrupted":
        return
    with suppress(RunStopped, PlaywrightError, FrameGone, TimeoutError):
        async with asyncio.timeout(LONGEST_LOOK_S):
            shown = [squeeze(text) for text in await finder.ask("errorMessages")]
        new: list[str] = []
        for text in shown:  # an outer message comes before its parts
            if any(map(str.isalpha, text)) and text[:_TELLING_START] not in " ".join([stop.message, *new]):
                new.append(text)
        if new:
            words = quoted(masker.text(" ".join(new))).encode(errors="replace").decode()
            stop.message += f' The page says: "{words}"'
