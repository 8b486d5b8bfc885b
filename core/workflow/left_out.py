"""What is left of steps, guards and checks in a run that gives no value for some parameters."""

import re
from collections.abc import Set
from dataclasses import replace

from wellworn.core.workflow.check_kinds import is_of_a_new_record
from wellworn.core.workflow.model import Backend, Check, Count, Sends, Step, Workflow
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.template import Value, Values
from wellworn.core.workflow.walk import names_in

_CHOICES = {"option", "radio", "menuitem", "menuitemradio", "menuitemcheckbox", "checkbox", "treeitem"}


def is_blank(value: Value) -> bool:
    return not (value.strip() if isinstance(value, str) else value)


def left_out(workflow: Workflow, values: Values) -> set[str]:
    """The optional parameters that have no value in this run."""
    return {name for name in _blank(workflow, values) if workflow.parameters[name].optional}


def _blank(workflow: Workflow, values: Values) -> set[str]:
    return {name for name in workflow.parameters if name in values and is_blank(values[name])}


def is_skipped(step: Step, names: Set[str]) -> bool:
    """Whether the step only enters or chooses values that are left out. One that finds a record is never skipped."""
    if not names:
        return False
    entered = names_in(step.with_) - {step.as_}
    if step.target and is_a_choice(step.target) and not step.irreversible:
        entered |= set(step.target.alone().names())
    return bool(entered) and entered <= names


def is_a_choice(target: Target) -> bool:
    return target.kind in _CHOICES and not (target.scope and target.scope.names())


def due_request(sends: Sends, names: Set[str]) -> Sends:
    """The request with each field freed whose value is left out. The page decides what such a field holds."""
    freed = [field for field, text in sends.wanted() if names and names_in(text) and names_in(text) <= names]
    if not freed:
        return sends
    fields = {field: wanted for field, wanted in sends.fields.items() if field not in freed}
    return sends.model_copy(update={"fields": fields, "free": [*sends.free, *freed]})


def due_check(check: Check, workflow: Workflow, values: Values) -> Check | None:
    """The check without its parts about values that are left out. None if it has no other part."""
    blank = _blank(workflow, values)
    if not blank or not blank & names_in(check):
        return check
    # For an empty value, a new record shows nothing, or the site's own word for "none".
    if is_of_a_new_record(check) and (rest := _without(check, blank)):
        return rest
    return _without(check, left_out(workflow, values))


def _without(check: Check, names: Set[str]) -> Check | None:
    if isinstance(check.backend, Backend):
        backend = _backend_without(check.backend, names)
        return check.model_copy(update={"backend": backend}) if backend else None
    rest = _page_check_without(check, names)
    return rest if rest.url or rest.shows or rest.value or rest.count or rest.backend else None


def _backend_without(backend: Backend, names: Set[str]) -> Backend | None:
    fields, has = _fields_without(backend.fields, names), _fields_without(backend.has, names)
    return backend.model_copy(update={backend.count: fields, "has": has}) if fields else None


def _page_check_without(check: Check, names: Set[str]) -> Check:
    rest = check.model_copy(update={"has": _fields_without(check.has, names)})
    rest.shows = [text for text in check.shows if not names_in(text) & names]
    rest.steps = [step for step in check.steps if not is_skipped(step, names)]
    rest.listed = check.listed and _without(check.listed, names)
    if names_in([check.value, check.equals]) & names:
        rest.value = rest.equals = None
    if check.count:
        setattr(rest, check.count, _counted_without(check, check.count, names))
    return rest


def _counted_without(check: Check, count: Count, names: Set[str]) -> str | None:
    """The counted target. None if it needs a value that is left out, or would now count any record."""
    target = parse_target(getattr(check, count))
    in_parts = count in ("one_more", "more")
    texts = [part for text in target.holding for part in (_parts_of(text, names) if in_parts else [text])]
    target = replace(target, holding=tuple(text for text in texts if not names_in(text) & names))
    had_values = names_in([getattr(check, count), check.has])
    has_values = names_in([str(target), _fields_without(check.has, names)])
    return None if not names.isdisjoint(target.names()) or (had_values and not has_values) else str(target)


def _parts_of(line: str, names: Set[str]) -> list[str]:
    """The parts of a line such as "Fern · Tuesday" that hold values, if one of the line's values is left out."""
    return [part for part in re.split(" [·•|] ", line) if names_in(part)] if names_in(line) & names else [line]


def _fields_without(fields: dict[str, str], names: Set[str]) -> dict[str, str]:
    return {field: text for field, text in fields.items() if not names_in(text) & names}
