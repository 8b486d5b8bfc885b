"""What a person does to bring a missing target into view: open its menu again, hover, and scroll."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import Target
from wellworn.replayer.page.aim import Aim, Mode, PageAnswer
from wellworn.replayer.page.tabs import again_if_gone, call, held

LONGEST_SCROLL_S = 60
MOST_HOVERS = 3
HOVER_S = 0.4  # how long to wait for an element to appear on hover


@dataclass
class Revealer:
    """Each method takes the last look for the target, and returns a newer one if it has tried something."""

    target: Target
    query: Callable[[Target], PageAnswer]
    look: Callable[[Target, Mode, list[str] | None, float], Awaitable[Aim]]
    mode: Mode
    options: list[str] | None

    async def reopen(self, aim: Aim, step: Step | None, patience: float) -> Aim:
        """Repeats the step that opened a menu, if the menu has closed."""
        if step is None or step.target is None or step.target.split_frame()[1] != self.target.split_frame()[1]:
            return aim
        question = {"opener": self.query(step.target), "query": self.query(self.target)}
        if not (step.hover or await again_if_gone(partial(call, aim.frame, "hasClosed", question))):
            return aim
        opener = await self.look(step.target, "point", None, 0)
        if opener.answer.get("problem"):
            return aim
        element = await held(opener.frame)
        if step.hover:
            await opener.frame.page.mouse.move(0, 0)  # so that the mouse enters the element again
        await (element.hover() if step.hover else element.click())
        return await self._look_again(patience)

    async def hover(self, aim: Aim) -> Aim:
        last = None
        for _ in range(MOST_HOVERS):
            if aim.answer.get("problem") not in ("absent", "covered") or aim.target != self.target:
                break
            spot = await again_if_gone(partial(call, aim.frame, "holdTrigger", {"query": self.query(self.target)}))
            if spot is None or spot == last:
                break
            await (await held(aim.frame)).hover(position=(last := spot), force=True)
            aim = await self._look_again(HOVER_S)
        return aim

    async def scroll(self, aim: Aim) -> Aim:
        """A list may draw only what is in view, and scrolling may enable a button."""
        deadline, move = time.monotonic() + LONGEST_SCROLL_S, "scrollToStart"
        while aim.answer.get("problem") in ("absent", "disabled") and time.monotonic() < deadline:
            if await again_if_gone(partial(call, aim.frame, move)):
                aim = await self._look_again(0)
            elif move == "scrollOn":
                break
            move = "scrollOn"
        return aim

    async def _look_again(self, patience: float) -> Aim:
        return await self.look(self.target, self.mode, self.options, patience)
