"""Runs a review's try-out while the person goes on choosing, and begins it again when a choice outdates it."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace

from wellworn.core.errors import BadInput
from wellworn.core.workflow.model import Step
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.tryout.starting import Means, try_out
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.session import Session
from wellworn.review.pictures import step_key

PAUSE_AFTER_A_CHANGE_S = 1.5  # each try-out signs in, and one change often follows another


class BackgroundTryOut:
    """An async context. `on_news` is called whenever there is more to show."""

    def __init__(self, review: Review, means: Means, on_news: Callable[[], None]) -> None:
        self.news = ""  # its latest line of progress
        self.step = ""  # the key of the one that is being tried
        self.follows_changes = True
        self._review, self._means, self._on_news = review, means, on_news
        self._edition = review.edition
        self._task: asyncio.Task[None] | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._exits = AsyncExitStack()
        self._browser: asyncio.Future[GuardedBrowser] | None = None

    async def __aenter__(self) -> "BackgroundTryOut":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.stop()
        await asyncio.gather(*self._tasks, *([self._browser] if self._browser else []), return_exceptions=True)
        await self._exits.aclose()

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def start(self, pause: float = 0) -> None:
        self.stop()
        self.follows_changes, self.news, self._edition = True, "", self._review.edition
        self._task = asyncio.create_task(self._run(pause))
        self._tasks.append(self._task)

    def catch_up(self) -> None:
        if self._edition != self._review.edition and self.follows_changes:
            self.start(PAUSE_AFTER_A_CHANGE_S)

    def stop(self) -> None:
        """It then begins again only when asked to."""
        if self._task:
            self._task.cancel()
        self._task, self.step, self.news, self.follows_changes = None, "", "", False

    async def _run(self, pause: float) -> None:
        review = self._review
        try:
            await asyncio.sleep(pause)
            means = replace(self._means, secrets=review.secrets, tell=self._tell, watch=self._watch)
            tried = await try_out(review.drafter, replace(means, browser=await self._started_browser()))
            if self._task is not asyncio.current_task():  # it was stopped, and ended all the same
                return
            review.take_evidence(tried)
            self.news = ""
        except Exception as error:  # the recording can still be saved, untried
            logging.getLogger("wellworn").debug("The try-out broke off.", exc_info=True)
            if self._task is not asyncio.current_task():
                return
            self._tell(f"The try-out broke off: {error if isinstance(error, BadInput) else type(error).__name__}")
        # The site may have refused the login, and further tries could lock the account.
        problems = [ending.problem for ending in review.standing.endings]
        self.follows_changes = not any(problem and problem.remedy == "try again" for problem in problems)
        self._task, self.step = None, ""
        self._on_news()

    async def _started_browser(self) -> GuardedBrowser:
        if self._means.browser:
            return self._means.browser
        if self._browser is None:
            self._browser = asyncio.ensure_future(
                self._exits.enter_async_context(GuardedBrowser.start(self._means.browsing))
            )
        return await asyncio.shield(self._browser)  # half a start would leave a process behind

    def _tell(self, words: str) -> None:
        self.news = words
        self._on_news()

    async def _watch(self, session: Session, step: Step) -> None:
        self.step = step_key(session.workflow, step)
        await self._review.pictures.take(session, step, _secrets_of(session))
        self._on_news()


def _secrets_of(session: Session) -> dict[str, str]:
    return {name: str(session.values[name]) for name in session.workflow.secrets}
