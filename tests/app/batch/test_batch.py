"""`wellworn batch`, judged by what the site stored."""

import asyncio
import csv
import json
import os
import signal
import threading
import time
from dataclasses import replace

import openpyxl
import pytest

from benchmarks import batches
from tests.support import forked
from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.schedule import LONGEST_STREAK, Schedule
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.replayer.session import Settings

HEADER = "Recipient,Subject,Message,Status\n"


@pytest.fixture
def mail(example):
    return example("send-mail")


@pytest.fixture
def rows(tmp_path):
    """Writes a row for each subject."""

    def rows(*subjects, more=""):
        (tmp_path / "rows.csv").write_text(HEADER + "".join(f"bo@example.com,{s},Hi,new\n" for s in subjects) + more)
        return "rows.csv"

    return rows


@pytest.fixture
def results(tmp_path):
    def results(column="result_status"):
        with (tmp_path / "rows.results.csv").open(encoding="utf-8-sig", newline="") as file:
            return [row[column] for row in csv.DictReader(file)]

    return results


@pytest.fixture
def batch(engine, wait_for, note_site):
    """Plans and runs a batch of notes in the warm browser. Returns the statuses."""

    async def batch(titles, name, is_named_by_user):
        file = workflow_file.load(note_site.workflow())
        items = [Item(one, prepare(file, {"title": one}, settings=Settings(patience=0.5))) for one in titles]
        plan(items, name, engine.runs, is_named_by_user=is_named_by_user)
        await Schedule(engine.run).work_off(items)
        return [item.result and item.result.status for item in items]

    return lambda *titles, name="a", is_named=False: wait_for(batch(titles, name, is_named))


def subjects(site):
    return sorted(mail["subject"] for mail in site.sent())


@pytest.mark.browser
def test_a_batch_logs_in_once_passes_over_a_refusal_and_resumes_when_resorted(site, mail, rows, results, cli):
    done = cli("batch", mail, rows("a", "=1+1", "a", "007", more="nobody,x,Hi,new\n"), "--workers", 2, "--timeout", 1)
    assert (done.returncode, site.login_attempts, subjects(site)) == (1, 1, ["007", "=1+1", "a", "a"])
    assert "row 6: failed" in done.stderr
    assert done.stderr.splitlines()[:5] == [
        "Rows read: 5, from text in utf-8.",
        "The first is row 2:",
        '  recipient: "bo@example.com"',
        '  subject: "a"',
        '  message: "Hi"',
    ]
    assert "4 succeeded, 1 failed" in done.stdout
    assert results() == [*["succeeded"] * 4, "failed"]
    assert (results("Subject"), results("Status")) == (["a", "'=1+1", "a", "007", "x"], ["new"] * 5)
    runs = results("run")
    assert cli("batch", mail, rows("x", "007", "a", "a", "=1+1")).returncode == 0
    assert (subjects(site), results("run")[1:]) == (["007", "=1+1", "a", "a", "x"], [runs[i] for i in (3, 0, 2, 1)])


def test_bad_input_sends_nothing_and_spoils_no_file(site, mail, rows, cli, tmp_path):
    done = cli("batch", mail, rows("a", more="bo@example.com,,Hi\n"))
    assert (done.returncode, "row 3, column Subject: It is empty" in done.stderr) == (2, True)
    assert cli("batch", mail, rows("a"), "--out", "./rows.csv").returncode == 2
    (tmp_path / "rows.csv").write_text("recipient,subject,message,Password\nbo@example.com,a,Hi,x\n")
    assert "is a secret" in cli("batch", mail, "rows.csv").stderr
    assert (site.login_attempts, [path.name for path in tmp_path.glob("*.csv")]) == (0, ["rows.csv"])


@pytest.mark.browser
def test_a_dry_run_with_a_limit(site, mail, rows, cli, tmp_path):
    assert cli("batch", mail, rows("a", "b", "c"), "--dry-run", "--limit", 2, "--out", "out.jsonl").returncode == 0
    told = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert ([row["result_status"] for row in told], site.sent()) == (["rehearsed", "rehearsed", "not run"], [])


