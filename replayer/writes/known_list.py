"""Counts the records of a long list on its first page alone, where that page shows that the others have none.

A list that states its total, as in "126 products", tells on its first page whether a record came or went anywhere.
A total may be outdated, and shows no edit. So the list must also have its newest record first, by the numbers in their
links. An edited record keeps its number, and a new one gets its own.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_
from typing import NamedTuple

from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.result import Entry
from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Counted
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.further_pages import ClickOn, any_like
from wellworn.replayer.page.tables import count_records

TRUSTED_FOR_S = 60  # until it is read whole again, to see that it still has its order and its total
_NUMBER_OR_WORD = re.compile(r"(\d{1,3}(?:[,.']\d{3})+(?!\d)|\d+)|[^\W\d]+")
_NUMBER_IN_PATH = re.compile(r"/(\d{1,18})(?=[/?#]|$)")
_NUMBER_IN_QUERY = re.compile(r"=(\d{1,18})(?=[&#]|$)")

Counts = tuple[int, int, list[str]]
Label = tuple[str, str]  # the words before and after a number


class Record(NamedTuple):
    texts: tuple[str, ...]  # each that a target could find it by
    serial: int | None  # the number in its link


class MayBeOlder(RunStopped):
    """A count has found a record that its baseline may have missed. That shows neither a write nor its absence."""

    def __init__(self) -> None:
        super().__init__("unproved", "the record may be an older one, from a page that was not read before the write")


@dataclass(frozen=True)
class PageOfList:
    records: Counter[Record]
    numbers: dict[Label, set[str]]  # those outside the records

    @classmethod
    def of(cls, page: Snapshot, records: list[Node]) -> "PageOfList":
        found = list(_NUMBER_OR_WORD.finditer(" ".join(_texts_outside(page.root, set(records)))))
        words = ["", *("#" if one[1] else one[0] for one in found), ""]
        numbers = defaultdict(set)
        for at, one in enumerate(found):
            if one[1]:
                numbers[words[at], words[at + 2]].add(template.digits(one[1]))
        return cls(Counter(Record(tuple(page.texts_in(one)), _serial_of(one)) for one in records), numbers)

    def labels_of(self, total: int) -> set[Label]:
        return {label for label, numbers in self.numbers.items() if numbers == {str(total)}}


@dataclass
class KnownList:
    """A list as it was at its last reading."""

    first: Counter[Record] = field(default_factory=Counter)
    further: set[Record] = field(default_factory=set)
    total: int = 0
    serials: set[int] = field(default_factory=set)
    labels: set[Label] = field(default_factory=set)  # of the numbers that have been equal to the total
    states_total: bool = False  # such a number has followed a change of the total
    is_newest_first: bool = False
    read_whole_at: float = 0

    def learn(self, pages: list[PageOfList]) -> None:
        """Takes a reading of all pages."""
        listed = _listed_on(pages)
        total, self.serials, self.is_newest_first = len(listed), _serials_of(listed), _is_newest_first(listed)
        labels = pages[0].labels_of(total)
        confirmed = labels & self.labels
        self.states_total = bool(confirmed) and (self.states_total or total != self.total)
        self.labels, self.total, self.read_whole_at = confirmed or labels, total, time.monotonic()
        self.first, self.further = pages[0].records, {record for page in pages[1:] for record in page.records}

    @property
    def is_trusted(self) -> bool:
        return self.states_total and self.is_newest_first and time.monotonic() - self.read_whole_at < TRUSTED_FOR_S

    def is_enough(self, first: PageOfList, patterns: list[str], *, may_reuse: bool) -> bool:
        """Whether no further page can have a record with texts that match all the patterns.

        Only the baseline of a batch's row `may_reuse` what is known. Any other reading must find a new record like that
        on the first page: a site may state an outdated total, so a write is never taken for missing on its word.
        """
        new = first.records - self.first
        serials = _serials_of(new) - self.serials
        if len(serials) < new.total() or not self.labels <= first.labels_of(self.total + new.total()):
            return False
        self.serials |= serials
        self.further.update(self.first - first.records)
        self.first, self.total = first.records, self.total + new.total()
        suits_the_reading = not _like(self.first, patterns) if may_reuse else bool(_like(new, patterns))
        return suits_the_reading and not _like(self.further, patterns)


@dataclass(frozen=True)
class ShortBaseline:
    """A baseline that found nothing on the first page alone. It missed any record that was edited on a further page."""

    patterns: list[str]
    serials: frozenset[int]

    def note_in(self, entry: Entry) -> None:
        entry.list_total, entry.highest_listed = len(self.serials), max(self.serials)


@dataclass
class LongLists:
    """Knows the last list that had several pages. It is kept between the runs of a batch."""

    has_skipped_pages: bool = False
    short_baseline: ShortBaseline | None = None
    _has_counted: bool = False
    _identity: object = None
    _known: KnownList = field(default_factory=KnownList)

    def forget_baseline(self) -> None:
        self.short_baseline = None

    async def count(self, finder: Finder, counted: Counted, click: ClickOn, *, may_reuse: bool) -> Counts:
        """As `count_records`, for a tab that has just opened the list's first page."""
        target = counted.target
        if not _may_skip_pages(counted):
            return await count_records(finder, counted, click)
        identity = finder.tabs.url, any_like(target).query(finder.values, in_parts=True)
        is_known = identity == self._identity
        # Most lists have one page, and are not worth a snapshot in each run.
        is_worth_noting = is_known or (may_reuse and not self._has_counted)
        self._has_counted = True
        pages: list[PageOfList] = []
        page_count = 0

        async def note_page() -> None:
            nonlocal page_count
            page_count += 1
            if is_worth_noting:
                pages.append(await _page_shown(finder, counted))

        patterns, is_trusted = _patterns_of(finder, counted), is_known and self._known.is_trusted
        if is_trusted and self._known.is_enough(await _page_shown(finder, counted), patterns, may_reuse=may_reuse):
            self.has_skipped_pages = True
            if may_reuse:
                self.short_baseline = ShortBaseline(patterns, frozenset(self._known.serials))
            return await count_records(finder, replace(counted, next_page=None), click)
        counts = await count_records(finder, counted, click, note_page)
        if page_count > 1 and not is_known:
            self._identity, self._known = identity, KnownList()
        if is_worth_noting and identity == self._identity:
            self._known.learn(pages)
        if is_known and counts[1]:
            self._refuse_if_older(_listed_on(pages), patterns)
        return counts

    def _refuse_if_older(self, listed: list[Record], patterns: list[str]) -> None:
        """A match may be an edited record, or a colleague's that was out of order while the total hid it."""
        short = self.short_baseline
        if short is None or short.patterns != patterns:
            return
        like = _like(listed, patterns)
        has_only_grown = self._known.states_total and short.serials <= self._known.serials
        if not like or _serials_of(like) & short.serials or not (self._known.is_newest_first or has_only_grown):
            raise MayBeOlder


