"""What the guard does with a request. This is a pure function of the request and a policy."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from wellworn.core.workflow.field_rules import WholeRequest, carries
from wellworn.core.workflow.left_out import due_request, left_out
from wellworn.core.workflow.model import SAFE_METHODS, Sends, Workflow
from wellworn.core.workflow.request import SOCKET, Outgoing, is_heartbeat
from wellworn.core.workflow.same_write import Likeness
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import slot_names

SendMode = Literal["send", "send natively", "dry run"]


@dataclass(frozen=True)
class GuardPolicy:
    workflow: Workflow
    values: Values
    mode: SendMode = "send"
    due: tuple[Sends, ...] = ()  # the requests of the current write that are not sent yet
    whole: WholeRequest = field(default_factory=WholeRequest)  # the state of the page before that write
    is_signing_in: bool = False

    def likeness(self, request: Outgoing, pattern: Sends) -> Likeness:
        return Likeness(request, self._as_due(pattern), self.workflow.site, self.values)

    def as_write(self, request: Outgoing, pattern: Sends) -> Likeness:
        whole = None if pattern.loose else self.whole
        return Likeness(request, self._as_due(pattern), self.workflow.site, self.values, whole)

    def _as_due(self, pattern: Sends) -> Sends:
        return due_request(pattern, left_out(self.workflow, self.values))

    def carries_values(self, request: Outgoing) -> bool:
        """Whether the request holds a value that the caller gave."""
        given = [self.values.get(name, "") for name, one in self.workflow.parameters.items() if one.type != "boolean"]
        texts = {str(item) for value in given for item in ([value] if isinstance(value, str) else value)}
        return carries(request.fields, texts)

    def resembles_write(self, request: Outgoing) -> bool:
        return bool(self._writes_like(request))

    def knows(self, request: Outgoing) -> bool:
        """Whether the workflow lists this request, as a write or as harmless."""
        return self.resembles_write(request) or self.is_read(request) or self.is_background(request)

    def lists_whole(self, batch: Outgoing) -> bool:
        """Whether the workflow lists a batch as one request, and not call by call."""
        writes = (sends for step in self.workflow.writes for sends in step.sends)
        patterns = (*writes, *self.workflow.reads, *self.workflow.background)
        return any(sends.loose and self.likeness(batch, sends).goes_there for sends in patterns)

    def is_query(self, request: Outgoing) -> bool:
        """Whether the request is a query. False if a similar write sends the user's text in a field named `query`."""
        typed = (slot_names(sends.texts("query")) for sends in self._writes_like(request))
        return request.is_query and not any(typed)

    def is_read(self, request: Outgoing) -> bool:
        return self.is_query(request) or self._is_among(self.workflow.reads, request)

    def is_background(self, request: Outgoing) -> bool:
        return self._is_among(self.workflow.background, request)

    def _writes_like(self, request: Outgoing) -> list[Sends]:
        patterns = (sends for step in self.workflow.writes for sends in step.sends)
        return [sends for sends in patterns if self.likeness(request, sends).is_but_for_values]

    def _is_among(self, harmless: list[Sends], request: Outgoing) -> bool:
        """Whether the request is in `harmless`. If it looks like a write, the entry must differ from that write."""
        writes = self._writes_like(request)
        for known in harmless:
            if self.likeness(request, known).is_harmless_kind and all(
                _marks(known) - _marks(write) for write in writes
            ):
                return True
        return False


@dataclass(frozen=True)
class LetThrough:
    """Allow the request: it changes nothing that the run is responsible for."""

    reason: str


@dataclass(frozen=True)
class SendWrite:
    """Send the request: it is the expected write. A batch may hold several requests of that write."""

    patterns: tuple[Sends, ...]


@dataclass(frozen=True)
class HoldWrite:
    """Block the request: it is the expected write, but this is a dry run."""


@dataclass(frozen=True)
class BlockWrongWrite:
    """Block the request: it has the address of the expected write, but other fields."""

    call: Outgoing
    fields: tuple[str, ...]


@dataclass(frozen=True)
class BlockDraft:
    """Block the request: a dry run sends no background request. No task depends on one."""


@dataclass(frozen=True)
class BlockUnknown:
    pass


Decision = LetThrough | SendWrite | HoldWrite | BlockWrongWrite | BlockDraft | BlockUnknown


def decide(request: Outgoing, policy: GuardPolicy) -> Decision:
    """The first rule that applies decides."""
    for rule in (_due_write, _safe_method, _heartbeat, _login, _read, _background, _wrong_write):
        if decision := rule(request, policy):
            return decision
    return BlockUnknown()


def decide_batch(calls: list[Outgoing], policy: GuardPolicy) -> Decision:
    """A batch is sent whole or not at all, so each of its calls must be allowed."""
    verdict: Decision = LetThrough("each of its calls changes nothing")
    sent: tuple[Sends, ...] = ()
    for call in calls:
        match decision := decide(call, policy):
            case LetThrough():
                pass
            case SendWrite(patterns):
                sent += patterns
                verdict = SendWrite(sent)
                left = list(policy.due)
                left.remove(patterns[0])
                policy = replace(policy, due=tuple(left))
            case _:
                return decision
    return verdict


def _safe_method(request: Outgoing, policy: GuardPolicy) -> Decision | None:
    if request.method in SAFE_METHODS and not policy.resembles_write(request):
        return LetThrough("its method only reads")
    return None


def _heartbeat(request: Outgoing, policy: GuardPolicy) -> Decision | None:
    return LetThrough("it is a heartbeat") if is_heartbeat(request) else None


def _due_write(request: Outgoing, policy: GuardPolicy) -> Decision | None:
    for pattern in policy.due:
        if policy.as_write(request, pattern).is_exact and not policy.is_query(request):
            return HoldWrite() if policy.mode == "dry run" else SendWrite((pattern,))
    return None


def _login(request: Outgoing, policy: GuardPolicy) -> Decision | None:
    return LetThrough("it is a part of the login") if policy.is_signing_in else None


def _read(request: Outgoing, policy: GuardPolicy) -> Decision | None:
    return LetThrough("it is a known read") if policy.is_read(request) else None


def _background(request: Outgoing, policy: GuardPolicy) -> Decision | None:
    if not policy.is_background(request):
        return None
    return BlockDraft() if policy.mode == "dry run" else LetThrough("it is a known background request")


def _wrong_write(request: Outgoing, policy: GuardPolicy) -> Decision | None:
    near = [likeness for pattern in policy.due if (likeness := policy.as_write(request, pattern)).goes_there]
    if request.method == SOCKET:  # all other messages of the page go to the same address
        near = [likeness for likeness in near if likeness.is_but_for_values]
    if not near:
        return None
    return BlockWrongWrite(request, min((tuple(likeness.wrong_fields) for likeness in near), key=len))


def _marks(sends: Sends) -> set[object]:
    """The path parts, query items and fields that a request must have to match `sends`."""
    path, _, query = sends.request.partition("?")
    parts = {part for part in enumerate(path.split("/")) if part[1] != "*"}
    return {*parts, *re.findall("[^&]+", query), *sends.wanted()}
