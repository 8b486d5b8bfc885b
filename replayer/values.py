"""Checks a run's values before any browser starts."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.files import written_out
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Parameter, Step, Workflow
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import parts, templates

LONGEST_VALUE, LONGEST_LIST, LARGEST_UPLOAD = 100_000, 10_000, 50_000_000


def parameter_schema(workflow: Workflow) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: _schema_of(parameter) for name, parameter in workflow.parameters.items()},
        "required": [name for name, parameter in workflow.parameters.items() if parameter.default is None],
        "additionalProperties": False,
    }


def _schema_of(parameter: Parameter) -> dict[str, Any]:
    text = {"type": "string", "maxLength": LONGEST_VALUE}
    text |= parameter.model_dump(include={"enum", "pattern"}, exclude_none=True)
    schema = {"type": "array", "items": text, "maxItems": LONGEST_LIST} if parameter.type == "list" else text
    return schema | parameter.model_dump(include={"description", "default"}, exclude_none=True)


def checked_values(workflow: Workflow, params: Mapping[str, object]) -> dict[str, Value]:
    """The values as the run will use them. Whether a file can be read is left to `check_files`."""
    known = workflow.parameters
    for name in params:
        if name in workflow.secrets:
            raise BadInput(f"{name} is a secret, not a parameter. Set WELLWORN_SECRET_{name.upper()}.")
        if name not in known:
            takes = f"It takes {', '.join(known)}." if known else "It takes none."
            raise BadInput(f"{workflow.name} has no parameter {name}.{suggestion(name, known)} {takes}")
    values: dict[str, Any] = {name: known[name].default for name in known if known[name].default is not None}
    values |= {name: _as_text(value) for name, value in params.items()}
    values |= {name: [value] for name, value in values.items() if known[name].type == "list" and isinstance(value, str)}
    if missing := [name for name in known if name not in values]:
        flags = " ".join(f"--param {name}=…" for name in missing)
        raise BadInput(f"{workflow.name} needs a value for {', '.join(missing)}. Add {flags}")
    _validate(workflow, values)
    for name, value in values.items():
        check_unicode(f"The value of {name}", "".join(value))
    for name, parameter in known.items():
        if parameter.type == "file":
            values[name] = str(Path(values[name]).expanduser().absolute())
    for _, text in templates(workflow):
        for slot in template.slots(text):
            if slot.name in values:
                template.convert(slot, values)
    _refuse_blank_keys(workflow, values)
    return values


def check_functions(workflow: Workflow, registered: Iterable[str], *, proofs_only: bool = False) -> None:
    for _, part in parts(workflow):
        name: object = None
        if isinstance(part, Check):
            name = part.backend
        elif isinstance(part, Step) and not proofs_only:
            name = part.call
        if isinstance(name, str) and name not in registered:
            raise BadInput(
                f"{workflow.name} calls the function {name}. Run it from Python, with functions={{{name!r}: …}}."
            )


def _validate(workflow: Workflow, values: dict[str, Any]) -> None:
    schema = parameter_schema(workflow)
    for fault in Draft202012Validator(schema).iter_errors(values):
        given = json.dumps(fault.instance, default=repr, ensure_ascii=False, skipkeys=True)[:100]
        limits = {
            "type": f"it must be {'a list' if fault.validator_value == 'array' else 'a text or a number'}, not {given}",
            "maxLength": f"it is over {LONGEST_VALUE:,} characters",
            "maxItems": f"it has over {LONGEST_LIST:,} items",
        }
        raise BadInput(
            f"The value of {fault.path[0]} cannot be used: {limits.get(str(fault.validator), fault.message[:300])}."
        )


def _as_text(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    if isinstance(value, float | Decimal):
        return written_out(str(value))
    is_plain = isinstance(value, int | Path | date) and not isinstance(value, bool)
    return str(value) if is_plain else value


def check_files(workflow: Workflow, values: Mapping[str, Value]) -> None:
    for name, parameter in workflow.parameters.items():
        if parameter.type == "file":
            _check_file(name, Path(str(values[name])))


def check_unicode(what: str, text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise BadInput(f"{what} is not Unicode text. Give it in UTF-8.") from None


def _check_file(name: str, path: Path) -> None:
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
    except (OSError, ValueError) as error:
        raise BadInput(f"{name} is {path}, which cannot be read: {getattr(error, 'strerror', error)}.") from None
    if size > LARGEST_UPLOAD:
        raise BadInput(f"{name} is over {LARGEST_UPLOAD // 1_000_000} MB, the limit for an upload.")


def _refuse_blank_keys(workflow: Workflow, values: dict[str, Any]) -> None:
    """Every record has an empty text somewhere."""
    for _, part in parts(workflow.steps):
        if not (isinstance(part, Step) and part.target):
            continue
        for name in part.target.names():
            if isinstance(values.get(name), str) and not template.squeeze(values[name]):
                raise BadInput(f"{name} is empty, but `{part}` needs it to find its target. Give it a value.")
