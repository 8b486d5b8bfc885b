"""Gives each row a key, and looks up what earlier runs of the batch did with the row.

A new key is made of the batch's name, the row's values, and the row's number among the rows with those values. The key
does not depend on the row's position, and survives most edits of the workflow. So two overlapping runs of a batch get
the same keys, and take turns. An earlier run is found by its request, not by its key. The row then takes that run's
key.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from wellworn.batch.corrections import corrected_from, hold_corrected
from wellworn.batch.item import Item
from wellworn.batch.repeats import (
    refuse_alike,
    refuse_another_batch,
    refuse_another_list,
    skip_respelled,
    skip_with_changed_secrets,
)
from wellworn.batch.rereadings import refuse_reread
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import Job
from wellworn.engine.preparing.values import check_unicode
from wellworn.engine.running.editions import Edition
from wellworn.library.runs.history import SUCCEEDED, Run, Runs, digest

LONGEST_NAME = 900
_KEY = re.compile(r"(?s)(?P<batch>.*)#[0-9a-f]{32}-\d+")


def plan(
    items: list[Item],
    name: str,
    runs: Runs,
    *,
    is_named_by_user: bool = True,
    constants: Collection[str] = (),
    keeps_details: bool = True,
) -> None:
    """Gives the items their keys and earlier results. Raises BadInput if it is unclear whether a row was sent.

    `constants` are the parameters that no row gives. Without `keeps_details`, a row that succeeded gets a `Success`.
    """
    if not name.strip() or len(name) > LONGEST_NAME:
        raise BadInput(f"The key is empty or over {LONGEST_NAME} characters. Give each batch a key of its own.")
    check_unicode("The key", name)
    if not items:
        return
    workflow = items[0].job.workflow
    queued = runs.queued_keys()  # read first: a key leaves the queue only after it is in the ledger
    earlier = {key: run for key, run in runs.by_key(f"{name}#").items() if _batch_of(key) == name}
    places = _numbered(items)
    gone = _take_up_earlier(places, list(earlier.values()), runs, workflow)
    _give_keys([place for place in places if place.item.result is None], name, earlier, queued)
    _read_successes(items, earlier, runs, keeps_details=keeps_details)
    if not workflow.writes:
        return
    skip_with_changed_secrets(items, earlier, runs)
    gone = skip_respelled(items, gone)
    for edition, its_runs in _by_edition(gone, runs, workflow):
        refuse_alike(items, its_runs, edition, constants)
    refuse_reread(items, gone)
    gone = hold_corrected(items, gone, runs, constants)
    if not is_named_by_user:
        refuse_another_list(items, name, gone)
        _look_in_other_batches(places, name, runs, workflow)


class _Place(NamedTuple):
    item: Item
    values: str  # a digest of the row's values
    number: int  # among the rows with the same values


def _numbered(items: list[Item]) -> list[_Place]:
    """Numbers the rows that have the same values, in an order that does not depend on how the file is sorted."""
    alike = defaultdict(list)
    for item in items:
        alike[_own_values(item.job)].append(item)
    places = []
    for values, group in alike.items():
        group.sort(key=lambda item: item.rank)
        places += [_Place(item, values, number) for number, item in enumerate(group, 1)]
    return places


def _own_values(job: Job) -> str:
    """Returns a digest of the row's values, which a renamed parameter or a new default does not change.

    Required values count by their order, and defaults are left out.
    """
    values: list[object] = []
    for name, parameter in job.workflow.parameters.items():
        if parameter.default is None:
            values.append(job.params[name])
        elif job.params[name] != parameter.default:
            values.append({name: job.params[name]})
    return digest(ascii(values))


def _batch_of(key: str | None) -> str | None:
    found = _KEY.fullmatch(key or "")
    return found and found["batch"]


def _has_failed(run: Run) -> bool:
    return run.result is not None and run.result.status == "failed"


def _take_up_earlier(places: list[_Place], earlier: list[Run], runs: Runs, workflow: Workflow) -> list[Run]:
    """Gives the rows their earlier runs. Returns the runs that may have written, and that match no row."""
    left = _match(places, [run for run in earlier if not _has_failed(run)], lambda job: job.request)
    if not (left and workflow.writes):
        return []
    running = {run.id for run in left if runs.is_running(run)}  # read first: such a run may write and crash at any time
    spent = running | runs.with_writes()
    left = [run for run in left if run.id in spent]
    gone = []
    for edition, its_runs in _by_edition(left, runs, workflow):
        gone += _match(places, its_runs, edition.request)
    return gone


def _match(places: list[_Place], earlier: list[Run], request_of: Callable[[Job], str | None]) -> list[Run]:
    """Gives each run to one row. Returns the runs that are left."""
    if not earlier:
        return []
    by_request: defaultdict[str | None, dict[str, Run]] = defaultdict(dict)
    for run in earlier:
        by_request[run.request][run.id] = run
    by_number = {(run.request, (run.key or "").rpartition("-")[2]): run.id for run in earlier}
    waiting = [(place, request_of(place.item.job)) for place in places if place.item.result is None]
    for place, request in waiting:  # of identical rows, each gets its own run first
        if run_id := by_number.get((request or "", str(place.number))):
            _take_up(place.item, by_request[request].pop(run_id, None))
    for place, request in waiting:
        if place.item.result is None and by_request.get(request):
            _take_up(place.item, by_request[request].popitem()[1])
    return [run for alike in by_request.values() for run in alike.values()]


def _take_up(item: Item, run: Run | None) -> None:
    if run is None:
        return
    reason = "Its run has not ended, and may have written."
    item.key = run.key
    item.result = run.result or Result(status="uncertain", cause="unproved", reason=reason, run=run.id)
    item.is_in_doubt = item.result.status == "uncertain"
    item.is_due = item.is_in_doubt and item.job.settings.policy != "dry run"


def _read_successes(items: list[Item], earlier: dict[str, Run], runs: Runs, *, keeps_details: bool) -> None:
    done = {earlier[item.key].id: item for item in items if item.key and item.result is SUCCEEDED}
    for run_id, result in runs.results(list(done)):
        done[run_id].result = result
        if not keeps_details:
            done[run_id].let_go_of_details()


def _give_keys(places: list[_Place], name: str, earlier: dict[str, Run], queued: set[str]) -> None:
    """Gives each row a key with the lowest free number, so that every process gives a row the same key."""
    last: Counter[str] = Counter()
    for item, values, number in places:
        # The first release built keys from the request. A job that it left in the queue still runs under such a key.
        if queued and (key := f"{name}#{item.job.request}-{number}") in queued:
            item.key = key
            continue
        while True:
            last[values] += 1
            key = f"{name}#{values}-{last[values]}"
            if key not in earlier or item.job.may_take_key_of(earlier[key]):
                break
        item.key, item.has_failed_before = key, key in earlier


def _by_edition(earlier: list[Run], runs: Runs, workflow: Workflow) -> Iterator[tuple[Edition, list[Run]]]:
    groups = defaultdict(list)
    for run in earlier:
        groups[run.digest, run.site].append(run)
    for group in groups.values():
        yield Edition.of(group[0], runs, workflow), group


def _look_in_other_batches(places: list[_Place], name: str, runs: Runs, workflow: Workflow) -> None:
    due = [place.item for place in places if place.item.result is None]
    spent = runs.spent(workflow.name, workflow.site, but=f"{name}#") if due else []
    others = [run for run in spent if _batch_of(run.key)]
    for edition, its_runs in _by_edition(others, runs, workflow):
        by_request: dict[str | None, Run] = {run.request: run for run in reversed(its_runs)}
        repeats = [(item, run) for item in due if (run := by_request.get(edition.request(item.job)))]
        if repeats := repeats or list(corrected_from(due, its_runs, runs)):
            refuse_another_batch(repeats, _batch_of(repeats[0][1].key) or "")
