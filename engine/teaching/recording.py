"""Records until the window closes or the user says stop."""

import asyncio
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Page
from playwright.async_api import Error as PlaywrightError
from pydantic import ValidationError

from wellworn.compiler import compile_trace
from wellworn.compiler.second_look import plan_second_look
from wellworn.core.browser_settings import refuse_credentials_in
from wellworn.core.errors import BadInput
from wellworn.core.obstacles import not_opened, refuse_obstacle
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import VERSION, Header, read_trace
from wellworn.core.workflow.booleans import as_text
from wellworn.core.workflow.template import NAME
from wellworn.core.workflow.texts import checked_site
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.recorder.bar import Bar
from wellworn.recorder.browsers import profile_of
from wellworn.recorder.recorder import Recorder
from wellworn.recorder.second_look import look_again


def header_for(url: str, task: str, params: dict[str, Any] | None, secrets: Iterable[str]) -> Header:
    """Raises BadInput where a name or value could not be a workflow's."""
    for name in [*(params or {}), *secrets]:
        if not re.fullmatch(NAME, name):
            raise BadInput(f"{name!r} cannot be a name. Use letters, digits and underscores.")
        if name in secrets and name in (params or {}):
            raise BadInput(f"{name} is both a parameter and a secret. Keep one.")
    refuse_credentials_in(checked_site(url))
    if params:
        params = {name: as_text(value) if isinstance(value, bool) else value for name, value in params.items()}
    try:
        return Header(wellworn_trace=VERSION, url=url, task=task, params=params, secrets=list(secrets))
    except ValidationError as error:
        raise BadInput(
            f"The value of {error.errors()[0]['loc'][1]} must be a text, true, false, or a list of texts."
        ) from None


def doubt_about(trace: Path) -> str:
    """What a person should fix while the window is still open, if anything."""
    try:
        workflow = compile_trace(read_trace(trace)).workflow
    except BadInput as error:
        return f"This does not make a workflow yet. {str(error).partition('. ')[0].rstrip('.')}."
    except Exception as error:  # noqa: BLE001 - a fault in the compiler must not keep a person from finishing
        return f"This does not make a workflow yet: the compiler failed with {type(error).__name__}."
    if unproved := WritePlan(workflow).unproved():
        return f"Nothing shows the stored result of {unproved[0]} yet. Open the page that lists it before you finish."
    return ""


class Recording:
    """An async context in which whatever happens in `page` is recorded."""

    page: Page
    recorder: Recorder

    def __init__(
        self,
        context: BrowserContext,
        path: Path,
        header: Header,
        secrets: dict[str, str],
        *,
        with_bar: bool = False,
        picks_a_target: bool = False,
    ) -> None:
        self._picks_a_target = picks_a_target
        self._context, self._url, self._path = context, header.url, path
        self._header, self._secrets, self._with_bar = header, secrets, with_bar

    async def __aenter__(self) -> "Recording":
        is_own = not self._context.pages
        self.page = await self._context.new_page()
        profile = await profile_of(self.page)
        if is_own and profile.locale:  # a replay sends this header too, so both get the same language
            await self._context.set_extra_http_headers({"Accept-Language": profile.locale})
        header = self._header.model_copy(update={"browser": profile})
        self.recorder = Recorder(self._path, header, self._secrets)
        doubt = partial(doubt_about, self._path)
        self._bar = Bar(self.recorder, doubt, picks_a_target=self._picks_a_target) if self._with_bar else None
        if self._bar:
            await self._bar.attach(self._context)
        await self.recorder.attach(self._context)
        self.recorder.follow(self.page)
        if self._bar:
            self._bar.follow(self.page)
        try:
            await refuse_obstacle(self._url, await self.page.goto(self._url, wait_until="domcontentloaded"))
        except (PlaywrightError, RunStopped) as error:
            await self.recorder.finish()
            stop = error if isinstance(error, RunStopped) else not_opened(self._url, error, "Check the address.")
            raise stop from None
        return self

    async def __aexit__(self, error_type: object = None, *_: object) -> None:
        if self._bar:
            await self._bar.remove()
        if error_type is None:
            await self._take_second_look()
        await self.recorder.finish()
        if failure := self.recorder.journal.failure:
            raise RunStopped("interrupted", f"{failure} What was done on the site until then is not undone.")

    async def _take_second_look(self) -> None:
        await self.recorder.catch_up()
        self.recorder.journal.flush()
        if self.recorder.journal.failure or self.recorder.journal.is_paused:
            return
        try:
            plan = await asyncio.to_thread(lambda: plan_second_look(read_trace(self._path)))
        except Exception:  # noqa: BLE001 - a fault in the compiler must not cost a person the recording
            return
        for url in plan.urls:
            await look_again(self._context, self.recorder, url, plan.may_write)

    @property
    def was_finished(self) -> bool:
        """Whether a person pressed Finish."""
        return self._bar is not None and self._bar.was_finished

    async def until_closed(self, stopped: asyncio.Event) -> None:
        waits = [asyncio.ensure_future(event.wait()) for event in (stopped, self.recorder.closed)]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in waits:
            wait.cancel()
