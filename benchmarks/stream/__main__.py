"""Sends sentences through `do` to real applications that change, and judges each by the application's own data.

The model is the stand-in, with the rules in rules.py. Exits 1 if any sentence has a fault.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import wellworn
from wellworn.fixtures.stand_in import StandIn

from ..first_tries.site import Site, running
from ..first_tries.task import PASSWORD
from . import rules
from .tally import FIRST_TIME, Sentence, count_faults, report
from .task import Task
from .tasks import APPS, TURNS

LAUNCHERS = Path(__file__).with_name("apps")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stream", description=__doc__)
    parser.add_argument("--app", action="append", choices=APPS, help="only this application; may be repeated")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the library and the conversations here")
    options = parser.parse_args()
    names = options.app or list(APPS)
    sentences: list[Sentence] = []
    with tempfile.TemporaryDirectory(prefix="stream-") as scratch:
        folder = options.keep or Path(scratch)
        if used := [name for name in names if (folder / name).exists()]:
            parser.error(f"{folder / used[0]} holds an earlier run. Name another folder.")
        for name in names:
            sentences += stream(name, folder / name)
    print("", *report(sentences), sep="\n")
    return bool(count_faults(sentences))


def stream(name: str, home: Path) -> Iterator[Sentence]:
    """The two tasks take turns. Every sentence has the same options, as those of a cron job would."""
    app, period = APPS[name], FIRST_TIME
    with running(name, launchers=LAUNCHERS) as site, StandIn(partial(rules.answer, app)) as stand_in:
        os.environ.update(stand_in.environment)
        with wellworn.Client(home=home, secrets={"password": PASSWORD}, allow_writes=True) as client:
            for turn in range(TURNS):
                for change in (change for change in app.changes if change.turn == turn):
                    site.launch("change", change.name, str(site.proxy.app_port))
                    period = change.title
                    print(f"{name}: {period}", flush=True)
                for task in app.tasks:
                    yield _send(client, site, stand_in, task, turn, period)
        (home / "requests.json").write_text(json.dumps(stand_in.requests, ensure_ascii=False))


def _send(client: wellworn.Client, site: Site, stand_in: StandIn, task: Task, turn: int, period: str) -> Sentence:
    values, before, calls, tokens = task.values(turn), site.tables(), stand_in.calls, stand_in.tokens
    result = client.do(task.sentence.format_map(values), url=site.url + APPS[site.name].path)
    truth, wrong = site.truth(task, values, before, {})
    calls, tokens = stand_in.calls - calls, stand_in.tokens - tokens
    sent = Sentence(site.name, task.name, period, result.status, truth, calls, tokens)
    remarks = [wrong, result.handed_over, "" if result.status == "succeeded" else result.reason, *result.needs_approval]
    print(f"{site.name}, {task.name} {turn + 1}: {result.status}, {truth.value}, {sent.calls} calls", flush=True)
    for remark in filter(None, remarks):
        print(f"    {remark}", flush=True)
    return sent


if __name__ == "__main__":
    raise SystemExit(main())
