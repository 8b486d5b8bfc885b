"""Counts the records of a long list on its first page alone, where that page shows that the others have none.

A list that states its total, as in "126 products", tells on its first page whether a record came or went anywhere.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import and_

from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Counted
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.further_pages import ClickOn, any_like
from wellworn.replayer.page.tables import count_records

TRUSTED_FOR_S = 60  # no total shows that a record on a further page was edited
_NUMBER_OR_WORD = re.compile(r"(\d{1,3}(?:[,.']\d{3})+(?!\d)|\d+)|[^\W\d]+")

Record = tuple[str, ...]  # each text that a target could find it by
Counts = tuple[int, int, list[str]]
Label = tuple[str, str]  # the words before and after a number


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
        return cls(Counter(tuple(page.texts_in(record)) for record in records), numbers)

    def labels_of(self, total: int) -> set[Label]:
        return {label for label, numbers in self.numbers.items() if numbers == {str(total)}}


@dataclass
class KnownList:
    """A list as it was at its last reading."""

    first: Counter[Record] = field(default_factory=Counter)
    further: set[Record] = field(default_factory=set)
    total: int = 0
    labels: set[Label] = field(default_factory=set)  # of the numbers that have been equal to the total
    states_total: bool = False  # such a number has followed a change of the total
    read_whole_at: float = 0

    def learn(self, pages: list[PageOfList]) -> None:
        """Takes a reading of all pages."""
        total = _total_of(pages)
        labels = pages[0].labels_of(total)
        confirmed = labels & self.labels
        self.states_total = bool(confirmed) and (self.states_total or total != self.total)
        self.labels, self.total, self.read_whole_at = confirmed or labels, total, time.monotonic()
        self.first, self.further = pages[0].records, {record for page in pages[1:] for record in page.records}

    @property
    def is_trusted(self) -> bool:
        return self.states_total and time.monotonic() - self.read_whole_at < TRUSTED_FOR_S

    def is_enough(self, first: PageOfList, patterns: list[str], *, may_reuse: bool) -> bool:
        """Whether no further page can have a record with texts that match all the patterns.

        Only the baseline of a batch's row `may_reuse` what is known. Any other reading must find a new record like that
        on the first page: a site may state an outdated total, so a write is never taken for missing on its word.
        """
        new = first.records - self.first
        if not self.labels <= first.labels_of(self.total + new.total()):
            return False
        self.further.update(self.first - first.records)
        self.first, self.total = first.records, self.total + new.total()
        return (may_reuse or _may_match(set(new), patterns)) and not _may_match(self.further, patterns)


@dataclass(frozen=True)
class _ShortBaseline:
    """A baseline that was read on the first page alone. It missed any record that was edited on a further page."""

    patterns: list[str]
    total: int
    matches: int


@dataclass
class LongLists:
    """Knows the last list that had several pages. It is kept between the runs of a batch."""

    has_skipped_pages: bool = False
    _has_counted: bool = False
    _identity: object = None
    _known: KnownList = field(default_factory=KnownList)
    _short_baseline: _ShortBaseline | None = None

    @property
    def total_at_short_baseline(self) -> int | None:
        return self._short_baseline.total if self._short_baseline else None

    def forget_baseline(self) -> None:
        self._short_baseline = None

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

        keys = target.query(finder.values, in_parts=True)["holding"]
        patterns = [*keys, *finder.patterns(counted.has, in_any_case=True).values()]
        is_trusted = is_known and self._known.is_trusted
        if is_trusted and self._known.is_enough(await _page_shown(finder, counted), patterns, may_reuse=may_reuse):
            counts = await count_records(finder, replace(counted, next_page=None), click)
            self.has_skipped_pages = True
            self._short_baseline = _ShortBaseline(patterns, self._known.total, counts[1]) if may_reuse else None
            return counts
        counts = await count_records(finder, counted, click, note_page)
        if page_count > 1 and not is_known:
            self._identity, self._known = identity, KnownList()
        if is_worth_noting and identity == self._identity:
            self._known.learn(pages)
        if is_known:
            self._refuse_if_only_edited(counts, patterns)
        return counts

    def _refuse_if_only_edited(self, counts: Counts, patterns: list[str]) -> None:
        """A match that a short baseline did not see is surely new only if the list has grown since."""
        short = self._short_baseline
        if short and short.patterns == patterns and self._known.total <= short.total and counts[1] > short.matches:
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
    """For a write whose baseline skipped further pages. A match is surely new only if the list has grown since."""

    total_before: int = 0

    async def count(self, finder: Finder, counted: Counted, click: ClickOn, *, may_reuse: bool) -> Counts:
        if not _may_skip_pages(counted):
            return await count_records(finder, counted, click)
        pages: list[PageOfList] = []

        async def note_page() -> None:
            pages.append(await _page_shown(finder, counted))

        counts = await count_records(finder, counted, click, note_page)
        if counts[1] and _total_of(pages) <= self.total_before:
            raise MayBeOlder
        return counts


def _may_skip_pages(counted: Counted) -> bool:
    target, is_addition = counted.target, counted.count in ("one_more", "more")
    return bool(is_addition and counted.next_page and target.holding) and not (target.nth or target.split_frame()[1])


async def _page_shown(finder: Finder, counted: Counted) -> PageOfList:
    content = await finder.snapshot()
    return PageOfList.of(content, content.matching(any_like(counted.target).query(finder.values, in_parts=True)))


def _total_of(pages: list[PageOfList]) -> int:
    on_every_page = reduce(and_, (page.records for page in pages))  # such as the header, or a menu's rows
    return sum((page.records - on_every_page).total() for page in pages)


def _may_match(records: set[Record], patterns: list[str]) -> bool:
    """Asks for less than a target does: the texts may be anywhere in the record."""
    for pattern in patterns:
        matching = set(filter(re.compile(pattern).fullmatch, set[str]().union(*records)))
        records = {record for record in records if not matching.isdisjoint(record)}
    return bool(records)


def _texts_outside(node: Node, records: set[Node]) -> Iterator[str]:
    if node not in records:
        yield node.text or ""
        for child in node:
            yield from _texts_outside(child, records)
            yield child.tail or ""
