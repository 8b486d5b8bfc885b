"""What the gate can hold against a workflow without running it, and against the requests of a run."""

import re
from collections.abc import Iterator, Mapping

from wellworn.core.workflow import template
from wellworn.core.workflow.compare import names_in
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.request import Fields, readings
from wellworn.core.workflow.template import Values


def flaws(workflow: Workflow) -> Iterator[str]:
    """Whatever would make its run pass for nothing."""
    for step in workflow.writes:
        if workflow.waits_for_final(step):
            continue
        if not any(check.is_proof for check in workflow.proof_of(step)):
            has = "only the site's reply for a proof, which a faked write gets too" if step.proof else "no proof"
            yield f"`{step}` has {has}. Add a check of a fresh page or a backend."
    steps = [*walk(workflow.steps), *(workflow.login.steps if workflow.login else [])]
    if any(step.call for step in steps):
        return  # a function is given every value
    used = names_in([*steps, workflow.final]) | {step.each for step in steps}
    for name in workflow.parameters:
        if name not in used:
            yield f"No step uses {name}, so its field would be left empty. Add the step, or drop the parameter."


def left_out(workflow: Workflow, values: Values, sent: list[Fields]) -> Iterator[str]:
    """Values that were typed, and that neither a write carried nor a check vouches for."""
    steps = list(walk(workflow.steps))
    vouched = names_in([part for step in workflow.writes for part in (step.sends, workflow.proof_of(step))])
    vouched |= {name for step in steps if step.target for name in step.target.names()}
    vouched |= names_in([check.url for step in steps for check in step.after])
    checked = names_in([step.before for step in workflow.writes])
    texts = [_bare(form) for fields in sent for given in fields.values() for text in given for form in readings(text)]
    for step in steps if sent else ():
        for slot in template.slots(str(step.with_)) if step.fill else ():
            if slot.name in vouched or slot.name not in workflow.parameters:
                continue
            if any(_bare(template.convert(slot, values)) in text for text in texts):
                continue
            # A page may respell a value before it sends it, so a check just before the write counts too.
            if slot.name not in checked or any(_is_empty(fields, workflow, step, slot.name) for fields in sent):
                yield f"{slot.name} was typed into {step.fill}, but no write carried it: the field was left empty."


def _is_empty(fields: Mapping[str, list[str]], workflow: Workflow, fill: Step, name: str) -> bool:
    known = workflow.fingerprints.get(str(fill.target))
    return any(key in fields and not any(fields[key]) for key in (name, known and known.name) if key)


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()
