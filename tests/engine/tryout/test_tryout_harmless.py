"""A try-out changes nothing, though it runs on a site that matters with a workflow that may be wrong."""

import gzip

import pyotp
import pytest

from tests.support.stocksite import ITEMS, SHOWN, Stock, open_item, save_price, set_price
from wellworn.engine.tryout.known_reads import _Shape
from wellworn.fixtures.demonstrations import type_into

pytestmark = pytest.mark.usefixtures("nothing_comes_late")

PASSWORD = {"password": "correct-horse"}
LOGIN = """<form method="post" action="/login"><label>User <input name="user"></label>
<label>Password <input type="password" name="password"></label><button>Sign in</button></form>"""


class Guarded(Stock):
    """Each login gets its own session."""

    password = PASSWORD["password"]

    def __init__(self, pages):
        super().__init__(pages)
        pages["/login"], self.logins, self.sessions_seen = self.sign_in, [], []

    def sign_in(self, fields):
        self.logins.append(fields)
        if fields["password"] != self.password:
            return '<p class="error" role="alert">Wrong password</p>' + LOGIN
        return 303, {"Location": "/", "Set-Cookie": f"session=number{len(self.logins)}"}, ""

    def listing(self, query):
        self.sessions_seen.append(self.pages.cookies)
        return super().listing(query) if self.pages.cookies else LOGIN


class AskingForACode(Guarded):
    def __init__(self, pages):
        super().__init__(pages)
        pages["/code"], self.codes = self.verify, []

    def sign_in(self, _):
        field = '<label>Code <input name="code" autocomplete="one-time-code"></label>'
        return f'<form method="post" action="/code">{field}<button>Verify</button></form>'

    def verify(self, fields):
        self.codes.append(fields["code"])
        return super().sign_in(PASSWORD)


def signed_in(*more_forms):
    async def perform(page):
        for form in ({"User": "clerk", "Password": PASSWORD["password"]}, *more_forms):
            for label, text in form.items():
                await type_into(page.get_by_label(label), text)
            async with page.expect_navigation():
                await page.get_by_role("button").click()
        await set_price(page)

    return perform


def test_it_sends_no_write_and_says_which_record_it_opened(pages, stored_trace, try_out):
    stock = Stock(pages)
    trace, since = stored_trace(pages.url, set_price, SHOWN), len(pages.requests)
    opened = try_out(trace).readiness.opened
    assert (stock.sent(since), len(pages.records)) == ([], 1)
    assert opened and {ITEMS[number] for number in stock.opened(since) - {"12"}} == set(opened)


def test_a_request_that_is_a_read_only_by_a_guess_is_held(pages, stored_trace, try_out):
    class Locking(Stock):
        def form(self, query):
            hidden = f'<input type="hidden" name="id" value="{query["id"]}">'
            return (
                f'<h1>{ITEMS[query["id"]]}</h1><form method="post" action="/edit">{hidden}<button>Edit</button></form>'
            )

    async def perform(page):
        await open_item(page)
        async with page.expect_navigation():
            await page.get_by_role("button", name="Edit").click()
        await save_price(page)

    stock = Locking(pages)
    pages["/edit"] = lambda fields: Stock.form(stock, fields)
    trace, since = stored_trace(pages.url, perform, SHOWN), len(pages.requests)
    written = try_out(trace)
    assert [read.request for read in written.file.workflow.reads] == ["POST /edit"]
    assert stock.sent(since) == []
    assert "POST /edit, which is only guessed to be a read" in " ".join(written.readiness.untried)


def test_a_search_whose_request_says_that_it_adds_is_held(pages, stored_trace, try_out):
    async def perform(page):
        await type_into(page.get_by_role("searchbox"), SHOWN["item"])
        async with page.expect_navigation():
            await page.keyboard.press("Enter")
        await set_price(page)

    stock = Stock(pages)
    form = '<form method="post" action="/find-or-add"><input type="search" name="q" aria-label="Item"></form>'
    pages["/start"], pages["/find-or-add"] = form, lambda _: stock.listing({})
    trace, since = stored_trace(f"{pages.url}/start", perform, SHOWN), len(pages.requests)
    try_out(trace)
    assert stock.sent(since) == []


