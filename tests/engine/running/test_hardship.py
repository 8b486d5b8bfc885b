"""Damaged files, full disks, restless pages and ten times the usual sizes: a right result or a clear error."""

import gzip
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from wellworn.core import trace
from wellworn.core.errors import BadInput
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.engine import Engine
from wellworn.library.versions.lifecycle import open_library
from wellworn.replayer import browser
from wellworn.replayer.page import finder

MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}
FLAGS = [f"--param={name}={value}" for name, value in MAIL.items()]
FORM = """<label>Note <textarea></textarea></label>
<button onclick="store({note: $('textarea').value})">Save</button><ul id="stored"></ul>"""


def spoil(database, table):
    """Overwrites the first pages of a table and its indexes, as a failing disk would."""
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        size = db.execute("PRAGMA page_size").fetchone()[0]
        pages = db.execute("SELECT rootpage FROM sqlite_schema WHERE tbl_name = ? AND rootpage", [table]).fetchall()
    with database.open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)


@pytest.mark.parametrize(
    ("table", "status"),
    [
        ("runs", None),
        ("writes", "failed"),
        ("versions", "succeeded"),
        ("sightings", "succeeded"),
        ("repairs", "succeeded"),
    ],
)
def test_a_damaged_table_never_costs_a_write_its_verdict(site, example, home, guarded_browser, wait_for, table, status):
    file = workflow_file.load(example("send-mail"))
    with closing(open_library().db):
        pass
    spoil(home / "wellworn.db", table)

    async def run():
        async with Engine(browser=guarded_browser) as engine:
            try:
                return (await engine.run(prepare(file, MAIL, key="k"))).status
            except BadInput as error:
                assert "wellworn.db" in str(error)
            finally:
                await guarded_browser.cool()

    assert (wait_for(run()), len(site.sent())) == (status, int(status == "succeeded"))


@pytest.mark.parametrize(("table", "command"), [("runs", "runs"), ("versions", "list"), (None, "stats")])
def test_a_damaged_database_is_named_and_left_as_it_is(home, cli, table, command):
    with closing(open_library().db):
        database = home / "wellworn.db"
    spoil(database, table) if table else database.write_bytes(b"no database" * 500)
    before, done = database.read_bytes(), cli(command)
    assert (done.returncode, database.read_bytes()) == (2, before)
    assert "wellworn.db" in done.stderr and "restore it" in done.stderr


def test_a_newer_database_is_refused(home):
    with closing(open_library().db) as db:
        db.execute("INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES ('wellworn', 'next', '')")
    with pytest.raises(BadInput, match="from a newer wellworn"):
        open_library()


def test_a_disk_that_fills_leaves_the_trace_readable_up_to_there(tmp_path):
    script = """
import os, sys, pathlib
from wellworn.core import trace
writer = trace.TraceWriter(pathlib.Path("t"), trace.Header(wellworn_trace=1, url="http://a"))
for _ in range(100):
    writer.append(trace.Action(verb="fill", value=os.urandom(100).hex()))
writer.close()
print(writer.failure)
"""
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
    )
    assert (done.stdout.startswith("Cannot write the trace t"), done.stderr) == (True, "")
    read = trace.read_trace(tmp_path / "t")
    assert read.cut_off and 20 < len(read.events) < 50


def test_a_recording_that_cannot_be_written_ends_with_the_cause(pages, record, monkeypatch):
    pages["/"] = FORM

    def full(*_):
        raise OSError(28, "No space left on device")

    async def perform(page):
        monkeypatch.setattr(gzip.GzipFile, "flush", full)
        await page.get_by_role("button").click()

    with pytest.raises(RunStopped, match="No space left on device"):
        record(pages.url, perform)


@pytest.fixture
def note(pages, compile_stored):
    """A workflow that saves a note, recorded on a calm page."""
    pages["/"] = FORM

    async def perform(page):
        await page.get_by_label("Note").fill("First note")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()
        await page.reload()
        await page.get_by_role("listitem").wait_for()

    return compile_stored(pages.url, perform, {"note": "First note"})


