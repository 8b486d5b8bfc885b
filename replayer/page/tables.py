"""Reads a whole list, page by page or screen by screen. An incomplete read is a failure."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.check_kinds import Counted
from wellworn.core.workflow.step_kinds import ReadTable
from wellworn.core.workflow.target import Target
from wellworn.replayer.page.finder import Finder

MOST_PAGES, MOST_SCREENS = 2000, 200
ClickOn = Callable[[Target], Awaitable[None]]
Rows = list[list[str | None]]


async def pages(finder: Finder, target: Target | None, click: ClickOn) -> AsyncIterator[None]:
    """Yields once on each page of a list. `target` leads to the next page."""
    for number in range(MOST_PAGES):
        yield
        if target and not number and not await finder.shows(target):
            target = await finder.heal(target)
        if target is None or not await finder.ask_about(target, "isUsable"):
            return
        before = await finder.ask_about(target, "digest")
        await click(target)
        turned = await finder.ask_about(target, "digestLeaves", digest=before, timing=finder.timing(finder.patience))
        if turned.get("problem"):
            raise RunStopped("changed", f"{target} leads to no further page, so the list may be incomplete.")
        await loaded_whole(finder)
    raise RunStopped("changed", f"The list has more than {MOST_PAGES} pages. Narrow it with a search.")


async def count_records(finder: Finder, counted: Counted, click: ClickOn) -> tuple[int, int, list[str]]:
    """On all pages: how many elements match, how many of those show what `has` asks for, and their links."""
    # A stored record's row may show more text than it did in the recording, just after the write.
    in_parts = counted.count in ("one_more", "more")
    has = finder.patterns(counted.has, in_any_case=in_parts)
    count = partial(finder.ask_about, counted.target, "count", in_parts=in_parts, has=has)
    found = having = 0
    links: list[str] = []
    async for _ in pages(finder, counted.next_page, click):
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


async def read_table(finder: Finder, table: ReadTable, click: ClickOn) -> list[dict[str, str]]:
    if table.rows.scope:
        await finder.aim(table.rows.scope, "look")
    await loaded_whole(finder)
    total = await _total(finder, table.total) if table.total else None
    fields, links = ([one.query(finder.values) for one in parts.values()] for parts in (table.fields, table.links))
    read = partial(finder.ask_about, table.rows, "rows", columns=table.columns, fields=fields, links=links)
    rows: Rows = []
    async for _ in pages(finder, table.next_page, click):
        shown = await read()
        if not shown and total != 0 and await finder.ask_about(table.rows, "holdsOtherRecords", fields=fields):
            raise RunStopped("changed", f"The page has a list, but no {table.rows}. So the list is not read as empty.")
        has_grown = bool(rows) and len(shown) > len(rows) and shown[: len(rows)] == rows
        rows = _joined(rows, shown) if has_grown else rows + shown
    while not table.next_page and await finder.ask_about(table.rows, "scrollOn"):
        await loaded_whole(finder)
        rows = _joined(rows, await read())
    _refuse_missing_parts(table, rows)
    if total is not None and total != len(rows):
        raise RunStopped("changed", f"The page counts {total} rows, but {len(rows)} were read.", retryable=True)
    return [{name: text or "" for name, text in zip(table.names, row, strict=True)} for row in rows]


def _refuse_missing_parts(table: ReadTable, rows: Rows) -> None:
    """Stops the run on a missing column or field. A card may lack a field, but if all do, it was renamed."""
    for at, name in enumerate(table.names):
        missing = [row[at] is None for row in rows]
        if name in table.columns and any(missing):
            raise RunStopped("changed", f"The table has no column {name!r}.")
        if missing and all(missing):
            target = (table.fields | table.links)[name]
            raise RunStopped("changed", f"No record of the list has {target}, which is read as {name}.")


async def loaded_whole(finder: Finder) -> None:
    state = await finder.rest(thorough=True)
    if state.get("problem") or state["status"] >= 400 or state["failures"] or not state["url"].startswith("http"):
        raise RunStopped("unreachable", "A page of the list did not load, so the list is incomplete.")


async def _total(finder: Finder, target: Target) -> int:
    text = (await finder.aim(target, "read")).text(finder.values)
    if not (numbers := re.findall(r"\d+(?:[,. ]\d{3})*", text)):
        raise RunStopped("changed", f"{target} shows no number.")
    return int(re.sub(r"\D", "", numbers[-1]))


def _joined(rows: Rows, shown: Rows) -> Rows:
    """Adds `shown` to `rows` without the overlap. A list that grows or scrolls repeats some rows."""
    overlap = next((n for n in range(min(len(rows), len(shown)), 0, -1) if rows[-n:] == shown[:n]), 0)
    return rows + shown[overlap:]
