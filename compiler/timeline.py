"""A recording as moves: each action, with the page before it and all that followed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal

from wellworn.compiler.decisions import Decisions
from wellworn.compiler.warning_kinds import CompileWarning
from wellworn.core import trace
from wellworn.core.choices import Choice
from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.records.on_pages import record_of
from wellworn.core.tried import SecondPage, SecondValues
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import SOCKET, Outgoing, origin, socket_address
from wellworn.core.workflow.target import FIELDS, Target
from wellworn.core.workflow.template import Values

Role = Literal["write", "login", "read", "background", "blocked", "navigation"]
# What a read rests on: one look at the page that followed, how the site behaved, or that a page sends it unasked.
Ground = Literal["guess", "behaviour", "unprompted"]
CALENDAR, PASTED = "calendar", "pasted"  # as the name of a fill action
_ORDER = attrgetter("order")


@dataclass(eq=False)
class PageState:
    """A document at one moment."""

    event: trace.Page
    order: int
    url: str  # of the tab, also for a frame
    holder: "tuple[PageState, int] | None" = None  # the frame's element
    repeats: int | None = None  # the move that a try-out made again to reach it, after the task was done

    @cached_property
    def page(self) -> Snapshot:
        return Snapshot(self.event.xml)

    @cached_property
    def words(self) -> set[str]:
        """The words of the page's text and attributes: a quick way to rule a page out."""
        return set(re.findall(r"\w+", self.event.xml))

    @property
    def document(self) -> str:
        return self.event.document

    def twin(self, node: Node) -> Node | None:
        """The same element, as this view of its document shows it."""
        return self.page.nodes.get(int(node.get("n", 0)))


# What an `open` is made on: it needs nothing of the page before it.
BLANK = PageState(trace.Page(id="", document="", url="", xml='<n n="-1"/>'), -1, "")


@dataclass(frozen=True)
class Ruling:
    role: Role
    why: str
    is_sure: bool = True  # if False, a sign of a write overrides it
    ground: Ground = "guess"


@dataclass(eq=False)
class RecordedRequest:
    event: trace.Request
    order: int
    status: int | None = None
    seconds: float | None = None  # None where it was never answered
    cause: trace.Cause = ""
    after_navigation: bool = False
    reply_size: int = 0
    data: trace.Data | None = None
    hands_a_key: bool = False
    role: Role = "navigation"
    why: str = ""
    is_sure: bool = True
    ground: Ground = "guess"
    is_guarded: bool = True  # of a write
    repeats: bool = False  # it sends a further piece of a file
    was_blocked: bool = False  # by the guard of an agent's session
    is_settled: bool = False  # as a part of the login or of a banner

    @property
    def request(self) -> Outgoing:
        url = socket_address(self.event.url) if self.event.method == SOCKET else self.event.url
        return Outgoing(self.event.method, url, self.event.fields, bool(self.data and self.data.is_handed))

    @property
    def is_page(self) -> bool:
        return self.event.type in ("document", "frame", "redirect")

    @property
    def is_redirected(self) -> bool:
        return self.status in range(300, 400)

    def carried(self, texts: Iterable[str]) -> list[str]:
        """Those of the texts that the request holds."""
        return [text for text in texts if carries(self.event.fields, [text])]

    def carries_all(self, texts: list[str]) -> bool:
        return self.carried(texts) == texts

    def rule(self, ruling: Ruling) -> None:
        self.role, self.why, self.is_sure, self.ground = ruling.role, ruling.why, ruling.is_sure, ruling.ground

    def settle(self, ruling: Ruling) -> None:
        self.rule(ruling)
        self.is_settled = True


@dataclass(eq=False)
class RecordedAction:
    action: trace.Action
    order: int
    view: PageState = BLANK
    calls: list[RecordedRequest] = field(default_factory=list)
    dialogs: list[trace.NativeDialog] = field(default_factory=list)
    controls: trace.Controls | None = None  # as they were before the action
    is_choice: bool = False  # it picks a suggestion for a field
    found_by: list[str] = field(default_factory=list)  # the values of a search that led straight to a record
    changes_nothing: bool = False  # the person said so
    opens_tab: bool = False
    downloads: bool = False
    file_name: str = ""  # of the download
    reads_as: str = ""
    waited_s: float | None = None  # it stands for reloads, which took this long to bring a change
    target: Target | None = None
    step: Step = field(default_factory=lambda: Step(open="/"))

    @property
    def verb(self) -> str:
        return self.action.verb

    @property
    def node(self) -> Node | None:
        return self.view.page.nodes.get(self.action.node)

    def attribute(self, name: str) -> str:
        """Of the move's element. Empty if it has no such attribute, or the move has no element."""
        return "" if (node := self.node) is None else node.get(name, "")

    @property
    def role(self) -> str:
        return self.attribute("role")

    @property
    def record(self) -> Node | None:
        return None if (node := self.node) is None else record_of(node)

    @property
    def picked_by(self) -> list[str]:
        """The values in the move's target, and those by which it found a record."""
        return [*(self.target.names() if self.target else []), *self.found_by]

    @property
    def url(self) -> str:
        return self.view.url

    @property
    def signs_in(self) -> bool:
        return any(call.role == "login" for call in self.calls)

    @property
    def loads(self) -> list[RecordedRequest]:
        """The requests for the tab's next page."""
        return [call for call in self.calls if call.event.type == "document"]

    @property
    def label(self) -> str:
        node = self.node
        return self.view.page.label(node) if node is not None else ""

    @property
    def document(self) -> str:
        return self.view.document

    @property
    def writes(self) -> list[RecordedRequest]:
        return [call for call in self.calls if call.role == "write"]

    @property
    def guarded(self) -> list[RecordedRequest]:
        """The writes that have an entry under `sends`."""
        return [call for call in self.writes if call.is_guarded and not call.repeats]

    @property
    def sets_a_value(self) -> bool:
        return self.verb in ("fill", "select", "check", "upload")

    @property
    def is_in_field(self) -> bool:
        """A click that only gives a field the focus."""
        node = self.node
        return self.verb == "click" and node is not None and self.role in FIELDS and "value" in node.attrib

    @property
    def texts(self) -> list[str]:
        """The texts that the move entered, in the forms that a request may carry."""
        if self.verb == "fill":
            return [self.action.value] if self.action.value.strip() else []
        if self.verb in ("select", "upload"):
            sent_as = [one for label in self.action.values for one in self.action.chosen.get(label, [])]
            return [*self.action.values, *sent_as]
        return []

    def twin_in(self, view: PageState) -> Node | None:
        """The move's element, as another view of its document shows it."""
        return view.page.nodes.get(self.action.node) if view.document == self.document else None

    def is_on_same_element(self, other: "RecordedAction") -> bool:
        return (self.document, self.action.node) == (other.document, other.action.node)

    def absorb(self, other: "RecordedAction") -> None:
        """Takes over the requests and other effects of a move that is dropped."""
        self.calls = sorted([*self.calls, *other.calls], key=lambda call: call.order)
        self.dialogs += other.dialogs
        self.opens_tab |= other.opens_tab
        self.downloads |= other.downloads
        self.file_name = self.file_name or other.file_name
        self.changes_nothing |= other.changes_nothing


