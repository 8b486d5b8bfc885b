"""A browser that was already running. A run gets its own context there, and does not touch the user's tabs."""

from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from wellworn.core.browser_settings import bare_origin
from wellworn.replayer.page.tabs import context_id


class Attachment:
    def __init__(self, browser: Browser, cdp: CDPSession) -> None:
        self._cdp = cdp
        self._theirs = browser.contexts[0]
        self._ours: BrowserContext | None = None
        self._our_id = ""
        self._theirs.on("dialog", lambda dialog: None)  # with no listener, Playwright dismisses the user's dialogs

    async def login(self, site: str) -> Any:
        """A copy of the user's cookies, and of the site's local storage. The copy is never saved."""
        page = await self._theirs.new_page()
        try:
            await page.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
            await page.goto(site)  # Playwright reads the storage of those origins that it has seen
            state = await self._theirs.storage_state()
        finally:
            await page.close()
        return state | {"origins": [entry for entry in state["origins"] if entry["origin"] == bare_origin(site)]}

    async def adopt(self, page: Page) -> None:
        """From now on, the requests of this page's context are the run's."""
        self._our_id, self._ours = await context_id(page), page.context

    async def is_ours(self, frame: str, headers: dict[str, str]) -> bool:
        """Whether a request belongs to the run. When that is unclear, the answer is yes, so the guard checks it."""
        if self._ours is None:
            return False
        with suppress(PlaywrightError):
            target = (await self._cdp.send("Target.getTargetInfo", {"targetId": frame}))["targetInfo"]
            if target["type"] != "browser":
                return bool(target.get("browserContextId", self._our_id) == self._our_id)
        # A frame that shares its parent's process is not a CDP target, so only its origin shows whose it is.
        named = [text for name, text in headers.items() if name.lower() in ("origin", "referer") and text != "null"]
        only_theirs = _origins_in(self._theirs) - _origins_in(self._ours)
        return bool(self._ours.pages) and not any(bare_origin(address) in only_theirs for address in named)


def _origins_in(context: BrowserContext) -> set[str]:
    return {bare_origin(frame.url) for page in context.pages for frame in page.frames}