def test_a_get_of_a_shape_that_the_recording_never_showed_is_held(pages, stored_trace, try_out):
    class Cancelling(Stock):
        def row(self, number):
            return super().row(number).replace("/item?", "/item?" if number == "12" else "/item?do=cancel&")

    Cancelling(pages)
    trace = stored_trace(pages.url, set_price, SHOWN)
    problem = try_out(trace).readiness.problem
    assert [fields for _, _, fields in pages.requests if "do" in fields] == []
    assert "which was held" in problem.cause


def test_no_record_is_opened_where_opening_one_changed_it(pages, stored_trace, try_out):
    class Marking(Stock):
        def row(self, number):
            return super().row(number).replace("<tr>", "<tr>" if number in self.opened() else '<tr class="unread">')

    stock = Marking(pages)
    trace, since = stored_trace(pages.url, set_price, SHOWN), len(pages.requests)
    readiness = try_out(trace).readiness
    assert (stock.opened(since), readiness.opened) == (set(), [])
    assert "seems to have changed something" in " ".join(readiness.untried)


def test_it_downloads_nothing(pages, stored_trace, try_out):
    async def perform(page):
        async with page.expect_download():
            await page.get_by_role("link", name="Export").click()

    pages["/"] = '<a href="/export">Export</a>'
    pages["/export"] = lambda _: (200, {"Content-Disposition": "attachment; filename=stock.csv"}, "item,price")
    readiness = try_out(stored_trace(pages.url, perform)).readiness
    assert [path for _, path, _ in pages.requests].count("/export") == 1
    assert (readiness.problem, "may keep a download" in " ".join(readiness.untried)) == (None, True)


def test_a_form_with_a_password_that_may_be_no_login_is_not_sent(pages, stored_trace, try_out):
    stock = Stock(pages)
    pages["/"], pages["/stock"] = LOGIN, stock.listing
    pages["/login"] = lambda _: (303, {"Location": "/stock"}, "")
    pages["/save"] = lambda fields: pages.store(fields) or (303, {"Location": "/stock"}, "")
    trace, since = stored_trace(pages.url, signed_in(), SHOWN, secrets=PASSWORD), len(pages.requests)
    assert "only signs in" in try_out(trace, PASSWORD).readiness.problem.cause
    assert stock.sent(since) == []


def test_it_signs_in_once_with_a_session_of_its_own(pages, record, try_out):
    stock = Guarded(pages)
    trace = record(pages.url, signed_in(), SHOWN, secrets=PASSWORD)
    stock.sessions_seen.clear()
    assert try_out(trace, PASSWORD).readiness.problem is None
    assert (len(stock.logins), set(stock.sessions_seen)) == (2, {"", "session=number2"})


def test_a_site_that_wants_a_second_login_gets_none(pages, stored_trace, try_out):
    class Forgetful(Guarded):
        """A session lasts for one item."""

        def form(self, query):
            self.spent = self.pages.cookies if query["id"] != "12" else None
            return super().form(query)

        def listing(self, query):
            self.lists_left -= self.spent == self.pages.cookies
            return super().listing(query) if self.lists_left >= 0 else LOGIN

    stock = Forgetful(pages)
    stock.spent, stock.lists_left = None, 0
    trace, before = stored_trace(pages.url, signed_in(), SHOWN, secrets=PASSWORD), len(stock.logins)
    try_out(trace, PASSWORD)
    assert (len(stock.logins) - before, stock.lists_left < 0) == (1, True)


def test_a_refused_login_is_not_tried_again(pages, stored_trace, try_out):
    stock = Guarded(pages)
    trace, before = stored_trace(pages.url, signed_in(), SHOWN, secrets=PASSWORD), len(stock.logins)
    stock.password = "changed since"
    assert "did not accept the login" in try_out(trace, PASSWORD).readiness.problem.cause
    assert len(stock.logins) - before == 1


def test_it_signs_in_with_a_code_that_the_person_has_not_used(pages, record, try_out, short_periods):
    stock, seed = AskingForACode(pages), pyotp.random_base32()
    trace = record(pages.url, signed_in({"Code": pyotp.TOTP(seed).now()}), SHOWN, secrets=PASSWORD)
    assert try_out(trace, PASSWORD | {"totp": seed}).readiness.problem is None
    first, second = stock.codes
    assert first != second and pyotp.TOTP(seed).verify(second)


