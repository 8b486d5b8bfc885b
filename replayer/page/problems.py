"""Messages for the problems that the page's script reports."""

from dataclasses import replace
from http import HTTPStatus

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Values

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
