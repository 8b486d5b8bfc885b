"""A batch counts its list in the HTML alone once that has agreed with the side tab, and its verdicts stay the same."""

import pytest

from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare_to_settle
from wellworn.engine.running import html_proofs
from wellworn.replayer.session import Settings
from wellworn.replayer.writes import known_list, side_tab
from wellworn.replayer.writes.observer import Observer

ADD = """
wellworn: 3
name: add
task: Add ${item}
site: SITE
parameters: {item: {type: string}}
steps:
  - open: /new
  - {fill: textbox "Item", with: '${item}'}
  - click: button "Add"
    irreversible: add
    sends: {request: POST /save, fields: {item: '${item}'}}
final:
  - {load: /list, one_more: 'row with "${item}"'}
"""
FORM = '<form method="post" action="/save"><label>Item <input name="item"></label><button>Add</button></form>'
# The script reports each drawing, and shows an item that the HTML has in disguise.
LIST = """<style>.rejected {display: none}</style><table>ROWS</table><script>
for (const cell of document.querySelectorAll("td")) cell.textContent = cell.textContent.replace("[at]", "@");
fetch("/records");
</script>"""


class Stock:
    def __init__(self, pages, replay):
        self.pages, self._replay, self.rows, self.answer = pages, replay, [], (303, {"Location": "/done"}, "")
        self.workflow = ADD
        self.store = lambda item: self.rows.append(f"<tr><td>{item.replace('@', '[at]')}")
        pages["/new"], pages["/done"], pages["/list"] = (
            FORM,
            "Saved",
            lambda _: LIST.replace("ROWS", "".join(self.rows)),
        )
        pages["/save"] = lambda fields: self.store(fields["item"]) or self.answer

    def add(self, item):
        """The run's status, and whether it drew the list."""
        self.pages.requests.clear()
        file = workflow_file.loads(self.workflow.replace("SITE", self.pages.url))
        self.result = self._replay(file, {"item": item}, is_batch_row=True)
        return self.result.status, any(path == "/records" for _, path, _ in self.pages.requests)


@pytest.fixture
def stock(pages, replay, monkeypatch):
    monkeypatch.setattr(html_proofs, "COMPARED_EVERY_S", 3600)
    stock = Stock(pages, replay)
    assert [stock.add(item) for item in ("Ash", "Birch", "Cedar")] == [("succeeded", True)] * 3
    assert stock.add("Elm") == ("succeeded", False)
    return stock


@pytest.fixture
def cut_off_and_settle(engine, wait_for, monkeypatch):
    """Adds an item in a run that ends between its write and its proof. Returns the status that `settle` gives it."""

    async def break_off(*_):
        raise RuntimeError("cut off")

    async def settle(run_id):
        run = engine.runs.get(run_id)
        job = prepare_to_settle(engine.settler.file_of(run), run.params, settings=Settings(patience=0.5))
        return await engine.settler.by_proof(run, job)

    def cut_off_and_settle(stock, item):
        with monkeypatch.context() as patch:
            patch.setattr(Observer, "verdict", break_off)
            assert stock.add(item) == ("uncertain", False)
        return wait_for(settle(stock.result.run)).status

    return cut_off_and_settle


def test_settle_tells_a_new_record_from_an_older_one_that_the_html_disguises(stock, cut_off_and_settle):
    stock.store("fir@example.com")
    assert cut_off_and_settle(stock, "Gum") == "succeeded"
    stock.store = lambda item: None
    assert cut_off_and_settle(stock, "fir@example.com") == "uncertain"


def test_a_refused_write_that_is_stored_has_not_failed_on_a_list_that_refreshes_itself(pages, replay, monkeypatch):
    monkeypatch.setattr(html_proofs, "COMPARED_EVERY_S", 3600)
    stock = Stock(pages, replay)
    refresh = "<script>fetch('/rows').then(async (reply) => $('table').innerHTML = await reply.text())</script>"
    pages["/rows"] = lambda _: (200, {}, "".join(stock.rows))
    pages["/list"] = lambda _: LIST.replace("ROWS", "".join(stock.rows)) + refresh
    assert [stock.add(item) for item in ("Ash", "Birch", "Cedar", "Elm")][-1] == ("succeeded", False)
    stock.answer = 422, {}, "The mail could not be sent"
    assert stock.add("Fir")[0] == "uncertain"


