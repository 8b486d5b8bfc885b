"""Plays a DevTools recording with the mouse and keyboard, so that the recorder sees it as a person's input."""

import asyncio
import json
import re
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import Dialog, Frame, Locator, Page, Request
from playwright.async_api import Error as PlaywrightError

from wellworn.core.run_errors import RunStopped, first_line
from wellworn.core.workflow.request import SAFE_METHODS, origin
from wellworn.recorder.devtools.script import DevtoolsScript, DevtoolsStep

PATIENCE_S, LOOK_EVERY_S = 10, 0.05
QUIET_S, LONGEST_WAIT_S = 0.25, 5  # for the requests that a step sets off
_BUTTONS: dict[str, Any] = {"primary": "left", "auxiliary": "middle", "secondary": "right"}
_COMPOSING_KEYS = ("Dead", "Compose", "Process", "Unidentified")  # a `change` step follows with what they made
_TYPED = "textarea, [contenteditable], input:not([type^=date], [type=time], [type=month], [type=week], [type=color], [type=range])"  # noqa: E501


class Player:
    def __init__(self, page: Page, accepts_dialogs: bool, stopped: asyncio.Event) -> None:
        self._page, self._accepts_dialogs, self._stopped = page, accepts_dialogs, stopped
        self._declined: str | None = None
        self._open: set[Request] = set()
        self._traffic = asyncio.Event()
        self._sent = 0
        page.context.on("dialog", self._on_dialog)
        page.context.on("request", self._on_request)
        page.context.on("response", lambda reply: self._on_answer(reply.request))  # a body that nobody reads never ends
        page.context.on("requestfailed", self._on_answer)

    async def play(self, script: DevtoolsScript) -> None:
        await self._quiet()
        for step in script.steps:
            try:
                await self._perform(step)
                await self._quiet()
                if self._declined is not None:
                    raise RunStopped(
                        "changed", f"the page asked {self._declined!r}. To answer OK, add --accept-dialogs"
                    )
                if self._stopped.is_set():
                    raise RunStopped("interrupted", "it was interrupted")
            except (RunStopped, PlaywrightError) as error:
                why = error.message if isinstance(error, RunStopped) else first_line(error)
                sent = (
                    f"{self._sent} request(s) that may have changed something were sent: look at the site first."
                    if self._sent
                    else "Nothing was sent."
                )
                raise RunStopped(
                    "changed", f"The import stopped at step {step.number} ({step.type}): {why}. {sent}"
                ) from None

    async def _perform(self, step: DevtoolsStep) -> None:
        if step.type == "close":
            await self._close(step)
            return
        if step.type == "keyUp" and self._target_of(step) is None:  # the key closed its tab, or left the page
            await _move_key(self._page, step.key or "", is_down=False)
            return
        page = (await self._wait_for_target(step)).page
        match step.type:
            case "navigate" if step.url != page.url:
                await page.goto(step.url or "", wait_until="domcontentloaded")
            case "setViewport":
                await page.set_viewport_size({"width": step.width or 0, "height": step.height or 0})
            case "click":
                await (await self._find(step)).click(button=_BUTTONS[step.button])
            case "doubleClick":
                await (await self._find(step)).dblclick()
            case "hover":
                await (await self._find(step)).hover()
            case "change":
                await _change(await self._find(step), step.value or "")
            case "keyDown" | "keyUp":
                await _move_key(page, step.key or "", is_down=step.type == "keyDown")
            case "waitForElement" if step.visible:
                await self._find(step, must_be_one=False)

    async def _close(self, step: DevtoolsStep) -> None:
        target = self._target_of(step)  # a pop-up may have closed itself
        if target and target.page is not self._page:
            await target.page.close()

    def _target_of(self, step: DevtoolsStep) -> Frame | None:
        """The step's tab or frame. The file names it by its address, in which an id may have changed since."""
        if step.target == "main":
            return self._page.main_frame
        others = self._other_targets()
        for part_of in (str, _without_query, origin):
            fitting = [frame for frame in others if part_of(frame.url) == part_of(step.target)]
            if fitting:
                return fitting[0] if len(fitting) == 1 else None
        return None

    def _other_targets(self) -> list[Frame]:
        frames = [frame for page in self._page.context.pages for frame in page.frames]
        return [frame for frame in frames if frame is not self._page.main_frame and _can_be_target(frame)]

    async def _wait_for_target(self, step: DevtoolsStep) -> Frame:
        deadline = time.monotonic() + PATIENCE_S
        while (target := self._target_of(step)) is None:
            if time.monotonic() > deadline or self._stopped.is_set():
                raise RunStopped("changed", f"no single tab or frame shows {_without_query(step.target)}")
            await asyncio.sleep(LOOK_EVERY_S)
        return target

    async def _find(self, step: DevtoolsStep, *, must_be_one: bool = True) -> Locator:
        """Finds the element by the first selector that matches only one. DevTools would take the first of several."""
        chains = [[chain] if isinstance(chain, str) else chain for chain in step.selectors or []]
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline and not self._stopped.is_set():
            for chain in filter(None, chains):
                with suppress(PlaywrightError, IndexError):  # a selector that we cannot read, or a frame yet to come
                    found = _locate(await self._frame_of(step), chain)
                    if (count := await found.count()) == 1 or (count and not must_be_one):
                        return found
            await asyncio.sleep(LOOK_EVERY_S)
        raise RunStopped("changed", f"no single element fits {' >> '.join(chains[0])}")

    async def _frame_of(self, step: DevtoolsStep) -> Frame:
        frame = await self._wait_for_target(step)
        for index in step.frame:
            frame = [child for child in frame.child_frames if not child.is_detached()][index]
        return frame

    async def _quiet(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_WAIT_S):
                while True:
                    self._traffic.clear()
                    await asyncio.wait_for(self._traffic.wait(), None if self._open else QUIET_S)
        self._open.clear()  # what is still open is a stream

    def _on_request(self, request: Request) -> None:
        self._sent += request.method not in SAFE_METHODS
        self._open.add(request)
        self._traffic.set()

    def _on_answer(self, request: Request) -> None:
        self._open.discard(request)
        self._traffic.set()

    async def _on_dialog(self, dialog: Dialog) -> None:
        """The file does not say how a question was answered."""
        if self._accepts_dialogs or dialog.type in ("alert", "beforeunload"):
            await dialog.accept(dialog.default_value)
        else:
            self._declined = dialog.message
            await dialog.dismiss()


