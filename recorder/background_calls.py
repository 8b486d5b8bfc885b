"""Calls into frames that were started by an event handler, so that nothing awaits them."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError


class BackgroundCalls:
    def __init__(self) -> None:
        self._tasks: dict[asyncio.Task[None], bool] = {}

    def start(self, work: Coroutine[Any, Any, Any], *, is_awaited: bool = True) -> None:
        """`wait` does not wait for work that is not `is_awaited`."""

        async def quietly() -> None:
            with suppress(PlaywrightError):  # the frame has gone
                await work

        task = asyncio.create_task(quietly())
        self._tasks[task] = is_awaited
        task.add_done_callback(self._tasks.pop)

    async def wait(self, seconds: float) -> None:
        if awaited := [task for task, is_awaited in self._tasks.items() if is_awaited]:
            await asyncio.wait(awaited, timeout=seconds)
