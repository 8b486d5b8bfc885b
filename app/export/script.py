"""A workflow as a standalone Playwright script or pytest test."""

from collections.abc import Iterator

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import BackendFunction, place_of_check
from wellworn.core.workflow.model import Backend, Check, Step, Workflow
from wellworn.core.workflow.step_kinds import CallFunction, kind_of_step
from wellworn.core.workflow.texts import HANDED
from wellworn.core.workflow.walk import parts, templates
from wellworn.export import definitions
from wellworn.export.expressions import literal
from wellworn.export.statements import ScriptWriter, comment
from wellworn.review.sentences import plain_slots

HEADER = """\
# Exported from a wellworn workflow. It keeps the steps, the checks and the proofs, and LOSES:
#   - the guard. A write is sent with no check of its fields, and the browser may send it twice;
#   - keys and the ledger. Running it again does the task again;
#   - the verdict. A failure does not say whether the write was made: look before you run it again;
#   - healing, saved logins, retries, the check of a download, and the masking of secrets in error messages.
# Targets are found by Playwright's rules for roles and names, which differ from wellworn's in rare cases.
"""


def export(workflow: Workflow, *, as_test: bool = False) -> str:
    _refuse_functions(workflow)
    for lack in _beyond_a_script(workflow):
        raise BadInput(f"{workflow.name} has {lack}, which an exported script cannot do. Use `wellworn run`.")
    writer = ScriptWriter(workflow, reserved=definitions.reserved_names())
    run = "\n".join(writer.function())
    start = "\n".join(writer.test() if as_test else writer.main())
    needs = definitions.needed_by(f"{run}\n{start}")
    constants = "\n".join([f"SITE = {literal(workflow.site.rstrip('/'))}", *needs.constants])
    title = comment(f"{workflow.name}: {plain_slots(workflow.task)}")
    # The first two lines of a file may declare its encoding, so the workflow's own words come later.
    top = f"{HEADER}#\n{title}\n\n{needs.imports}\n\n{constants}"
    return "\n\n\n".join([top, run, *needs.functions, start]) + "\n"


def _refuse_functions(workflow: Workflow) -> None:
    for _, part in parts(workflow):
        if name := _function_of(part):
            raise BadInput(
                f"{workflow.name} calls your function {name}, which a script cannot do. Remove the call first."
            )


def _beyond_a_script(workflow: Workflow) -> Iterator[str]:
    if workflow.other_logins:
        yield "a login for another site"
    for name, parameter in workflow.parameters.items():
        if parameter.optional or parameter.type == "boolean":
            yield f"the {'optional' if parameter.optional else 'boolean'} parameter {name}"
    for _, part in parts(workflow):
        if isinstance(part, Step):
            yield from _beyond_in_step(part)
        elif isinstance(part, Backend):
            yield from _beyond_in_proof(part)
    yield from _choices_in(workflow)


def _beyond_in_step(step: Step) -> Iterator[str]:
    keys = {
        "if": step.if_,
        "once_per": step.once_per,
        "fields": step.fields,
        "links": step.links,
        "within": step.within,
        "until": step.until,
        "where": step.where,
        "pieces or a handed address": any(one.pieces or one.request.endswith(HANDED) for one in step.sends),
        "check and with": step.check if step.with_ is not None else None,
    }
    yield from (f"a step with {key}" for key, given in keys.items() if given)


def _beyond_in_proof(backend: Backend) -> Iterator[str]:
    if any(template.needs_an_id(text) for _, text in templates([backend.address, backend.query, backend.body])):
        yield "a proof that asks for a record by its id"
    if backend.body and not backend.body.startswith(("{", "[")):
        yield "a proof that posts a form or XML"


def _choices_in(workflow: Workflow) -> Iterator[str]:
    for _, text in templates(workflow):
        for slot in template.slots(text):
            if slot.conversion.partition(" ")[0] in template.CHOICES:
                yield f"the choice {template.slot(slot.name, slot.conversion)}"


def _function_of(part: object) -> str | None:
    if isinstance(part, Step) and isinstance(kind := kind_of_step(part), CallFunction):
        return kind.function
    if isinstance(part, Check) and isinstance(place := place_of_check(part), BackendFunction):
        return place.name
    return None
