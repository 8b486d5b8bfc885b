"""What might get a pass further. Each function only proposes evidence; a new pass decides whether it is accepted."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from urllib.parse import urlsplit

from wellworn.compiler.calls import address_of
from wellworn.compiler.classify.banners import INTERRUPTION
from wellworn.compiler.classify.requests import BLOCKED
from wellworn.compiler.clean.shortcuts import AFTER_LOGIN
from wellworn.compiler.data.lookups import NOT_FOLLOWED
from wellworn.compiler.decisions import Decision
from wellworn.compiler.steps.surroundings import CHECKED, REST_OF_FORM, REST_OF_RECORD
from wellworn.compiler.timeline import RecordedAction
from wellworn.core.page.healing import family
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.run_errors import RunStopped
from wellworn.core.tried import SecondWrite, Sighting, Verdict
from wellworn.core.workflow.field_rules import opened_for
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Value, Values
from wellworn.core.workflow.walk import names_in
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.veil import Veil
from wellworn.engine.tryout.walk import Part, Pass
from wellworn.replayer.writes.decision import GuardPolicy
from wellworn.replayer.writes.unsent import OutdatedForm

MOST_TARGETS = 2
Proposal = list[Sighting]


async def proposals(draft: Draft, failed: Pass, veil: Veil) -> list[Proposal]:
    """Looks at the page on which the pass stopped. The likeliest proposal comes first."""
    assert failed.stop
    move, why = draft.move_of(failed.step), veil.message(failed.stop.message)
    found: list[Proposal] = []
    if move:
        found += await _for_the_page(draft, failed, move, why)
        found += _for_the_write(draft, failed, move, veil, why)
    return found + _for_the_way_there(draft, failed, why)


async def _for_the_page(draft: Draft, failed: Pass, move: RecordedAction, why: str) -> list[Proposal]:
    found: list[Proposal] = []
    if failed.step and failed.part is Part.TARGET:
        found += [proposal async for proposal in _other_targets(draft, failed, failed.step, move, why)]
    found += [[_refuted(one, why)] for one in draft.decisions("untouched", move.order) if _has_failed(one, failed)]
    if failed.part in (Part.BEFORE, Part.AFTER):
        found += [proposal async for proposal in _other_checks(draft, failed, move, why)]
    return found


def _for_the_write(draft: Draft, failed: Pass, move: RecordedAction, veil: Veil, why: str) -> list[Proposal]:
    found: list[Proposal] = []
    if failed.step and failed.part is Part.REQUEST and (second := second_write(failed, failed.step, move, veil)):
        found.append([second])
    if failed.part in (Part.BASELINE, Part.REQUEST):
        found += _without_the_sites_data(draft, move, why)
    if failed.part is Part.BASELINE:
        found += [[_refuted(one, f"with other values: {why}")] for one in draft.decisions("proof", move.order)]
    return found


def _for_the_way_there(draft: Draft, failed: Pass, why: str) -> list[Proposal]:
    assert failed.stop
    found: list[Proposal] = []
    if not failed.session.finder.signing_in and failed.stop.matches is None:
        found += _more_literal(draft, why)
    elif draft.workflow.steps[0].open and len(failed.done) <= 1:
        found += filter(None, [as_recorded(draft, why)])
    # This comes last and only at the start, since opening the login's page may sign out.
    if len(failed.done) <= 1 and (login := as_recorded(draft, why, AFTER_LOGIN)):
        found.append([*as_recorded(draft, why), *login])
    return found


def blocking_what_nobody_asked_for(draft: Draft) -> Proposal:
    """Blocking is never harmful, so this is tried first. If the task needs such a request, it is taken back."""
    evidence = "no click asked for it, and the second session reached the write without it"
    return [one.verdict(BLOCKED, holds=True, evidence=evidence) for one in draft.decisions("request")]


def second_write(made: Pass, step: Step, move: RecordedAction, veil: Veil) -> SecondWrite | None:
    """The request that the guard held at the write, or that came closest to it."""
    held = _held_like_the_write(made, move)
    if not held or len(step.sends) != 1:
        return None
    request, policy = max(held, key=lambda pair: _closeness(pair[0], move))
    request = replace(request, fields=opened_for(request.fields, step.sends[0]))
    values = made.session.values
    wrong = policy.as_write(request, step.sends[0]).wrong_fields
    veil.allow([texts for name, texts in request.fields.items() if name in step.sends[0].fields and name not in wrong])
    veil.allow(values.ids.values())
    return SecondWrite(
        move=move.order,
        method=request.method,
        url=veil.text(request.url),
        fields=veil.fields(request.fields),
        values=_values_used(step, made),
        controls=sorted(map(veil.name, policy.whole.controls.shown | policy.whole.controls.hidden)),
        ids=_ids_sent(request, values.ids),
    )


def _held_like_the_write(made: Pass, move: RecordedAction) -> list[tuple[Outgoing, GuardPolicy]]:
    methods = {address_of(call.request)[0] for call in move.writes}
    held = [(one, policy) for one, policy in made.screen.at_the_write if one.method in methods]
    return [(one, policy) for one, policy in held if policy.resembles_write(one) or not policy.knows(one)]


def _values_used(step: Step, made: Pass) -> dict[str, Value]:
    needed = {*made.sample.values, *names_in(step.sends)}
    return {name: value for name, value in made.session.values.items() if name in needed - {*made.stage.secrets}}


def _ids_sent(request: Outgoing, known: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    return {name: [one for one in ids if one in f"{request.url} {request.fields}"] for name, ids in known.items()}


def _closeness(request: Outgoing, move: RecordedAction) -> tuple[float, int]:
    write = move.writes[0].request
    ours, theirs = (urlsplit(one.url).path.split("/") for one in (request, write))
    return SequenceMatcher(None, ours, theirs).ratio(), len(request.fields.keys() & write.fields.keys())


def _refuted(decision: Decision[object], why: str) -> Verdict:
    return decision.verdict(decision.chosen, holds=False, evidence=why)


def _instead(decision: Decision[object], option: object, why: str) -> Proposal:
    return [_refuted(decision, why), decision.verdict(option, holds=True, evidence="it held in both sessions")]


async def _other_targets(
    draft: Draft, failed: Pass, step: Step, move: RecordedAction, why: str
) -> AsyncIterator[Proposal]:
    decisions = [one for one in draft.decisions("target", move.view.order) if one.chosen == step.target]
    try:
        page = await failed.page_of(step)
    except RunStopped:  # its frame is what is missing
        return
    for decision in decisions[:1]:
        fitting = (one for one in decision.open_options() if _may_replace(one, step, move, page, failed.session.values))
        for _, option in zip(range(MOST_TARGETS), fitting, strict=False):
            yield _instead(decision, option, why)


def _may_replace(option: Target, step: Step, move: RecordedAction, page: Snapshot, values: Values) -> bool:
    """It must follow the same values, and find an element of the same kind. A write's must also say the same."""
    assert step.target and move.node is not None
    if option == step.target or not set(step.target.names()) <= set(option.names()):
        return False
    node = page.find_one(option.split_frame()[0], values)
    if node is None or node.get("role") not in family(move.node.get("role")):
        return False
    if (node.get("type") == "password") != (move.attribute("type") == "password"):
        return False  # a password in another field is shown, and may be logged
    is_same_command = re.sub(r"\d+", "", page.label(node)) == re.sub(r"\d+", "", move.label)
    return is_same_command or not step.irreversible or bool(option.alone().names())


