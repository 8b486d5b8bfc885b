"""What keeps a batch from sending a row again, or from going on in vain. Judged by what the site stored."""

import json

import pytest

from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.schedule import Schedule
from wellworn.core.errors import BadInput
from wellworn.engine.preparing.job import prepare
from wellworn.replayer.session import Settings

FORM = """<form method="post" action="/add"><label>Name <input name="name"></label>%s<button>Add</button></form>
<ul id="stored"></ul>"""
NAMES = [f"Name {letter}" for letter in "ABCD"]
LONGEST_STREAK = 2


@pytest.fixture
def batch(pages, compile_stored, engine, wait_for, monkeypatch):
    """Runs a row for each name. The site has stored the recording's Ann."""
    monkeypatch.setattr("wellworn.batch.schedule.LONGEST_STREAK", LONGEST_STREAK)

    async def perform(page):
        await page.get_by_label("Name").fill("Ann")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    pages["/"], pages["/add"] = FORM % "", lambda fields: pages.store(fields) or (303, {"Location": "/"}, "")
    file = compile_stored(pages.url, perform, {"name": "Ann"})

    async def batch(names):
        items = [Item(name, prepare(file, {"name": name}, settings=Settings(patience=0.3))) for name in names]
        plan(items, "names", engine.runs)
        await Schedule(engine.run).work_off(items)
        return [item.result for item in items]

    return lambda *names: wait_for(batch(names))


def refusing(pages, names, complaint):
    store = pages.routes["/add"]
    refusal = 422, {"Content-Type": "application/json"}, json.dumps({"error": complaint})
    pages["/add"] = lambda fields: refusal if fields["name"] in names else store(fields)


def test_a_new_required_field_stops_the_batch(pages, batch):
    pages["/"] = FORM % '<label>Weight <input name="weight" required></label>'
    results = batch(*NAMES)
    assert 1 <= sum(map(bool, results)) <= LONGEST_STREAK
    assert (results[0].status, pages.records) == ("failed", [{"name": "Ann"}])


def test_so_does_one_that_only_the_server_knows_and_the_next_run_gets_further(pages, batch):
    refusing(pages, NAMES[:3], "Weight is required")
    assert [bool(result) for result in batch(*NAMES)] == [True, True, False, False]
    batch(*NAMES)
    assert [record["name"] for record in pages.records] == ["Ann", *NAMES[3:]]


def test_rows_that_exist_already_do_not_stop_it(pages, batch):
    refusing(pages, NAMES[:3], "It exists already")
    batch(*NAMES)
    assert [record["name"] for record in pages.records] == ["Ann", *NAMES[3:]]


def test_a_row_that_is_read_in_another_way_is_not_sent_again(pages, batch):
    readings = {"ZoÃ«": "Zoë", "2025-01-02": "2025-02-01", "1234": "1.234", "'=1+1": "=1+1"}
    readings["31 March 2025"] = "31.03.2025"
    first = batch(*readings)
    for again in readings.values():
        with pytest.raises(BadInput, match="read in another way"):
            batch(again)
    assert batch("Zoé", "2025-02-02", "1234")[2] == first[2]
    assert [record["name"] for record in pages.records] == ["Ann", *readings, "Zoé", "2025-02-02"]


@pytest.mark.browser
def test_results_serve_as_rows_and_name_their_ledger_in_any_encoding(site, example, cli, tmp_path, monkeypatch):
    mail, results = example("send-mail"), tmp_path / "rows.results.csv"
    (tmp_path / "rows.csv").write_text("recipient,subject,message\nbo@example.com,=1+1,- Zoë\n", encoding="utf-8")
    assert cli("batch", mail, "rows.csv").returncode == 0
    assert "another batch has sent already" in cli("batch", mail, results).stderr
    assert cli("batch", mail, results, "--key", "again").returncode == 0
    results.write_text(results.read_text(encoding="utf-8-sig").replace(",", ";"), encoding="cp1252")
    monkeypatch.setenv("WELLWORN_HOME", str(tmp_path / "another home"))
    assert "which this ledger does not know" in cli("batch", mail, "rows.csv").stderr
    assert [(one["subject"], one["body"]) for one in site.sent()] == [("=1+1", "- Zoë")] * 2
