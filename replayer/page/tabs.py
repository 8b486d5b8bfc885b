"""The tabs of a run, their dialogs, and calls to the script in their pages."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from playwright.async_api import Dialog as NativeDialog
from playwright.async_api import Download, ElementHandle, Frame, Page
from playwright.async_api import Error as PlaywrightError

from wellworn.core.obstacles import not_opened, refuse_obstacle
from wellworn.core.run_errors import NeedsBrowser, RunStopped, first_line
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Dialog
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import Values
from wellworn.replayer.pace import pace_of
from wellworn.replayer.page.scripts import replay_script, source

LONGEST_CALL_S = 60  # the page's own waits end sooner, unless its script hangs
OPEN_TIMEOUT_MS = 45_000
_NEW_WINDOW = "about:blank#beside"  # distinguishes it from a pop-up that opens at the same moment
_NAVIGATED = re.compile("context was destroyed|navigat|Cannot find context|context with specified id")
T = TypeVar("T")


class FrameGone(Exception):
    """The frame or tab closed during a call. The caller looks again."""


class Tabs:
    def __init__(self, page: Page | None, values: Values) -> None:
        """There is no `page` in a direct run."""
        self.values = values
        self.all: list[Page] = []
        self.opened = asyncio.Event()
        self.dialogs_due: list[Dialog] = []
        self.surprise: RunStopped | None = None
        self.asked_for: list[str] = []  # the addresses that were opened
        self.missing: list[str] = []  # the addresses that the site does not have
        self.started_downloads: asyncio.Queue[Download] = asyncio.Queue()
        self._current = page
        if page:
            self._adopt(page)

    @property
    def url(self) -> str:
        return self.page.url

    @property
    def page(self) -> Page:
        """The tab in use. When it closes itself, the one before it takes over."""
        if self._current is None:
            raise NeedsBrowser
        if self._current.is_closed():
            if not (left := [page for page in self.all if not page.is_closed()]):
                raise RunStopped("unreachable", "The browser or its last tab closed.")
            self._current = left[-1]
        return self._current

    async def switch(self, number: int) -> None:
        if number > len(self.all) or self.all[number - 1].is_closed():
            raise RunStopped("changed", f"Tab {number} is not open.")
        self._current = self.all[number - 1]
        with suppress(PlaywrightError):  # it has closed itself
            await self._current.bring_to_front()

    async def open(self, url: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise RunStopped("changed", f"{url} is not a web address. Start it with / or https://.")
        self.asked_for.append(url)
        status = await self._load(url)
        if status in (404, 410):
            self.missing.append(url)
        if status >= 500 or status == 429:
            raise RunStopped("unreachable", f"{url} answered {status}.")

    async def _load(self, url: str) -> int:
        """Returns the page's status, or 0 where no request was needed."""
        await (pace := pace_of(origin(url))).wait()
        try:
            if "#" in url and self.page.url.partition("#")[0] == url.partition("#")[0]:
                await self.page.goto("about:blank")  # or only the fragment would change
            response = await self.page.goto(url, wait_until="commit", timeout=OPEN_TIMEOUT_MS)
        except PlaywrightError as error:
            raise not_opened(url, error) from None
        if response:
            pace.note(response.status, response.headers.get("retry-after", ""))
        await refuse_obstacle(url, response)
        return response.status if response else 0

    def raise_surprise(self) -> None:
        surprise, self.surprise = self.surprise, None
        if surprise:
            raise surprise

    def let_go(self) -> None:
        for page in self.all:
            page.remove_listener("popup", self._on_popup)
            page.remove_listener("dialog", self._on_dialog)
            page.remove_listener("download", self._on_download)

    def _adopt(self, page: Page) -> None:
        self.all.append(page)
        page.on("popup", self._on_popup)
        page.on("dialog", self._on_dialog)
        page.on("download", self._on_download)

    async def _on_download(self, download: Download) -> None:
        """Queues the download. Also tells the page, which would otherwise wait for a navigation."""
        self.started_downloads.put_nowait(download)
        with suppress(RunStopped, FrameGone, PlaywrightError):
            await call(download.page.main_frame, "stay")

    def _on_popup(self, page: Page) -> None:
        self._adopt(page)
        self.opened.set()

    async def _on_dialog(self, dialog: NativeDialog) -> None:
        due = next((d for d in self.dialogs_due if template.matches(d.says, self.values, dialog.message)), None)
        with suppress(PlaywrightError):  # the tab has closed
            if due:
                self.dialogs_due.remove(due)
                answer = None if due.answer is None else template.render(due.answer, self.values)
                await (dialog.accept(answer) if due.accept else dialog.dismiss())
            elif dialog.type in ("alert", "beforeunload"):
                await dialog.accept()
            else:
                self.surprise = RunStopped("changed", f"The page asked {dialog.message!r}, which was declined.")
                await dialog.dismiss()


