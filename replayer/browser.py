"""A browser whose every request passes a guard. It serves one run at a time, and stays warm between runs."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, Playwright
from playwright.async_api import Error as PlaywrightError

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.launch import attach, launch, start_driver
from wellworn.core.workflow.model import SAFE_METHODS
from wellworn.replayer.attached import Attachment
from wellworn.replayer.page.scripts import replay_script
from wellworn.replayer.writes.browser_headers import accept_language
from wellworn.replayer.writes.client import load_wire
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.interception import Paused, watch, watch_sockets

BETWEEN_ROWS_S = 5
KEPT_TABS = 2  # the main one and the side one: a new tab costs a process
RUNS_PER_CONTEXT = 100  # its renderers, and Playwright's record of its requests, grow until it is closed


class GuardedBrowser:
    def __init__(self, browser: Browser, started_with: BrowserSettings) -> None:
        self.browser = browser
        self.guard: Guard | None = None
        self.is_unguarded = False  # a person has taken over from a replay
        self.turn = asyncio.Lock()  # held by the run whose guard it is
        self._started_with = started_with
        self._attachment: Attachment | None = None
        self._warm: tuple[str, BrowserContext] | None = None
        self._settings: BrowserSettings | None = None  # of the latest context
        self._runs = 0  # in the latest context
        self._own_languages = ""
        self._last_guard: Guard | None = None  # of a row that may have left its page to the next
        self._released_at = 0.0

    @classmethod
    @asynccontextmanager
    async def start(
        cls,
        settings: BrowserSettings | None = None,
        *,
        headed: bool = False,
        driver: Playwright | None = None,
        **launch_options: Any,
    ) -> AsyncIterator["GuardedBrowser"]:
        settings = settings or BrowserSettings()
        can_use_driver = driver is not None and not settings.checks_tls_in_driver
        async with nullcontext(driver) if driver and can_use_driver else start_driver(settings) as playwright:
            if settings.cdp:
                starting = attach(playwright, settings.cdp)
            else:
                starting = launch(playwright, headed=headed, **launch_options)
            browser, _ = await asyncio.gather(starting, asyncio.to_thread(load_wire))
            try:
                yield await cls.around(browser, settings)
            finally:
                with suppress(PlaywrightError):  # a result must not be lost for this
                    await browser.close()  # an attached one only loses our contexts

    @classmethod
    async def around(cls, browser: Browser, started_with: BrowserSettings | None = None) -> "GuardedBrowser":
        guarded, cdp = cls(browser, started_with or BrowserSettings()), await browser.new_browser_cdp_session()
        if guarded._started_with.cdp:
            guarded._attachment = Attachment(browser, cdp)
        await watch(cdp, guarded._pass_request_on)
        return guarded

    def serves(self, settings: BrowserSettings) -> bool:
        """The other settings belong to a context, and may change from run to run."""
        return self.browser.is_connected() and _fixed_at_start(settings) == _fixed_at_start(self._started_with)

    async def context(self, account: str, site: str, settings: BrowserSettings, state: Any = None) -> BrowserContext:
        """The context that this account's last run left warm, or a new one. It has a page."""
        if self._warm and (self._warm[0], self._settings) == (account, settings) and self._runs < RUNS_PER_CONTEXT:
            (_, context), self._warm = self._warm, None
            self._runs += 1
            if not context.pages:
                await context.new_page()
            return context
        await self.cool()
        self._runs, self._settings = 1, settings
        if self._attachment:
            state = await self._attachment.login(site)
        # A service worker could answer a proof from its own cache.
        options = settings.context_options(site)
        context = await self.browser.new_context(**options, storage_state=state, service_workers="block")
        await asyncio.gather(watch_sockets(context, self._pass_on), context.add_init_script(replay_script()))
        page = await context.new_page()
        if self._attachment:
            await self._attachment.adopt(page)
        if not settings.locale:  # Chromium would add this header only after the guard has seen a write
            self._own_languages = self._own_languages or accept_language(await page.evaluate("navigator.languages"))
            await context.set_extra_http_headers({"Accept-Language": self._own_languages})
        return context

    async def cool(self) -> None:
        """The next run starts in a new context."""
        warm, self._warm = self._warm, None
        if warm:
            await warm[1].close()

    async def release(self, context: BrowserContext, keep_for: str | None = None) -> None:
        """After this, no write of the run can reach the site."""
        if self.guard:
            self.guard.sender.hang_up()
        self._last_guard = self.guard if self.guard and self.guard.voucher and keep_for else None
        self.guard, self._released_at = None, time.monotonic()
        with suppress(PlaywrightError):  # the browser has died
            if keep_for is None or self._attachment:  # whose person may sign in as another before the next run
                await context.close()
                return
            for page in context.pages:
                if await page.opener() or page not in context.pages[:KEPT_TABS]:
                    await page.close()
            self._warm = keep_for, context

    async def _pass_request_on(self, paused: Paused) -> None:
        if self._attachment and not await self._attachment.is_ours(paused.frame, paused.headers):
            await paused.proceed()
        else:
            await self._pass_on(paused)

    async def _pass_on(self, paused: Paused) -> None:
        if self.guard:
            await self.guard.decide(paused)
        elif self._last_guard and self._is_a_late_read(paused):
            await self._last_guard.decide(paused)
        else:
            await (paused.proceed() if self.is_unguarded else paused.block())

    def _is_a_late_read(self, paused: Paused) -> bool:
        """The next row may go on in this page, which would break if it lost its data between the two."""
        is_read = paused.is_data and paused.request.method in SAFE_METHODS
        return is_read and time.monotonic() - self._released_at < BETWEEN_ROWS_S


def _fixed_at_start(settings: BrowserSettings) -> tuple[str | None, bool, Path | None]:
    return settings.cdp, settings.checks_tls_in_driver, settings.ca_cert
