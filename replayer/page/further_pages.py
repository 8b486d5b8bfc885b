"""Turns the pages of a list whose workflow names no pager, since the list had one page when it was recorded."""

import re
from collections.abc import AsyncIterator
from urllib.parse import parse_qsl, urljoin, urlsplit

from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.workflow.target import Target
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.tables import loaded_whole

MOST_FURTHER_PAGES = 10
_SIGNS = (Target("css", "a[rel~=next]"), Target("link", "2"))


def may_have_further_pages(page: Snapshot) -> bool:
    """Whether any link looks like a pager's. It asks for less than `second_page`, which must know where to go."""
    links = page.with_role("link")
    return any(_is_marked_next(link) or (page.name(link) == "2" and not _is_in_a_record(link)) for link in links)


async def second_page(finder: Finder) -> str | None:
    """The address of the list's second page, if the tab shows its first."""
    for sign in _SIGNS:  # they cost less than a snapshot
        if await finder.shows(sign):
            return _page_after(await finder.snapshot(), 1, finder.tabs.url, finder.tabs.url)
    return None


async def further_pages(finder: Finder, first: str, second: str) -> AsyncIterator[tuple[str, Snapshot]]:
    """Opens each page after the first, and yields its address and its content."""
    url: str | None = second
    for number in range(2, MOST_FURTHER_PAGES + 2):
        if url is None:
            return
        await finder.tabs.open(url)
        await loaded_whole(finder)
        page = await finder.snapshot()
        yield url, page
        url = _page_after(page, number, url, first)


def _page_after(page: Snapshot, number: int, url: str, first: str) -> str | None:
    links = [link for link in page.with_role("link") if link.get("href")]
    marked = [link for link in links if _is_marked_next(link)]
    numbered = [link for link in links if page.name(link) == str(number + 1) and _follows(page, link, number)]
    addresses = (urljoin(url, link.get("href")) for link in (*marked, *numbered))
    return next((address for address in addresses if address != url and _only_adds_to(first, address)), None)


def _is_marked_next(link: Node) -> bool:
    return "next" in link.get("rel", "").split()


def _is_in_a_record(link: Node) -> bool:
    return any(outer.get("role") in ("row", "article") for outer in lineage(link))


def _follows(page: Snapshot, link: Node, number: int) -> bool:
    """Whether the link comes right after the number of this page. In a row, a number is the record's own."""
    if _is_in_a_record(link):
        return False
    return any(str(number) in re.findall(r"\d+", _text_before(page, node))[-1:] for node in lineage(link)[:3])


def _text_before(page: Snapshot, node: Node) -> str:
    before, parent = node.getprevious(), node.getparent()
    if before is not None:
        return f"{page.text(before)} {before.tail or ''}"
    return "" if parent is None else parent.text or ""


def _only_adds_to(first: str, address: str) -> bool:
    """A record's own page may link to the next record. That link changes a part of the address."""
    old, new = urlsplit(first), urlsplit(address)
    is_same_place = old.netloc == new.netloc and f"{new.path.rstrip('/')}/".startswith(f"{old.path.rstrip('/')}/")
    is_same_route = new.fragment == old.fragment or not old.fragment or new.fragment.startswith(_onward(old.fragment))
    return is_same_place and is_same_route and set(parse_qsl(old.query)) <= set(parse_qsl(new.query))


def _onward(route: str) -> tuple[str, ...]:
    return tuple(route.rstrip("/") + joint for joint in "/?&")
