"""Turns the pages of a list whose workflow names no pager, since the list had one page when it was recorded.

A link may also lead to the next record or the next day. So a page surely continues the list only if its link counts
pages, and it has the first page's headings. With one of these two signs it is doubtful, and with none it is ignored.
"""

import re
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urljoin, urlsplit

from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.records.pagers import NEXT_PAGE, follows_page, further_count, is_marked_next, onward_from
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.target import MARKED_NEXT, RECORD_ROLES, Target
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.loading import loaded_whole

MOST_PAGES, MOST_FURTHER_PAGES = 2000, 10
_SIGNS = (MARKED_NEXT, Target("link", "2"))
ClickOn = Callable[[Target], Awaitable[None]]


class TooManyPages(RunStopped):
    def __init__(self) -> None:
        super().__init__("changed", f"The list has more than {MOST_PAGES} pages. Narrow it with a search.")


@dataclass(frozen=True)
class ListPage:
    url: str
    content: Snapshot
    number: int = 1
    is_sure: bool = True  # a record on a doubtful page may stop a run, but is never used and proves nothing


def may_have_further_pages(page: Snapshot) -> bool:
    """Whether any link looks like a pager's. It asks for less than `further_pages`, which must know where to go."""
    for link in page.with_role("link"):
        is_in_a_record = any(outer.get("role") in ("row", "article") for outer in lineage(link))
        if is_marked_next(link) or (page.name(link) == "2" and (not is_in_a_record or follows_page(page, link, 1))):
            return True
    return False


def has_sign_of_more(page: Snapshot, records: list[Node]) -> bool:
    return bool(may_have_further_pages(page) or further_count(page, records) or onward_from(page, records, 1))


async def may_go_on(finder: Finder, records: Target) -> bool:
    """False if the page has no sign that `rest_of_list` acts on. It costs far less than a snapshot."""
    return bool(await finder.ask_about(records, "listMayGoOn", onward=NEXT_PAGE.pattern.removeprefix("(?i)")))


def any_like(record: Target) -> Target:
    """The records of the same list. A link on a name stands for its row or item, where the list has those."""
    if record.holding:
        return replace(record, holding=(), places=(), nth=None)
    return Target("css", "tbody > tr, [role=row], main li, article").inside(record.split_frame()[1])


async def first_of_several(finder: Finder) -> ListPage | None:
    """The tab's page, if it is the first page of a list that has a second."""
    for sign in _SIGNS:  # they cost less than a snapshot
        if await finder.shows(sign):
            first = ListPage(finder.tabs.url, await finder.snapshot())
            return first if _link_after(first, first) else None
    return None


async def turn_page(finder: Finder, pager: Target, click: ClickOn) -> bool:
    """False if the click changed nothing."""
    before = await finder.ask_about(pager, "digest")
    await click(pager)
    turned = await finder.ask_about(pager, "digestLeaves", digest=before, timing=finder.timing(finder.patience))
    await loaded_whole(finder)
    return not turned.get("problem")


async def rest_of_list(finder: Finder, records: Target, click: ClickOn) -> AsyncGenerator[bool, None]:
    """Yields on each further page, and tells whether that surely continues the list. Raises if the list is cut off.

    A doubtful button is not clicked, since it may do anything. It ends the list with one doubtful yield.
    """
    if await may_go_on(finder, records):
        async for is_sure in follow_signs(finder, records, click):
            yield is_sure


async def follow_signs(finder: Finder, records: Target, click: ClickOn) -> AsyncIterator[bool]:
    """`rest_of_list`, for a caller that has asked `may_go_on` itself."""
    frame = records.split_frame()[1]
    if frame is None and (first := await first_of_several(finder)):
        async for page in further_pages(finder, first):
            yield page.is_sure
        return
    for number in range(1, MOST_PAGES):
        content, shown = await _page_with(finder, records)
        controls = [(one.target.inside(frame), one.is_sure) for one in onward_from(content, shown, number)]
        usable = [(pager, is_sure) for pager, is_sure in controls if await finder.ask_about(pager, "isUsable")]
        if usable and usable[0][1] and await turn_page(finder, usable[0][0], click):
            yield True
            continue
        _refuse_further_count(content, shown)
        if usable and number == 1:
            yield False
        return
    raise TooManyPages


async def refuse_if_cut_off(finder: Finder, records: Target, page: Snapshot | None = None) -> None:
    """For a list whose pager has come to its end. `page` is the tab's snapshot, if the caller has just taken one."""
    _refuse_further_count(*await _page_with(finder, records, page))


