"""What the commands work on: a library, a year of runs, long workflows and a finished batch."""

import csv
import json
import random
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.core.result import Entry, Result, StepRecord, Write
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import prepare
from wellworn.fixtures import DemoSite
from wellworn.library.database import transaction
from wellworn.library.home import open_home
from wellworn.library.runs.history import Run, Runs, days_ago, digest, new_run_id
from wellworn.library.runs.invocation import Invocation
from wellworn.library.versions.lifecycle import Library, Passed

EXAMPLES = Path(__file__).parents[2] / "workflows"
DAYS = 365
ENDINGS = {("succeeded", None): 979, ("failed", "refused"): 20, ("uncertain", "unproved"): 1}  # of a thousand runs
STATES = {"succeeded": "proved", "failed": "refused", "uncertain": "sent"}
THINGS = [
    " ".join(words)
    for words in product(
        ("urgent", "weekly", "signed", "draft", "final", "short", "private", "late", "yearly", "internal"),
        ("sales", "payroll", "travel", "stock", "tax", "repair", "safety", "rent", "audit", "pension"),
        ("report", "invoice", "reminder", "offer", "notice", "order", "receipt", "claim", "survey", "contract"),
    )
]


@dataclass(frozen=True)
class Size:
    workflows: int
    runs: int  # in the history, and as the rows of a finished batch
    steps: int  # of a workflow
    fields: int  # of a recorded form


SIZES = {"small": Size(3, 20, 5, 2), "large": Size(1000, 100_000, 500, 25)}


def mail(subject: str) -> dict[str, str]:
    return {"recipient": "bo@example.com", "subject": subject, "message": "See you at noon"}


def flags(values: dict[str, str]) -> list[str]:
    return [f"--param={name}={value}" for name, value in values.items()]


def write_rows(path: Path, rows: list[dict[str, str]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@dataclass
class Inputs:
    """Each is made when a part first asks for it."""

    size: Size
    site: DemoSite
    folder: Path

    def example(self, name: str) -> Path:
        path = self.folder / f"{name}.yaml"
        path.write_text((EXAMPLES / path.name).read_text().replace("http://127.0.0.1:8025", self.site.url))
        return path

    def long_workflow(self, name: str, label: str = "Field") -> Path:
        """Every fifth step is a click with a check."""
        fill, click = '  - fill: textbox "{label} {n}"\n    with: ${{subject}}\n', '  - click: button "Next {n}"\n'
        kinds = [fill] * 4 + [click + '    after: {{shows: heading "Part {n}"}}\n']
        more = "".join(kinds[n % 5].format(n=n, label="Field" if n % 50 else label) for n in range(self.size.steps - 5))
        text = self.example("send-mail").read_text().replace("  - open: /compose\n", f"  - open: /compose\n{more}")
        (path := self.folder / f"{name}.yaml").write_text(text.replace("name: send-mail", "name: long"))
        return path

    @cached_property
    def home(self) -> Path:
        """`send-mail` is in use, in its second version, and has half of the runs."""
        with closing(Runs(open_home(self.folder / "home"))) as runs, transaction(runs.db):
            library, text = Library(runs.home, runs.db), self.example("send-mail").read_text()
            texts = [
                text + "# the first version\n",
                text,
                *(_about(text, one) for one in THINGS[1:][: self.size.workflows - 1]),
            ]
            files = [workflow_file.loads(one) for one in texts]
            for file in files:
                version = library.add(file, "user", "added")
                library.publish(version, Passed(self.site.url, library.trusted(version.name), [], ()))
            _store(runs, self._a_year_of_runs(files[1:]))
            runs.db.execute(
                "INSERT INTO evidence SELECT runs.id, versions.id, started, 'proved', 0 "
                "FROM runs JOIN versions USING (digest) WHERE status = 'succeeded'"
            )
        return runs.home

    def _a_year_of_runs(self, files: list[WorkflowFile]) -> Iterator[tuple[Run, Result]]:
        chance, firsts = random.Random(1), [prepare(file, mail("Lunch")).new_run(None) for file in files]
        results = [_result(status, cause, 10) for status, cause in ENDINGS]
        for number in range(self.size.runs):
            run = replace(
                chance.choice(firsts) if number % 2 else firsts[0],
                id=chance.randbytes(6).hex(),
                key=f"key-{number}" if number % 3 else None,
                request=digest(str(number)),
                params=mail(f"Lunch {number}"),
                started=days_ago(DAYS * (1 - number / self.size.runs)),
            )
            yield run, chance.choices(results, list(ENDINGS.values()))[0]

    def uncertain_run(self, path: Path) -> str:
        """Adds a run with all the steps of this workflow to the history."""
        file = workflow_file.load(path)
        run = prepare(file, mail(new_run_id())).new_run(None)
        result = _result("uncertain", "unproved", 0)
        result.steps = [
            StepRecord(line=file.line_of(step), step=str(step), started=0, outcome="done")
            for step in file.workflow.steps
        ]
        with closing(Runs(self.home)) as runs:
            runs.begin(run, file.text)
            runs.record(run.id, Entry(number=1, what="send", ends_task=True))
            runs.finish(run.id, result)
        return run.id

    def finished_batch(self, home: Path, key: str) -> Path:
        """Returns its file of rows."""
        rows = [mail(f"Row {number}") for number in range(self.size.runs)]
        job = prepare(workflow_file.load(self.example("send-mail")), rows[0])
        items, done = [Item("", replace(job, params=row)) for row in rows], _result("succeeded", None, 10)
        first = replace(job.new_run(None), invocation=Invocation(command="batch"))
        with closing(Runs(open_home(home))) as runs, transaction(runs.db):
            plan(items, key, runs)
            runs.db.execute("INSERT INTO workflows VALUES (?, ?)", [first.digest, job.file.text])
            begun = (
                replace(first, id=new_run_id(), key=item.key, request=item.job.request, params=item.job.params)
                for item in items
            )
            _store(runs, ((run, done) for run in begun))
        return write_rows(self.folder / "finished.csv", rows)


def _about(text: str, thing: str) -> str:
    """Another task, with its own sentence, name and first page."""
    name = thing.replace(" ", "-")
    text = text.replace("name: send-mail", f"name: {name}").replace("a mail", f"the {thing}")
    return text.replace("open: /compose", f"open: /compose?template={name}")


def _result(status: str, cause: str | None, steps: int) -> Result:
    done = [
        StepRecord(line=n, step='fill textbox "Subject" with Lunch', started=n, outcome="done") for n in range(steps)
    ]
    write = Write(number=1, what="send", state=STATES[status], response=303)
    return Result(status=status, cause=cause, steps=done, writes=[write])


def _store(runs: Runs, ended: Iterable[tuple[Run, Result]]) -> None:
    """In the caller's one transaction. The ledger's own three commits for each run would take a minute."""
    texts: dict[int, tuple[str, str]] = {}
    for run, result in ended:
        [write] = result.writes
        if id(result) not in texts:
            texts[id(result)] = result.model_dump_json(), Entry(**dict(write)).model_dump_json()
        stored, entry = texts[id(result)]
        row = vars(run) | {"params": json.dumps(run.params), "invocation": run.invocation.stored()}
        row |= {"status": result.status, "result": stored}
        runs.db.conn.execute(
            f"INSERT INTO runs ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )
        runs.db.conn.execute("INSERT INTO writes VALUES (?, 1, ?, ?, ?)", [run.id, run.request, write.state, entry])