class ListsOnTape(LongLists):
    """For a run on the pages that a browser got, where the browser has read only a first page at times."""

    async def count(self, finder: Finder, counted: Counted, click: ClickOn, *, may_reuse: bool) -> Counts:
        on_first_page = await count_records(finder, replace(counted, next_page=None), click)
        try:
            return await count_records(finder, counted, click)
        except NeedsBrowser:  # the tape lacks the next page
            return on_first_page


@dataclass
class ListsToSettle(LongLists):
    """For a write whose baseline skipped further pages. A new record makes the list longer, and has a higher number."""

    total_before: int = 0
    highest_before: int | None = None

    async def count(self, finder: Finder, counted: Counted, click: ClickOn, *, may_reuse: bool) -> Counts:
        if not _may_skip_pages(counted):
            return await count_records(finder, counted, click)
        pages: list[PageOfList] = []

        async def note_page() -> None:
            pages.append(await _page_shown(finder, counted))

        counts = await count_records(finder, counted, click, note_page)
        listed = _listed_on(pages)
        like = _like(listed, _patterns_of(finder, counted))
        if counts[1] and not (like and all(map(self._is_new, like)) and len(listed) > self.total_before):
            raise MayBeOlder
        return counts

    def _is_new(self, record: Record) -> bool:
        return record.serial is not None and self.highest_before is not None and record.serial > self.highest_before


def _may_skip_pages(counted: Counted) -> bool:
    target, is_addition = counted.target, counted.count in ("one_more", "more")
    return bool(is_addition and counted.next_page and target.holding) and not (target.nth or target.split_frame()[1])


async def _page_shown(finder: Finder, counted: Counted) -> PageOfList:
    content = await finder.snapshot()
    return PageOfList.of(content, content.matching(any_like(counted.target).query(finder.values, in_parts=True)))


def _patterns_of(finder: Finder, counted: Counted) -> list[str]:
    keys = counted.target.query(finder.values, in_parts=True)["holding"]
    return [*keys, *finder.patterns(counted.has, in_any_case=True).values()]


def _listed_on(pages: list[PageOfList]) -> list[Record]:
    on_every_page = reduce(and_, (page.records for page in pages))  # such as the header, or a menu's rows
    return [record for page in pages for record in (page.records - on_every_page).elements()]


def _serial_of(record: Node) -> int | None:
    """From its first link, as in /teams/5/people/127/edit or person.php?id=127&page=2."""
    link = next(filter(None, (part.get("href") for part in record.iter())), "")
    numbers = _NUMBER_IN_PATH.findall(link)[-1:] or _NUMBER_IN_QUERY.findall(link)
    return int(numbers[0]) if numbers else None


def _serials_of(records: Iterable[Record]) -> set[int]:
    return {record.serial for record in records if record.serial is not None}


def _is_newest_first(listed: list[Record]) -> bool:
    return [record.serial for record in listed] == sorted(_serials_of(listed), reverse=True)


def _like(records: Iterable[Record], patterns: list[str]) -> set[Record]:
    """Those that may match. It asks for less than a target does: the texts may be anywhere in the record."""
    found = set(records)
    for pattern in patterns:
        matching = set(filter(re.compile(pattern).fullmatch, set[str]().union(*(one.texts for one in found))))
        found = {one for one in found if not matching.isdisjoint(one.texts)}
    return found


def _texts_outside(node: Node, records: set[Node]) -> Iterator[str]:
    if node not in records:
        yield node.text or ""
        for child in node:
            yield from _texts_outside(child, records)
            yield child.tail or ""
