"""A batch counts its list in the HTML alone once that has agreed with the side tab, and its verdicts stay the same."""

import pytest

from wellworn.core.workflow import workflow_file
from wellworn.engine.running import html_proofs
from wellworn.replayer.writes import known_list, side_tab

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
        result = self._replay(file, {"item": item}, is_batch_row=True)
        return result.status, any(path == "/records" for _, path, _ in self.pages.requests)


@pytest.fixture
def stock(pages, replay, monkeypatch):
    monkeypatch.setattr(html_proofs, "COMPARED_EVERY_S", 3600)
    stock = Stock(pages, replay)
    assert [stock.add(item) for item in ("Ash", "Birch", "Cedar")] == [("succeeded", True)] * 3
    assert stock.add("Elm") == ("succeeded", False)
    return stock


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


def test_an_older_record_on_a_page_that_the_baseline_skipped_is_not_taken_for_a_refused_write(
    pages, replay, monkeypatch
):
    monkeypatch.setattr(html_proofs, "COMPARED_EVERY_S", 3600)
    monkeypatch.setattr(known_list, "TRUSTED_FOR_S", 3600)
    stock = Stock(pages, replay)
    stock.workflow = ADD.replace("load: /list,", "load: /list, next: any,")
    for item in ("fir@example.com", *(f"Old {letter}" for letter in "abcdef")):
        stock.store(item)

    def listing(fields):
        newest = stock.rows[::-1]
        rows, onward = (newest[5:], "") if fields else (newest[:5], '<a rel="next" href="/list?p=2">Next</a>')
        return f"{LIST.replace('ROWS', ''.join(rows))}<p>{onward} {len(newest)} items"

    pages["/list"] = listing
    assert [stock.add(item) for item in ("Ash", "Birch", "Cedar", "Elm")][-1] == ("succeeded", False)
    stock.store, stock.answer = lambda item: None, (422, {}, "That name is taken")
    assert stock.add("fir@example.com") == ("uncertain", True)
