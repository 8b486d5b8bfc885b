"""`record --from`: replays a workflow up to a step while recording, then adds what a person does from there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from playwright.async_api import Page

from wellworn.compiler import compile_trace
from wellworn.compiler.picking import picked_target
from wellworn.compiler.warning_kinds import UnusedParameter
from wellworn.core.errors import BadInput
from wellworn.core.result import Heal, StepRecord
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Trace, read_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.patch import revised, with_heals
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job
from wellworn.library.home import open_home
from wellworn.library.used_codes import with_new_codes
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.runner import Hooks, Runner
from wellworn.replayer.session import BrowserPages, Session
from wellworn.replayer.writes.ledger import NoLedger


@dataclass(frozen=True)
class Reached:
    at: int  # how many steps were replayed
    read: dict[str, Value]  # the texts that they read
    why: str = ""  # why fewer steps were replayed than requested


class _Arrived(Exception):
    pass


def check_step(workflow: Workflow, number: int) -> None:
    if number > len(workflow.steps) + 1:
        raise BadInput(f"{workflow.name} has {len(workflow.steps)} steps. `wellworn show` lists them.")
    for earlier, step in enumerate(workflow.steps[: number - 1], 1):
        if any(inner.irreversible for inner in walk([step])):
            raise BadInput(f"Step {earlier} writes, and a write is never replayed here. Use --step {earlier}.")


async def replay_until(
    browser: GuardedBrowser, page: Page, job: Job, number: int, on_step: Callable[[StepRecord], None]
) -> Reached:
    """Replays the steps before step `number`, with all writes blocked. Step 1 is always replayed if it opens a page."""
    workflow = job.workflow
    at = max(number - 1, 1 if workflow.steps[0].open else 0)
    settings = replace(job.settings, policy="dry run")
    session = Session(BrowserPages(page), workflow, {**job.params, **job.secrets}, NoLedger(), settings)
    session.around_step = partial(with_new_codes, open_home(), job.secrets)

    async def before_step(step: Step) -> None:
        if at < len(workflow.steps) and any(step is inner for inner in walk(workflow.steps[at:])):
            raise _Arrived

    async def after_step(record: StepRecord) -> None:
        on_step(record.model_copy(update={"step": job.masker.text(record.step)}))

    runner = Runner(session, job.file, Hooks(_nothing, _nothing, before_step, after_step))
    browser.guard, why = session.guard, ""
    try:
        await runner.run()
    except _Arrived:
        pass
    except RunStopped as stop:
        if stop.cause != "changed" or not runner.at:
            raise
        at, why = runner.at, job.masker.text(stop.message)
    finally:
        await session.close()
        browser.guard = None
    read = {name: value for name, value in session.values.items() if name not in {*job.params, *job.secrets}}
    return Reached(at, read, why)


async def _nothing() -> None:
    pass


def mended(file: WorkflowFile, reached: Reached, trace_path: Path, since: float) -> tuple[str, list[str]]:
    """Returns the fixed workflow's text and the compiler's warnings.

    The person's actions start at trace time `since`.
    """
    trace = _with_values(read_trace(trace_path), reached.read)
    steps = file.workflow.steps
    if (target := picked_target(trace)) is None:
        workflow, warnings = _with_new_end(file.workflow, reached, trace, since)
        return revised(file, workflow), warnings
    if reached.at == len(steps) or steps[reached.at].target is None:
        raise BadInput(f"Step {reached.at + 1} has no target, so there is none to replace.")
    return with_target(file, reached.at, target), []


def with_target(file: WorkflowFile, at: int, target: Target) -> str:
    """The text with one step's target replaced. Other steps may have the same target, and mean another element."""
    workflow, old = file.workflow.model_copy(deep=True), file.workflow.steps[at].target
    if sum(step.target == old for step in walk([*workflow.login_steps, *workflow.interruptions, *workflow.steps])) == 1:
        return with_heals(file.text, [Heal(was=str(old), now=str(target))])  # the checks of its field follow it
    workflow.steps[at] = workflow.steps[at].aimed_at(target)
    return revised(file, workflow)


def _with_values(trace: Trace, read: dict[str, Value]) -> Trace:
    """Adds the texts that the replay read to the trace's parameters, so that the compiler tracks them too."""
    texts = {name: value for name, value in read.items() if isinstance(value, str) and value and "." not in name}
    return replace(trace, header=trace.header.model_copy(update={"params": (trace.header.params or {}) | texts}))


def _with_new_end(old: Workflow, reached: Reached, trace: Trace, since: float) -> tuple[Workflow, list[str]]:
    compiled = compile_trace(trace, direct=False)
    new = compiled.workflow
    replayed = sum(move.action.time <= since for move in compiled.moves)
    if replayed == len(compiled.moves):
        raise BadInput("You did no step, so the workflow was not changed.")
    workflow = _spliced(old, reached.at, new, replayed)
    used = names_in([workflow.logins, workflow.steps, workflow.final]) | {step.each for step in walk(workflow.steps)}
    added = {name: one for name, one in new.parameters.items() if name not in {*old.parameters, *reached.read}}
    workflow.parameters |= added
    warnings = [warning.text for warning in compiled.warnings if not isinstance(warning, UnusedParameter)]
    for name in workflow.parameters.keys() - used:
        raise BadInput(f"No step uses {name} any more, so runs would ignore it. Fix it again, and enter {name}.")
    return workflow_file.loads(workflow_file.dumps(workflow)).workflow, warnings


def _spliced(old: Workflow, kept: int, new: Workflow, replayed: int) -> Workflow:
    """The first `kept` of the old steps, then the new ones but the `replayed`, with all that either needs."""
    workflow = old.model_copy(deep=True)
    workflow.wellworn, workflow.final = new.wellworn, new.final
    workflow.steps = [*workflow.steps[:kept], *new.steps[replayed:]]
    for key in ("secrets", "interruptions", "reads", "background", "other_logins"):
        known = getattr(workflow, key)
        known += [part for part in getattr(new, key) if part not in known]
    read = {step.as_ for step in walk(workflow.steps)}
    workflow.outputs = [name for name in dict.fromkeys([*old.outputs, *new.outputs]) if name in read]
    workflow.fingerprints = old.fingerprints | new.fingerprints
    return workflow
