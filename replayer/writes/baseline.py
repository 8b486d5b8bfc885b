"""Reads a write's baseline while its form is still being filled, and reads it again if it has gone stale."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field

from playwright.async_api import Error as PlaywrightError

from wellworn.core.run_errors import RunStopped
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.writes.ledger import Ledger

FRESH_FOR_S = 3.0

Counts = list[int | None]
Read = Callable[[], Awaitable[Counts]]


@dataclass
class _Early:
    claim: str
    turn: AsyncExitStack = field(default_factory=AsyncExitStack)
    task: asyncio.Task[None] | None = None
    counts: Counts | None = None
    read_at: float = 0


@dataclass
class Baselines:
    """Holds the ledger's turn from the early reading on, so that no other run makes the same write in between."""

    ledger: Ledger
    _early: _Early | None = None

    @property
    def has_begun(self) -> bool:
        return self._early is not None

    def begin(self, claim: str, read: Read) -> None:
        early = self._early = _Early(claim)
        early.task = asyncio.create_task(self._read_early(early, read))

    @asynccontextmanager
    async def taken(self, claim: str, read: Read) -> AsyncIterator[Counts]:
        """Yields the baseline, and holds the ledger's turn until the block ends."""
        early = self._early
        try:
            if early and early.task and early.claim == claim:
                await early.task
                is_fresh = time.monotonic() - early.read_at < FRESH_FOR_S
                yield early.counts if early.counts is not None and is_fresh else await read()
                return
            await self.drop()
            async with self.ledger.turn(claim):
                yield await read()
        finally:
            await self.drop()

    async def wait_for_reading(self) -> None:
        """Waits for the early reading to end, so that the side tab is free."""
        if self._early and self._early.task:
            await self._early.task

    async def drop(self) -> None:
        early, self._early = self._early, None
        if early and early.task:
            async with early.turn:
                early.task.cancel()
                await asyncio.gather(early.task, return_exceptions=True)

    async def _read_early(self, early: _Early, read: Read) -> None:
        await early.turn.enter_async_context(self.ledger.turn(early.claim))
        early.read_at = time.monotonic()
        with suppress(RunStopped, PlaywrightError, FrameGone):  # the reading at the write will say what is wrong
            early.counts = await read()
