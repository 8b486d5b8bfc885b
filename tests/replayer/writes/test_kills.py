"""A run that is ended at each stage of its write: by Ctrl-C, by `kill -9`, or by its browser's death."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from tests.conftest import COMMAND
from wellworn.core.launch import launch
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.engine import Engine, Interrupted
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.session import Settings

MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "They are in."}
FLAGS = [f"--param={name}={value}" for name, value in MAIL.items()]

# No outside event marks the moments around the ledger, so the process kills itself there.
DIES_AT_THE_LEDGER = """
import os, signal, sys
from wellworn.cli import main
from wellworn.library.runs.history import Runs

record, stage = Runs.record, sys.argv.pop(1)

def record_and_die(runs, run, entry):
    if stage != "held":
        record(runs, run, entry)
    if stage != "proved" or entry.state == "proved":
        os.kill(os.getpid(), signal.SIGKILL)

Runs.record = record_and_die
main()
"""


@pytest.fixture
def mail(example):
    return example("send-mail")


@pytest.fixture
def start(mail, own_driver):
    """Starts a run in a process group of its own, as a shell does."""
    started = []

    def start(*program):
        command = [*program, "run", mail, *FLAGS, "--key", "k", "--json"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0))
        return started[-1]

    yield start
    for process in started:
        process.kill()


def end_of(process):
    """Waits for Playwright's driver too, which shares the process's stderr and closes the browser."""
    out, err = process.communicate(timeout=200)
    assert b"Traceback" not in err
    return out


@pytest.mark.parametrize(
    ("stage", "status", "stored"), [("held", "succeeded", 1), ("entered", "uncertain", 0), ("proved", "succeeded", 1)]
)
def test_kill_9_at_the_ledger(site, mail, start, replay, stage, status, stored):
    process = start(sys.executable, "-c", DIES_AT_THE_LEDGER, stage)
    end_of(process)
    assert (process.returncode, len(site.sent())) == (-signal.SIGKILL, int(stage == "proved"))
    assert (replay(mail, MAIL, key="k", patience=0.5).status, len(site.sent())) == (status, stored)


@pytest.mark.parametrize(("stage", "kill"), [("received", os.killpg), ("stored", os.kill)])
def test_kill_9_while_the_site_has_the_write(site, mail, start, replay, cli, stage, kill):
    process, is_over = start(COMMAND), threading.Event()

    def on_write(now):
        if now == stage and not is_over.is_set():
            kill(process.pid, signal.SIGKILL)
            is_over.wait(2)  # the reply stays out while the browser winds down

    site.on_write = on_write
    end_of(process)
    is_over.set()
    assert json.loads(cli("runs", "--json").stdout)[0]["status"] == "crashed"
    assert (replay(mail, MAIL, key="k").status, len(site.sent())) == ("succeeded", 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_the_write_gives_an_honest_result(site, mail, start, replay, number):
    process, is_over = start(COMMAND), threading.Event()
    site.on_write = lambda now: now == "stored" and (os.killpg(process.pid, number) or is_over.wait(60))
    result = json.loads(end_of(process))
    is_over.set()
    assert (process.returncode, result["status"]) == (3, "uncertain")
    assert (replay(mail, MAIL, key="k").status, len(site.sent())) == ("succeeded", 1)


@pytest.mark.parametrize(("stage", "status"), [("fill", "failed"), ("received", "uncertain"), ("click", "succeeded")])
def test_cancelling_at_each_stage(site, mail, engine, wait_for, replay, stage, status):
    async def cancelled():
        loop = asyncio.get_running_loop()
        site.on_write = lambda now: now == stage and loop.call_soon_threadsafe(task.cancel)

        def on_step(record):
            if record.step.startswith((f'{stage} textbox "Message"', f'{stage} button "Send"')):
                task.cancel()

        async def run():
            try:
                return await engine.run(replace(prepare(workflow_file.load(mail), MAIL, key="k"), on_step=on_step))
            except Interrupted as interruption:
                return interruption.result

        task = asyncio.ensure_future(run())
        return await task

    assert wait_for(cancelled()).status == status
    site.on_write = None
    assert (replay(mail, MAIL, key="k").status, len(site.sent())) == ("succeeded", 1)


@pytest.mark.parametrize(("stage", "status"), [("fill", "failed"), ("stored", "uncertain")])
def test_a_browser_that_dies(site, mail, driver, home, wait_for, replay, stage, status):
    async def dying():
        browser = await launch(driver)
        processes = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
        [pid] = [process["id"] for process in processes["processInfo"] if process["type"] == "browser"]

        def on_step(record):
            if record.step.startswith(f'{stage} textbox "To"'):
                os.kill(pid, signal.SIGKILL)

        site.on_write = lambda now: now == stage and os.kill(pid, signal.SIGKILL)
        job = prepare(workflow_file.load(mail), MAIL, key="k", settings=Settings(patience=0.5))
        async with Engine(home=home, browser=await GuardedBrowser.around(browser)) as engine:
            return await engine.run(replace(job, retries=0, on_step=on_step))

    result = wait_for(dying())
    assert (result.status, result.retryable) == (status, status == "failed")
    site.on_write = None
    assert (replay(mail, MAIL, key="k").status, len(site.sent())) == ("succeeded", 1)


def test_kill_9_after_a_step_that_may_add_a_record_leaves_the_run_in_doubt(pages, cli, replay, tmp_path):
    copied, killed = threading.Event(), threading.Event()
    pages["/"] = '<a href="/copy">Copy</a>'
    pages["/copy"] = lambda _: (
        pages.store({"copy": "1"}) or copied.set() or (killed.wait(30) and "<button>Save</button>")
    )
    (tmp_path / "copy.yaml").write_text(f"""{{wellworn: 3, name: copy, task: Copy, site: '{pages.url}', steps: [
    {{click: link, may_write: adds}}, {{click: button, irreversible: saves, sends: POST /save, proof: response}}]}}""")
    process = cli.start("run", "copy.yaml", "--key", "once")
    assert copied.wait(60)
    process.kill()
    process.wait()
    killed.set()
    assert (replay(tmp_path / "copy.yaml", key="once").status, len(pages.records)) == ("uncertain", 1)
