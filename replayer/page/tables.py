"""Counts the records of a whole list, page by page or screen by screen."""

from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.check_kinds import Counted
from wellworn.core.workflow.target import MARKED_NEXT, Target
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.further_pages import (
    MOST_PAGES,
    ClickOn,
    rest_of_list,
    texts_if_list_may_go_on,
    texts_of,
    turn_page,
)
from wellworn.replayer.page.loading import loaded_whole

MOST_SCREENS = 200
LARGEST_PAGE = 30_000  # elements. No pager is sought among more, since that takes a snapshot of them all.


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


async def count_records(finder: Finder, counted: Counted, click: ClickOn) -> tuple[int, int, list[str]]:
    """On all pages: how many elements match, how many of those show what `has` asks for, and their links."""
    # A stored record's row may show more text than it did in the recording, just after the write.
    in_parts = counted.count in ("one_more", "more")
    has = finder.patterns(counted.has, in_any_case=in_parts)
    count = partial(finder.ask_about, counted.target, "count", in_parts=in_parts, has=has)
    found = having = 0
    links: list[str] = []
    # `one` and `none` look at further pages only if they find nothing.
    is_pager_unknown = in_parts and await _lacks_marked_link(finder, counted.next_page)
    turning = _pages_by_signs(finder, counted, click) if is_pager_unknown else pages(finder, counted.next_page, click)
    async for repeats_earlier in turning:
        if repeats_earlier:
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
    return found, having, links


async def _lacks_marked_link(finder: Finder, pager: Target | None) -> bool:
    return pager is not None and pager.alone() == MARKED_NEXT and not await finder.shows(pager)


async def _pages_by_signs(finder: Finder, counted: Counted, click: ClickOn) -> AsyncIterator[bool]:
    """Yields on each sure page of the list: True if the earlier records still show, as after Load more."""
    yield False
    any_record = replace(counted.target, holding=(), places=(), nth=None)
    if await finder.ask_about(any_record, "size") > LARGEST_PAGE:
        return
    if (before := await texts_if_list_may_go_on(finder, any_record)) is None:
        return
    async for is_sure in rest_of_list(finder, any_record, click):
        if not is_sure:
            return
        shown = await texts_of(finder, any_record)
        yield bool(before) and before < shown
        before = shown
