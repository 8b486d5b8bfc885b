"""The try-out's browser. It signs in at most once, and gives each pass a new tab."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.masking import CREDENTIAL
from wellworn.core.one_time_codes import period, seeds_in, wait_until_after
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.template import Values
from wellworn.engine.tryout.known_reads import KnownReads
from wellworn.engine.tryout.screen import Screen, Sent
from wellworn.library.home import open_home
from wellworn.library.used_codes import UsedCodes
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.page.scripts import source
from wellworn.replayer.session import BrowserPages, Session, Settings
from wellworn.replayer.writes.ledger import NoLedger

Watch = Callable[[Session, Step], Awaitable[None]]  # awaited before each step
_RESET_STORAGE = Path(__file__).with_name("reset_storage.js")


class SecondLogin(RunStopped):
    def __init__(self) -> None:
        super().__init__("login", "The site asked to sign in again, and a try-out signs in only once.")


class DoubtfulLogin(RunStopped):
    def __init__(self) -> None:
        super().__init__("login", "Nothing shows that the form with the password only signs in, so it was not sent.")


@dataclass
class Stage:
    browser: GuardedBrowser
    context: BrowserContext
    settings: Settings
    secrets: Mapping[str, str] = field(repr=False)
    has_saved_login: bool
    sent: Sent = field(default_factory=Sent)
    signed_in: set[int] = field(default_factory=set)  # the logins that were sent, by their place in the workflow
    may_sign_in: bool = True
    watch: Watch | None = None
    _session: Session | None = None
    _at_login: Any = None  # what the pages' storage held then

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        browser: GuardedBrowser,
        workflow: Workflow,
        browsing: BrowserSettings,
        secrets: Mapping[str, str],
        state: Any,
        patience: float,
    ) -> AsyncIterator["Stage"]:
        """`state` is a saved login. Nothing is copied from the person's browser, whose tokens may rotate."""
        async with browser.turn:
            await browser.cool()
            context = await browser.context("try-out", workflow.site, browsing, state)
            try:
                with TemporaryDirectory() as downloads:
                    settings = Settings("dry run", patience, Path(downloads), remembers_items=False, browser=browsing)
                    stage = cls(browser, context, settings, secrets, has_saved_login=state is not None)
                    yield stage
                    await stage._end_session()
            finally:
                await browser.release(context)

    async def new_session(self, workflow: Workflow, values: Values, known: KnownReads | None) -> tuple[Session, Screen]:
        """Ends the last pass. The pages' storage is as it was after the login, except for renewed credentials."""
        page, old = self.context.pages[0], list(self.context.pages)
        if self._session:
            kept = await self._reset_storage()
            await self._end_session()
            page = await self.context.new_page()
            await page.add_init_script(f"(\n{source('restore_storage.js')})({json.dumps(kept)})")
            await asyncio.gather(*(tab.close() for tab in old))
        session = self._session = Session(
            BrowserPages(page), workflow, {**values, **self.secrets}, NoLedger(), self.settings
        )
        screen = Screen(session.guard, known, self.sent)
        session.guard.screen_with(screen)
        self.browser.guard = session.guard
        return session, screen

    async def before_login(self, session: Session) -> None:
        login = session.finder.login_here
        if not self.may_sign_in:
            raise DoubtfulLogin
        if login in session.workflow.logins and session.workflow.logins.index(login) in self.signed_in:
            raise SecondLogin
        for name in self.secrets.keys() & seeds_in(login):
            # A site accepts each code once, and the person may have used the present one.
            await wait_until_after(period())
            await UsedCodes(open_home(), self.secrets[name]).take_a_new_one()

    async def after_login(self) -> None:
        self._at_login = await self._storage(None)

    async def _reset_storage(self) -> Any:
        """Returns the tab's session storage, in which a site may keep its login."""
        now = await self._storage(self._at_login or {"origin": None, "local": {}, "session": {}})
        return {"origin": now["origin"], "items": now["session"]} if now else {"origin": None, "items": {}}

    async def _storage(self, wanted: Any) -> Any:
        assert self._session
        is_safe = self._at_login is not None or not (self.has_saved_login or self.signed_in)
        with suppress(PlaywrightError, RunStopped):  # an error page has no storage
            given = {"wanted": wanted if is_safe else None, "credential": CREDENTIAL}
            return await self._session.finder.tabs.all[0].evaluate(_RESET_STORAGE.read_text("utf-8"), given)
        return None

    async def _end_session(self) -> None:
        if self._session:
            await self._session.close()
            self._session.guard.sender.hang_up()
        self.browser.guard = self._session = None