async def _other_checks(draft: Draft, failed: Pass, move: RecordedAction, why: str) -> AsyncIterator[Proposal]:
    assert failed.stop
    for decision in draft.decisions("check", move.order):
        if failed.stop.part not in (decision.chosen or []):
            continue
        for option in decision.open_options():
            if option != decision.chosen and await _holds(failed, option):
                yield _instead(decision, option, why)
                return


async def _holds(failed: Pass, checks: list[Check]) -> bool:
    try:
        await failed.session.finder.verify(checks, patience=0)
    except RunStopped:
        return False
    return True


def _has_failed(untouched: Decision[object], failed: Pass) -> bool:
    """Nobody else is at work in the moment of a pass, so what differs there differs in every run."""
    stop = failed.stop
    if stop is None or untouched.chosen != CHECKED:
        return False
    if isinstance(stop, OutdatedForm):
        return untouched.key.endswith((REST_OF_FORM, REST_OF_RECORD))
    return isinstance(stop.part, Check) and untouched.key.endswith(f" {stop.part.value}")


def _without_the_sites_data(draft: Draft, move: RecordedAction, why: str) -> list[Proposal]:
    """Gives up the proof from data, and then the ids as well, which that proof may need."""
    proofs = [_refuted(one, why) for one in draft.decisions("data proof", move.order) if one.chosen]
    ids = [_refuted(one, why) for one in draft.decisions("id", move.order) if one.chosen != NOT_FOLLOWED]
    return [list(one) for one in (proofs, proofs + ids) if one]


def _more_literal(draft: Draft, why: str) -> list[Proposal]:
    """The fault may lie before the step at which it shows, in something that the person did and the draft does not."""
    needed = f"the task needs it: {why}"
    overlays: list[Proposal] = [
        [_refuted(one, needed)] for one in draft.decisions("overlay") if one.chosen == INTERRUPTION
    ]
    blocked: Proposal = [_refuted(one, needed) for one in draft.decisions("request") if one.chosen == BLOCKED]
    return [*overlays, *filter(None, [as_recorded(draft, why), blocked])]


def as_recorded(draft: Draft, why: str, part: str = "") -> Proposal:
    for decision in draft.decisions("shortcut"):
        *_, recorded = decision.open_options()
        if decision.key == f"shortcut {decision.move} {part}".strip() and recorded is not decision.chosen:
            return _instead(decision, recorded, why)
    return []
