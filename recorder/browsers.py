"""The browser that a recording is made in: a window of our own, or one that is already running."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import BrowserContext, async_playwright
from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import BadInput
from wellworn.core.launch import launch
from wellworn.core.run_errors import first_line


@asynccontextmanager
async def recording_context(cdp: str | None, *, headed: bool = True) -> AsyncIterator[BrowserContext]:
    async with async_playwright() as playwright:
        if cdp is None:
            browser = await launch(playwright, headed=headed)
            try:
                yield await browser.new_context(no_viewport=headed, service_workers="block")
            finally:
                await browser.close()
            return
        try:
            browser = await playwright.chromium.connect_over_cdp(cdp)
        except PlaywrightError as error:
            hint = "Start it with --remote-debugging-port=9222, and pass http://127.0.0.1:9222."
            raise BadInput(f"No browser answers at {cdp}: {first_line(error)}. {hint}") from None
        yield browser.contexts[0]
