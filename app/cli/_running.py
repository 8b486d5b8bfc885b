"""The work behind `wellworn run`."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import click

from wellworn._engine import Engine, Interrupted
from wellworn._job import Job, prepare
from wellworn._outputs import check_table_output, write_table
from wellworn.core.browser.guard import Policy
from wellworn.core.browser.session import Settings
from wellworn.core.formats import workflow_file
from wellworn.core.formats.errors import BadInput
from wellworn.core.formats.result import Result
from wellworn.core.formats.workflow import Step
from wellworn.library.home import open_home
from wellworn.library.runs import Runs

from ._shared import on_interrupt, params_from
from ._telling import err, say, tell_result, tell_step


def run_workflow(options: dict[str, Any]) -> int:
    try:
        with _telling_of_key(options["key"]):
            job = job_from(options)
        result = with_engine(lambda engine: engine.run(_asking(job, engine, options)), headed=options["headed"])
    except BadInput as error:
        if options["as_json"]:
            click.echo(Result(status="failed", cause="bad_input", reason=str(error)).model_dump_json())
        raise
    if options["as_json"]:
        click.echo(result.model_dump_json())
    else:
        tell_result(result, job.file)
    try:
        if options["csv_path"] and result.status == "succeeded":
            write_table(options["csv_path"], job.workflow, result)
    except BadInput as error:  # the exit code still tells what happened on the site
        say(err, f"error: {error}")
        return result.exit_code or int(not result.writes and bool(options["csv_path"]))
    return result.exit_code


@contextmanager
def _telling_of_key(key: str | None) -> Iterator[None]:
    """Bad input must not pass for the news that the key's request was never made."""
    try:
        yield
    except BadInput as error:
        for run in Runs(open_home()).latest(1, key=key) if key else []:
            status = run.result.status if run.result else "unfinished"
            if status != "failed":
                raise BadInput(f"{error}\nThe key {run.key} has a run already: {run.id} ({status}).") from None
        raise


def job_from(options: dict[str, Any]) -> Job:
    file = workflow_file.load(options["workflow"])
    if options["csv_path"]:
        check_table_output(file.workflow)
    policy: Policy = "dry run" if options["dry_run"] else "send natively" if options["native_send"] else "send"
    settings = Settings(policy, options["timeout"], options["downloads"])
    params = params_from(options["params"], options["flags"])
    job = prepare(file, params, site=options["site"], settings=settings, key=options["key"])
    return replace(job, account=options["account"], retries=options["retries"], on_step=tell_step)


def with_engine(work: Callable[[Engine], Awaitable[Result]], *, headed: bool = False) -> Result:
    """Ctrl-C ends the work with an honest result."""

    async def main() -> Result:
        async with Engine(headed=headed) as engine:

            async def until_interrupted() -> Result:
                try:
                    return await work(engine)
                except Interrupted as interruption:
                    return interruption.result

            task = asyncio.ensure_future(until_interrupted())
            on_interrupt(task.cancel)
            return await task

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        say(err, "Interrupted. This call sent nothing.")
        sys.exit(130)


def _asking(job: Job, engine: Engine, options: dict[str, Any]) -> Job:
    if options["yes"] or options["dry_run"] or not sys.stdin.isatty() or engine.runs.has_succeeded(job.file.text):
        return job

    def may_write(step: Step) -> bool:
        say(err, f"This workflow has never been proved. Its next step writes to {job.workflow.site}: {step}")
        try:
            return click.confirm("Go on?", err=True)
        except click.Abort:
            return False

    return replace(job, may_write=may_write)
