"""Reloads pages at the end of a recording. They then show only stored data, and their requests are not writes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import BrowserContext, Page, Route
from playwright.async_api import Error as PlaywrightError

from wellworn.core.trace import Signal
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing
from wellworn.recorder.recorder import Recorder

LONGEST_LOOK_S = 25
LONGEST_WAIT_S = 6  # for a page that never rests, without the time in which it is busy
PAUSE_S, BUSY_S = 0.05, 0.2
QUIET_S, QUIET_AFTER_SCRIPTS_S = 0.25, 1.0
BUSY_PAGE = 8  # requests. A page that makes more is an application, which pauses while it starts.


async def look_again(
    context: BrowserContext, recorder: Recorder, url: str, may_write: Callable[[Outgoing], bool]
) -> None:
    """Loads a page again in a new tab. If that fails, the compiler just has less evidence."""
    requests = 0

    async def guard(route: Route) -> None:
        nonlocal requests
        requests += 1
        sent = route.request
        request = Outgoing(sent.method, sent.url, read_fields(sent.url, sent.headers, sent.post_data_buffer))
        is_read_like = sent.method in SAFE_METHODS or (sent.method == "POST" and sent.resource_type != "document")
        with suppress(PlaywrightError):
            await (route.continue_() if is_read_like and not may_write(request) else route.abort())

    with suppress(PlaywrightError, TimeoutError):
        page = await context.new_page()
        try:
            recorder.journal.flush()
            start, has_loaded = Signal(kind="second_look", text=url, tab=len(recorder.tabs) + 1), False
            recorder.journal.add(start)
            recorder.follow(page)
            page.on("dialog", lambda dialog: dialog.dismiss())
            await page.route("**", guard)
            recorder.traffic.unanswered.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_LOOK_S):
                    await page.goto(url)
                    has_loaded = True
                    await _rest(page, recorder, lambda: QUIET_S if requests < BUSY_PAGE else QUIET_AFTER_SCRIPTS_S)
            await recorder.catch_up([page])
        finally:
            await page.close()
        if not has_loaded:  # half a list would seem to lack its other records
            recorder.journal.add(Signal(kind="undo", since=start.time + 0.001))


async def _rest(page: Page, recorder: Recorder, quiet_for: Callable[[], float]) -> None:
    """Waits until the page has neither asked for anything nor been busy for a while.

    On a slow machine, an application's scripts may run for seconds before its first request.
    """
    waited, last_busy = 0.0, 0.0
    while waited < LONGEST_WAIT_S:
        asked = time.monotonic()
        with suppress(PlaywrightError):  # it is going to another address
            await page.evaluate("0")
        now = time.monotonic()
        if now - asked > BUSY_S:
            last_busy = now
        elif not recorder.traffic.unanswered and now - max(last_busy, recorder.traffic.last_heard) > quiet_for():
            return
        await asyncio.sleep(PAUSE_S)
        waited += PAUSE_S
