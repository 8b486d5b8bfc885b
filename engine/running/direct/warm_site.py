"""The state that direct rows share instead of a browser: cookies, tokens, connections, scripts and the last list."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import BrowserContext

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.library.saved_logins import SavedLogin
from wellworn.replayer.bare.kept import Kept
from wellworn.replayer.bare.traits import Program
from wellworn.replayer.direct.jar import MemoryJar, without_dates
from wellworn.replayer.direct.live_client import LiveClient
from wellworn.replayer.direct.pages import LeftOpen
from wellworn.replayer.direct.scripts import Scripts
from wellworn.replayer.writes.wire import KeptConnections


class WarmSite:
    def __init__(self, saved: SavedLogin, site: str, browsing: BrowserSettings) -> None:
        self.identity = saved.account, browsing
        self.scripts, self.left_open = Scripts(), LeftOpen()
        self._site, self._browsing, self._saved = site, browsing, saved
        self._connections = KeptConnections()
        self._jar: MemoryJar | None = None
        self._as_saved: set[tuple[object, ...]] = set()
        self._is_ahead = False  # the jar is newer than the browser's cookies
        self._kept: Kept = {}
        self._saved_kept = replace(saved, account=f"{saved.account}-tokens") if saved.key else None  # never in clear
        self._program: Program | None = None

    @property
    def kept(self) -> Kept:
        if not self._kept and self._saved_kept:
            state = self._saved_kept.state() or {}
            self._kept = state.get("kept", {})
        return dict(self._kept)

    def keep(self, kept: Kept) -> None:
        before = self.kept
        self._kept = before | kept
        if self._saved_kept and self._kept != before:
            with suppress(BadInput):  # the row is done, and must not fail for this
                self._saved_kept.save({"kept": self._kept})

    async def program(self, url: str, client: LiveClient, *, anew: bool = False) -> Program:
        if anew or not (self._program and self._program.is_fresh):
            self._program = await Program.at(url, self.scripts, client)
        return self._program

    def client(self, patience: float, headers: dict[str, str]) -> LiveClient:
        if self._jar is None:
            self._fill((self._saved.state() or {}).get("cookies", []))
        assert self._jar
        agent = next((text for name, text in headers.items() if name.lower() == "user-agent"), "")
        return LiveClient(
            self._jar, self._site, self._browsing, patience, user_agent=agent, connections=self._connections
        )

    def keep_cookies(self) -> None:
        """Saves renewed cookies for the next process.

        If only their expiry dates changed, saving waits until `close`.
        """
        self._is_ahead = True
        if self._jar and without_dates(self._jar.all) != self._as_saved:
            self._save(self._jar.all)

    def _save(self, cookies: list[Any]) -> None:
        self._as_saved = without_dates(cookies)
        with suppress(BadInput):  # the row is done, and must not fail for this
            if state := self._saved.state():
                self._saved.save(state | {"cookies": cookies})

    def drop_cookies(self) -> None:
        self._jar, self._is_ahead = None, False

    async def hand_to(self, context: BrowserContext) -> None:
        if self._jar and self._is_ahead:
            await context.clear_cookies()
            await context.add_cookies(self._jar.all)
        self.drop_cookies()
        self.left_open = LeftOpen()

    async def take_from(self, context: BrowserContext) -> None:
        self._fill(await context.cookies())

    async def close(self) -> None:
        saved = (self._saved.state() or {}).get("cookies", [])
        if self._jar and self._is_ahead and without_dates(saved) == self._as_saved:  # else there is a newer login
            self._save(self._jar.all)
        await self._connections.close()

    def _fill(self, cookies: list[Any]) -> None:
        self._jar, self._as_saved = MemoryJar(cookies), without_dates(cookies)
