"""How long the commands that look back take on a long history.

python -m benchmarks.ledger [--runs 100000]
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from wellworn.core.result import Entry, Result, StepRecord, Write
from wellworn.library.home import open_home
from wellworn.library.runs.history import Run, Runs, days_ago, digest
from wellworn.library.runs.invocation import Invocation

EXAMPLE = (Path(__file__).parent.parent / "workflows" / "send-mail.yaml").read_text()
WORKFLOWS, DAYS, REPEATS = 20, 365, 3
ENDINGS = {("succeeded", None): 979, ("failed", "refused"): 20, ("uncertain", "unproved"): 1}  # of a thousand runs
STATES = {"succeeded": "proved", "failed": "refused", "uncertain": "sent"}
COMMANDS = ["--version", "status", "runs", "runs --status uncertain", "runs --since 7d", "list", "stats"]


def fill(runs: Runs, count: int) -> None:
    chance = random.Random(1)
    steps = [StepRecord(line=n, step='fill textbox "Subject" with Lunch', started=n, outcome="done") for n in range(10)]
    runs.db.execute("PRAGMA wal_autocheckpoint = 20000")
    for number in range(count):
        name = f"mail-{number % WORKFLOWS}"
        text = EXAMPLE.replace("name: send-mail", f"name: {name}")
        [(status, cause)] = chance.choices(list(ENDINGS), list(ENDINGS.values()))
        run = Run(
            id=chance.randbytes(6).hex(),
            key=f"key-{number}",
            request=digest(str(number)),
            workflow=name,
            path=f"{name}.yaml",
            digest=digest(text),
            site="http://127.0.0.1:8025",
            params={"recipient": f"user{number}@example.com", "subject": "Lunch", "message": "At noon?"},
            started=days_ago(DAYS * (1 - number / count)),
            result=None,
            invocation=Invocation("/srv/jobs", "run", [f"{name}.yaml"]),
        )
        write = {"number": 1, "what": "send", "state": STATES[status], "response": 303}
        runs.begin(run, text)
        runs.record(run.id, Entry.model_validate(write))
        runs.finish(run.id, Result(status=status, cause=cause, steps=steps, writes=[Write.model_validate(write)]))


def seconds_of(command: str, home: str) -> float:
    began = time.perf_counter()
    program = [str(Path(sys.executable).with_name("wellworn")), *command.split()]
    done = subprocess.run(program, env=os.environ | {"WELLWORN_HOME": home}, capture_output=True, text=True)
    if done.stderr:
        sys.exit(done.stderr)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    count = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as home:
        runs = Runs(open_home(home))
        fill(runs, count)
        runs.close()
        for command in COMMANDS:
            print(f"{statistics.median(seconds_of(command, home) for _ in range(REPEATS)):6.2f} s  wellworn {command}")


if __name__ == "__main__":
    main()
