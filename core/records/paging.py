"""Whether a reply holds the rest of its list, and the request for what follows. Exported scripts get a copy.

One sign of further records is enough. The names are those that sites use, in lower case and without signs.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

_PAGES = "page pagenumber pagenum pageno pageindex currentpage"
_OFFSETS = "offset pageoffset skip start startat startindex"
_LIMITS = "limit pagelimit perpage pagesize size top take first count rows maxresults length"
_TOTALS = (
    "total totalitems totalcount totalelements totalresults totalrecords totalsize totalrows recordsfiltered "
    "numfound odatacount xtotal xtotalcount xwptotal"
)
_COUNTS = "count length"  # of the whole list, or only of this page
_FLAGS = "hasmore hasnext hasnextpage more truncated istruncated"
_ONWARD = "next nextpage nexturl nextpageurl nextlink odatanextlink nextcursor nextpagetoken nexttoken"
_LAST_PAGES = "totalpages lastpage pagecount numpages"
_CURSORS = {
    "nextpagetoken": "pageToken",
    "nextcursor": "cursor",
    "nexttoken": "nextToken",
    "cursor": "cursor",
    "offset": "offset",
}
_NUMBER_IN_JSON = r'(?<!\\)"(\w+)"\s*:\s*(\d+)(?![\d.])'
_NUMBER_IN_QUERY = r"(?:^|(?<=[?&]))([^=&?{]+)=(\d+)(?=&|$)"
_RANGE_IN_QUERY = r"(?i)(?<=[?&]range=)(?:\[|%5B)(\d+)(?:,|%2C)(\d+)(?:\]|%5D)"


class CutOff(Exception):
    """The list goes on, and there is no way to ask for the rest."""


def next_request(
    url: str, body: str, headers: dict[str, str], around: list[Any], on_page: int, so_far: int
) -> tuple[str, str] | None:
    """The address and body that bring the next page, or None if the list is complete. Raises CutOff.

    `headers` are the reply's, and `around` are the mappings that hold the list.
    """
    said = dict([*_facts_in_headers(headers), *_facts_around(around)])
    asked = _paging_numbers(url, body)
    totals = _numbers_said(said, _TOTALS)
    signs = _signs_in(said)
    if not totals and (last_pages := _numbers_said(said, _LAST_PAGES)):
        signs["pages"] = max(last_pages) > asked.get("page", 1)
    is_said_to_go_on = max(totals + _numbers_said(said, _COUNTS), default=0) > so_far or any(signs.values())
    if is_said_to_go_on and not on_page:
        raise CutOff
    # A site that says nothing of its list may still cut it at a page's size.
    may_go_on_unsaid = not (totals or signs) and _may_be_full(asked, body, on_page)
    return _following(url, body, said, signs, on_page) if is_said_to_go_on or may_go_on_unsaid else None


def _numbers_said(said: dict[str, Any], names: str) -> list[int]:
    return [int(said[name]) for name in names.split() if str(said.get(name)).isdigit()]


def _signs_in(said: dict[str, Any]) -> dict[str, Any]:
    """The flags, links and cursors by which the reply says that more follows, or that nothing does."""
    signs = {name: said[name] for name in f"{_FLAGS} {_ONWARD}".split() if name in said}
    cursors = [name for name in _CURSORS if isinstance(said.get(name), str) and not said[name].isdigit()]
    return signs | {name: said[name] for name in cursors}


def _following(url: str, body: str, said: dict[str, Any], signs: dict[str, Any], on_page: int) -> tuple[str, str]:
    asked = _paging_numbers(url, body)
    if not (body or asked.keys() & {"page", "offset"} or signs) and str(said.get("page")) == "1":
        return f"{url}{'&' if '?' in url else '?'}page=2", body  # the first page needs no number
    return _by_link(url, body, signs) or _by_number(url, body, asked, on_page) or _by_cursor(url, body, signs)


def starts_later(url: str, body: str) -> bool:
    """Whether the request asks for another page than the first."""
    asked = _paging_numbers(url, body)
    return asked.get("page", 0) > 1 or asked.get("offset", 0) > 0


def is_for_paging(name: str) -> bool:
    return _kind_of_number(name) is not None


def _bare(name: str) -> str:
    return re.sub(r"[^a-z]", "", unquote(name).lower())


def _facts_in_headers(headers: dict[str, str]) -> Iterator[tuple[str, Any]]:
    for name, text in headers.items():
        yield _bare(name), text
        if _bare(name) == "contentrange":
            yield "total", text.rpartition("/")[2]
        elif _bare(name) == "link" and (onward := re.search(r'<([^>]*)>[^,]*rel="?next', text)):
            yield "next", onward[1]


def _facts_around(around: list[Any]) -> Iterator[tuple[str, Any]]:
    """What the reply says about its list. A mapping may keep that in a part of its own, such as `meta`."""
    inner = _mappings_in(around)
    for mapping in [*_mappings_in(inner), *inner, *around]:
        for name, value in mapping.items():
            if isinstance(value, dict):  # as in "next": {"href": "/items?page=2"}
                yield _bare(name), value.get("href") or value.get("link") or any(value.values())
            else:
                yield _bare(name), value


def _mappings_in(mappings: list[Any]) -> list[Any]:
    return [child for outer in mappings for child in outer.values() if isinstance(child, dict)]


def _kind_of_number(name: str) -> str | None:
    kinds = {"page": _PAGES, "offset": _OFFSETS, "limit": _LIMITS, "end": "end"}
    return next((kind for kind, names in kinds.items() if _bare(name) in names.split()), None)


def _paging_numbers(url: str, body: str) -> dict[str, int]:
    pairs = re.findall(_NUMBER_IN_QUERY, url) + re.findall(_numbers_in(body), body)
    asked = {kind: int(number) for name, number in pairs if (kind := _kind_of_number(name))}
    if span := re.search(_RANGE_IN_QUERY, url):
        asked |= {"offset": int(span[1]), "end": int(span[2]) + 1}
    if "end" in asked:
        asked["limit"] = asked["end"] - asked.get("offset", 0)
    return asked


def _numbers_in(body: str) -> str:
    return _NUMBER_IN_JSON if body[:1] in ("{", "[") else _NUMBER_IN_QUERY


def _may_be_full(asked: dict[str, int], body: str, on_page: int) -> bool:
    if not on_page:
        return False
    if "limit" in asked:  # a site may send fewer than it was asked for, and then takes a round number
        return on_page >= asked["limit"] > 0 or (on_page % 50 == 0 and bool(asked.keys() & {"page", "offset"}))
    is_an_argument = on_page >= 10 and re.search(rf"[,\[]\s*{on_page}\s*[,\]]", body)  # of a call without names
    return bool(asked or is_an_argument)


def _by_link(url: str, body: str, signs: dict[str, Any]) -> tuple[str, str] | None:
    """Only the query is taken. The page's credentials must go to no other address, and a proxy may hide the host."""
    for link in signs.values():
        if isinstance(link, str) and "?" in link and not body:
            return urljoin(url, f"?{urlsplit(link).query}"), body
    return None


def _by_number(url: str, body: str, asked: dict[str, int], on_page: int) -> tuple[str, str] | None:
    if not asked.keys() & {"page", "offset"}:
        return None
    steps = {"page": 1, "offset": on_page, "end": on_page}

    def moved(found: re.Match[str]) -> str:
        step = steps.get(_kind_of_number(found[1]) or "", 0)
        return found[0].removesuffix(found[2]) + str(int(found[2]) + step)

    url = re.sub(_RANGE_IN_QUERY, lambda span: quote(f"[{int(span[1]) + on_page},{int(span[2]) + on_page}]"), url)
    return re.sub(_NUMBER_IN_QUERY, moved, url), re.sub(_numbers_in(body), moved, body)


def _by_cursor(url: str, body: str, signs: dict[str, Any]) -> tuple[str, str]:
    for sign, name in _CURSORS.items():
        if isinstance(signs.get(sign), str) and signs[sign] and not body:
            pairs = [pair for pair in parse_qsl(urlsplit(url).query, keep_blank_values=True) if pair[0] != name]
            query = "&".join(f"{quote(key)}={quote(text, safe='')}" for key, text in [*pairs, (name, signs[sign])])
            return urljoin(url, f"?{query}"), body
    raise CutOff
