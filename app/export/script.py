"""A workflow as a standalone Playwright script or pytest test."""

import ast
import inspect
import itertools
import re
from collections.abc import Iterator

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import BackendFunction, place_of_check
from wellworn.core.workflow.model import Check, Step, Workflow
from wellworn.core.workflow.step_kinds import CallFunction, kind_of_step
from wellworn.core.workflow.walk import parts, templates
from wellworn.export import helpers
from wellworn.export.expressions import literal
from wellworn.export.statements import ScriptWriter, comment
from wellworn.review.sentences import plain_slots

HEADER = """\
# Exported from a wellworn workflow. It keeps the steps, the checks and the proofs, and LOSES:
#   - the guard. A write leaves before its fields are checked, and the browser may send it twice;
#   - keys and the ledger. Running it again does the task again;
#   - the verdict. A failure does not say whether the write was made: look before you run it again;
#   - healing, saved logins, retries, the check of a download, and the masking of secrets in error messages.
# Targets are found by Playwright's rules for roles and names, which differ from wellworn's in rare cases.
"""
_IMPORTS = {
    **{name: name for name in ("argparse", "json", "os", "pytest", "re", "shutil", "time")},
    **dict.fromkeys(("Callable", "Iterator"), "collections.abc"),
    **dict.fromkeys(("contextmanager", "suppress"), "contextlib"),
    "datetime": "datetime",
    "Any": "typing",
    **dict.fromkeys(("parse_qsl", "quote", "unquote", "urlsplit"), "urllib.parse"),
    **dict.fromkeys(
        ("Dialog", "Locator", "Page", "PlaywrightTimeout", "Request", "expect", "sync_playwright"),
        "playwright.sync_api",
    ),
}
_HELPERS = {
    name: re.sub(r"  # (noqa|fmt).*", "", inspect.getsource(function))
    for name, function in vars(helpers).items()
    if inspect.isfunction(function) and function.__module__ == helpers.__name__
}


def export(workflow: Workflow, *, as_test: bool = False) -> str:
    _refuse_functions(workflow)
    for lack in _beyond_a_script(workflow):
        raise BadInput(f"{workflow.name} has {lack}, which an exported script cannot do. Use `wellworn run`.")
    writer = ScriptWriter(workflow, reserved=[*_HELPERS, *_IMPORTS])
    run = "\n".join(writer.function())
    start = "\n".join(writer.test() if as_test else writer.main())
    needed = _helpers_for(f"{run}\n{start}")
    blocks = [run, *(_HELPERS[name].rstrip() for name in needed), start]
    used = _names_in("\n".join(blocks))
    constants = f"SITE = {literal(workflow.site.rstrip('/'))}"
    if "Wanted" in used:
        constants += "\nWanted = str | re.Pattern[str]"
    title = comment(f"{workflow.name}: {plain_slots(workflow.task)}")
    # The first two lines of a file may declare its encoding, so the workflow's own words come later.
    top = f"{HEADER}#\n{title}\n\n{_imports(used | _names_in(constants))}\n\n{constants}"
    return "\n\n\n".join([top, *blocks]) + "\n"


def _refuse_functions(workflow: Workflow) -> None:
    for _, part in parts(workflow):
        if name := _function_of(part):
            raise BadInput(f"{workflow.name} calls your function {name}, which a script cannot. Take it out first.")


def _beyond_a_script(workflow: Workflow) -> Iterator[str]:
    if workflow.other_logins:
        yield "a login for a further site"
    for name, parameter in workflow.parameters.items():
        if parameter.optional or parameter.type == "boolean":
            yield f"the {'optional' if parameter.optional else 'boolean'} parameter {name}"
    for _, part in parts(workflow):
        if isinstance(part, Step):
            keys = {"if": part.if_, "once_per": part.once_per, "fields": part.fields, "links": part.links}
            keys["check and with"] = part.check if part.with_ is not None else None
            yield from (f"a step with {key}" for key, given in keys.items() if given)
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


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _helpers_for(code: str) -> list[str]:
    needed: set[str] = set()
    while more := _names_in("\n".join([code, *(_HELPERS[name] for name in needed)])) & _HELPERS.keys() - needed:
        needed |= more
    return [name for name in _HELPERS if name in needed]


def _imports(used: set[str]) -> str:
    lines = []
    for module, group in itertools.groupby((name for name in _IMPORTS if name in used), _IMPORTS.get):
        names = ", ".join(group).replace("PlaywrightTimeout", "TimeoutError as PlaywrightTimeout")
        is_whole = names == module and module != "datetime"
        if module == "playwright.sync_api":
            lines.append("")
        lines.append(f"import {module}" if is_whole else f"from {module} import {names}")
    return "\n".join(lines)
