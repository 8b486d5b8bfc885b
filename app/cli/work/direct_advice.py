"""Tells a long batch in the browser, once, what --direct may save."""

import time
from dataclasses import dataclass
from pathlib import Path

from wellworn.batch.item import Item
from wellworn.cli.run_output import err, say

ROWS_TO_JUDGE = 5


@dataclass
class DirectAdvice:
    home: Path
    rows_left: int
    _succeeded: int = 0
    _first_ended: float = 0  # that row had the login, so it is not timed

    def note(self, item: Item) -> None:
        self.rows_left -= 1
        if not (item.result and item.result.status == "succeeded") or item.job.settings.direct:
            return
        self._succeeded += 1
        self._first_ended = self._first_ended or time.monotonic()
        if self._succeeded == ROWS_TO_JUDGE:
            seconds_a_row = (time.monotonic() - self._first_ended) / (ROWS_TO_JUDGE - 1)
            from wellworn.engine.running.direct.describing import advice_to_go_direct  # slow to load

            if advice := advice_to_go_direct(item.job, self.home, seconds_a_row, self.rows_left):
                say(err, advice)
