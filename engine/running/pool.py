"""A pool of engines for concurrent callers. Each engine has its own browser, started when first needed."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any, TypeVar

from wellworn.core.errors import BadInput
from wellworn.engine.running.engine import Engine, Interrupted

T = TypeVar("T")
MOST_WORKERS = 64


class Pool:
    def __init__(self, new_engine: Callable[[], Engine], size: int) -> None:
        if not (isinstance(size, int) and 1 <= size <= MOST_WORKERS):
            raise BadInput(f"The number of workers must be from 1 to {MOST_WORKERS}, not {size!r}.")
        self.size = size
        self._new_engine = new_engine
        self._places = asyncio.Semaphore(size)
        self._engines: list[Engine] = []
        self._idle: list[Engine] = []
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_closed = False

    @property
    def first(self) -> Engine:
        """The first engine. Use it for the ledger and the library, which all engines share."""
        self._refuse_if_closed()
        if not self._engines:
            self._idle.append(self._add())
        return self._engines[0]

    async def use(self, work: Callable[[Engine], Awaitable[T]]) -> T:
        """Runs the work on a free engine.

        The work is cancelled only once, so that it can record its verdict. anyio would cancel it repeatedly.
        """
        self._refuse_if_closed()
        task = asyncio.create_task(self._use(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            _cancel_once(task)
            await asyncio.wait([task])
            raise

    async def close(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            _cancel_once(task)
        await asyncio.gather(*self._tasks, return_exceptions=True)
        async with AsyncExitStack() as exits:
            while self._engines:
                exits.push_async_exit(self._engines.pop())

    async def _use(self, work: Callable[[Engine], Awaitable[T]]) -> T:
        async with self._places:
            engine = self._idle.pop() if self._idle else self._add()  # the one last used is warm
            try:
                return await work(engine)
            except Interrupted as interruption:
                result = interruption.result
                logging.getLogger("wellworn").warning("Run %s was cancelled, and is %s.", result.run, result.status)
                raise
            finally:
                self._idle.append(engine)

    def _add(self) -> Engine:
        self._engines.append(self._new_engine())
        return self._engines[-1]

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise BadInput("The client is closed. Make a new one.")


def _cancel_once(task: asyncio.Task[Any]) -> None:
    if not task.cancelling():
        task.cancel()
