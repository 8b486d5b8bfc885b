"""The work behind `wellworn run`."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import click

from wellworn.cli.head_start import HeadStart
from wellworn.cli.invoking import invocation
from wellworn.cli.notifying import notify, notifying_of_bad_input
from wellworn.cli.run_output import err, say, tell_result, tell_step
from wellworn.cli.settings import refuse_browser_flags, with_settings
from wellworn.cli.shared import ledger_at, on_interrupt, params_from
from wellworn.cli.stepping import Stepper
from wellworn.cli.work.record_agent import agent_from
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, prepare
from wellworn.engine.preparing.row_secrets import split_row
from wellworn.engine.running.engine import Engine, Interrupted
from wellworn.engine.running.library_updates import load_workflow
from wellworn.engine.running.result_files import check_table_output, write_table
from wellworn.library.home import open_home
from wellworn.library.runs.history import Runs
from wellworn.library.versions.lifecycle import Library, open_library
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.decision import SendMode

T = TypeVar("T")
_NETWORK_FLAGS = ("proxy", "proxy_bypass", "ca_cert", "client_cert", "client_key")


def run_workflow(options: dict[str, Any], started: HeadStart) -> int:
    with bad_input_as_json(options), notifying_of_bad_input(options["notify"]):
        with telling_of_key(options["key"]):
            if options["cdp"]:
                refuse_browser_flags(options, "The attached browser uses its own network settings.", _NETWORK_FLAGS)
            options = with_settings(options, options["workflow"])
            job = replace(
                job_from(options), pause=Stepper().pause if options["step"] else None, invocation=invocation()
            )
        headed = options["headed"] or options["step"]
        result = with_engine(lambda engine: engine.run(fitted(job, engine, options)), headed=headed, started=started)
    if result.way == "browser" and result.steps:
        started.note_use_of_browser()
    if code := report(result, job.file, options):
        notify(options["notify"], result)
    return code


def report(result: Result, file: WorkflowFile | None, options: dict[str, Any]) -> int:
    """Prints the result, and returns the exit code."""
    if options["as_json"]:
        click.echo(result.model_dump_json())
    elif options["brief"]:
        click.echo(result.summary)
    else:
        tell_result(result, file)
    try:
        if options["csv_path"] and file and result.status == "succeeded":
            write_table(options["csv_path"], file.workflow, result)
            if not (options["as_json"] or options["brief"]):
                say(err, f"Wrote {options['csv_path']}")
    except BadInput as error:  # the exit code still tells what happened on the site
        say(err, f"error: {error}")
        return result.exit_code or int(not result.writes)
    return result.exit_code


@contextmanager
def bad_input_as_json(options: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        if options["as_json"]:
            click.echo(Result(status="failed", cause="bad_input", reason=str(error)).model_dump_json())
        raise


@contextmanager
def telling_of_key(key: str | None) -> Iterator[None]:
    """Adds the key's earlier run to a BadInput, so that nobody concludes that the key's request was never made."""
    try:
        yield
    except BadInput as error:
        if not key:
            raise
        for run in Runs(open_home()).latest(1, key=key):
            status = run.result.status if run.result else "unfinished"
            if status != "failed":
                raise BadInput(f"{error}\nThe key {run.key} has a run already: {run.id} ({status}).") from None
        raise


def job_from(options: dict[str, Any]) -> Job:
    file = load_workflow(open_library(), options["workflow"])
    # Other users can read a command's flags, so only the file may hold a row's secret.
    params, secrets = split_row(file.workflow, params_from(options["params"], ()))
    params |= params_from(None, options["flags"])
    return prepare(
        file, params, site=options["site"], secrets=secrets, settings=settings_from(options), key=options["key"]
    )


def settings_from(options: dict[str, Any]) -> Settings:
    policy: SendMode = "send natively" if options["native_send"] else "send"
    if options.get("dry_run"):
        policy = "dry run"
    direct = options.get("direct", False)
    return Settings(policy, options["timeout"], options["downloads"], browser=options["browser"], direct=direct)


def fitted(job: Job, engine: Engine, options: dict[str, Any]) -> Job:
    """Returns the job with the remaining flags applied. Without --brief, the job prints its steps."""
    if options["csv_path"]:
        check_table_output(job.workflow)
    job = replace(job, account=options["account"], retries=options["retries"], approved_only=options["approved_only"])
    if not options["brief"]:
        job = replace(job, on_step=tell_step)
    job = replace(
        job, screenshots=options.get("screenshots", False), agent=agent_from(options) if "no_agent" in options else None
    )
    if options["dry_run"] or job.pause or is_proven(engine.library, engine.runs, job.file):
        return job
    return replace(job, may_write=asking(job.workflow.site, options))


def is_proven(library: Library, runs: Runs, file: WorkflowFile) -> bool:
    version = library.with_text(file.text)
    return bool(version and version.state == "validated") or runs.has_succeeded(file.text)


def with_engine(
    work: Callable[[Engine], Awaitable[T]],
    *,
    headed: bool = False,
    queue: str | None = None,
    started: HeadStart | None = None,
) -> T | Result:
    """Runs the work with a new engine. After Ctrl-C, it returns the interrupted run's true result."""

    async def main() -> T | Result:
        async with Engine(
            headed=headed, driver=started.driver if started else None, open_runs=ledger_at(queue)
        ) as engine:

            async def until_interrupted() -> T | Result:
                try:
                    return await work(engine)
                except Interrupted as interruption:
                    return interruption.result

            task = asyncio.ensure_future(until_interrupted())
            on_interrupt(task.cancel)
            return await task

    try:
        return started.runner.run(main()) if started else asyncio.run(main())
    except asyncio.CancelledError:
        say(err, "Interrupted. This call sent nothing.")
        sys.exit(130)


def asking(site: str, options: dict[str, Any]) -> Callable[[Step], bool]:
    def may_write(step: Step) -> bool:
        if options["yes"] or not sys.stdin.isatty():
            return True
        say(err, f"This workflow has never been proved. Its next step writes to {site}: {step}")
        try:
            return click.confirm("Go on?", err=True)
        except click.Abort:
            return False

    return may_write
