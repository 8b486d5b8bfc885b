"""The stop, and its message, for each of the problems that the page's script reports."""

from dataclasses import replace
from http import HTTPStatus
from urllib.parse import unquote_plus, urlsplit, urlunsplit

from wellworn.core.run_errors import RunStopped, TargetAbsent
from wellworn.core.workflow import template
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Values
from wellworn.replayer.page.aim import PageAnswer

PROBLEMS = {
    "absent": "Found no {target}.",
    "ambiguous": "Found {count} of {target}, and will not guess.",
    "covered": "{target} is covered by {found}.",
    "disabled": "{target} is disabled.",
    "unfocused": "{target} does not take the focus.",
    "moving": "{target} does not stop moving.",
    "loading": "The page did not finish loading {target}.",
    "empty": "{target} is empty.",
    "option": "{target} has no single option {wanted}. It offers: {found}.",
    "differs": "Expected {wanted} in {target}, but found {found!r}.",
    "present": "{target} is still there.",
}


def message_of(answer: PageAnswer, part: Target, wanted: str, values: Values) -> str:
    """`part` is the target, or the scope of it, that has the problem."""
    details = {"count": 0, "found": "", **answer, "wanted": repr(wanted), "target": spelled(part, values)}
    return PROBLEMS[answer["problem"]].format_map(details)


def stop_for(problem: str, part: Target, message: str) -> RunStopped:
    """For a target that is there. A problem with what a value names is the value's, and any other is the page's."""
    if problem == "loading":
        return RunStopped("unreachable", message)
    if problem == "option" or (problem == "ambiguous" and part.alone().names()):
        stop = RunStopped("no_match", message)
        stop.matches = "several" if problem == "ambiguous" else "none"
        return stop
    return RunStopped("changed", message)


def absence_of(part: Target, message: str, state: PageAnswer, values: Values) -> TargetAbsent:
    """A page whose own request failed may show an empty list, though the record exists."""
    if state.get("failures"):
        return TargetAbsent("unreachable", f"{message} Some of the page's own requests failed.")
    if not part.alone().names():
        return TargetAbsent("changed", message)
    if state.get("status") in (404, 410) and not _names_a_value(state.get("url", ""), values):
        return TargetAbsent("changed", f"{message} The site answered {state['status']} for its page.")
    if state.get("refusals"):
        return TargetAbsent("refused", f"{message} The site answered one of the page's requests with 403.")
    stop = TargetAbsent("no_match", message)
    stop.matches = "none"
    return stop


def _names_a_value(url: str, values: Values) -> bool:
    """A record's own page is missing if the record is. Any other page has moved."""
    address = template.slug(unquote_plus(urlunsplit(("", "", *urlsplit(url)[2:]))))
    texts = (template.slug(value) for value in values.values() if isinstance(value, str))
    return any(text and f"-{text}-" in f"-{address}-" for text in texts)


def status_stop(status: int, url: str) -> RunStopped | None:
    """The stop for an error page, if any. Such a page says nothing about the workflow or the requested record."""
    if url.startswith("chrome-error:") and not status:
        return RunStopped("unreachable", "The page did not load.")
    if status not in (401, 403, 429) and status < 500:
        return None
    phrase = next((f" ({known.phrase})" for known in HTTPStatus if known == status), "")
    message = f"The site answered {status}{phrase} in place of the page."
    if status == 403:
        return RunStopped("refused", f"{message} Check what the account is allowed to do.")
    return RunStopped("login" if status == 401 else "unreachable", message)


def spelled(target: Target, values: Values) -> str:
    """The target as text, with the run's values in place of its slots."""

    def spell(text: str | None) -> str | None:
        return text and template.render(text, values)

    name = target.name if target.kind == "css" else spell(target.name)
    holding = tuple(template.render(text, values) for text in target.holding)
    places = tuple((template.render(text, values), place) for text, place in target.places)
    alone = replace(target, name=name, holding=holding, places=places, after=spell(target.after), scope=None)
    return f"{alone} in {spelled(target.scope, values)}" if target.scope else str(alone)


def spelled_fields(fields: dict[str, str], values: Values) -> str:
    return ", ".join(f"{name} {template.render(text, values)}" for name, text in fields.items())
