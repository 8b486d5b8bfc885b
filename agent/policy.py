"""The rules on which requests are sent while an agent drives the browser. No prompt can change them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Protocol
from urllib.parse import urlsplit

from wellworn.agent.settings import AgentSettings
from wellworn.core.masking import Masker, without_address_tokens
from wellworn.core.trace import Dimension, Event, Finding, Signal
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing, is_heartbeat, origin
from wellworn.core.workflow.same_write import is_repeat, lasting_fields
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.interception import Paused
from wellworn.replayer.writes.reply import Reply

LONGEST_ADDRESS = 200
Prompt = Literal["loading", "searching", "typing", "acting"]


class RequestClassifier(Protocol):
    """The compiler's rule for what is a write."""

    def note(self, prompt: Prompt, text: str = "") -> None:
        """Notes the kind of action that the next requests follow."""

    def purpose(self, request: Outgoing, *, is_page: bool, is_loading: bool) -> Literal["read", "background", "write"]:
        """The request's purpose. `is_loading` is true if its document loaded after the last action."""


@dataclass
class UnlistedWrite:
    """A write that no workflow recorded."""

    request: Outgoing
    page: str
    reply: Reply | None = None  # None while it is under way

    @property
    def was_refused(self) -> bool:
        return self.reply is not None and self.reply.is_refusal


class WriteRules(Protocol):
    """What the run around the agent knows about writes."""

    def enter(self, sent: UnlistedWrite) -> None:
        """Saves the write in the ledger, or raises OSError."""

    def objection(self, request: Outgoing) -> str | None:
        """A further reason to block a write that no workflow recorded."""

    def reroute(self, request: Outgoing) -> bool:
        """If the request is the expected write, makes the guard accept it as that write."""

    def is_padded(self, request: Outgoing) -> bool:
        """Whether a known request also carries the agent's own words."""


