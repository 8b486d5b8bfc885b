"""The tools with which a client teaches a task: start_recording, the built-in agent's tools, and compile."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urljoin

from wellworn.agent.browser_tools import browser_tools
from wellworn.agent.policy import told
from wellworn.agent.prompts import EXPLORING, PAGES, TEACHING, brief
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.compiler.judge import judge
from wellworn.core.masking import MARK
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import read_trace
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.request import origin
from wellworn.engine.running.agent_session import GIVE_UP, opening_words
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.compiling import write_workflow
from wellworn.engine.teaching.exploring.entered import entered
from wellworn.engine.teaching.exploring.free_name import free_name
from wellworn.engine.teaching.exploring.lesson import PATIENCE_S, Lesson
from wellworn.engine.teaching.exploring.review import TurnedBack
from wellworn.engine.teaching.exploring.teaching import FINISH, Teaching
from wellworn.engine.teaching.recording import header_for
from wellworn.library.runs.history import new_run_id
from wellworn.mcp.library_tools import way_into_use, yaml_of
from wellworn.mcp.pending_calls import PendingCalls
from wellworn.mcp.permissions import Permissions
from wellworn.replayer.browser import GuardedBrowser

NOT_ALLOWED = "Writes are blocked. To teach a task that writes, the user must start `wellworn mcp` with --allow-writes."
NO_SECRETS = "There are no secrets. For a sign-in, the user must start `wellworn mcp` with --url and --secret password."
_RULINGS = {True: "holds", False: "fails", None: "unknown"}


class RecordingTools:
    """Holds one recording at a time. The browser is open only during a recording."""

    def __init__(self, permissions: Permissions, engine: Engine) -> None:
        self._permissions, self._engine = permissions, engine
        self._line, self._exits = PendingCalls(), AsyncExitStack()
        self._teaching: Teaching | None = None
        self._trace: Path | None = None  # of the last recording

    def tools(self) -> list[Tool]:
        task = {"task": text("The task in one sentence, with the very values that you will use.", minLength=1)}
        default = f" By default {self._permissions.url}." if self._permissions.url else ""
        url = {"url": text(f"Where to begin.{default}")}
        name = text("Such as add-product. By default it comes from the task.")
        tools = [
            Tool(
                "start_recording",
                "Teach a browser task by doing it once, for real. Opens a browser, and returns its page and the rules. "
                "Act with the browser tools, then call finish and compile. Where a run_ tool does the task, use that.",
                arguments(task, **url) if self._permissions.url else arguments(task | url),
                self._start,
            ),
            *browser_tools(self._browsing, {}, can_keep=True),
            Tool("finish", *FINISH, self._finish),
            Tool("give_up", *GIVE_UP, self._give_up),
            Tool(
                "compile",
                "Turn the finished recording into a workflow, and return its YAML.",
                arguments(name=name),
                self._compile,
            ),
        ]
        return [replace(tool, call=partial(self._in_turn, tool)) for tool in tools]

    @property
    def is_recording(self) -> bool:
        return self._teaching is not None

    async def close(self) -> None:
        await self._line.close()
        await self._end()

    async def _in_turn(self, tool: Tool, /, **given: Any) -> Outcome:
        async def call() -> Outcome:
            teaching = self._teaching
            try:
                outcome = await tool.call(**given)
            except Refusal as refusal:
                _note_turn(teaching, tool, given, Outcome(str(refusal), is_error=True))
                raise
            _note_turn(teaching, tool, given, outcome)
            if teaching and not self._teaching:  # the conversation was saved before this last turn
                teaching.keep_talk()
            return outcome

        return await self._line.do(call)

    def _browsing(self, name: str) -> Callable[..., Awaitable[Outcome]]:
        async def call(**given: Any) -> Outcome:
            policy = self._current().executor.policy
            lacked = policy.permissions_lacked
            outcome: Outcome = await getattr(self._current().browser_tools, name)(**given)
            if policy.permissions_lacked > lacked:
                return replace(outcome, text=f"{outcome.text}\n{NOT_ALLOWED}")
            return outcome

        return call

    def _current(self) -> Teaching:
        if self._teaching is None:
            raise Refusal("Nothing is being recorded. Call start_recording first.")
        return self._teaching

    async def _start(self, task: str, url: str = "") -> Outcome:
        await self._finish_despite_doubts()
        if self._teaching:
            raise Refusal("A recording is under way. Call look to go on with it, or give_up to end it.")
        lesson, permissions = self._lesson(task, url), self._permissions
        try:
            async with AsyncExitStack() as exits:
                starting = GuardedBrowser.start(permissions.settings.browser, headed=permissions.headed)
                browser = await exits.enter_async_context(starting)
                lesson = await exits.enter_async_context(entered(self._engine.runs, lesson))
                self._teaching = await exits.enter_async_context(Teaching.begin(browser, lesson))
                self._exits, self._trace = exits.pop_all(), lesson.trace
        except RunStopped as stop:
            lesson.trace.unlink(missing_ok=True)
            raise Refusal(f"No recording was started. {stop.message}") from None
        lacking = []
        if not permissions.allow_writes:
            lacking.append(NOT_ALLOWED)
        if not permissions.secrets:
            lacking.append(NO_SECRETS)
        opening = await opening_words(self._teaching.executor, self._teaching.brief(self._engine))
        taught_with = [tool for tool in self.tools() if tool.name not in ("start_recording", "compile")]
        self._teaching.executor.talk.begin(EXPLORING, taught_with, opening)
        return Outcome(brief("Recording.", PAGES, TEACHING, *lacking, opening))

    def _lesson(self, task: str, url: str) -> Lesson:
        permissions = self._permissions
        header = header_for(urljoin(permissions.url, url) if permissions.url else url, task, None, permissions.secrets)
        if not permissions.covers(header.url):
            raise Refusal(f"The user has limited this server to {origin(permissions.url or '')}.")
        # A task that names a secret may enter it anywhere on the site. Only a person can give such a task.
        if MARK.search(task) or any(template.slot(name) in task for name in permissions.secrets):
            raise Refusal("The task cannot name a secret. Leave the sign-in out of the sentence.")
        (traces := self._engine.home / "traces").mkdir(mode=0o700, exist_ok=True)
        return Lesson(
            traces / f"{new_run_id()}.trace",
            header.model_copy(update={"agent": "an MCP client"}),
            permissions.secrets,
            AgentSettings(allow_writes=permissions.allow_writes, origins=permissions.origins),
            replace(permissions.settings, patience=PATIENCE_S),
            permissions.files(),
        )

    async def _finish(self, summary: str, parameters: dict[str, Any], drop: Sequence[str] = ()) -> Outcome:
        teaching = self._current()
        try:
            ended = await teaching.finish(summary, parameters, drop)
        except TurnedBack as review:  # doubts are no error: a client may go straight on to compile
            return Outcome(str(review), is_error=not review.is_workable)
        await self._end()
        findings = judge(read_trace(teaching.lesson.trace))
        lines = [f"- {found.dimension} {_RULINGS[found.holds]}: {found.evidence}" for found in findings]
        has_failed = any(found.holds is False for found in findings)
        advice = "It cannot be compiled. Tell the user." if has_failed else "Call compile."
        return Outcome(brief(ended.text, ("The verdict:", lines), _writes_of(teaching), advice), is_error=has_failed)

    async def _finish_despite_doubts(self) -> None:
        if self._teaching and (claim := self._teaching.claim):
            await self._finish(claim.summary, claim.params, self._teaching.dropped)

    async def _give_up(self, reason: str) -> Outcome:
        teaching = self._current()
        ended = await teaching.give_up(reason)
        await self._end()
        return Outcome(brief(ended.text, _writes_of(teaching)))

    async def _compile(self, name: str | None = None) -> Outcome:
        await self._finish_despite_doubts()
        if self._teaching or not self._trace:
            raise Refusal(f"There is no finished recording. Call {'finish' if self._teaching else 'start_recording'}.")
        with TemporaryDirectory() as folder:
            written = write_workflow(self._trace, Path(folder) / "taught.yaml", name=name)
        file, warnings, problem = written.file, written.warnings, written.readiness.problem
        if name is None and (free := free_name(self._engine.library, file.workflow)) != file.workflow.name:
            file = workflow_file.loads(workflow_file.dumps(file.workflow.model_copy(update={"name": free})))
        version = self._engine.library.add(file, "agent", "taught through MCP", (str(self._trace),))
        return Outcome(
            brief(
                f"The workflow {version} is kept as {self._engine.library.path(version)}.",
                yaml_of(file),
                ("Warnings:", (f"- {warning}" for warning in warnings)),
                f"Not ready: {problem}" if problem else "Ready: it was tried out on the site, with every write held.",
                f"The user can replay it with `wellworn run {version}`. {way_into_use(version)}",
            )
        )

    async def _end(self) -> None:
        self._teaching = None
        await self._exits.aclose()


def _note_turn(teaching: Teaching | None, tool: Tool, given: dict[str, Any], outcome: Outcome) -> None:
    if teaching and tool.name not in ("start_recording", "compile"):
        talk = teaching.executor.talk
        call = f"call_{len(talk.messages)}"
        talk.add("assistant", [{"type": "tool_use", "id": call, "name": tool.name, "input": given}])
        talk.add("user", [talk.result(call, outcome)])


def _writes_of(teaching: Teaching) -> tuple[str, list[str]]:
    policy = teaching.executor.policy
    sent = [f"- {policy.masker.text(told(sent.request))}" for sent in policy.sent]
    return "These writes were sent, and a new recording would repeat them:", sent