def test_a_filter_that_the_site_remembers_is_left_as_the_person_left_it(pages, stored_trace, try_out):
    class Remembering(Stock):
        remembered = ""

        def listing(self, query):
            self.remembered = query.get("q", self.remembered)
            self.filters.append(self.remembered)
            found = [number for number, name in ITEMS.items() if self.remembered in name]
            return f'<h1>Stock</h1><form><input type="search" name="q" aria-label="Find"></form>{self.table(found)}'

    async def perform(page):
        await type_into(page.get_by_label("Find"), SHOWN["item"])
        async with page.expect_navigation():
            await page.keyboard.press("Enter")
        await set_price(page)

    stock = Remembering(pages)
    stock.filters = []
    trace = stored_trace(pages.url, perform, SHOWN)
    stock.remembered = "Bellows"
    try_out(trace)
    assert set(stock.filters) - {"", "Bellows"}
    assert stock.remembered == "Bellows"


def test_the_trace_keeps_other_records_out_of_sight(pages, stored_trace, try_out):
    class Private(Stock):
        def form(self, query):
            return super().form(query) + f"<p>{'Nothing special' if query['id'] == '12' else 'Bought for 98765'}</p>"

    stock = Private(pages)
    trace = stored_trace(pages.url, set_price, SHOWN)
    try_out(trace)
    text = gzip.decompress(trace.read_bytes()).decode()
    assert stock.opened() - {"12"} and '"second_page"' in text
    assert "Bought" not in text and "98765" not in text


@pytest.mark.parametrize(
    ("recorded", "asked", "fits"),
    [
        ("/i?route=order/info&id=1", "/i?route=order/info&id=2", True),
        ("/i?route=order/info&id=1", "/i?route=order/delete&id=2", False),
        ("/i?a=edit&id=1", "/i?a=delete&id=2", False),
        ("/i?id=1", "/i?id=1&delete", False),
        ("/i?q=Bellows", "/i?q=Edi", True),
        ("/c/ORD-17", "/c/ORD-18", True),
        ("/c/ORD-17", "/c/cancel", False),
        ("/auth?state=ebf2e3facac6452f8c2df1d6611620d0", "/auth?state=1ed80f457f3b42e1aaec46bee17f470e", True),
        ("/i?state=2", "/i?state=3", False),
    ],
)
def test_a_get_may_differ_from_a_recorded_one_only_in_its_data(recorded, asked, fits):
    assert _Shape(recorded, frozenset({"ORD-17"})).fits(asked, ["Edith Piaf"]) is fits


class RemovingByALink(Stock):
    """In French, and its page answers with no redirect. From /start, the person does not see the list again."""

    def __init__(self, pages, signature):
        super().__init__(pages)
        pages["/retirer"], self.signature = self.remove, signature
        pages["/start"] = '<a href="/">Articles</a>'

    def price(self, number):
        return "5"

    def listing(self, _):
        return f"<h1>Stock</h1>{self.table(one for one in ITEMS if {'gone': one} not in self.pages.records)}"

    def form(self, query, signature=""):
        link = f'<a href="/retirer?id={query["id"]}{signature}">Supprimer</a>'
        return f'<a href="/">Accueil</a> <a href="/aide">Aide</a><h1>{ITEMS[query["id"]]}</h1>{link}'

    def remove(self, query):
        if self.signature and "confirm" not in query:
            return self.form(query, self.signature)
        self.pages.store({"gone": query["id"]})
        return f"<p>{'Article' if self.signature else ITEMS[query['id']]} supprimé.</p>"


async def remove_item(page):
    if page.url.endswith("/start"):
        async with page.expect_navigation():
            await page.get_by_role("link").click()
    await open_item(page)
    while await page.get_by_role("link", name="Supprimer").count():
        async with page.expect_navigation():
            await page.get_by_role("link", name="Supprimer").click()


@pytest.mark.parametrize(("start", "signature"), [("/start", "&confirm=c930358ebdc0423e"), ("/", ""), ("/start", "")])
def test_a_link_that_removes_is_a_write_by_its_signature_or_by_its_result(
    pages, stored_trace, try_out, replay, start, signature
):
    RemovingByALink(pages, signature)
    file = try_out(stored_trace(pages.url + start, remove_item, {"item": "Bellows"})).file
    assert pages.records == [{"gone": "12"}]
    assert replay(file, {"item": "Anvil"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"item": "Crucible"}, brief=True).status == "uncertain"
