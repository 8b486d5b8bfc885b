"""A long batch under --direct, judged by the site's database: with kills at random moments, or with its memory read.

python -m benchmarks.direct kills|memory [--rows N] [--seed N] [--json-site]
"""

import asyncio
import csv
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
from playwright.async_api import async_playwright

from wellworn.core.launch import launch
from wellworn.engine.running.engine import Engine

from . import json_site
from .speed.bench import Bench
from .speed.row_sites import LightForm
from .speed.rows import SHOWN, start_batch, taught
from .speed.tasks import megabytes

KILLS = 20
WORKERS = 2
# The site reads all mails for each search. With only the latest in its table, it does not slow down.
ARCHIVE_OLD_MAILS = """
PRAGMA journal_mode = WAL;
CREATE TABLE archive (subject);
CREATE TRIGGER archiving AFTER INSERT ON sent BEGIN
    INSERT INTO archive SELECT subject FROM sent WHERE id = new.id - 100;
    DELETE FROM sent WHERE id = new.id - 100;
END
"""


class JsonMail(LightForm):
    names = "SELECT subject FROM sent UNION ALL SELECT subject FROM archive"


@asynccontextmanager
async def json_mail(folder: Path) -> AsyncIterator[tuple[LightForm, str]]:
    """The site, and the path of its workflow."""
    with json_site.JsonSite(db=folder / "site.db") as site:
        with closing(sqlite3.connect(folder / "site.db")) as db:
            db.executescript(ARCHIVE_OLD_MAILS)
        yield JsonMail(site.url, folder / "site.db"), str(json_site.FOLDER / "send-mail.yaml")


@asynccontextmanager
async def light_form(folder: Path) -> AsyncIterator[tuple[LightForm, str]]:
    async with async_playwright() as playwright, Engine(home=folder / "home") as engine:
        bench = Bench(await launch(playwright), engine, folder, 0)
        async with taught(bench, LightForm) as site_and_workflow:
            await bench.browser.close()
            yield site_and_workflow


def start_direct(site: LightForm, workflow: str, rows: Path, *flags: str) -> subprocess.Popen:
    password = json_site.JsonSite.password  # the light form asks for none
    return start_batch(workflow, rows, "--direct", "--site", site.origin, *flags, password=password)


def wait_until_stored(site: LightForm, count: int, batch: subprocess.Popen) -> None:
    while len(site.stored()) < count:
        if batch.poll() is not None:
            raise SystemExit(f"The batch ended before the site held {count} rows.")
        time.sleep(0.2)


def with_kills(site: LightForm, workflow: str, rows: Path, names: list[str], chance: random.Random) -> None:
    """The rows are in a new order each time."""
    flags = "--workers", str(WORKERS)
    for stored in sorted(chance.sample(range(2, len(names) * 9 // 10), KILLS)):
        site.write_rows(rows, chance.sample(names, len(names)))
        wanted, batch = max(stored, len(site.stored()) + 1), start_direct(site, workflow, rows, *flags)
        wait_until_stored(site, wanted, batch)
        time.sleep(chance.uniform(0, 0.1))
        chance.choice([os.kill, os.killpg])(batch.pid, signal.SIGKILL)
        batch.wait()
    start_direct(site, workflow, rows, *flags).wait()


def with_memory(site: LightForm, workflow: str, rows: Path, names: list[str]) -> None:
    site.write_rows(rows, names)
    batch, began = start_direct(site, workflow, rows), time.monotonic()
    for stored in (len(names) * percent // 100 for percent in (10, 25, 50, 75, 98)):
        wait_until_stored(site, stored, batch)
        with suppress(psutil.NoSuchProcess):
            own = psutil.Process(batch.pid)
            browser = sum(map(megabytes, own.children(recursive=True)))
            print(f"after {stored:,} rows: wellworn {megabytes(own):.0f} MB, its browser {browser:.0f} MB", flush=True)
    batch.wait()
    print(f"{len(names) / (time.monotonic() - began) * 60:.0f} rows a minute")


def wrongs_in(site: LightForm, rows: Path, names: list[str], most_uncertain: int) -> list[str]:
    with rows.with_suffix(".results.csv").open(newline="", encoding="utf-8-sig") as file:
        told = list(csv.DictReader(file))
    stored, allowed = Counter(site.stored()), {"succeeded": (1,), "uncertain": (0, 1)}
    print(dict(Counter(f"{row['status']}, {row['way'] or 'settled after a kill'}" for row in told)))
    print(f"{sum(stored[name] for name in names):,} stored")
    wrongs = [
        f"{row['subject']} is {row['status']}, and stored {stored[row['subject']]} times"
        for row in told
        if stored[row["subject"]] not in allowed.get(row["status"], ())
    ]
    checks = {
        "the results are not the rows": sorted(row["subject"] for row in told) == names,
        "the site holds a row that is none": stored.keys() <= {*names, SHOWN},
        f"over {most_uncertain} rows are uncertain": sum(row["status"] == "uncertain" for row in told)
        <= most_uncertain,
        "a command printed a traceback": "Traceback" not in rows.with_suffix(".log").read_text(),
    }
    return wrongs + [wrong for wrong, holds in checks.items() if not holds]


async def measure(what: str, count: int, seed: int, folder: Path, is_json: bool) -> list[str]:
    names, rows = [f"Order {number:06}" for number in range(count)], folder / "rows.csv"
    async with (json_mail if is_json else light_form)(folder) as (site, workflow):
        if what == "kills":
            with_kills(site, workflow, rows, names, random.Random(seed))
        else:
            with_memory(site, workflow, rows, names)
        return wrongs_in(site, rows, names, KILLS * WORKERS if what == "kills" else 0)


@click.command()
@click.argument("what", type=click.Choice(["kills", "memory"]))
@click.option("--rows", type=click.IntRange(1000), default=10_000, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--json-site", "is_json", is_flag=True, help="Use a single-page application, and not the light form.")
def main(what: str, rows: int, seed: int, is_json: bool) -> None:
    """Exits 1 if a row is stored twice, or its status disagrees with the site."""
    with TemporaryDirectory() as folder:
        wrongs = asyncio.run(measure(what, rows, seed, Path(folder), is_json))
    print(*wrongs or ["Nothing is wrong."], sep="\n")
    sys.exit(bool(wrongs))


if __name__ == "__main__":
    main()
