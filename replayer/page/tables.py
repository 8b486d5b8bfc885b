"""Reads a list whole: page by page, or screen by screen. A short read is a failure."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import Target, parse_target
from wellworn.replayer.page.finder import Finder

MOST_PAGES = 2000
Click = Callable[[Target], Awaitable[None]]
Rows = list[list[str | None]]


async def pages(finder: Finder, next_page: str | None, click: Click) -> AsyncIterator[None]:
    """Yields once on each page of a list."""
    target = parse_target(next_page) if next_page else None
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
        await _loaded(finder)
    raise RunStopped("changed", f"The list has more than {MOST_PAGES} pages. Narrow it with a search.")


async def read_table(finder: Finder, step: Step, click: Click) -> list[dict[str, str]]:
    assert step.target
    if step.target.scope:
        await finder.aim(step.target.scope, "look")
    await _loaded(finder)
    total = await _total(finder, step)
    rows: Rows = []
    async for _ in pages(finder, step.next, click):
        shown = await finder.ask_about(step.target, "rows", columns=step.columns)
        rows = _joined(rows, shown) if rows and shown[: len(rows)] == rows and shown != rows else rows + shown
    while not step.next and await finder.ask_about(step.target, "scrollOn"):
        await _loaded(finder)
        rows = _joined(rows, await finder.ask_about(step.target, "rows", columns=step.columns))
    for row in rows:
        if None in row:
            raise RunStopped("changed", f"The table has no column {step.columns[row.index(None)]!r}.")
    if total is not None and total != len(rows):
        raise RunStopped("changed", f"The page counts {total} rows, but {len(rows)} were read.", retryable=True)
    return [dict(zip(step.columns, map(str, row), strict=True)) for row in rows]


async def _loaded(finder: Finder) -> None:
    state = await finder.rest(thorough=True)
    if state.get("problem") or state["status"] >= 400 or state["failures"] or not state["url"].startswith("http"):
        raise RunStopped("unreachable", "A page of the list did not load, so the list is incomplete.")


async def _total(finder: Finder, step: Step) -> int | None:
    if not step.total:
        return None
    text = (await finder.aim(parse_target(step.total), "read")).text(finder.values)
    if not (numbers := re.findall(r"\d+(?:[,. ]\d{3})*", text)):
        raise RunStopped("changed", f"{step.total} shows no number.")
    return int(re.sub(r"\D", "", numbers[-1]))


def _joined(rows: Rows, shown: Rows) -> Rows:
    """A list that grows or scrolls shows some of the rows already read."""
    overlap = next((n for n in range(min(len(rows), len(shown)), 0, -1) if rows[-n:] == shown[:n]), 0)
    return rows + shown[overlap:]
