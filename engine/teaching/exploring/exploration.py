"""The agent does a task that has no workflow. This is a normal run, and its session becomes a candidate."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from wellworn.agent.settings import AgentSettings
from wellworn.compiler import compile_trace
from wellworn.compiler.judge import judge
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry, Result, StepRecord
from wellworn.core.run_errors import RunStopped, broke_off, browser_failed, interrupted
from wellworn.core.trace import Finding, Header, read_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.engine import Engine
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.teaching.exploring.free_name import free_name
from wellworn.engine.teaching.exploring.lesson import NOT_ALLOWED, PATIENCE_S, Lesson
from wellworn.engine.teaching.exploring.own_writes import OwnWrites
from wellworn.engine.teaching.exploring.teaching import Teaching
from wellworn.engine.teaching.exploring.unattended import doubts_about_reuse
from wellworn.library.runs.history import Run
from wellworn.replayer.verdict import from_ledger
from wellworn.replayer.writes.ledger import RunLedger
from wellworn.replayer.writes.state import WriteLog

NO_SECRETS = "If the site asks for a password, --secret NAME lets the agent type it."


@dataclass
class Exploration:
    engine: Engine
    header: Header
    settings: AgentSettings
    name: str | None  # of an out-of-use workflow for this task; the candidate becomes its next version
    _writes: OwnWrites = field(default_factory=OwnWrites)
    _steps: list[StepRecord] = field(default_factory=list)
    _started: float = field(default_factory=time.monotonic)
    _teaching: Teaching | None = None

    async def __call__(self, job: Job, run: Run, handover: Handover) -> tuple[Result, bool]:
        """The result, and whether the run was cancelled."""
        browser = await self.engine.browser(job.settings.browser)
        log = WriteLog(RunLedger(self.engine.runs, run.id, job.masker))
        self._writes = OwnWrites(log, at_most_once=job.settings.policy != "send natively")
        stop, was_cancelled = None, False
        try:
            async with Teaching.begin(browser, self._lesson(job, handover.trace)) as self._teaching:
                if stopped := await self._teaching.explore(handover.spent):
                    stop = RunStopped("no_workflow", stopped)
        except RunStopped as error:
            stop = error
        except asyncio.CancelledError:
            stop, was_cancelled = interrupted(), True
        except PlaywrightError as error:
            stop = browser_failed(error)
        except Exception as error:  # a write needs a verdict, whatever went wrong
            if not log.entries:
                raise
            stop = broke_off(error)
        self._writes.note_replies()
        entries = log.entries
        try:
            stop = self._judge(job, entries, stop, run, handover)
        except BadInput as error:
            stop = stop or RunStopped("no_workflow", f"The agent's session could not be read. {error}")
        log.save(*entries)
        result = from_ledger(job.workflow, entries, stop)
        result.steps = self._steps
        if self._teaching and result.status == "succeeded":
            _add_what_was_found(result, self._teaching, has_written=bool(entries))
        return result, was_cancelled

    def _lesson(self, job: Job, trace: Path) -> Lesson:
        return Lesson(
            trace,
            self.header.model_copy(update={"agent": self.settings.model}),
            job.secrets,
            replace(self.settings, home=self.engine.home, on_call=self._note_call),
            replace(job.settings, patience=PATIENCE_S),
            state=job.saved_login(self.engine.home).state(),
            writes=self._writes,
        )

    def _note_call(self, words: str, has_worked: bool) -> None:
        """Records a tool call as a step. The step's time includes the model's time."""
        started = sum(step.seconds for step in self._steps)
        seconds = round(time.monotonic() - self._started - started, 3)
        self._steps.append(
            StepRecord(step=words, started=started, seconds=seconds, outcome="done" if has_worked else "stopped")
        )
        self.settings.on_call(words, has_worked)

    def _judge(
        self, job: Job, entries: list[Entry], stop: RunStopped | None, run: Run, handover: Handover
    ) -> RunStopped | None:
        """Marks the entries that the verdict proves, and saves the candidate.

        Returns why the task is not done, if so.
        """
        if self._teaching is None:
            return stop
        recorded, workflow = read_trace(handover.trace), None
        with suppress(BadInput):
            workflow = compile_trace(recorded).workflow
        for step in (step for step in (workflow.writes if workflow else []) if not step.sends):
            entries.append(Entry(number=len(entries) + 1, what=str(step), at_most_once=False))
        findings = judge(recorded)
        if stop or workflow is None or any(finding.holds is False for finding in findings):
            return stop or RunStopped("no_workflow", self._why_not(job, findings))
        with suppress(BadInput):  # the task must not fail because the candidate cannot be saved
            handover.candidate = self._keep(workflow, findings, run, handover.trace)
            handover.doubts = list(doubts_about_reuse(workflow_file.load(handover.candidate), recorded))
        return self._writes.settle_by(findings)

    def _why_not(self, job: Job, findings: list[Finding]) -> str:
        words = [finding.evidence for finding in findings if finding.holds is False]
        if self._teaching and self._teaching.executor.policy.permissions_lacked:
            words.append(NOT_ALLOWED)
        elif not (job.secrets or self._writes.log.entries):
            words.append(NO_SECRETS)
        return " ".join(["The agent's session fails its verdict.", *words])

    def _keep(self, workflow: Workflow, findings: list[Finding], run: Run, trace: Path) -> str:
        library = self.engine.library
        named = workflow.model_copy(update={"name": self.name or free_name(library, workflow)})
        evidence = (f"run {run.id}, recorded in {trace}", *(f"{one.dimension}: {one.evidence}" for one in findings))
        version = library.add(workflow_file.loads(workflow_file.dumps(named)), "agent", "explored", evidence)
        return str(library.path(version))


def _add_what_was_found(result: Result, teaching: Teaching, *, has_written: bool) -> None:
    if teaching.claim and not has_written:
        result.answer = teaching.claim.summary
    result.outputs = teaching.outputs
    result.downloads = list(map(str, teaching.executor.session.actions.downloads))
