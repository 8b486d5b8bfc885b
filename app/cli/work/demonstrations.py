"""Windows in which a person shows what a recording lacks: its result, one step, or a second example."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.cli.run_output import err, say
from wellworn.cli.shared import on_interrupt
from wellworn.cli.work.record_from import FIX_THE_STEP, record_after_replay
from wellworn.compiler import compile_traces
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Trace, read_trace
from wellworn.core.tried import Remedy
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, prepare
from wellworn.engine.preparing.secrets import read_secrets, with_passwords
from wellworn.engine.teaching.recording import Recording, header_for
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.teaching.showing_again import mended
from wellworn.engine.tryout.edits import with_edits
from wellworn.engine.tryout.other_values import recorded_values, secrets_for
from wellworn.engine.tryout.shown_result import with_shown_result
from wellworn.recorder.browsers import recording_context
from wellworn.replayer.session import Settings
from wellworn.review.questions import step_number

TO_DO: dict[Remedy, str] = {
    "show the result": "open the page that shows the stored result, change nothing, and press Finish",
    "show the step": FIX_THE_STEP,
    "second example": "do the task with other values, look at its result, then press Finish",
}


async def demonstrate(review: Review, remedy: Remedy, browser: BrowserSettings) -> None:
    """Adds what the person shows to the review. Raises BadInput if that fails."""
    standing, secrets = review.standing, review.secrets
    file, problem = standing.file, standing.readiness.problem
    try:
        with TemporaryDirectory() as folder:
            shown = Path(folder) / "shown.trace"
            if remedy == "show the result":
                review.take_recording(await with_result(standing.recorded, file, browser, secrets))
            elif remedy == "second example":
                await record_second_example(standing.trace, shown, browser, secrets)
                traces = {"the recording": standing.trace, "the second example": read_trace(shown)}
                merged = compile_traces(traces, name=file.workflow.name).workflow
                review.take_edit(with_edits(standing.compiled.workflow, file.workflow, merged))
            elif problem and (number := step_number(problem, file.workflow)):
                reached, since = await record_after_replay(_job(file, browser, secrets, Path(folder)), number, shown)
                review.take_edit(workflow_file.loads(mended(file, reached, shown, since)[0]).workflow)
    except RunStopped as stop:
        raise BadInput(Masker(secrets).text(stop.message)) from None


async def with_result(
    recorded: Trace, file: WorkflowFile, browser: BrowserSettings, secrets: Mapping[str, str]
) -> Trace:
    with TemporaryDirectory() as folder:
        job, shown = _job(file, browser, secrets, Path(folder)), Path(folder) / "result.trace"
        _, since = await record_after_replay(job, 1, shown, TO_DO["show the result"])
        return with_shown_result(recorded, read_trace(shown), since)


def _job(file: WorkflowFile, browser: BrowserSettings, secrets: Mapping[str, str], folder: Path) -> Job:
    workflow = file.workflow
    settings = Settings(browser=browser.after(workflow.browser))
    return prepare(file, recorded_values(workflow, folder), secrets=secrets_for(workflow, secrets), settings=settings)


async def record_second_example(
    recorded: Trace, path: Path, browser: BrowserSettings, secrets: Mapping[str, str]
) -> None:
    url, stopped = recorded.header.url, asyncio.Event()
    header = header_for(url, "", None, recorded.header.secrets)
    hidden = read_secrets(header.secrets, origin(url), secrets)
    on_interrupt(stopped.set)
    async with (
        recording_context(url, with_passwords(browser, url)) as context,
        Recording(context, path, header, hidden, with_bar=True) as session,
    ):
        say(err, ("Recording", "bold red"), f". Now {TO_DO['second example']}.")
        await session.until_closed(stopped)
