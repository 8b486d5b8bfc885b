"""How far a proof that was corrected after a run can settle that run.

The ledger's baseline belongs to the old proof. A new check that finds a record cannot tell whether the run made it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from wellworn.core.errors import BadInput
from wellworn.core.result import Entry
from wellworn.core.workflow.check_kinds import count_of
from wellworn.core.workflow.model import Backend, Check, Workflow
from wellworn.core.workflow.template import squeeze
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.core.workflow.write_plan import PlannedWrite, WritePlan
from wellworn.library.runs.history import Run, Runs

_BY_HAND = "Look at the site, and settle it with --done or --not-done"
_MAY_BE_OLDER = (
    "the record that the corrected proof finds may be an older one, since nothing was counted with it before the "
    "write. If the site had no such record before the run, add --new"
)
_NEVER_SEEN = f"the corrected proof finds no record, and was never seen to find this one. {_BY_HAND}"
_WEAKER = f"the corrected proof holds only with fewer values than the old one checked. {_BY_HAND}"


def check_settling(*, is_done: bool | None, has_workflow: bool, is_new: bool) -> None:
    if has_workflow and is_done is not None:
        raise BadInput("--done and --not-done read no proof, so --workflow has no effect. Give one or the other.")
    if is_new and not has_workflow:
        raise BadInput("--new goes with --workflow, which names the corrected workflow.")


@dataclass(frozen=True)
class Correction:
    workflow: Workflow
    is_new: bool = False  # a person says that the site had no such record before the run

    def applied_to(self, ran: WorkflowFile) -> WorkflowFile:
        """The corrected workflow with the run's site and login, since another account's list would prove a removal."""
        old, new = ran.workflow, self.workflow
        if new.name != old.name:
            raise BadInput(f"The run was of {old.name}, and this workflow is {new.name}. Give the same workflow.")
        kept = {name: getattr(old, name) for name in ("site", "login", "other_logins", "parameters")}
        secrets = list(dict.fromkeys([*old.secrets, *new.secrets]))
        return replace(ran, workflow=new.model_copy(update=kept | {"secrets": secrets}))

    def checks_for(self, write: PlannedWrite, entry: Entry, run: Run) -> list[Check]:
        corrected = WritePlan(self.workflow).named(write.id)
        if corrected is None:
            raise BadInput(f"The corrected workflow no longer has the write {write.id}. {_BY_HAND}.")
        checks = [check for check in corrected.proof_in(is_last_round=entry.is_last_round) if check.is_proof]
        if not checks:
            raise BadInput(f"The corrected workflow has no proof of {write.id}. {_BY_HAND}.")
        kept = {name.partition(".")[0] for name in (*run.params, *entry.values, *self.workflow.secrets)}
        if unknown := sorted(names_in(checks) - kept):
            raise BadInput(f"The corrected proof needs {unknown[0]}, which the run did not keep. {_BY_HAND}.")
        return checks


@dataclass(frozen=True)
class Reading:
    """How to read a corrected proof, and what follows if it holds."""

    baseline: list[int | None]
    doubt: str | None  # why it settles nothing even then
    rests_on_a_person: bool = False


def reading_of(old: list[Check], new: list[Check], entry: Entry, *, is_new: bool) -> Reading:
    """A check that counts what an old check counted keeps its baseline. Any other is read as if it had found none."""
    known = list(zip(map(_counted, old), entry.baseline or [None] * len(old), strict=True))
    baseline: list[int | None] = []
    kept, uncounted = [], []
    for check in new:
        before = [count for counted, count in known if counted == _counted(check)]
        if not _tells_a_change(check):
            baseline.append(None)
        elif before and (before[0] is not None or check.created):
            baseline.append(before[0])
            kept.append(check)
        else:
            baseline.append(0 if check.listed or not check.created else None)
            uncounted.append(check)
    if any(count_of(check) == "none" for check in uncounted):
        return Reading(baseline, _NEVER_SEEN)
    if uncounted:
        return Reading(baseline, _doubt_of_age(uncounted, is_new), rests_on_a_person=True)
    return Reading(baseline, None if kept else _doubt_of_state(old, new))


def lookalike(runs: Runs, run: Run, checks: list[Check]) -> str | None:
    """Another run whose write these checks would count too. The ledger's claims tell that only for equal proofs."""
    counting = [check for check in checks if _tells_a_change(check)]
    for other in _with_the_same_values(runs, run, counting):
        return f"the record that the corrected proof finds may be that of run {other.id}. {_BY_HAND}"
    return None


def later_lookalike(runs: Runs, run: Run, entry: Entry, checks: list[Check]) -> str | None:
    """A later run that added such a record under an edited or repaired proof, and so under another claim."""
    counting = [check for check in checks if count_of(check) in ("one_more", "more")]
    for other in _with_the_same_values(runs, run, counting):
        is_later = other.started >= run.started and other.digest != run.digest
        if is_later and entry.claim not in {one.claim for one in runs.entries(other.id)}:
            return f"the record that its proof finds may be that of run {other.id}. {_BY_HAND}"
    return None


def _with_the_same_values(runs: Runs, run: Run, checks: list[Check]) -> Iterator[Run]:
    """The other runs that wrote, and that one of the checks cannot tell from this run."""
    counted = [names_in(check) & run.params.keys() for check in checks]

    def is_alike(other: Run, names: set[str]) -> bool:
        renamed = [value for name, value in other.params.items() if name not in run.params]
        for name in names:
            # A value that the other run lacks may have another name there, or be fixed in its workflow.
            given = [other.params[name]] if name in other.params else renamed or [run.params[name]]
            if _plain(run.params[name]) not in list(map(_plain, given)):
                return False
        return True

    others = (other for other in runs.that_wrote(run.workflow, run.site) if other.id != run.id) if counted else ()
    return (other for other in others if any(is_alike(other, names) for names in counted))


def _doubt_of_age(uncounted: list[Check], is_new: bool) -> str | None:
    if not all(map(names_in, uncounted)):
        return f"the corrected proof names none of the run's values, so it fits any record. {_BY_HAND}"
    return None if is_new else _MAY_BE_OLDER


def _doubt_of_state(old: list[Check], new: list[Check]) -> str | None:
    """Checks of a state are enough only for a write that such checks proved before: an edit."""
    stored = [check for check in old if check.is_proof]
    if not stored or any(map(_tells_a_change, stored)):
        return f"what the corrected proof finds may have been so before the write. {_BY_HAND}"
    return _WEAKER if names_in(stored) - names_in(new) or _conditions(new) < _conditions(stored) else None


def _tells_a_change(check: Check) -> bool:
    return check.is_proof and (bool(check.created) or count_of(check) in ("one_more", "more", "none"))


def _counted(check: Check) -> object:
    """What the check's baseline depends on."""
    return (check.created, check.listed) if check.created else check


def _conditions(checks: list[Check]) -> int:
    in_data = [check.backend for check in checks if isinstance(check.backend, Backend)]
    on_pages = sum(len(check.has) + len(check.shows) + bool(check.value) + bool(check.count) for check in checks)
    return on_pages + sum(1 + len(backend.has) for backend in in_data)


def _plain(value: object) -> str:
    return squeeze(str(value)).casefold()
