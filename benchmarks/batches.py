"""Batches on the demo site, with seeded kills, judged by the site's database. And how long planning takes.

python -m benchmarks.batches kills|queue|planning [--rows N] [--seed N]
"""

import csv
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import openpyxl

from tests.support.postgres import Postgres
from wellworn.fixtures import DemoSite

COMMAND = str(Path(sys.executable).with_name("wellworn"))
WORKFLOW = Path(__file__).parent.parent / "workflows" / "send-mail.yaml"
LONGEST_WAIT_S = 3600
EMPTY_BYTES = 45_000_000


def start_installed(arguments: list[str], **options: Any) -> subprocess.Popen:
    return subprocess.Popen([COMMAND, *arguments], **options)


@dataclass
class Trial:
    site: DemoSite
    folder: Path
    rows: list[tuple[str, str, str]]
    chance: random.Random
    start_command: Callable[..., subprocess.Popen]
    started: list[subprocess.Popen] = field(default_factory=list)

    def start(self, *arguments: object, home: str = "home", has_secret: bool = True) -> subprocess.Popen:
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("WELLWORN_SECRET_", "WELLWORN_QUEUE"))
        }
        env |= {"WELLWORN_HOME": str(self.folder / home), "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
        env |= {"WELLWORN_SECRET_PASSWORD": self.site.password} if has_secret else {}
        command = [*map(str, arguments)]
        with (self.folder / "log").open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.started.append(self.start_command(command, cwd=self.folder, env=env, process_group=0, **streams))
        return self.started[-1]

    def batch(self, *flags: object, has_secret: bool = True) -> subprocess.Popen:
        """With the rows in a new order each time."""
        self.chance.shuffle(self.rows)
        with (self.folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("Recipient", "Subject", "Message"), *self.rows])
        common = WORKFLOW, "rows.csv", "--site", self.site.url, "--out", "results.csv"
        return self.start("batch", *common, *flags, has_secret=has_secret)

    def wait_for_write(self, stored: int, batch: subprocess.Popen) -> None:
        """Until the site holds so many, and then to the moment of a write, or a random one after it."""
        stage, has_come = self.chance.choice(["received", "stored"]), threading.Event()
        self.site.on_write = lambda now: now == stage and len(self.site.sent()) >= stored and has_come.set()
        while not has_come.wait(0.1):
            if batch.poll() is not None:
                raise SystemExit(f"The batch ended before its kill:\n{self.log()}")
        self.site.on_write = None
        time.sleep(self.chance.choice([0, self.chance.uniform(0, 0.4)]))

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def verdict(self, exit_code: int, most_uncertain: int) -> tuple[Counter[str], list[str]]:
        """How many rows have each status, and all that is wrong."""
        stored = Counter((mail["to"], mail["subject"], mail["body"]) for mail in self.site.sent())
        with (self.folder / "results.csv").open(newline="", encoding="utf-8-sig") as file:
            told = [((row["Recipient"], row["Subject"], row["Message"]), row["status"]) for row in csv.DictReader(file)]
        counts, allowed = Counter(status for _, status in told), {"succeeded": (1,), "uncertain": (0, 1)}
        wrongs = [f"{row} is no row" for row in stored.keys() - set(self.rows)]
        wrongs += [
            f"{row} is {status}, and stored {stored[row]} times"
            for row, status in told
            if stored[row] not in allowed.get(status, ())
        ]
        checks = {
            "the results are not the rows": [row for row, _ in told] == self.rows,
            f"over {most_uncertain} rows are uncertain": counts["uncertain"] <= most_uncertain,
            f"the exit code is {exit_code}": exit_code == (3 if counts["uncertain"] else 0),
            "a command printed a traceback": "Traceback" not in self.log(),
        }
        return counts, wrongs + [wrong for wrong, holds in checks.items() if not holds]


@contextmanager
def new_trial(
    rows: int, seed: int = 0, start_command: Callable[..., subprocess.Popen] = start_installed
) -> Iterator[Trial]:
    values = [(f"p{number}@example.com", f"Order {number:05}", f"Größe {number}, grün") for number in range(rows)]
    with DemoSite() as site, TemporaryDirectory() as folder:
        trial = Trial(site, Path(folder), values, random.Random(seed), start_command)
        try:
            yield trial
        finally:
            for process in trial.started:
                process.kill()
                process.wait()