@dataclass
class Timeline:
    header: trace.Header
    moves: list[RecordedAction]  # both in order
    views: list[PageState]
    warnings: list[CompileWarning]
    second_look: list[PageState] = field(default_factory=list)  # the final state of each page that was loaded again
    second_look_calls: list[RecordedRequest] = field(default_factory=list)
    later_pages: list[PageState] = field(default_factory=list)  # evidence for a proof, and for nothing else
    decisions: Decisions = field(default_factory=Decisions)
    left_out: list[tuple[RecordedAction, str]] = field(default_factory=list)  # each with the reason
    choices: list[Choice] = field(default_factory=list)  # the person's, from a review

    @property
    def calls(self) -> list[RecordedRequest]:
        return [call for move in self.moves for call in move.calls]

    @cached_property
    def origins(self) -> set[str]:
        """The origins of the pages that the person acted on."""
        return {origin(move.view.event.url) for move in self.moves if move.view is not BLANK}

    def views_between(self, start: float, end: float = float("inf")) -> list[PageState]:
        return self.views[bisect_right(self.views, start, key=_ORDER) : bisect_left(self.views, end, key=_ORDER)]

    def moves_after(self, order: int, most: int) -> list[RecordedAction]:
        start = bisect_right(self.moves, order, key=_ORDER)
        return self.moves[start : start + most]

    def following(self, move: RecordedAction) -> RecordedAction | None:
        return next(iter(self.moves_after(move.order, 1)), None)

    def views_of(self, move: RecordedAction) -> list[PageState]:
        """What showed after the move, until the next."""
        following = self.following(move)
        return self.views_between(move.order, following.order if following else float("inf"))

    def login_before(self, order: int) -> int:
        """An application may draw its login and its forms in one document."""
        return max((move.order for move in self.moves if move.order < order and move.signs_in), default=-1)

    def next_write(self, order: int) -> float:
        return min((move.order for move in self.moves if move.writes and move.order > order), default=float("inf"))

    def views_until_next_write(self, order: int) -> list[PageState]:
        """After the last write, these include the second look."""
        end = self.next_write(order)
        return [view for view in (*self.views, *self.second_look) if order < view.order < end]

    def is_loaded_afterwards(self, view: PageState) -> bool:
        """Whether wellworn loaded the page, and not the person."""
        return view in self.second_look or view.repeats is not None

    def outcome(self, move: RecordedAction) -> PageState | None:
        """The page after the move, if the move changed the page."""
        following, views = self.following(move), self.views_of(move)
        if following and following.view in views:
            return following.view
        frames = (0, move.view.event.frame)
        return next((view for view in reversed(views) if view.event.frame in frames), None)

    def button_of(self, call: RecordedRequest) -> set[str]:
        """The field in which the request names the button that sent it, if it does."""
        clicks = [move for move in self.moves if call in move.calls and move.verb == "click"]
        return {click.attribute("field") for click in clicks} - {""} & call.event.fields.keys()

    def fold_into_previous(self, move: RecordedAction) -> None:
        """Removes the move. The one before it takes over its requests and other effects."""
        at = self.moves.index(move)
        self.moves[at - 1].absorb(self.moves.pop(at))

    @contextmanager
    def leaving_out(self, reason: str) -> Iterator[None]:
        """Notes the moves that a pass drops, so that the person can be told."""
        before = list(self.moves)
        yield
        kept = set(self.moves)
        self.left_out += [(move, reason) for move in before if move not in kept]

    def second_page(self, view: PageState) -> Snapshot | None:
        """What the try-out's tab showed at the same point of the task, with other values."""
        earlier = [move.order for move in self.moves if move.order < view.order and move.verb != "mark"]
        pages = {one.move: one for one in self.decisions.tried if isinstance(one, SecondPage)}
        return Snapshot(pages[earlier[-1]].xml) if earlier[-1] in pages and not view.event.frame else None

    @property
    def second_values(self) -> Values:
        return next((one.values for one in self.decisions.tried if isinstance(one, SecondValues)), {})

    def warn(self, message: str | CompileWarning) -> None:
        warning = CompileWarning(message) if isinstance(message, str) else message
        if warning not in self.warnings:
            self.warnings.append(warning)
