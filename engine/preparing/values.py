"""Checks a run's values before any browser starts."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.files import written_out
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import as_text, truth
from wellworn.core.workflow.left_out import due_check, is_blank, is_skipped, left_out
from wellworn.core.workflow.model import Check, Parameter, Step, Workflow, walk
from wellworn.core.workflow.step_kinds import IfPresent, SetChecked, kind_of_step
from wellworn.core.workflow.template import Value, Values
from wellworn.core.workflow.value_formats import reading_of
from wellworn.core.workflow.walk import names_in, parts, templates
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.preparing.spellings import as_listed, in_date_format

LONGEST_VALUE, LONGEST_LIST, LARGEST_UPLOAD = 100_000, 10_000, 50_000_000


def parameter_schema(workflow: Workflow) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: _schema_of(parameter) for name, parameter in workflow.parameters.items()},
        "required": [name for name, parameter in workflow.parameters.items() if parameter.default is None],
        "additionalProperties": False,
    }


def _schema_of(parameter: Parameter) -> dict[str, Any]:
    if parameter.type == "boolean":
        default = {"default": truth("The default", parameter.default)} if parameter.default else {}
        return {"type": "boolean"} | parameter.model_dump(include={"description"}, exclude_none=True) | default
    text = {"type": "string", "maxLength": LONGEST_VALUE}
    text |= parameter.model_dump(include={"enum", "pattern"}, exclude_none=True)
    schema = {"type": "array", "items": text, "maxItems": LONGEST_LIST} if parameter.type == "list" else text
    return schema | parameter.model_dump(include={"description", "default"}, exclude_none=True)


def checked_values(workflow: Workflow, params: Mapping[str, object]) -> dict[str, Value]:
    """The values as the run will use them. Whether a file can be read is left to `check_files`."""
    return ValueChecker(workflow).checked(params)


class ValueChecker:
    """Walks the workflow once, so that a batch can check many rows."""

    def __init__(self, workflow: Workflow) -> None:
        self._workflow, known = workflow, workflow.parameters
        self._defaults = {name: known[name].default for name in known if known[name].default is not None}
        self._conversions = _conversions_of_parameters(workflow)
        self._dates = {name: (*found,) for name in known if (found := reading_of(workflow, name)[0])}
        self._converted_dates = {slot.name for slot in self._conversions if slot.conversion.startswith("date")}
        self._keys = _steps_by_key(workflow)
        self._boxes = _boxes_set_by_parameters(workflow)
        self._provable_without: set[frozenset[str]] = {frozenset()}

    def checked(self, params: Mapping[str, object]) -> dict[str, Value]:
        values = self._with_defaults(params)
        for name, parameter in self._workflow.parameters.items():
            values[name] = _checked_value(name, parameter, self._respelled(name, values[name]))
        self._check_twins(values)
        omitted = frozenset(left_out(self._workflow, values))
        self._check_conversions(values, omitted)
        if omitted not in self._provable_without:
            _check_proofs(self._workflow, values, omitted)
            self._provable_without.add(omitted)
        self._check_keys(values)
        return values

    def _respelled(self, name: str, given: object) -> object:
        if isinstance(given, list | tuple):
            return [self._respelled(name, item) for item in given]
        value = _as_text(given)
        if not isinstance(value, str):
            return value
        parameter = self._workflow.parameters[name]
        if parameter.enum:
            return as_listed(value, parameter.enum)
        if name in self._dates:
            return in_date_format(name, value, self._dates[name], is_converted=name in self._converted_dates)
        return value.removesuffix(".0") if isinstance(given, float) and parameter.has_whole_example else value

    def _check_twins(self, values: Values) -> None:
        for name, parameter in self._workflow.parameters.items():
            if parameter.same_as and values[name] != values[parameter.same_as]:
                raise BadInput(
                    f"{name} and {parameter.same_as} differ, but the recording could not tell them apart. "
                    "Check that each goes into its own field in the workflow, and remove same_as."
                )

    def _check_conversions(self, values: Values, omitted: frozenset[str]) -> None:
        for slot in self._conversions:
            if slot.name not in omitted:
                template.convert(slot, values)
        for box in self._boxes:
            if not names_in(box.unless_false) & omitted:
                box.state_for(values)

    def _check_keys(self, values: Values) -> None:
        for name, step in self._keys.items():  # every record has an empty text somewhere
            if isinstance(value := values.get(name), str) and not template.squeeze(value):
                raise BadInput(f"{name} is empty, but `{step}` needs it to find its target. Give it a value.")

    def _with_defaults(self, params: Mapping[str, object]) -> dict[str, Any]:
        workflow, known = self._workflow, self._workflow.parameters
        for name in params:
            if name in workflow.row_secrets:
                raise BadInput(
                    f"{name} is a secret of each row. Set WELLWORN_SECRET_{name.upper()}, "
                    "or give it in the file of --params. In a batch, give it a column."
                )
            if name in workflow.secrets:
                raise BadInput(f"{name} is a secret, not a parameter. Set WELLWORN_SECRET_{name.upper()}.")
            if name not in known:
                takes = f"It takes {', '.join(known)}." if known else "It takes none."
                raise BadInput(f"{workflow.name} has no parameter {name}.{suggestion(name, known)} {takes}")
        values = {**self._defaults, **params}
        if len(values) < len(known):
            missing = [name for name in known if name not in values]
            flags = " ".join(f"--param {name}=…" for name in missing)
            raise BadInput(f"{workflow.name} needs a value for {', '.join(missing)}. Add {flags}")
        return values


def _conversions_of_parameters(workflow: Workflow) -> list[template.Slot]:
    slots = dict.fromkeys(slot for _, text in templates(workflow) for slot in template.slots(text))
    return [slot for slot in slots if slot.name in workflow.parameters and slot.conversion]


def _boxes_set_by_parameters(workflow: Workflow) -> list[SetChecked]:
    kinds = [kind_of_step(step) for step in walk(workflow.steps) if step.check and step.with_ is not None]
    boxes = [kind for kind in kinds if isinstance(kind, SetChecked)]
    return [box for box in boxes if names_in(box.unless_false) <= workflow.parameters.keys()]


def _check_proofs(workflow: Workflow, values: Values, omitted: frozenset[str]) -> None:
    for write in WritePlan(workflow):
        proofs = [check for check in write.proof if check.is_proof]
        if (
            proofs
            and not is_skipped(write.step, omitted)
            and not any(due_check(one, workflow, values) for one in proofs)
        ):
            names = " or ".join(sorted(omitted & names_in(proofs)))
            raise BadInput(f"Without a value for {names}, nothing would prove `{write.step}`. Give one.")


def _checked_value(name: str, parameter: Parameter, value: Any) -> Any:
    if parameter.optional and _is_empty(value):
        return parameter.default
    if parameter.type == "boolean":
        value = as_text(truth(name, value))
    if parameter.type == "list" and isinstance(value, str):
        value = [value]
    if not _is_allowed(parameter, value):
        _validate(name, parameter, value)
    check_unicode(f"The value of {name}", value if isinstance(value, str) else "".join(value))
    return str(Path(value).expanduser().absolute()) if parameter.type == "file" else value


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str | list) and is_blank(value))


def _is_allowed(parameter: Parameter, value: object) -> bool:
    """A fast check of a value. The schema checks the same and gives a message, but is too slow for a batch."""
    if parameter.type != "list":
        return _is_allowed_text(parameter, value)
    if not isinstance(value, list) or len(value) > LONGEST_LIST:
        return False
    return all(_is_allowed_text(parameter, item) for item in value)


def _is_allowed_text(parameter: Parameter, text: object) -> bool:
    if not isinstance(text, str) or len(text) > LONGEST_VALUE:
        return False
    if parameter.enum is not None and text not in parameter.enum:
        return False
    return parameter.pattern is None or re.search(parameter.pattern, text) is not None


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


def _validate(name: str, parameter: Parameter, value: object) -> None:
    from jsonschema import Draft202012Validator  # slow to load, and needed only for a bad value

    for fault in Draft202012Validator(_schema_of(parameter)).iter_errors(value):
        given = json.dumps(fault.instance, default=repr, ensure_ascii=False, skipkeys=True)[:100]
        limits = {
            "type": f"it must be {'a list' if fault.validator_value == 'array' else 'a text or a number'}, not {given}",
            "enum": f"{given} is none of its choices. Give one of: {', '.join(parameter.enum or ())[:300]}",
            "maxLength": f"it is over {LONGEST_VALUE:,} characters",
            "maxItems": f"it has over {LONGEST_LIST:,} items",
        }
        raise BadInput(f"The value of {name} cannot be used: {limits.get(str(fault.validator), fault.message[:300])}.")


def _as_text(value: object) -> object:
    if isinstance(value, str):
        return value
    if isinstance(value, float | Decimal):
        return written_out(str(value))
    is_plain = isinstance(value, int | Path | date) and not isinstance(value, bool)
    return str(value) if is_plain else value


def check_files(workflow: Workflow, values: Mapping[str, Value]) -> None:
    for name, parameter in workflow.parameters.items():
        if parameter.type == "file" and not (parameter.optional and is_blank(values[name])):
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


def _steps_by_key(workflow: Workflow) -> dict[str, Step]:
    """For each name in a target, the first step that needs a value for that name."""
    optional = {name for name, parameter in workflow.parameters.items() if parameter.optional}
    steps: dict[str, Step] = {}
    for _, part in parts(workflow.steps):
        if isinstance(part, Step):
            kind = kind_of_step(part)
            target = kind.target if isinstance(kind, IfPresent) else part.target
            for name in target.names() if target else ():
                if not is_skipped(part, optional & {name}):
                    steps.setdefault(name, part)
    return steps
