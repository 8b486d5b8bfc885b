"""python -m benchmarks.speed [NAME...] [--rounds N] [--chart FILE]"""

import asyncio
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
BATCHES = [batches.light_batch, batches.admin_batch]
ALL = {
    part.__name__: part
    for part in (
        *COMPARISONS,
        *BATCHES,
        pages.recording,
        pages.large_replies,
        pages.compiling,
        exploring.exploration,
        tasks.long_run,
    )
}
UNCHARTED = ("--help", "alone", "5,000")


async def measure(names: list[str], rounds: int) -> list[Row]:
    rows: list[Row] = []
    print("| what | wellworn | the other | ratio | target | |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        async with async_playwright() as playwright, Engine(home=Path(folder, "home")) as engine:
            bench = Bench(await launch(playwright), engine, Path(folder), rounds)
            for name in names:
                for row in await ALL[name](bench):
                    print("|", " | ".join(row.cells()), "|", flush=True)
                    rows += [row] * (ALL[name] in COMPARISONS and not any(word in row.what for word in UNCHARTED))
                await (await engine.browser()).cool()
    return rows


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ALL)))
@click.option("--rounds", default=7, show_default=True)
@click.option("--chart", "path", type=click.Path(path_type=Path), help="Draw the comparisons into this SVG file.")
def main(names: tuple[str, ...], rounds: int, path: Path | None) -> None:
    """Prints medians, spreads and ratios as a Markdown table."""
    rows = asyncio.run(measure(list(names or ALL), rounds))
    if path:
        path.write_text(chart(rows), encoding="utf-8")


main()
