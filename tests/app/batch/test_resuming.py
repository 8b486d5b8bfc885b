"""A batch or a key never sends a request again because its workflow was edited. Judged by what the site stored."""

import json
import random
from dataclasses import replace

import pytest

from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.queue.tickets import Ticket
from wellworn.batch.schedule import Schedule
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry, Result, Write
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.library.runs.history import digest
from wellworn.replayer.session import Settings

MESSAGE = "  message: {type: string, example: See you at noon}\n"
ADDED = [(MESSAGE, MESSAGE + "  cc: {type: string, default: nobody}\n")]
RENAMED = [("  subject: {type", "  topic: {type"), ("${subject}", "${topic}")]
BOTH_RENAMED = [*RENAMED, ("  message: {type", "  text: {type"), ("${message}", "${text}")]
COPIED = [("name: send-mail", "name: mail-2")]
RECORDED_AGAIN = [*COPIED, ("  - open: /compose\n", "  - open: /sent\n  - open: /compose\n")]
MAIL = {"recipient": "bo@example.com", "subject": "a", "message": "Hi"}


def with_default(text):
    return [("example: See you at noon", f"default: {text}")]


def subjects(site):
    return sorted(mail["subject"] for mail in site.sent())


def rows(*subjects, names=("subject", "message"), **more):
    """With one name, the message is left out."""
    return [{"recipient": "bo@example.com", **dict(zip(names, (one, "Hi"), strict=False)), **more} for one in subjects]


@pytest.fixture
def planned(engine, wait_for, example):
    async def planned(edits, rows, name="a", **options):
        file = workflow_file.load(example("send-mail", *edits))
        items = [Item(f"row {at}", prepare(file, row, settings=Settings(patience=0.5))) for at, row in enumerate(rows)]
        plan(items, name, engine.runs, **options)
        return items

    return lambda *arguments, **options: wait_for(planned(*arguments, **options))


@pytest.fixture
def work_off(engine, wait_for):
    def work_off(items):
        wait_for(Schedule(engine.run).work_off(items))
        return [item.result and item.result.status for item in items]

    return work_off


@pytest.fixture
def enter_as_sent(engine, wait_for):
    """Writes the rows that are due into the ledger, as if they had succeeded. Returns the run of each row."""

    async def enter(item):
        run, write = item.job.new_run(item.key), {"number": 1, "what": "send", "state": "proved"}
        engine.runs.begin(run, item.job.file.text)
        engine.runs.record(run.id, Entry(write="POST /compose", **write))
        engine.runs.finish(run.id, Result(status="succeeded", run=run.id, writes=[Write(**write)]))
        return run.id

    return lambda items: [wait_for(enter(item)) if item.is_due else item.result.run for item in items]


@pytest.fixture
def batch(planned, work_off):
    return lambda *arguments, **options: work_off(planned(*arguments, **options))


@pytest.mark.browser
def test_the_command_resumes_after_a_parameter_was_added(site, example, cli, tmp_path):
    (tmp_path / "rows.csv").write_text("recipient,subject,message\n" + "".join(f"bo@example.com,{s},Hi\n" for s in "abc"))  # fmt: skip
    assert cli("batch", example("send-mail"), "rows.csv", "--limit", 2).returncode == 0
    done = cli("batch", example("send-mail", *ADDED), "rows.csv")
    assert (done.returncode, "3 succeeded" in done.stdout, subjects(site)) == (0, True, ["a", "b", "c"])


SAME_ROWS = {
    "a parameter is renamed": ([], {}, RENAMED, {"names": ("topic", "message")}),
    "two are renamed": ([], {}, BOTH_RENAMED, {"names": ("topic", "text")}),
    "one is renamed, with a new example": ([], {}, [*RENAMED, ("Lunch", "Tea")], {"names": ("topic", "message")}),
    "the workflow is renamed": ([], {}, COPIED, {}),
    "an optional parameter is removed": (ADDED, {}, [], {}),
    "a column gives way to a default": ([], {}, with_default("Hi"), {"names": ["subject"]}),
    "a default changes": (with_default("Hi"), {"names": ["subject"]}, with_default("Bye"), {"names": ["subject"]}),
}


@pytest.mark.parametrize("edit", SAME_ROWS)
def test_sent_rows_keep_their_results_when(planned, enter_as_sent, edit):
    old, old_rows, new, new_rows = SAME_ROWS[edit]
    [first] = enter_as_sent(planned(old, rows("a", **old_rows)))
    items = planned(new, rows("b", "a", "a", **new_rows), is_named_by_user=False)
    assert [item.is_due for item in items] == [True, False, True]
    b, a, twin = enter_as_sent(items)
    again = planned(new, rows("a", "a", "b", **new_rows), is_named_by_user=False)
    assert (a, [item.is_due for item in again]) == (first, [False] * 3)
    assert ({item.result.run for item in again[:2]}, again[2].result.run) == ({a, twin}, b)


def test_only_the_new_rows_are_sent_after_a_renaming(site, batch):
    batch([], rows("a"))
    now = rows("b", "a", "a", names=("topic", "text"))
    assert batch(BOTH_RENAMED, now, is_named_by_user=False) == ["succeeded"] * 3
    assert batch(BOTH_RENAMED, now[::-1], is_named_by_user=False) == ["succeeded"] * 3
    assert subjects(site) == ["a", "a", "b"]


