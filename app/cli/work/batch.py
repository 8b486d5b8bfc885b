"""The work behind `wellworn batch`."""

import asyncio
import gc
import json
import sys
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from wellworn.batch.cell_formats import Locale
from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.results import NOT_RUN, ResultsFile, check_results_path
from wellworn.batch.row_ids import identify
from wellworn.batch.rows import Params, RowChecker, read_table
from wellworn.batch.schedule import Schedule
from wellworn.batch.table import Table
from wellworn.cli.invoking import invocation
from wellworn.cli.notifying import notify, notifying_of_bad_input
from wellworn.cli.run_output import counted, err, out, say
from wellworn.cli.settings import refuse_browser_flags, with_settings
from wellworn.cli.shared import ledger_at, on_interrupt, params_from
from wellworn.cli.work.direct_advice import DirectAdvice
from wellworn.cli.work.record_agent import agent_from
from wellworn.cli.work.run import is_proven, settings_from
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, on_site
from wellworn.engine.preparing.row_jobs import RowJobs, prepare_for_rows
from wellworn.engine.preparing.settings_file import NETWORK_KEYS
from wellworn.engine.running.engine import Engine
from wellworn.engine.running.library_updates import load_workflow
from wellworn.engine.running.pool import Pool
from wellworn.library.home import open_home
from wellworn.library.runs.history import Runs, digest
from wellworn.library.runs.open_batches import noting_batch
from wellworn.library.versions.lifecycle import Library

IN_THE_QUEUE = 16  # rows at once
LONGEST_SHOWN = 200  # characters of a value
Options = dict[str, Any]


def run_batch(options: Options) -> int:
    with notifying_of_bad_input(options["notify"]):
        return _run_batch(options)


