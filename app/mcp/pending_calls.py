"""Calls under way. A client that stops waiting must not cut one short between a write and its proof."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from wellworn.agent.tools import Outcome


class PendingCalls:
    """Does one call at a time. One that is cancelled while it waits is dropped; one that has begun runs to its end."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._task: asyncio.Task[Outcome] | None = None

    async def do(self, work: Callable[[], Coroutine[Any, Any, Outcome]]) -> Outcome:
        await self._turn.acquire()
        self._task = asyncio.create_task(work())
        self._task.add_done_callback(lambda _: self._turn.release())
        return await asyncio.shield(self._task)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
