"""Gives a session the tabs of a direct run."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.direct.actions import DirectActions
from wellworn.replayer.direct.clicks import Clicks
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.finder import DirectFinder
from wellworn.replayer.direct.recipe import Recipes
from wellworn.replayer.direct.tab import DirectTab, Manners, Read
from wellworn.replayer.direct.traits import Traits
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.side_tab import LastLoad, SideTab


@dataclass
class LeftOpen:
    """What the side tab showed at the end of the last run."""

    document: Document | None = None
    last_load: LastLoad = field(default_factory=LastLoad)


@dataclass
class DirectPages:
    """The pages of a direct run. Its two checks raise RunStopped. A row that is only predicted has no checks."""

    own_client: Client
    read_main: Read
    read_side: Read
    manners: Manners
    recipes: Recipes
    left_open: LeftOpen = field(default_factory=LeftOpen)
    clicks: Clicks = field(default_factory=Clicks, kw_only=True)
    check_before_write: Callable[[Step], Awaitable[None]] | None = None
    check_page_of_proof: Callable[[Document], None] | None = None
    traits: Traits = field(default_factory=Traits, init=False)
    _loaded: list[Document] = field(default_factory=list, init=False)
    _has_written: bool = field(default=False, init=False)
    _side: DirectTab = field(init=False)

    @property
    def documents(self) -> list[Document]:
        """The pages that this run loaded, and the page from the last run that it reused for its baseline."""
        return list(dict.fromkeys([*self._loaded, *filter(None, [self._side.shown])]))

    def client(self, workflow: Workflow, settings: Settings) -> Client:
        return self.own_client

    def tabs(self, guard: Guard, values: RunValues, settings: Settings) -> tuple[Actions, SideTab]:
        def actions_in(tab: DirectTab, traits: Traits) -> DirectActions:
            finder = DirectFinder(tab, guard.policy.workflow, values, settings.patience)
            return DirectActions(
                finder, Path(), traits=traits, recipes=self.recipes, clicks=self.clicks, before_write=self._before_write
            )

        main = DirectTab(values, guard, self.read_main, self.manners, self._loaded.append)
        self._side = DirectTab(values, guard, self.read_side, self.manners, self._on_side_page)
        if self.left_open.last_load.url:
            self._side.shown = self.left_open.document
        return actions_in(main, self.traits), _SideTab(actions_in(self._side, Traits()), self.left_open)

    async def _before_write(self, write: Step) -> None:
        if self.check_before_write:
            await self.check_before_write(write)
        self._has_written, self._side.may_hold_a_notice = True, self.manners.leads_on

    def _on_side_page(self, document: Document) -> None:
        self._loaded.append(document)
        if self._has_written and self.check_page_of_proof:
            self.check_page_of_proof(document)


class _SideTab:
    def __init__(self, actions: DirectActions, left_open: LeftOpen) -> None:
        self.last_load = left_open.last_load
        self._actions, self._left_open = actions, left_open

    async def actions(self) -> Actions:
        return self._actions

    async def note_storage(self) -> None:
        pass  # no script runs, so nothing is stored

    async def hide_what_the_write_stored(self, *, is_to_be_gone: bool) -> None:
        pass

    async def cached_lists(self) -> list[str]:
        return []

    async def hide(self, items: Mapping[str, str | None]) -> None:
        pass

    async def close(self) -> None:
        self._left_open.document = self._actions.finder.tabs.shown
