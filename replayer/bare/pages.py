"""Gives a session what it needs in place of a page. The writer, the guard and the proof then work as in a browser."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow.model import Check, Step, Workflow
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.bare.reads import EXPIRED
from wellworn.replayer.page.actions import Actions, address_of
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.tabs import Tabs
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.side_tab import LastLoad, SideTab


@dataclass(frozen=True)
class NoPages:
    own_client: Client
    send: Callable[[], Awaitable[None]]  # does the write's step
    fields: list[str]  # which the guard has let out in the browser

    def client(self, workflow: Workflow, settings: Settings) -> Client:
        return self.own_client

    def tabs(self, guard: Guard, values: RunValues, settings: Settings) -> tuple[Actions, SideTab]:
        finder = _NoFinder(_NoTabs(None, values), guard.policy.workflow, values, settings.patience, fields=self.fields)
        finder.tabs.asked_for.append(page_of(finder))
        return _Sending(finder, Path(), send=self.send), _NoSideTab()


def page_of(finder: Finder) -> str:
    """The last page that the steps open before the write."""
    steps = finder.workflow.steps
    opened = [step.open for step in steps[: steps.index(finder.workflow.writes[0])] if step.open]
    return address_of(opened[-1], finder)


class _NoTabs(Tabs):
    @property
    def url(self) -> str:
        return self.asked_for[-1]  # a later `settle` opens it to get a token


@dataclass
class _NoFinder(Finder):
    """Has nothing to report. Only the site's reply and the proof speak of a bare write."""

    fields: list[str] = field(kw_only=True)

    async def ask(self, name: str, argument: Any = None) -> Any:
        answers = {
            "verify": {"url": self.tabs.url, "status": 200},
            "controls": {"shown": self.fields, "hidden": [], "charset": "utf-8"},
            "complaint": None,
            "errorMessages": [],
            "stay": None,
            "idle": {"problem": "same"},
        }
        if name not in answers:
            raise NeedsBrowser
        return answers[name]

    async def ask_about(self, target: Target, name: str, *, in_parts: bool = False, **details: Any) -> Any:
        return await self.ask(name)

    async def verify(self, checks: list[Check], patience: float | None = None, *, at_rest: bool = False) -> None:
        """Is asked only for the checks of the page after a write that is proved."""


@dataclass
class _Sending(Actions):
    send: Callable[[], Awaitable[None]] = field(kw_only=True)

    async def act(self, step: Step) -> None:
        await self.send()


class _NoSideTab:
    def __init__(self) -> None:
        self.last_load = LastLoad()

    async def actions(self) -> Actions:
        raise NeedsBrowser(EXPIRED)  # a proof from data opens a page for no other reason

    async def note_storage(self) -> None:
        pass

    async def hide_what_the_write_stored(self, *, is_to_be_gone: bool) -> None:
        pass

    async def cached_lists(self) -> list[str]:
        return []

    async def hide(self, items: Mapping[str, str | None]) -> None:
        pass

    async def close(self) -> None:
        pass
