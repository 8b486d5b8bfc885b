"""Gives a session the tabs of a direct run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.direct.actions import DirectActions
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


async def _go_ahead() -> None:
    pass


@dataclass
class LeftOpen:
    """What the side tab showed at the end of the last run."""

    document: Document | None = None
    last_load: LastLoad = field(default_factory=LastLoad)


@dataclass
class DirectPages:
    own_client: Client
    read_main: Read
    read_side: Read
    manners: Manners
    recipes: Recipes
    left_open: LeftOpen = field(default_factory=LeftOpen)
    traits: Traits = field(default_factory=Traits)
    before_write: Callable[[], Awaitable[None]] = _go_ahead
    _loaded: list[Document] = field(default_factory=list, init=False)
    _side: DirectTab | None = field(default=None, init=False)

    @property
    def documents(self) -> list[Document]:
        """That this run has loaded, and the one that it took over from the last run for its baseline."""
        inherited = self._side.shown if self._side else None
        return list(dict.fromkeys([*self._loaded, *filter(None, [inherited])]))

    def client(self, workflow: Workflow, settings: Settings) -> Client:
        return self.own_client

    def tabs(self, guard: Guard, values: RunValues, settings: Settings) -> tuple[Actions, SideTab]:
        def actions(read: Read, traits: Traits) -> DirectActions:
            tab = DirectTab(values, guard, read, self.manners, self._loaded.append)
            finder = DirectFinder(tab, guard.policy.workflow, values, settings.patience)
            return DirectActions(
                finder, Path(), traits=traits, recipes=self.recipes, before_write=lambda: self.before_write()
            )

        side = actions(self.read_side, Traits())
        self._side = side.finder.tabs
        if self.left_open.last_load.url:
            self._side.shown = self.left_open.document
        return actions(self.read_main, self.traits), _SideTab(side, self.left_open)


class _SideTab:
    def __init__(self, actions: DirectActions, left_open: LeftOpen) -> None:
        self.last_load = left_open.last_load
        self._actions, self._left_open = actions, left_open

    async def actions(self) -> Actions:
        return self._actions

    async def close(self) -> None:
        self._left_open.document = self._actions.finder.tabs.shown
