"""Checks matter: one task, five states of the site, and four ways to do it.

python -m benchmarks.learning.checks [--trials N]
"""

import asyncio
import itertools
import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from playwright.async_api import async_playwright

from wellworn import AsyncClient
from wellworn.core.workflow import workflow_file
from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn

from .contenders import PATIENCE_S, Agent, Word, World, count_actions, open_world
from .tasks import WORDINGS, Task, make_task

EXAMPLE = Path(__file__).parents[2] / "workflows" / "send-mail.yaml"
STATES = {
    "new values": {},
    "a field empties itself": {"fault": "clear"},
    "answered, not stored": {"fault": "fake"},
    "healable redesign": {"design": "renamed"},
    "unhealable redesign": {"design": "review"},
}


async def compare(world: World, trials: int) -> list[tuple[str, str, list[dict[str, Any]]]]:
    """Every trial starts from the same file: no repair is kept."""
    site, path = world.site, world.folder / EXAMPLE.name
    path.write_text(EXAMPLE.read_text().replace("http://127.0.0.1:8025", site.url))
    workflow = workflow_file.load(path).workflow
    tasks = (make_task("mail", WORDINGS["mail"][0], number) for number in itertools.count())

    async def counting(task: Task) -> Word:
        return Word(await count_actions(world.page, workflow, task.values))

    async def checked(task: Task) -> Word:
        return Word.of(await client.run(path, task.values))

    contenders = {
        "agent": Agent(world).do,
        "agent, with our verdict": Agent(world, is_checked=True).do,
        "counting replay": counting,
        "wellworn": checked,
    }
    rows = {(state, name): [] for state in STATES for name in contenders}
    async with AsyncClient(
        home=world.folder / "home", secrets={"password": site.password}, timeout=PATIENCE_S
    ) as client:
        for doing in contenders.values():  # which warms each browser
            await doing(next(tasks))
        for (state, switches), _, name in itertools.product(STATES.items(), range(trials), contenders):
            site.switch(**{"fault": None, "design": "original", **switches})
            rows[state, name].append(await world.trial(next(tasks), contenders[name]))
    return [(state, name, own) for (state, name), own in rows.items()]


def table(results: list[tuple[str, str, list[dict[str, Any]]]]) -> str:
    lines = ["| site | done by | s | model calls | successes | false successes | change detected |", "|---" * 7 + "|"]
    for state, name, rows in results:
        cells = [
            state if name == results[0][1] else "",
            name,
            f"{median(row['seconds'] for row in rows):.1f}",
            f"{sum(row['calls'] for row in rows) / len(rows):g}",
            sum(row["done"] and row["said_done"] for row in rows),
            sum(row["false_success"] for row in rows),
            sum(row["outdated"] or not row["said_done"] for row in rows),
        ]
        lines.append("| " + " | ".join(map(str, cells)) + " |")
    return "\n".join(lines)


@click.command()
@click.option("--trials", default=5, show_default=True, type=click.IntRange(1), help="For each row.")
def main(trials: int) -> None:
    """Prints a Markdown table."""

    async def measure() -> str:
        async with async_playwright() as playwright, open_world(playwright, site, model, Path(folder)) as world:
            return table(await compare(world, trials))

    with DemoSite() as site, StandIn() as model, TemporaryDirectory() as folder:
        os.environ.update(model.environment)
        print(asyncio.run(measure()))
    print(f"\n{trials} trials a row. The model is a stand-in, and answers at once.")


if __name__ == "__main__":
    main()
