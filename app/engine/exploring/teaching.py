"""A session in which an agent does a task for the first time. Ours and an MCP client both get these tools."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from wellworn.agent.browser_tools import BrowserTools, NamedRead
from wellworn.agent.executor import Executor
from wellworn.agent.prompts import EXPLORING, brief
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.compiler import compile_trace
from wellworn.core.errors import BadInput
from wellworn.core.masking import mark
from wellworn.core.result import Spent
from wellworn.core.trace import Claim, Trace, read_trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import VERSION, Step, Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.agent_session import GIVE_UP, executor_for, let_work
from wellworn.engine.engine import Engine
from wellworn.engine.exploring.lesson import Lesson
from wellworn.engine.exploring.skills import Skills
from wellworn.engine.exploring.witness import findings_of
from wellworn.engine.secrets import with_passwords
from wellworn.recorder.browsers import profile_of
from wellworn.recorder.recorder import Recorder
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.page.tabs import held
from wellworn.replayer.session import Session
from wellworn.replayer.writes.ledger import NoLedger

_VALUE = {"anyOf": [text("", minLength=1), {"type": "array", "items": text(""), "minItems": 1}]}
FINISH = (
    "End the task, once a page that lists the stored result has been looked at. The harness checks the claim.",
    arguments(
        {
            "summary": text("What was done, in one sentence."),
            "parameters": {
                "type": "object",
                "description": 'The values that differ from run to run, as they were used: {"name": "Ann Lee"}.',
                "propertyNames": {"pattern": r"^[A-Za-z_]\w{0,59}$"},
                "additionalProperties": _VALUE,
            },
        }
    ),
)


class Teaching:
    def __init__(self, lesson: Lesson, executor: Executor, recorder: Recorder) -> None:
        self.lesson, self.executor, self._recorder = lesson, executor, recorder
        self.outputs: dict[str, Value] = {}
        self._was_reminded = False
        given = [value for value in (lesson.header.params or {}).values() if isinstance(value, str)]
        files = [*lesson.files, *(value for value in given if len(value) < 250 and Path(value).is_file())]
        in_task = [name for name in lesson.secrets if template.slot(name) in lesson.header.task]
        self.browser_tools = BrowserTools(executor, lesson.secrets, in_task, files, self._keep)

    @classmethod
    @asynccontextmanager
    async def begin(cls, browser: GuardedBrowser, lesson: Lesson) -> AsyncIterator["Teaching"]:
        """Raises RunStopped where the first page cannot be opened."""
        header, site = lesson.header, origin(lesson.header.url)
        task = header.task
        for name in lesson.secrets:
            task = task.replace(template.slot(name), mark(name))
        opening = Step(open=template.escape(header.url))
        workflow = Workflow(wellworn=VERSION, name="teaching", task="", site=site, steps=[opening])
        browsing = replace(lesson.browsing, browser=with_passwords(lesson.browsing.browser, site))
        async with browser.turn, AsyncExitStack() as exits:
            context = await browser.context(f"teaching {lesson.trace}", site, browsing.browser, lesson.state)
            exits.push_async_callback(browser.release, context)
            page = context.pages[0]
            told = header.model_copy(update={"task": task, "browser": await profile_of(page)})
            recorder = Recorder(lesson.trace, told, dict(lesson.secrets))
            try:
                await recorder.attach(context)
                recorder.follow(page)
                values: dict[str, Value] = {**(header.params or {}), **lesson.secrets}
                session = Session(context, page, workflow, values, NoLedger(), browsing)
                executor = executor_for(session, recorder, lesson.settings, [site], lesson.writes)
                browser.guard = session.guard
                await session.perform(opening)
                yield cls(lesson, executor, recorder)
            finally:
                await recorder.finish()

    async def explore(self, spent: Spent) -> str | None:
        """Has our own agent do the task. Returns why it was stopped, if it was."""
        tools = [
            *self.browser_tools.tools(),
            Tool("finish", *FINISH, self.finish),
            Tool("give_up", *GIVE_UP, self.give_up),
        ]
        async with Engine(home=self.lesson.settings.home) as engine:
            skills = Skills(self.lesson, self.executor, engine, self.browser_tools.files, self.outputs)
            return await let_work(self.executor, EXPLORING, self.brief(), [*tools, *skills.tools()], spent)

    def brief(self) -> str:
        header = self.lesson.header
        return brief(
            f"Task: {header.task}",
            ("Values:", (f"- {name}: {value}" for name, value in (header.params or {}).items())),
            (
                "Secrets:",
                (f"- {template.slot(name, 'totp' if name == 'totp' else '')}" for name in self.lesson.secrets),
            ),
            ("Files that may be uploaded:", (f"- {path}" for path in self.browser_tools.files)),
        )

    async def finish(self, summary: str, parameters: dict[str, Any]) -> Outcome:
        """The first try is turned back if the workflow would lack something that the agent can still supply."""
        if taken := sorted(parameters.keys() & {*self.lesson.secrets, *self.outputs}):
            raise Refusal(f"{taken[0]} is a secret or an output, so it cannot be a parameter.")
        claim = Claim(is_done=True, summary=summary, params=self.executor.policy.masker.data(parameters))
        await self.executor.look()
        recorded = self._recorded()
        recorded.events.append(claim)
        try:
            workflow = compile_trace(recorded).workflow
        except BadInput:
            workflow = None
        if not self._was_reminded and (lacking := _lacking(workflow)):
            self._was_reminded = True
            raise Refusal(f"Not finished yet. {lacking} Then call finish again.")
        self._recorder.journal.add(claim)
        if workflow:
            for finding in await findings_of(self.executor, workflow, recorded):
                self._recorder.journal.add(finding)
        return Outcome("The recording has ended.", ends=True)

    async def give_up(self, reason: str) -> Outcome:
        self._recorder.journal.add(Claim(is_done=False, summary=reason[:500]))
        return Outcome("The recording has ended.", ends=True)

    def _recorded(self) -> Trace:
        self._recorder.journal.flush()
        recorded = read_trace(self.lesson.trace)
        return Trace(recorded.header, recorded.events)

    async def _keep(self, reading: NamedRead) -> None:
        element = reading.element
        if reading.name in (*self.outputs, *self.executor.session.values):
            raise Refusal(f"The name {reading.name} is taken. Choose another.")
        aim = await self.executor.session.finder.aim(element.target, "look")
        await self._recorder.mark_to_read(await held(aim.frame), reading.name)
        self.outputs[reading.name] = self.executor.policy.masker.text(element.page.value(element.node))


def _lacking(workflow: Workflow | None) -> str | None:
    if workflow is None or not (workflow.writes or workflow.outputs or any(s.download for s in workflow.steps)):
        return "Nothing has been written, read with a name or downloaded. Do the task first."
    if unproved := WritePlan(workflow).unproved():
        return (
            f"No page so far shows the stored result of `{unproved[0]}`. Open the list that has it, or search for it."
        )
    if unused := [name for name, parameter in workflow.parameters.items() if parameter.enum]:
        return f"No step typed, chose or clicked the value of {unused[0]}. Give it as it was used, or leave it out."
    return None
