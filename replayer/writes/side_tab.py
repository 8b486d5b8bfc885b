"""The tab in which baselines and proofs are read."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from wellworn.core.masking import CREDENTIAL
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.request import origin
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.scripts import source
from wellworn.replayer.page.tabs import Tabs, window_beside
from wellworn.replayer.writes.known_list import LongLists

RECENT_S = 1.0
_HOLDS_A_LIST = re.compile(r"\[|\{.*\[", re.DOTALL)


@dataclass
class LastLoad:
    """The page that the side tab shows, if no step or write has followed its load. It is kept between runs."""

    url: str | None = None
    began: float = 0
    lists: LongLists = field(default_factory=LongLists)  # these outlast `forget`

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

    async def cached_lists(self) -> list[str]:
        """The items of local storage that hold a list, and are not hidden yet."""

    async def hide(self, items: Mapping[str, str | None]) -> None:
        """From its next load on, the side tab has these values in place of the stored ones."""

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
        self._before_write = await self._local_items()

    async def hide_what_the_write_stored(self, *, is_to_be_gone: bool) -> None:
        """Without such an item, the page must ask the site. To show that a record is gone, it gets the old item."""
        if (before := self._before_write) is None:
            return
        now, was = await self._local_items(), before["items"]
        changed = [key for key, text in now["items"].items() if was.get(key) != text]
        if now["origin"] == before["origin"]:
            await self.hide({key: was.get(key) if is_to_be_gone else None for key in changed})

    async def cached_lists(self) -> list[str]:
        items = (await self._local_items())["items"]
        return [key for key, text in items.items() if key not in self._overrides and _HOLDS_A_LIST.match(text)]

    async def hide(self, items: Mapping[str, str | None]) -> None:
        if not items.items() <= self._overrides.items():
            self._overrides |= items
            given = f"{json.dumps(origin(self._main.tabs.url))}, {json.dumps(list(items.items()))}"
            await (await self.actions()).finder.tabs.page.add_init_script(f"window.__wellwornOverride?.({given})")
            self._is_seeded = True
            self.last_load.forget()

    async def _local_items(self) -> dict[str, Any]:
        """Without credentials, which the side tab needs."""
        stored: dict[str, Any] = {"origin": None, "items": {}}
        with suppress(RunStopped, PlaywrightError):  # the page after a write may be broken
            stored = await self._main.ask("localItems")
        items = {key: text for key, text in stored["items"].items() if not re.search(CREDENTIAL, f"{key} {text}", re.I)}
        return stored | {"items": items}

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
