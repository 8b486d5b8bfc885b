"""Whole tasks: in a warm browser, from a cold start, and a thousand in a row."""

import asyncio
import compileall
import os
import sqlite3
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path

import psutil
from playwright.async_api import Page

import wellworn
from wellworn.cli.work.demo_scenes import teach
from wellworn.core.launch import LEAN, installed_browser
from wellworn.engine.running.engine import Engine
from wellworn.fixtures import DemoSite

from . import scripts
from .bench import Bench, Contestant, Row
from .row_sites import served

HERE = Path(__file__).parent
COMMAND = str(Path(sys.executable).with_name("wellworn"))
MAIL = {"recipient": "bo@example.com", "message": "See you at noon"}
LONG_RUN = 1000
Part = Callable[..., Awaitable[None]]


async def _warm(
    bench: Bench, site: str, ours: Contestant, login: Callable[[Page], Awaitable[None]], task: Part
) -> list[Row]:
    def plain(check: bool) -> Contestant:
        async def run(number: int) -> None:
            async with await bench.browser.new_context() as context:
                page = await context.new_page()
                await login(page)
                await task(page, f"Plain {check} {number:03}", check)

        return run

    kept = await bench.browser.new_page()
    await login(kept)
    await kept.get_by_role("textbox").last.wait_for()
    form = kept.url

    async def tuned(number: int) -> None:
        await kept.goto(form)
        await task(kept, f"Tuned {number:03}", True)

    replayed, checking, blind, signed_in = await bench.in_turn(ours, plain(True), plain(False), tuned)
    await kept.close()
    return [
        Row(f"{site}: against a script with the same final check", replayed, checking, 0.8),
        Row(f"{site}: against a script that checks nothing", replayed, blind, 1.0),
        Row(f"{site}: against a checking script that keeps its tab and login", replayed, signed_in, None),
    ]


def _all_stored(count: int, wanted: int) -> None:
    if count != wanted:
        raise SystemExit(f"The site holds {count} records where {wanted} were sent.")


async def demo_site(bench: Bench) -> list[Row]:
    with DemoSite() as site:
        file = await teach(site, "send-mail", bench.folder)

        async def ours(number: int) -> None:
            await bench.replay(file, MAIL | {"subject": f"Replay {number:03}"}, site.password)

        rows = await _warm(
            bench, "Demo site", ours, lambda page: scripts.mail_login(page, site.url, site.password), scripts.mail_task
        )
        _all_stored(len(site.sent()), 4 * (bench.rounds + 1) + 1)
    return rows


async def django_admin(bench: Bench) -> list[Row]:
    password, database = "bench-pass-123", bench.folder / "admin.db"
    async with served("admin.py", database, password) as origin:
        url = f"{origin}/admin/"

        async def shown(page: Page) -> None:
            await scripts.admin_login(page, url, password)
            await scripts.admin_task(page, "Walnut bench", check=False)
            await page.get_by_role("row", name="Walnut bench").wait_for()

        values = {"category": "Garden", "price": "19.50"}
        file = await bench.teach(url, shown, values | {"name": "Walnut bench"})

        async def ours(number: int) -> None:
            await bench.replay(file, values | {"name": f"Replay {number:03}"}, password)

        rows = await _warm(
            bench, "Django admin", ours, lambda page: scripts.admin_login(page, url, password), scripts.admin_task
        )
        with closing(sqlite3.connect(database)) as db:
            _all_stored(db.execute("SELECT count(*) FROM sessions_product").fetchone()[0], 4 * (bench.rounds + 1) + 1)
    return rows


def _process(arguments: Callable[[int], list[str]], **environment: str) -> Contestant:
    async def run(number: int) -> None:
        options = {"env": os.environ | environment, "check": True, "capture_output": True, "stdin": subprocess.DEVNULL}
        await asyncio.to_thread(lambda: subprocess.run(arguments(number), **options))

    return run


async def cold_start(bench: Bench) -> list[Row]:
    for package in (wellworn, *(import_module(f"wellworn.{name}") for name in ("core", "library", "replayer"))):
        compileall.compile_dir(package.__path__[0], quiet=1)  # as pip does for a wheel, and did for Playwright
    browser = {"WELLWORN_BROWSER": installed_browser() or bench.browser.browser_type.executable_path}
    with DemoSite() as site:
        (bench.folder / "cold").mkdir()
        file = await teach(site, "send-mail", bench.folder / "cold")
        flags = [f"--param={name}={value}" for name, value in MAIL.items()]
        ours = _process(
            lambda number: [COMMAND, "run", file.path, *flags, f"--param=subject=Replay {number:03}"],
            WELLWORN_SECRET_PASSWORD=site.password,
            WELLWORN_HOME=str(bench.folder / "cold"),
        )
        script = [sys.executable, str(HERE / "scripts.py"), LEAN, site.url, site.password]
        samples = await bench.in_turn(ours, _process(lambda number: [*script, f"Plain {number:03}"], **browser))
        _all_stored(len(site.sent()), 2 * (bench.rounds + 1) + 1)
    helped, bare = await bench.in_turn(
        _process(lambda _: [COMMAND, "--help"]), _process(lambda _: [sys.executable, "-c", "pass"])
    )
    return [
        Row("`wellworn run` as a process, against the checking script as one", *samples, 1),
        Row("`wellworn --help`, against `python -c pass`", helped, bare, None),
        Row("`wellworn --help`", helped, [], 150),
    ]


async def long_run(bench: Bench) -> list[Row]:
    """Memory is that of this process and of the engine's browser and driver, with shared pages counted once."""
    me, used = psutil.Process(), {}
    with DemoSite() as site:
        (bench.folder / "long").mkdir()
        file = await teach(site, "change-phone", bench.folder / "long")
        others = set(me.children(recursive=True))
        async with Engine(home=bench.folder / "long") as engine:
            own = Bench(bench.browser, engine, bench.folder, bench.rounds)
            for number in range(1, LONG_RUN + 1):
                await own.replay(file, {"name": "Ann Lee", "phone": f"555-{number:04}"}, site.password)
                if number in (100, LONG_RUN):
                    started = _started_since(me, others)
                    used[number] = [sum(megabytes(process) for process in (me, *started))]
        _, alive = psutil.wait_procs(started, timeout=5)
    left = sum(process.status() != psutil.STATUS_ZOMBIE for process in alive)
    return [
        Row("Memory after 1,000 runs, against that after 100", used[LONG_RUN], used[100], 1.1, "MB"),
        Row("Processes left behind by them", [left], [], 0, ""),
    ]


def _started_since(me: psutil.Process, others: set[psutil.Process]) -> list[psutil.Process]:
    roots = [child for child in me.children() if child not in others]
    return [process for root in roots for process in (root, *root.children(recursive=True))]


def megabytes(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        memory = process.memory_full_info()
        return getattr(memory, "pss", memory.uss) / 1e6
    return 0
