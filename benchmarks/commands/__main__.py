"""python -m benchmarks.commands [PART...] [--size small|large]"""

import asyncio
import os
import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from wellworn.fixtures import DemoSite

from . import calling, looking, running, teaching
from .inputs import SIZES, Inputs
from .timing import Clock

PARTS = {
    part.__name__: part
    for part in (
        looking.files,
        looking.history,
        running.runs,
        running.batches,
        teaching.recording,
        teaching.traces,
        calling.api,
        calling.mcp,
    )
}
SURFACE = Path(__file__).parents[2] / "tests" / "expected" / "surface.txt"


async def measure(parts: list[str], sizes: list[str]) -> Clock:
    clock = Clock()
    print("| what | input | wall, s | CPU, s |\n|---|---|---|---|")
    for size in sizes:
        with TemporaryDirectory() as folder, chdir(folder), DemoSite() as site:
            os.environ.update(WELLWORN_HOME=str(Path(folder, "home")), WELLWORN_SECRET_PASSWORD=site.password)
            inputs, clock.size = Inputs(SIZES[size], site, Path(folder)), size
            for part in parts:
                await PARTS[part](clock, inputs)
    return clock


def untimed(clock: Clock) -> list[str]:
    """`Client` only wraps `AsyncClient`, so its calls stand for both."""
    names = re.findall(r"(?m)^(wellworn \w+|mcp \w+|python Client\.\w+|python run)$", SURFACE.read_text())
    return [name for name in names if not any(f"{what} ".startswith(f"{name} ") for what in clock.timed)]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--size", type=click.Choice(list(SIZES)), help="Only the inputs of this size.")
def main(parts: tuple[str, ...], size: str | None) -> None:
    """Prints a Markdown table. Each figure is from one call. CPU time includes the browser and the demo site."""
    clock = asyncio.run(measure(list(parts or PARTS), [size] if size else list(SIZES)))
    if not parts and size != "large" and (missing := untimed(clock)):
        raise SystemExit(f"Not timed: {', '.join(missing)}")


main()
