"""wellworn settle"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, flags, queue_flag


@click.command("settle")
@click.argument("run_id", metavar="RUN")
@click.option("--done/--not-done", "is_done", default=None, help="You looked, and the write was (not) made.")
@click.option("--workflow", metavar="FILE|NAME", help="Read the proof of this corrected workflow instead.")
@click.option("--new", "is_new", is_flag=True, help="With --workflow: the site had no such record before the run.")
@click.option("--account", default="", help="Use the session that `wellworn login --account` saved.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@flags("timeout")
@queue_flag
@browser_flags
def command(run_id: str, is_done: bool | None, as_json: bool, queue: str | None, **options: Any) -> None:
    """Repeat the proof of an uncertain or crashed run. Nothing is written."""
    from contextlib import suppress
    from dataclasses import replace

    from wellworn.cli.run_output import tell_result
    from wellworn.cli.settings import with_settings
    from wellworn.cli.work.run import with_engine
    from wellworn.core.errors import BadInput
    from wellworn.core.result import Result
    from wellworn.core.workflow.workflow_file import WorkflowFile
    from wellworn.engine.preparing.job import prepare_to_settle
    from wellworn.engine.running.corrected_proof import Correction, check_settling
    from wellworn.engine.running.engine import Engine
    from wellworn.engine.running.library_updates import load_workflow
    from wellworn.replayer.session import Settings

    check_settling(is_done=is_done, has_workflow=bool(options["workflow"]), is_new=options["is_new"])
    file: WorkflowFile | None = None

    async def settle(engine: Engine) -> Result:
        nonlocal file
        run = engine.runs.get(run_id)
        with suppress(BadInput):  # it only improves the advice
            file = engine.settler.file_of(run)
        if is_done is not None:
            return await engine.settler.by_word(run, is_done=is_done)
        if run.result and run.result.status != "uncertain":
            return run.result
        chosen = with_settings(options, run.named_as)
        settings = Settings(patience=chosen["timeout"], browser=chosen["browser"])
        corrected = options["workflow"] and load_workflow(engine.library, options["workflow"])
        correction = Correction(corrected.workflow, options["is_new"]) if corrected else None
        job = prepare_to_settle(engine.settler.file_of(run, correction), run.params, settings=settings)
        return await engine.settler.by_proof(run, replace(job, account=chosen["account"]), correction)

    result = with_engine(settle, queue=queue)
    if as_json:
        click.echo(result.model_dump_json())
    else:
        tell_result(result, file)
    sys.exit(result.exit_code)
