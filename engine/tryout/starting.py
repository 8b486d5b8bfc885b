"""Starts a try-out, of a recording or of a workflow that has none."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.compiler.steps.uses import uses_of
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.tried import Ending, Problem, Sighting
from wellworn.core.workflow.model import walk
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import prepare
from wellworn.engine.tryout.draft import Draft, Drafter
from wellworn.engine.tryout.guests import refute_login
from wellworn.engine.tryout.loop import TryOut
from wellworn.engine.tryout.other_values import Sample, recorded_values, secrets_for
from wellworn.engine.tryout.stage import Stage, Watch
from wellworn.engine.tryout.walk import Pass
from wellworn.library.home import home_path
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.session import Settings

LEAST_PATIENCE_S, MOST_PATIENCE_S = 4, 10


@dataclass(frozen=True)
class Means:
    """What a try-out needs besides the workflow."""

    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)  # the others come from where a run gets them
    browsing: BrowserSettings = field(default_factory=BrowserSettings)
    tell: Callable[[str], None] = lambda progress: None
    watch: Watch | None = None
    browser: GuardedBrowser | None = None  # one that is running already


async def try_out(drafter: Drafter, means: Means) -> list[Sighting]:
    """Returns the events for the trace. Raises BadInput if the trace makes no workflow."""
    if uses_of(drafter.trace):
        cause = "The session used other workflows, whose pages were not recorded."
        return [Ending(problem=Problem(cause=cause, remedy="try again"))]
    return await _try_draft(drafter, drafter.draft([]), means)


async def _try_draft(drafter: Drafter, draft: Draft, means: Means) -> list[Sighting]:
    with TemporaryDirectory() as folder:
        try:
            async with _stage(draft.file, means, Path(folder), _patience(draft)) as stage:
                if not (refuted := await refute_login(draft, stage, Path(folder))):
                    return await TryOut(drafter, draft, stage, means.tell, Path(folder)).run()
        except BadInput as error:
            problem = Problem(cause=f"It could not be tried. {error}", remedy="try again")
            return [*draft.evidence, Ending(problem=problem)]
    return await _try_draft(drafter, drafter.revised(draft, refuted), means)  # with the saved login, if there is one


async def try_alone(file: WorkflowFile, means: Means) -> Ending:
    """One pass with the workflow's examples. With no recording, nothing says which other records are safe to open."""
    with TemporaryDirectory() as folder:
        async with _stage(file, means, Path(folder), MOST_PATIENCE_S) as stage:
            sample = Sample(recorded_values(file.workflow, Path(folder)))
            made = await Pass.make(stage, file, sample, None, lambda step: bool(step.download or step.may_write))
    ending = Ending(steps=list(map(str, [*file.workflow.login_steps, *walk(file.workflow.steps)])))
    ending.untried = ["other values and the proof's controls, which need the trace"]
    if made.stop and not made.is_through:
        ending.problem = Problem(
            step=made.place, cause=Masker(stage.secrets).text(made.stop.message), remedy="show the step"
        )
    return ending


@asynccontextmanager
async def _stage(file: WorkflowFile, means: Means, folder: Path, patience: float) -> AsyncIterator[Stage]:
    workflow = file.workflow
    browsing = means.browsing.model_copy(update={"cdp": None}).after(workflow.browser)
    secrets = secrets_for(workflow, means.secrets)
    job = prepare(file, recorded_values(workflow, folder), secrets=secrets, settings=Settings(browser=browsing))
    # Only a workflow that cannot sign in by itself gets the session that `wellworn login` saved for its runs.
    state = None if workflow.login_steps else job.saved_login(home_path()).state()
    browsing = job.settings.browser
    async with (
        nullcontext(means.browser) if means.browser else GuardedBrowser.start(browsing) as browser,
        Stage.open(browser, workflow, browsing, job.secrets, state, patience) as stage,
    ):
        stage.watch = means.watch
        yield stage


def _patience(draft: Draft) -> float:
    """Longer than the person ever waited. A shorter wait could make a slow page look like a fault."""
    times = [move.action.time for move in draft.line.moves] + [view.event.time for view in draft.line.views[-1:]]
    longest = max((later - earlier for earlier, later in pairwise(times[1:])), default=0)
    return min(MOST_PATIENCE_S, max(LEAST_PATIENCE_S, 1.5 * longest))