def _can_be_target(frame: Frame) -> bool:
    return frame.parent_frame is None or origin(frame.parent_frame.url) != origin(frame.url)


def _without_query(url: str) -> str:
    return re.split("[?#]", url)[0]


async def _move_key(page: Page, key: str, *, is_down: bool) -> None:
    """Presses or releases a key. Playwright has a US keyboard, so any other letter is typed in one step."""
    if key in _COMPOSING_KEYS:
        return
    if key.isascii():
        await (page.keyboard.down if is_down else page.keyboard.up)(key)
    elif is_down:
        await page.keyboard.type(key)


async def _change(field: Locator, value: str) -> None:
    def is_one_of(selector: str) -> Locator:
        return field.locator(f":scope:is({selector})")

    if await is_one_of("select").count():
        await field.select_option(value)
    elif await is_one_of("[type=file]").count():
        raise RunStopped("changed", "the recording has an upload, but not the file to upload. Use `wellworn record`")
    elif await is_one_of(_TYPED).count() and value.isprintable() and value:
        await field.select_text()
        await field.press_sequentially(value)
    else:
        await field.fill(value)


def _locate(frame: Frame, chain: list[str]) -> Locator:
    """Each selector is looked for inside the one before it."""
    found: Frame | Locator = frame
    for selector in chain:
        kind, _, rest = selector.partition("/")
        if kind == "aria":
            found = _by_name(found, rest)
        elif kind == "text":
            found = found.get_by_text(rest)
        else:
            found = found.locator(
                f"xpath={rest}" if kind == "xpath" else f"css={rest if kind == 'pierce' else selector}"
            )
    assert isinstance(found, Locator)
    return found.filter(visible=True)


def _by_name(scope: Frame | Locator, selector: str) -> Locator:
    name, _, role = selector.partition('[role="')
    named = f"[name={json.dumps(name, ensure_ascii=False)}s]" * bool(name)
    roles = re.findall(r"^\w+", role) or ["button", "link", "tab", "menuitem", "option", "heading", "cell", "textbox"]
    found = scope.get_by_label(name, exact=True) if not role else scope.locator(f"role={roles[0]}{named}")
    for other in roles if not role else ():
        found = found.or_(scope.locator(f"role={other}{named}"))
    return found
