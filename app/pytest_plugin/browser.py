"""The browser of a test session. It has its own thread, since pytest-playwright uses the main thread's loop."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from wellworn.api.background import Background
from wellworn.core.result import Result
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.engine import Engine
from wellworn.library.saved_logins import forget_rejections
from wellworn.replayer.browser import GuardedBrowser


class SessionBrowser:
    def __init__(self, home: Path, launch_options: Mapping[str, Any]) -> None:
        self.home = home
        self._launch_options = dict(launch_options)
        self._background, self._exits = Background(), AsyncExitStack()
        self._browser: GuardedBrowser | None = None

    def run(self, job: Job) -> Result:
        return self._background.wait_for(self._run(job))

    def clear(self) -> None:
        """Resets the browser, so that the next test starts on fresh pages with only the saved login."""
        forget_rejections(self.home)
        if self._browser and self._browser.browser.is_connected():
            self._background.wait_for(self._browser.cool())

    def close(self) -> None:
        self._background.wait_for(self._exits.aclose())
        self._background.close()

    async def _run(self, job: Job) -> Result:
        settings = job.settings.browser
        if self._browser is None or not self._browser.serves(settings):
            await self._exits.aclose()
            options = dict(self._launch_options)
            starting = GuardedBrowser.start(settings, headed=not options.pop("headless", True), **options)
            self._browser = await self._exits.enter_async_context(starting)
        async with Engine(home=self.home, browser=self._browser) as engine:
            return await engine.run(job)
