"""The gate's test of a workflow's proofs: a proof must fail when the guard fakes the write's reply."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from wellworn.core.workflow.bodies import Fields
from wellworn.core.workflow.request import Outgoing

FAKED_PROOF_S = 1.0  # a proof that passes without its write passes at once


@dataclass(frozen=True)
class PageReply:
    """A reply as the page gets it."""

    status: int
    headers: list[dict[str, str]]
    body: bytes


@dataclass
class FakeWrites:
    """The writes to fake, and what a run saw of its writes. Each write is named by its id."""

    fakes: frozenset[str] = frozenset()
    answers: dict[str, list[PageReply]] = field(default_factory=dict)  # real replies, kept for a later fake
    sent: list[Fields] = field(default_factory=list)  # the fields and path of each write request
    held_early: set[str] = field(default_factory=set)  # writes whose proof passed before they were made
    begun: set[str] = field(default_factory=set)  # the writes that the run reached
    _write: str | None = None
    _unused: list[PageReply] = field(default_factory=list)  # the real replies to this write, not yet used

    def begin(self, write: str) -> None:
        self._write = write
        self.begun.add(write)
        self._unused = list(self.answers.get(write, []))

    @property
    def is_faking(self) -> bool:
        return self._write in self.fakes

    def keep(self, answer: PageReply) -> None:
        if self._write is not None and answer.status < 400:
            self.answers.setdefault(self._write, []).append(answer)

    def intercept(self, request: Outgoing, is_page: bool, headers: dict[str, str]) -> PageReply | None:
        """The reply for a faked write: the site's earlier reply, or else a redirect back to the form, or JSON."""
        self.sent.append({"": [unquote(urlsplit(request.url).path)], **request.fields})
        if not self.is_faking:
            return None
        if self._unused:
            return self._unused.pop(0)
        given = {name.lower(): text for name, text in headers.items()}
        if is_page:
            return PageReply(303, [{"name": "Location", "value": given.get("referer", request.url)}], b"")
        usual = {
            "Content-Type": "application/json",
            "Access-Control-Allow-Origin": given.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
        }
        return PageReply(200, [{"name": k, "value": v} for k, v in usual.items()], b'{"ok": true, "success": true}')
