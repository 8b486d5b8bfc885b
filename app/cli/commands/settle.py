"""wellworn settle"""

import sys

import click

from wellworn.cli.run_flags import queue_flag


@click.command("settle")
@click.argument("run_id", metavar="RUN")
@click.option("--done/--not-done", "is_done", default=None, help="You looked, and the write was (not) made.")
@click.option("--account", default="", help="Use the session that `wellworn login --account` saved.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@queue_flag
def command(run_id: str, is_done: bool | None, account: str, as_json: bool, queue: str | None) -> None:
    """Repeat the proof of an uncertain or crashed run. Nothing is written."""
    from dataclasses import replace

    from wellworn.cli.run_output import tell_result
    from wellworn.cli.work.run import with_engine
    from wellworn.core.result import Result
    from wellworn.engine.engine import Engine
    from wellworn.engine.job import prepare_to_settle

    async def settle(engine: Engine) -> Result:
        run = engine.runs.get(run_id)
        if is_done is not None:
            return await engine.settler.by_word(run, is_done=is_done)
        if run.result and run.result.status != "uncertain":
            return run.result
        job = prepare_to_settle(engine.settler.file_of(run), run.params)
        return await engine.settler.by_proof(run, replace(job, account=account))

    result = with_engine(settle, queue=queue)
    if as_json:
        click.echo(result.model_dump_json())
    else:
        tell_result(result)
    sys.exit(result.exit_code)
