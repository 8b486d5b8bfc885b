"""What exploring and taking over share: a guarded session that an agent drives and the recorder hears."""

from collections.abc import Collection, Sequence

from wellworn.agent.briefs import brief
from wellworn.agent.fence import Fence
from wellworn.agent.pilot import Pilot
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Tool
from wellworn.compiler.calls import role_by_name
from wellworn.core.browser.session import Session
from wellworn.core.formats.result import Spent
from wellworn.recorder.recorder import Recorder


def pilot_for(session: Session, recorder: Recorder, settings: AgentSettings, origins: Collection[str]) -> Pilot:
    journal = recorder.journal
    fence = Fence(session.guard, settings, origins, journal.masker, role_by_name, journal.add)
    return Pilot(session, fence, recorder.catch_up)


async def let_work(
    pilot: Pilot, system: str, task: str, tools: Sequence[Tool], spent: Spent, *, with_skills: bool = True
) -> str | None:
    """Runs the loop, and adds what it cost to `spent`. Returns why it was stopped, unless a tool ended it."""
    from wellworn.agent.loop import work
    from wellworn.agent.model import Model

    settings, site = pilot.fence.settings, pilot.session.workflow.site
    notes = ("What earlier runs have shown about this site:", (f"- {line}" for line in settings.context(site)))
    told = pilot.fence.masker.text(brief(task, notes, (await pilot.look()).text))
    async with Model(settings, spent) as model:
        return await work(
            model, system, told, [*tools, *(settings.tools(site) if with_skills else ())], settings.limits
        )
