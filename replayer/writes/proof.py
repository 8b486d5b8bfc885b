"""Proves a write by what the site stores. Takes the baseline, and compares each later reading with it."""

import asyncio
import inspect
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, assert_never
from urllib.parse import urljoin

from wellworn.core.records.matching import has_fields
from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import (
    BackendFunction,
    BackendRequest,
    CreatedPage,
    FreshPage,
    LivePage,
    PageOfWrite,
    count_of,
    place_of_check,
)
from wellworn.core.workflow.coverage import record_keys
from wellworn.core.workflow.left_out import due_check
from wellworn.core.workflow.model import Backend, Check, walk
from wellworn.core.workflow.request import url_matches
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.walk import names_in
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.writes.data_reader import DataReader
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.known_list import MayBeOlder
from wellworn.replayer.writes.proof_pages import FreshPages, ProofReading, read_shown_page
from wellworn.replayer.writes.reply import Reply
from wellworn.replayer.writes.side_tab import SideTab

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.15, 1.5
Functions = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class ProofContext:
    """The facts about a write that are needed to read its proof."""

    page: str = ""  # the address where the write was made
    baseline: Sequence[int | None] = ()  # for each check
    created: str | None = None

    @classmethod
    def of(cls, entry: Entry) -> "ProofContext":
        return cls(entry.page, entry.baseline, entry.created)


