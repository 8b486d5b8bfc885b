"""The scenes of `wellworn demo`, on the bundled mail site."""

from dataclasses import replace
from pathlib import Path

from wellworn.core.browser.session import Settings
from wellworn.core.formats.result import Result
from wellworn.core.formats.workflow_file import WorkflowFile
from wellworn.fixtures import DemoSite
from wellworn.fixtures.demonstrations import DEMONSTRATIONS
from wellworn.recorder.browsers import recording_context

from ._compiling import compile_to_file
from ._engine import Engine
from ._job import Job, prepare
from ._recording import Recording, header_for


async def teach(site: DemoSite, name: str, folder: Path, *, headed: bool = False) -> WorkflowFile:
    """Records one of the scripted demonstrations through the real recorder, and compiles it."""
    shown, trace = DEMONSTRATIONS[name], folder / f"{name}.trace"
    header = header_for(f"{site.url}/", shown.task, shown.values, [])
    async with recording_context(None, headed=headed) as context, Recording(context, trace, header, {}) as recording:
        await shown.perform(recording.page)
    return compile_to_file(trace, name=name, outputs=shown.outputs)[0]


def mail_job(site: DemoSite, file: WorkflowFile, recipient: str, subject: str, message: str) -> Job:
    values = {"recipient": recipient, "subject": subject, "message": message}
    return prepare(file, values, secrets={"password": site.password})


async def run_with_a_faked_save(engine: Engine, site: DemoSite, job: Job) -> Result:
    site.switch(fault="fake")
    try:
        return await engine.run(replace(job, settings=Settings(patience=2)))
    finally:
        site.switch(fault=None)
