"""Says why a step did not send its write."""

from dataclasses import replace

from wellworn.core.masking import without_token
from wellworn.core.run_errors import Rehearsed, RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.coverage import record_keys
from wellworn.core.workflow.field_rules import under_their_patterns
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.template import Values
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.writes.guard import Permit

MOST_TOLD = 8  # the most wrong fields that a message lists


async def why_unsent(step: Step, permit: Permit, blocked: list[Outgoing], finder: Finder) -> RunStopped:
    """`blocked` is what the guard blocked during the step."""
    if permit.error:
        return RunStopped("interrupted", f"The write was not sent, since the ledger failed: {permit.error}")
    if permit.held_back and not permit.wrong:
        return Rehearsed(f"Stopped before the write. It would have sent {permit.held_back}.")
    if request := permit.held_back:
        for sends in step.sends:
            request = replace(request, fields=under_their_patterns(request.fields, sends))
        if stale := [name for sends in step.sends for name in sends.as_stored if name in permit.wrong]:
            return OutdatedForm(stale)
        wanted = {name: sends.texts(name) for sends in step.sends for name in sends.fields}
        faults = [_fault(request, name, wanted.get(name, []), finder.values) for name in permit.wrong[:MOST_TOLD]]
        told = f"The guard blocked {request}: {'; '.join(faults)}."
        keys = record_keys(finder.workflow)
        if any(request.fields.get(name) and _is_the_key(wanted.get(name, []), keys) for name in permit.wrong):
            return RunStopped("no_match", f"{told} This is not the record that was asked for.")
        return RunStopped("changed", told)
    if blocked:
        return RunStopped("changed", f"The guard blocked {blocked[0]}: the workflow sends {step.sends[0].request}.")
    finder.tabs.raise_surprise()
    if complaint := await finder.ask("complaint"):
        return RunStopped("refused", f"The page did not accept the values: {complaint}")
    return RunStopped("changed", f"The page did not send {step.sends[0].request}.")


class OutdatedForm(RunStopped):
    """A new try loads the form again. `changed` is None if the site did not give the form a second time."""

    def __init__(self, changed: list[str] | None) -> None:
        if changed is None:
            message = "The site did not give the form again, so somebody may have changed it since it was loaded."
        else:
            fields = ", ".join(changed[:MOST_TOLD])
            message = f"Somebody has changed {fields} since the form was loaded. Saving would undo that."
        super().__init__("refused", message, retryable=True)


def _is_the_key(wanted: list[str], keys: set[str]) -> bool:
    """Whether the field holds a record's key itself. A wrong id may only mean that the page no longer shows it."""
    return any(text == template.slot(name) for text in wanted for name in keys)


def _fault(request: Outgoing, name: str, wanted: list[str], values: Values) -> str:
    given = [without_token(name, text) for text in request.fields.get(name, [])]
    sent = " and ".join(repr(text[:200]) for text in given[:MOST_TOLD]) or "missing"
    if not wanted:
        advice = f"If that is harmless, and is not the id of an existing record, list {name} under `free`"
        return f"it had {name} = {sent}, which the recording did not. {advice}"
    shown = " and ".join(repr(template.render(text, values)) for text in wanted)
    if any(map(template.needs_an_id, wanted)):
        return f"{name} was {sent}, not the id of {shown}"
    return f"{name} was {sent}, not {shown}"
