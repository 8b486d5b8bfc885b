"""The work behind `wellworn record --from`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wellworn.cli.readiness_output import tell_readiness
from wellworn.cli.run_output import err, say, tell_compiled, tell_step
from wellworn.cli.settings import with_settings
from wellworn.cli.shared import on_interrupt, was_interrupted
from wellworn.cli.trace_output import put_in_place, trace_path
from wellworn.core import shell
from wellworn.core.files import unused, write_text
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.patch import revised
from wellworn.engine.preparing.job import Job, prepare
from wellworn.engine.running.library_updates import load_workflow
from wellworn.engine.teaching.compiling import make_optional
from wellworn.engine.teaching.recording import Recording, header_for
from wellworn.engine.teaching.showing_again import Reached, check_step, mended, replay_until
from wellworn.engine.tryout.readiness import readiness
from wellworn.library.home import open_home
from wellworn.library.versions.lifecycle import open_library
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.session import Settings

FIX_THE_STEP = "press Target and click the right element for it, or do the rest of the task and press Finish"


def record_from(
    source: str, number: int, params: dict[str, Any], out: Path | None, optional: Sequence[str], options: dict[str, Any]
) -> int:
    file = load_workflow(open_library(), source)
    check_step(file.workflow, number)
    browser = with_settings(options, source)["browser"].after(file.workflow.browser)
    job = prepare(file, file.workflow.examples | params, settings=Settings(browser=browser))
    out = out or unused(Path(source).with_suffix(".mended.yaml"))
    trace = trace_path(out.with_suffix(".yaml"))
    try:
        reached, since = asyncio.run(record_after_replay(job, number, trace))
    except RunStopped as stop:
        say(err, f"error: {job.masker.text(stop.message)}")
        return 1
    say(err, f"Saved {trace}.")
    text, warnings = mended(file, reached, trace, since)
    if was_interrupted() and out.exists():
        out = put_in_place(trace, out)[0].with_suffix(".yaml")
    new = workflow_file.loads(text, str(out))
    if optional:
        workflow = new.workflow.model_copy(deep=True)
        make_optional(workflow, optional)
        new = workflow_file.loads(revised(new, workflow), str(out))
    write_text(out, new.text)
    tell_compiled(new, warnings)
    if out.resolve() != Path(source).resolve():
        say(err, f"Compare: wellworn diff {shell.quote(source)} {shell.quote(str(out))}")
    tell_readiness(new, readiness(new, []), None)
    return 0


async def record_after_replay(job: Job, number: int, trace: Path, todo: str = FIX_THE_STEP) -> tuple[Reached, float]:
    workflow, settings, stopped = job.workflow, job.settings.browser, asyncio.Event()
    header = header_for(workflow.site, "", {name: value for name, value in job.params.items() if value}, job.secrets)
    async with GuardedBrowser.start(settings, headed=True, for_a_person=True) as browser:
        browser.is_unguarded = True
        state = job.saved_login(open_home()).state()
        context = await browser.context(job.login_key, workflow.site, settings, state)
        async with Recording(
            context, trace, header, job.secrets, with_bar=True, picks_a_target=todo == FIX_THE_STEP
        ) as session:
            await context.pages[0].close()
            reached = await replay_until(browser, session.page, job, number, tell_step)
            for page in [page for page in context.pages if page not in session.recorder.tabs]:  # a proof's side tab
                await page.close()
            await session.recorder.catch_up()
            journal = session.recorder.journal
            journal.flush()
            since = journal.latest_time
            journal.steps.taken.clear()  # Undo must not reach the replayed steps
            journal.steps.listeners.append(lambda words: say(err, f"  {words}"))
            if reached.why:
                say(err, (f"The replay stopped at step {reached.at + 1}", "yellow"), f": {reached.why}")
            say(err, ("Your turn", "bold red"), f" at step {reached.at + 1}: {todo}.")
            on_interrupt(stopped.set)
            await session.until_closed(stopped)
    return reached, since
