"""A person signs in, and the session is saved for the runs that follow."""

import asyncio
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.target import parse_target
from wellworn.engine.job import Job
from wellworn.library.home import open_home
from wellworn.library.saved_logins import SavedLogin
from wellworn.recorder.browsers import recording_context
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.scripts import replay_script
from wellworn.replayer.page.tabs import Tabs

LOOK_EVERY_S = 0.5


async def sign_in_by_hand(job: Job) -> None:
    workflow, values = job.workflow, template.RunValues(job.params)
    settings = job.settings.browser.after(workflow.browser).model_copy(
        update={"viewport": job.settings.browser.viewport}
    )
    start = (workflow.login and workflow.login.at) or workflow.steps[0].open or "/"
    async with recording_context(workflow.site, settings) as context:
        await context.add_init_script(replay_script())
        finder = Finder(Tabs(await context.new_page(), values), workflow, values, patience=1)
        await finder.tabs.open(address_of("/" if template.names(start) else start, finder))
        try:
            while not await _is_in(finder):
                await asyncio.sleep(LOOK_EVERY_S)
            state = await context.storage_state()
        except (RunStopped, PlaywrightError):
            raise RunStopped("login", "The window closed before the site had let you in. Nothing was saved.") from None
    if settings.cdp:  # do not save that browser's sessions on other sites
        host = f".{urlsplit(workflow.site).hostname}"
        state["cookies"] = [cookie for cookie in state["cookies"] if host.endswith("." + cookie["domain"].lstrip("."))]
        state["origins"] = [entry for entry in state["origins"] if entry["origin"] == origin(workflow.site)]
    SavedLogin(open_home(), job.login_key).save(state)


async def _is_in(finder: Finder) -> bool:
    """Whether the user is signed in: the page is on the site, shows no login, and shows the task's first target."""
    workflow = finder.workflow
    if origin(finder.tabs.page.url) != origin(workflow.site) or await finder.is_signed_out():
        return False
    first = next((step.target for step in workflow.steps if step.target), None)
    if first is None or first.names() or (workflow.login and workflow.login.at):
        return not await finder.shows(parse_target('css "input[type=password], [autocomplete=one-time-code]"'))
    return await finder.shows(first)
