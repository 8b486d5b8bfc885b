"""A run that stops at a change looks for another way through its recording, with no model."""

from pathlib import Path

import pytest

from tests.support.stocksite import NEW, SHOWN, Stock, set_price
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching.compiling import compile_to_file

pytestmark = pytest.mark.usefixtures("no_timers")


class Moving(Stock):
    """The list is behind a link, which the compiler replaces by its address."""

    def __init__(self, pages):
        super().__init__(pages)
        self.move_to("/stock")

    def move_to(self, address):
        self.pages.routes.pop("/stock", None)
        self.address, self.pages[address], self.pages["/"] = address, self.listing, f'<a href="{address}">Stock</a>'

    def save(self, fields):
        self.pages.store(fields)
        return 303, {"Location": f"/item?id={fields['id']}"}, ""


async def from_the_start(page):
    async with page.expect_navigation():
        await page.get_by_role("link", name="Stock").click()
    await set_price(page)


@pytest.fixture
def taught(pages, stored_trace):
    stock = Moving(pages)
    path = Path(compile_to_file(stored_trace(pages.url, from_the_start, SHOWN))[0].path)
    print(path.read_text())
    assert workflow_file.load(path).workflow.steps[0].open == "/stock"
    return stock, path


def test_a_moved_page_is_found_by_the_recorded_link_and_no_other_record_is_opened(pages, taught, replay):
    stock, path = taught
    original, since = path.read_text(), len(pages.requests)
    stock.move_to("/inventory")
    first = replay(path, NEW, repairs=True)
    assert (first.status, first.needs_approval, first.repair) == ("succeeded", [], first.candidate)
    assert (stock.sent(since), stock.opened(since), path.read_text()) == (["/save"], {"14"}, original)

    since = len(pages.requests)
    second = replay(path, {"item": "Anvil", "price": "7"}, repairs=True)
    assert (second.status, second.handed_over, second.repair) == ("succeeded", None, first.candidate)
    assert "/stock" not in [address for _, address, _ in pages.requests[since:]]
    assert pages.records[1:] == [{"id": "14", "price": "640"}, {"id": "11", "price": "7"}]


def test_a_search_loosens_no_guard_and_is_not_repeated_at_once(pages, taught, replay):
    stock, path = taught
    stock.fields = lambda number: '<label>Price <input name="cost"></label>'
    counts = []
    for _ in range(2):
        since = len(pages.requests)
        result = replay(path, NEW, repairs=True)
        assert (result.status, result.candidate, stock.sent(since)) == ("failed", None, [])
        counts.append([address for _, address, _ in pages.requests[since:]].count("/stock"))
    assert counts[0] > counts[1]
