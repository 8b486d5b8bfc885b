"""Seeded runs on the demo site with random faults and kills, judged by the site's database.

Each seed picks a task, a fault and perhaps a kill. The request is then made again with the same key and the fault
switched off, as a scheduler would. With --json-site, the site is a single-page application.
With --log, slices add up: a seed that the log holds is not run again.
"""

import asyncio
import json
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import click

from wellworn.core.result import Result
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.engine import Engine
from wellworn.fixtures import DemoSite
from wellworn.fixtures.store import Row
from wellworn.fixtures.switches import Fault
from wellworn.replayer.session import Settings

from . import json_site

WORKFLOWS = Path(__file__).parent.parent / "workflows"
TIMEOUT_S, LONGEST_LAG_S = 1.0, 0.5
KILL_SHARE = 0.2
ONLY_FOR_MAIL = ("clear", "clear_always")
KILLS = {
    "kill -9": (os.kill, signal.SIGKILL),
    "kill -9 the group": (os.killpg, signal.SIGKILL),
    "Ctrl-C": (os.killpg, signal.SIGINT),
}


@dataclass
class Case:
    seed: int
    task: str
    params: dict[str, str]
    fault: str | None
    lag: float
    has_old_record: bool
    kill: str | None
    kill_at: str  # when the site has `received` or `stored` the write, or after the step that begins so
    kill_delay: float
    was_killed: bool = False
    statuses: list[str] = field(default_factory=list)
    wrongs: list[str] = field(default_factory=list)
    ways: list[str] = field(default_factory=list)  # of the requests that told theirs


def draw(seed: int, names: list[str], *, has_form_faults: bool) -> Case:
    chance = random.Random(seed)
    task, name = chance.choice(["send-mail", "send-mail", "change-phone", "delete-contact"]), chance.choice(names)
    params = {
        "send-mail": {"recipient": "bo@example.com", "subject": f"Report {seed}", "message": "Attached."},
        "change-phone": {"name": name, "phone": f"555-9{seed:03}"},
        "delete-contact": {"name": name},
    }[task]
    faults = [
        fault for fault in get_args(Fault) if (has_form_faults and task == "send-mail") or fault not in ONLY_FOR_MAIL
    ]
    last_step = {"send-mail": 'fill textbox "Message"', "change-phone": 'fill textbox "Phone"'}
    return Case(
        seed,
        task,
        params,
        fault=chance.choice([None, None, None, *faults]),
        lag=chance.uniform(0.1, LONGEST_LAG_S),
        has_old_record=task == "send-mail" and chance.random() < 0.3,
        kill=chance.choice([*KILLS]) if chance.random() < KILL_SHARE else None,
        kill_at=chance.choice(["received", "stored", last_step.get(task, 'click link "Delete"')]),
        kill_delay=chance.choice([0, chance.uniform(0, 0.3)]),
    )


def holdings(site: DemoSite) -> list[Row]:
    return [*site.contacts(), *({key: mail[key] for key in ("to", "subject", "body")} for mail in site.sent())]


def once_done(case: Case, before: list[Row]) -> list[Row]:
    given = case.params
    if case.task == "send-mail":
        return [*before, {"to": given["recipient"], "subject": given["subject"], "body": given["message"]}]
    if case.task == "change-phone":
        return [row | {"phone": given["phone"]} if row["name"] == given["name"] else row for row in before]
    return [row for row in before if row["name"] != given["name"]]


