"""Shared by exploring and taking over: a guarded session that an agent drives and the recorder records."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path

from wellworn.agent.executor import Executor
from wellworn.agent.policy import AgentPolicy, WriteRules
from wellworn.agent.prompts import brief
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Tool, arguments, text
from wellworn.compiler.classify.live import LiveClassifier
from wellworn.core.result import Spent
from wellworn.core.trace import VERSION, Header
from wellworn.core.workflow import template
from wellworn.core.workflow.origins import origins_of
from wellworn.engine.running.attempt import Attempt
from wellworn.library.database import open_database
from wellworn.library.home import open_home
from wellworn.library.notes.site_notes import notes_for
from wellworn.recorder.journal import Journal
from wellworn.recorder.recorder import Recorder
from wellworn.replayer.session import Session

GIVE_UP = ("End without having done the task.", arguments({"reason": text("Why it cannot be done.")}))


def executor_for(
    session: Session, recorder: Recorder, settings: AgentSettings, origins: Collection[str], rules: WriteRules
) -> Executor:
    journal = recorder.journal
    classifier = LiveClassifier()
    for name in session.workflow.parameters:  # the replay may have entered them already
        classifier.note("loading", str(session.values.get(name, "")))
    policy = AgentPolicy(session.guard, settings, origins, journal.masker, classifier, journal.add, rules)
    return Executor(session, policy, recorder.catch_up)


def task_of(attempt: Attempt) -> str:
    workflow, values = attempt.job.workflow, attempt.session.values
    return template.render(
        workflow.task, {name: template.slot(name) for name in template.names(workflow.task)} | values
    )


@asynccontextmanager
async def on_live_page(
    attempt: Attempt, settings: AgentSettings, trace: Path, rules: WriteRules
) -> AsyncIterator[tuple[Executor, Journal]]:
    """Attaches the recorder and the agent's policy to a replay's session."""
    session, job = attempt.session, attempt.job
    known = {name: value for name, value in session.values.items() if isinstance(value, str)}
    params = {name: value for name, value in (known | job.params).items() if name not in job.secrets}
    page = session.finder.tabs.page
    given = {"url": page.url, "task": task_of(attempt), "params": params, "secrets": list(job.secrets)}
    header = Header.model_validate(given | {"wellworn_trace": VERSION, "agent": settings.model})
    recorder, attempt.is_reusable = Recorder(trace, header, job.secrets), False
    try:
        await recorder.attach(attempt.context)
        recorder.follow(page)
        settings = replace(settings, home=attempt.home)
        yield executor_for(session, recorder, settings, origins_of(job.workflow), rules), recorder.journal
    finally:
        await recorder.finish()


async def opening_words(executor: Executor, task: str) -> str:
    """Returns the agent's first message: the task, the notes on its site, and the page."""
    with closing(open_database(open_home(executor.policy.settings.home))) as db:
        known = notes_for(db, executor.session.workflow.site, task.partition("\n")[0])
    notes = ("What earlier runs have shown about this site:", (f"- {line}" for line in known))
    return executor.policy.masker.text(brief(task, notes, (await executor.look()).text))


async def let_work(executor: Executor, system: str, task: str, tools: Sequence[Tool], spent: Spent) -> str | None:
    """Runs the agent's loop, and adds the cost to `spent`. Returns why the loop stopped, or None if a tool ended it."""
    settings, told = executor.policy.settings, await opening_words(executor, task)
    if settings.caller:
        return await settings.caller(system, told, tools)
    from wellworn.agent.loop import work
    from wellworn.agent.model import Model

    async with Model(settings, spent) as model:
        return await work(model, system, told, tools, settings.limits, executor.talk)
