"""A step picks its record from one page of a list. The record may be on a later page, and so may its namesake."""

import re
from contextlib import aclosing
from dataclasses import dataclass, field

from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.records.pagers import onward_from
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Backend, Step
from wellworn.core.workflow.target import RECORD_ROLES, Target
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.page.finder import FIRST_LOOK_S
from wellworn.replayer.page.further_pages import (
    MOST_FURTHER_PAGES,
    ListPage,
    TooManyPages,
    any_like,
    first_of_several,
    further_pages,
    may_go_on,
    rest_of_list,
)
from wellworn.replayer.page.loading import loaded_whole
from wellworn.replayer.page.problems import spelled
from wellworn.replayer.writes.baseline import Baselines
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.side_tab import SideTab

_RECORD_KINDS = (*RECORD_ROLES, "css", "link")


@dataclass
class _End:
    """A site may offer Next for ever, and answer with an empty page or with its last one."""

    records: Target
    values: Values
    _seen: set[str] = field(default_factory=set)
    _pages: int = 0

    def is_at(self, page: Snapshot) -> bool:
        """Ask it of each page in turn. The first few are always read, since records may look alike."""
        shown = [*page.find(self.records, self.values), *page.with_role("link")]  # a list may have no rows or items
        texts = set(map(page.text, shown))
        is_fruitful = any(not text.isdigit() for text in texts - self._seen)  # a pager's numbers are items too
        self._seen |= texts
        self._pages += 1
        return self._pages > MOST_FURTHER_PAGES and not is_fruitful


