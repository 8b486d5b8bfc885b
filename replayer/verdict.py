"""Turns what happened into a result. The status depends only on the writes."""

from collections.abc import Sequence

from wellworn.core.masking import without_tokens
from wellworn.core.result import Blocked, Branch, Entry, Heal, ProofKind, Result, Write
from wellworn.core.run_errors import Rehearsed, RunStopped
from wellworn.core.workflow.coverage import paths, unproved_values
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.step_kinds import IfPresent, kind_of_step
from wellworn.replayer.page.problems import spelled
from wellworn.replayer.runner import Runner
from wellworn.replayer.session import Session
from wellworn.replayer.writes.state import kind_of_proof

_WEAKEST_FIRST: list[ProofKind] = ["page", "response", "person", "fresh page", "backend"]


def verdict_on(writes: Sequence[Entry], stop: RunStopped | None) -> Result:
    """`stop` is None where the workflow ran to its end."""
    proofs = [write.proof for write in writes if write.proof]
    result = Result(status="succeeded", writes=[Write.model_validate(write.model_dump()) for write in writes])
    result.at_most_once = all(write.at_most_once for write in writes)
    if stop and stop.cause in ("interrupted", "unreachable") and _is_complete(writes):
        stop = None
    if stop:
        result.cause, result.reason, result.matches = stop.cause, stop.message, stop.matches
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


def _is_complete(writes: Sequence[Entry]) -> bool:
    return bool(writes) and writes[-1].ends_task and writes[-1].state == "proved"


def from_ledger(workflow: Workflow, entries: Sequence[Entry], stop: RunStopped | None) -> Result:
    """The result of a run whose browser is gone."""
    result = verdict_on(entries, stop)
    if result.status == "succeeded" and entries:
        result.outputs = {name: value for name, value in entries[-1].values.items() if name in workflow.outputs}
    return result


def result_of(replay: Runner, stop: RunStopped | None) -> Result:
    session, workflow = replay.session, replay.session.workflow
    result = verdict_on(session.log.entries, stop)
    stored = [check for check in workflow.final if check.is_proof]
    if result.proof == "page" and stored and not workflow.writes:
        result.proof = kind_of_proof(stored)
    if result.writes:
        [taken] = paths(workflow, {id(step): side for step, side in session.sides})
        result.unproved = unproved_values(taken, session.values)
    elif result.status == "succeeded" and workflow.writes:
        result.reason = _why_nothing_was_sent(session)
    result.branches = [Branch(line=replay.file.line_of(step), took=side) for step, side in session.sides]
    result.items_done_before = session.items_done_before
    if result.status == "succeeded":
        result.outputs = {name: session.values[name] for name in workflow.outputs if name in session.values}
    result.downloads = list(map(str, session.actions.downloads))
    result.healed = [Heal(was=str(was), now=str(now)) for was, now in dict.fromkeys(session.finder.heals)]
    result.blocked = [
        Blocked(request=str(request), fields=without_tokens(request.fields)) for request in session.guard.blocked[-20:]
    ]
    result.fallback_required = result.cause == "changed"
    if stop and result.status != "succeeded":
        # A failure with no place in the file, such as a rejected login, is reported at the last step that ran.
        place = replay.file.place_of(stop.part) if stop.part else None
        last = next((record.line for record in reversed(replay.records) if record.line), None)
        result.line, result.column = replay.file.position(place) if place else (last, None)
    result.steps = replay.records
    return result


def _why_nothing_was_sent(session: Session) -> str:
    if session.done_already:
        return "Nothing was sent, since the site was in that state already."
    if session.items_done_before:
        return "Nothing was sent, since earlier runs had done the items."
    for step, side in session.sides[-1:]:
        if isinstance(test := kind_of_step(step), IfPresent):
            found = "is there already" if side == "then" else "is not there"
            return f"Nothing was sent, since {spelled(test.target, session.values)} {found}."
    return "Nothing was sent, since these values led to no write."
