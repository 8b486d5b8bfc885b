"""The ways to do a task that the experiments compare. Each gives its own word; none sees the database."""

import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator, Page

from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Outcome
from wellworn.compiler import compile_trace
from wellworn.compiler.judge import judge
from wellworn.core.errors import BadInput
from wellworn.core.launch import launch
from wellworn.core.result import Result, Spent
from wellworn.core.trace import Claim, read_trace
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.target import Target
from wellworn.engine.teaching.exploring.lesson import Lesson
from wellworn.engine.teaching.exploring.teaching import Teaching
from wellworn.engine.teaching.recording import header_for
from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.session import Settings

from .tasks import Task, stored

PATIENCE_S = 2  # for every contender


@dataclass(frozen=True)
class Word:
    """What a contender says of one task."""

    is_success: bool
    met_outdated: bool = False  # it began with stored steps that did not fit the page as written

    @classmethod
    def of(cls, result: Result) -> "Word":
        is_stopped = result.cause == "changed" or (result.handed_over and result.status == "succeeded")
        return cls(result.status == "succeeded", bool(result.healed or is_stopped))


@dataclass
class World:
    site: DemoSite
    model: StandIn
    folder: Path
    browser: GuardedBrowser  # the agent's
    page: Page  # the counting replay's, signed in

    async def trial(self, task: Task, doing: Any) -> dict[str, Any]:
        before, calls, started = stored(self.site), self.model.calls, time.monotonic()
        word = await doing(task)
        seconds, after = time.monotonic() - started, stored(self.site)
        is_done = after == task.applied_to(before)
        return {
            "done": is_done,
            "said_done": word.is_success,
            "false_success": word.is_success and not is_done,
            "harm": not is_done and after != before,
            "outdated": word.met_outdated,
            "calls": self.model.calls - calls,
            "seconds": round(seconds, 2),
        }

    async def sign_in(self) -> None:
        await self.page.goto(self.site.url)
        await self.page.get_by_label("Username").fill(self.site.user)
        await self.page.get_by_label("Password").fill(self.site.password)
        await self.page.get_by_role("button", name="Log in").click()
        await self.page.wait_for_url("**/inbox")


@asynccontextmanager
async def open_world(playwright: Any, site: DemoSite, model: StandIn, folder: Path) -> AsyncIterator[World]:
    async with await launch(playwright) as guarded, await launch(playwright) as plain:
        world = World(site, model, folder, await GuardedBrowser.around(guarded), await plain.new_page())
        await world.sign_in()
        yield world


class _Trusting(Teaching):
    async def finish(self, summary: str, parameters: dict[str, Any]) -> Outcome:
        self.executor.policy.witness(Claim(is_done=True, summary=summary, params=parameters))
        return Outcome("Ended.", ends=True)


@dataclass
class Agent:
    """wellworn's own agent, signed in and with nothing remembered. Without `is_checked` its word is taken."""

    world: World
    is_checked: bool = False

    @property
    def trace(self) -> Path:
        return self.world.folder / "agent.trace"

    async def do(self, task: Task) -> Word:
        world, settings = self.world, AgentSettings(allow_writes=True, home=self.world.folder / "empty")
        header = header_for(world.site.url + "/", task.sentence, None, {}).model_copy(update={"agent": settings.model})
        state = {"cookies": await world.page.context.cookies(), "origins": []}
        lesson = Lesson(self.trace, header, {}, settings, Settings(patience=PATIENCE_S), state=state)
        async with (Teaching if self.is_checked else _Trusting).begin(world.browser, lesson) as teaching:
            await teaching.explore(Spent())
        recorded = read_trace(self.trace)
        if self.is_checked:
            return Word(all(finding.holds is not False for finding in judge(recorded)))
        return Word(any(isinstance(event, Claim) and event.is_done for event in recorded.events))


async def count_actions(page: Page, workflow: Workflow, values: dict[str, str]) -> bool:
    """A replay that succeeds if Playwright could make every action."""
    timeout = PATIENCE_S * 1000
    try:
        for step in workflow.steps:
            if step.target is None:
                await page.goto(workflow.site + template.render_url(step.open, values))
            elif step.fill:
                await _located(page, step.target, values).fill(template.render(step.with_, values), timeout=timeout)
            else:
                await _located(page, step.target, values).click(timeout=timeout)
        await page.wait_for_load_state()
    except PlaywrightError:
        return False
    return True


def _located(page: Page, target: Target, values: dict[str, str]) -> Locator:
    scope = _located(page, target.scope, values) if target.scope else page
    found = scope.get_by_role(target.kind, name=target.name and template.render(target.name, values), exact=True)
    for text in target.holding:
        found = found.filter(has=page.get_by_text(template.render(text, values), exact=True))
    return found


@dataclass
class Cache:
    """Appends the steps of each session that the agent calls a success. Tries a wording's entries, newest first."""

    world: World

    async def recall(self, task: Task) -> Word:
        path, met_outdated = self.world.folder / "cache.jsonl", False
        for line in reversed(path.read_text().splitlines() if path.exists() else []):
            workflow = workflow_file.loads(json.loads(line)).workflow
            parts = (
                re.escape(p) if isinstance(p, str) else f"(?P<{p.name}>.+?)" for p in template.parse(workflow.task)
            )
            if found := re.fullmatch("".join(parts), task.sentence):
                if await count_actions(self.world.page, workflow, found.groupdict()):
                    return Word(True, met_outdated)
                met_outdated = True
        return Word(False, met_outdated)

    async def do(self, task: Task) -> Word:
        if (recalled := await self.recall(task)).is_success:
            return recalled
        word = await (agent := Agent(self.world)).do(task)
        if word.is_success:
            with suppress(BadInput), (self.world.folder / "cache.jsonl").open("a") as cache:
                print(json.dumps(workflow_file.dumps(compile_trace(read_trace(agent.trace)).workflow)), file=cache)
        return Word(word.is_success, recalled.met_outdated)
