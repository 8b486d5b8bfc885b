"""Reloads pages at the end of a recording. They then show only stored data, and their requests are not writes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import BrowserContext, Route
from playwright.async_api import Error as PlaywrightError

from wellworn.core.trace import Signal
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing
from wellworn.recorder.recorder import Recorder

LONGEST_LOOK_S = 7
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
                    while not _is_quiet(recorder, QUIET_S if requests < BUSY_PAGE else QUIET_AFTER_SCRIPTS_S):
                        await asyncio.sleep(0.05)
            await recorder.catch_up([page])
        finally:
            await page.close()
        if not has_loaded:  # half a list would seem to lack its other records
            recorder.journal.add(Signal(kind="undo", since=start.time + 0.001))


def _is_quiet(recorder: Recorder, seconds: float) -> bool:
    return not recorder.traffic.unanswered and time.monotonic() - recorder.traffic.last_heard > seconds
