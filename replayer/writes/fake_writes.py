"""The gate's test of a workflow's proofs: a write that the guard answers itself must not pass for a real one."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from wellworn.core.workflow.bodies import Fields
from wellworn.core.workflow.request import Outgoing

FAKED_PROOF_S = 1.0  # a proof that holds without its write does so at once


@dataclass(frozen=True)
class PageReply:
    """A reply as the page gets it."""

    status: int
    headers: list[dict[str, str]]
    body: bytes


@dataclass
class FakeWrites:
    """Writes are known by their ids."""

    fakes: frozenset[str] = frozenset()
    answers: dict[str, list[PageReply]] = field(default_factory=dict)  # the site's real ones, kept for a later fake
    sent: list[Fields] = field(default_factory=list)  # the fields and path of each write request
    held_early: set[str] = field(default_factory=set)  # writes whose proof held before they were made
    begun: set[str] = field(default_factory=set)  # the writes that the run came to
    _write: str | None = None
    _unused: list[PageReply] = field(default_factory=list)  # of the real answers to this write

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
        """For a faked write, the site's own reply to it. Failing that, the usual one: back to the form, or JSON."""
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