@pytest.mark.parametrize(
    "script",
    [
        "setInterval(() => document.body.append(document.createElement('i')), 5)",
        "setInterval(() => slow(30), 20)",
        "fetch('/slow?ms=600000'); new EventSource('/slow?ms=600000')",
        "for (let i = 0; i < 3000; i++) document.body.appendChild(document.createElement('p')).innerHTML = `<a href=#${i}>Row ${i}</a>`",
    ],
    ids=["redraws", "polls", "hangs on", "huge"],
)
def test_a_page_that_never_settles_or_is_huge_is_done_once(pages, note, replay, script, monkeypatch):
    monkeypatch.setattr(finder, "LONG_POLL_S", 1)
    monkeypatch.setattr(finder, "SLOWEST_LIST_S", 1)
    pages["/"] = f"{FORM}<script>{script}</script>"
    assert replay(note, {"note": "Second"}, patience=10).status == "succeeded"
    assert pages.records == [{"note": "First note"}, {"note": "Second"}]


def test_a_list_that_is_asked_for_until_it_is_ready_has_a_true_baseline(pages, note, replay):
    """Read too early, it would be empty, and the old record would then pass for a new one."""
    waits = iter([0, 8])
    listing = "(async () => { for (let n = %d; n--;) await slow(100); $('ul').id = 'stored'; list() })()"
    pages["/"] = lambda *_: f"{FORM.replace('stored', 'later')}<script>{listing % next(waits, 0)}</script>"
    pages.forgets = True
    unaided = workflow_file.loads(note.text.replace("    fetches: GET /records\n", ""))
    assert unaided.text != note.text and replay(unaided, {"note": "First note"}).status == "uncertain"


def test_a_page_that_always_fetches_something_new_is_a_clear_failure(pages, note, replay, monkeypatch):
    monkeypatch.setattr(finder, "LONGEST_WAIT_S", 1)
    pages["/"] = f"{FORM}<script>setInterval(() => slow(300 + Date.now() % 1000), 20)</script>"
    result = replay(note, {"note": "Second"})
    assert (result.status, "under `background`" in result.reason, len(pages.records)) == ("failed", True, 1)


def test_a_page_whose_form_was_blocked_is_not_waited_for(pages, replay, monkeypatch):
    monkeypatch.setattr(finder, "LONGEST_WAIT_S", 12)  # a form counts as leaving for 15 s
    pages["/"] = '<form method="post" action="/records"><button>Go</button></form><h1>Form</h1>'
    steps = 'steps:\n- open: /\n- click: button "Go"\n- click: heading "Form"'
    result = replay(workflow_file.loads(f"wellworn: 1\nname: a\ntask: A\nsite: {pages.url}\n{steps}"))
    assert (result.cause, "tried to send POST /records" in result.reason, pages.records) == ("changed", True, [])


def test_hostile_and_huge_values_stay_text(pages, note, replay):
    values = ['"]) ${password} </li><script>store({})</script> \\d+ (a*)*', "long " * 19_999 + "end"]
    assert [replay(note, {"note": value}).status for value in values] == ["succeeded"] * 2
    assert [record["note"] for record in pages.records[1:]] == values
    with pytest.raises(BadInput, match="over 100,000 characters"):
        replay(note, {"note": "x" * 100_001})


@pytest.mark.browser
@pytest.mark.usefixtures("no_timers")
def test_no_file_holds_the_secret(site, example, cli, tmp_path):
    path = example("send-mail")
    (tmp_path / "rows.csv").write_text("recipient,subject,message\nbo@example.com,Row,Hi\n")
    assert cli("validate", path, "--live", *FLAGS, "--json").returncode == 0
    assert cli("batch", path, "rows.csv").returncode == 0
    site.switch(design="renamed")
    told = cli("run", path, *FLAGS[::2], f"--param=subject={site.password}", "--screenshots", "--json").stdout
    assert cli("report").returncode == 0
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {".db", ".json", ".html", ".csv", ".yaml"} <= {path.suffix for path in files}
    assert site.password not in told and site.sent()[-1]["subject"] == site.password
    assert [path for path in files if site.password.encode() in path.read_bytes()] == []


def test_a_long_series_moves_to_a_new_context_and_stays_signed_in(site, example, replay, guarded_browser, monkeypatch):
    monkeypatch.setattr(browser, "RUNS_PER_CONTEXT", 2)
    contexts, of_other_tests = [], list(guarded_browser.browser.contexts)
    for _ in range(3):
        assert replay(example("send-mail"), MAIL).status == "succeeded"
        contexts += [one for one in guarded_browser.browser.contexts if one not in of_other_tests]
    first, second, third = contexts
    assert (first is second, second is third, site.login_attempts, len(site.sent())) == (True, False, 1, 3)
