"""Carries out the agent's actions through the guarded browser's one door, and tells it what followed."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Error as PlaywrightError

from wellworn.agent.page_text import Element, Outline, Surveyor
from wellworn.agent.policy import AgentPolicy
from wellworn.agent.tools import Outcome, Refusal
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Signal
from wellworn.core.workflow.model import Step
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.session import Session

PAGE_CHARACTERS = 12_000
MOST_CHANGED_LINES = 30
SETTLE_S = 0.15  # of idle time, for what a page does from a short timer
SUGGEST_S = 0.5  # a search field waits for a pause in the typing before it asks

Perform = Callable[[Step], Awaitable[object]]


@dataclass
class Executor:
    session: Session
    policy: AgentPolicy
    catch_up: Callable[[], Awaitable[None]]  # has the recorder write down the pages as they stand
    outline: Outline = field(default_factory=Outline)
    _shown: Outline | None = None

    def __post_init__(self) -> None:
        self._surveyor = Surveyor(self.session.finder, self.policy.allows, self.policy.masker.text)

    async def element(self, ref: str) -> Element:
        await self._survey()
        if ref not in self.outline.elements:
            raise Refusal(self._told([f"Nothing was done: {ref} is not on the page now."], self._page()))
        return self.outline.elements[ref]

    async def act(self, step: Step, words: str, perform: Perform | None = None, settle: float = SETTLE_S) -> Outcome:
        """An action that fails, or whose write is blocked, is taken back in the trace."""
        tabs, guard = self.session.finder.tabs, self.session.guard
        page, writes, blocked_before, tab_count = self.outline.url, self._writes(), len(guard.blocked), len(tabs.all)
        start = Signal(kind="turn")
        self.policy.note_page(page)
        self.policy.witness(start)
        failure = await self._failure(perform or self.session.perform, step)
        if len(tabs.all) > tab_count and not tabs.all[-1].is_closed():
            await tabs.switch(len(tabs.all))
        failure = await self._settle(settle) or failure
        blocked = guard.blocked[blocked_before:]
        has_failed = bool(failure or blocked) and self._writes() == writes
        if has_failed and self.outline.url == page:
            self.policy.witness(Signal(kind="undo", since=start.time + 0.001))
        known = [request for request in blocked if guard.policy.knows(request)]
        if known and not failure:
            failure = f"{known[0]} was blocked: a write of the workflow leaves once, and only with writes=true."
        head = f"Failed to {words}." if has_failed else f"Done: {words}."
        if failure:
            head += " " + _without_refs(failure)
        self._tell(words, has_worked=not has_failed)
        return Outcome(self._told([head], self._changes()), is_error=has_failed)

    async def leave_field(self, clicked: Element) -> None:
        """What a field sends as it loses the focus, such as a draft, must not be taken for the click's request."""
        finder = self.session.finder
        with suppress(RunStopped, PlaywrightError, FrameGone):
            if await finder.ask_about(clicked.target, "leaveField"):
                await finder.rest()

    async def look(self, find: str = "", start: int = 1) -> Outcome:
        await self._settle()
        return Outcome(self._told([], self._page(find, start)))

    def _tell(self, words: str, *, has_worked: bool) -> None:
        self.policy.settings.on_call(self.policy.masker.text(words), has_worked)

    def _writes(self) -> int:
        return len(self.policy.sent) + len(self.session.log.entries)

    async def _failure(self, perform: Perform, step: Step) -> str | None:
        try:
            await perform(step)
        except RunStopped as stop:
            return stop.message
        return None

    async def _settle(self, seconds: float = SETTLE_S) -> str | None:
        finder = self.session.finder
        with suppress(RunStopped, PlaywrightError):  # the survey will say what is wrong
            await finder.ask("idle", {"timing": finder.timing(seconds)})
        while any(sent.reply is None for sent in self.policy.sent):
            await asyncio.sleep(SETTLE_S)
        with suppress(RunStopped, PlaywrightError):
            await finder.rest()
        await self.catch_up()
        await self._survey()
        surprise, finder.tabs.surprise = finder.tabs.surprise, None
        return surprise.message if surprise else None

    async def _survey(self) -> None:
        try:
            self.outline = await self._surveyor.outline()
        except (RunStopped, FrameGone, PlaywrightError):
            self.outline = Outline(self.outline.url, lines=["(the page does not answer, or its tab has closed)"])

    def _told(self, head: list[str], page: list[str]) -> str:
        news = self.policy.take_news()
        return self.policy.masker.text("\n".join([*head, *news, *page])).encode(errors="replace").decode()

    def _changes(self) -> list[str]:
        """A small change is told by itself, which keeps a long form from being sent once for each field."""
        old, new = self._shown, self.outline
        if old is None or (old.document, old.url) != (new.document, new.url):
            return self._page()
        was, now = set(old.lines), set(new.lines)
        changed = [f"- {line.strip()}" for line in old.lines if line not in now]
        changed += [f"+ {line.strip()}" for line in new.lines if line not in was]
        if len(changed) > MOST_CHANGED_LINES or len("".join(changed)) > PAGE_CHARACTERS:
            return self._page()
        self._shown = new
        return ["The page changed in these lines:", *changed] if changed else ["The page is as it was."]

    def _page(self, find: str = "", start: int = 1) -> list[str]:
        self._shown, tabs = self.outline, self.session.finder.tabs
        lines = [line for line in self.outline.lines if find.casefold() in line.casefold()]
        shown, size = [], 0
        for line in lines[start - 1 :]:
            if (size := size + len(line) + 1) > PAGE_CHARACTERS:
                break
            shown.append(line)
        head = f"Page {self.outline.url[:300]}"
        if len(open_tabs := [n for n, tab in enumerate(tabs.all, 1) if not tab.is_closed()]) > 1:
            head += f" (tab {tabs.all.index(tabs.page) + 1}; open tabs: {', '.join(map(str, open_tabs))})"
        if (left := len(lines) - (start - 1) - len(shown)) > 0:
            shown.append(f"({left} more lines. Call look with start={start + len(shown)}, or with find.)")
        return [head, *(shown or ["(no line holds that)" if find else "(empty)"])]


def _without_refs(failure: str) -> str:
    """The selector that a ref stands for means nothing to the model."""
    failure = re.sub(r'css "@\d+"( in .*?(?= is | does |\.$))?', "the element", failure)
    return re.sub(r"^the element", "The element", failure)
