"""Before a write, the agent looks for the list that its proof counts. wellworn reads the baseline there itself.

The agent looks in the side tab, with writes blocked, so the form in the main tab stays as it was filled.
"""

from collections import deque
from contextlib import ExitStack, suppress
from typing import Self

from playwright.async_api import Page, Response

from wellworn.agent.browser_tools import REF, BrowserTools
from wellworn.agent.executor import Executor
from wellworn.agent.tools import Refusal, arguments
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.check_kinds import count_of
from wellworn.core.workflow.model import Check
from wellworn.engine.running.fallback.moved_data import on_other_data
from wellworn.engine.running.fallback.moved_list import on_other_page
from wellworn.engine.running.fallback.shown_list import ShownList
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.writes.proof import ProofContext

KEPT_REPLIES = 20
POINT = (
    "Only when you are asked for a list: say that this page is the list that shows the stored record.",
    arguments(
        record=REF | {"description": "The ref of any record, if the list has other columns or markup now."},
        is_empty={"type": "boolean", "description": "The list has no record yet."},
    ),
)


class ListSearch:
    def __init__(self, executor: Executor, proof: Check, tools: BrowserTools) -> None:
        self.proof = proof
        self._executor, self._tools, self._session = executor, tools, executor.session
        self._main = self._session.finder.tabs.page
        self._entered, self._supplied = len(tools.entered), len(tools.supplied)
        self._replies: deque[Response] = deque(maxlen=KEPT_REPLIES)  # to the scripts of the page
        self._exits = ExitStack()

    @classmethod
    async def begin(cls, executor: Executor, proof: Check, tools: BrowserTools) -> Self:
        search = cls(executor, proof, tools)
        await search._turn_to((await executor.session.prover.side.actions()).finder.tabs.page)
        return search

    async def point(self, record: str | None, *, is_empty: bool) -> Check:
        """The proof on the list that shows. Raises Refusal if the write could not be proved there."""
        node = (await self._executor.element(record)).node if record else None
        await self._executor.look()
        shown = ShownList(self._executor, self.proof, self._tools.supplied[self._supplied :])
        options = await on_other_data(shown, list(self._replies))
        doubts = []
        for check in [*options, *on_other_page(shown, node, is_empty=is_empty, has_others=bool(options))]:
            if (doubt := await self._doubt(check)) is None:
                return check
            doubts.append(doubt)
        with suppress(RunStopped):
            await self._session.finder.tabs.open(shown.url)
        page = await self._executor.look()
        why = shown.refusal(f"on a fresh load, {doubts[-1].rstrip('.')}")
        raise Refusal(f"{why}\n{page.text}")

    async def end(self) -> None:
        """What the agent entered here is no part of the task."""
        tabs = self._session.finder.tabs
        with self._exits, suppress(RunStopped):  # the next step says if the tab has closed
            await tabs.switch(tabs.all.index(self._main) + 1)
        del self._tools.entered[self._entered :], self._tools.supplied[self._supplied :]

    async def _turn_to(self, page: Page) -> None:
        session, tabs = self._session, self._session.finder.tabs
        self._exits.enter_context(self._executor.policy.without_writes())
        page.on("response", self._keep)
        self._exits.callback(page.remove_listener, "response", self._keep)
        self._exits.callback(session.prover.side.last_load.forget)
        first = address_of(session.workflow.steps[0].open or "/", session.finder)
        start = tabs.url if first in tabs.missing else first
        tabs.all.append(page)
        self._exits.callback(tabs.all.remove, page)
        await tabs.switch(len(tabs.all))
        with suppress(RunStopped):  # the agent sees what is wrong
            await tabs.open(start)

    def _keep(self, reply: Response) -> None:
        request = reply.request
        if request.is_navigation_request() and request.frame.parent_frame is None:
            self._replies.clear()
        elif request.resource_type in ("xhr", "fetch") and request.method == "GET" and reply.ok:
            self._replies.append(reply)

    async def _doubt(self, check: Check) -> str | None:
        """Why the check would prove nothing."""
        prover, page = self._session.prover, self._main.url
        try:
            counts = await prover.baseline([check], page)
            if count_of(check) != "one" and await prover.baseline([check], page) != counts:
                return "the count changes though nothing is written."  # as a list of recent searches does
            if await prover.doubt([check], ProofContext(page, counts), live=False) is None:
                return "it shows the write already, so it could not prove it."
        except RunStopped as stop:
            return f"it could not be read. {stop.message}"
        return None
