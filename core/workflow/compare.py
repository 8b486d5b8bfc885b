"""Finds how a workflow is weaker than an earlier version of it.

The comparison is by meaning: renamed targets and added steps or checks weaken nothing. It is cautious: a proof or
a write is reported unless it is clearly as strict as before, even though it may be as good.
"""

from collections.abc import Iterator
from itertools import dropwhile
from typing import assert_never

from wellworn.core.workflow.check_kinds import AtAddress, Condition, Counted, HasValue, Shows, conditions_of
from wellworn.core.workflow.compare_guards import label_of, looser_guard, other_occasions
from wellworn.core.workflow.implication import address_within, implies
from wellworn.core.workflow.model import Check, Sends, Step, Workflow, walk
from wellworn.core.workflow.origins import origins_of
from wellworn.core.workflow.renaming import with_names_of
from wellworn.core.workflow.same_write import is_same_step
from wellworn.core.workflow.step_kinds import Texts
from wellworn.core.workflow.walk import names_in, parts, templates
from wellworn.core.workflow.write_plan import proof_of


def weakenings(old: Workflow, new: Workflow) -> list[str]:
    """One sentence for each thing that got weaker, the most serious first."""
    old = with_names_of(new, old)
    return list(
        dict.fromkeys([*breaches(old, new), *_page_checks(old, new), *_untouched(old, new), *_optional_steps(old, new)])
    )


def breaches(old: Workflow, new: Workflow) -> list[str]:
    """The weakenings that could allow a wrong write or a false success. Other checks change in any redesign."""
    old = with_names_of(new, old)
    found = (
        _writes,
        _possible_writes,
        _final,
        _origins,
        _namesakes,
        _let_through,
        _secrets,
        _parameters,
        _constants,
        _outputs,
        _downloads,
    )
    return list(dict.fromkeys(sentence for find in found for sentence in find(old, new)))


def _writes(old: Workflow, new: Workflow) -> Iterator[str]:
    left = list(old.writes)
    for write in new.writes:
        index = next((index for index, was in enumerate(left) if is_same_step(was, write)), None)
        if index is None:
            yield f"A write was added: {label_of(write)}."
            continue
        was = left.pop(index)
        yield from other_occasions(old, was, new, write)
        yield from _proof(old, was, new, write)
        yield from looser_guard(was, write)
    for was in left:
        yield f"A write was dropped, and its proof with it: {label_of(was)}."


def _proof(old: Workflow, was: Step, new: Workflow, write: Step) -> Iterator[str]:
    before, now = proof_of(old, was), proof_of(new, write)
    if before and not now:
        yield f"The proof of {label_of(write)} was dropped."
    elif write.proof in ("response", "final") and was.proof != write.proof and not now:
        yield f"{label_of(write)} now passes on `proof: {write.proof}`."
    else:
        yield from _lost(before, now, f"The proof of {label_of(write)}")


def _possible_writes(old: Workflow, new: Workflow) -> Iterator[str]:
    was, now = (sum(bool(step.may_write) for step in walk(workflow.steps)) for workflow in (old, new))
    if now < was:
        yield "A step that may write is no longer marked as such."


def _final(old: Workflow, new: Workflow) -> Iterator[str]:
    if not old.writes:  # otherwise these are the last write's proof
        yield from _lost([check for check in old.final if check.is_proof], new.final, "The final proof")


def _lost(old: list[Check], new: list[Check], subject: str) -> Iterator[str]:
    for check in old:
        if any(implies(other, check) for other in new):
            continue
        if rest := " and ".join(spelled(other) for other in new if other not in old):
            yield f"{subject} was loosened or changed: {spelled(check)} is now {rest}."
        else:
            yield f"{subject} lost {spelled(check)}."


def spelled(check: Check) -> str:
    said = [f"{'.'.join(k for k in place if isinstance(k, str))}: {text}" for place, text in templates(check)]
    return f"`{', '.join(said)}`"


def _origins(old: Workflow, new: Workflow) -> Iterator[str]:
    for added in sorted(origins_of(new) - origins_of(old)):
        yield f"The origins were widened: it now reaches {added}."


def _let_through(old: Workflow, new: Workflow) -> Iterator[str]:
    # A dry run sends reads and blocks background requests, so a read may become background but not the reverse.
    added = [now for now in new.reads if not _is_among(now, old.reads)]
    added += [now for now in new.background if not _is_among(now, [*old.reads, *old.background])]
    for now in added:
        yield f"More requests are let through unchecked: {now.request}."
    if _login_actions(new) > _login_actions(old):
        yield "More requests are let through unchecked: the login, where the guard is open, has more steps."
    for name in sorted(_functions(new) - _functions(old)):
        yield f"It now calls the function {name}."


def _is_among(now: Sends, known: list[Sends]) -> bool:
    def is_within(was: Sends) -> bool:
        has_its_fields = all(name in now.fields and set(now.texts(name)) <= set(was.texts(name)) for name in was.fields)
        return has_its_fields and address_within(now.request, was.request)

    return any(map(is_within, known))


def _functions(workflow: Workflow) -> set[str]:
    return {step.call for step in _steps(workflow) if step.call}


def _login_actions(workflow: Workflow) -> int:
    """Filling in the first form, as with a list of companies, comes before anybody is signed in."""
    steps = dropwhile(lambda step: step.action in ("fill", "select", "check", "uncheck"), walk(workflow.login_steps))
    return sum(not step.fill for step in steps)


