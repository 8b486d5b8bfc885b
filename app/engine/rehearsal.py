"""Replays a new workflow up to its first write, to see at once whether it does what was recorded."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.engine import Engine
from wellworn.engine.job import prepare
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.session import Settings

PATIENCE_S = 5


def can_be_rehearsed(file: WorkflowFile) -> bool:
    """Whether the guard can block the first write. If it cannot, a replay would do the task again."""
    return bool(file.workflow.writes and file.workflow.writes[0].sends)


async def rehearsal_of(
    file: WorkflowFile, secrets: Mapping[str, str], browser: BrowserSettings, running: GuardedBrowser | None = None
) -> Result:
    """Returns the result of a dry run with the recorded values. It saves no run and no session."""
    needed = {name: text for name, text in secrets.items() if name in file.workflow.secrets}
    with TemporaryDirectory() as folder:
        settings = Settings("dry run", PATIENCE_S, Path(folder), browser=browser.model_copy(update={"cdp": None}))
        try:
            async with Engine(home=folder, browser=running) as engine:
                job = prepare(file, file.workflow.examples, secrets=needed, settings=settings)
                return await engine.run(replace(job, retries=0))
        except BadInput as error:
            return Result(status="failed", cause="bad_input", reason=str(error))


async def rehearse(
    file: WorkflowFile, secrets: Mapping[str, str], browser: BrowserSettings, running: GuardedBrowser | None = None
) -> tuple[bool, str]:
    """Returns whether the replay reached the write, and a message for the user."""
    result = await rehearsal_of(file, secrets, browser, running)
    if result.cause == "bad_input":
        return False, f"It could not be rehearsed. {result.reason}"
    if result.status == "rehearsed":
        return True, "A replay reached the write, and the request was as recorded. It was not sent."
    if result.status == "succeeded":
        return True, "A replay found the site in the recorded state, and had nothing to send."
    told = f"A replay stopped at line {result.line}: {result.reason}"
    if result.cause == "no_match":
        told += " That is normal if the task removed or renamed its record."
    return False, told
