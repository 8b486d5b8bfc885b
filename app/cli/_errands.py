"""The work behind `wellworn do`."""

from typing import Any

from wellworn._doing import Errand, do
from wellworn._engine import Engine
from wellworn._job import Job
from wellworn.core.formats.result import Result
from wellworn.core.formats.workflow_file import WorkflowFile

from ._running import bad_input_as_json, fitted, report, settings_from, telling_of_key, with_engine
from ._shared import params_from
from ._telling import err, say


def do_task(options: dict[str, Any]) -> int:
    chosen: list[WorkflowFile] = []

    async def work(engine: Engine) -> Result:
        def fit(job: Job) -> Job:
            chosen.append(job.file)
            values = job.masker.text(", ".join(f"{name} {value!r}" for name, value in job.params.items()))
            say(err, (f"Using {engine.library.with_text(job.file.text)}", "bold"), f" with {values}" * bool(values))
            return fitted(job, engine, options)

        errand = Errand(
            options["task"],
            params_from(options["params"], options["flags"]),
            url=options["url"],
            site=options["site"],
            settings=settings_from(options),
            key=options["key"],
            use_agent=not options["no_agent"],
            fit=fit,
        )
        return await do(engine, errand)

    with bad_input_as_json(options), telling_of_key(options["key"]):
        result = with_engine(work, headed=options["headed"])
    return report(result, next(iter(chosen), None), options)
