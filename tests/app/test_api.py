"""The Python API, blocking and async."""

import asyncio
import logging
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import wellworn
from tests.conftest import MAIL_PROOF
from wellworn.engine.running.engine import Engine
from wellworn.engine.running.pool import Pool
from wellworn.library.runs.history import Runs

MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "They are in."}
FINAL = f"  - load: /sent\n    {MAIL_PROOF}\n"


@pytest.fixture
def mail(example):
    return example("send-mail")


@pytest.fixture
def warm(monkeypatch, guarded_browser, wait_for):
    """An AsyncClient in the suite's browser."""
    clients = []

    def warm(**options):
        clients.append(wellworn.AsyncClient(**options))
        clients[-1]._pool = Pool(lambda: Engine(browser=guarded_browser), 1)
        return clients[-1]

    yield warm
    wait_for(guarded_browser.cool())
    for client in clients:
        wait_for(client.close())


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, wellworn; print(*dir(wellworn), *{'playwright', 'pydantic', 'asyncio'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == wellworn.__all__
    assert all(getattr(wellworn, name).__name__ == name for name in wellworn.__all__)


@pytest.mark.browser
def test_a_client_serves_threads_and_a_running_loop_with_one_login(site, mail, caplog):
    async def inside_a_loop(client):
        return client.run(mail, MAIL)

    caplog.set_level(logging.DEBUG, "wellworn")
    with ThreadPoolExecutor() as threads, wellworn.Client() as client:
        first = threads.submit(asyncio.run, inside_a_loop(client)).result()
        others = list(threads.map(lambda subject: client.run(str(mail), MAIL | {"subject": subject}), [1, 2]))
    assert [result.raise_for_status().proof for result in [first, *others]] == ["fresh page"] * 3
    assert (sorted(mail["subject"] for mail in site.sent()), site.login_attempts) == (["1", "2", "Q3"], 1)
    assert f"Run {first.run} of send-mail ended succeeded" in caplog.text
    assert site.password not in caplog.text
    with pytest.raises(wellworn.BadInput, match="closed"):
        client.run(mail, MAIL)


def test_a_failure_raises_only_when_asked_to(site, mail, warm, wait_for):
    result = wait_for(warm(timeout=1).run(mail, MAIL | {"recipient": "nobody"}))
    with pytest.raises(wellworn.RunFailed, match=r"send-mail ended failed at line \d+ .*not an email") as caught:
        result.raise_for_status()
    assert pickle.loads(pickle.dumps(caught.value)).result == result


@pytest.mark.parametrize(
    ("params", "options", "message"),
    [
        ({}, {}, "needs a value for recipient"),
        (["Q3"], {}, "must be a mapping"),
        (MAIL | {"subject": None}, {}, "subject cannot be used"),
        (MAIL, {"timeuot": 3}, "Did you mean timeout"),
        (MAIL, {"timeout": 0}, "option timeout"),
        (MAIL, {"secrets": {"password": 1234}}, "option secrets"),
        (MAIL, {"site": "shop"}, "not a site"),
    ],
)
def test_bad_input_raises(mail, params, options, message):
    with pytest.raises(wellworn.BadInput, match=message):
        wellworn.run(mail, params, **options)


def test_functions_serve_call_and_backend(site, example, warm, wait_for):
    async def count(values):
        return sum(mail["subject"] == values["subject"] for mail in site.sent())

    call = ("  - open: /compose\n", "  - open: /compose\n  - {call: sign, as: signed}\n")
    path = example("send-mail", call, ("with: ${message}", "with: ${signed}"), ("'${message}'", "'${signed}'"), (FINAL, "  - backend: count\n"))  # fmt: skip
    client = warm(functions={"count": count, "sign": lambda values: values["message"] + " Bo"})
    assert wait_for(client.run(path, MAIL)).proof == "backend"
    assert [mail["body"] for mail in site.sent()] == ["They are in. Bo"]


def test_cancelling_after_a_write_records_uncertain_and_settle_proves_it(site, mail, warm, wait_for, home):
    client, is_over = warm(), threading.Event()

    async def timed_out():
        loop = asyncio.get_running_loop()
        async with asyncio.timeout(None) as limit:
            site.on_write = lambda now: now == "stored" and loop.call_soon_threadsafe(limit.reschedule, 0) and is_over.wait(60)  # fmt: skip
            await client.run(mail, MAIL)

    with pytest.raises(TimeoutError):
        wait_for(timed_out())
    is_over.set()
    [run] = Runs(home).latest(5)
    assert run.result.status == "uncertain"
    assert (wait_for(client.settle(run.result)).status, len(site.sent())) == ("succeeded", 1)


@pytest.mark.browser
def test_ctrl_c_in_a_script_records_uncertain(site, mail, home):
    code = f"import wellworn; wellworn.run({str(mail)!r}, {MAIL!r})"
    process, is_over = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE), threading.Event()
    site.on_write = lambda now: now == "stored" and (process.send_signal(signal.SIGINT) or is_over.wait(60))
    assert process.communicate(timeout=200)[1].endswith(b"KeyboardInterrupt\n")
    is_over.set()
    assert [run.result.status for run in Runs(home).latest(5)] == ["uncertain"]


def test_validate_then_do(site, example, warm, wait_for):
    client = warm(timeout=2)
    assert wait_for(client.do("List all contacts")).cause == "no_workflow"
    assert wait_for(client.validate(example("list-contacts"))).published
    assert len(wait_for(client.do("List all contacts")).outputs["contacts"]) == len(site.contacts())


def test_many_runs_are_checked_first_and_resume_by_their_key(note_site, pages, warm, wait_for):
    pages["/add"] = lambda fields: (422, {}, "No") if fields["title"] == "Typo" else note_site.add(fields)
    note, rent = note_site.workflow(), {"title": "Pay rent"}
    client, rows = warm(timeout=1), [rent, {"title": "Typo"}, rent]
    with pytest.raises(wellworn.BadInput, match=r"rows\[3\]: .*needs a value"):
        wait_for(client.run_many(note, [*rows, {}]))
    assert pages.requests == []
    first = wait_for(client.run_many(note, rows, key="may"))
    assert [result.status for result in first] == ["succeeded", "failed", "succeeded"]
    again = wait_for(client.run_many(note, [rent, rent, {"title": "Feed cat"}], key="may"))
    assert again[:2] == [first[0], first[2]]
    assert note_site.added == ["Pay rent", "Pay rent", "Feed cat"]


def test_many_runs_stop_at_a_failed_login(site, mail, warm, wait_for):
    results = wait_for(warm(timeout=1).run_many(mail, [MAIL] * 3, secrets={"password": "wrong"}))
    assert [result.cause for result in results] == ["login", "interrupted", "interrupted"]
    assert (site.login_attempts, site.sent()) == (1, [])
