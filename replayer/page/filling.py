"""Gives a field its value. The kind of field says which methods to try, and the field's value says which one worked."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import formats, template
from wellworn.core.workflow.model import Check, Step
from wellworn.replayer.page.aim import Aim, Mode
from wellworn.replayer.page.calendars import Calendar
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.tabs import call, held

MOST_SLIDER_KEYS = 2000
Method = Callable[[Aim], Awaitable[None]]


@dataclass
class Filling:
    finder: Finder
    step: Step
    written: str  # the template
    aim: Callable[[Mode], Awaitable[Aim]]
    click: Callable[[], Awaitable[None]]

    def __post_init__(self) -> None:
        self.text = template.render(self.written, self.finder.values)
        own = [check for check in self.step.after if check.value == str(self.step.target)]
        self.checks = own or [Check(value=str(self.step.target), equals=self.written)]

    async def fill(self) -> Aim:
        if self.step.how == "calendar" and (picked := await self._by_calendar()):
            return picked
        aim = await self.aim("type")
        first, *others = self._methods(aim.answer["kind"])
        await first(aim)
        if self.step.irreversible:
            return aim
        for method in others:
            if await self._stands(aim, exactly=True):
                return aim
            await method(aim := await self.aim("type"))
        if not await self._stands(aim):
            await self.finder.verify(self.checks, patience=FIRST_LOOK_S)
        return aim

    def _methods(self, kind: str) -> list[Method]:
        by_kind: dict[str, list[Method]] = {
            "picker": [self._set_directly],  # its keys differ by locale
            "slider": [self._slide],
            "boxes": [self._box_by_box],
            "code": [self._paste, self._insert],  # typed text would be indented, and its brackets closed
        }
        if kind == "boxes" and len(self.text) == 1:
            return [self._insert]
        if "\n" in self.text.strip():
            return by_kind.get(kind, [self._insert, self._paste, self._key_by_key])
        return by_kind.get(kind, [self._insert, self._key_by_key])  # a mask counts keys, and ignores inserted text

    async def _stands(self, aim: Aim, *, exactly: bool = False) -> bool:
        """Whether the field holds the text. Asks the element itself, since filling may change its name."""
        found = await call(aim.frame, "filledValue")
        if found is None:  # the page has replaced it
            try:
                await self.finder.verify(self.checks, patience=0)
            except RunStopped:
                return False
            return True
        if exactly and template.squeeze(found) == template.squeeze(self.text):
            return _lines(found) == _lines(self.text) or len(_lines(self.text)) <= 1 or not aim.answer["hasLines"]
        return all(template.matches(check.equals or "", self.finder.values, found) for check in self.checks)

    async def _insert(self, aim: Aim) -> None:
        keyboard, text, old = aim.frame.page.keyboard, self.text, aim.answer["exactValue"]
        if self.step.as_ and old and aim.answer["kind"] == "text" and (text.startswith(old) or text.endswith(old)):
            # An editor keeps the old text's formatting only if that is left in place.
            await keyboard.press("ArrowRight" if text.startswith(old) else "ArrowLeft")
            await keyboard.insert_text(text.removeprefix(old) if text.startswith(old) else text.removesuffix(old))
            return
        if not text or aim.answer["kind"] == "code":
            await self._clear(aim)
        if text[:-1]:
            await keyboard.insert_text(text[:-1])
        if text:  # the last letter is a real key, which is what autocompletes listen for
            await (keyboard.type(text[-1]) if text[-1].isprintable() else keyboard.insert_text(text[-1]))

    async def _key_by_key(self, aim: Aim) -> None:
        keyboard = aim.frame.page.keyboard
        await self._clear(aim)
        for run in filter(None, re.split(r"([\r\n\t]+)", self.text)):
            await (keyboard.type(run) if run.isprintable() else keyboard.insert_text(run))

    async def _paste(self, aim: Aim) -> None:
        await self._clear(aim)
        if self.text and not await call(aim.frame, "paste", self.text):
            await aim.frame.page.keyboard.insert_text(self.text)

    async def _clear(self, aim: Aim) -> None:
        if aim.answer["kind"] == "code":
            await aim.frame.page.keyboard.press("ControlOrMeta+a")
        if aim.answer["value"]:
            await aim.frame.page.keyboard.press("Backspace")

    async def _set_directly(self, aim: Aim) -> None:
        await (await held(aim.frame)).fill(self.text)

    async def _box_by_box(self, aim: Aim) -> None:
        for number, letter in enumerate(self.text):
            if await call(aim.frame, "focusBox", number):
                await aim.frame.page.keyboard.type(letter)

    async def _slide(self, aim: Aim) -> None:
        """Moves a slider by keys, until it reaches or passes the value, or stops moving."""
        with suppress(InvalidOperation, TypeError):  # no number: the check then says so
            wanted, now = Decimal(self.text), Decimal(aim.answer["value"])
            direction = 1 if wanted > now else -1
            for _ in range(MOST_SLIDER_KEYS):
                if (wanted - now) * direction <= 0:
                    return
                await aim.frame.page.keyboard.press("ArrowUp" if direction > 0 else "ArrowDown")
                before, now = now, Decimal(await call(aim.frame, "filledValue", {"unless": str(now)}))
                if (now - before) * direction <= 0:
                    return

    async def _by_calendar(self) -> Aim | None:
        """Picks the date in the field's calendar. None means that the date must be typed.

        A text such as 03/04/2027 can mean two days. After each try, the field shows whether the day was right.
        """
        for day in self._days():
            aim = await self.aim("look")
            calendar = Calendar(self.finder, aim.frame)
            if not await calendar.shown(0):
                await self.click()
            if await calendar.pick(day):
                with suppress(RunStopped):
                    await self.finder.verify(self.checks, patience=FIRST_LOOK_S)
                    return aim
        if (await self.aim("look")).answer["isReadOnly"]:
            raise RunStopped("no_match", f"The calendar of {self.step.target} does not offer {self.text}.")
        return None

    def _days(self) -> list[date]:
        for slot in template.slots(self.written):
            if slot.conversion.startswith("date"):
                source = slot.conversion.removeprefix("date").strip().rpartition(" to ")[0]
                return formats.days_in(str(self.finder.values[slot.name]), source.split(formats.EITHER))
        return formats.days_in(self.text, formats.DATES)


def _lines(text: str) -> list[str]:
    """The lines that are not empty. An editor may put an empty line between two paragraphs."""
    return [line.rstrip() for line in text.strip().splitlines() if line.strip()]
