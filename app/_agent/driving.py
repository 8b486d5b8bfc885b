"""What exploring and taking over share: a guarded session that an agent drives and the recorder hears."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path

from wellworn._attempt import Attempt
from wellworn.agent.briefs import brief
from wellworn.agent.fence import Fence
from wellworn.agent.pilot import Pilot
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Tool, arguments, text
from wellworn.compiler.calls import role_by_name
from wellworn.core.browser.session import Session
from wellworn.core.formats import template
from wellworn.core.formats.result import Spent
from wellworn.core.formats.trace import VERSION, Header
from wellworn.core.formats.weakening import origins_of
from wellworn.library.database import open_database
from wellworn.library.home import open_home
from wellworn.library.notes import notes_for
from wellworn.recorder.recorder import Recorder

GIVE_UP = ("End without having done the task.", arguments({"reason": text("Why it cannot be done.")}))


def pilot_for(session: Session, recorder: Recorder, settings: AgentSettings, origins: Collection[str]) -> Pilot:
    journal = recorder.journal
    fence = Fence(session.guard, settings, origins, journal.masker, role_by_name, journal.add)
    return Pilot(session, fence, recorder.catch_up)


def task_of(attempt: Attempt) -> str:
    workflow, values = attempt.job.workflow, attempt.session.values
    return template.render(
        workflow.task, {name: template.slot(name) for name in template.names(workflow.task)} | values
    )


@asynccontextmanager
async def on_live_page(attempt: Attempt, settings: AgentSettings, trace: Path) -> AsyncIterator[Pilot]:
    """Puts the recorder and the fence on a replay's session."""
    session, job = attempt.session, attempt.job
    known = {name: value for name, value in session.values.items() if isinstance(value, str) and "|" not in name}
    params = {name: value for name, value in (known | job.params).items() if name not in job.secrets}
    page = session.finder.tabs.page
    given = {"url": page.url, "task": task_of(attempt), "params": params, "secrets": list(job.secrets)}
    header = Header.model_validate(given | {"wellworn_trace": VERSION, "agent": settings.model})
    recorder, attempt.is_reusable = Recorder(trace, header, job.secrets), False
    try:
        await recorder.attach(attempt.context)
        recorder.follow(page)
        yield pilot_for(session, recorder, replace(settings, home=attempt.home), origins_of(job.workflow))
    finally:
        await recorder.finish()


async def opening_words(pilot: Pilot, task: str) -> str:
    """The task, the notes on its site, and the page."""
    with closing(open_database(open_home(pilot.fence.settings.home))) as db:
        known = notes_for(db, pilot.session.workflow.site, task.partition("\n")[0])
    notes = ("What earlier runs have shown about this site:", (f"- {line}" for line in known))
    return pilot.fence.masker.text(brief(task, notes, (await pilot.look()).text))


async def let_work(pilot: Pilot, system: str, task: str, tools: Sequence[Tool], spent: Spent) -> str | None:
    """Runs the loop, and adds what it cost to `spent`. Returns why it was stopped, unless a tool ended it."""
    from wellworn.agent.loop import work
    from wellworn.agent.model import Model

    settings, told = pilot.fence.settings, await opening_words(pilot, task)
    async with Model(settings, spent) as model:
        return await work(model, system, told, tools, settings.limits)
