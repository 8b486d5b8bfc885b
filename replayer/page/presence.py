"""Whether a record is in its list. "Absent" means that the list loaded without it. Any doubt stops the run."""

from collections.abc import AsyncIterator, Iterator

from wellworn.core.page.snapshot import Node, Snapshot, column, lineage
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Counted
from wellworn.core.workflow.step_kinds import IfPresent
from wellworn.core.workflow.target import RECORD_ROLES, KeyPlace, Target
from wellworn.core.workflow.template import Values
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.further_pages import ClickOn, any_like, may_have_further_pages, refuse_if_cut_off
from wellworn.replayer.page.loading import loaded_whole
from wellworn.replayer.page.problems import spelled
from wellworn.replayer.page.tables import ListPart, count_records, parts_of_list

_MAY_GO_ON = "The list may have further pages, which this `if` does not turn. Give it `next`, or `pages: first`."


async def is_present(finder: Finder, test: IfPresent, click: ClickOn) -> bool:
    """If the record is present, the tab is left on the page of the list that shows it."""
    start = await _address_once_loaded(finder)
    if test.target.scope:
        await finder.aim(test.target.scope, "look")
    await finder.shows(test.target, min(FIRST_LOOK_S, finder.patience))  # a list may be drawn by a timer
    counts = await _counts_on_each_page(finder, test, click)
    if sum(counts) > 1:
        stop = RunStopped("no_match", f"There are {sum(counts)} of {spelled(test.target, finder.values)}, not one.")
        stop.matches = "several"
        raise stop
    if any(counts) and not counts[-1]:
        await _turn_back(finder, test, start, click)
    elif any(counts) and not await finder.shows(test.target):  # counting has scrolled past it
        await finder.ask_about(test.target, "scrollToStart")
    return any(counts)


async def _counts_on_each_page(finder: Finder, test: IfPresent, click: ClickOn) -> list[int]:
    on_one_page, counts = Counted("one", test.target, {}, None), list[int]()
    async for part in _parts(finder, test, click):
        if not part.is_sure and not any(counts):
            raise RunStopped("changed", _MAY_GO_ON)
        if not part.is_sure:
            return [*counts, 0]  # the tab may have left the list
        if part.repeats_earlier:
            counts = [0] * len(counts)
        counts.append((await count_records(finder, on_one_page, click))[0])
        if not counts[-1]:
            await _refuse_if_listed_otherwise(finder, test.target)
        elif test.next_page is None:
            break
    if not any(counts) and not test.is_first_page_enough:
        page = await finder.snapshot()
        await refuse_if_cut_off(finder, any_like(test.target), page)
        if counts == [0] and may_have_further_pages(page):
            raise RunStopped("changed", _MAY_GO_ON)
    return counts


def _parts(finder: Finder, test: IfPresent, click: ClickOn) -> AsyncIterator[ListPart]:
    return parts_of_list(finder, test.target, test.next_page, click, follows_signs=not test.is_first_page_enough)


async def _address_once_loaded(finder: Finder) -> str:
    state = await loaded_whole(finder)
    if state["refusals"]:
        raise RunStopped("refused", "The site answered one of the page's requests with 403, so the list may be hidden.")
    return str(state["url"])


async def _refuse_if_listed_otherwise(finder: Finder, target: Target) -> None:
    """After a redesign the target finds nothing, though its record is there. A second one would then be made."""
    if not target.holding or target.split_frame()[1]:
        return
    page = await finder.snapshot()
    key = next((text for text in target.holding if template.names(text)), target.holding[0])
    by_one_key = Target(target.kind, target.name, (key,), places=target.places)
    if len(target.holding) > 1 and page.find(by_one_key, finder.values):
        return  # another record, which shares one of several keys
    has_its_column = _has_column(page, target.place_of(key))
    for node in _in_records(page, key, target.scope, finder.values):
        if not (has_its_column and column(node)):  # else it is another record, with that text in another column
            shown = template.render(key, finder.values)
            raise RunStopped("changed", f"The page lists {shown!r}, but not as {spelled(target, finder.values)}.")


def _has_column(page: Snapshot, place: KeyPlace | None) -> bool:
    headers = {node.get("column", "").lower() for node in page.root.iter()}
    return place is not None and place.kind == "column" and place.text.lower() in headers


def _in_records(page: Snapshot, text: str, scope: Target | None, values: Values) -> Iterator[Node]:
    """The elements with this text that are in a record or a link, within the scope."""
    for node in page.find(Target("text", text), values):
        is_in_a_record = any(outer.get("role") in (*RECORD_ROLES, "link") for outer in lineage(node))
        if is_in_a_record and (scope is None or any(one in lineage(node) for one in page.find(scope, values))):
            yield node


async def _turn_back(finder: Finder, test: IfPresent, start: str, click: ClickOn) -> None:
    await finder.tabs.open(start)
    await _address_once_loaded(finder)
    async for _ in _parts(finder, test, click):
        if await finder.shows(test.target):
            return
    raise RunStopped("changed", f"{spelled(test.target, finder.values)} was listed, and could not be found again.")
