"""Picks a day in a calendar. It tries each arrow to learn what the arrow does, so it works in any language."""

import re
from dataclasses import dataclass, field
from datetime import date

from playwright.async_api import Frame
from playwright.async_api import TimeoutError as PlaywrightTimeout

from wellworn.replayer.page.aim import PageAnswer
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.tabs import call, held

MOST_TURNS = 300
CLICK_TIMEOUT_MS = 3000
_FORWARD, _BACK = re.compile(r"(?i)next|right|[›»>→]"), re.compile(r"(?i)prev|left|[‹«<←]")


@dataclass
class Calendar:
    finder: Finder
    frame: Frame
    _turns: dict[int, int] = field(default_factory=dict)  # how many months each arrow moves

    async def shown(self, patience: float, was: int | None = None) -> PageAnswer | None:
        answer: PageAnswer = await call(self.frame, "calendar", {"was": was, "timing": self.finder.timing(patience)})
        return None if answer.get("problem") else answer

    async def pick(self, day: date) -> bool:
        wanted = day.year * 12 + day.month - 1
        shown = await self.shown(FIRST_LOOK_S)
        for _ in range(MOST_TURNS):
            if shown is None:
                return False
            if wanted in shown["months"]:
                return await self._click({"month": wanted, "day": day.day})
            month = shown["months"][0]
            arrow = self._arrow_for(wanted - month, shown["arrows"])
            if arrow is None:
                return False
            turned = await self.shown(FIRST_LOOK_S, month) if await self._click({"arrow": arrow}) else None
            self._turns[arrow] = turned["months"][0] - month if turned else 0
            shown = turned or await self.shown(0)
        return False

    def _arrow_for(self, distance: int, marks: list[str]) -> int | None:
        """An arrow that is known to move nearer to the month, or else the most likely untried arrow."""
        untried = [arrow for arrow in range(len(marks)) if arrow not in self._turns]
        hint = _FORWARD if distance > 0 else _BACK
        likely = [arrow for arrow in untried if hint.search(marks[arrow])]
        nearer = [arrow for arrow, turn in self._turns.items() if abs(distance - turn) < abs(distance)]
        if nearer and not (likely and abs(distance) > 12):  # another arrow may turn a whole year
            return min(nearer, key=lambda arrow: abs(distance - self._turns[arrow]))
        return next(iter(likely or (untried[::-1] if distance > 0 else untried)), None)

    async def _click(self, part: dict[str, int]) -> bool:
        if not await call(self.frame, "holdInCalendar", part):
            return False
        try:
            await (await held(self.frame)).click(timeout=CLICK_TIMEOUT_MS)
        except PlaywrightTimeout:  # it is disabled
            return False
        return True
