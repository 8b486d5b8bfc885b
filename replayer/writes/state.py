"""The state of a write. Only this module changes the state, and each change needs evidence.

A write is `sent` from the moment that it enters the ledger. From there it becomes `proved` or `refused`, once.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import assert_never

from wellworn.core.bookmark import Bookmark, values_in
from wellworn.core.result import Entry, ProofKind, Result, WriteState
from wellworn.core.trace import Finding
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.replayer.writes.ledger import Ledger
from wellworn.replayer.writes.reply import Reply


@dataclass(frozen=True)
class ProofHeld:
    checks: Sequence[Check]


@dataclass(frozen=True)
class SiteAccepted:
    replies: Sequence[Reply]


@dataclass(frozen=True)
class SiteRefused:
    """No connection was made, or the site refused the write."""

    replies: Sequence[Reply]


@dataclass(frozen=True)
class FindingsHeld:
    """What the harness itself checked after an agent's session."""

    findings: Sequence[Finding]


@dataclass(frozen=True)
class OwnRunEnded:
    """The write is a whole workflow, and this is the result of that workflow's own run."""

    result: Result


@dataclass(frozen=True)
class PersonSaid:
    is_done: bool


Evidence = ProofHeld | SiteAccepted | SiteRefused | FindingsHeld | OwnRunEnded | PersonSaid


def settle(entry: Entry, evidence: Evidence) -> None:
    """Sets the write's state from the evidence. Unclear evidence leaves it `sent`. A settled write never changes."""
    if entry.state == "sent":
        state, proof = _shown_by(evidence)
        vars(entry).update(state=state, proof=proof)  # both are frozen for all other code


def settle_by_proof(
    entry: Entry, evidence: ProofHeld | PersonSaid, entries: Sequence[Entry], plan: WritePlan
) -> list[Entry]:
    """Proves the write. `final` checks also prove the earlier writes that waited for them. Returns all of these."""
    proved = [entry]
    write = plan.named(entry.write)
    if write and write.proves_final and entry.is_last_round:
        proved = [*(one for one in entries if one is not entry and _waits_for_final(one, plan)), entry]
    for one in proved:
        settle(one, evidence)
    return proved


def as_counted(checks: list[Check], entry: Entry) -> list[Check]:
    """The write's proof, on the lists that its baseline was read from. A takeover may have found a list elsewhere."""
    for was, now in entry.moved_proofs:
        old, new = Check.model_validate_json(was), Check.model_validate_json(now)
        checks = [new if check == old else check for check in checks]
    return checks


def kind_of_proof(checks: Sequence[Check]) -> ProofKind:
    return "backend" if any(check.backend for check in checks) else "fresh page"


def _waits_for_final(entry: Entry, plan: WritePlan) -> bool:
    write = plan.named(entry.write)
    return entry.state == "sent" and write is not None and write.waits_for_final


def _shown_by(evidence: Evidence) -> tuple[WriteState, ProofKind | None]:
    in_doubt: tuple[WriteState, None] = ("sent", None)
    match evidence:
        case ProofHeld(checks):
            return ("proved", kind_of_proof(checks)) if checks else in_doubt
        case SiteAccepted(replies):
            is_accepted = replies and all(reply.status and not reply.is_error for reply in replies)
            return ("proved", "response") if is_accepted else in_doubt
        case SiteRefused(replies):
            return ("refused", None) if replies else in_doubt
        case FindingsHeld(findings):
            return ("proved", "fresh page") if findings and all(one.holds for one in findings) else in_doubt
        case OwnRunEnded(result):
            if result.status == "succeeded":
                return "proved", "fresh page"
            return ("refused", None) if result.status == "failed" else in_doubt
        case PersonSaid(is_done):
            return ("proved", "person") if is_done else ("refused", None)
        case _:
            assert_never(evidence)


@dataclass
class WriteLog:
    """The writes of one run, kept in sync with its ledger."""

    ledger: Ledger
    entries: list[Entry] = field(default_factory=list)
    loop_item: str | None = None  # the item that the next writes are made for
    moved_proofs: list[tuple[str, str]] = field(default_factory=list)  # as in an `Entry`
    rounds: list[int] = field(default_factory=list)  # of the loops that are under way, from 0

    @property
    def next_number(self) -> int:
        return len(self.entries) + 1

    def bookmark(self, learnt: Values, ids: Mapping[str, list[str]]) -> Bookmark:
        """The bookmark for the next write. It repeats no value, since a loop may be over a long table."""
        kept = values_in(entry.bookmark for entry in self.entries)
        new = {name: value for name, value in learnt.items() if kept.get(name) != value}
        return Bookmark(rounds=[*self.rounds], values=new, ids=dict(ids))

    def enter(self, entry: Entry, request: str | None, *, at_most_once: bool) -> None:
        """Saves the write in the ledger. Send the write only after this returns. Raises OSError on failure."""
        entry.request = entry.request or request
        entry.moved_proofs = list(self.moved_proofs)
        entry.at_most_once = at_most_once and all(one.at_most_once for one in self.entries)
        self.ledger.record(entry)
        if not any(one is entry for one in self.entries):
            self.entries.append(entry)

    def save(self, *entries: Entry) -> None:
        for entry in entries:
            with suppress(OSError):  # the ledger then still says `sent`, which is safe
                self.ledger.record(entry)

    def settle(self, entry: Entry, evidence: Evidence) -> None:
        settle(entry, evidence)
        self.save(entry)