def test_a_task_recorded_again_under_another_name_is_asked_about(site, batch):
    batch([], rows("a"))
    with pytest.raises(BadInput, match=r"(?s)may have sent already: 1, such as row 1.*`name: send-mail`.*--key"):
        batch(RECORDED_AGAIN, rows("b", "a"))
    assert subjects(site) == ["a"]
    assert (batch(RECORDED_AGAIN[1:], rows("b", "a")), subjects(site)) == (["succeeded"] * 2, ["a", "b"])
    assert (batch(RECORDED_AGAIN, rows("a"), "new"), subjects(site)) == (["succeeded"], ["a", "a", "b"])


def test_a_sent_row_whose_values_an_edit_may_have_changed_is_asked_about(site, batch):
    batch([], rows("a"))
    doubts = [
        (ADDED, rows("b", "a", cc="cy"), {}),
        (with_default("Bye"), rows("b", "a", names=["subject"]), {}),
        ([("See you at noon", '"2025-01-31"')], rows("a", message="2025-02-01"), {}),
        (ADDED, rows("Hi", message="a"), {}),
        ([(site.url, site.url.replace("127.0.0.1", "localhost"))], rows("b", "a"), {}),
        ([], rows("b", "a", message="Bye"), {"constants": ["message"]}),
    ]
    for edits, now, options in doubts:
        with pytest.raises(BadInput, match="may have sent already: 1"):
            batch(edits, now, **options)
    assert (batch(ADDED, rows("b", cc="cy")), subjects(site)) == (["succeeded"], ["a", "b"])


def test_another_batch_is_noticed_after_an_edit(site, batch):
    batch([], rows("a"))
    with pytest.raises(BadInput, match="another batch has sent already: 1"):
        batch(ADDED, rows("a", "b"), "other", is_named_by_user=False)
    assert subjects(site) == ["a"]


def test_runs_that_overlap_across_an_edit_send_each_row_once(site, planned, work_off):
    waiting, edited = planned([], rows("a", "b")), planned([*RENAMED, *ADDED], rows("b", "a", names=("topic", "message")))  # fmt: skip
    assert (work_off(waiting), work_off(edited), subjects(site)) == (["succeeded"] * 2, ["succeeded"] * 2, ["a", "b"])


def test_an_uncertain_row_is_settled_after_an_edit_and_a_failed_one_is_run(site, batch):
    site.switch(fault="error")
    assert batch([], rows("a")) == ["uncertain"]
    site.switch(fault="refuse")
    assert batch([], rows("b")) == ["failed"]
    site.switch(fault=None)
    now = rows("a", "b", names=("topic", "message"))
    assert (batch(RENAMED, now), subjects(site)) == (["uncertain", "succeeded"], ["b"])
    site.add_sent("bo@example.com", "a")
    assert (batch(RENAMED, now), subjects(site)) == (["succeeded"] * 2, ["a", "b"])


def test_the_keys_of_the_first_release_count(site, example, replay, batch):
    request = digest(json.dumps(["send-mail", site.url, "", MAIL], sort_keys=True))
    replay(example("send-mail"), MAIL, key=f"a#{request}-1")
    assert batch([], rows("a")) == ["succeeded"]
    assert (batch(ADDED, rows("a", "b")), subjects(site)) == (["succeeded"] * 2, ["a", "b"])


@pytest.mark.parametrize("seed", range(5))
def test_a_key_depends_on_its_row_alone(planned, seed):
    chance = random.Random(seed)
    table = [{"recipient": chance.choice("ab"), "subject": chance.choice("ab")} for _ in range(20)]
    table = [row | {name: chance.choice("ab") for name in ("message", "cc") if chance.random() < 0.5} for row in table]

    def requests(table):
        return {item.key: item.job.params for item in planned([*ADDED, *with_default("a")], table)}

    assert len(whole := requests(table)) == len(table)
    assert requests(chance.sample(table, 10)).items() <= whole.items()


def test_a_key_keeps_its_result_after_an_edit(site, example, replay):
    first = replay(example("send-mail"), MAIL, key="k")
    assert replay(example("send-mail", *ADDED), MAIL, key="k") == first
    assert replay(example("send-mail", *BOTH_RENAMED), *rows("a", names=("topic", "text")), key="k") == first
    for edits, values, message in [
        (RECORDED_AGAIN, MAIL, "`name: send-mail`"),
        ([*COPIED, ("with: demo", "with: other")], MAIL, "`name: send-mail`"),
        ([*COPIED, *ADDED], MAIL, "`name: send-mail`"),
        (ADDED, MAIL | {"cc": "cy"}, r"\(succeeded\), which had another"),
        (BOTH_RENAMED, *rows("a", names=("text", "topic")), "only for a new request"),
    ]:
        with pytest.raises(BadInput, match=message):
            replay(example("send-mail", *edits), values, key="k")
    assert subjects(site) == ["a"]


def test_a_key_that_failed_runs_with_the_fixed_workflow(site, example, replay):
    site.switch(fault="refuse")
    assert replay(example("send-mail"), MAIL, key="k").status == "failed"
    site.switch(fault=None)
    assert replay(example("send-mail", *ADDED), MAIL | {"cc": "cy"}, key="k").status == "succeeded"
    assert subjects(site) == ["a"]


def test_a_worker_recognises_a_row_whose_default_has_changed(site, example, replay, engine, wait_for, tmp_path):
    [row] = rows("a", names=["subject"])
    first = replay(example("send-mail", *with_default("Hi")), row, key="k")
    job = prepare(workflow_file.load(example("send-mail", *with_default("Bye"))), row)
    ticket = Ticket.model_validate_json(Ticket.of(replace(job, key="k")).model_dump_json())
    assert (wait_for(engine.run(ticket.job(engine.home, tmp_path, BrowserSettings()))), subjects(site)) == (
        first,
        ["a"],
    )
