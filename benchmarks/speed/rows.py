"""Batches, in rows a minute, against the loops that a user would write instead."""

import asyncio
import os
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import Page, async_playwright

from wellworn.core.launch import launch

from .bench import Bench, Row
from .row_sites import PASSWORD, DjangoAdmin, LightForm, served
from .tasks import COMMAND

BROWSER_ROWS = 100
DIRECT_ROWS = {LightForm: 5000, DjangoAdmin: 1000}


@asynccontextmanager
async def taught(bench: Bench, kind: type[LightForm]) -> AsyncIterator[tuple[LightForm, str]]:
    """A new site, and the path of the workflow that one recording on it compiles to."""
    database = bench.folder / f"{time.monotonic_ns()}.db"
    async with served(kind.script, database, PASSWORD) as origin:
        site = kind(origin, database)

        async def shown(page: Page) -> None:
            await site.log_in(page)
            await site.task(page, "Walnut bench", check=False)
            await page.get_by_role("row", name="Walnut bench").wait_for()

        yield site, (await bench.teach(origin + site.start, shown, site.values("Walnut bench"))).path


def start_batch(workflow: str, rows: Path, *flags: str) -> subprocess.Popen:
    """With a home folder for these rows alone, so that it signs in and earns its direct rows itself."""
    env = os.environ | {"WELLWORN_HOME": str(rows.with_suffix(".home")), "WELLWORN_SECRET_PASSWORD": PASSWORD}
    with rows.with_suffix(".log").open("ab") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        return subprocess.Popen([COMMAND, "batch", workflow, rows, *flags], env=env, process_group=0, **streams)


async def _plain_loop(site: LightForm, names: list[str], check: bool) -> None:
    async with async_playwright() as playwright:
        page = await (await launch(playwright)).new_page()
        await site.log_in(page)
        for name in names:
            await page.goto(site.origin + site.form)
            await site.task(page, name, check)
        await page.wait_for_url(f"**{site.listing}")


async def _on(bench: Bench, kind: type[LightForm]) -> list[Row]:
    async with taught(bench, kind) as (site, workflow):

        async def rate(label: str, count: int, do: Callable[[list[str]], Awaitable[object]]) -> list[float]:
            names = [f"{label} {number:05}" for number in range(count)]
            began = time.monotonic()
            await do(names)
            seconds = time.monotonic() - began
            if sorted(name for name in site.stored() if name.startswith(label)) != names:
                raise SystemExit(f"{label}: the site does not hold each row once.")
            return [count / seconds * 60]

        async def batch(names: list[str], *flags: str) -> None:
            site.write_rows(rows := bench.folder / f"{time.monotonic_ns()}.csv", names)
            if await asyncio.to_thread(start_batch(workflow, rows, *flags).wait):
                raise SystemExit(rows.with_suffix(".log").read_text())

        unchecked = await rate("Blind", BROWSER_ROWS, lambda names: _plain_loop(site, names, False))
        checking = await rate("Checked", BROWSER_ROWS, lambda names: _plain_loop(site, names, True))
        browser = await rate("Browser", BROWSER_ROWS, batch)
        direct = await rate("Direct", DIRECT_ROWS[kind], lambda names: batch(names, "--direct"))
        in_pairs = await rate("Pairs", DIRECT_ROWS[kind], lambda names: batch(names, "--direct", "--workers", "2"))
        bare = await rate("Bare", DIRECT_ROWS[kind] // 4, lambda names: asyncio.to_thread(site.send_bare, names))
    is_light = kind is LightForm
    compared = [
        ("browser", "an unchecked loop", browser, unchecked, 0.8 if is_light else None),
        ("browser", "a loop that checks", browser, checking, 1 if is_light else None),
        ("`--direct`", "an unchecked loop", direct, unchecked, 10 if is_light else 5),
        ("`--direct`", "the bare requests", direct, bare, None if is_light else 0.75),
        ("`--direct --workers 2`", "an unchecked loop", in_pairs, unchecked, None),
        ("`--direct --workers 2`", "the bare requests", in_pairs, bare, None),
    ]
    return [
        Row(f"Batch, {way}, {site.title}: against {other}", ours, theirs, limit, "rows a minute", is_more_better=True)
        for way, other, ours, theirs, limit in compared
    ]


async def light_batch(bench: Bench) -> list[Row]:
    return await _on(bench, LightForm)


async def admin_batch(bench: Bench) -> list[Row]:
    return await _on(bench, DjangoAdmin)
