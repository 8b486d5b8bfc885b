"""A session in which an agent does a task for the first time. Our agent and an MCP client get the same tools."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from wellworn.agent.browser_tools import BrowserTools, NamedRead
from wellworn.agent.executor import Executor
from wellworn.agent.prompts import EXPLORING, brief
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.compiler import Compiled, compile_trace
from wellworn.compiler.second_look import plan_second_look
from wellworn.core.errors import BadInput
from wellworn.core.masking import mark
from wellworn.core.result import Spent
from wellworn.core.trace import Claim, Signal, Trace, read_trace, replace_trace
from wellworn.core.tried import Ending, Sighting
from wellworn.core.workflow import template
from wellworn.core.workflow.model import VERSION, Step, Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import Value
from wellworn.engine.preparing.secrets import with_passwords
from wellworn.engine.running.agent_session import GIVE_UP, executor_for, let_work
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.exploring.dropping import dropped_filters, refuse_if_a_write_is_lost, undoing
from wellworn.engine.teaching.exploring.experience import keep_talk
from wellworn.engine.teaching.exploring.known_logins import known_logins
from wellworn.engine.teaching.exploring.lesson import Lesson
from wellworn.engine.teaching.exploring.review import TurnedBack, doubts_about, is_workable, steps_of
from wellworn.engine.teaching.exploring.skills import Skills
from wellworn.engine.teaching.exploring.witness import findings_of
from wellworn.engine.tryout.draft import Drafter
from wellworn.engine.tryout.starting import Means, try_out
from wellworn.library.home import open_home
from wellworn.library.used_codes import with_new_codes
from wellworn.recorder.browsers import profile_of
from wellworn.recorder.recorder import Recorder
from wellworn.recorder.second_look import look_again
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.page.tabs import held
from wellworn.replayer.session import BrowserPages, Session
from wellworn.replayer.writes.ledger import NoLedger

MOST_REVIEWS = 2
_GO_ON = "Fix what you can, and do not write again. Then call finish again, also if a doubt has to stay."
_DROP_AGAIN = "Each call of finish needs the whole of drop. If a step is missing now, drop less."
_SAVED_SESSION = "The browser has the user's saved session. Sign in only if the site asks you to."
_KNOWN_LOGINS = "If you must sign in and the task names no account, do as the other workflows of this site do:"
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
        },
        drop={
            "type": "array",
            "items": text("", pattern=r"^a\d+$"),
            "description": "The ids of your wrong actions, such as a3, to leave out of the workflow. Never a write.",
        },
    ),
)


class Teaching:
    def __init__(self, lesson: Lesson, executor: Executor, recorder: Recorder) -> None:
        self.lesson, self.executor, self._recorder = lesson, executor, recorder
        self.outputs: dict[str, Value] = {}
        self.claim: Claim | None = None  # the latest claim, even if finish was refused
        self.dropped: Sequence[str] = ()  # the actions that this claim leaves out
        executor.tells_ids = True
        self._doubts_told: set[str] = set()
        self._reviews = 0
        self._tried: list[Sighting] = []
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
                session = Session(BrowserPages(page), workflow, values, NoLedger(), browsing)
                session.around_step = partial(with_new_codes, open_home(lesson.settings.home), lesson.secrets)
                executor = executor_for(session, recorder, lesson.settings, [site], lesson.writes)
                browser.guard = session.guard
                await session.perform(opening)
                teaching = cls(lesson, executor, recorder)
                exits.callback(teaching.keep_talk)
                exits.callback(teaching._keep_what_was_tried)  # once the recorder has closed the trace
                yield teaching
            finally:
                await recorder.finish()

    def keep_talk(self) -> None:
        try:
            keep_talk(self.lesson.trace, self.executor.talk, self.executor.policy.masker)
        except BadInput as error:  # the task must not fail for this
            logging.getLogger("wellworn").warning("The conversation was not kept: %s", error)

    async def explore(self, spent: Spent) -> str | None:
        """Lets the built-in agent do the task. Returns why the agent was stopped, or None."""
        tools = [
            *self.browser_tools.tools(),
            Tool("finish", *FINISH, self.finish),
            Tool("give_up", *GIVE_UP, self.give_up),
        ]
        async with Engine(home=self.lesson.settings.home) as engine:
            skills = Skills(self.lesson, self.executor, engine, self.browser_tools.files, self.outputs)
            return await let_work(self.executor, EXPLORING, self.brief(engine), [*tools, *skills.tools()], spent)

    def brief(self, engine: Engine) -> str:
        header = self.lesson.header
        logins = known_logins(engine, header.url, self.lesson.secrets)
        return brief(
            f"Task: {header.task}",
            ("Values:", (f"- {name}: {value}" for name, value in (header.params or {}).items())),
            (
                "Secrets:",
                (f"- {template.slot(name, 'totp' if name == 'totp' else '')}" for name in self.lesson.secrets),
            ),
            _SAVED_SESSION if self.lesson.state else "",
            (_KNOWN_LOGINS, (f"- {line}" for line in logins)),
            ("Files that may be uploaded:", (f"- {path}" for path in self.browser_tools.files)),
        )

    async def finish(self, summary: str, parameters: dict[str, Any], drop: Sequence[str] = ()) -> Outcome:
        """Ends the recording. If there are doubts that the agent has not seen, it may refuse and list them instead."""
        if taken := sorted(parameters.keys() & {*self.lesson.secrets, *self.outputs}):
            raise Refusal(f"{taken[0]} is a secret or an output, so it cannot be a parameter.")
        journal, masker = self._recorder.journal, self.executor.policy.masker
        claim = Claim(is_done=True, summary=masker.text(summary), params=masker.data(parameters))
        await self.executor.look()
        undone = await self._undoing(drop, claim)
        self.claim, self.dropped = claim, drop
        journal.add(start := Signal(kind="turn"))
        await self._take_second_look(self._recorded(*undone, claim))
        recorded = self._recorded(*undone, claim)
        compiled, doubts = await self._reviewed(recorded)
        steps = ("The workflow's steps:", list(steps_of(compiled.workflow)) if compiled else [])
        if self._is_worth_telling(doubts):
            self._doubts_told, self._reviews = self._doubts_told | set(doubts), self._reviews + 1
            self._tried = []
            journal.add(Signal(kind="undo", since=start.time + 0.001))  # a second look ends a recording
            listed = ("Doubts:", (f"- {doubt}" for doubt in doubts))
            review = masker.text(brief("Not finished yet.", steps, listed, _GO_ON, _DROP_AGAIN if drop else ""))
            raise TurnedBack(review, is_workable=compiled is not None and is_workable(compiled.workflow))
        if undone:
            journal.add_data(lambda _: undone)  # they keep their times
        journal.add(claim)
        if compiled:
            await self._witness(compiled, recorded)
        return Outcome(masker.text(brief("The recording has ended.", steps)), ends=True)

    async def _undoing(self, drop: Sequence[str], claim: Claim) -> list[Signal]:
        """Nothing enters the trace yet, so that the agent can take a wrong drop back."""
        if not drop:
            return []
        undone = undoing(drop, self.executor, self._recorded())
        whole, shortened = [await _compiled(self._recorded(*signals, claim)) for signals in ([], undone)]
        refuse_if_a_write_is_lost(whole, shortened)
        return undone

    async def _reviewed(self, recorded: Trace) -> tuple[Compiled | None, list[str]]:
        compiled = await _compiled(recorded)
        doubts = doubts_about(compiled, self.lesson.header.task)
        self._tried = []
        if not self._is_worth_telling(doubts):  # else the recording goes on
            doubts += await self._try_out(compiled, recorded)
        if self._tried:
            compiled = await asyncio.to_thread(compile_trace, replace(recorded, tried=self._tried))
        return compiled, doubts

    def _is_worth_telling(self, doubts: list[str]) -> bool:
        return bool(set(doubts) - self._doubts_told) and self._reviews < MOST_REVIEWS

    async def _witness(self, compiled: Compiled, recorded: Trace) -> None:
        if compiled.analysis:  # the proof of an appended text refers to the old text
            old_texts = compiled.analysis[1].held_before
            self.executor.session.values.update({name: text.strip() for name, text in old_texts.items()})
        for finding in await findings_of(self.executor, compiled.workflow, recorded):
            self._recorder.journal.add(finding)

    async def _take_second_look(self, recorded: Trace) -> None:
        policy = self.executor.policy
        if not policy.sent:
            return
        plan = await asyncio.to_thread(plan_second_look, recorded)
        unfiltered = dropped_filters(self.dropped, self.executor)
        policy.note_action("loading")
        with policy.without_writes():
            for url in filter(policy.allows, dict.fromkeys(unfiltered.get(url, url) for url in plan.urls)):
                await look_again(self.executor.session.finder.tabs.page.context, self._recorder, url, plan.may_write)
        policy.take_news()

    async def _try_out(self, compiled: Compiled | None, recorded: Trace) -> list[str]:
        """Tries the workflow in a separate browser. Returns what the agent may be able to mend."""
        if (
            compiled is None
            or self.executor.policy.was_breached
            or not (self.lesson.tries_out and compiled.workflow.has_result)
        ):
            return []
        self._tried = await try_out(
            Drafter(recorded), Means(self.lesson.secrets, self.executor.session.settings.browser)
        )
        problems = [one.problem for one in self._tried if isinstance(one, Ending) and one.problem]
        return [f"A try-out stopped at `{one.step}`. {one.cause}" for one in problems if one.remedy != "try again"]

    def _keep_what_was_tried(self) -> None:
        if self._tried:
            replace_trace(self.lesson.trace, replace(read_trace(self.lesson.trace), tried=self._tried))

    async def give_up(self, reason: str) -> Outcome:
        self._tried = []
        self._recorder.journal.add(Claim(is_done=False, summary=reason[:500]))
        return Outcome("The recording has ended.", ends=True)

    def _recorded(self, *further: Signal | Claim) -> Trace:
        self._recorder.journal.flush()
        recorded = read_trace(self.lesson.trace)
        return Trace(recorded.header, [*recorded.events, *further])

    async def _keep(self, reading: NamedRead) -> None:
        element = reading.element
        if reading.name in (*self.outputs, *self.executor.session.values):
            raise Refusal(f"The name {reading.name} is taken. Choose another.")
        aim = await self.executor.session.finder.aim(element.target, "look")
        await self._recorder.mark_to_read(await held(aim.frame), reading.name)
        self.outputs[reading.name] = self.executor.policy.masker.text(element.page.value(element.node))


async def _compiled(recorded: Trace) -> Compiled | None:
    with suppress(BadInput):
        return await asyncio.to_thread(compile_trace, recorded)
    return None
