"""The scenes of `wellworn demo`, on the bundled mail site."""

from dataclasses import replace
from pathlib import Path

from wellworn.agent.settings import AgentSettings
from wellworn.core.result import Result, Spent
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, prepare
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.engine.teaching.exploring.lesson import Lesson
from wellworn.engine.teaching.exploring.teaching import Teaching
from wellworn.engine.teaching.recording import Recording, header_for
from wellworn.fixtures import DemoSite
from wellworn.fixtures.demonstrations import DEMONSTRATIONS
from wellworn.fixtures.stand_in import StandIn
from wellworn.recorder.browsers import recording_context
from wellworn.replayer.session import Settings

PATIENCE_S = 2  # short, since two scenes wait for all of it


async def teach(site: DemoSite, name: str, folder: Path, *, headed: bool = False) -> WorkflowFile:
    """Records one of the scripted demonstrations through the real recorder, and compiles it."""
    shown, trace = DEMONSTRATIONS[name], folder / f"{name}.trace"
    header = header_for(f"{site.url}/", shown.task, shown.values, [])
    async with (
        recording_context(site.url, headed=headed) as context,
        Recording(context, trace, header, {}) as recording,
    ):
        await shown.perform(recording.page)
    return compile_to_file(trace, name=name, outputs=shown.outputs)[0]


def mail_job(site: DemoSite, file: WorkflowFile, recipient: str, subject: str, message: str) -> Job:
    values = {"recipient": recipient, "subject": subject, "message": message}
    return prepare(file, values, secrets={"password": site.password}, settings=Settings(patience=PATIENCE_S))


async def explore(engine: Engine, site: DemoSite, task: str, trace: Path, settings: AgentSettings) -> Spent:
    """Lets the agent teach the task, with writes allowed."""
    secrets, spent = {"password": site.password}, Spent()
    header = header_for(f"{site.url}/", task, None, secrets).model_copy(update={"agent": settings.model})
    lesson = Lesson(trace, header, secrets, replace(settings, allow_writes=True))
    async with Teaching.begin(await engine.browser(), lesson) as teaching:
        await teaching.explore(spent)
    return spent


def agent_on(stand_in: StandIn) -> AgentSettings:
    """Returns settings that use the stand-in. No real model is called, whatever the environment says."""
    return AgentSettings(model=stand_in.model, api_key=stand_in.key, base_url=stand_in.url)


async def run_with_a_faked_save(engine: Engine, site: DemoSite, job: Job) -> Result:
    site.switch(fault="fake")
    try:
        return await engine.run(job)
    finally:
        site.switch(fault=None)
