"""Records a browser context, whether a person or a program controls it."""

import asyncio
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from playwright.async_api import BrowserContext, ConsoleMessage, ElementHandle, Frame, Page, Worker
from playwright.async_api import Error as PlaywrightError

from wellworn.core import trace
from wellworn.core.page.bundle import bundle
from wellworn.core.workflow.bodies import as_fields, is_polling
from wellworn.core.workflow.request import SOCKET
from wellworn.recorder.background_calls import BackgroundCalls
from wellworn.recorder.journal import Journal
from wellworn.recorder.traffic import Traffic

_HERE = Path(__file__).parent
_SCRIPTS = ("draft.js", "hover.js", "sends.js", "listen.js", "causes.js", "autofill.js")
_REPORT_MARK = "wellworn: "  # begins a worker's report, among the other lines of its console
_ALL_STORED = "JSON.stringify([{...localStorage}, {...sessionStorage}, document.cookie])"
_OPENS_WITHIN_S = 3.0  # a tab that opens later was not opened by the action
_FINISH_S = 3  # a page that shows a dialog answers nothing


def _script(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _worker_script() -> str:
    body = _script("worker.js") + _script("sends.js")
    return f'() => {{\n"use strict";\nconst REPORT_MARK = {json.dumps(_REPORT_MARK)};\n{body}}}'


class Recorder:
    """Records one tab and the tabs that it opens. The browser's other tabs are ignored."""

    def __init__(
        self,
        path: Path,
        header: trace.Header,
        secrets: dict[str, str],
    ) -> None:
        self.closed = asyncio.Event()  # set when the last recorded tab closes, the bar finishes, or the disk is full
        self.journal = Journal(path, header, secrets)
        self._source = bundle("__wellwornRecorder", [_HERE / name for name in _SCRIPTS])
        self.tabs: dict[Page, int] = {}
        self._early: dict[Page, list[tuple[Frame, str]]] = {}
        self._frames: dict[Frame, int] = {}
        self._background = BackgroundCalls()
        self.traffic = Traffic(self._add, self._background)
        self._is_on = True
        self._last_action = 1, -_OPENS_WITHIN_S

    async def attach(self, context: BrowserContext) -> None:
        await context.expose_binding("__wellwornReport", lambda source, text: self._on_report(source["frame"], text))
        await context.add_init_script(self._source)
        self.traffic.follow_new_tabs(context, self._tab_just_used)
        context.on("dialog", lambda dialog: None)  # with no listener, Playwright would dismiss the user's dialogs

    def follow(self, page: Page) -> None:
        tab = self.tabs[page] = len(self.tabs) + 1
        if tab > 1:
            self._add(trace.Signal(kind="opened", tab=tab))
        page.on("popup", self.follow)
        page.on("close", self._on_close)
        page.on("worker", lambda worker: self._follow_worker(page, worker))
        for running in page.workers:
            self._follow_worker(page, running)
        self.traffic.follow(page, tab)
        page.on(
            "download", lambda file: self._add(trace.Signal(kind="download", tab=tab, text=file.suggested_filename))
        )
        # Another client of the browser may let a new tab or frame run before the init script is in place.
        page.on("framenavigated", lambda frame: self._background.start(frame.evaluate(self._source)))
        for shown in page.frames:
            self._background.start(shown.evaluate(self._source))
        for frame, text in self._early.pop(page, []):
            self._on_report(frame, text)

    async def mark_to_read(self, element: ElementHandle, name: str) -> None:
        """What Alt+click does, with a name for the output."""
        frame, place = await element.owner_frame(), await element.evaluate(_script("place.js"))
        self._add(
            trace.Action(**place, verb="mark", value="read", name=name, tab=self.tabs[frame.page] if frame else 1)
        )

    async def catch_up(self, pages: Iterable[Page] | None = None) -> None:
        """Records the pages as they are now."""
        for page in pages or self.tabs:
            for frame in page.frames:
                self._background.start(frame.evaluate(_script("finish.js")))
        await self._background.wait(_FINISH_S)

    async def finish(self) -> None:
        await self.catch_up()
        self._is_on = False
        try:
            if self.traffic.exchanges:
                storage = await self._storage()
                self.journal.add_data(lambda recorded: self.traffic.exchanges.as_events(recorded, storage))
        finally:
            self.journal.close()

    async def _storage(self) -> str:
        """It is only searched for the values of headers, and never saved."""
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(_FINISH_S):
                return " ".join([await page.evaluate(_ALL_STORED) for page in self.tabs if not page.is_closed()])
        return ""

    def _tab_just_used(self) -> int | None:
        tab, when = self._last_action
        return tab if time.monotonic() - when < _OPENS_WITHIN_S else None

    def _add(self, event: trace.Event, secret_kind: str = "") -> None:
        if isinstance(event, trace.Action):
            self._last_action = event.tab, time.monotonic()
            self.traffic.uploads.add(event.values, event.sizes)
        if self._is_on:
            self.journal.add(event, secret_kind)
        if self.journal.failure:
            self.closed.set()

    def _follow_worker(self, page: Page, worker: Worker) -> None:
        def on_console(line: ConsoleMessage) -> None:
            if line.text.startswith(_REPORT_MARK):
                self._on_report(page.main_frame, line.text.removeprefix(_REPORT_MARK))

        worker.on("console", on_console)
        self._background.start(worker.evaluate(_worker_script()), is_awaited=False)  # a busy worker never answers

    def _on_report(self, frame: Frame, text: str) -> None:
        if frame.page not in self.tabs:  # a popup may report before Playwright announces it
            self._early[frame.page] = [*self._early.get(frame.page, [])[-5:], (frame, text)]
            return
        with suppress(ValueError, TypeError, KeyError):  # a page can call the binding too
            data = json.loads(text) | {"tab": self.tabs[frame.page]}
            if data.get("kind") == "may_press":
                self.journal.keep_place()
                return
            if data.get("is_late") and self._is_on:
                self.journal.add_at_kept_place(trace.Action.model_validate(data))
                return
            if data.get("kind") == "page":
                data["frame"] = self._frame_number(frame)
            elif data.get("kind") == "sending":
                data["fields"] = as_fields([(str(name), str(text)) for name, text in data.get("pairs", [])])
                data["method"] = SOCKET if is_polling(data["method"], str(data["url"])) else data["method"]
            elif data.get("kind") == "controls":
                self.traffic.charsets[data["tab"]] = str(data.get("charset"))
            self._add(trace.EVENT.validate_python(data), data.get("secret", ""))

    def _frame_number(self, frame: Frame) -> int:
        if frame.parent_frame and frame not in self._frames:
            self._frames[frame] = len(self._frames) + 1
            self._background.start(self._place_frame(frame))
        return self._frames.get(frame, 0)

    async def _place_frame(self, frame: Frame) -> None:
        place = await (await frame.frame_element()).evaluate(_script("place.js"))
        tab = self.tabs[frame.page]
        self._add(trace.Frame(tab=tab, frame=self._frames[frame], page=place["page"], node=place["node"]))

    def _on_close(self, page: Page) -> None:
        self._add(trace.Signal(kind="closed", tab=self.tabs[page]))
        if all(tab.is_closed() for tab in self.tabs):
            self.closed.set()
