"""The browser that a recording is made in: a window of our own, or one that is already running."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Page
from pydantic import ValidationError

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.launch import attach, launch, start_driver
from wellworn.core.profile import Profile


@asynccontextmanager
async def recording_context(
    site: str, settings: BrowserSettings | None = None, *, headed: bool = True
) -> AsyncIterator[BrowserContext]:
    settings = settings or BrowserSettings()
    async with start_driver(settings) as playwright:
        if settings.cdp:
            yield (await attach(playwright, settings.cdp)).contexts[0]
            return
        browser = await launch(playwright, headed=headed, for_a_person=headed)
        try:
            options = settings.context_options(site)
            fills_window = headed and not settings.viewport
            yield await browser.new_context(**options, no_viewport=fills_window, service_workers="block")
        finally:
            await browser.close()


async def profile_of(page: Page) -> Profile:
    """The browser's profile, without values that a replay could not set, such as the time zone Etc/Unknown."""
    usable = {}
    for name, value in (await page.evaluate(Path(__file__).with_name("profile.js").read_text("utf-8"))).items():
        with suppress(ValidationError):
            Profile.model_validate({name: value})
            usable[name] = value
    return Profile.model_validate(usable)
