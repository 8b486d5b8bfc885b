"""A person signs in, and the session is saved for the runs that follow."""

import asyncio
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, StorageState

from wellworn.core.masking import SHORTEST_ENCODED, Masker
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.target import parse_target
from wellworn.engine.preparing.job import Job
from wellworn.library.home import open_home
from wellworn.recorder.browsers import recording_context
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.scripts import replay_script
from wellworn.replayer.page.tabs import Tabs

LOOK_EVERY_S = 0.5
_TELL_PASSWORDS = """addEventListener("input", (event) => {
  const field = event.composedPath()[0];
  if (field.type === "password") wellwornPassword(`${location.host} ${field.name} ${field.id}`, field.value);
}, true)"""


async def sign_in_by_hand(job: Job) -> None:
    workflow, values = job.workflow, template.RunValues(job.params)
    settings = job.settings.browser.after(workflow.browser).model_copy(
        update={"viewport": job.settings.browser.viewport}
    )
    start = (workflow.login and workflow.login.at) or workflow.steps[0].open or "/"
    async with recording_context(workflow.site, settings) as context:
        await context.add_init_script(replay_script())
        page = await context.new_page()
        passwords = await _typed_passwords(page)
        finder = Finder(Tabs(page, values), workflow, values, patience=1)
        await finder.tabs.open(address_of("/" if template.names(start) else start, finder))
        try:
            while not await _is_in(finder):
                await asyncio.sleep(LOOK_EVERY_S)
            state = await context.storage_state()
        except (RunStopped, PlaywrightError):
            raise RunStopped("login", "The window closed before the site had let you in. Nothing was saved.") from None
    if settings.cdp:  # do not save that browser's sessions on other sites
        state = _of_one_site(state, workflow.site)
    _save(job, state, passwords)


def _of_one_site(state: StorageState, site: str) -> StorageState:
    host = f".{urlsplit(site).hostname}"
    return {
        "cookies": [cookie for cookie in state["cookies"] if host.endswith("." + cookie["domain"].lstrip("."))],
        "origins": [entry for entry in state["origins"] if entry["origin"] == origin(site)],
    }


def _save(job: Job, state: StorageState, passwords: dict[str, str]) -> None:
    saved = job.saved_login(open_home())
    if saved.key is None and _holds_one_of(state, passwords):
        raise RunStopped(
            "login",
            "The site keeps your password in the browser, and the saved session would show it. Nothing was saved. "
            "Give the workflow's login a step that fills the password from a secret. The session is then encrypted.",
        )
    saved.save(state)


async def _typed_passwords(page: Page) -> dict[str, str]:
    """Returns a mapping that follows what the page's password fields hold."""
    typed: dict[str, str] = {}
    await page.expose_function("wellwornPassword", lambda field, text: typed.update({str(field): str(text)}))
    await page.add_init_script(_TELL_PASSWORDS)
    return typed


def _holds_one_of(state: StorageState, passwords: dict[str, str]) -> bool:
    masker = Masker({field: text for field, text in passwords.items() if len(text) >= SHORTEST_ENCODED})
    kept = [cookie["value"] for cookie in state["cookies"]]
    kept += [item["value"] for entry in state["origins"] for item in entry["localStorage"]]
    return any(masker.text(text) != text for text in kept)


async def _is_in(finder: Finder) -> bool:
    """Whether the user is signed in: the page is on the site, shows no login, and shows the task's first target."""
    workflow = finder.workflow
    if origin(finder.tabs.page.url) != origin(workflow.site) or await finder.is_signed_out():
        return False
    first = next((step.target for step in workflow.steps if step.target), None)
    if first is None or first.names() or (workflow.login and workflow.login.at):
        return not await finder.shows(parse_target('css "input[type=password], [autocomplete=one-time-code]"'))
    return await finder.shows(first)
