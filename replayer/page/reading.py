"""Reads a whole list, page by page or screen by screen. An incomplete read is a failure."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from wellworn.core.page.snapshot import Snapshot
from wellworn.core.records.on_pages import records_in
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.step_kinds import ReadTable
from wellworn.core.workflow.target import Target
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.page.further_pages import ClickOn, refuse_if_cut_off, rest_of_list
from wellworn.replayer.page.loading import loaded_whole, refuse_if_data_is_missing
from wellworn.replayer.page.tables import pages

Rows = list[list[str | None]]


async def read_table(finder: Finder, table: ReadTable, click: ClickOn) -> list[dict[str, str]]:
    if table.rows.scope and await _is_left_out(finder, table, table.rows.scope):
        return []
    if table.rows.scope:
        await finder.aim(table.rows.scope, "look")
    state = await loaded_whole(finder, table.rows)
    total = await _total(finder, table.total) if table.total else None
    rows = await _all_rows(finder, table, total, click)
    if not rows:
        refuse_if_data_is_missing(state)
    _refuse_missing_parts(table, rows)
    if total is not None and total != len(rows) and not table.is_first_page_enough:
        raise RunStopped("changed", f"The page counts {total} rows, but {len(rows)} were read.", retryable=True)
    return _as_records(rows, table, finder)


def _as_records(rows: Rows, table: ReadTable, finder: Finder) -> list[dict[str, str]]:
    records = [{name: text or "" for name, text in zip(table.names, row, strict=True)} for row in rows]
    wanted = [record for record in records if _is_wanted(record, table, finder)]
    return [{table.rename.get(name, name): text for name, text in record.items()} for record in wanted]


async def _all_rows(finder: Finder, table: ReadTable, total: int | None, click: ClickOn) -> Rows:
    fields, links = ([one.query(finder.values) for one in parts.values()] for parts in (table.fields, table.links))
    read = partial(finder.ask_about, table.rows, "rows", columns=table.columns, fields=fields, links=links)
    rows: Rows = []
    page_count = 0
    async for _ in pages(finder, table.next_page, click):
        shown, page_count = await read(), page_count + 1
        if not shown and total != 0 and await finder.ask_about(table.rows, "holdsOtherRecords", fields=fields):
            raise RunStopped("changed", f"The page has a list, but no {table.rows}. So the list is not read as empty.")
        rows = _with_page(rows, shown)
    if table.is_first_page_enough:
        return rows
    if page_count > 1:
        await refuse_if_cut_off(finder, table.rows)
        return rows
    return await _with_the_rest(finder, table, rows, read, total, click)


async def _with_the_rest(
    finder: Finder, table: ReadTable, rows: Rows, read: Callable[[], Awaitable[Rows]], total: int | None, click: ClickOn
) -> Rows:
    """A list with no pager of its own may grow by scrolling, or have got a pager since the recording."""
    while await finder.ask_about(table.rows, "scrollOn"):
        await loaded_whole(finder)
        rows = _joined(rows, await read())
    if total == len(rows) or not rows:
        return rows
    async for is_sure in rest_of_list(finder, table.rows, click):
        if not is_sure:
            raise RunStopped(
                "changed", "The list may go on beyond this page. Name its pager under `next`, or add `pages: first`."
            )
        if (shown := await read()) != rows[-len(shown) :]:
            rows = _with_page(rows, shown)
    return rows


def _with_page(rows: Rows, shown: Rows) -> Rows:
    """Load more keeps the earlier rows on the page."""
    has_grown = bool(rows) and len(shown) > len(rows) and shown[: len(rows)] == rows
    return shown if has_grown else rows + shown


def _is_wanted(record: dict[str, str], table: ReadTable, finder: Finder) -> bool:
    return all(template.matches(text, finder.values, record[name]) for name, text in table.where.items())


async def _is_left_out(finder: Finder, table: ReadTable, scope: Target) -> bool:
    """Whether this is the list's page, with no list at all. A site may put a sentence in place of an empty one."""
    if table.empty is None or await finder.shows(scope, min(FIRST_LOOK_S, finder.patience)):
        return False
    state = await loaded_whole(finder)
    if await finder.shows(scope, finder.patience) or not await finder.shows(table.empty):
        return False
    refuse_if_data_is_missing(state)
    if await finder.ask("complaint"):
        return False
    return not _has_a_list(Snapshot(await finder.ask_about(scope, "snapshot")))


def _has_a_list(page: Snapshot) -> bool:
    """After a redesign the records may be there in another form. An item of a menu has one text, and a record more."""
    return any(sum(bool(text.strip()) for text in record.itertext()) > 1 for record in records_in(page))


def _refuse_missing_parts(table: ReadTable, rows: Rows) -> None:
    """Stops the run on a missing column or field. A card may lack a field, but if all do, it was renamed."""
    for at, name in enumerate(table.names):
        missing = [row[at] is None for row in rows]
        if name in table.columns and any(missing):
            raise RunStopped("changed", f"The table has no column {name!r}.")
        if missing and all(missing):
            target = (table.fields | table.links)[name]
            raise RunStopped("changed", f"No record of the list has {target}, which is read as {name}.")


async def _total(finder: Finder, target: Target) -> int:
    text = (await finder.aim(target, "read")).text(finder.values)
    if not (numbers := re.findall(r"\d+(?:[,. ]\d{3})*", text)):
        raise RunStopped("changed", f"{target} shows no number.")
    return int(re.sub(r"\D", "", numbers[-1]))


def _joined(rows: Rows, shown: Rows) -> Rows:
    """Adds `shown` to `rows` without the overlap. A list that grows or scrolls repeats some rows."""
    overlap = next((n for n in range(min(len(rows), len(shown)), 0, -1) if rows[-n:] == shown[:n]), 0)
    return rows + shown[overlap:]
