"""A workflow's write, its record and its proof, in a sentence each. Slots are left in."""

from collections.abc import Iterator
from itertools import takewhile

from wellworn.core.workflow import template
from wellworn.core.workflow.coverage import unproved_values
from wellworn.core.workflow.model import Backend, Check, Step, Workflow, walk
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import proof_of
from wellworn.review.sentences import action_sentence, proof_sentences
from wellworn.review.values import Value


def effects_of(workflow: Workflow, values: list[Value], keys: set[str]) -> Iterator[tuple[str, str]]:
    """Each sentence with its title. `keys` are the values that pick a record."""
    if not workflow.writes:
        yield "Write", "None. A run blocks every request that could change the site."
    for write in workflow.writes:
        yield "Write", _write(workflow, write)
        yield "Record", _record(workflow, write, values, keys)
        yield "Proof", capitalised("; and ".join(proof_sentences(workflow, write))) + "."
    if unproved := unproved_values(workflow):
        yield "Unproved", f"No recorded page showed {_slots(unproved)} after the write, so no run checks it there."


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def _write(workflow: Workflow, write: Step) -> str:
    action = capitalised(action_sentence(write))
    if not write.sends:
        return f"{action}. No request is named, so it is not guarded."
    carried = [name for name in (*workflow.parameters, *workflow.secrets) if name in names_in(write.sends)]
    requests = _listed([sends.request for sends in write.sends])
    return f"{action}, which sends {requests} once" + (f", with {_slots(carried)}." if carried else ".")


def _record(workflow: Workflow, write: Step, values: list[Value], keys: set[str]) -> str:
    if loop := _loop_around(write, workflow):
        return f"Each item of {template.slot(loop.each or '')}."
    way = list(takewhile(lambda step: step is not write, walk(workflow.steps)))
    if picking := [name for name in workflow.parameters if name in keys & names_in([way, str(write.target)])]:
        return f"The one with {_slots(picking)}."
    if fixed := _constant_keys(values, way):
        return f"Always “{template.escape(fixed[-1].shown)}”. To choose another in each run, make it a parameter."
    if any(map(_looks_for_a_new_record, proof_of(workflow, write))):
        return "A new one, which the run makes."
    return "No value chooses it, so it is whichever these steps lead to."


def _loop_around(write: Step, workflow: Workflow) -> Step | None:
    return next((step for step in walk(workflow.steps) if step.each and write in walk(step.steps)), None)


def _constant_keys(values: list[Value], way: list[Step]) -> list[Value]:
    """The constants that name a record on the way to a write."""
    writes = sum(bool(step.irreversible) for step in way)
    return [one for one in values if one.writes_before <= writes and one.names_the_record and one.role == "constant"]


def _looks_for_a_new_record(check: Check) -> bool:
    return bool(check.created or check.one_more or (isinstance(check.backend, Backend) and check.backend.one_more))


def _slots(names: list[str]) -> str:
    return _listed([template.slot(name) for name in names])


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
