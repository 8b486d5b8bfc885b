"""Slows runs down when the site answers 429, or 503 with Retry-After."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache

FIRST_GAP_S, LONGEST_GAP_S = 0.05, 10
USUAL_PAUSE_S, LONGEST_PAUSE_S = 1, 300
EASING = 0.995  # the gap is multiplied by this after each reply that asks for no pause


@dataclass
class Pace:
    gap: float = 0  # between two pages
    _not_before: float = 0

    async def wait(self) -> None:
        while (left := self._not_before - time.monotonic()) > 0:
            await asyncio.sleep(left)
        self._not_before = time.monotonic() + self.gap

    def note(self, status: int | None, retry_after: str = "") -> None:
        if status != 429 and not (status == 503 and retry_after):
            self.gap *= EASING
            return
        self.gap = min(max(2 * self.gap, FIRST_GAP_S), LONGEST_GAP_S)
        pause = min(max(_seconds_in(retry_after), self.gap), LONGEST_PAUSE_S)
        self._not_before = max(self._not_before, time.monotonic() + pause)


@cache
def pace_of(site: str) -> Pace:
    """The pace for a site. All workers of a process share it."""
    return Pace()


def _seconds_in(retry_after: str) -> float:
    with suppress(ValueError):
        return int(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return USUAL_PAUSE_S
