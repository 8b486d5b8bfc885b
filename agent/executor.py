"""Does the agent's actions through the guarded session, and tells the agent what happened."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Error as PlaywrightError

from wellworn.agent.page_text import Element, Outline, Surveyor
from wellworn.agent.page_view import UNCHANGED, PageView
from wellworn.agent.policy import AgentPolicy, told
from wellworn.agent.tools import Outcome, Refusal
from wellworn.agent.transcript import Transcript
from wellworn.core.page.snapshot import Snapshot, classes
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Signal
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import Outgoing
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.session import Session

_LOOKS_OTHERWISE = (
    "No text has changed, but the page looks different, as where an item is now ticked. Do not click again."
)
SETTLE_S = 0.15  # of idle time, for what a page does from a short timer
SUGGEST_S = 0.5  # a search field waits for a pause in the typing before it asks

Perform = Callable[[Step], Awaitable[object]]
Markup = list[tuple[str, ...]]


@dataclass(frozen=True)
class TakenAction:
    start: float  # its time in the trace
    entered: list[str]
    has_written: bool
    url_before: str
    url_after: str
    verb: str
    pages_before: list[Snapshot]


@dataclass
class Executor:
    session: Session
    policy: AgentPolicy
    catch_up: Callable[[], Awaitable[None]]  # makes the recorder save the pages as they are now
    outline: Outline = field(default_factory=Outline)
    view: PageView = field(default_factory=PageView)
    taken: dict[str, TakenAction] = field(default_factory=dict)  # by id
    tells_ids: bool = False  # for an agent that may drop actions

    def __post_init__(self) -> None:
        self.talk = Transcript(is_needed=self.view.is_referred_to, on_pruned=self.view.forget_the_rest)
        self._surveyor = Surveyor(self.session.finder, self.policy.allows, self.policy.masker.text)

    async def element(self, ref: str) -> Element:
        await self._survey()
        if ref not in self.outline.elements:
            page = self.view.page(self.outline, self._tabs())
            raise Refusal(self._told([f"Nothing was done: {ref} is not on the page now."], page).text)
        return self.outline.elements[ref]

    async def act(self, step: Step, words: str, perform: Perform | None = None, settle: float = SETTLE_S) -> Outcome:
        """Does one action. If it fails or its write is blocked, the trace marks it as undone."""
        guard = self.session.guard
        page, writes, blocked_before = self.outline.url, self._writes(), len(guard.blocked)
        start, markup, shown = Signal(kind="turn"), _markup(self.outline), self.outline.pages
        self.policy.note_page(page)
        self.policy.witness(start)
        failure = await self._carry_out(perform or self.session.perform, step, settle)
        blocked = guard.blocked[blocked_before:]
        has_failed = bool(failure or blocked) and self._writes() == writes
        if has_failed and self.outline.url == page:
            self.policy.witness(Signal(kind="undo", since=start.time + 0.001))
        head = f"Failed to {words}." if has_failed else f"Done: {words}."
        if why := failure or self._blocked_known_write(blocked):
            head += " " + _without_refs(why)
        name = f"a{len(self.taken) + 1}"
        has_written, entered = self._writes() != writes, _entered_by(step)
        self.taken[name] = TakenAction(start.time, entered, has_written, page, self.outline.url, step.action, shown)
        if self.tells_ids and not has_failed:
            head += f" [{name}]"
        self._tell(words, has_worked=not has_failed)
        return self._told([head], self._changes(step, markup), is_error=has_failed)

    async def leave_field(self, clicked: Element) -> None:
        """Leaves the field before a click, so that a draft sent on blur does not count as the click's request."""
        finder = self.session.finder
        with suppress(RunStopped, PlaywrightError, FrameGone):
            if await finder.ask_about(clicked.target, "leaveField"):
                await finder.rest()

    async def look(self, find: str = "", start: int = 1) -> Outcome:
        await self._settle()
        return self._told([], self.view.page(self.outline, self._tabs(), find, start))

    async def whole_text(self, element: Element) -> str:
        """The element's text, with its line breaks."""
        try:
            return str(await self.session.finder.ask_about(element.target, "wholeText"))
        except (RunStopped, PlaywrightError, FrameGone):
            raise Refusal(f"{element.words} has left the page. Call look.") from None

    def _tell(self, words: str, *, has_worked: bool) -> None:
        self.policy.settings.on_call(self.policy.masker.text(words), has_worked)

    def _writes(self) -> int:
        return len(self.policy.sent) + len(self.session.log.entries)

    async def _carry_out(self, perform: Perform, step: Step, settle: float) -> str | None:
        """Does the step, follows it into a new tab, and lets the page settle. Returns what went wrong."""
        tabs = self.session.finder.tabs
        tab_count = len(tabs.all)
        failure = await self._failure(perform, step)
        if len(tabs.all) > tab_count and not tabs.all[-1].is_closed():
            await tabs.switch(len(tabs.all))
        return await self._settle(settle) or failure

    def _blocked_known_write(self, blocked: list[Outgoing]) -> str | None:
        known = [request for request in blocked if self.session.guard.policy.knows(request)]
        if not known:
            return None
        return f"{told(known[0])} was blocked: a write of the workflow is sent once, and only with writes=true."

    def _changes(self, step: Step, markup_before: Markup) -> list[str]:
        changes = self.view.changes(self.outline, self._tabs())
        if changes == [UNCHANGED] and step.click and _markup(self.outline) != markup_before:
            return [_LOOKS_OTHERWISE]
        return changes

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

    def _told(self, head: list[str], page: list[str], *, is_error: bool = False) -> Outcome:
        lines = [*head, *self.policy.take_news()]
        whole, gist = (self.policy.masker.text("\n".join(one)) for one in ([*lines, *page], [*lines, *page[:1]]))
        return Outcome(whole.encode(errors="replace").decode(), is_error, gist=gist.encode(errors="replace").decode())

    def _tabs(self) -> str:
        tabs = self.session.finder.tabs
        if len(open_tabs := [n for n, tab in enumerate(tabs.all, 1) if not tab.is_closed()]) < 2:
            return ""
        return f" (tab {tabs.all.index(tabs.page) + 1}; open tabs: {', '.join(map(str, open_tabs))})"


def _entered_by(step: Step) -> list[str]:
    texts = [step.with_] if isinstance(step.with_, str) else step.with_ or []
    return ["".join(part for part in template.parse(text) if isinstance(part, str)) for text in texts]


def _markup(outline: Outline) -> Markup:
    """The classes of each element, without those that only follow the mouse or the focus."""
    nodes = (node for page in outline.pages for node in page.root.iter())
    return [(node.get("n", ""), *(c for c in classes(node) if not re.search("(?i)hover|focus", c))) for node in nodes]


def _without_refs(failure: str) -> str:
    """Replaces the selector behind a ref, which means nothing to the model."""
    failure = re.sub(r'css "@\d+"( in .*?(?= is | does |\.$))?', "the element", failure)
    return re.sub(r"^the element", "The element", failure)
