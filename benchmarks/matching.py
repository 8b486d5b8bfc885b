"""Matching among 10,000 workflows: .venv/bin/python -m benchmarks.matching

Exits 1 if a match is wrong, or if the 95th percentile of any kind of sentence is over 50 ms.
"""

import itertools
import json
import random
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.core.workflow.workflow_file import loads
from wellworn.library.database import open_database, transaction
from wellworn.library.home import open_home
from wellworn.library.versions.lifecycle import Library, Passed
from wellworn.library.versions.matcher import Match, match

LIMIT_MS, TRIES = 50, 100
VERBS = ["Change", "Set", "Correct", "Update", "Raise"]
FIELDS = ["price", "stock", "weight", "width", "height", "depth", "rank", "tax rate", "discount", "deposit"]
KINDS = [f"{kind} {number}" for kind in ("product", "part") for number in range(50)]
COMMON = "Send ${name} a reminder about invoice ${value}"  # the hard case: one task on 5,000 sites


def fill(library: Library) -> list[str]:
    tasks = [
        f"{v} the {f} of the {k} item ${{name}} to ${{value}}" for v, f, k in itertools.product(VERBS, FIELDS, KINDS)
    ]
    examples = {"name": {"type": "string", "example": "Walnut bench"}, "value": {"type": "string", "example": "19"}}
    steps = [{"click": 'link "${name}"'}, {"fill": "textbox", "with": "${value}"}]
    with transaction(library.db):
        for number, task in enumerate([*tasks, *[COMMON] * len(tasks)]):
            site = f"https://site-{number}.example"
            data = {"wellworn": 1, "name": f"w{number}", "task": task, "site": site, "parameters": examples}
            version = library.add(loads(json.dumps(data | {"steps": steps})), "user", "benchmark")
            library.publish(version, Passed(site, None, [], ()))
    return tasks


def main() -> int:
    chance, is_slow = random.Random(1), False
    with TemporaryDirectory() as folder:
        home = open_home(Path(folder))
        tasks = fill(Library(home, open_database(home)))
        print(f"{2 * len(tasks):,} validated workflows; each match on a new connection\n")
        print("| sentence | median ms | 95th percentile ms |\n|---|---|---|")

        def said(task: str) -> str:
            return task.replace("${name}", "Oak table").replace("${value}", "120")

        kinds = {
            "in one workflow's wording": lambda n: (said(tasks[n]), None, f"w{n}"),
            "a near miss": lambda n: (said(tasks[n]) + " if it is in stock", None, None),
            "a task of 5,000 sites, with its site": lambda n: (
                said(COMMON),
                f"https://site-{n + len(tasks)}.example",
                f"w{n + len(tasks)}",
            ),
            "the same with no site, a tie": lambda n: (said(COMMON), None, None),
        }
        for kind, make in kinds.items():
            times = []
            for number in chance.sample(range(len(tasks)), TRIES):
                sentence, site, wanted = make(number)
                library = Library(home, open_database(home))
                started = time.perf_counter()
                found = match(library, sentence, site)
                times.append((time.perf_counter() - started) * 1000)
                library.db.close()
                if (found.version.name if isinstance(found, Match) else None) != wanted:
                    sys.exit(f"Wrong match for {sentence!r}: {found}")
            slow = statistics.quantiles(times, n=20)[-1]
            is_slow |= slow > LIMIT_MS
            print(f"| {kind} | {statistics.median(times):.1f} | {slow:.1f} |")
    return int(is_slow)


if __name__ == "__main__":
    sys.exit(main())
