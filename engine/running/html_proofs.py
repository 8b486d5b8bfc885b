"""A batch in the browser counts its list in the HTML alone, once rows have shown that the side tab counts the same.

The HTML can only ever confirm a write. Any other outcome is the side tab's.
"""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext, Route

from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.check_kinds import FreshPage, place_of_check
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.target import parse_target
from wellworn.engine.running.direct.standing import Standing
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.pages import DirectPages, LeftOpen
from wellworn.replayer.direct.recipe import Recipes
from wellworn.replayer.direct.scripts import add_traits_in_html
from wellworn.replayer.direct.tape import Tape
from wellworn.replayer.direct.traits import Traits
from wellworn.replayer.pace import pace_of
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.session import Session
from wellworn.replayer.writes.baseline import Counts
from wellworn.replayer.writes.exchange import WireReply, WireRequest
from wellworn.replayer.writes.known_list import MayBeOlder, ShortBaseline
from wellworn.replayer.writes.proof import ProofContext, ProofReader

COMPARED_EVERY_S = 60  # a script file or a style sheet may change, and the HTML would not show it


@dataclass
class _KnownList:
    """What the rows in one browser context know of one proof's list."""

    standing: Standing = field(default_factory=Standing)
    left_open: LeftOpen = field(default_factory=LeftOpen)

    @property
    def is_earned(self) -> bool:
        return not self.standing.why_not_earned() and time.time() - self.standing.checked_at < COMPARED_EVERY_S


@dataclass(frozen=True)
class _Reading:
    count: int | None
    documents: list[Document]
    traits: Traits


@dataclass
class _Baseline:
    check: Check
    known: _KnownList
    reading: _Reading
    was_drawn: bool  # the side tab has counted too
    short: ShortBaseline | None = None  # set if neither has read the further pages of the list
    entry: Entry | None = None
    was_corrected: bool = False  # the side tab drew more records than the HTML had


_lists: WeakKeyDictionary[BrowserContext, dict[str, _KnownList]] = WeakKeyDictionary()


