"""Reads one check of a proof on a page: a fresh load in the side tab, or the page that shows.

The page that answers a write is never its proof, since a site may show a record there once without storing it.
"""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import urlsplit

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Counted, conditions_of
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.request import url_matches
from wellworn.core.workflow.target import Target, parse_target
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.page.aim import PageAnswer
from wellworn.replayer.page.fetches import has_fetched, wait_for_fetch
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.further_pages import ClickOn, any_like, rest_of_list
from wellworn.replayer.page.loading import loaded_whole, refuse_if_data_is_missing
from wellworn.replayer.page.problems import spelled_fields
from wellworn.replayer.page.tables import count_records
from wellworn.replayer.writes.side_tab import SideTab

LATE_PART_S = 2.5  # for which a fresh page may be idle before it draws a value, as behind a timer
CountRecords = Callable[[Finder, Counted, ClickOn], Awaitable[tuple[int, int, list[str]]]]


@dataclass(frozen=True)
class ProofReading:
    count: int | None = None  # None for a check that counts nothing
    failure: str | None = None  # what failed, apart from the count
    links: Sequence[str] = ()  # the links in the counted elements


@dataclass
class FreshPages:
    side: SideTab
    values: template.Values
    _harmless_failures: set[str] = field(default_factory=set)  # requests that failed while a list showed its record

    async def read(self, check: Check, url: str, may_reuse: bool) -> ProofReading:
        actions, last = await self.side.actions(), self.side.last_load
        is_at_hand = may_reuse and not check.steps and last.is_recent(url)
        began, is_untouched = last.began if is_at_hand else time.monotonic(), not check.steps
        last.forget()

        async def turn_page(target: Target) -> None:
            nonlocal is_untouched
            is_untouched = False
            await actions.click(target)

        if not is_at_hand:
            await actions.finder.tabs.open(url)
        if check.fetches and not check.steps and await self._hides_a_cached_list(actions.finder, check):
            await actions.finder.tabs.open(url)
        count = count_records if check.steps else partial(last.lists.count, may_reuse=may_reuse)
        reading = await self._read_opened(actions, check, url, turn_page, count)
        if is_untouched and actions.finder.tabs.asked_for[-1:] in ([], [url]):
            last.url, last.began = url, began
        return reading

    async def _hides_a_cached_list(self, finder: Finder, check: Check) -> bool:
        """A page that has its list in local storage may not ask the site for it at all."""
        if not (cached := await self.side.cached_lists()):
            return False
        await finder.rest(thorough=True)
        if await has_fetched(finder, check):
            return False
        await self.side.hide(dict.fromkeys(cached))
        return True

    async def _read_opened(
        self, actions: Actions, check: Check, url: str, turn_page: ClickOn, count: CountRecords
    ) -> ProofReading:
        state = await _bring_up(actions, check)
        if state["status"] == 404 and check.count in ("one_more", "more") and template.names(check.load or ""):
            return ProofReading(0)  # the page of a record that does not exist yet
        _refuse_another_page(check, url, state)
        # A check that counts is also read before the write, when its values cannot show yet.
        patience = 0 if check.count else min(LATE_PART_S, actions.finder.patience)
        uncounted = check.model_copy(update={"one": None, "none": None})
        failure = (await read_shown_page(actions.finder, uncounted, patience)).failure
        counted = next((one for one in conditions_of(check) if isinstance(one, Counted)), None)
        if counted is None:
            return ProofReading(failure=failure)
        found, having, links = await _count(actions.finder, counted, turn_page, count)
        self._judge_failed_requests(check, state, is_found=bool(found))
        if counted.count != "one":
            return ProofReading(having, failure, links)
        if found == 1 and not having:
            record = template.render(check.one or "", self.values)
            failure = f"{record} does not show {spelled_fields(check.has, self.values)}"
        return ProofReading(found, failure)

    def _judge_failed_requests(self, check: Check, state: PageAnswer, *, is_found: bool) -> None:
        """A list whose request failed looks empty. Some pages always have a request that fails."""
        if is_found:
            self._harmless_failures.update(state["missed"])
        elif check.none and not check.fetches:
            refuse_if_data_is_missing(state, self._harmless_failures)


def _refuse_another_page(check: Check, url: str, state: PageAnswer) -> None:
    """A record is also absent from an error page, and from a page that the site redirects to."""
    has_moved = not check.steps and urlsplit(state["url"]).path.rstrip("/") != urlsplit(url).path.rstrip("/")
    if state["status"] >= 400 or (has_moved and check.none):
        raise RunStopped("changed", f"{url} answered {state['status']} at {state['url']}.")


async def _bring_up(actions: Actions, check: Check) -> PageAnswer:
    """Does the check's steps on the opened page, and waits until it has loaded. Returns the page's state."""
    finder = actions.finder
    for step in check.steps:
        await actions.act(step)
    if check.fetches and not _is_of_no_record(await finder.rest(thorough=True), check, finder):
        await wait_for_fetch(finder, check)
    return await loaded_whole(
        finder, parse_target(getattr(check, check.count)) if check.count else None, may_be_missing=True
    )


def _is_of_no_record(state: PageAnswer, check: Check, finder: Finder) -> bool:
    """An application draws its page for any address. That a new record is not there yet shows only in its request."""
    if state.get("status", 0) >= 400:
        return True
    method, _, address = (check.fetches or "").partition(" ")
    if check.count not in ("one_more", "more") or not template.names(address.partition("?")[0]):
        return False
    missed = [line.partition(" ")[2] for line in state.get("missed", []) if line.startswith(f"{method} ")]
    is_missed = any(url_matches(address.partition("?")[0], finder.workflow.site, finder.values, url) for url in missed)
    return is_missed and not (state["failures"] or state["refusals"])


async def _count(
    finder: Finder, counted: Counted, click: ClickOn, count: CountRecords
) -> tuple[int, int, Sequence[str]]:
    """How many records match, how many of those show what `has` asks for, and their links."""
    found, having, links = await count(finder, counted, click)
    if not found and counted.count in ("one", "none"):
        found, having = await _count_further(finder, counted, click)
    return found, having, links


async def _count_further(finder: Finder, counted: Counted, click: ClickOn) -> tuple[int, int]:
    """The counts on the first further page that has the record. For a pager that the check does not name."""
    async for is_sure in rest_of_list(finder, any_like(counted.target), click):
        if counted.count == "one" and not is_sure:
            break
        found, having, _links = await count_records(finder, replace(counted, next_page=None), click)
        if found:
            return found, having
    return 0, 0


async def read_shown_page(finder: Finder, check: Check, patience: float = 0) -> ProofReading:
    try:
        await finder.verify([check], patience, at_rest=True)
    except RunStopped as stop:
        return ProofReading(failure=stop.message[:1].lower() + stop.message[1:].rstrip("."))
    return ProofReading()