@dataclass
class PagedRecords:
    main: Actions
    side: SideTab
    baselines: Baselines
    guard: Guard
    _looked_for: set[tuple[str, str]] = field(default_factory=set)  # the list's address, and the record
    _first_pages: dict[str, str] = field(default_factory=dict)  # by the address of a later page that the run went to

    async def turn_to(self, step: Step) -> None:
        """Leaves the tab on the page that has the step's record. Stops if several pages have one."""
        finder, record = self.main.finder, _record_of(step)
        if record is None:
            return
        await self.main.let_typing_settle(step)
        await finder.shows(record, min(FIRST_LOOK_S, finder.patience))
        url, name = finder.tabs.url, spelled(record, finder.values)
        if (url, name) in self._looked_for:
            return
        linked = await self._pages_of_list(record)
        pages = self._pages_with(record, linked)
        counts = [] if linked else await self._counts_behind_buttons(record)
        if len(pages) > 1 or sum(counts) > 1:
            stop = RunStopped("no_match", f"Several pages of the list have a {name}, and wellworn will not guess.")
            stop.matches = "several"
            raise stop
        if pages and pages[0].is_sure and pages[0].url != url:
            await finder.tabs.open(pages[0].url)
            self._first_pages[pages[0].url] = self._first_pages.get(url, url)
        if any(counts) and not await finder.shows(record):
            await self._turn_pages(record, counts.index(1))
        if pages or not linked:
            self._looked_for.add((finder.tabs.url, name))

    async def _turn_pages(self, record: Target, times: int) -> None:
        """A page behind a button may have no address, so the main tab goes the way that the side tab went."""
        async with aclosing(rest_of_list(self.main.finder, any_like(record), self.main.click)) as further:
            for _ in range(times):
                if not await anext(further, False):
                    return

    async def _counts_behind_buttons(self, record: Target) -> list[int]:
        """How often each page has the record, in a list with a pager of buttons. Empty if there is no need to look."""
        finder, any_record = self.main.finder, any_like(record)
        needs_no_count = not record.holding or self._is_counted_in_data(record)
        if (needs_no_count and await finder.shows(record)) or not await may_go_on(finder, any_record):
            return []
        page = await finder.snapshot()
        if not any(one.is_sure for one in onward_from(page, page.find(any_record, finder.values), 1)):
            return []
        await self.baselines.wait_for_reading()
        side, blocked_before = await self.side.actions(), len(self.guard.blocked)
        self.side.last_load.forget()
        counts: list[int] = []
        try:
            await side.finder.tabs.open(finder.tabs.url)
            await loaded_whole(side.finder)
            await self._count_each_page(side, record, _texts(page, any_record, finder.values), counts)
        except RunStopped as stop:  # a pager that cannot be turned leaves the pages that were read
            if isinstance(stop, TooManyPages) or (stop.cause == "unreachable" and self.guard.policy.mode != "dry run"):
                raise
        del self.guard.blocked[blocked_before:]
        return counts

    async def _count_each_page(self, side: Actions, record: Target, first: list[str], counts: list[int]) -> None:
        any_record, last = any_like(record), list[str]()
        end = _End(any_record, side.finder.values)
        async with aclosing(rest_of_list(side.finder, any_record, side.click)) as further:
            while True:
                page = await side.finder.snapshot()
                listed = _texts(page, any_record, side.finder.values)
                if not counts and listed != first:  # the main tab has a filter that its address does not say
                    return
                if len(listed) > len(last) and listed[: len(last)] == last:  # Load more keeps the earlier records
                    counts[:] = [0] * len(counts)
                counts.append(len(page.find(record, side.finder.values)))
                last = listed
                if end.is_at(page) or not await anext(further, False):
                    return

    def _is_counted_in_data(self, record: Target) -> bool:
        proofs = [check.backend for write in WritePlan(self.main.finder.workflow) for check in write.proof]
        counted = [one.fields for one in proofs if isinstance(one, Backend) and one.in_ and (one.has or one.none)]
        return set(record.names()) <= names_in(counted)

    async def _pages_of_list(self, record: Target) -> list[ListPage]:
        """The first page and those that have the record, from the side tab. Empty if the list has one page."""
        first_url = self._first_pages.get(self.main.finder.tabs.url)
        first = None if first_url else await first_of_several(self.main.finder)
        if first is None and first_url is None:
            return []
        await self.baselines.wait_for_reading()
        reader = (await self.side.actions()).finder
        self.side.last_load.forget()
        if first is None:  # the site came back to a later page after a write
            await reader.tabs.open(str(first_url))
            await loaded_whole(reader)
            first = ListPage(str(first_url), await reader.snapshot())
        pages, end = [first], _End(any_like(record), reader.values)
        async for page in further_pages(reader, first):
            if page.content.find(record, reader.values):
                pages.append(page)
            if end.is_at(page.content):
                break
        return pages

    def _pages_with(self, record: Target, pages: list[ListPage]) -> list[ListPage]:
        """The pages that have the record. A record that several pages show counts for the tab's page, or the first."""
        finder, found = self.main.finder, dict[tuple[str, ...], ListPage]()
        for page in sorted(pages, key=lambda page: page.url != finder.tabs.url):
            for node in page.content.find(record, finder.values):
                found.setdefault(_mark(page, node, record, finder.values), page)
        return list({page.url: page for page in found.values()}.values())


def _texts(page: Snapshot, records: Target, values: Values) -> list[str]:
    """Without numbers, since a row may say how many seconds old it is."""
    return [re.sub(r"\d+", "", page.text(node)) for node in page.find(records, values) if len(node) > 1]


def _record_of(step: Step) -> Target | None:
    """The outermost part of the step's target that a value picks."""
    target = step.target
    if target is None or step.if_ or step.optional or step.pages or step.reads_a_list or target.split_frame()[1]:
        return None
    picked = [part for part in target.chain() if part.alone().names()]
    return picked[-1] if picked and picked[-1].kind in _RECORD_KINDS else None


def _mark(page: ListPage, node: Node, record: Target, values: Values) -> tuple[str, ...]:
    """What a pinned record has on every page: a link on its name, or else the same list around it.

    Other links are not enough. Two namesakes may both link to their team.
    """
    content, holder = page.content, node.getparent()
    names = [template.squeeze(str(values.get(name, ""))).casefold() for name in record.alone().names()]
    links = [part for part in node.iter() if part.get("href")]
    addresses = sorted({link.get("href", "") for link in links})
    if any(name in content.name(link).casefold() for link in links for name in names):
        return "" if node in links else content.text(node), *addresses
    return content.text(node if holder is None else holder), *addresses
