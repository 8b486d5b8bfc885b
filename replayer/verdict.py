"""Turns what happened into a result. The status follows from the writes alone."""

from collections.abc import Sequence

from wellworn.core.browser.proofs import kind_of
from wellworn.core.browser.stop import Rehearsed, Stop
from wellworn.core.formats.result import Blocked, Heal, ProofKind, Result, Write

from .replay import Replay

_WEAKEST_FIRST: list[ProofKind] = ["page", "response", "person", "fresh page", "backend"]


def judge(writes: Sequence[Write], stop: Stop | None) -> Result:
    """`stop` is None where the workflow ran to its end."""
    proofs = [write.proof for write in writes if write.proof]
    result = Result(status="succeeded", writes=[Write.model_validate(write.model_dump()) for write in writes])
    if stop:
        result.cause, result.reason = stop.cause, stop.message
    if any(write.state == "sent" for write in writes):
        result.status, result.cause = "uncertain", "unproved"
        result.reason = result.reason or "The write was sent, but the workflow has no proof of it."
    elif isinstance(stop, Rehearsed):
        result.status, result.cause = "rehearsed", None
    elif stop:
        result.status = "partial" if proofs else "failed"
        result.retryable = stop.retryable and not proofs
    else:
        result.proof = min(proofs, key=_WEAKEST_FIRST.index, default="page")
    return result


def result_of(replay: Replay, stop: Stop | None) -> Result:
    session, workflow = replay.session, replay.session.workflow
    result = judge(session.writer.entries, stop)
    if result.proof == "page" and (stored := [check for check in workflow.final if check.is_proof]):
        result.proof = kind_of(stored)
    if result.status == "succeeded":
        result.outputs = {name: session.values[name] for name in workflow.outputs if name in session.values}
    result.downloads = list(map(str, session.hands.downloads))
    result.healed = [Heal(was=str(was), now=str(now)) for was, now in dict.fromkeys(session.finder.heals)]
    result.blocked = [Blocked(request=str(request), fields=request.fields) for request in session.guard.blocked[-20:]]
    result.at_most_once = session.guard.at_most_once
    result.fallback_required = result.cause == "changed"
    result.line = replay.file.line_of(stop.part) if stop and stop.part else None
    result.steps = replay.records
    return result
