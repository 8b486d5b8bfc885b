"""The bar with which a person controls a recording. Its state is kept here, so that it survives page loads."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Frame, Page
from playwright.async_api import Error as PlaywrightError
from pydantic import BaseModel, ValidationError

from wellworn.core.names import identifier
from wellworn.core.page.bundle import bundle
from wellworn.core.trace import Action, Signal
from wellworn.core.workflow.booleans import as_text
from wellworn.core.workflow.template import NAME
from wellworn.recorder.background_calls import BackgroundCalls
from wellworn.recorder.censor import SHORTEST_SECRET
from wellworn.recorder.journal import Journal
from wellworn.recorder.recorder import Recorder

REVIEW_AFTER_S = 1.5  # without activity
BACK_TIMEOUT_MS = 10_000
MOST_STEPS_SHOWN = 20
_HERE = Path(__file__).parent
_PROMPTS = {
    "parameter": "Click the field or text whose value changes from run to run.",
    "secret": "Click the field whose value must stay out of the recording.",
    "read": "Click the text to read, or any cell of a table.",
    "list": "Click one card, line or row. The whole list is read. Later steps that use the item run for each item.",
    "target": "Click the element that this step should act on. The page will not get the click.",
    "proof": "Click what shows that the site has stored the result.",
}


class Picked(BaseModel):
    place: Action
    text: str
    title: str  # what the page calls it
    is_password: bool
    is_box: bool = False


class Bar:
    """`doubt` returns why the trace so far would not make a workflow that can succeed. It runs in a thread."""

    def __init__(self, recorder: Recorder, doubt: Callable[[], str], *, picks_a_target: bool = False) -> None:
        self._picks_a_target = picks_a_target
        self._named: Action | None = None  # the latest mark of a parameter, which may yet get another name
        self._recorder, self._doubt = recorder, doubt
        self._journal: Journal = recorder.journal
        self._source = bundle("__wellwornBar", [_HERE / "bar.js"])
        self._style = (_HERE / "bar.css").read_text(encoding="utf-8")
        self._background = BackgroundCalls()
        self._review: asyncio.TimerHandle | None = None
        self.was_finished = False  # by its button, so a person is there
        self._picking = self._note = self._warning = ""
        self._is_on_top = self._was_moved = self._was_warned = self._is_gone = False
        self._journal.steps.listeners.append(self._on_step)

    async def attach(self, context: BrowserContext) -> None:
        """Call this before the recorder's `attach`, so that the recorder does not see a click that picks."""
        await context.expose_binding("__wellwornPress", lambda source, *given: self._on_press(source["page"], *given))
        await context.add_init_script(self._source)

    def follow(self, page: Page) -> None:
        page.on("popup", self.follow)
        page.on("framenavigated", self._on_navigated)
        self._background.start(self._show_in(page.main_frame))

    async def remove(self) -> None:
        """Removes the bar, since an attached browser stays open after the recording."""
        self._is_gone = True
        self._show()
        await self._background.wait(1)

    def _on_navigated(self, frame: Frame) -> None:
        self._background.start(self._show_in(frame))
        self._review_soon()

    def _on_step(self, _: str) -> None:
        self._note, self._named, self._was_warned = "", None, False
        self._show()
        self._review_soon()

    async def _on_press(self, page: Page, button: object = None, picked: object = None, *_: object) -> None:
        if page not in self._recorder.tabs or self._is_gone:
            return
        wanted, self._picking, self._note = self._picking, "", ""
        match button:
            case "picked" if wanted:
                with suppress(ValidationError):  # a page can call the binding too
                    self._note = self._mark(wanted, Picked.model_validate(picked), self._recorder.tabs[page])
            case str() if button in _PROMPTS and button != wanted and not self._journal.is_paused:
                self._picking = button
            case "move":
                self._is_on_top, self._was_moved = picked is not True, True
            case "name" if self._named and isinstance(picked, str):
                self._note = self._rename(self._named, picked)
            case "pause":
                self._pause_or_resume(page)
            case "undo" if not self._journal.is_paused:
                self._note = await self._undo(page)
            case "harmless" if not self._journal.is_paused:
                self._note = self._call_harmless(page)
            case "finish":
                await self._finish()
        self._show()

    def _mark(self, kind: str, picked: Picked, tab: int) -> str:
        """Returns what to tell the person."""
        action = picked.place.model_copy(update={"verb": "mark", "value": kind, "tab": tab})
        self._journal.flush()
        if kind in ("secret", "parameter") and (picked.is_password or self._journal.masker.finds(picked.text)):
            return "That is a secret already."
        if kind == "secret":
            return self._mark_secret(action, picked)
        if kind == "parameter":
            return self._mark_parameter(action, picked)
        self._journal.add(action)
        self._named = None
        if kind == "target":
            self._recorder.closed.set()
        return ""

    def _mark_secret(self, mark: Action, picked: Picked) -> str:
        if 0 < len(picked.text) < SHORTEST_SECRET:
            return f"A secret needs {SHORTEST_SECRET} characters or more. A shorter one would match other text."
        name = self._journal.conceal(mark, identifier(picked.title, "secret"), picked.text)
        self._journal.steps.tell(f"secret {name}")
        return f"Kept out of the recording. Runs read it from WELLWORN_SECRET_{name.upper()}."

    def _mark_parameter(self, mark: Action, picked: Picked) -> str:
        if not picked.text.strip():
            return "That is empty. Type the value first."
        text = as_text(picked.text == "checked") if picked.is_box else picked.text
        mark.values = [self._journal.new_name(identifier(picked.title)), text]
        self._journal.add(mark)
        self._named = mark
        return ""

    def _rename(self, mark: Action, name: str) -> str:
        if not re.fullmatch(NAME, name):
            return "A name has letters, digits and underscores, and begins with a letter."
        named = mark.model_copy(update={"values": [self._journal.new_name(name), mark.values[1]]})
        self._journal.add(named)
        self._named = named
        return ""

    def _call_harmless(self, page: Page) -> str:
        taken = self._journal.steps.taken
        if not taken:
            return "There is no step yet."
        words = taken[-1].words
        self._journal.add(Action(verb="mark", value="harmless", label=words, tab=self._recorder.tabs[page]))
        return f"Runs will not guard what this sends: {words}."

    def _pause_or_resume(self, page: Page) -> None:
        if self._journal.is_paused:
            self._journal.resume(self._recorder.tabs[page], page.url)
        else:
            self._journal.pause()
        self._journal.steps.tell("(paused)" if self._journal.is_paused else "(resumed)")

    async def _undo(self, page: Page) -> str:
        journal, tab = self._journal, self._recorder.tabs[page]
        if not journal.steps.taken:
            return "There is no step to undo."
        journal.flush()
        step = journal.steps.taken.pop()
        journal.add(Signal(kind="undo", since=step.since))
        if step.last.tab == tab and step.url and page.url != step.url:
            journal.pause()
            with suppress(PlaywrightError):  # resuming records the tab's address, whatever it is
                await page.go_back(wait_until="domcontentloaded", timeout=BACK_TIMEOUT_MS)
            journal.resume(tab, page.url, expected=step.url)
        journal.steps.tell(f"(undid {step.words})")
        if step.sent:
            return f"Left out: {step.words}. It sent a {step.sent}, which the site may have kept."
        return f"Left out: {step.words}." + " The page still shows it." * (
            step.last.verb in ("fill", "select", "check")
        )

    async def _finish(self) -> None:
        self._journal.flush()
        self._warning = await asyncio.to_thread(self._doubt)
        if self._warning and not self._was_warned:
            self._was_warned = True
        else:
            self.was_finished = True
            self._recorder.closed.set()

    def _review_soon(self) -> None:
        """Checks the trace soon. The window may close at any time, so a missing proof is reported early."""
        if self._review:
            self._review.cancel()
        self._review = asyncio.get_running_loop().call_later(
            REVIEW_AFTER_S, lambda: self._background.start(self._look_over())
        )

    async def _look_over(self) -> None:
        if not self._is_gone and (self._warning or any(step.sent for step in self._journal.steps.taken)):
            self._warning = await asyncio.to_thread(self._doubt)
            self._show()

    def _show(self) -> None:
        for page in self._recorder.tabs:
            for frame in page.frames:
                self._background.start(self._show_in(frame))

    async def _show_in(self, frame: Frame) -> None:
        taken = self._journal.steps.taken
        state = {
            "style": self._style,
            "isGone": self._is_gone,
            "isPaused": self._journal.is_paused,
            "isOnTop": self._is_on_top,
            "wasMoved": self._was_moved,
            "picksATarget": self._picks_a_target,
            "canRename": self._named is not None,
            "wasWarned": self._was_warned,
            "picking": self._picking,
            "count": len(taken),
        }
        if frame.parent_frame is None:  # a frame may belong to another site, and needs no texts
            state["last"] = self._journal.masker.text(taken[-1].words) if taken else ""
            listed = [f"{number}. {step.words}" for number, step in enumerate(taken, 1)][-MOST_STEPS_SHOWN:]
            state["steps"] = self._journal.masker.text("\n".join(listed))
            state["note"] = _PROMPTS.get(self._picking) or self._note
            state["warning"] = self._warning
        await frame.evaluate(f"{self._source};\nwindow.__wellwornBar({json.dumps(state)})")
