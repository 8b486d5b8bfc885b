"""The tab in which baselines and proofs are read."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from wellworn.core.masking import CREDENTIAL
from wellworn.core.run_errors import RunStopped
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.scripts import source
from wellworn.replayer.page.tabs import Tabs, window_beside

RECENT_S = 1.0


@dataclass
class LastLoad:
    """The page that the side tab shows, if no step or write has followed its load. It is kept between runs."""

    url: str | None = None
    began: float = 0

    def is_recent(self, url: str) -> bool:
        return url == self.url and time.monotonic() - self.began < RECENT_S

    def forget(self) -> None:
        self.url = None


class SideTab(Protocol):
    last_load: LastLoad

    async def actions(self) -> Actions: ...

    async def note_storage(self) -> None:
        """Is called just before a write."""

    async def hide_what_the_write_stored(self, *, is_to_be_gone: bool) -> None:
        """A page may keep its list in local storage, and show from there what the site never stored."""

    async def close(self) -> None: ...


_last_loads: WeakKeyDictionary[BrowserContext, LastLoad] = WeakKeyDictionary()


class SideWindow:
    """The side tab in a browser. It opens on first use, unless an earlier run left one open."""

    def __init__(self, context: BrowserContext, main: Finder) -> None:
        self.last_load = _last_loads.setdefault(context, LastLoad())
        self._main = main
        self._left_open = [page for page in context.pages if page not in main.tabs.all]
        self._actions: Actions | None = None
        self._is_seeded = False
        self._before_write: dict[str, Any] | None = None  # the main tab's local storage
        self._overrides: dict[str, str | None] = {}

    async def note_storage(self) -> None:
        self._before_write = await self._main.ask("localItems")

    async def hide_what_the_write_stored(self, *, is_to_be_gone: bool) -> None:
        """Without such an item, the page must ask the site. To show that a record is gone, it gets the old item."""
        if (before := self._before_write) is None:
            return
        now, was = before, before["items"]
        with suppress(RunStopped, PlaywrightError):  # the page after the write may be broken
            now = await self._main.ask("localItems")
        changed = [
            key for key, text in now["items"].items() if now["origin"] == before["origin"] and was.get(key) != text
        ]
        shared = [key for key in changed if re.search(CREDENTIAL, f"{key} {now['items'][key]}", re.IGNORECASE)]
        overrides = {key: was.get(key) if is_to_be_gone else None for key in changed if key not in shared}
        if not overrides.items() <= self._overrides.items():
            self._overrides |= overrides
            page = (await self.actions()).finder.tabs.page
            await page.add_init_script(
                f"window.__wellwornOverride?.({json.dumps(before['origin'])}, {json.dumps(list(overrides.items()))})"
            )
            self._is_seeded = True
            self.last_load.forget()

    async def actions(self) -> Actions:
        if self._actions is None:
            main, spare = self._main, [page for page in self._left_open if not page.is_closed()]
            page = spare[0] if spare else await window_beside(main.tabs.page)
            if not spare:
                await page.add_init_script(f"(\n{source('own_storage.js')})({json.dumps(CREDENTIAL)})")
            storage = await main.ask("storage")
            if storage["items"]:
                self._is_seeded = True
                await page.add_init_script(f"(\n{source('restore_storage.js')})({json.dumps(storage)})")
            if self._is_seeded or not spare:
                self.last_load.forget()
            self._actions = Actions(Finder(Tabs(page, main.values), main.workflow, main.values, main.patience), Path())
        return self._actions

    async def close(self) -> None:
        if self._actions:
            self._actions.finder.tabs.let_go()
            if self._is_seeded:  # its copies of the storage would be out of date in the next run
                with suppress(PlaywrightError):
                    await self._actions.finder.tabs.all[0].close()
