"""Carries out one action with the mouse and keyboard."""

import asyncio
import mimetypes
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FilePayload
from playwright.async_api import TimeoutError as PlaywrightTimeout

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.request import absolute
from wellworn.core.workflow.target import Target, parse_target
from wellworn.replayer.page.finder import FIRST_LOOK_S, Aim, Finder, Mode
from wellworn.replayer.page.tables import read_table
from wellworn.replayer.page.tabs import FrameGone, call, held, may_close_its_tab

CLICK_TRIES = 5
DOWNLOAD_TIMEOUT_MS = 60_000
_PICKERS = {"date", "time", "datetime-local", "month", "week", "color", "range"}  # their keys differ by locale


@dataclass
class Actions:
    finder: Finder
    download_folder: Path
    downloads: list[Path] = field(default_factory=list)
    filled: dict[str, Step] = field(default_factory=dict)  # by target, for filling a field once more
    acted: Step | None = None  # the last step whose action was made

    async def act(self, step: Step) -> None:
        tabs = self.finder.tabs
        tabs.dialogs_due = list(step.dialogs)
        tabs.opened.clear()
        action: Callable[[Step], Awaitable[None]] = getattr(self, f"_{step.action}")
        with suppress(FrameGone):  # the action closed its own frame or tab; the checks that follow decide
            await _again_if_redrawn(lambda: action(step))
        self.acted = step
        if tabs.dialogs_due and not step.irreversible:
            await self.finder.rest()
        tabs.raise_surprise()
        if step.opens_tab:
            await self._follow_new_tab()

    async def _aim(self, step: Step, mode: Mode, options: list[str] | None = None) -> Aim:
        assert step.target
        aim = await self.finder.aim(step.target, mode, options, insist=not step.optional)
        self.finder.learn_ids(step, aim)
        return aim

    def _texts(self, step: Step) -> list[str]:
        """What `with` gives. A lone list parameter gives all its items."""
        values, texts = self.finder.values, []
        for text in step.with_ if isinstance(step.with_, list) else [step.with_ or ""]:
            items = values.get(text[2:-1]) if text.startswith("${") and step.action != "fill" else None
            texts += list(map(str, items)) if isinstance(items, list) else [template.render(text, values)]
        return texts

    async def _open(self, step: Step) -> None:
        await self.finder.tabs.open(address_of(step.open or "", self.finder))

    async def _tab(self, step: Step) -> None:
        await self.finder.tabs.switch(step.tab or 1)

    async def _click(self, step: Step, aim: Aim | None = None) -> None:
        for _ in range(CLICK_TRIES):
            if await self._landed(aim or await self._aim(step, "point"), step.how):
                return
            aim = None
        raise RunStopped("changed", f"{step.target} moves away whenever it is clicked.")

    async def _landed(self, aim: Aim, how: str | None) -> bool:
        count, is_right = 2 if how == "double" else 1, how == "right"
        if aim.frame.parent_frame:  # Playwright knows where a frame stands, and what covers it
            with may_close_its_tab():
                await (await held(aim.frame)).click(button="right" if is_right else "left", click_count=count)
            # A busy Chromium gives the click to the outer page if it has not yet drawn a cross-site frame.
            return not await call(aim.frame, "isPressDue")
        x, y = aim.answer["x"], aim.answer["y"]
        with may_close_its_tab():
            await aim.frame.page.mouse.click(x, y, button="right" if is_right else "left", click_count=count)
        return not await call(aim.frame, "hasMissed")

    async def _hover(self, step: Step) -> None:
        await (await held((await self._aim(step, "point")).frame)).hover()

    async def _check(self, step: Step) -> None:
        wanted = f"{step.action}ed"
        if (aim := await self._aim(step, "point")).answer["value"] != wanted:
            await self._click(step, aim)
        if not step.irreversible:
            await self.finder.verify([Check(value=str(step.target), equals=wanted)])

    _uncheck = _check

    async def _fill(self, step: Step) -> None:
        own = [check for check in step.after if check.value == str(step.target)]
        stands = own or [Check(value=str(step.target), equals=str(step.with_))]
        self.filled[str(step.target)] = step
        await self._type(step, key_by_key=False)
        if step.irreversible:
            return
        try:
            await self.finder.verify(stands, patience=0)
        except RunStopped:
            await self._type(step, key_by_key=True)  # masks count keys, and ignore inserted text
            await self.finder.verify(stands, patience=FIRST_LOOK_S)

    async def _type(self, step: Step, *, key_by_key: bool) -> None:
        aim, [text] = await self._aim(step, "type"), self._texts(step)
        keyboard = aim.frame.page.keyboard
        if aim.answer["type"] in _PICKERS:
            await (await held(aim.frame)).fill(text)
            return
        if (key_by_key or not text) and aim.answer["value"]:
            await keyboard.press("Backspace")
        # The last letter is always a real key, which is what autocompletes listen for.
        for run in re.split(r"([\r\n\t]+)", text) if key_by_key else [text[:-1], text[-1:]]:
            is_keys = (key_by_key or len(run) == 1) and run.isprintable()
            if run:
                await (keyboard.type(run) if is_keys else keyboard.insert_text(run))

    async def _select(self, step: Step) -> None:
        await self._aim(step, "select", [template.squeeze(text) for text in self._texts(step)])

    async def _press(self, step: Step) -> None:
        if step.target:
            await self._aim(step, "focus")
        else:
            await self.finder.rest()
        with may_close_its_tab():
            await self.finder.tabs.page.keyboard.press(step.press or "")

    async def _upload(self, step: Step) -> None:
        files = [_payload(Path(text)) for text in self._texts(step)]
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
        aim = await self._aim(step, "point")
        try:
            async with aim.frame.page.expect_download(timeout=DOWNLOAD_TIMEOUT_MS) as started:
                await self._click(step, aim)
        except PlaywrightTimeout:
            raise RunStopped("changed", f"{step.target} started no download.") from None
        download = await started.value
        if failure := await download.failure():
            raise RunStopped("unreachable", f"The download broke off: {failure}.")
        path = _free_name(self.download_folder, download.suggested_filename)
        await download.save_as(path)
        self.downloads.append(path)
        await self.finder.ask("stay")

    async def _drag(self, step: Step) -> None:
        place = parse_target(step.to or "")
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

    async def _read(self, step: Step) -> None:
        assert step.as_
        if step.columns:
            self.finder.values[step.as_] = await read_table(self.finder, step, self.click)
        else:
            self.finder.values[step.as_] = (await self._aim(step, "read")).text(self.finder.values)

    async def click(self, target: Target) -> None:
        await self._click(Step(click=str(target)))

    async def _follow_new_tab(self) -> None:
        """If no tab opens, the page may have opened in this one; the next step will tell."""
        tabs, before = self.finder.tabs, self.finder.tabs.page.url
        for _ in range(max(1, int(self.finder.patience / FIRST_LOOK_S))):
            with suppress(TimeoutError):
                await asyncio.wait_for(tabs.opened.wait(), FIRST_LOOK_S)
                return await tabs.switch(len(tabs.all))
            if tabs.page.url != before:
                break
        return None


