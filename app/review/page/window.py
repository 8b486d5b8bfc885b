"""The review's window. No site can reach it.

It has a browser context of its own, with no address, no network and no port. Its content is set from here, and it
answers through a binding that only this page has. Its policy lets no script run but the one that is evaluated here.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Page
from playwright.async_api import Error as PlaywrightError
from pydantic import BaseModel

from wellworn.core.errors import BadInput

Bounds = dict[str, Any]  # of a window, as DevTools gives them
_HERE = Path(__file__).parent
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'"
_EMPTY_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}"><meta name="viewport" content="width=device-width">
<title>Review · wellworn</title><style>{style}</style><body></body></html>"""


class Request(BaseModel):
    """What the person pressed or changed."""

    act: str
    key: str = ""
    fields: dict[str, str] = {}
    number: int = 0  # requests are counted
    seen: int = 0  # the last request whose outcome the page showed at that time


class Window:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._requests: asyncio.Queue[Request | None] = asyncio.Queue()
        self._sent: set[str] = set()  # the pictures that the page has

    @classmethod
    @asynccontextmanager
    async def open(cls, browser: Browser, bounds: Bounds | None = None) -> AsyncIterator["Window"]:
        try:
            context = await browser.new_context(no_viewport=True, offline=True, color_scheme="null")
            window = cls(await context.new_page())
            await window._listen()
        except PlaywrightError:
            raise BadInput("The window of the review could not be opened.") from None
        try:
            if bounds:
                await _move(window.page, bounds)
            yield window
        finally:
            with suppress(PlaywrightError):  # the person has closed the browser
                await context.close()

    async def _listen(self) -> None:
        page = self.page
        await page.context.route("**", lambda route: route.abort())
        await page.expose_binding("askWellworn", self._on_request)
        page.on("close", lambda _: self.hang_up())
        page.on("crash", lambda _: self.hang_up())
        page.on("domcontentloaded", lambda _: self.ask_to_redraw())

    def _on_request(self, source: dict[str, Any], given: object) -> None:
        if source["frame"] is self.page.main_frame and self.page.url == "about:blank":
            self._requests.put_nowait(Request.model_validate(given))

    def ask_to_redraw(self) -> None:
        if self._requests.empty():  # each request ends in a redraw
            self._requests.put_nowait(Request(act="redraw"))

    def hang_up(self) -> None:
        self._requests.put_nowait(None)

    async def next_request(self) -> Request | None:
        """None once the window is closed."""
        return await self._requests.get()

    async def show(self, html: str, pictures: Mapping[str, str], handled: int) -> None:
        """`pictures` are JPEGs in base64, by the names that the HTML gives them."""
        with suppress(PlaywrightError):  # it has closed, or is loading and will ask again
            if not await self.page.evaluate("'showReview' in window"):  # at first, and after a reload
                await self._set_up()
            news = {name: jpeg for name, jpeg in pictures.items() if name not in self._sent}
            await self.page.evaluate("(given) => showReview(...given)", [html, news, handled])
            self._sent = set(pictures)

    async def _set_up(self) -> None:
        if self.page.url != "about:blank":
            await self.page.goto("about:blank")
        style, script = ((_HERE / name).read_text("utf-8") for name in ("review.css", "review.js"))
        await self.page.set_content(_EMPTY_PAGE.format(policy=_POLICY, style=style))
        await self.page.evaluate(f"() => {{\n{script}\n}}")
        self._sent = set()


async def bounds_of(page: Page) -> Bounds | None:
    with suppress(PlaywrightError):
        devtools = await page.context.new_cdp_session(page)
        bounds: Bounds = (await devtools.send("Browser.getWindowForTarget"))["bounds"]
        return bounds if bounds["windowState"] == "normal" else {"windowState": bounds["windowState"]}
    return None


async def _move(page: Page, bounds: Bounds) -> None:
    with suppress(PlaywrightError):
        devtools = await page.context.new_cdp_session(page)
        window = (await devtools.send("Browser.getWindowForTarget"))["windowId"]
        await devtools.send("Browser.setWindowBounds", {"windowId": window, "bounds": bounds})