def _refuse_further_count(content: Snapshot, shown: list[Node]) -> None:
    if count := further_count(content, shown):
        raise RunStopped("changed", f"The page says {count!r}, and no further page was found. Give the step `next`.")


async def _page_with(finder: Finder, records: Target, page: Snapshot | None = None) -> tuple[Snapshot, list[Node]]:
    inner, frame = records.split_frame()
    content = Snapshot(await finder.ask_about(records, "snapshot")) if frame else page or await finder.snapshot()
    return content, content.find(inner, finder.values)


async def further_pages(finder: Finder, first: ListPage) -> AsyncIterator[ListPage]:
    """Opens each page after the first, by its link."""
    page = first
    while (page.is_sure or page.number <= MOST_FURTHER_PAGES) and (link := _link_after(page, first)):
        if page.number == MOST_PAGES:
            raise TooManyPages
        url, counts_pages = link
        await finder.tabs.open(url)
        await loaded_whole(finder)
        content = await finder.snapshot()
        has_same_headings = _own_headings(first.content) <= set(map(content.text, content.with_role("heading")))
        if not (counts_pages or has_same_headings):
            return
        page = ListPage(url, content, page.number + 1, page.is_sure and counts_pages and has_same_headings)
        yield page


def _link_after(page: ListPage, first: ListPage) -> tuple[str, bool] | None:
    """The next page's address, and whether its link counts pages."""
    content = page.content
    links = [link for link in content.with_role("link") if link.get("href")]
    numbered = [
        link
        for link in links
        if content.name(link) == str(page.number + 1) and follows_page(content, link, page.number)
    ]
    for link in (*numbered, *filter(is_marked_next, links)):
        url = urljoin(page.url, link.get("href"))
        if url == page.url:
            continue
        if _only_adds_to(first.url, url):
            return url, link in numbered or _counts_pages(url, first, page.number)
        if _only_adds_to(_without_page_one(first.url, url), url):
            return url, False  # the 1 in the first address may also be a day or a record
    return None


def _own_headings(page: Snapshot) -> set[str]:
    """The page's headings without those of its records, which repeat or are inside a record."""
    headings = page.with_role("heading")
    kinds = Counter((heading.get("tag"), heading.get("class")) for heading in headings)
    single = [heading for heading in headings if kinds[heading.get("tag"), heading.get("class")] == 1]
    return {page.text(one) for one in single if not any(outer.get("role") in RECORD_ROLES for outer in lineage(one))}


def _counts_pages(url: str, first: ListPage, pages_before: int) -> bool:
    """Whether the address adds a page number, or the number of records that came before."""
    groups = Counter(node.getparent() for role in RECORD_ROLES for node in first.content.with_role(role))
    sizes = {1, *groups.values(), *(size - 1 for size in groups.values() if size > 1)}  # one row may be the header
    expected = {str(size * pages_before + start) for size in sizes for start in (0, 1)}
    added = Counter(_parts(url)) - Counter(_parts(first.url))
    return not expected.isdisjoint(added)


def _parts(url: str) -> list[str]:
    """The words and numbers after the host. A date stays whole."""
    return re.split(r"[/?&=#]", url.partition(urlsplit(url).netloc)[2])


def _without_page_one(first: str, address: str) -> str:
    """The first page's address without its page number, such as ?page=1, where `address` has another number."""
    old, new = urlsplit(first), dict(parse_qsl(urlsplit(address).query))
    kept = []
    for pair in old.query.split("&"):
        name, _, value = pair.partition("=")
        if not (value in ("0", "1") and new.get(name, "").isdigit()):
            kept.append(pair)
    return old._replace(path=re.sub(r"/1/?$", "", old.path), query="&".join(kept)).geturl()


def _only_adds_to(first: str, address: str) -> bool:
    """A record's own page may link to the next record. That link changes a part of the address."""
    old, new = urlsplit(first), urlsplit(address)
    is_same_place = old.netloc == new.netloc and f"{new.path.rstrip('/')}/".startswith(f"{old.path.rstrip('/')}/")
    is_same_route = new.fragment == old.fragment or not old.fragment or new.fragment.startswith(_onward(old.fragment))
    return is_same_place and is_same_route and set(parse_qsl(old.query)) <= set(parse_qsl(new.query))


def _onward(route: str) -> tuple[str, ...]:
    return tuple(route.rstrip("/") + joint for joint in "/?&")
