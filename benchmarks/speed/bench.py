"""What the measurements share: warm browsers, taking turns, and a row of the report."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Page

from wellworn.core.result import Result
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.engine.teaching.recording import Recording, header_for

Contestant = Callable[[int], Awaitable[float | None]]  # given the round; may return its own seconds
PAUSE_S = 0.2  # so that one contestant's closing tabs do not slow the next


@dataclass(frozen=True)
class Row:
    what: str
    ours: list[float]
    theirs: list[float]  # empty where the limit is absolute
    limit: float | None
    unit: str = "ms"
    is_more_better: bool = False

    @property
    def figure(self) -> float:
        return statistics.median(self.ours) / (statistics.median(self.theirs) if self.theirs else 1)

    def cells(self) -> list[str]:
        verdict = "" if self.limit is None else "met" if self._meets(self.limit) else "missed"
        limit = "" if self.limit is None else f"{self.limit:g}" + ("" if self.theirs else f" {self.unit}")
        ratio = f"{self.figure:.2f}" if self.theirs else ""
        return [self.what, self._spread(self.ours), self._spread(self.theirs), ratio, limit, verdict]

    def _meets(self, limit: float) -> bool:
        return self.figure >= limit if self.is_more_better else self.figure <= limit

    def _spread(self, samples: list[float]) -> str:
        if not samples:
            return ""
        digits = 0 if statistics.median(samples) >= 20 or all(isinstance(one, int) for one in samples) else 2
        spread = f" ({min(samples):.{digits}f}–{max(samples):.{digits}f})" if len(samples) > 1 else ""
        return f"{statistics.median(samples):.{digits}f} {self.unit}{spread}"


@dataclass
class Bench:
    browser: Browser  # for the plain scripts, and for recording
    engine: Engine
    folder: Path
    rounds: int
    browser_rows: int | None = None  # of a batch, in place of each site's own number
    direct_rows: int | None = None

    async def in_turn(self, *contestants: Contestant) -> list[list[float]]:
        """Milliseconds for each contestant and round, after one round of warming up."""
        samples: list[list[float]] = [[] for _ in contestants]
        for number in range(self.rounds + 1):
            for own, contestant in zip(samples, contestants, strict=True):
                await asyncio.sleep(PAUSE_S)
                started = time.perf_counter()
                seconds = await contestant(number)
                own.append(1000 * (seconds or time.perf_counter() - started))
        return [own[1:] for own in samples]

    async def record(self, url: str, perform: Callable[[Page], Awaitable[None]], values: dict[str, str]) -> Path:
        trace = self.folder / f"{time.monotonic_ns()}.trace"
        context = await self.browser.new_context()
        async with context, Recording(context, trace, header_for(url, "", values, []), {}) as recording:
            await perform(recording.page)
        return trace

    async def teach(self, url: str, perform: Callable[[Page], Awaitable[None]], values: dict[str, str]) -> WorkflowFile:
        return compile_to_file(await self.record(url, perform, values))[0]

    async def replay(self, file: WorkflowFile, values: dict[str, str], password: str = "", **job: Any) -> Result:
        result = await self.engine.run(replace(prepare(file, values, secrets={"password": password}), **job))
        if result.status != "succeeded":
            raise SystemExit(f"A measured run ended {result.status}: {result.reason}")
        return result
