"""The work behind `wellworn do`."""

from typing import Any

from wellworn.cli.head_start import HeadStart
from wellworn.cli.run_output import err, say
from wellworn.cli.settings import with_settings
from wellworn.cli.shared import params_from
from wellworn.cli.work.record_agent import agent_from
from wellworn.cli.work.run import bad_input_as_json, fitted, report, settings_from, telling_of_key, with_engine
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.by_sentence import TaskRequest, do
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.engine import Engine


def do_task(options: dict[str, Any], started: HeadStart) -> int:
    chosen: list[WorkflowFile] = []

    async def work(engine: Engine) -> Result:
        def fit(job: Job) -> Job:
            chosen.append(job.file)
            values = job.masker.text(", ".join(f"{name} {value!r}" for name, value in job.params.items()))
            version = engine.library.with_text(job.file.text)
            say(err, (f"Using {version}", "bold"), f" with {values}" if values else "")
            return fitted(job, engine, options)

        def exploring(why: str) -> None:
            if options["csv_path"]:
                raise BadInput(f"{why} The agent returns no table, so leave out --csv to let it explore.")
            say(err, f"{why}\n", ("The agent explores.", "bold"))

        known = TaskRequest(
            options["task"],
            params_from(options["params"], options["flags"]),
            url=options["url"],
            site=options["site"],
            settings=settings_from(options),
            key=options["key"],
            account=options["account"],
            agent=agent_from(options),
            approved_only=options["approved_only"],
            agent_secrets=options["secrets"],
            on_exploring=exploring,
            fit=fit,
        )
        return await do(engine, known)

    with bad_input_as_json(options), telling_of_key(options["key"]):
        options = with_settings(options)
        result = with_engine(work, headed=options["headed"], started=started)
    if result.way == "browser" and result.steps:
        started.note_use_of_browser()
    return report(result, next(iter(chosen), None), options)
