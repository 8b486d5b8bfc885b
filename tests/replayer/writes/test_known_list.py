"""A batch reads only the first page of a long list that states its total, and its verdicts are those of all pages."""

import asyncio
import itertools
import random
from functools import partial

import pytest

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import workflow_file
from wellworn.replayer.direct.jar import MemoryJar
from wellworn.replayer.direct.pages import DirectPages, LeftOpen
from wellworn.replayer.direct.recipe import Recipes
from wellworn.replayer.direct.replay import DirectReplay
from wellworn.replayer.direct.tab import Manners
from wellworn.replayer.session import Settings
from wellworn.replayer.writes import known_list
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.ledger import NoLedger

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
  - load: /list
    one_more: row with "Ann" at "Owner"
    has: {Item: '${item}'}
    next: any
"""
FORM = '<form method="post" action="/save"><label>Item <input name="item"></label><button>Add</button></form>'
MENU = "<table><tr><td>Items<tr><td>People</table>"
PAGE_SIZE = 4


class Stock:
    """A list of three pages, the newest first. `store` and `total` may be replaced between rows."""

    def __init__(self, pages):
        self.pages, self._numbers, self.link = pages, itertools.count(1), "/teams/5/items/{number}/edit"
        self.items = [self.new(f"Old {letter}") for letter in "ihgfedcba"][::-1]
        self.file = workflow_file.loads(ADD.replace("SITE", pages.url))
        self.total = lambda: f"{len(self.items)} items"
        self.left_open = LeftOpen()
        pages["/new"], pages["/list"], pages["/done"] = FORM, self._listing, "Saved"
        pages["/save"] = lambda fields: self.store(fields["item"]) or (303, {"Location": "/done"}, "")

    def new(self, item):
        return {"number": next(self._numbers), "name": item}

    def store(self, item):
        self.items.insert(0, self.new(item))

    def store_last(self, item):
        self.items.append(self.new(item))

    def move_to_top(self, item):
        self.items.sort(key=lambda one: one["name"] != item)

    def _listing(self, fields):
        page = int(fields.get("p", 1))
        row = f'<tr><td>Ann<td><a href="{self.link}">{{name}}</a>'
        rows = "".join(row.format(**one) for one in self.items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
        onward = f'<a rel="next" href="/list?p={page + 1}">Next</a>' if page * PAGE_SIZE < len(self.items) else ""
        return f"{MENU}<h1>Stock</h1><table><tr><th>Owner<th>Item{rows}</table><p>{onward} {self.total()}"

    def add(self, item):
        """Runs a row of a batch on HTML. Returns the state of its write, and its baseline."""
        self.pages.requests.clear()
        client = Client(MemoryJar([]), self.pages.url, BrowserSettings(), 0)
        pages = DirectPages(client, client.send, client.send, Manners({}, set(), False), Recipes({}), self.left_open)
        replay = DirectReplay(self.file, {"item": item}, pages, NoLedger(), Settings(patience=0, is_batch_row=True))
        try:
            asyncio.run(replay.run())
        except RunStopped as stop:
            print(stop.message)
        [entry] = replay.session.log.entries
        self.caveat = entry.caveat
        return entry.state, *entry.baseline

    @property
    def further_pages_read(self):
        return sum("p" in fields for _, _, fields in self.pages.requests)


@pytest.fixture
def stock(pages):
    stock = Stock(pages)
    assert (stock.add("Bolt"), stock.further_pages_read) == (("proved", 0), 4)
    return stock


def test_later_rows_read_only_the_first_page(stock):
    for number in range(6):
        assert (stock.add(f"Pin {number}"), stock.further_pages_read) == (("proved", 0), 0)


def test_the_records_of_others_on_the_first_page_cost_nothing(stock):
    stock.store("Washer")
    assert (stock.add("Pin"), stock.further_pages_read) == (("proved", 0), 0)


@pytest.mark.parametrize("twin", ["Old h", "OLD H", "Bolt", "Pin 0", "Pin 4"])
def test_an_identical_record_on_any_page_is_counted(stock, twin):
    for number in range(5):
        stock.add(f"Pin {number}")
    assert stock.add(twin) == ("proved", 1)


def test_an_old_record_that_the_site_moves_to_the_top_is_no_proof(stock):
    stock.store = stock.move_to_top
    assert stock.add("Old h") == ("sent", 1)


def test_a_record_that_a_colleague_adds_to_a_further_page_is_no_proof(stock):
    stock.store_last("Pin")
    stock.store = lambda item: None
    stock.left_open.last_load.forget()  # or the baseline is the page of the last proof
    assert stock.add("Pin") == ("sent", 1)


def test_an_old_record_that_a_colleague_edits_on_a_further_page_is_no_proof(stock):
    stock.items[-1]["name"] = "Pin"
    stock.store = lambda item: None
    assert stock.add("Pin") == ("sent", 0)
    assert "may be an older one" in stock.caveat  # which keeps `settle` from taking it
    assert stock.add("Pin") == ("sent", 1)


@pytest.mark.parametrize("moves_up", [False, True])
def test_nor_is_it_one_while_the_list_grows_by_another_record(stock, moves_up):
    def lose_the_write(item):
        stock.store_last("Washer")
        if moves_up:
            stock.move_to_top(item)

    stock.items[-1]["name"], stock.store = "Pin", lose_the_write
    assert stock.add("Pin") == ("sent", 0)


def test_nor_is_a_colleagues_record_that_a_removal_hid_from_the_total(stock):
    stock.items[-1], stock.store = stock.new("Pin"), lambda item: stock.store_last("Washer")
    assert stock.add("Pin") == ("sent", 0)


@pytest.mark.parametrize(
    ("link", "further_pages"),
    [("item.php?id={number}&page=1", 0), ("#/items/{number}", 0), ("/items/{name}", 4), ("/teams/5", 4), ("#", 4)],
)
def test_pages_are_skipped_only_if_each_record_has_a_number_of_its_own(pages, link, further_pages):
    stock = Stock(pages)
    stock.link = link
    assert [stock.add(item) for item in ("Bolt", "Pin")] == [("proved", 0)] * 2
    assert stock.further_pages_read == further_pages


def test_a_list_in_another_order_is_read_whole(stock):
    stock.store_last("Washer")
    assert [(stock.add(item), stock.further_pages_read > 0) for item in ("Nut", "Pin")] == [(("proved", 0), True)] * 2


def test_a_record_that_an_outdated_total_hides_is_no_proof(stock):
    stock.store_last("Pin")
    stock.store, stock.total = lambda item: None, lambda: "10 items"
    assert stock.add("Pin") == ("sent", 0)


def test_a_colleagues_removal_leaves_no_doubt(stock):
    stock.store = lambda item: stock.items.pop() and Stock.store(stock, item)
    assert stock.add("Pin") == ("proved", 0)


def test_a_refused_write_that_is_stored_while_a_colleague_deletes_has_not_failed(stock):
    def store_and_refuse(fields):
        del stock.items[-1]
        stock.store(fields["item"])
        return 422, {}, "The mail could not be sent"

    stock.pages["/save"] = store_and_refuse
    assert stock.add("Pin") == ("proved", 0)


def test_a_second_copy_on_a_further_page_is_noticed(stock):
    stock.store = lambda item: Stock.store(stock, item) or stock.store_last(item)
    assert stock.add("Pin") == ("sent", 0)


def test_a_record_that_lands_on_a_further_page_is_found(stock):
    stock.store = stock.store_last
    assert stock.add("Pin") == ("proved", 0)


def test_an_outdated_total_does_not_hide_the_write(stock):
    stock.total = lambda: "10 items"
    assert stock.add("Pin") == ("proved", 0)


@pytest.mark.parametrize("total", ["", "11 items"])
def test_without_a_total_that_follows_the_list_all_pages_are_read(pages, total):
    stock = Stock(pages)
    stock.total = lambda: total
    stock.store("Old j")
    stock.store("Old k")
    stock.store = lambda item: None
    for item in ("Bolt", "Nut", "Pin"):
        assert (stock.add(item), stock.further_pages_read) == (("sent", 0), 4)


def test_an_edit_on_a_further_page_is_seen_once_the_last_whole_reading_is_old(stock, monkeypatch):
    stock.items[-1]["name"] = "Pin"
    monkeypatch.setattr(known_list, "TRUSTED_FOR_S", 0)
    assert stock.add("Pin") == ("proved", 1)


def test_a_browser_reads_only_the_first_page_too(pages, replay):
    stock = Stock(pages)
    for item in ("Bolt", "Pin"):
        pages.requests.clear()
        assert replay(stock.file, {"item": item}, is_batch_row=True).status == "succeeded"
    assert stock.further_pages_read == 0
    stock.store = stock.move_to_top
    assert replay(stock.file, {"item": "Old h"}, is_batch_row=True).status == "uncertain"


def test_rows_in_the_browser_still_match_their_prediction(pages, replay):
    stock = Stock(pages)
    results = [replay(stock.file, {"item": f"Pin {n}"}, is_batch_row=True, direct=True) for n in range(2)]
    pages.requests.clear()
    results.append(replay(stock.file, {"item": "Pin 2"}, is_batch_row=True, direct=True))
    assert stock.further_pages_read == 2  # for the baseline, and none for the proof
    results.append(replay(stock.file, {"item": "Pin 3"}, is_batch_row=True, direct=True))
    assert [(one.status, one.way) for one in results] == [("succeeded", "browser")] * 3 + [("succeeded", "direct")]


def meddle(stock, chance, name):
    """A colleague adds, renames, removes or moves a record."""
    old = stock.items.pop(chance.randrange(len(stock.items)))
    left = chance.choice([[old, stock.new(name)], [old | {"name": name}], [], [old], [stock.new(name)]])
    for record in left:
        stock.items.insert(chance.choice([0, len(stock.items), len(stock.items)]), record)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_colleagues_do_a_lost_write_is_never_proved(stock, seed):
    chance, short_baselines = random.Random(seed), 0
    for number in range(12):
        stock.items = sorted(stock.items, key=lambda one: -one["number"])[:12]
        stock.store = partial(Stock.store, stock)
        assert stock.add(f"Nut {number}")[0] == "proved"
        for _ in range(chance.randint(1, 2)):
            meddle(stock, chance, f"Pin {number}")
        stock.store = lambda item: meddle(stock, chance, "Washer")
        stock.left_open.last_load.forget()
        assert stock.add(f"Pin {number}")[0] == "sent"
        short_baselines += stock.left_open.last_load.lists.short_baseline is not None
    assert short_baselines
