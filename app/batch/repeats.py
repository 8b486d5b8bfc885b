"""Stops rows that may have been sent already, although no run of the batch exactly matches them.

`gone` are the batch's runs that may have written, and that match no row.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NoReturn

from wellworn.batch.item import Item
from wellworn.core import shell
from wellworn.core.errors import BadInput
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.value_formats import reading_of
from wellworn.engine.running.editions import Edition
from wellworn.library.runs.history import Run, Runs

LONGEST_SHOWN = 300  # characters of a run's values
_NOT_SENT_AGAIN = "It was not sent again. Restore the row, or give it a new key if it is a new request."
_NUMBER = re.compile(r"\+?(-?)([0-9]+)(?:[.,]([0-9]+))?")


def skip_respelled(items: list[Item], gone: list[Run]) -> list[Run]:
    """Skips sent rows whose numbers only changed format. Returns the runs whose rows are really gone.

    A spreadsheet drops zeros when it saves a list, for example after sorting.
    """
    own = _of_this_workflow(items, gone)
    by_values = defaultdict(list)
    for run in own:
        by_values[_by_name(run.params)].append(run)
    found = set()
    for item in items if own else []:
        if item.result is None and (alike := by_values.get(_by_name(item.job.params))):
            run = alike.pop()
            found.add(run.id)
            _refuse_as_sent_by(item, run)
    return [run for run in gone if run.id not in found]


def _refuse_as_sent_by(item: Item, run: Run) -> None:
    was = ", ".join(f"{key} {old!r}" for key, old in run.params.items() if old != item.job.params.get(key))
    item.refuse(f"Run {run.id} of this batch sent it already, with {was or 'another account'}. {_NOT_SENT_AGAIN}")


def skip_if_a_secret_changed(item: Item, run: Run, runs: Runs) -> None:
    """A key leaves out a row's secrets. So the run's result would claim that the new secret was sent."""
    if changed := runs.changed_secrets(run, item.job.row_secrets):
        item.refuse(f"Run {run.id} of this batch sent it already, with another {changed[0]}. {_NOT_SENT_AGAIN}")


def refuse_alike(items: list[Item], gone: list[Run], edition: Edition, constants: Collection[str]) -> None:
    """Refuses rows that may repeat an earlier run. A value that an edit or --param can have changed is not compared."""
    names = _comparable_names(edition, constants)
    is_edited = edition.old != edition.new

    def telling(values: Iterable[Value]) -> tuple[str, ...]:
        texts = [_without_zeros(value) for value in values]
        return tuple(sorted(texts) if is_edited else texts)  # an edit may have swapped two names

    sent = {telling(run.params[name] for name in names): run for run in gone}
    alike = []
    for item in items:
        if item.result is None:
            values = item.job.masker.data([item.job.params[name] for name in names.values()])
            if run := sent.get(telling(values)):
                alike.append((item, run))
    if alike:
        item, run = alike[0]
        shown = json.dumps(run.params, ensure_ascii=False)[:LONGEST_SHOWN]
        raise BadInput(
            f"Rows that this batch may have sent already: {len(alike):,}, such as {item.label}. "
            f"Run {run.id} sent {shown}, {_difference(edition)}\n"
            "Or take the sent rows out of the list: `wellworn runs --json` has their values.\n"
            "To send every row that is in the list, add --key with a new name. Nothing was sent."
        )


def refuse_another_list(items: list[Item], name: str, gone: list[Run]) -> None:
    gone = _of_this_workflow(items, gone)
    if gone and (kept := [item for item in items if item.result]):
        raise BadInput(
            f"This may be another list than the one in the results file. Rows done earlier that are missing from this "
            f"list: {len(gone)}. Rows done earlier that it holds: {len(kept)}, such as {kept[0].label}. "
            f"Nothing was sent.\n{_choice(name)}"
        )


def refuse_another_batch(repeats: list[tuple[Item, Run]], other: str) -> NoReturn:
    item, run = repeats[0]
    raise BadInput(
        f"Rows that another batch has sent already: {len(repeats)}, such as {item.label} on {run.started[:10]}. "
        f"Nothing was sent.\n{_choice(other)}"
    )


def _of_this_workflow(items: list[Item], runs: list[Run]) -> list[Run]:
    workflow = items[0].job.workflow
    return [run for run in runs if (run.workflow, run.site) == (workflow.name, workflow.site)]


def _comparable_names(edition: Edition, constants: Collection[str]) -> dict[str, str]:
    return {old: new for old, new in edition.names.items() if new not in constants and _reads_alike(edition, old, new)}


def _reads_alike(edition: Edition, old_name: str, new_name: str) -> bool:
    """Whether the same cell gives the same value in both editions."""
    old, new = edition.old.parameters[old_name], edition.new.parameters[new_name]
    if (old.type, old.default) != (new.type, new.default):
        return False
    return reading_of(edition.old, old_name) == reading_of(edition.new, new_name)


def _difference(edition: Edition) -> str:
    old, new = edition.old, edition.new
    if old.site != new.site:
        return f"but to {old.site}.\nTo continue on that site, add --site {old.site}"
    if not edition.is_same_task:
        return f"but with the workflow {old.name}.\nIf this is the same task, write `name: {old.name}` in the workflow."
    return "which differs in a parameter or in the account.\nTo continue, restore the old values of the sent rows."


def _by_name(params: Mapping[str, Value]) -> str:
    return repr(sorted((name, _without_zeros(value)) for name, value in params.items()))


def _without_zeros(value: Value) -> str:
    number = _NUMBER.fullmatch(value) if isinstance(value, str) else None
    return f"{number[1]}{number[2].lstrip('0')}.{(number[3] or '').rstrip('0')}" if number else repr(value)


def _choice(name: str) -> str:
    return (
        f"To continue that batch and skip those rows, add --key {shell.quote(name)}\n"
        "To do them again, add --key with a new name."
    )