class HtmlFirst(ProofReader):
    def __init__(self, session: Session, context: BrowserContext) -> None:
        super().__init__(session.finder, session.guard, session.prover.functions, session.prover.side)
        self._settings = session.settings
        self._lists = _lists.setdefault(context, defaultdict(_KnownList))
        self._before: _Baseline | None = None

    async def baseline(self, checks: list[Check], page: str, *, may_reuse: bool = False) -> Counts:
        self._before, check = None, self._only_count(checks)
        self.side.last_load.lists.forget_baseline()
        known = self._lists[repr([self.main.workflow.site, checks])] if check else None
        if check is None or known is None or known.standing.is_barred:
            return await super().baseline(checks, page, may_reuse=may_reuse)
        if known.is_earned:
            reading = await self._baseline_in_html(check, known, may_reuse=may_reuse)
            if reading.count == 0 and not known.standing.familiar.why_not(reading.traits):
                short = known.left_open.last_load.lists.short_baseline
                self._before = _Baseline(check, known, reading, was_drawn=False, short=short)
                return [0]
        counts = await super().baseline(checks, page, may_reuse=may_reuse)
        await self._learn_styles(known)
        reading = await self._baseline_in_html(check, known, may_reuse=may_reuse)
        if [reading.count] == counts:
            self._before = _Baseline(check, known, reading, was_drawn=True)
        else:
            known.standing.bar("The HTML gave another baseline.")
        return counts

    def note_shortcuts(self, entry: Entry) -> None:
        super().note_shortcuts(entry)
        if (before := self._before) and not before.was_drawn:
            before.entry, entry.is_baseline_of_html = entry, True
            if before.short:
                before.short.note_in(entry)

    async def doubt_in_html(self, checks: list[Check], others: int) -> str | None:
        """For `settle`, after the side tab has found the record: the HTML must have it too, beside so many others."""
        if (check := self._only_count(checks)) is None:
            return None
        known = _KnownList()
        await self._learn_styles(known)
        if ((await self._read_html(check, known)).count or 0) > others:
            return None
        return "the record may be an older one, since the list's HTML lacks it as it did before the write"

    async def doubt(
        self, checks: list[Check], context: ProofContext, rivals: int = 0, *, live: bool = True
    ) -> str | None:
        before = self._before
        if before is None or rivals or self._only_count(checks) != before.check:
            return await super().doubt(checks, context, rivals, live=live)
        known, after = before.known, await self._read_html(before.check, before.known)
        is_one_more = after.count == (before.reading.count or 0) + 1
        if is_one_more and not (before.was_drawn or known.standing.familiar.why_not(after.traits)):
            return None
        await self._hand_over(context)
        doubt = await super().doubt(checks, context, live=live)
        if is_one_more != (doubt is None):
            known.standing.bar("The HTML gave another proof.")
            if before.short and doubt is None:
                raise MayBeOlder
        elif is_one_more:
            await self._learn_styles(known)
            self._note_match(known, before.reading, after)
        return doubt

    async def has_moved(self, checks: list[Check], context: ProofContext) -> bool:
        """A list may refresh itself as it is drawn, so a corrected baseline may hold the write's own record."""
        await self._hand_over(context)
        return bool(self._before and self._before.was_corrected) or await super().has_moved(checks, context)

    def _only_count(self, checks: list[Check]) -> Check | None:
        """The proof, if it only asks for one more record in a list at a known address."""
        [check] = self._as_due(checks) if len(checks) == 1 else [None]
        if check is None or not check.one_more or check.steps or check.fetches or self.main.has_strayed:
            return None
        is_only_a_count = not (check.url or check.shows or check.value)
        return check if is_only_a_count and isinstance(place_of_check(check), FreshPage) else None

    async def _baseline_in_html(self, check: Check, known: _KnownList, *, may_reuse: bool) -> _Reading:
        last_load = known.left_open.last_load
        last_load.lists.forget_baseline()
        reading = await self._read_html(check, known, may_reuse=may_reuse)
        last_load.forget()  # a write follows, so the next row cannot use this page
        return reading

    async def _read_html(self, check: Check, known: _KnownList, *, may_reuse: bool = False) -> _Reading:
        client, traits = self.guard.sender.client, Traits()
        pages = DirectPages(client, self._get, self._get, known.standing.manners, Recipes({}), known.left_open)
        _, side = pages.tabs(self.guard, self.main.values, self._settings)
        left = known.left_open
        is_recent = left.last_load.is_recent(address_of(check.load or "", self.main))
        at_hand = [left.document] if may_reuse and is_recent and left.document else []
        try:
            count = (await ProofReader(self.main, self.guard, {}, side).read(check, "", None, may_reuse)).count
            documents = list(dict.fromkeys([*at_hand, *pages.documents]))
            for document in documents:
                add_traits_in_html(document, traits)
                self._add_markup_of_records(check, document, traits)
        except RunStopped:
            return _Reading(None, [], traits)
        finally:
            await side.close()
        return _Reading(count, documents, traits)

    async def _get(self, request: WireRequest) -> WireReply:
        await pace_of(self.main.workflow.site).wait()
        return await self.guard.sender.client.send(request)

    def _add_markup_of_records(self, check: Check, document: Document, traits: Traits) -> None:
        """A style may hide a record, or a part of it, by a class that no row has shown."""
        page, place = document.page, Step(open=check.load)
        for record in page.matching(parse_target(check.one_more or "").query(self.main.values, in_parts=True)):
            for part in record.iter():
                traits.add_surroundings(page.element(part), place)

    async def _learn_styles(self, known: _KnownList) -> None:
        tape = Tape(headers=known.standing.headers)
        if self.guard.first_page:
            tape.note(self.guard.first_page, self.guard.policy)
        await tape.look_at((await self.side.actions()).finder)
        known.standing.note_pages(tape)

    def _note_match(self, known: _KnownList, before: _Reading, after: _Reading) -> None:
        standing = known.standing
        after.traits.include(before.traits)
        standing.familiar.learn(after.traits, is_new_row=True)
        standing.note_match(str(standing.proving_rows), "", is_proving=True, was_check=False)

    async def _hand_over(self, context: ProofContext) -> None:
        """The side tab's count may only be compared with its own. So it draws the pages of the baseline now.

        The baseline is corrected in place, since the ledger must keep it too.
        """
        before = self._before
        if before and not before.was_drawn and isinstance(context.baseline, list):
            counts = [await self._count_as_drawn(before.check, one.reply) for one in before.reading.documents]
            context.baseline[0] = sum(counts)
            before.was_drawn, before.was_corrected = True, any(counts)
            if before.entry:
                before.entry.is_baseline_of_html = False

    async def _count_as_drawn(self, check: Check, reply: WireReply) -> int:
        async def give_the_old_page(route: Route) -> None:
            await route.fulfill(status=reply.status, content_type=reply.content_type, body=reply.body)

        tab = (await self.side.actions()).finder.tabs.page
        await tab.route(lambda _: True, give_the_old_page, times=1)
        try:
            on_one_page = check.model_copy(update={"load": reply.url, "next": None})
            return (await self.read(on_one_page, "", None)).count or 0
        finally:
            self.side.last_load.forget()
            await tab.unroute_all()