async def window_beside(page: Page) -> Page:
    """A new window in the same context. A tab would cover `page`, which then draws about one frame a second."""
    browser = page.context.browser
    assert browser is not None
    window = {"url": _NEW_WINDOW, "browserContextId": await context_id(page), "newWindow": True, "background": True}
    cdp = await browser.new_browser_cdp_session()  # Chromium 161 lets no page's session name a context
    async with page.context.expect_page(lambda new: new.url == _NEW_WINDOW) as opened:
        await cdp.send("Target.createTarget", window)
    await cdp.detach()
    return await opened.value


async def context_id(page: Page) -> str:
    cdp = await page.context.new_cdp_session(page)
    target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
    await cdp.detach()
    return str(target["browserContextId"])


async def call(frame: Frame, name: str, argument: Any = None) -> Any:
    """Runs one of act.js's calls. If the frame navigates meanwhile, the new document is asked."""
    deadline = time.monotonic() + LONGEST_CALL_S
    while (left := deadline - time.monotonic()) > 0:
        try:
            answer = await asyncio.wait_for(frame.evaluate(source("call.js"), json.dumps([name, argument])), left)
            if answer != {"unscripted": True}:
                return answer
            await frame.evaluate(replay_script())  # the browser's own error pages run no init script
        except TimeoutError:
            break
        except PlaywrightError as error:
            if frame.is_detached() or frame.page.is_closed() or "has been closed" in error.message:
                raise FrameGone from None
            if "not a valid selector" in error.message:
                raise RunStopped("changed", first_line(error)) from None
            if not _NAVIGATED.search(error.message):
                raise
    raise RunStopped("unreachable", f"The page did not answer in {LONGEST_CALL_S} s.")


async def tell_of_block(pages: list[Page], url: str) -> None:
    """Tells the pages that a navigation was blocked. They get no event for that, and would keep waiting."""
    asked = [
        frame.evaluate(source("call.js"), json.dumps(["noteBlocked", url])) for page in pages for frame in page.frames
    ]
    await asyncio.gather(*asked, return_exceptions=True)


@contextmanager
def may_close_its_tab() -> Iterator[None]:
    """Raises FrameGone if the tab closes during a click or a key press, which Playwright reports as an error."""
    try:
        yield
    except PlaywrightError as error:
        if "has been closed" in error.message:
            raise FrameGone from None
        raise


async def held(frame: Frame) -> ElementHandle:
    """The element that the last `aim` in this frame found."""
    try:
        element = (await frame.evaluate_handle(source("call.js"), json.dumps(["held", None]))).as_element()
    except PlaywrightError:
        raise FrameGone from None
    if element is None:
        raise FrameGone
    return element


async def again_if_gone(attempt: Callable[[], Awaitable[T]]) -> T:
    for _ in range(20):
        try:
            return await attempt()
        except FrameGone:
            continue
    raise RunStopped("unreachable", "The browser closed, or the page keeps replacing its frames.")