def with_kills(trial: Trial, kills: int = 3, workers: int = 2) -> tuple[Counter[str], list[str]]:
    for stored in sorted(trial.chance.sample(range(1, len(trial.rows) - 3 * workers * kills), kills)):
        batch = trial.batch("--workers", workers)
        trial.wait_for_write(stored, batch)
        trial.chance.choice([os.kill, os.killpg])(batch.pid, signal.SIGKILL)
        batch.wait()
    return trial.verdict(trial.batch("--workers", workers).wait(LONGEST_WAIT_S), workers * kills)


def on_the_queue(trial: Trial, postgres: Postgres, url: str, workers: int = 3) -> tuple[Counter[str], list[str]]:
    """Each worker has a home folder of its own, as on a machine of its own. The batch has no secret."""
    crew = [trial.start("worker", "--queue", url, home=f"home {number}") for number in range(workers)]
    batch = trial.batch("--queue", url, has_secret=False)
    mishaps = [lambda: os.killpg(trial.chance.choice(crew).pid, signal.SIGKILL), postgres.restart]
    trial.chance.shuffle(mishaps)
    for stored, mishap in zip(sorted(trial.chance.sample(range(1, len(trial.rows) // 2), 2)), mishaps, strict=True):
        trial.wait_for_write(stored, batch)
        mishap()
    counts, wrongs = trial.verdict(batch.wait(LONGEST_WAIT_S), 1 + workers)
    for worker in crew:
        worker.terminate()
    if (codes := sorted(worker.wait(200) for worker in crew)) != [-signal.SIGKILL, *[0] * (workers - 1)]:
        wrongs.append(f"the workers exited with {codes}")
    return counts, wrongs


def planning(sizes: list[int]) -> None:
    """From the command's start until the first row is handed to a browser, which is when the results file appears."""
    for size in sizes:
        with new_trial(size) as trial:
            table = [("Recipient", "Subject", "Message"), *trial.rows]
            with (trial.folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(table)
            book = openpyxl.Workbook(write_only=True)
            sheet = book.create_sheet()
            for row in table:
                sheet.append(row)
            book.save(trial.folder / "rows.xlsx")
            for name in ("rows.csv", "rows.xlsx"):
                print(f"{size:,} rows in {name}: {seconds_to_plan(trial, name):.1f} s", flush=True)
    for width in (3, 50, 16_384):
        with new_trial(1) as trial:
            empty = ("," * (width - 1) + "\n") * (EMPTY_BYTES // width)
            (trial.folder / "rows.csv").write_text("Recipient,Subject,Message\nbo@example.com,a,b\n" + empty)
            seconds = seconds_to_plan(trial, "rows.csv")
            print(f"45 MB of empty cells, {width:,} a line: {seconds:.1f} s. {trial.log().splitlines()[0]}", flush=True)


def seconds_to_plan(trial: Trial, name: str) -> float:
    results, began = trial.folder / f"{name}.results.csv", time.monotonic()
    batch = trial.start("batch", WORKFLOW, name, "--site", trial.site.url, "--out", results, "--dry-run")
    while batch.poll() is None and not results.exists():
        time.sleep(0.02)
    seconds = time.monotonic() - began
    if batch.poll() is None:
        os.killpg(batch.pid, signal.SIGKILL)
    elif "lines. Remove the empty ones" not in trial.log():
        raise SystemExit(f"The batch ended before its first row:\n{trial.log()}")
    return seconds


@click.command()
@click.argument("what", type=click.Choice(["kills", "queue", "planning"]))
@click.option(
    "--rows", type=click.IntRange(25), help="[default: 1,000 for kills, 10,000 and 100,000 for planning, else 200]"
)
@click.option("--seed", default=1, show_default=True)
def main(what: str, rows: int | None, seed: int) -> None:
    """Exits 1 if a record is stored twice or wrongly, or a row's status disagrees with the site."""
    if what == "planning":
        return planning([rows] if rows else [10_000, 100_000])
    with new_trial(rows or (1000 if what == "kills" else 200), seed) as trial:
        if what == "kills":
            counts, wrongs = with_kills(trial)
        else:
            with Postgres() as postgres:
                counts, wrongs = on_the_queue(trial, postgres, postgres.new_database())
        print(*(line for line in trial.log().splitlines() if "ended succeeded" not in line), sep="\n")
        print(
            f"{dict(counts)}; {len(trial.site.sent())} stored; logins: {trial.site.login_attempts}", *wrongs, sep="\n"
        )
    sys.exit(bool(wrongs))


if __name__ == "__main__":
    main()
