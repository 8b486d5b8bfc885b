"""Gives each row a key, and looks up what earlier runs of the batch did with the row.

An earlier run is found by the row's id, or else by its request. The row then takes that run's key.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from wellworn.batch.corrections import (
    corrected_from,
    go_on,
    go_on_with_corrected,
    hold_corrected,
    is_partial,
    take_up_edited,
)
from wellworn.batch.item import Item
from wellworn.batch.repeats import (
    refuse_alike,
    refuse_another_batch,
    refuse_another_list,
    skip_if_a_secret_changed,
    skip_respelled,
)
from wellworn.batch.rereadings import refuse_reread
from wellworn.batch.row_keys import Place, batch_of, give_keys, is_made_from_an_id, numbered, values_in
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import Job
from wellworn.engine.preparing.values import check_unicode
from wellworn.engine.running.editions import Edition
from wellworn.library.runs.history import SUCCEEDED, Run, Runs

LONGEST_NAME = 900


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
    earlier = {key: run for key, run in runs.by_key(f"{name}#").items() if batch_of(key) == name}
    places = numbered(items)
    gone = _take_up_earlier(places, _take_up_by_id(places, list(earlier.values()), runs, workflow), runs, workflow)
    give_keys([place for place in places if place.item.result is None], name, earlier, queued)
    _read_successes(items, earlier, runs, keeps_details=keeps_details)
    if not workflow.writes:
        return
    _refuse_runs_of_other_ids(places)
    _look_at_earlier_results(items, earlier, runs)
    gone = _hold_possible_repeats(items, go_on_with_corrected(items, gone, runs), runs, constants)
    if not is_named_by_user:
        refuse_another_list(items, name, gone)
        _look_in_other_batches(places, name, runs, workflow)


def _refuse_runs_of_other_ids(places: list[Place]) -> None:
    """The row may be a new request, or its id may have been changed. So it is neither done nor sent."""
    for item, values, _ in places:
        if item.identity and item.result and is_made_from_an_id(item.key) and values_in(item.key) != values:
            item.refuse(
                f"Run {item.result.run} of this batch sent the same values under another id. Restore the id, "
                "or send the row alone with a new --key if it is a new request."
            )


def _look_at_earlier_results(items: list[Item], earlier: dict[str, Run], runs: Runs) -> None:
    for item in items:
        run = earlier.get(item.key or "")
        if run and item.result and item.result.run == run.id and not item.goes_on:
            if is_partial(run):
                go_on(item, run, runs, is_corrected=False)
            else:
                skip_if_a_secret_changed(item, run, runs)


def _hold_possible_repeats(items: list[Item], gone: list[Run], runs: Runs, constants: Collection[str]) -> list[Run]:
    """Returns the runs that no row resembles."""
    gone = skip_respelled(items, gone)
    for edition, its_runs in _by_edition(gone, runs, items[0].job.workflow):
        refuse_alike(items, its_runs, edition, constants)
    refuse_reread(items, gone)
    return hold_corrected(items, gone, runs, constants)


def _has_failed(run: Run) -> bool:
    return run.result is not None and run.result.status == "failed"


def _take_up_by_id(places: list[Place], earlier: list[Run], runs: Runs, workflow: Workflow) -> list[Run]:
    """Gives each row with an id the run whose key has that id. Returns the other runs."""
    by_id = {place.values: place.item for place in places if place.item.identity}
    theirs = _that_may_have_written([run for run in earlier if values_in(run.key) in by_id], runs)
    for edition, its_runs in _by_edition(theirs, runs, workflow):
        for run in its_runs:
            _take_up_own(by_id[values_in(run.key)], run, edition, runs)
    taken = {run.id for run in theirs}
    return [run for run in earlier if run.id not in taken]


def _take_up_own(item: Item, run: Run, edition: Edition, runs: Runs) -> None:
    if run.request in (item.job.request, edition.request(item.job)):
        _take_up(item, run)
    else:
        take_up_edited(item, run, runs)


def _take_up_earlier(places: list[Place], earlier: list[Run], runs: Runs, workflow: Workflow) -> list[Run]:
    """Gives the rows their earlier runs. Returns the runs that may have written, and that match no row."""
    left = _match(places, [run for run in earlier if not _has_failed(run)], lambda job: job.request)
    if not (left and workflow.writes):
        return []
    gone = []
    for edition, its_runs in _by_edition(_that_may_have_written(left, runs), runs, workflow):
        gone += _match(places, its_runs, edition.request)
    return gone


def _that_may_have_written(earlier: list[Run], runs: Runs) -> list[Run]:
    running = {run.id for run in earlier if runs.is_running(run)}  # read first: it may write and crash at any time
    spent = running | runs.with_writes() if earlier else running
    return [run for run in earlier if run.id in spent and not _has_failed(run)]


def _match(places: list[Place], earlier: list[Run], request_of: Callable[[Job], str | None]) -> list[Run]:
    """Gives each run to one row. Returns the runs that are left."""
    if not earlier:
        return []
    by_request: defaultdict[str | None, dict[str, Run]] = defaultdict(dict)
    for run in earlier:
        by_request[run.request][run.id] = run
    waiting = [(place, request_of(place.item.job)) for place in places if place.item.result is None]
    _take_up_same_numbers(waiting, earlier, by_request)
    for place, request in waiting:
        if place.item.result is None and by_request.get(request):
            _take_up(place.item, by_request[request].popitem()[1])
    return [run for alike in by_request.values() for run in alike.values()]


def _take_up_same_numbers(
    waiting: list[tuple[Place, str | None]], earlier: list[Run], by_request: dict[str | None, dict[str, Run]]
) -> None:
    """Of identical rows, each gets its own run first. That run leaves `by_request`."""
    by_number = {(run.request, (run.key or "").rpartition("-")[2]): run.id for run in earlier}
    for place, request in waiting:
        if run_id := by_number.get((request or "", str(place.number))):
            _take_up(place.item, by_request[request].pop(run_id, None))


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


def _by_edition(earlier: list[Run], runs: Runs, workflow: Workflow) -> Iterator[tuple[Edition, list[Run]]]:
    groups = defaultdict(list)
    for run in earlier:
        groups[run.digest, run.site].append(run)
    for group in groups.values():
        yield Edition.of(group[0], runs, workflow), group


def _look_in_other_batches(places: list[Place], name: str, runs: Runs, workflow: Workflow) -> None:
    due = [place.item for place in places if place.item.result is None]
    spent = runs.spent(workflow.name, workflow.site, but=f"{name}#") if due else []
    others = [run for run in spent if batch_of(run.key)]
    for edition, its_runs in _by_edition(others, runs, workflow):
        if repeats := _repeats(due, its_runs, edition) or list(corrected_from(due, its_runs, runs)):
            refuse_another_batch(repeats, batch_of(repeats[0][1].key) or "")


def _repeats(items: list[Item], earlier: list[Run], edition: Edition) -> list[tuple[Item, Run]]:
    by_request: dict[str | None, Run] = {run.request: run for run in reversed(earlier)}
    return [(item, run) for item in items if (run := by_request.get(edition.request(item.job)))]