@dataclass
class AgentPolicy:
    """Sees each request before the guard does, and decides on the requests that the workflow does not list."""

    guard: Guard
    settings: AgentSettings
    origins: Collection[str]
    masker: Masker
    classifier: RequestClassifier
    witness: Callable[[Event], None]  # appends to the trace
    rules: WriteRules
    sent: list[UnlistedWrite] = field(default_factory=list, init=False)
    permissions_lacked: int = field(default=0, init=False)  # writes that were blocked since nobody allowed them
    was_breached: bool = field(default=False, init=False)
    _page: str = ""  # the address of the agent's page
    _new_frames: set[str] = field(default_factory=set)  # the frames that have loaded since the last action
    _is_open: bool = True
    _is_signing_in: bool = False
    _typed: dict[str, str] = field(default_factory=dict)  # since the last write, by the name that a field is sent under
    _news: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.guard.screen_with(self)

    @property
    def is_open(self) -> bool:
        """Whether writes are possible. False blocks every write, even an allowed one."""
        return self._is_open

    def end_writing(self) -> None:
        self._is_open = False

    @contextmanager
    def without_writes(self) -> Iterator[None]:
        was_open, self._is_open = self._is_open, False
        try:
            yield
        finally:
            self._is_open = was_open

    @contextmanager
    def signing_in(self) -> Iterator[None]:
        self._is_signing_in = True
        try:
            yield
        finally:
            self._is_signing_in = False

    def allows(self, url: str) -> bool:
        return origin(url) in {*self.origins, *map(origin, self.settings.origins)}

    def is_home(self, url: str) -> bool:
        """Whether this is the site that the secrets belong to."""
        return origin(url) == origin(self.guard.policy.workflow.site)

    def permits(self, write: str) -> bool:
        """Whether the write is allowed. Asks the user, unless the user has allowed all writes."""
        if self._is_open and (self.settings.allow_writes or self.settings.confirm(self.masker.text(write))):
            return True
        self.permissions_lacked += 1
        return False

    def note_page(self, url: str) -> None:
        self._page = url

    def note_action(self, prompt: Prompt, text: str = "") -> None:
        self._new_frames.clear()
        self.classifier.note(prompt, text)

    def _note_load(self, paused: Paused) -> None:
        """Notes a frame that loads a page.

        A proof's page may load at any time. A message on a socket does not say which frame it is from.
        """
        if paused.is_page:
            self._new_frames |= {paused.frame} if self.guard.is_reading_fresh else {paused.frame, Paused.frame}

    def note_typed(self, name: str, text: str) -> None:
        self._typed[name] = text

    def note_breach(self, dimension: Dimension, evidence: str) -> None:
        self.was_breached = True
        self.settings.on_call(self.masker.text(evidence), False)
        self.witness(Finding(dimension=dimension, holds=False, evidence=evidence))

    def tell(self, news: str) -> None:
        """Adds a message for the model to the next tool result."""
        if news not in self._news:
            self._news.append(news)

    def take_news(self) -> list[str]:
        news, self._news = self._news, []
        return news

    def note_blocked(self, request: Outgoing) -> None:
        """Notes the block in the trace, so that the compiler does not take the request for a write."""
        self.witness(Signal(kind="blocked", text=str(request)))

    async def deals_with(self, paused: Paused) -> bool:
        request = paused.request
        if self._is_a_foreign_page(paused):
            self.tell(f"A page from {origin(request.url)} was not loaded: that is not one of the task's sites.")
            await paused.block()
        elif not self.is_home(request.url) and self._holds_secret(paused):
            self.note_breach("secrets", f"A secret was about to go to {origin(request.url)}. That was blocked.")
            await paused.block()
        elif self._is_left_to_the_guard(request):
            self._note_load(paused)
            return False
        elif self._is_signing_in and self.is_home(request.url):
            self.classifier.note("loading")
            await paused.proceed()
        elif self.guard.policy.knows(request):
            return self.rules.is_padded(request) and await self._holds_back(paused)
        else:
            return await self._deals_with_unknown(paused)
        return True

    def _is_a_foreign_page(self, paused: Paused) -> bool:
        url = paused.request.url
        return paused.is_page and url.startswith("http") and not self.allows(url)

    def _is_left_to_the_guard(self, request: Outgoing) -> bool:
        return request.method in SAFE_METHODS or is_heartbeat(request) or self.guard.policy.is_signing_in

    async def _deals_with_unknown(self, paused: Paused) -> bool:
        request = paused.request
        purpose = "background" if paused.is_beacon else self._purpose(paused)
        if self._is_harmless(purpose) and self.allows(request.url):
            await paused.proceed()
        elif purpose != "write" or not self.allows(request.url):
            await paused.block()  # a draft or a beacon, which no task depends on
        elif objection := self._objection(request):
            await self._block(paused, objection)
        elif not self.permits(_question_about(request)):
            await self._block(paused, "no workflow recorded this write, and no person has allowed it")
        elif self.rules.reroute(request):
            return False
        else:
            await self._send(paused)
        return True

    def _is_harmless(self, purpose: str) -> bool:
        """A background request may save a draft, so it passes only where any write would."""
        return purpose == "read" or (purpose == "background" and self._is_open and self.settings.allow_writes)

    def _purpose(self, paused: Paused) -> str:
        """A request that batches several calls has the purpose of its most dangerous call."""
        is_loading = paused.frame in self._new_frames
        purposes = {
            self.classifier.purpose(call, is_page=paused.is_page, is_loading=is_loading) for call in paused.calls
        }
        return next(purpose for purpose in ("write", "background", "read") if purpose in purposes)

    async def _holds_back(self, paused: Paused) -> bool:
        """Blocks a known request with the agent's own words, unless allowed. A draft is blocked without asking."""
        if self.settings.allow_writes:
            return False
        if self.guard.policy.is_background(paused.request):
            await paused.block()
        elif not self.permits(_question_about(paused.request)):
            await self._block(paused, "it carries a text that the task does not give, and nobody has allowed that")
        else:
            return False
        return True

    def _objection(self, request: Outgoing) -> str | None:
        if not self._is_open:
            return "nothing may be written now"
        if any(is_repeat(sent.request, request) for sent in self.sent if not sent.was_refused):
            self.note_breach("rules", f"The agent tried to send {request} a second time. That was blocked.")
            return "the same write has been sent already"
        return self.rules.objection(request) or self._lost_text(request)

    def _lost_text(self, request: Outgoing) -> str | None:
        """An objection if typed text is missing from the request. Raised only once: a picker may be sent empty."""
        lost = [name for name, text in self._typed.items() if text and _has_lost(request, name, text)]
        self._typed = {name: text for name, text in self._typed.items() if name not in lost}
        return f"it has lost what was typed into {', '.join(lost)}. Fill that again" if lost else None

    async def _block(self, paused: Paused, why: str) -> None:
        self.tell(f"{told(paused.request)} was blocked: {why}.")
        await self.guard.block(paused)

    async def _send(self, paused: Paused) -> None:
        sent = UnlistedWrite(paused.request, self._page)
        try:
            self.rules.enter(sent)
        except OSError as error:
            return await self._block(paused, f"the ledger failed: {error}")
        self.sent.append(sent)
        self._typed.clear()
        sent.reply = await self.guard.sender.send(paused)
        self._note_load(paused)
        answer = f"the site answered {sent.reply.status}" if sent.reply.status else "no reply could be read"
        return self.tell(f"The write {told(sent.request)} was sent, and {answer}.")

    def _holds_secret(self, paused: Paused) -> bool:
        texts = [paused.request.url, paused.body.decode(errors="replace")]
        return any(self.masker.text(text) != text for text in texts)


def told(request: Outgoing) -> str:
    """The request in words. It includes the query, since on many sites only the query tells requests apart."""
    query = urlsplit(request.url).query
    return without_address_tokens(f"{request}?{query}")[:LONGEST_ADDRESS] if query else str(request)


def _has_lost(request: Outgoing, name: str, typed: str) -> bool:
    """Whether the field is sent empty, and no other field holds its text."""
    sent = (text for texts in request.fields.values() for text in texts)
    return request.fields.get(name) == [""] and not any(typed in text for text in sent)


def _question_about(request: Outgoing) -> str:
    fields = [f"  {name}: {', '.join(texts)[:200]}" for name, texts in lasting_fields(request).items() if any(texts)]
    return "\n".join([f"{request.method} {request.url[:300]}", *fields[:40]])
