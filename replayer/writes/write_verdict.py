"""The verdict on one write. This is a pure function of what was observed.

Each observation costs page loads, so the writer observes only what the verdict needs.
"""

from dataclasses import dataclass, field
from typing import Literal

from wellworn.core.result import Cause
from wellworn.replayer.writes.reply import Reply
from wellworn.replayer.writes.site_words import complaint_in

ProvedBy = Literal["checks", "response", "nothing yet"]
Records = Literal["unchanged", "maybe changed", "signed out"]


@dataclass(frozen=True)
class ProofResult:
    doubt: str | None = None  # None if the proof passed


@dataclass(frozen=True)
class Observed:
    proved_by: ProvedBy
    replies: list[Reply] = field(default_factory=list)  # none where the guard could not see the write
    caveat: str = ""  # a doubt from the sending, such as that only a part was sent
    has_baseline: bool = False  # something was counted before the write
    names_new_record: bool = False
    page_broke: bool = False
    form_complaint: str | None = None  # the error that the form came back with
    new_complaint: str | None = None  # an error on the next page, which the recording never had
    records: Records | None = None  # None until they are looked at
    proof: ProofResult | None = None  # None until it is looked at

    @property
    def is_wrecked(self) -> bool:
        """Whether the page broke or a reply was an error, so that the tab lacks the page after the write."""
        return self.page_broke or any(reply.is_error for reply in self.replies)


@dataclass(frozen=True)
class Refused:
    cause: Cause
    message: str
    retryable: bool = False


@dataclass(frozen=True)
class InDoubt:
    why: str


@dataclass(frozen=True)
class Proved:
    by: Literal["checks", "response"]


@dataclass(frozen=True)
class Pending:
    """The write has no proof of its own. It stays `sent`, unless a later write's proof covers it."""


@dataclass(frozen=True)
class LookAt:
    what: Literal["records", "proof"]


WriteVerdict = Refused | InDoubt | Proved | Pending | LookAt


def verdict_on_write(seen: Observed) -> WriteVerdict:
    """The first rule that applies decides."""
    for rule in (never_arrived, _refused, _with_caveat, _without_checks):
        if verdict := rule(seen):
            return verdict
    if seen.proved_by == "nothing yet":
        return Pending()
    if seen.proof is None:
        return LookAt("proof")
    return Proved(seen.proved_by) if seen.proof.doubt is None else InDoubt(seen.proof.doubt)


def caveat_of(seen: Observed) -> str:
    """Why a passing proof would not be enough, now or when the run is settled later."""
    if _refusal_in(seen) and not (seen.names_new_record or seen.has_baseline):
        return "it was refused, and its proof may have been true before the write"
    refused = [reply for reply in seen.replies if reply.is_refusal]
    if refused and len(refused) < len(seen.replies):
        return "a part of it was refused"
    if seen.new_complaint and not seen.caveat:  # the proof may then show the work of somebody else
        return f"the page then complained: {seen.new_complaint.rstrip('.')}"
    return seen.caveat


def never_arrived(seen: Observed) -> WriteVerdict | None:
    if seen.replies and not any(reply.connected for reply in seen.replies):
        message = f"The site took no connection, so the write did not arrive. {seen.replies[0].text}"
        return Refused("unreachable", message.strip(), retryable=True)
    return None


def _refused(seen: Observed) -> WriteVerdict | None:
    """Trusts a refusal only after a look at the records: a site may refuse a write and still store it."""
    refusal = _refusal_in(seen)
    if refusal is None or seen.records == "maybe changed":
        return None
    if seen.records is None:
        return LookAt("records")
    return Refused("login", refusal.message, retryable=True) if seen.records == "signed out" else refusal


def _with_caveat(seen: Observed) -> WriteVerdict | None:
    caveat = caveat_of(seen)
    return InDoubt(caveat) if caveat else None


def _without_checks(seen: Observed) -> WriteVerdict | None:
    if seen.proved_by == "checks":
        return None
    was_answered = bool(seen.replies) and all(reply.status for reply in seen.replies)
    if seen.is_wrecked or (seen.proved_by == "response" and not was_answered):
        return InDoubt("the workflow has no other proof of it")
    return None


def _refusal_in(seen: Observed) -> Refused | None:
    if seen.replies and all(reply.is_refusal for reply in seen.replies):
        status, words = seen.replies[0].status, complaint_in(seen.replies[0].text)
        message = f"The site refused the write with {status}" + (f": {words}" if words else ".")
        return Refused("login" if status == 401 else "refused", message, retryable=status in (401, 408, 429))
    if seen.form_complaint:
        return Refused("refused", f"The site sent the form back: {seen.form_complaint}")
    return None
