"""It keeps learning: a stream of tasks in varied wordings, while the site is redesigned twice and rolled back once.

python -m benchmarks.learning.stream [--plot FILE] [--folder DIR] [--minutes N]
"""

import asyncio
import json
import math
import os
import random
import shutil
import time
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from playwright.async_api import async_playwright

from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn

from .contenders import Agent, Cache, open_world
from .keeper import Keeper
from .tasks import WORDINGS, Task, make_task

DESIGNS = {"original": "original", "first redesign": "renamed", "second redesign": "review", "rollback": "renamed"}
CONTENDERS = ("no memory", "append-only cache", "library")
UPKEEP_EVERY, SEED = 10, 1
_KINDS = ["mail"] * 6 + ["phone"] * 3 + ["delete"]
_FAULTS = {"fake": 0.04, "clear": 0.04}  # shares of the tasks

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Turn:
    task: Task
    design: str
    fault: str | None


def make_stream(length: int) -> list[Turn]:
    chance, made, turns = random.Random(SEED), Counter(), []
    for at in range(length):
        kind = chance.choice(_KINDS)
        made[kind] += 1
        (fault,) = chance.choices([None, *_FAULTS], [1 - sum(_FAULTS.values()), *_FAULTS.values()])
        design = [*DESIGNS.values()][at * len(DESIGNS) // length]
        fault = None if fault == "clear" and kind != "mail" else fault  # only that form can lose a field
        turns.append(Turn(make_task(kind, chance.choice(WORDINGS[kind]), made[kind]), design, fault))
    return turns


async def follow(name: str, stream: list[Turn], folder: Path, model: StandIn, deadline: float) -> Rows:
    """Goes on after the last task that `folder` has a row for."""
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "rows.json"
    port, rows = json.loads(log.read_text()) if log.exists() else (0, [])
    if len(rows) == len(stream) or time.monotonic() > deadline:
        return rows
    with DemoSite(port) as site:
        os.environ["WELLWORN_SECRET_PASSWORD"] = site.password  # for `tidy`
        async with (
            async_playwright() as playwright,
            open_world(playwright, site, model, folder) as world,
            Keeper(site, folder / "home") as keeper,
        ):
            doer = dict(zip(CONTENDERS, (Agent(world), Cache(world), keeper), strict=True))[name]
            while len(rows) < len(stream) and time.monotonic() < deadline:
                turn, count = stream[len(rows)], len(rows) + 1
                site.switch(design=turn.design, fault=turn.fault)
                row = await world.trial(turn.task, doer.do)
                site.switch(fault=None)
                if doer is keeper and (count % UPKEEP_EVERY == 0 or row["calls"] or not row["said_done"]):
                    row["upkeep"] = await keeper.keep_up(turn.design)
                if not isinstance(doer, Agent) and (count == len(stream) or stream[count].design != turn.design):
                    row["earlier"] = await _try_earlier(world, doer, stream[:count])
                rows.append(row)
                log.write_text(json.dumps([int(site.url.rpartition(":")[2]), rows]))
    return rows


async def _try_earlier(world: Any, doer: Cache | Keeper, past: list[Turn]) -> list[bool]:
    """Each wording so far, with new values and no model. A copy of the library does it, so that it learns nothing."""
    kinds = {turn.task.wording: turn.task.kind for turn in past}
    # 45 contacts can be deleted: the stream takes them from the start, and these from the end.
    first = 45 * 10 * (1 + (phase := sum(a.design != b.design for a, b in pairwise(past)))) - 1 - 2 * phase
    numbers = {kind: iter(range(first, 0, -1)) for kind in WORDINGS}
    tasks = [make_task(kind, wording, next(numbers[kind])) for wording, kind in kinds.items()]
    with TemporaryDirectory() as copy:
        if isinstance(doer, Keeper):
            shutil.copytree(doer.home, copy, dirs_exist_ok=True)
        async with Keeper(world.site, Path(copy)) as twin:
            rows = [await world.trial(task, (doer if isinstance(doer, Cache) else twin).recall) for task in tasks]
    return [row["done"] and row["said_done"] for row in rows]


def table(results: dict[str, Rows]) -> str:
    def count(*keys: str) -> Any:
        return lambda rows: sum(all(row[key] for key in keys) for row in rows)

    def earlier(rows: Rows) -> str:
        return ", ".join(f"{sum(row['earlier'])}/{len(row['earlier'])}" for row in rows if "earlier" in row) or "–"

    measures = {
        "successes": count("done", "said_done"),
        "false successes": count("false_success"),
        "wrong records stored": count("harm"),
        "done, and not reported so": lambda rows: sum(row["done"] and not row["said_done"] for row in rows),
        "model calls a task": lambda rows: f"{sum(row['calls'] for row in rows) / len(rows):.2f}",
        "tasks begun with an outdated version": count("outdated"),
        "earlier wordings that work with no model, after each phase": earlier,
        "visits to the gate": lambda rows: sum(len(row.get("upkeep", [])) for row in rows),
    }
    lines = [["", *results], ["---"] * (len(results) + 1)]
    lines += [[title, *(str(measure(rows)) for rows in results.values())] for title, measure in measures.items()]
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(CONTENDERS))
@click.option("--tasks", "length", default=200, show_default=True, type=click.IntRange(len(DESIGNS), 300))
@click.option("--plot", "picture", type=click.Path(path_type=Path), help="Draw the stream into this SVG or PNG file.")
@click.option("--folder", type=click.Path(path_type=Path), help="Keep the state here, and go on from what it holds.")
@click.option("--minutes", default=math.inf, help="Pause after so long. Needs --folder.")
def main(names: tuple[str, ...], length: int, picture: Path | None, folder: Path | None, minutes: float) -> None:
    """Prints a Markdown table."""
    stream, deadline = make_stream(length), time.monotonic() + minutes * 60
    with StandIn() as model, TemporaryDirectory() as scratch:
        os.environ.update(model.environment)
        results = {
            name: asyncio.run(follow(name, stream, (folder or Path(scratch)) / name.replace(" ", "-"), model, deadline))
            for name in names or CONTENDERS
        }
    if any(len(rows) < length for rows in results.values()):
        raise click.ClickException(f"Paused at { ({n: len(rows) for n, rows in results.items()}) }. Run it again.")
    faults = Counter(turn.fault for turn in stream)
    print(table(results))
    print(f"\n{length} tasks: {faults['fake']} saves stored nothing, and {faults['clear']} forms lost a field.")
    print("The model is a stand-in.")
    if picture:
        from .plot import plot

        plot(results, list(DESIGNS), picture)


if __name__ == "__main__":
    main()
