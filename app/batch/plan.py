"""Gives each row a key, and looks up what earlier runs of the batch did with it.

A key is the batch's name, the row's values, and its number among identical rows. So it does not depend on where the
row stands, and two identical rows are two requests.
"""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.template import Value
from wellworn.engine.job import Job
from wellworn.library.runs.history import Run, Runs
from wellworn.replayer.values import check_unicode

LONGEST_NAME = 900
_KEY = re.compile(r"(?s)(?P<batch>.*)#(?P<request>[0-9a-f]{32})-\d+")


@dataclass
class Item:
    label: str  # how a message names it
    job: Job
    rank: tuple[str, ...] = ()  # orders identical rows the same way, however they are sorted
    result: Result | None = None
    is_due: bool = True
    is_in_doubt: bool = False  # an earlier run may have written


def plan(items: list[Item], name: str, runs: Runs, *, is_named_by_user: bool = True) -> None:
    """Where the user gave no name, it refuses to guess whether rows that were done before are new requests."""
    if not name.strip() or len(name) > LONGEST_NAME:
        raise BadInput(f"The key is empty or over {LONGEST_NAME} characters. Give each batch a key of its own.")
    check_unicode("The key", name)
    if not items:
        return
    earlier = {key: run for key, run in runs.by_key(f"{name}#").items() if _batch_of(key) == name}
    seen: Counter[str] = Counter()
    for item in sorted(items, key=lambda item: item.rank):
        seen[request := item.job.request] += 1
        item.job = replace(item.job, key=f"{name}#{request}-{seen[request]}")
        _take_up(item, earlier.pop(item.job.key or "", None))
    workflow = items[0].job.workflow
    spent = runs.spent_keys(workflow.name, workflow.site) if earlier or not is_named_by_user else []
    gone = _pass_over_respelled(items, [earlier[key] for key in dict(spent) if key in earlier])
    if not is_named_by_user:
        _refuse_another_list(items, name, gone)
        _refuse_another_batch(items, name, spent)


def _batch_of(key: str) -> str | None:
    found = _KEY.fullmatch(key)
    return found and found["batch"]


def _take_up(item: Item, run: Run | None) -> None:
    if run is None or (run.result and run.result.status == "failed"):
        return
    reason = "Its run has not ended, and may have written."
    item.result = run.result or Result(status="uncertain", cause="unproved", reason=reason, run=run.id)
    item.is_in_doubt = item.result.status == "uncertain"
    item.is_due = item.is_in_doubt and item.job.settings.policy != "dry run"


def _pass_over_respelled(items: list[Item], gone: list[Run]) -> list[Run]:
    """A spreadsheet that saves a sorted list drops zeros. Returns the runs whose rows really are gone."""
    by_values = defaultdict(list)
    for run in gone:
        by_values[_without_zeros(run.params)].append(run)
    for item in items if gone else []:
        if item.result is None and (alike := by_values[_without_zeros(item.job.params)]):
            run, item.is_due = alike.pop(), False
            was = ", ".join(f"{key} {old!r}" for key, old in run.params.items() if old != item.job.params.get(key))
            reason = f"Run {run.id} of this batch sent it already, with {was or 'another account'}."
            advice = "It was not sent again. Restore the row, or give it a new key if it is a new request."
            item.result = Result(status="failed", cause="bad_input", reason=f"{reason} {advice}")
    return [run for alike in by_values.values() for run in alike]


def _without_zeros(params: Mapping[str, Value]) -> str:
    def shortened(text: str) -> str:
        number = re.fullmatch(r"\+?(-?)([0-9]+)(?:[.,]([0-9]+))?", text)
        return f"{number[1]}{number[2].lstrip('0')}.{(number[3] or '').rstrip('0')}" if number else text

    return repr(sorted((name, shortened(value) if isinstance(value, str) else value) for name, value in params.items()))


def _refuse_another_list(items: list[Item], name: str, gone: list[Run]) -> None:
    if gone and (kept := [item for item in items if item.result]):
        raise BadInput(
            f"This may be another list than the one that these results are for. Rows done earlier that are gone from "
            f"it: {len(gone)}. Rows done earlier that it holds: {len(kept)}, such as {kept[0].label}. "
            f"Nothing was sent.\n{_choice(name)}"
        )


def _refuse_another_batch(items: list[Item], name: str, spent: list[tuple[str, str]]) -> None:
    keys = ((_KEY.fullmatch(key), started) for key, started in spent)
    others = {key["request"]: (key["batch"], started) for key, started in keys if key and key["batch"] != name}
    if repeats := [item for item in items if item.result is None and item.job.request in others]:
        other, started = others[repeats[0].job.request]
        raise BadInput(
            f"Rows that another batch has sent already: {len(repeats)}, such as {repeats[0].label} on {started[:10]}. "
            f"Nothing was sent.\n{_choice(other)}"
        )


def _choice(name: str) -> str:
    return (
        f"To go on with that batch and leave those rows be, add --key {shlex.quote(name)}\n"
        "To do them again, add --key with a new name."
    )
