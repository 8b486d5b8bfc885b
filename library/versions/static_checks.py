"""The flaws that the gate finds in a workflow without running it, and in the requests of a run."""

import re
from collections.abc import Iterator, Mapping
from typing import assert_never

from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields
from wellworn.core.workflow.field_rules import readings
from wellworn.core.workflow.left_out import is_blank
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.step_kinds import (
    CallFunction,
    Click,
    Download,
    Drag,
    Fill,
    ForEach,
    Hover,
    IfPresent,
    IfValue,
    Let,
    OpenPage,
    PressKey,
    ReadTable,
    ReadText,
    Select,
    SetChecked,
    SwitchTab,
    Upload,
    WaitUntil,
    kind_of_step,
)
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan, proof_of


def flaws(workflow: Workflow) -> Iterator[str]:
    """The reasons why a successful run of this workflow would prove too little."""
    yield from _unproved_writes(workflow)
    yield from _unused_parameters(workflow)
    for name, parameter in workflow.parameters.items():
        if parameter.doubt:
            yield f"The doubt about {name} is not resolved: {parameter.doubt} Then remove `doubt`."


def _unproved_writes(workflow: Workflow) -> Iterator[str]:
    for write in WritePlan(workflow):
        step = write.step
        if not write.waits_for_final and not any(check.is_proof for check in write.proof):
            has = "only the site's reply as its proof, and a faked write gets a reply too" if step.proof else "no proof"
            yield f"`{step}` has {has}. Add a check of a fresh page or a backend."


def _unused_parameters(workflow: Workflow) -> Iterator[str]:
    steps = [*walk(workflow.steps), *workflow.login_steps]
    if any(step.call for step in steps):
        return  # a function is given every value
    used = names_in([*steps, workflow.final]) | {step.each for step in steps}
    for name in workflow.parameters:
        if name not in used:
            yield f"No step uses {name}, so its field would be left empty. Add the step, or drop the parameter."


def left_out(workflow: Workflow, values: Values, sent: list[Fields]) -> Iterator[str]:
    """A message for each typed value that no write carried and no check covers."""
    if not sent:
        return
    given = {name for name in workflow.parameters if not is_blank(values.get(name, ""))}
    in_doubt = given - _vouched_for(workflow)
    checked = names_in([step.before for step in workflow.writes])
    texts = _texts_in(sent)
    for step in walk(workflow.steps):
        for slot in template.slots(_typed_text(step)):
            if slot.name not in in_doubt or any(_bare(template.convert(slot, values)) in text for text in texts):
                continue
            # A page may reformat a value before it sends it, so a check just before the write counts too.
            if slot.name not in checked or any(_is_empty(fields, workflow, step, slot.name) for fields in sent):
                yield f"{slot.name} was typed into {step.fill}, but no write carried it: the field was left empty."


def _vouched_for(workflow: Workflow) -> set[str]:
    """The names whose loss a guard, a proof, a target or an address check would notice."""
    steps = list(walk(workflow.steps))
    vouched = names_in([part for step in workflow.writes for part in (step.sends, proof_of(workflow, step))])
    vouched |= {name for step in steps if step.target for name in step.target.names()}
    vouched |= names_in([check.url for step in steps for check in step.after])
    return vouched


def _texts_in(sent: list[Fields]) -> list[str]:
    return [_bare(form) for fields in sent for given in fields.values() for text in given for form in readings(text)]


def _typed_text(step: Step) -> str:
    match kind := kind_of_step(step):
        case Fill(text=text):
            return text
        case Select() | Upload():
            return ""  # a request carries an option's id or a file's bytes, and not the text that names them
        case OpenPage() | Click() | Hover() | SetChecked() | Download() | Drag() | PressKey() | SwitchTab():
            return ""
        case ReadText() | ReadTable() | WaitUntil() | ForEach() | IfPresent() | IfValue() | CallFunction() | Let():
            return ""
        case _:
            assert_never(kind)


def _is_empty(fields: Mapping[str, list[str]], workflow: Workflow, fill: Step, name: str) -> bool:
    known = workflow.fingerprints.get(str(fill.target))
    return any(key in fields and not any(fields[key]) for key in (name, known and known.name) if key)


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()
