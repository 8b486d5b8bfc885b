"""Calls into frames that were started by an event handler, so that nothing awaits them."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError


class BackgroundCalls:
    def __init__(self) -> None:
        self._tasks: dict[asyncio.Task[None], bool] = {}

    def start(self, work: Coroutine[Any, Any, Any], *, is_awaited: bool = True) -> asyncio.Task[None]:
        """`wait` does not wait for work that is not `is_awaited`, until `expect` is called for it."""

        async def quietly() -> None:
            with suppress(PlaywrightError):  # the frame has gone
                await work

        task = asyncio.create_task(quietly())
        self._tasks[task] = is_awaited
        task.add_done_callback(self._tasks.pop)
        return task

    def expect(self, task: asyncio.Task[None]) -> None:
        if not task.done():
            self._tasks[task] = True

    async def wait(self, seconds: float) -> None:
        """A call that takes longer may never end, so no later wait includes it."""
        deadline = time.monotonic() + seconds
        for _ in range(2):  # the page's answer comes behind its earlier events, and those may start more calls
            if awaited := [task for task, is_awaited in self._tasks.items() if is_awaited]:
                _, late = await asyncio.wait(awaited, timeout=deadline - time.monotonic())
                self._tasks |= dict.fromkeys(late, False)
