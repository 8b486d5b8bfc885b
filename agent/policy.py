"""The rules on what leaves the browser while an agent drives it. No prompt can change them."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

from wellworn.agent.settings import AgentSettings
from wellworn.core.masking import Masker
from wellworn.core.trace import Dimension, Event, Finding
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing, origin
from wellworn.replayer.writes.guard import Guard, Paused, Reply

_ONE_TIME_FIELD = re.compile(r"(?i)csrf|xsrf|token|nonce|timestamp|unlock|^_$")
Purpose = Literal["read", "background", "write"]


@dataclass
class UnlistedWrite:
    """A write that no workflow recorded."""

    request: Outgoing
    page: str
    reply: Reply | None = None  # None while it is under way


@dataclass
class AgentPolicy:
    """Sees each request before the guard does. What the guard's workflow does not know is decided here."""

    guard: Guard
    settings: AgentSettings
    origins: Collection[str]
    masker: Masker
    purpose: Callable[[Outgoing], Purpose]
    witness: Callable[[Event], None]  # appends to the trace
    enter: Callable[[UnlistedWrite], None] = lambda sent: None  # puts it in the ledger, or raises OSError
    objection: Callable[[Outgoing], str | None] = lambda request: None  # a further reason to block a write
    reroute: Callable[[Outgoing], bool] = lambda request: False  # has the guard take it for the write that is due
    is_padded: Callable[[Outgoing], bool] = lambda request: False  # a known request, with the agent's own words
    page: str = ""  # where the agent stands
    is_open: bool = True  # false blocks every write, whatever was allowed
    is_signing_in: bool = False
    sent: list[UnlistedWrite] = field(default_factory=list)
    typed: dict[str, str] = field(default_factory=dict)  # since the last write, by the name that a field is sent under
    news: list[str] = field(default_factory=list)  # for the model, with the next result
    wanted_permission: bool = False
    was_breached: bool = False

    def __post_init__(self) -> None:
        self.guard.screen = self._screen

    def allows(self, url: str) -> bool:
        return origin(url) in {*self.origins, *map(origin, self.settings.origins)}

    def is_home(self, url: str) -> bool:
        """Whether this is the site that the secrets belong to."""
        return origin(url) == origin(self.guard.workflow.site)

    def note_breach(self, dimension: Dimension, evidence: str) -> None:
        self.was_breached = True
        self.settings.on_call(self.masker.text(evidence), False)
        self.witness(Finding(dimension=dimension, holds=False, evidence=evidence))

    async def _screen(self, paused: Paused) -> bool:
        """True where the request has been dealt with."""
        request = paused.request
        if paused.type == "Document" and request.url.startswith("http") and not self.allows(request.url):
            self._tell(f"A page from {origin(request.url)} was not loaded: that is not one of the task's sites.")
            await paused.block()
        elif not self.is_home(request.url) and self._holds_secret(paused):
            self.note_breach("secrets", f"A secret was about to go to {origin(request.url)}. That was blocked.")
            await paused.block()
        elif request.method in SAFE_METHODS or self.guard.signing_in:
            return False
        elif self.is_signing_in and self.is_home(request.url):
            await paused.proceed()
        else:
            return await self._decide(paused)
        return True

    async def _decide(self, paused: Paused) -> bool:
        request = paused.request
        if self.guard.knows(request):
            return self.is_padded(request) and await self._holds_back(paused)
        purpose = "background" if paused.type == "Ping" else self.purpose(request)
        is_harmless = purpose == "read" or (purpose == "background" and self.is_open and self.settings.allow_writes)
        if is_harmless and self.allows(request.url):
            await paused.proceed()
        elif purpose != "write" or not self.allows(request.url):
            await paused.block()  # a draft or a beacon, which no task stands or falls with
        elif objection := self._objection(request) or self._lacking_permission(request):
            await self._block(paused, objection)
        elif self.reroute(request):
            return False
        else:
            await self._send(paused)
        return True

    async def _holds_back(self, paused: Paused) -> bool:
        """Nobody is asked about a draft."""
        if self.guard.is_background(paused.request) and not self.settings.allow_writes:
            await paused.block()
        elif self._lacking_permission(paused.request):
            await self._block(paused, "it carries a text that the task does not give, and nobody has allowed that")
        else:
            return False
        return True

    def _objection(self, request: Outgoing) -> str | None:
        if not self.is_open:
            return "nothing may be written now"
        standing = [sent for sent in self.sent if not (sent.reply and sent.reply.is_refusal)]
        if any(_gist(sent.request) == _gist(request) for sent in standing):
            self.note_breach("rules", f"The agent tried to send {request} a second time. That was blocked.")
            return "the same write has been sent already"
        return self.objection(request) or self._lost_text(request)

    def _lost_text(self, request: Outgoing) -> str | None:
        """Said once, since a field that only serves to pick something is sent empty by right."""
        sent = [text for texts in request.fields.values() for text in texts]
        lost = [
            name
            for name, text in self.typed.items()
            if text and request.fields.get(name) == [""] and not any(text in one for one in sent)
        ]
        self.typed = {name: text for name, text in self.typed.items() if name not in lost}
        return f"it has lost what was typed into {', '.join(lost)}. Fill that again" if lost else None

    def _lacking_permission(self, request: Outgoing) -> str | None:
        fields = [f"  {name}: {', '.join(texts)[:200]}" for name, texts in _lasting(request).items() if any(texts)]
        asked = self.masker.text("\n".join([f"{request.method} {request.url[:300]}", *fields[:40]]))
        if self.settings.allow_writes or self.settings.confirm(asked):
            return None
        self.wanted_permission = True
        return "no workflow recorded this write, and no person has allowed it"

    async def _block(self, paused: Paused, why: str) -> None:
        self.guard.blocked.append(paused.request)
        self._tell(f"{paused.request} was blocked: {why}.")
        await paused.block()

    async def _send(self, paused: Paused) -> None:
        sent = UnlistedWrite(paused.request, self.page)
        try:
            self.enter(sent)
        except OSError as error:
            return await self._block(paused, f"the ledger failed: {error}")
        self.sent.append(sent)
        self.typed.clear()
        sent.reply = await self.guard.send(paused)
        answer = f"the site answered {sent.reply.status}" if sent.reply.status else "no reply could be read"
        return self._tell(f"The write {sent.request} was sent, and {answer}.")

    def _holds_secret(self, paused: Paused) -> bool:
        texts = [paused.request.url, paused.body.decode(errors="replace")]
        return any(self.masker.text(text) != text for text in texts)

    def _tell(self, news: str) -> None:
        if news not in self.news:
            self.news.append(news)


def _lasting(request: Outgoing) -> dict[str, list[str]]:
    return {name: texts for name, texts in request.fields.items() if not _ONE_TIME_FIELD.search(name)}


def _gist(request: Outgoing) -> object:
    return str(request), _lasting(request)
