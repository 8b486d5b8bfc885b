"""Counts the records of a whole list, page by page or screen by screen."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.check_kinds import Counted
from wellworn.core.workflow.target import MARKED_NEXT, Target
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.further_pages import (
    MOST_PAGES,
    ClickOn,
    any_like,
    follow_signs,
    may_go_on,
    turn_page,
)
from wellworn.replayer.page.loading import loaded_whole

MOST_SCREENS = 200


@dataclass(frozen=True)
class ListPart:
    is_sure: bool = True  # a doubtful page may be of another list, such as the next day's
    repeats_earlier: bool = False  # the earlier records still show, as after Load more


@dataclass
class _Listed:
    finder: Finder
    records: Target
    _texts: Counter[str] = field(default_factory=Counter)

    async def has_grown(self) -> bool:
        """Whether the page shows all that it showed when last asked, and more."""
        before, self._texts = self._texts, Counter(await self.finder.ask_about(self.records, "recordTexts"))
        return bool(before) and before < self._texts


async def pages(finder: Finder, target: Target | None, click: ClickOn) -> AsyncIterator[None]:
    """Yields once on each page of a list. `target` leads to the next page."""
    for number in range(MOST_PAGES):
        yield
        if target and not number and not await finder.shows(target):
            target = await finder.heal(target)
        if target is None or not await finder.ask_about(target, "isUsable"):
            return
        if not await turn_page(finder, target, click):
            raise RunStopped("changed", f"{target} leads to no further page, so the list may be incomplete.")
    raise RunStopped("changed", f"The list has more than {MOST_PAGES} pages. Narrow it with a search.")


async def parts_of_list(
    finder: Finder, record: Target, pager: Target | None, click: ClickOn, *, follows_signs: bool
) -> AsyncIterator[ListPart]:
    """Yields on each page of the record's list. Where `pager` turns no page, the page's own signs may lead on."""
    if pager and pager.alone() == MARKED_NEXT and not await finder.shows(pager):
        pager = None
    listed, page_count = _Listed(finder, any_like(record)), 0
    async for _ in pages(finder, pager, click):
        page_count += 1
        yield ListPart(repeats_earlier=pager is not None and await listed.has_grown())
    if page_count > 1 or not follows_signs or not await may_go_on(finder, listed.records):
        return
    await listed.has_grown()
    async for is_sure in follow_signs(finder, listed.records, click):
        yield ListPart(is_sure, await listed.has_grown())


async def count_records(
    finder: Finder, counted: Counted, click: ClickOn, on_page: Callable[[], Awaitable[None]] | None = None
) -> tuple[int, int, list[str]]:
    """On all pages: how many elements match, how many of those show what `has` asks for, and their links."""
    # A stored record's row may show more text than it did in the recording, just after the write.
    in_parts = counted.count in ("one_more", "more")
    has = finder.patterns(counted.has, in_any_case=in_parts)
    count = partial(finder.ask_about, counted.target, "count", in_parts=in_parts, has=has)
    found = having = 0
    links: list[str] = []
    # `one` and `none` look at further pages only if they find nothing.
    follows_signs = in_parts and counted.next_page is not None
    async for part in parts_of_list(finder, counted.target, counted.next_page, click, follows_signs=follows_signs):
        if not part.is_sure:
            break
        if part.repeats_earlier:
            found, having, links = 0, 0, []
        answer = await count()
        may_be_further = counted.next_page is not None if in_parts else not answer["all"]
        if may_be_further and await finder.ask_about(counted.target, "growsByScrolling", timing=finder.timing(0)):
            await finder.ask_about(counted.target, "scrollToStart")
            for _ in range(MOST_SCREENS):  # the same number for the baseline and the proof
                await loaded_whole(finder)
                answer = await count(goesOn=True)
                if not await finder.ask_about(counted.target, "scrollOn"):
                    break
        found += answer["all"]
        having += answer["having"]
        links += answer["links"]
        if on_page:
            await on_page()
    return found, having, links