@dataclass
class Bench:
    site: DemoSite
    engine: Engine
    direct: bool

    @property
    def workflows(self) -> Path:
        return json_site.FOLDER if isinstance(self.site, json_site.JsonSite) else WORKFLOWS

    async def earn(self, case: Case) -> None:
        """Does rows like the case's, with no fault, until one goes direct. Its own row then should too."""
        site, others = (
            self.site,
            [one["name"] for one in self.site.contacts() if one["name"] != case.params.get("name")],
        )
        for number, name in enumerate(random.Random(case.seed).sample(others, 12)):
            like = {key: f"{text[:-1]}{number % 10}" for key, text in case.params.items() if key != "recipient"}
            params = case.params | like | ({"name": name} if "name" in case.params else {})
            if (await self._run(case.task, params, None)).way == "direct":
                return
        raise SystemExit(f"{case.task} does not go direct on {site.url}.")

    async def play(self, case: Case) -> None:
        site, stages = self.site, []
        site.reset(keep_sessions=self.direct)
        if self.direct:
            await self.earn(case)
        if case.has_old_record:
            site.add_sent(*case.params.values())
        before = holdings(site)
        done = once_done(case, before)
        site.switch(fault=case.fault, lag=case.lag)
        site.on_write = stages.append
        for ask in (self._in_a_process if case.kill else self._in_the_engine, self._in_the_engine):
            status = await ask(case)
            now = holdings(site)
            case.statuses.append(status)
            case.wrongs += ["false success"] * (status == "succeeded" and now != done)
            case.wrongs += ["false failure"] * (status == "failed" and now != before)
            case.wrongs += ["wrong record or field"] * (now not in (before, done))
            was_cut_short = case.was_killed and len(case.statuses) == 1
            is_due = now == done or (case.fault in (None, "clear") and not case.was_killed)
            case.wrongs += ["missed success"] * (is_due and not was_cut_short and status != "succeeded")
            site.switch(fault=None)
        if case.fault in ONLY_FOR_MAIL:  # a page that empties a field may rightly lose all that it had earned
            shutil.rmtree(self.engine.home / "direct", ignore_errors=True)
        may_arrive = 2 if case.fault == "refuse" else 1
        case.wrongs += ["double write"] * (stages.count("stored") > 1 or stages.count("received") > may_arrive)

    async def _in_the_engine(self, case: Case) -> str:
        result = await self._run(case.task, case.params, str(case.seed))
        case.ways.append(result.way or "")
        return result.status

    async def _run(self, task: str, params: dict[str, str], key: str | None) -> Result:
        file, settings = (
            workflow_file.load(self.workflows / f"{task}.yaml"),
            Settings(patience=TIMEOUT_S, direct=self.direct),
        )
        return await self.engine.run(prepare(file, params, site=self.site.url, settings=settings, key=key))

    async def _in_a_process(self, case: Case) -> str:
        flags = {"site": self.site.url, "key": case.seed, "timeout": TIMEOUT_S}
        process = await asyncio.create_subprocess_exec(
            Path(sys.executable).with_name("wellworn"),
            *("run", self.workflows / f"{case.task}.yaml", "--json", *["--direct"] * self.direct),
            *(f"--{name}={value}" for name, value in flags.items()),
            *(f"--param={name}={value}" for name, value in case.params.items()),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            process_group=0,
        )
        loop, listener = asyncio.get_running_loop(), self.site.on_write
        assert listener and process.stdout and process.stderr

        def kill() -> None:
            send, number = KILLS[case.kill or ""]
            with suppress(ProcessLookupError):
                if process.returncode is None and not case.was_killed:
                    send(process.pid, number)
                    case.was_killed = True

        def on_write(stage: str) -> None:
            listener(stage)
            if stage == case.kill_at and case.kill_delay:
                loop.call_soon_threadsafe(loop.call_later, case.kill_delay, kill)
            elif stage == case.kill_at:
                kill()  # before the site has answered

        self.site.on_write = on_write
        async for line in process.stderr:
            case.wrongs += ["traceback"] * line.startswith(b"Traceback")
            if line.decode().startswith(f"✓ {case.kill_at}"):
                loop.call_later(case.kill_delay, kill)
        printed, _ = await process.communicate()
        self.site.on_write = listener
        return json.loads(printed)["status"] if printed else "killed"


async def play_all(seeds: list[int], seconds: float, log: Path, direct: bool, is_json: bool) -> None:
    deadline = time.monotonic() + seconds
    with (json_site.JsonSite if is_json else DemoSite)() as site, TemporaryDirectory() as home:
        os.environ.update(WELLWORN_HOME=home, WELLWORN_SECRET_PASSWORD=site.password)
        names = [contact["name"] for contact in site.contacts()]
        async with Engine() as engine:
            for seed in seeds:
                if time.monotonic() > deadline:
                    return
                case = draw(seed, names, has_form_faults=not is_json)
                if direct and case.kill_at not in ("received", "stored"):  # a direct run prints its steps at its end
                    case.kill_at = "received"
                await Bench(site, engine, direct).play(case)
                print(seed, case.task, case.fault, case.kill, *case.statuses, *case.wrongs, file=sys.stderr)
                with log.open("a") as lines:
                    print(json.dumps(asdict(case)), file=lines)


def read(log: Path) -> list[Case]:
    return [Case(**json.loads(line)) for line in log.read_text().splitlines()] if log.exists() else []


def report(cases: list[Case]) -> None:
    print("| fault | runs | not killed: first answer | killed: answer to the same key |\n|---|---|---|---|")
    for fault in (None, *get_args(Fault)):
        own = [case for case in cases if case.fault == fault]
        whole = Counter(case.statuses[0] for case in own if not case.was_killed)
        killed = Counter(case.statuses[1] for case in own if case.was_killed)
        cells = [", ".join(f"{count} {status}" for status, count in tally.most_common()) for tally in (whole, killed)]
        print(f"| {fault or 'none'} | {len(own)} | {cells[0]} | {cells[1]} |")
    print(f"\n{len(cases)} runs, {sum(case.was_killed for case in cases)} of them killed")
    print("first answers, by their way:", dict(Counter(case.ways[0] for case in cases if not case.kill)))
    for wrong in (
        "false success",
        "false failure",
        "double write",
        "wrong record or field",
        "missed success",
        "traceback",
    ):
        seeds = [case.seed for case in cases if wrong in case.wrongs]
        print(f"{wrong}: {len(seeds)}", f"(seeds {seeds})" if seeds else "")


@click.command(help=__doc__)
@click.option("--first", default=0, help="The first seed.")
@click.option("--runs", default=200, help="How many seeds.")
@click.option("--seconds", default=float("inf"), help="Start no further run after this long.")
@click.option("--log", type=click.Path(path_type=Path, dir_okay=False), help="Keeps each run as a line of JSON.")
@click.option("--direct", is_flag=True, help="Earn direct runs before each request, and make it with --direct.")
@click.option("--json-site", "is_json", is_flag=True, help="Use the single-page application, and not the demo site.")
def main(first: int, runs: int, seconds: float, log: Path | None, direct: bool, is_json: bool) -> None:
    with TemporaryDirectory() as folder:
        log = log or Path(folder, "log")
        known = {case.seed for case in read(log)}
        if seeds := [seed for seed in range(first, first + runs) if seed not in known]:
            asyncio.run(play_all(seeds, seconds, log, direct, is_json))
        cases = read(log)
    report(cases)
    sys.exit(any(case.wrongs for case in cases))


if __name__ == "__main__":
    main()