async def _again_if_redrawn(action: Callable[[], Awaitable[None]]) -> None:
    """Playwright refuses an element that the page has replaced, before it sends any input."""
    for _ in range(CLICK_TRIES - 1):
        try:
            return await action()
        except PlaywrightError as error:
            if "not attached to the DOM" not in error.message:
                raise
    return await action()


def address_of(address: str, finder: Finder) -> str:
    """Values are encoded, so that they cannot lead to another path or site."""
    return absolute(template.render_url(address, finder.values), finder.workflow.site)


def _payload(path: Path) -> FilePayload:
    """As a buffer: of a file given by its path, the guard would not see the content."""
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    try:
        return {"name": path.name, "mimeType": kind, "buffer": path.read_bytes()}
    except OSError as error:
        raise RunStopped("no_match", f"Cannot read {path}: {error.strerror}.") from None


def _free_name(folder: Path, suggested: str) -> Path:
    name = Path(re.sub(r"[^\w .()+-]", "_", PureWindowsPath(suggested).name).strip(" .-")[-120:] or "download")
    folder.mkdir(parents=True, exist_ok=True)
    path, copy = folder / name, 1
    while True:
        try:
            path.touch(exist_ok=False)
            return path.absolute()
        except FileExistsError:
            copy += 1
            path = folder / f"{name.stem} ({copy}){name.suffix}"
