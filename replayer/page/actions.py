"""Carries out one action with the mouse and keyboard."""

import asyncio
import mimetypes
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, assert_never

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FilePayload, Frame
from playwright.async_api import TimeoutError as PlaywrightTimeout

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.request import absolute
from wellworn.core.workflow.step_kinds import (
    CallFunction,
    Click,
    Download,
    Drag,
    Fill,
    ForEach,
    Hover,
    IfPresent,
    IfValue,
    Let,
    OpenPage,
    PressKey,
    ReadTable,
    ReadText,
    Select,
    SetChecked,
    SwitchTab,
    Texts,
    Upload,
    WaitUntil,
    kind_of_step,
)
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Values
from wellworn.replayer.page.aim import Aim, Mode
from wellworn.replayer.page.downloads import download
from wellworn.replayer.page.filling import Filling
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.reading import read_table
from wellworn.replayer.page.tabs import FrameGone, call, held, may_close_its_tab
from wellworn.replayer.page.waiting import wait_until

CLICK_TRIES = 5
MOST_TREE_PARTS = 4


@dataclass
class Actions:
    finder: Finder
    download_folder: Path
    downloads: list[Path] = field(default_factory=list)
    filled: dict[str, Step] = field(default_factory=dict)  # by target, for filling a field once more
    found_at: dict[int, str] = field(default_factory=dict)  # the tab's address at each step, by the step's `id`
    acted: Step | None = None  # the last step whose action was done
    _typed_in: Frame | None = None  # the frame that the last step typed in
    _typed: str = ""

    async def act(self, step: Step) -> None:
        tabs = self.finder.tabs
        tabs.dialogs_due = list(step.dialogs)
        tabs.opened.clear()
        await self.let_typing_settle(step)
        with suppress(FrameGone):  # the action closed its own frame or tab; the checks that follow decide
            await _again_if_redrawn(lambda: self._carry_out(step))
        self.acted = step
        is_plain = not (step.irreversible or step.may_write or step.dialogs or step.opens_tab or step.how)
        self.finder.opener = step if (step.click or step.hover) and is_plain else None
        if tabs.dialogs_due and not step.irreversible:
            await self.finder.rest()
        tabs.raise_surprise()
        if step.opens_tab:
            await self._follow_new_tab()

    async def _carry_out(self, step: Step) -> None:
        values = self.finder.values
        match kind := kind_of_step(step):
            case OpenPage(address):
                await self.finder.tabs.open(address_of(address, self.finder))
            case SwitchTab(number):
                await self.finder.tabs.switch(number)
            case Click() if step.how == "expand":
                await self._expand(step)
            case Click():
                await self._click(step)
            case Hover():
                await self._hover(step)
            case Fill(_, text, old_as):
                if old_as:
                    await self._keep_old_text(step, text, old_as)
                await self._fill(step, text)
            case Select(_, str(pattern)) if template.has_wildcard(pattern):
                await self._select_the_one_like(step, pattern)
            case Select(_, options):
                await self._aim(step, "select", [template.squeeze(text) for text in items_in(options, values)])
            case SetChecked():
                await self._set_checked(step, kind.state_for(values))
            case PressKey(key, _):
                await self._press(step, key)
            case Upload(_, files):
                await self._upload(step, [_payload(Path(text)) for text in items_in(files, values)])
            case Download():
                await self._download(step)
            case Drag(_, place):
                await self._drag(step, place)
            case ReadText(_, name):
                values[name] = await self._read_text(step, name)
            case ReadTable(_, name):
                values[name] = await read_table(self.finder, kind, self.click)
            case WaitUntil():
                await wait_until(self.finder, kind, self.click)
            case ForEach() | IfPresent() | IfValue() | CallFunction() | Let():
                raise RunStopped("changed", f"`{step}` is not an action on a page, so it cannot be done here.")
            case _:
                assert_never(kind)

    async def _keep_old_text(self, step: Step, written: str, name: str) -> None:
        old = (await self._aim(step, "look")).answer["exactValue"]
        # The step has the space that goes between the old text and the new.
        self.finder.values.set(name, old.rstrip() if written.startswith(template.slot(name)) else old.lstrip())

    async def _read_text(self, step: Step, name: str) -> str:
        aim = await self._aim(step, "read")
        exact: str = aim.answer.get("exactValue", "")  # a field that is copied into another keeps its lines
        return exact if "\n" in exact and name not in self.finder.workflow.outputs else aim.text(self.finder.values)

    async def _select_the_one_like(self, step: Step, pattern: str) -> None:
        """An option may have words of its own beside the value, as in "Ann Lee (alee)"."""
        values = self.finder.values
        offered: list[str] = await self.finder.ask_about((await self._aim(step, "look")).target, "optionLabels")
        alike = [label for label in offered if template.matches(pattern, values, label)]
        # Unless exactly one fits, the pattern itself is sought, and the run stops as for any missing option.
        label = alike[0] if len(alike) == 1 else template.render(pattern, values)
        aim = await self._aim(step, "select", [label])
        for name in template.names(pattern):
            values.add_ids(name, aim.answer["chosen"].get(label, []))

    async def _aim(self, step: Step, mode: Mode, options: list[str] | None = None) -> Aim:
        assert step.target
        aim = await self.finder.aim(step.target, mode, options, insist=not step.optional)
        self.finder.learn_ids(step, aim)
        self.found_at.setdefault(id(step), self.finder.tabs.url)
        return aim

    async def _click(self, step: Step, aim: Aim | None = None) -> None:
        for _ in range(CLICK_TRIES):
            if await self._landed(aim or await self._aim(step, "point"), step.how):
                return
            aim = None
        raise RunStopped("changed", f"{step.target} moves away whenever it is clicked.")

    async def _landed(self, aim: Aim, how: str | None) -> bool:
        count = 2 if how == "double" else 1
        button: Literal["left", "right"] = "right" if how == "right" else "left"
        if aim.frame.parent_frame:  # Playwright knows where a frame is, and what covers it
            with may_close_its_tab():
                await (await held(aim.frame)).click(button=button, click_count=count)
            # A busy Chromium gives the click to the outer page if it has not yet drawn a cross-site frame.
            return not await call(aim.frame, "isPressDue")
        x, y = aim.answer["x"], aim.answer["y"]
        with may_close_its_tab():
            await aim.frame.page.mouse.click(x, y, button=button, click_count=count)
        return not await call(aim.frame, "hasMissed")

    async def _expand(self, step: Step) -> None:
        """Opens a tree item. Clicks its icons, one of which may be its arrow, and then the item itself."""
        aim = await self._aim(step, "look")
        for number in range(MOST_TREE_PARTS):
            state = await call(aim.frame, "holdInTreeItem", number)
            if state != "held":
                break
            await (await held(aim.frame)).click()
            if not (await call(aim.frame, "treeItemOpens", self.finder.timing(FIRST_LOOK_S))).get("problem"):
                return
            aim = await self._aim(step, "look")
        if state != "open":
            raise RunStopped("changed", f"{step.target} does not open.")

    async def _hover(self, step: Step) -> None:
        await (await held((await self._aim(step, "point")).frame)).hover()

    async def _set_checked(self, step: Step, wanted: str) -> None:
        if (aim := await self._aim(step, "point")).answer["value"] != wanted:
            await self._click(step, aim)
        if not step.irreversible:
            await self.finder.verify([Check(value=str(step.target), equals=wanted)])

    async def _fill(self, step: Step, written: str) -> None:
        self.filled[str(step.target)] = step
        filling = Filling(self.finder, step, written, partial(self._aim, step), partial(self._click, step))
        self._typed_in, self._typed = (await filling.fill()).frame, filling.text

    async def let_typing_settle(self, step: Step) -> None:
        """Waits for a search that starts after a pause in typing. It would redraw its list after the next click."""
        frame, self._typed_in = self._typed_in, None
        names_a_record = step.target is not None and bool(step.target.names())
        is_only_in_form = step.with_ is not None or step.check or step.uncheck or (step.click and step.irreversible)
        if frame is None or step.open or (is_only_in_form and not names_a_record):
            return
        takes_a_suggestion = step.target is not None and step.target.kind == "option"
        timing = self.finder.timing(0) | {"afterTyping": True, "suggestsFor": self._typed if takes_a_suggestion else ""}
        with suppress(FrameGone):
            await call(frame, "verify", {"checks": [], "needsRest": True, "timing": timing})

    async def _press(self, step: Step, key: str) -> None:
        if step.target:
            aim = await self._aim(step, "focus")
            if self.acted and self.acted.fill:  # a suggestion under the resting mouse would count as chosen
                await (await held(aim.frame)).hover(force=True)
        else:
            await self.finder.rest()
        with may_close_its_tab():
            await self.finder.tabs.page.keyboard.press(key)
            if step.target and self.acted and self.acted.fill and not step.irreversible:
                await call(aim.frame, "drawn")  # a field for tags takes its text only when it is next drawn

    async def _upload(self, step: Step, files: list[FilePayload]) -> None:
        aim = await self._aim(step, "look")
        if aim.answer["type"] == "file":
            await (await held(aim.frame)).set_input_files(files)
            return
        try:
            async with aim.frame.page.expect_file_chooser(timeout=self.finder.patience * 1000) as chooser:
                await self._click(step)
        except PlaywrightTimeout:
            raise RunStopped("changed", f"{step.target} opened no file chooser.") from None
        await (await chooser.value).set_files(files)

    async def _download(self, step: Step) -> None:
        path = await download(self.finder, partial(self._click, step), self.download_folder, step.file_type)
        if path is None:
            raise RunStopped("changed", f"{step.target} started no download.")
        self.downloads.append(path)

    async def _drag(self, step: Step, place: Target) -> None:
        self.finder.learn_ids(step, await self.finder.aim(place, "look"))
        await (await held((await self._aim(step, "point")).frame)).hover()
        mouse = self.finder.tabs.page.mouse
        await mouse.down()
        element = await held((await self.finder.aim(place, "look")).frame)
        await element.scroll_into_view_if_needed()
        if (box := await element.bounding_box()) is None:
            raise RunStopped("changed", f"{place} went away during the drag.")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        await mouse.move(x, y + 1, steps=5)
        await mouse.move(x, y)  # dragover needs a second move
        await mouse.up()

    async def click(self, target: Target) -> None:
        await self._click(Step(click=str(target)))

    async def _follow_new_tab(self) -> None:
        """Switches to the new tab. If none opens, the page may have opened in this tab; the next step checks."""
        tabs, before = self.finder.tabs, self.finder.tabs.page.url
        for _ in range(max(1, int(self.finder.patience / FIRST_LOOK_S))):
            with suppress(TimeoutError):
                await asyncio.wait_for(tabs.opened.wait(), FIRST_LOOK_S)
                return await tabs.switch(len(tabs.all))
            if tabs.page.url != before:
                break
        return None


async def _again_if_redrawn(action: Callable[[], Awaitable[None]]) -> None:
    """Repeats the action if the page replaced its element. Playwright fails before it sends any input."""
    for _ in range(CLICK_TRIES - 1):
        try:
            return await action()
        except PlaywrightError as error:
            if "not attached to the DOM" not in error.message:
                raise
    return await action()


def items_in(given: Texts, values: Values) -> list[str]:
    """The texts under `with`. A list parameter by itself gives all its items."""
    texts: list[str] = []
    for text in [given] if isinstance(given, str) else given:
        items = values.get(text[2:-1]) if text.startswith("${") else None
        if isinstance(items, list):
            texts += map(str, items)
        else:
            texts.append(template.render(text, values))
    return texts


def address_of(address: str, finder: Finder) -> str:
    """The full address, with its values encoded so that they cannot lead to another path or site."""
    return absolute(template.render_url(address, finder.values), finder.workflow.site)


def _payload(path: Path) -> FilePayload:
    """The file as a buffer. If it were given by its path, the guard would not see its content."""
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    try:
        return {"name": path.name, "mimeType": kind, "buffer": path.read_bytes()}
    except OSError as error:
        raise RunStopped("no_match", f"Cannot read {path}: {error.strerror}.") from None
