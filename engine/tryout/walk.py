"""One pass through a workflow on the live site, from its first step up to its first write."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from playwright.async_api import Error as PlaywrightError

from wellworn.core.page.snapshot import Snapshot
from wellworn.core.result import StepRecord
from wellworn.core.run_errors import Rehearsed, RunStopped, first_line
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Step, walk
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.tryout.known_reads import KnownReads
from wellworn.engine.tryout.other_values import Sample
from wellworn.engine.tryout.screen import Screen
from wellworn.engine.tryout.stage import Stage
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.runner import Hooks, Runner
from wellworn.replayer.session import Session

LARGEST_PAGE = 2_000_000  # of its snapshot. A larger page is not kept.


class Part(IntEnum):
    """How far a step got."""

    TARGET = 0
    BASELINE = 1
    BEFORE = 2
    REQUEST = 3
    AFTER = 4


class StoppedShort(Rehearsed):
    """The next step might change the site."""


class PageAfter(NamedTuple):
    step: Step
    url: str
    xml: str


@dataclass
class Pass:
    file: WorkflowFile
    sample: Sample
    stage: Stage
    session: Session
    screen: Screen
    stops_before: Callable[[Step], bool]
    step: Step | None = None  # the last that was begun
    stop: RunStopped | None = None
    part: Part = Part.TARGET
    done: list[Step] = field(default_factory=list)
    pages: list[PageAfter] = field(default_factory=list)
    _guesses_before: list[int] = field(default_factory=list)  # for each step, how many had been held

    @classmethod
    async def make(
        cls,
        stage: Stage,
        file: WorkflowFile,
        sample: Sample,
        known: KnownReads | None,
        stops_before: Callable[[Step], bool],
    ) -> "Pass":
        """The tab stays where the pass ended, until the next pass begins."""
        session, screen = await stage.new_session(file.workflow, sample.values, known)
        made = cls(file, sample, stage, session, screen, stops_before)
        await made._run()
        return made

    @property
    def is_through(self) -> bool:
        """Whether it went as far as a try-out may."""
        return self.stop is None or isinstance(self.stop, Rehearsed)

    @property
    def is_at_the_end(self) -> bool:
        """Whether it has done each step, so that only the `final` checks were left."""
        return self.step is None and bool(self.done)

    @property
    def place(self) -> str:
        """Where it stopped. Empty if that was after the last step, and at no check."""
        return str(self.step or ("final" if self.stop and isinstance(self.stop.part, Check) else ""))

    @property
    def lacks_a_held_read(self) -> bool:
        """Whether it may have stopped for a request that had to be held: at once, or when the write needed it."""
        is_recent = len(self.screen.guessed) > min(self._guesses_before[-2:], default=0)
        return bool(self.done and self.screen.guessed) and (is_recent or self.part is Part.REQUEST)

    @property
    def waits_for_a_held_check(self) -> bool:
        """A form may have the site check its values before it is sent. That request is held as a draft is."""
        sent = self.screen.at_the_write
        is_checked = any(policy.is_background(call) and call.method != "GET" for call, policy in sent)
        return (
            self.part is Part.REQUEST and is_checked and not any(policy.resembles_write(call) for call, policy in sent)
        )

    async def _run(self) -> None:
        stage, session = self.stage, self.session
        hooks = Hooks(
            lambda: stage.before_login(session),
            stage.after_login,
            self._before_step,
            self._after_step,
            lambda: stage.has_saved_login or bool(stage.signed_in),
        )
        runner = Runner(session, self.file, hooks)
        try:
            await runner.run()
            await self._keep_page()
        except RunStopped as stop:
            self.stop = stop
        except (PlaywrightError, FrameGone) as error:
            detail = first_line(error) if isinstance(error, PlaywrightError) else "its tab closed"
            self.stop = RunStopped("unreachable", f"The browser failed: {detail}.")
        if runner.at == len(session.workflow.steps):
            self.step = None
        elif self.stop and not self.is_through:
            await self._find_part(self.stop)

    async def _find_part(self, stop: RunStopped) -> None:
        suspects = (self.step, self.file.workflow.steps[0])
        for step in (*self.session.workflow.login_steps, *walk(self.session.workflow.steps)):
            for part, checks in ((Part.BEFORE, step.before), (Part.AFTER, step.after)):
                if any(_is_the_same(check, stop.part) for check in checks) and step in suspects:
                    self.step, self.part = step, part
                    return
        await self._find_part_of_a_write()

    async def _find_part_of_a_write(self) -> None:
        if self.step and self.step.irreversible:
            if self.screen.at_the_write or self.session.actions.acted is self.step:
                self.part = Part.REQUEST
            elif await self._has_unreadable_baseline(self.step):
                self.part = Part.BASELINE

    async def _has_unreadable_baseline(self, write: Step) -> bool:
        session = self.session
        with suppress(RunStopped, PlaywrightError, FrameGone):
            if write.target and not await session.finder.shows(write.target):
                return False
        try:
            await session.writer.baselines.drop()
            await session.prover.data.look_up_ids(write, session.finder.tabs.url)
            await session.prover.baseline(session.plan.of_step(write).proof, session.finder.tabs.url)
        except (RunStopped, PlaywrightError, FrameGone):
            return True
        return False

    def _is_the_first_page(self, step: Step) -> bool:
        """Whether the run made this step itself, to open the workflow's first page."""
        first = self.file.workflow.steps[0]
        return step.open is not None and step.open == first.open and self.file.place_of(step) is None

    async def _before_step(self, step: Step) -> None:
        self._guesses_before.append(len(self.screen.guessed))
        is_first = self._is_the_first_page(step)
        if not self.session.finder.signing_in and not is_first:
            await self._keep_page()
        self.step = self.file.workflow.steps[0] if is_first else step
        if self.stage.watch:
            await self.stage.watch(self.session, self.step)
        if self.stops_before(self.step):
            if step.target and not self.sample.looks_back:
                await self.session.finder.aim(step.target, "look")
            raise StoppedShort(f"Stopped before `{step}`.")
        if step.select and step.target and isinstance(step.with_, str):
            await self._choose_another_option(step, template.names(step.with_))

    async def _after_step(self, record: StepRecord) -> None:
        step, finder = self.step, self.session.finder
        if step is None or record.outcome not in ("done", "skipped"):
            return
        if not finder.signing_in:
            self.done.append(step)
        elif (
            (login := finder.login_here)
            and not step.fill
            and any(one.fill for one in login.steps[: _place(login.steps, step)])
        ):
            self.stage.signed_in.add(self.session.workflow.logins.index(login))

    async def _choose_another_option(self, step: Step, names: list[str]) -> None:
        if not (step.target and len(names) == 1 and names[0] in self.sample.to_select):
            return
        finder, name = self.session.finder, names[0]
        aim = await finder.aim(step.target, "look", insist=not step.optional)
        labels: list[str] = await finder.ask_about(aim.target, "otherOptionLabels")
        labels = [_value_in(label, str(step.with_), name) for label in labels]
        others = [label for label in labels if label and label != self.sample.values[name] and labels.count(label) == 1]
        self.sample.to_select.remove(name)
        if others:
            self.sample.values[name] = others[(len(others) // 2 + self.sample.number) % len(others)]
            self.session.values.set(name, self.sample.values[name])

    async def _keep_page(self) -> None:
        """An output that is named later is checked on these pages. Typing changes too little to be worth one."""
        is_for_its_pages = self.sample.looks_back or not self.file.workflow.writes
        if not self.done or (self.done[-1].with_ and not is_for_its_pages):
            return
        finder = self.session.finder
        await finder.rest(thorough=is_for_its_pages)
        if len(xml := await finder.ask("snapshot")) <= LARGEST_PAGE:
            self.pages.append(PageAfter(self.done[-1], finder.tabs.url, xml))

    async def page_of(self, step: Step) -> Snapshot:
        """The page or frame in which the step's target is sought, as it is now."""
        finder = self.session.finder
        return Snapshot(await finder.ask_about(step.target, "snapshot")) if step.target else await finder.snapshot()


def _value_in(label: str, written: str, name: str) -> str:
    """The part of an option's label that a value gives. Empty if the label has another form."""
    head, found, tail = written.partition(template.slot(name))
    if not (found and head + tail):
        return label
    before, after = (template.pattern(f"<{text}>", {})[1:-1] for text in (head, tail))  # keeps the spaces at the edges
    return match[1] if (match := re.fullmatch(f"{before}(.+?){after}", label)) else ""


def _place(steps: list[Step], step: Step) -> int:
    return next((at for at, one in enumerate(steps) if one is step), 0)


def _is_the_same(check: Check, part: object) -> bool:
    return isinstance(part, Check) and check == part