@pytest.mark.browser
def test_a_workbook_is_sent_as_it_was_shown(site, mail, results, cli, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "To send"
    for row in (["Recipient", "Subject", "Message", "Remark"], ["bo@example.com", 123, 5, "a"], [None] * 3 + ["b"]):
        sheet.append(row)
    sheet["B2"].number_format, sheet["C2"].number_format = '"INV-"0000', r"0\%"
    for column in "ABC":
        sheet.merge_cells(f"{column}2:{column}3")
    book.save(tmp_path / "rows.xlsx")
    done = cli("batch", mail, "rows.xlsx")
    assert "Rows read: 1, from the sheet 'To send'." in done.stderr
    assert ([(one["subject"], one["body"]) for one in site.sent()], results("status")) == ([("INV-0123", "5%")], ["succeeded"])  # fmt: skip


@pytest.mark.browser
def test_a_changed_site_stops_the_batch(site, mail, rows, results, cli):
    site.on_write = lambda now: site.switch(design="review")
    done = cli("batch", mail, rows("a", "b", "c"), "--timeout", 1)
    assert (done.returncode, results(), results("cause")[1]) == (1, ["succeeded", "failed", "not run"], "changed")
    assert "Stopped: row 3" in done.stdout


@pytest.mark.parametrize(("number", "first"), [(signal.SIGINT, ["succeeded"] * 2 + ["not run"]), (signal.SIGKILL, ["succeeded"])])  # fmt: skip
@pytest.mark.browser
def test_the_same_command_resumes_after_a_signal(site, mail, rows, results, cli, number, first):
    process, has_heard = cli.start("batch", mail, rows("a", "b", "c")), threading.Event()
    site.on_write = lambda now: now == "stored" and len(site.sent()) == 2 and (os.kill(process.pid, number) or has_heard.wait(60))  # fmt: skip
    while (line := process.stderr.readline()) and "Finishing" not in line:
        pass
    has_heard.set()
    assert (process.wait(200) != 0, results()) == (True, first)
    site.on_write = None
    assert (cli("batch", mail, rows("c", "b", "a")).returncode, subjects(site)) == (0, ["a", "b", "c"])


def test_an_uncertain_row_is_never_resent_and_its_twin_does_not_prove_it(note_site, pages, batch):
    lost = [(303, {"Location": "/"}, "")]
    pages["/add"] = lambda fields: lost.pop() if lost else note_site.add(fields)
    assert batch("a", "a") == batch("a", "a") == ["uncertain", "succeeded"]
    assert note_site.added == ["a"]


def test_without_a_key_it_does_not_guess_whether_done_rows_are_new_requests(note_site, batch):
    batch("a", "b")
    with pytest.raises(BadInput, match=r"(?s)another batch has sent already: 1.*--key a"):
        batch("a", "c", name="other")
    with pytest.raises(BadInput, match=r"(?s)may be another list.*--key a"):
        batch("a", "c")
    assert batch("a", "c", is_named=True) == ["succeeded"] * 2
    assert (batch("a", name="other", is_named=True), sorted(note_site.added)) == (["succeeded"], ["a", "a", "b", "c"])


def test_a_row_whose_zeros_a_spreadsheet_dropped_is_not_sent_again(note_site, batch):
    batch("007", "19.50")
    assert (batch("19.5", "7", "8"), sorted(note_site.added)) == (
        ["failed", "failed", "succeeded"],
        ["007", "19.50", "8"],
    )


def scheduled(path, rows, result, **options):
    """What a schedule starts and ends, in order. The runs are stand-ins."""
    events = []

    async def run(job):
        events.append(("start", *job.params.values(), time.monotonic()))
        await asyncio.sleep(0.01)
        events.append(("end", *job.params.values(), time.monotonic()))
        return result

    first = prepare(workflow_file.load(path), rows[0])
    return Schedule(run, **options).work_off([Item("", replace(first, params=row)) for row in rows]), events


def test_rows_about_one_record_keep_their_order(example, wait_for):
    rows = [{"name": name, "phone": str(number)} for number, name in enumerate(["Al", "Ann", "Ann", "Bo"])]
    work, events = scheduled(example("change-phone"), rows, Result(status="succeeded"), workers=3)
    wait_for(work)
    order = [(event[0], event[2]) for event in events]
    assert order.index(("start", "3")) < order.index(("end", "1")) < order.index(("start", "2"))


def test_a_rate_spaces_the_rows_and_a_site_that_is_down_stops_them(example, wait_for):
    rows, down = [{"name": str(number)} for number in range(20)], Result(status="failed", cause="unreachable")
    work, events = scheduled(example("delete-contact"), rows, down, rate=600)
    began = time.monotonic()
    wait_for(work)
    starts = [event[-1] - began for event in events if event[0] == "start"]
    assert len(starts) == LONGEST_STREAK
    assert all(start >= number * 0.099 for number, start in enumerate(starts))


@pytest.mark.browser
def test_a_random_kill_with_two_workers():
    with batches.new_trial(10, seed=3, start_command=forked.Process) as trial:
        assert batches.with_kills(trial, kills=1)[1] == [], trial.log()
        (trial.folder / "home").rename(trial.folder / "lost")
        assert (trial.batch().wait(200), "this ledger does not know" in trial.log()) == (2, True)
