"""An event loop in its own thread, so that blocking calls also work where a loop is already running."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

from wellworn.core.errors import BadInput

T = TypeVar("T")


class Background:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="wellworn", daemon=True)
        self._thread.start()

    @property
    def is_closed(self) -> bool:
        return self._loop.is_closed()

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Returns the work's result.

        Ctrl-C cancels the work, and is raised after the work has recorded how it ended.
        """
        if self.is_closed:
            work.close()
            raise BadInput("The client is closed. Make a new one.")
        tasks: list[asyncio.Task[T]] = []

        async def start() -> T:
            tasks.append(asyncio.create_task(work))
            return await tasks[0]

        future = asyncio.run_coroutine_threadsafe(start(), self._loop)
        try:
            return future.result()
        finally:
            if not future.done():
                self._loop.call_soon_threadsafe(lambda: tasks[0].cancel() if tasks else future.cancel())
                with suppress(CancelledError):
                    future.exception()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
