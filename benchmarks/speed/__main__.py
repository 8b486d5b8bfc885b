"""python -m benchmarks.speed [NAME...] [--all] [--rounds N] [--rows N] [--direct-rows N] [--chart FILE]"""

import asyncio
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from playwright.async_api import async_playwright

from wellworn.core.launch import launch
from wellworn.engine.running.engine import Engine

from . import exploring, pages, tasks
from . import rows as batches
from .bench import Bench, Row
from .chart import chart

COMPARISONS = [pages.slow_form, tasks.demo_site, tasks.django_admin, tasks.cold_start, pages.huge_page]
BATCHES = {name: partial(batches.measure, kind=kind) for name, kind in batches.SITES.items()}
ALL = BATCHES | {
    part.__name__: part
    for part in (
        *COMPARISONS,
        pages.recording,
        pages.large_replies,
        pages.compiling,
        exploring.exploration,
        tasks.long_run,
    )
}
UNCHARTED = ("--help", "alone", "5,000")


async def measure(names: list[str], rounds: int, browser_rows: int | None, direct_rows: int | None) -> list[Row]:
    rows: list[Row] = []
    print("| what | wellworn | the other | ratio | target | |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        async with async_playwright() as playwright, Engine(home=Path(folder, "home")) as engine:
            bench = Bench(await launch(playwright), engine, Path(folder), rounds, browser_rows, direct_rows)
            for name in names:
                for row in await ALL[name](bench):
                    print("|", " | ".join(row.cells()), "|", flush=True)
                    rows += [row] * (ALL[name] in COMPARISONS and not any(word in row.what for word in UNCHARTED))
                await (await engine.browser()).cool()
    return rows


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ALL)))
@click.option("--all", "is_all", is_flag=True, help="Measure all the parts, and not only the batches.")
@click.option("--rounds", default=7, show_default=True, help="Of each part that is not a batch.")
@click.option("--rows", "browser_rows", type=click.IntRange(2, 2000), help="For each way that uses a browser.")
@click.option("--direct-rows", type=click.IntRange(1, 2000), help="For --direct. The bare requests do a quarter.")
@click.option("--chart", "path", type=click.Path(path_type=Path), help="Draw the comparisons into this SVG file.")
def main(
    names: tuple[str, ...],
    is_all: bool,
    rounds: int,
    browser_rows: int | None,
    direct_rows: int | None,
    path: Path | None,
) -> None:
    """Prints medians, spreads and ratios as a Markdown table."""
    rows = asyncio.run(measure(list(names or (ALL if is_all else BATCHES)), rounds, browser_rows, direct_rows))
    if path:
        path.write_text(chart(rows), encoding="utf-8")


main()
