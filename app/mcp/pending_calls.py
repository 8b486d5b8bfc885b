"""Calls in progress. A client that stops waiting must not interrupt a call between a write and its proof."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from wellworn.agent.tools import Outcome


class PendingCalls:
    """Runs one call at a time. A cancelled call is dropped if it is still waiting, and finishes if it has begun."""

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
