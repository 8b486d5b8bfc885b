"""A step picks its record from one page of a list. The record may be on a later page, and so may its namesake."""

from dataclasses import dataclass, field
from urllib.parse import urljoin

from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import Target
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.further_pages import further_pages, second_page
from wellworn.replayer.page.problems import spelled
from wellworn.replayer.writes.baseline import Baselines
from wellworn.replayer.writes.side_tab import SideTab

_RECORD_KINDS = ("row", "listitem", "article", "css", "link")


@dataclass
class PagedRecords:
    main: Actions
    side: SideTab
    baselines: Baselines
    _looked_for: set[tuple[str, str]] = field(default_factory=set)  # the list's address, and the record

    async def turn_to(self, step: Step) -> None:
        """Leaves the tab on the page that has the step's record. Stops if several pages have one."""
        finder, record = self.main.finder, _record_of(step)
        if record is None:
            return
        await self.main.let_typing_settle(step)
        await finder.shows(record, min(FIRST_LOOK_S, finder.patience))
        first, name = finder.tabs.url, spelled(record, finder.values)
        if (first, name) in self._looked_for or not (second := await second_page(finder)):
            return
        pages = await self._pages_with(record, first, second)
        if len(pages) > 1:
            stop = RunStopped("no_match", f"Several pages of the list have a {name}, and wellworn will not guess.")
            stop.matches = "several"
            raise stop
        if pages and pages != [first]:
            await finder.tabs.open(pages[0])
        self._looked_for.add((pages[0] if pages else first, name))

    async def _pages_with(self, record: Target, first: str, second: str) -> list[str]:
        finder = self.main.finder
        found = dict.fromkeys(_marks_of(record, await finder.snapshot(), finder), first)
        await self.baselines.wait_for_reading()
        reader = (await self.side.actions()).finder
        self.side.last_load.forget()
        async for url, page in further_pages(reader, first, second):
            for mark in _marks_of(record, page, reader):
                found.setdefault(mark, url)
        return list(dict.fromkeys(found.values()))


def _record_of(step: Step) -> Target | None:
    """The outermost part of the step's target that a value picks."""
    target = step.target
    if target is None or step.if_ or step.optional or step.reads_a_list or target.split_frame()[1]:
        return None
    picked = [part for part in target.chain() if part.alone().names()]
    return picked[-1] if picked and picked[-1].kind in _RECORD_KINDS else None


def _marks_of(record: Target, page: Snapshot, finder: Finder) -> list[tuple[str, ...]]:
    return [_mark(page, node, finder.tabs.url) for node in page.find(record, finder.values)]


def _mark(page: Snapshot, node: Node, url: str) -> tuple[str, ...]:
    """The record's links, or else its list's text. A pinned record has the same mark on every page."""
    links = sorted({urljoin(url, part.get("href")) for part in node.iter() if part.get("href")})
    holder = node.getparent()
    return tuple(links) or (page.text(node if holder is None else holder),)
