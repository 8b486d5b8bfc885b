"""Batches, in rows a minute, against the loops that a user would write instead."""

import asyncio
import csv
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from pathlib import Path

from playwright.async_api import Page, async_playwright

from wellworn.core.launch import launch
from wellworn.core.trace import read_trace, replace_trace
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.engine.tryout.draft import Drafter
from wellworn.engine.tryout.starting import Means, try_out
from wellworn.library.runs.history import Runs

from .applications import OWN_LAUNCHERS, FastAdmin, PocketBase, ReactAdmin
from .bench import Bench, Row
from .row_sites import PASSWORD, DjangoAdmin, LightForm
from .tasks import COMMAND

SITES = {
    "light_batch": LightForm,
    "admin_batch": DjangoAdmin,
    "pocketbase": PocketBase,
    "react_admin": ReactAdmin,
    "fastadmin": FastAdmin,
}
SHOWN = "Walnut bench"


@asynccontextmanager
async def taught(bench: Bench, kind: type[LightForm]) -> AsyncIterator[tuple[LightForm, str]]:
    """A new site, and the path of the workflow that one recording on it compiles to.

    An application's workflow is kept beside the launchers, since its try-out is slow. Delete it to record it again.
    """
    kept = OWN_LAUNCHERS / f"{kind.__name__.lower()}.yaml"
    async with kind.started(bench.folder / f"{time.monotonic_ns()}.data") as site:
        if not kind.is_single_page:
            yield site, await _teach(bench, site)
            return
        if not kept.exists():
            shutil.copy(await _teach(bench, site), kept)
        yield site, str(kept)


async def _teach(bench: Bench, site: LightForm) -> str:
    async def shown(page: Page) -> None:
        await site.log_in(page)
        await site.demonstrate(page, SHOWN)

    trace = await bench.record(site.origin + site.start, shown, site.values(SHOWN))
    if site.is_single_page:  # only a try-out finds the proof in the site's data
        recorded = read_trace(trace)
        replace_trace(trace, replace(recorded, tried=await try_out(Drafter(recorded), Means({"password": PASSWORD}))))
    return compile_to_file(trace, name=type(site).__name__.lower())[0].path


def start_batch(workflow: str, rows: Path, *flags: str, password: str = PASSWORD) -> subprocess.Popen:
    """With a home folder for these rows alone, so that it signs in and earns its direct rows itself."""
    env = os.environ | {"WELLWORN_HOME": str(rows.with_suffix(".home")), "WELLWORN_SECRET_PASSWORD": password}
    with rows.with_suffix(".log").open("ab") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        return subprocess.Popen([COMMAND, "batch", workflow, rows, *flags], env=env, process_group=0, **streams)


@dataclass
class _Contest:
    """Each way of doing the rows, judged by what the site then holds.

    A browser does few rows, so its start, its login and its first row are not timed. For --direct, everything is.
    """

    site: LightForm
    workflow: str
    folder: Path
    in_browser: int = 0  # of the rows under --direct

    async def rate(self, label: str, count: int, do: Callable[[list[str]], Awaitable[float | None]]) -> list[float]:
        """`do` may return its own seconds for one row."""
        names = [f"{label} {number:05}" for number in range(count)]
        began = time.monotonic()
        seconds_a_row = await do(names) or (time.monotonic() - began) / count
        if sorted(name for name in self.site.stored() if name.startswith(label)) != names:
            raise SystemExit(f"{label}: {self.site.title} does not hold each row once.")
        return [60 / seconds_a_row]

    async def loop(self, names: list[str], *, check: bool) -> float:
        async with async_playwright() as playwright:
            page = await (await launch(playwright)).new_page()
            await self.site.log_in(page)
            await self.site.do_row(page, names[0], check)
            began = time.monotonic()
            for name in names[1:]:
                await self.site.do_row(page, name, check)
            if not self.site.is_single_page:
                await page.wait_for_url(f"**{self.site.listing}")
            return (time.monotonic() - began) / (len(names) - 1)

    async def batch(self, names: list[str], *flags: str) -> Path:
        """Batches with the same flags share a home folder."""
        self.site.write_rows(rows := self.folder / f"{type(self.site).__name__}{''.join(flags)}.csv", names)
        if await asyncio.to_thread(start_batch(self.workflow, rows, "--site", self.site.origin, *flags).wait):
            raise SystemExit(rows.with_suffix(".log").read_text())
        return rows

    async def browser_batch(self, names: list[str]) -> float:
        with closing(Runs((await self.batch(names)).with_suffix(".home"))) as runs:
            return statistics.mean(run.result.seconds for run in runs.latest(len(names) - 1) if run.result)

    async def direct_batch(self, names: list[str]) -> None:
        results = (await self.batch(names, "--direct")).with_suffix(".results.csv")
        with results.open(newline="", encoding="utf-8-sig") as file:
            self.in_browser = sum(row["way"] != "direct" for row in csv.DictReader(file))


async def measure(bench: Bench, kind: type[LightForm]) -> list[Row]:
    few, many = bench.browser_rows or kind.browser_rows, bench.direct_rows or kind.direct_rows
    async with taught(bench, kind) as (site, workflow):
        contest = _Contest(site, workflow, bench.folder)
        unchecked = await contest.rate("Blind", few, lambda names: contest.loop(names, check=False))
        checking = await contest.rate("Checked", few, lambda names: contest.loop(names, check=True))
        browser = await contest.rate("Browser", few, contest.browser_batch)
        bare = await contest.rate("Bare", max(many // 4, 1), lambda names: asyncio.to_thread(site.send_bare, names))
        direct = await contest.rate("Direct", many, contest.direct_batch)
        first = f"`--direct` ({many:,} rows, {contest.in_browser} of them in the browser)"
        earned = await contest.rate("Earned", many, contest.direct_batch)
        second = f"a second such batch ({contest.in_browser} in the browser)"
    compared = [
        ("browser", "an unchecked loop", browser, unchecked, 1),
        ("browser", "a loop that checks", browser, checking, 1.5),
        (first, "an unchecked loop", direct, unchecked, kind.direct_goals[0]),
        ("`--direct`", "the bare requests", direct, bare, kind.direct_goals[1]),
        (second, "an unchecked loop", earned, unchecked, kind.direct_goals[0]),
        ("the second batch", "the bare requests", earned, bare, kind.direct_goals[1]),
    ]
    return [
        Row(f"{site.title}, {way}: against {other}", ours, theirs, limit, "rows a minute", is_more_better=True)
        for way, other, ours, theirs, limit in compared
    ]