@dataclass
class ProofReader:
    main: Finder
    guard: Guard
    functions: Functions
    side: SideTab
    was_cut_off: bool = field(default=False, init=False)  # the last poll ended on an outage, not on a reading
    found_an_older: bool = field(default=False, init=False)  # the last poll met a record that the baseline may lack

    def __post_init__(self) -> None:
        self.data = DataReader(self.main, self.guard, self.side)
        self.record_to_edit: Any = None  # as the site's data had it at the last baseline
        self._pages = FreshPages(self.side, self.main.values)

    async def baseline(self, checks: list[Check], page: str, *, may_reuse: bool = False) -> list[int | None]:
        """The counts before a write. Stops the run if the proof could not show whether the write was made.

        With `may_reuse`, a page that was loaded a moment ago for the last proof is not loaded again.
        """
        counts: list[int | None] = []
        self.side.last_load.lists.forget_baseline()
        for check in self._as_due(checks):
            if check is None:
                counts.append(None)
                continue
            if isinstance(check.backend, Backend):
                await self._refuse_if_unprovable(check.backend, page)
            count = (await self.read(check, page, None, may_reuse)).count if _needs_baseline(check) else None
            if count_of(check) == "none":
                self._refuse_unless_removable(check, count)
            if check.listed:
                with suppress(RunStopped):  # it is needed only if the reply is lost
                    count = (await self.read(check.listed, page, None)).count
            counts.append(count)
        return counts

    def note_shortcuts(self, entry: Entry) -> None:
        """Notes what the last baseline left unread, since `settle` must allow for that."""
        entry.is_of_an_old_page = self.main.is_on_old_page
        if short := self.side.last_load.lists.short_baseline:
            short.note_in(entry)
        entry.is_baseline_of_html = self.guard.sender.client.context is None  # a direct run draws nothing

    def _refuse_unless_removable(self, check: Check, count: int | None) -> None:
        if not count:
            raise RunStopped("no_match", f"{self._subject(check)} is not listed, so its removal could not be proved.")
        if count != 1 and self._is_picked_by_a_step(check):
            stop = RunStopped("no_match", f"The list has {self._subject(check)} {count} times, not once.")
            stop.matches = "several"
            raise stop

    async def _refuse_if_unprovable(self, backend: Backend, page: str) -> None:
        self.data.request_for(backend)
        for slot in (slot for text in (backend.fields | backend.has).values() for slot in template.slots(text)):
            if slot.conversion == "id" and slot.name not in self.main.values.ids:
                raise RunStopped("changed", f"The page gave no id for {slot.name}, which the proof needs.")
        found = await self.data.records(backend, page) if backend.has else [None]
        self.record_to_edit = next(iter(found), None)
        if (count := len(found)) != 1:
            record = self.data.spelled(backend.fields)
            stop = RunStopped("no_match", f"The site's data has {count} records with {record}, not one.")
            stop.matches = "several" if count else "none"
            raise stop

    def _is_picked_by_a_step(self, check: Check) -> bool:
        """Whether a step targets the record that the check expects to be removed.

        A step sees only one page of the list, but the baseline has counted all pages.
        """
        if isinstance(check.backend, Backend):
            return check.backend.in_ is not None and bool(
                names_in(check.backend.fields) & record_keys(self.main.workflow)
            )
        record = parse_target(check.none).alone() if check.none else None
        targets = (step.target for step in walk(self.main.workflow.steps) if step.target)
        parts = [part.alone() for target in targets for part in target.chain()]
        return record is not None and bool(record.holding and record.names()) and record in parts

    async def doubt(
        self, checks: list[Check], context: ProofContext, rivals: int = 0, *, live: bool = True
    ) -> str | None:
        """Why the write is not proved, or None. `rivals` later writes may have added a record just like it.

        `live` is false if the page after the write is not available. The checks of that page are then skipped.
        """
        last: Check | None = None
        created = context.created
        for check, before in zip(self._as_due(checks), context.baseline or [None] * len(checks), strict=True):
            if check is None or not (live or check.is_proof):
                continue
            created = created or await self._find_created(check, context.page, before, rivals)
            if doubt := await self._doubt_of_new_record(check, context.page, created, before):
                return doubt
            if _shares_the_load(check, last):
                reading = await read_shown_page((await self.side.actions()).finder, check)
            else:
                reading = await self.read(check, context.page, created)
            last = check
            if doubt := reading.failure or self._doubt_of_count(check, before, reading.count, rivals):
                return doubt
        return None

    async def _doubt_of_new_record(
        self, check: Check, page: str, created: str | None, before: int | None
    ) -> str | None:
        """A site may answer a duplicate with the address of the record that it already has."""
        if check.created and not created:
            return f"the reply names no new record at {check.created}"
        if check.listed and before and (await self.read(check.listed, page, None)).count == before:
            return f"{created} may be an older record: the list has {before} like it, as it had before the write"
        return None

    def _doubt_of_count(self, check: Check, before: int | None, now: int | None, rivals: int) -> str | None:
        if now is None or _counts_right(count_of(check), before, now, rivals):
            return None
        was = "" if before is None else f", and {before} before"
        having = f" with {self.data.spelled(check.has)}" if check.has and check.count != "one" else ""
        return f"there {'is' if now == 1 else 'are'} {now} of {self._subject(check)}{having}{was}"

    async def _find_created(self, check: Check, page: str, before: int | None, rivals: int) -> str | None:
        """The new record's address, from the list. Known only if the list had no such record before."""
        if check.listed is None or before != 0 or rivals:
            return None
        reading = await self.read(check.listed, page, None)
        links = reading.links if reading.count == 1 else []
        # Where the values give the record's address, the list is that page itself.
        own_page = (
            [address_of(check.created, self.main)] if check.created and check.listed.load == check.created else []
        )
        return self.created_at([check], own_page or links) if reading.count else None

    async def has_moved(self, checks: list[Check], context: ProofContext) -> bool:
        """Whether any count differs from its baseline, in the expected way or not."""
        for check, before in zip(self._as_due(checks), context.baseline, strict=True):
            if check is None or before is None:
                continue
            if (await self.read(check.listed or check, context.page, None)).count != before:
                return True
        return False

    def _as_due(self, checks: list[Check]) -> list[Check | None]:
        return [due_check(check, self.main.workflow, self.main.values) for check in checks]

    async def poll(
        self, checks: list[Check], context: ProofContext, seconds: float, rivals: int = 0, *, live: bool = True
    ) -> str | None:
        """Repeats `doubt` for up to `seconds`, since a record may be listed late and a page may fail to load."""
        deadline, pause = time.monotonic() + seconds, FIRST_PAUSE_S
        self.found_an_older = False
        while True:
            is_last = time.monotonic() >= deadline  # a slow reading shows the state from when it began
            try:
                doubt = await self.doubt(checks, context, rivals, live=live)
                self.was_cut_off = False
            except MayBeOlder as stop:
                self.was_cut_off, self.found_an_older, doubt = False, True, stop.message
            except RunStopped as stop:
                self.was_cut_off = stop.cause in ("unreachable", "login", "interrupted")
                doubt = f"the proof could not be read: {stop.message.rstrip('.')}"
            is_lost = any(check.created for check in checks) and not any(check.listed for check in checks)
            if doubt is None or is_last or (is_lost and not context.created):
                return doubt
            await asyncio.sleep(min(pause, deadline - time.monotonic()))
            pause = min(pause * 2, LONGEST_PAUSE_S)

    def created_by(self, checks: list[Check], replies: list[Reply]) -> str | None:
        """The new record's address: from the redirect, or from the reply's text."""
        named = [reply.location for reply in replies]
        for reply in replies:
            if not reply.is_page:
                quoted = re.findall(r'"(/[^"\s]*|http[^"\s]*)"', reply.text)
                named += [urljoin(self.main.workflow.site, url) for url in quoted]
        return self.created_at(checks, named)

    def created_at(self, checks: list[Check], urls: Iterable[str]) -> str | None:
        """The first of these addresses that matches the pattern under `created`."""
        form = next((check.created for check in checks if check.created), None)
        if form is None:
            return None
        return next(
            (url for url in urls if url and url_matches(form, self.main.workflow.site, self.main.values, url)), None
        )

    async def read(self, check: Check, page: str, created: str | None, may_reuse: bool = False) -> ProofReading:
        match place := place_of_check(check):
            case BackendRequest(backend):
                return await self._ask_backend(backend, page)
            case BackendFunction(name):
                return await self._ask_function(name)
            case LivePage():
                return await read_shown_page(self.main, check)
            case CreatedPage():
                url = created or ""
            case PageOfWrite():
                url = page
            case FreshPage(address):
                url = address_of(address, self.main)
            case _:
                assert_never(place)
        await self.side.hide_what_the_write_stored(is_to_be_gone=bool(check.none and not check.fetches))
        with self.guard.reading_fresh():
            return await self._pages.read(check, url, may_reuse)

    async def _ask_backend(self, backend: Backend, page: str) -> ProofReading:
        found, values = await self.data.records(backend, page), self.main.values
        lacking = {
            key: text for key, text in backend.has.items() if found and not has_fields(found[0], {key: text}, values)
        }
        if len(found) == 1 and lacking:
            record = f"the record with {self.data.spelled(backend.fields)}"
            return ProofReading(1, f"{record} does not have {self.data.spelled(lacking)}")
        return ProofReading(len(found))

    async def _ask_function(self, name: str) -> ProofReading:
        answer = await run_function(self.functions, name, self.main.values)
        if isinstance(answer, int) and not isinstance(answer, bool):
            return ProofReading(answer)
        return ProofReading(failure=None if answer is True else f"{name} answered {answer!r}")

    def _subject(self, check: Check) -> str:
        if isinstance(check.backend, Backend):
            return f"the record with {self.data.spelled(check.backend.fields)}"
        if check.backend:
            return "the matching records"
        return template.render(getattr(check, check.count or "value") or "", self.main.values)


async def run_function(functions: Functions, name: str, values: template.Values) -> Any:
    """Calls the user's function with the run's values."""
    try:
        answer = await asyncio.to_thread(functions[name], dict(values))
        return await answer if inspect.isawaitable(answer) else answer
    except Exception as error:  # noqa: BLE001 - the user's code must not end a run without its verdict
        raise RunStopped("interrupted", f"The function {name} raised {type(error).__name__}: {error}") from None


def _shares_the_load(check: Check, last: Check | None) -> bool:
    """Whether the check can be read on the page that was loaded for the last one, as the fields of a form can."""
    if last is None or not check.value or check.count:
        return False
    is_same = (check.load, check.created, check.steps) == (last.load, last.created, last.steps)
    return bool(check.load or check.created) and is_same and not (last.next or last.listed)


def _needs_baseline(check: Check) -> bool:
    return check.is_proof and not check.created and count_of(check) in ("one_more", "more", "none")


def _counts_right(kind: str | None, before: int | None, now: int, rivals: int) -> bool:
    if kind == "one_more":
        return before is not None and now == before + 1 + rivals
    if kind == "more":
        return before is not None and now > before and not rivals
    return now == (1 if kind == "one" else 0)
