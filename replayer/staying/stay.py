"""One row's part in staying: on a fresh page it learns, and on an old page it vouches for its write."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote_plus, urlsplit
from weakref import WeakKeyDictionary

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.left_out import left_out
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.request import SOCKET, Outgoing, origin
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in
from wellworn.replayer.pace import pace_of
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.page.finder import FIRST_LOOK_S
from wellworn.replayer.session import Session
from wellworn.replayer.staying.obstacles import may_stay, only_leads_on
from wellworn.replayer.staying.sources import Evidence, Learnt, Task
from wellworn.replayer.writes.interception import Paused
from wellworn.replayer.writes.script_options import own_headers

OLDEST_PAGE_S = 60  # so that a new version of the application, or of its settings, is noticed
BACKOFF, MOST_SETBACKS = 3, 5


class NeedsFreshPage(RunStopped):
    """A row on an old page has stopped, and nothing was sent. That says nothing of the row."""

    def __init__(self, stop: RunStopped) -> None:
        super().__init__("unreachable", stop.message)


@dataclass(frozen=True)
class _Left:
    """The page as a row that succeeded has left it."""

    document: float  # when it began to load
    place: str
    left_out: set[str]
    records: frozenset[tuple[str, ...]]  # the keys of those that its rows have opened


@dataclass
class _Habit:
    """What the rows of one workflow have shown in one browser."""

    workflow: Workflow
    may_stay: bool
    learnt: Learnt = field(default_factory=Learnt)
    start: str = ""  # the address at which a fresh page came to rest
    places: list[str] = field(default_factory=list)  # of the steps after `open`, up to the first that is no menu
    read_headers: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)  # by origin
    left: _Left | None = None
    setbacks: int = 0
    loads_due: int = 0


_habits: WeakKeyDictionary[Browser, _Habit] = WeakKeyDictionary()


class Stay:
    def __init__(self, session: Session, habit: _Habit) -> None:
        self._session, self._habit = session, habit
        self._left_out = left_out(session.workflow, session.values)
        self._task = Task.of(session.workflow, self._left_out)
        self._left, habit.left = habit.left, None
        self._document: float | None = None  # set while the row is on an old page
        self._reads: list[Outgoing] = []
        self._can_vouch = False
        session.guard.voucher = self

    @classmethod
    def of(cls, session: Session) -> "Stay | None":
        settings, workflow, context = session.settings, session.workflow, session.guard.sender.client.context
        is_plain_row = settings.is_batch_row and settings.policy == "send" and not settings.direct
        if not (is_plain_row and context and context.browser):
            return None
        habit = _habits.get(context.browser)
        if habit is None or habit.workflow != workflow:
            habit = _habits[context.browser] = _Habit(workflow, may_stay(workflow))
        return cls(session, habit) if habit.may_stay else None

    async def enter(self) -> int | None:
        """The index of the step to go on with, or None if the first page must be loaded."""
        habit, left = self._habit, self._left
        habit.loads_due = max(0, habit.loads_due - 1)
        # A step that is skipped would leave the last row's value in its field.
        if left and not habit.loads_due and left.left_out == self._left_out and not self._has_a_copy(left):
            with suppress(RunStopped, PlaywrightError):
                if await self._is_usable(left) and (start := await self._lead_to_start(left)):
                    self._move_in(left)
                    return start
        habit.read_headers.clear()
        return None

    def _has_a_copy(self, left: _Left) -> bool:
        """The page may keep a record that it has opened, with more fields than the proof's data has to compare."""
        return bool(self._task.keys) and self._record in left.records

    @property
    def _record(self) -> tuple[str, ...]:
        return tuple(str(self._session.values.get(name, "")).casefold() for name in sorted(self._task.keys))

    def note_setback(self) -> None:
        self._habit.setbacks = min(self._habit.setbacks + 1, MOST_SETBACKS)
        self._habit.loads_due = BACKOFF**self._habit.setbacks

    async def leave(self) -> None:
        """Call it after the row has succeeded."""
        session, habit, finder = self._session, self._habit, self._session.finder
        if not (self._can_vouch and habit.learnt.is_complete) or session.guard.carrier or session.writer.recovery:
            return
        records = frozenset([self._record])
        if self._document is None:
            self._note_places()
            with suppress(RunStopped, PlaywrightError):  # the task is done, and must not fail for this
                self._document = (await finder.ask("asLeft"))["document"]
        elif self._left:
            habit.setbacks, records = 0, records | self._left.records
        if self._document is not None:
            habit.left = _Left(self._document, self._place(finder.tabs.url), self._left_out, records)

    def note_read(self, paused: Paused) -> None:
        request = paused.request
        self._habit.read_headers.setdefault(origin(request.url), {}).update(own_headers(paused.headers))
        if not self._session.guard.is_reading_fresh:  # else it may come from the side tab
            self._reads.append(request)

    def doubts(self, write: Paused) -> list[str]:
        session, learnt, request = self._session, self._habit.learnt, write.request
        read_headers = self._habit.read_headers.get(origin(request.url), {})
        evidence = Evidence(self._task, session.values, session.prover.record_to_edit, read_headers)
        sources, unsent = evidence.about(request, write.body, own_headers(write.headers))
        is_plain = write.is_data and write.is_whole and request.method != SOCKET and len(write.calls) == 1
        self._can_vouch = is_plain and not session.finder.has_strayed and self._has_asked_about_its_record()
        if self._document is None:
            learnt.learn(sources, unsent)
            return []
        return learnt.unexplained(sources, unsent) if self._can_vouch else ["its record"]

    def _has_asked_about_its_record(self) -> bool:
        """Only then does the page know whether it may still offer the write, as for a record that was locked."""
        values, keys = self._session.values, self._task.keys
        texts = [str(text) for name in keys for text in (values.get(name, ""), *values.ids.get(name, []))]
        return self._task.only_adds or any(carries(_with_path(read), texts) for read in self._reads)

    async def _is_usable(self, left: _Left) -> bool:
        """An old error message would hide a new one with the same words."""
        page = await self._session.finder.ask("asLeft")
        return bool(page["document"] == left.document and page["age"] < OLDEST_PAGE_S * 1000 and not page["hasTrouble"])

    async def _lead_to_start(self, left: _Left) -> int | None:
        finder, habit, address = self._session.finder, self._habit, self._session.workflow.steps[0]
        await pace_of(origin(finder.tabs.url)).wait()
        if names_in(address.open):
            url = address_of(address.open or "", finder)
        elif left.place in habit.places:
            return habit.places.index(left.place) + 1
        else:
            url = habit.start
        if (await finder.ask("leadTo", {"url": url, "timing": finder.timing(FIRST_LOOK_S)})).get("problem"):
            self.note_setback()
            return None
        return 1

    def _move_in(self, left: _Left) -> None:
        session, self._document = self._session, left.document
        session.finder.is_on_old_page = True
        for site, headers in self._habit.read_headers.items():
            session.guard.handed.note_headers(site, headers)

    def _note_places(self) -> None:
        found_at, addresses = self._session.actions.found_at, []
        for step in self._session.workflow.steps[1:]:
            addresses.append(found_at.get(id(step), ""))
            if not only_leads_on(step):
                break
        self._habit.start, self._habit.places = addresses[0], list(map(self._place, addresses))

    def _place(self, url: str) -> str:
        return place_of(url, {name: self._session.values[name] for name in self._session.workflow.parameters})


def place_of(url: str, given: Values) -> str:
    """The address without its search: the items that are empty, or that hold one of the row's values."""
    texts = [str(value) for value in given.values()]

    def kept(item: re.Match[str]) -> str:
        return "" if not item[2] or carries({"": [unquote_plus(item[2])]}, texts) else f"&{item[1]}={item[2]}"

    return re.sub(r"[?&]([^=&#]*)=([^&#]*)", kept, url)


def _with_path(request: Outgoing) -> dict[str, list[str]]:
    return {**request.fields, "/": [unquote_plus(part) for part in urlsplit(request.url).path.split("/")]}
