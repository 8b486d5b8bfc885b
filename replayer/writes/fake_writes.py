"""The gate's test of a workflow's proofs: a write that the guard answers itself must not pass for a real one."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from wellworn.core.workflow.request import Fields, Outgoing

FAKED_PROOF_S = 1.0  # a proof that holds without its write does so at once


@dataclass(frozen=True)
class PageReply:
    """A reply as the page gets it."""

    status: int
    headers: list[dict[str, str]]
    body: bytes


@dataclass
class FakeWrites:
    """Writes are known by their place among the workflow's irreversible steps."""

    fakes: frozenset[int] = frozenset()
    answers: dict[int, list[PageReply]] = field(default_factory=dict)  # the site's real ones, kept for a later fake
    sent: list[Fields] = field(default_factory=list)  # the fields and path of each write request
    held_early: set[int] = field(default_factory=set)  # writes whose proof held before they were made
    _write: int = -1
    _request: int = 0

    def begin(self, write: int) -> None:
        self._write, self._request = write, 0

    @property
    def is_faking(self) -> bool:
        return self._write in self.fakes

    def keep(self, answer: PageReply) -> None:
        if answer.status < 400:
            self.answers.setdefault(self._write, []).append(answer)

    def intercept(self, request: Outgoing, is_page: bool, headers: dict[str, str]) -> PageReply | None:
        """For a faked write, the site's own reply to it. Failing that, the usual one: back to the form, or JSON."""
        self.sent.append({"": [unquote(urlsplit(request.url).path)], **request.fields})
        if not self.is_faking:
            return None
        real, self._request = self.answers.get(self._write, [])[self._request :], self._request + 1
        if real:
            return real[0]
        given = {name.lower(): text for name, text in headers.items()}
        if is_page:
            return PageReply(303, [{"name": "Location", "value": given.get("referer", request.url)}], b"")
        usual = {
            "Content-Type": "application/json",
            "Access-Control-Allow-Origin": given.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
        }
        return PageReply(200, [{"name": k, "value": v} for k, v in usual.items()], b'{"ok": true, "success": true}')