def _steps(workflow: Workflow) -> list[Step]:
    return [part for _, part in parts(workflow) if isinstance(part, Step)]


def _secrets(old: Workflow, new: Workflow) -> Iterator[str]:
    for name in new.secrets:
        if name not in old.secrets:
            yield f"It now uses the secret {name}."
        elif name in names_in([new.steps, new.final]) - names_in([old.steps, old.final]):
            yield f"The secret {name} is now used outside the login."


def _parameters(old: Workflow, new: Workflow) -> Iterator[str]:
    for name, was in old.parameters.items():
        if (now := new.parameters.get(name)) is None:
            continue
        if was.enum and not (now.enum and set(now.enum) <= set(was.enum)):
            yield f"{name} now takes other values than {', '.join(was.enum)}."
        if was.pattern and now.pattern != was.pattern:
            yield f"{name} no longer has to match {was.pattern}."
        if now.optional and not was.optional:
            yield f"{name} may now be left out."
        elif now.default not in (None, was.default):
            yield f"{name} now defaults to {now.default!r}."


def _constants(old: Workflow, new: Workflow) -> Iterator[str]:
    """Changed constants. The guard and the proof compare with these, so a different text is a different write."""
    for name in sorted({step.as_ or "" for step in _steps(old) + _steps(new) if step.let is not None}):
        was = _sources(old, name)
        if was != _sources(new, name) and name in names_in([old.writes, old.final]):
            yield f"{name} no longer stands for {was[0] if was else 'the value that was given'!r}."


def _sources(workflow: Workflow, name: str) -> list[Texts | None]:
    """The target or the text of each step that gives this name a value."""
    return [step.read or step.let for step in _steps(workflow) if step.as_ == name]


def _outputs(old: Workflow, new: Workflow) -> Iterator[str]:
    for name in old.outputs:
        if name not in new.outputs:
            yield f"The output {name} was dropped."
    reads = {step.as_: step for step in walk(new.steps) if step.read}
    for was in walk(old.steps):
        if was.read and (now := reads.get(was.as_)) and _may_stop_short(was, now):
            yield f"A short read of {was.as_} would no longer be noticed."


def _namesakes(old: Workflow, new: Workflow) -> Iterator[str]:
    for name in sorted(_sought_on_one_page(new) - _sought_on_one_page(old)):
        yield f"A step no longer looks for {name} on further pages."


def _sought_on_one_page(workflow: Workflow) -> set[str]:
    picks = [step for step in walk(workflow.steps) if step.pages and not (step.reads_a_list or step.if_)]
    return {name for step in picks if step.target for name in step.target.names()}


def _downloads(old: Workflow, new: Workflow) -> Iterator[str]:
    kept = {step.file_type for step in walk(new.steps)}
    for was in walk(old.steps):
        if was.file_type not in (None, "any", *kept):
            yield f"A download no longer has to be a .{was.file_type} file."


def _may_stop_short(was: Step, now: Step) -> bool:
    return bool((was.total and not now.total) or (was.next and not now.next) or (now.pages and not was.pages))


def _page_checks(old: Workflow, new: Workflow) -> Iterator[str]:
    """The checks that were dropped. One that was replaced by the same check of a renamed target does not count."""
    before = _live_checks(old)
    left = _live_checks(new)
    added = [check for check in left if check not in before]
    for check in before:
        if kept := _successor(check, left, added):
            left.remove(kept)
        else:
            yield f"A check was dropped: {spelled(check)}."


def _untouched(old: Workflow, new: Workflow) -> Iterator[str]:
    """A field may be renamed, but its value must still be asked for."""
    left = [text for step in walk(new.steps) for text in step.untouched.values()]
    for field, text in (pair for step in walk(old.steps) for pair in step.untouched.items()):
        if text in left:
            left.remove(text)
        else:
            yield f"{field} no longer has to hold {text!r}."
    if old.login and old.login.inside and not (new.login and new.login.inside):
        yield "It no longer checks that somebody is signed in."


def _successor(check: Check, candidates: list[Check], added: list[Check]) -> Check | None:
    if check in candidates:
        return check
    for other in candidates:
        if implies(other, check) or (other in added and _gist(other) == _gist(check)):
            return other
    return None


def _optional_steps(old: Workflow, new: Workflow) -> Iterator[str]:
    needed = {str(step) for step in walk(old.steps) if not step.optional}
    needed -= {str(step) for step in walk(old.steps) if step.optional}
    for step in walk(new.steps):
        if step.optional and str(step) in needed:
            yield f"`{step}` is now optional."


def _live_checks(workflow: Workflow) -> list[Check]:
    around = [check for step in walk(workflow.steps) for check in (*step.before, *step.after)]
    return [check for check in (*around, *workflow.final) if not check.is_proof]


def _gist(check: Check) -> object:
    """The meaning of a check, without its targets and its address."""
    return [_gist_of(condition) for condition in conditions_of(check)], names_in(check)


def _gist_of(condition: Condition) -> object:
    match condition:
        case AtAddress() | Shows():
            return type(condition)
        case HasValue(equals=equals):
            return HasValue, equals
        case Counted(count=count, has=has):
            return Counted, count, sorted(has.values())
        case _:
            assert_never(condition)