def _run_batch(options: Options) -> int:
    if options["queue"]:
        refuse_browser_flags(options, "Give it to `wellworn worker`, which runs the browser.", NETWORK_KEYS)
    options = with_settings(options, options["workflow"])
    with closing(ledger_at(options["queue"])(open_home())) as runs:
        library = Library(runs.home, runs.db)
        file = on_site(load_workflow(library, options["workflow"]), options["site"])
        path = options["out"] or options["rows"].parent / f"{options['rows'].stem}.results.csv"
        check_results_path(path, [options["rows"], Path(file.path)])
        model = _model_job(file, options)
        constants = params_from(None, options["flags"])
        name = f"{path.name[:100]}-{digest(str(path.resolve()))[:8]}" if options["key"] is None else options["key"]
        with _without_collecting_garbage():
            table, items = _checked_rows(model, constants, options)
            _tell_reading(table, items)
            is_named = options["key"] is not None
            plan(items, name, runs, is_named_by_user=is_named, constants=constants, keeps_details=False)
            results = ResultsFile(path, table, items, file.workflow.outputs, model.masker, options["direct"])
            if file.workflow.writes:
                results.refuse_another_ledgers(runs)
        chosen = items[: options["limit"]]
        _tell_plan(chosen)
        if not (is_proven(library, runs, file) or _is_confirmed(model, chosen, options)):
            say(out, "Nothing was sent.")
            return 1
        results.begin()
        is_meant_to_finish = not (options["limit"] or options["dry_run"])
        noting = noting_batch(runs.home, name, is_through=lambda: all(item.result for item in items))
        with noting if is_meant_to_finish else nullcontext():
            schedule = asyncio.run(_work_off(chosen, results, runs, options))
        if code := _report(schedule, chosen, results):
            notify(options["notify"], _summary(schedule, chosen, results))
        return code


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """Pauses the garbage collector. Rows live until the end, and it would scan them again and again as they pile up."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _model_job(file: WorkflowFile, options: Options) -> Job:
    """Returns a job with everything that all rows share."""
    job = prepare_for_rows(file, settings_from(options), is_for_a_queue=bool(options["queue"]))
    job = replace(job, account=options["account"], retries=options["retries"], invocation=invocation())
    return replace(job, agent=agent_from(options), approved_only=options["approved_only"])


def _checked_rows(model: Job, constants: Params, options: Options) -> tuple[Table, list[Item]]:
    workflow, path = model.workflow, options["rows"]
    jobs = RowJobs(model, constants, is_for_a_queue=bool(options["queue"]))
    required = [name for name, one in workflow.parameters.items() if one.default is None and name not in constants]
    names = [*workflow.parameters, *workflow.row_secrets]
    table = read_table(path, names, required=required, encoding=options["encoding"], sheet=options["sheet"])
    locale = Locale(path.absolute().parent, options["date_format"], options["decimal"])
    try:
        rows = RowChecker(workflow, table, locale, jobs.job_for, constants)
        items = rows.items()
        if options["id_column"] is not None:
            identify(items, rows.table, options["id_column"])
        return rows.table, items
    except BadInput as error:
        raise BadInput(f"{path}: {model.masker.text(str(error))}") from None


def _tell_reading(table: Table, items: list[Item]) -> None:
    say(err, f"Rows read: {len(items):,}, from {table.source}.")
    if table.titles:
        say(err, f"Lines above the header, skipped as its title: {table.titles}")
    if merged := sum(bool(row.merged) for row in table.rows):
        say(err, f"Rows that share a merged cell with the row above, and count as rows of their own: {merged:,}")
    for item in items[:1]:
        say(err, f"The first is {item.label}:")
        for name, value in item.job.masker.data(item.job.params).items():
            text = json.dumps(value, ensure_ascii=False)
            say(err, f"  {name}: {text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + '…'}")
        for name in item.job.row_secrets:
            say(err, f"  {name}: a secret, which is not shown")


def _tell_plan(items: list[Item]) -> None:
    if known := sum(not item.is_due for item in items):
        advice = " To do them again, add --key with a new name." * (known == len(items))
        say(
            err,
            f"Rows that have their result from earlier, and are not run again: {known:,} of {len(items):,}.{advice}",
        )
    if going_on := sum(item.goes_on and item.is_due for item in items):
        say(err, f"Partial rows that go on where they stopped: {going_on:,}")
    for item in items:
        if not item.is_due:
            _tell_row(item)


def _is_confirmed(model: Job, items: list[Item], options: Options) -> bool:
    due = sum(item.is_due for item in items)
    if options["yes"] or options["dry_run"] or not (due and model.workflow.writes and sys.stdin.isatty()):
        return True
    say(err, f"This workflow has never been proved. It writes to {model.workflow.site}. Rows to do: {due:,}")
    return click.confirm("Go on?", err=True)


async def _work_off(items: list[Item], results: ResultsFile, runs: Runs, options: Options) -> Schedule:
    async with _on_the_queue(runs, options) if options["queue"] else _on_this_machine(options) as schedule:
        advice = DirectAdvice(runs.home, sum(item.is_due for item in items))

        def interrupt() -> None:
            say(err, "Finishing the rows that are running. Press Ctrl-C again to stop at once.")
            schedule.stop("It was interrupted.")

        def on_result(item: Item) -> None:
            _tell_row(item)
            if not options["rate"]:  # or the rate sets the time
                advice.note(item)
            advance()
            try:
                results.add(item)
                item.let_go_of_details()
            except OSError as error:
                schedule.stop(f"Cannot write {results.path}: {error.strerror}.")

        on_interrupt(interrupt)
        schedule.on_result = on_result
        with _progress(items) as advance:
            await schedule.work_off(items)
        return schedule


@asynccontextmanager
async def _on_this_machine(options: Options) -> AsyncIterator[Schedule]:
    pool = Pool(lambda: Engine(headed=options["headed"]), options["workers"] or 1)
    try:
        yield Schedule(lambda job: pool.use(lambda engine: engine.run(job)), pool.size, options["rate"])
    finally:
        await pool.close()


@asynccontextmanager
async def _on_the_queue(runs: Runs, options: Options) -> AsyncIterator[Schedule]:
    from wellworn.batch.queue.ledger import SharedRuns
    from wellworn.batch.queue.submitting import Submitter

    assert isinstance(runs, SharedRuns)
    has_stopped = asyncio.Event()
    submitter = Submitter(runs.server, has_stopped, lambda: say(err, "Still waiting. Is a `wellworn worker` running?"))
    yield Schedule(submitter.run, options["workers"] or IN_THE_QUEUE, options["rate"], has_stopped=has_stopped)


@contextmanager
def _progress(items: list[Item]) -> Iterator[Callable[[], None]]:
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=err, transient=True, refresh_per_second=4, disable=not err.is_terminal) as bar:
        task = bar.add_task("", total=len(items), completed=sum(not item.is_due for item in items))
        yield lambda: bar.advance(task)


def _tell_row(item: Item) -> None:
    if item.result and item.result.exit_code:
        say(err, f"{item.label}: ", (item.result.status, "yellow"), f": {item.result.reason}")


def _summary(schedule: Schedule, items: list[Item], results: ResultsFile) -> Result:
    """Returns the result of the worst row, with a reason that describes the whole batch."""
    bad = [item.result for item in items if isinstance(item.result, Result) and item.result.exit_code]
    gravest = min(bad, key=lambda result: ("uncertain", "partial", "failed").index(result.status), default=None)
    worst = gravest or Result(status="failed", cause="interrupted", reason=schedule.why_stopped or "")
    left = len(items) - sum(bool(item.result and not item.result.exit_code) for item in items)
    reason = f"{left:,} of {len(items):,} rows did not succeed. The results are in {results.path}. {worst.reason}"
    return worst.model_copy(update={"reason": reason.strip()})


def _tell_ways(items: list[Item]) -> None:
    results = [item.result for item in items if item.result and item.result.way]
    direct = sum(result.way == "direct" for result in results)
    say(out, f"Rows that went direct: {direct:,}. Rows that went through the browser: {len(results) - direct:,}.")
    if not direct and results and results[-1].why_browser:
        say(out, results[-1].why_browser)


def _tell_repairs(items: list[Item]) -> None:
    results = [item.result for item in items if item.result]
    used = Counter(result.repair for result in results if result.repair)
    if calls := sum(result.model_calls for result in results):
        say(out, ("agent", "magenta"), f": {counted(calls, 'model call')}")
    for path, rows in used.items():
        say(out, f"The site has changed, so {counted(rows, 'row')} ran the repair {path}.")
    for path in {
        result.candidate
        for result in results
        if result.candidate and Path(result.candidate).resolve() not in map(Path, used)
    }:
        say(out, f"The site has changed. The repaired workflow is {path}. Compare it with `wellworn diff`.")


def _report(schedule: Schedule, items: list[Item], results: ResultsFile) -> int:
    counts = Counter[str](item.result.status if item.result else NOT_RUN for item in items)
    _finish(results, counts)
    if results.tells_way:
        _tell_ways(items)
    _tell_next_moves(schedule, counts)
    _tell_repairs(items)
    if all(item.result and not item.result.exit_code for item in items):
        return 0
    return _failing_exit_code(schedule, counts)


def _finish(results: ResultsFile, counts: Counter[str]) -> None:
    tally = ", ".join(f"{count:,} {status}" for status, count in counts.most_common()) or "The file has no rows"
    if beyond := len(results.items) - counts.total():
        tally += f", {beyond:,} beyond --limit"
    try:
        results.finish()
        say(out, (tally, "bold"), f". The results are in {results.path}.")
    except BadInput as error:  # the exit code still tells what happened on the site
        say(out, (tally, "bold"), f".\nerror: {error}")


def _tell_next_moves(schedule: Schedule, counts: Counter[str]) -> None:
    if schedule.why_stopped:
        say(out, ("Stopped", "bold red"), f": {schedule.why_stopped}\nRun the same command to do the other rows.")
    if counts["uncertain"]:
        say(out, "An uncertain row is not sent again. Look at the site, then: wellworn settle RUN --done|--not-done")
    if counts["partial"]:
        say(out, "Correct a partial row in the list, and run the same command. It goes on where it stopped, if it can.")


def _failing_exit_code(schedule: Schedule, counts: Counter[str]) -> int:
    return 3 if counts["uncertain"] else 4 if counts["partial"] else 2 if schedule.error and len(counts) == 1 else 1
