"""A browser whose every request passes a guard. It serves one run at a time, and stays warm between runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from wellworn.core.launch import launch
from wellworn.replayer.page.scripts import replay_script
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.interception import Paused, watch, watch_sockets

KEPT_TABS = 2  # the main one and the side one: a new tab costs a process
RUNS_PER_CONTEXT = 100  # its renderers, and Playwright's record of its requests, grow until it is closed


class GuardedBrowser:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.guard: Guard | None = None
        self.turn = asyncio.Lock()  # held by the run whose guard it is
        self._warm: tuple[str, BrowserContext] | None = None
        self._runs = 0  # in the latest context

    @classmethod
    @asynccontextmanager
    async def start(cls, *, headed: bool = False, driver: Playwright | None = None) -> AsyncIterator["GuardedBrowser"]:
        async with nullcontext(driver) if driver else async_playwright() as playwright:
            browser = await launch(playwright, headed=headed)
            try:
                yield await cls.around(browser)
            finally:
                with suppress(PlaywrightError):  # a result must not be lost for this
                    await browser.close()

    @classmethod
    async def around(cls, browser: Browser) -> "GuardedBrowser":
        guarded = cls(browser)
        await watch(await browser.new_browser_cdp_session(), guarded._judge)
        return guarded

    async def context(self, account: str, state: Any = None) -> BrowserContext:
        """The context that this account's last run left warm, or a new one."""
        if self._warm and self._warm[0] == account and self._runs < RUNS_PER_CONTEXT:
            (_, context), self._warm = self._warm, None
            self._runs += 1
            return context
        await self.cool()
        self._runs = 1
        # A service worker could answer a proof from its own cache.
        context = await self.browser.new_context(storage_state=state, service_workers="block")
        await asyncio.gather(watch_sockets(context, self._judge), context.add_init_script(replay_script()))
        return context

    async def cool(self) -> None:
        """The next run starts in a new context."""
        warm, self._warm = self._warm, None
        if warm:
            await warm[1].close()

    async def release(self, context: BrowserContext, keep_for: str | None = None) -> None:
        """After this, no request of the run can reach the site."""
        self.guard = None
        with suppress(PlaywrightError):  # the browser has died
            if keep_for is None:
                await context.close()
                return
            for page in context.pages:
                if await page.opener() or page not in context.pages[:KEPT_TABS]:
                    await page.close()
            self._warm = keep_for, context

    async def _judge(self, paused: Paused) -> None:
        await (self.guard.judge(paused) if self.guard else paused.block())