def test_a_record_that_a_style_hides_proves_nothing(stock):
    stock.store = lambda item: stock.rows.append(f'<tr class="rejected"><td>{item}')
    assert stock.add("Fir") == ("uncertain", True)


def test_the_side_tab_finds_a_record_that_the_html_disguises_and_then_reads_all_proofs(stock):
    assert stock.add("fir@example.com") == ("succeeded", True)
    assert stock.add("Gum") == ("succeeded", True)


def test_an_older_record_that_the_html_disguises_is_not_taken_for_a_lost_write(stock):
    stock.store("fir@example.com")
    assert stock.add("Gum") == ("succeeded", False)
    stock.store = lambda item: None
    assert stock.add("fir@example.com") == ("uncertain", True)


def test_a_refused_write_that_only_the_side_tab_shows_has_not_failed(stock):
    stock.answer = 422, {}, "No"
    assert stock.add("fir@example.com") == ("succeeded", True)


def test_a_list_that_a_script_draws_stays_with_the_side_tab(pages, replay):
    stock = Stock(pages, replay)
    pages["/list"] = lambda _: f"<table></table><script>$('table').innerHTML = {''.join(stock.rows)!r}; list()</script>"
    assert [stock.add(item) for item in ("Ash", "Birch", "Cedar", "Elm")] == [("succeeded", True)] * 4


def test_a_page_from_before_the_last_write_is_no_baseline(stock, monkeypatch):
    monkeypatch.setattr(side_tab, "RECENT_S", 3600)
    listing, store, waiting = stock.pages.routes["/list"], stock.store, []

    def list_late(fields):
        page = listing(fields)
        if waiting and (item := waiting.pop()):
            store(item)
        return page

    stock.pages["/list"], stock.store = list_late, lambda item: waiting.extend([item, None])
    assert stock.add("Fir") == ("succeeded", True)
    stock.store, stock.answer = lambda item: None, (422, {}, "That name is taken")
    assert stock.add("FIR")[0] == "failed"


@pytest.fixture
def long_stock(pages, replay, monkeypatch):
    monkeypatch.setattr(html_proofs, "COMPARED_EVERY_S", 3600)
    monkeypatch.setattr(known_list, "TRUSTED_FOR_S", 3600)
    stock = Stock(pages, replay)
    stock.workflow = ADD.replace("load: /list,", "load: /list, next: any,")
    for item in ("fir@example.com", *(f"Old {letter}" for letter in "abcdef")):
        stock.store(item)

    def listing(fields):
        newest = [f'{row}<th><a href="/items/{number}">Open</a>' for number, row in enumerate(stock.rows)][::-1]
        rows, onward = (newest[5:], "") if fields else (newest[:5], '<a rel="next" href="/list?p=2">Next</a>')
        return f"{LIST.replace('ROWS', ''.join(rows))}<p>{onward} {len(newest)} items"

    pages["/list"] = listing
    assert [stock.add(item) for item in ("Ash", "Birch", "Cedar", "Elm")][-1] == ("succeeded", False)
    return stock


def test_an_older_record_on_a_page_that_the_baseline_skipped_is_not_taken_for_a_refused_write(long_stock):
    long_stock.store, long_stock.answer = lambda item: None, (422, {}, "That name is taken")
    assert long_stock.add("fir@example.com") == ("uncertain", True)


def test_settle_tells_a_new_record_from_one_that_was_edited_on_a_skipped_page(long_stock, cut_off_and_settle):
    assert cut_off_and_settle(long_stock, "Gum") == "succeeded"
    long_stock.rows[1], long_stock.store = "<tr><td>Hazel", lambda item: long_stock.rows.append("<tr><td>Another")
    assert cut_off_and_settle(long_stock, "Hazel") == "uncertain"
