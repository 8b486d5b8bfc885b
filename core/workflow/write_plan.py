"""A workflow's writes, each with an id and its own proof. No other code derives these from a write's position."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.core.workflow.check_kinds import is_of_a_new_record
from wellworn.core.workflow.model import Check, Step, Workflow, walk
from wellworn.core.workflow.walk import slot_names


@dataclass(frozen=True)
class PlannedWrite:
    id: str  # what it sends, so the id stays when other steps are added, moved or healed
    step: Step
    proof: list[Check]  # must hold before the workflow goes on
    proof_of_earlier_rounds: list[Check]  # inside `each`, for all rounds but the last
    proves_final: bool  # its proof includes the `final` checks
    waits_for_final: bool  # only the `final` checks can prove it
    is_last_step: bool

    def proof_in(self, *, is_last_round: bool) -> list[Check]:
        return self.proof if is_last_round else self.proof_of_earlier_rounds


class WritePlan:
    def __init__(self, workflow: Workflow) -> None:
        self._writes = list(_planned(workflow))

    def __iter__(self) -> Iterator[PlannedWrite]:
        return iter(self._writes)

    def __len__(self) -> int:
        return len(self._writes)

    def of_step(self, step: Step) -> PlannedWrite:
        return next(write for write in self._writes if write.step is step)

    def named(self, name: str | int | None) -> PlannedWrite | None:
        """The write with this id. A ledger entry of format 1 gives the write's position instead."""
        for place, write in enumerate(self._writes):
            if name in (write.id, place):
                return write
        return None

    def unproved(self) -> list[Step]:
        """The writes that name no proof, and have none from `final`."""
        return [write.step for write in self._writes if not (write.step.proof or write.proof)]


def proof_of(workflow: Workflow, step: Step) -> list[Check]:
    return WritePlan(workflow).of_step(step).proof


def _planned(workflow: Workflow) -> Iterator[PlannedWrite]:
    final = [check for check in workflow.final if check.is_proof]
    last_writes, last_steps = set(map(id, _last_writes(workflow.steps))), set(map(id, _last_steps(workflow.steps)))
    can_wait = bool(final or workflow.branches)  # in a branch, the last write's own proof replaces `final`
    for name, step in _with_ids(workflow.writes):
        own = step.proof if isinstance(step.proof, list) else []
        from_final = final if id(step) in last_writes else []
        yield PlannedWrite(
            id=name,
            step=step,
            proof=[*own, *from_final],
            proof_of_earlier_rounds=[*own, *_for_every_round(from_final, workflow)],
            proves_final=id(step) in last_writes,
            waits_for_final=(can_wait and step.proof == "final") or bool(from_final and step.proof is None),
            is_last_step=id(step) in last_steps,
        )


def _with_ids(writes: list[Step]) -> Iterator[tuple[str, Step]]:
    seen: Counter[str] = Counter()
    for step in writes:
        name = " and ".join(sends.request for sends in step.sends) or step.irreversible or ""
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})", step


def _last_writes(steps: list[Step]) -> list[Step]:
    """The writes after which no run makes another. Each side of a branch may have one."""
    for step in reversed(steps):
        if step.irreversible:
            return [step]
        if inner := [write for block in step.blocks.values() for write in _last_writes(block)]:
            return inner
    return []


def _last_steps(steps: list[Step]) -> list[Step]:
    if not steps:
        return []
    return [last for block in steps[-1].blocks.values() for last in _last_steps(block)] or steps[-1:]


def _for_every_round(final: list[Check], workflow: Workflow) -> list[Check]:
    learnt_in_loops = {step.as_ for loop in walk(workflow.steps) if loop.each for step in walk([loop]) if step.as_}
    return [check for check in final if _is_for_every_round(check, learnt_in_loops)]


def _is_for_every_round(check: Check, learnt_in_loops: set[str]) -> bool:
    """Whether a final check runs in every round: it names the item or counts a change. Others wait for the last."""
    if is_of_a_new_record(check):
        return True
    return any(name.partition(".")[0] in learnt_in_loops for name in slot_names(check))
