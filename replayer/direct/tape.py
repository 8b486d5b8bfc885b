"""The requests and replies of a row in the browser. The same row then runs direct against them, with no network."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote_plus, urlsplit

from playwright.async_api import Error as PlaywrightError

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import SOCKET, Outgoing
from wellworn.replayer.direct.clicks import Effect
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.writes.decision import GuardPolicy
from wellworn.replayer.writes.exchange import WireReply, WireRequest
from wellworn.replayer.writes.held_reply import HeldReply
from wellworn.replayer.writes.interception import Paused

_OF_ONE_REQUEST = ("cookie", "referer", "origin", "authorization", "cache-control", "pragma", "content-type")


@dataclass(frozen=True)
class Asked:
    url: str  # unquoted, since a browser and Python quote different characters
    in_main_tab: bool
    after_writes: int  # how many had been sent


@dataclass
class Tape:
    """The guard's witness. If a request has several replies, as after a login, the tape keeps the last."""

    replies: dict[Asked, WireReply] = field(default_factory=dict)
    writes: list[tuple[WireRequest, WireReply]] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)  # the headers of the browser's page requests
    script_requests: list[Outgoing] = field(default_factory=list)  # before a write, and not under `background`
    hidden_kinds: set[str] = field(default_factory=set)
    shown_kinds: set[str] = field(default_factory=set)
    gap: str = ""  # the path of a page that did not load completely
    has_login: bool = False
    effects: dict[int, Effect] = field(default_factory=dict)  # by the `id` of their step
    _on_this_page: list[Effect] = field(default_factory=list)  # of the steps since the main tab's last page
    _since_a_write: list[Outgoing] = field(default_factory=list)  # they count if another write follows
    _cookies: dict[str, str] = field(default_factory=dict)
    _main_frame: str | None = None

    def note_step(self, step: Step, cookies: dict[str, str]) -> None:
        """Call it before each step, with the cookies that a script can set."""
        if cookies != self._cookies:
            self._note_besides("sets a cookie")
        self.effects[id(step)], self._cookies = Effect(), cookies
        self._on_this_page.append(self.effects[id(step)])

    def _note_besides(self, deed: str) -> None:
        """A script may wait before it acts, so each step on the page may be the cause."""
        for effect in self._on_this_page:
            effect.besides = effect.besides or deed

    def _note_leaving(self, address: str) -> None:
        for effect in self._on_this_page[-1:]:
            effect.address = address
        self._on_this_page = []

    def note(self, paused: Paused, policy: GuardPolicy) -> None:
        if paused.is_page and self._main_frame is None:
            self._main_frame = paused.frame
            self.headers = {name: text for name, text in paused.headers.items() if name.lower() not in _OF_ONE_REQUEST}
        self.has_login |= policy.is_signing_in
        is_scripts_own = not (paused.is_page or paused.is_beacon or policy.is_signing_in)
        if is_scripts_own and not policy.is_background(paused.request):
            (self._since_a_write if self.writes else self.script_requests).append(paused.request)
            if paused.request.method == SOCKET or (paused.is_data and paused.frame == self._main_frame):
                self._note_besides(f"sends {paused.request.method} {urlsplit(paused.request.url).path}")
        if paused.is_page and paused.frame == self._main_frame:
            self._note_leaving(paused.request.url)

    def carrier_of(self, texts: list[str]) -> Outgoing | None:
        """A request in which a script sent one of these texts to the site, or None."""
        for request in self.script_requests:
            path = [unquote_plus(part) for part in urlsplit(request.url).path.split("/")]
            if carries({**request.fields, "/": path}, texts):
                return request
        return None

    async def keep_page(self, paused: Paused, reply: HeldReply) -> None:
        if (copy := await reply.copy()) is None:
            self.gap = urlsplit(paused.request.url).path
        elif paused.request.method == "GET":
            self.replies[Asked(unquote_plus(copy.url), paused.frame == self._main_frame, len(self.writes))] = copy
        await reply.hand_over()

    def keep_exchange(self, request: WireRequest, reply: WireReply) -> None:
        """Keeps an exchange of our own client: the write, or a backend's proof."""
        if not request.only_reads:
            self.writes.append((request, reply))
            self.script_requests, self._since_a_write = [*self.script_requests, *self._since_a_write], []
            self._note_leaving(request.url)
        elif request.method == "GET":
            self.replies[Asked(unquote_plus(request.url), False, len(self.writes))] = reply

    async def look_at(self, finder: Finder) -> None:
        with suppress(RunStopped, PlaywrightError):  # the run's own next look will say what is wrong
            await finder.rest()
            kinds = await finder.ask("kindsOfElements")
            self.hidden_kinds.update(kinds["hidden"])
            self.shown_kinds.update(kinds["shown"])
