"""Waits for a state that the site reaches by itself, such as a report that is ready."""

import asyncio
import time

from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow.step_kinds import WaitUntil
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.further_pages import ClickOn
from wellworn.replayer.page.problems import spelled

LONGEST_PAUSE_S = 30
PAUSE_SHARE = 0.2  # of the time so far, so that a long wait asks seldom and ends at most a fifth late
MOST_OUTAGES = 3  # in a row


async def wait_until(finder: Finder, wait: WaitUntil, click: ClickOn) -> None:
    started, url, outages = time.monotonic(), (await finder.rest()).get("url", finder.tabs.url), 0
    while not await finder.shows(wait.target, min(FIRST_LOOK_S, finder.patience)):
        if await finder.is_signed_out():
            raise SignedOut
        waited = time.monotonic() - started
        if waited >= wait.seconds:
            missing = f"There is still no {spelled(wait.target, finder.values)} after {wait.seconds} s."
            raise RunStopped("unreachable", f"{missing} If the site needs longer, raise `within`.")
        await asyncio.sleep(min(waited * PAUSE_SHARE, LONGEST_PAUSE_S, wait.seconds - waited))
        if await finder.shows(wait.target):  # the page may bring itself up to date, and then drop its button
            return
        try:
            await (click(wait.by) if wait.by and not outages else finder.tabs.open(url))
            await finder.rest()
            outages = 0
        except RunStopped as stop:
            outages += 1
            if stop.cause != "unreachable" or outages > MOST_OUTAGES:
                raise
