"""A list of items with a form for each, served by a PageSite. A test replaces the part that it is about."""

from wellworn.fixtures.demonstrations import type_into

ITEMS = {"11": "Anvil", "12": "Bellows", "13": "Crucible", "14": "Drill press"}
SHOWN, NEW = {"item": "Bellows", "price": "275"}, {"item": "Drill press", "price": "640"}


class Stock:
    def __init__(self, pages):
        self.pages = pages
        pages["/"], pages["/item"], pages["/save"] = self.listing, self.form, self.save

    def price(self, number):
        return [f"{number}0", *(one["price"] for one in self.pages.records if one["id"] == number)][-1]

    def row(self, number):
        return f'<tr><td><a href="/item?id={number}">{ITEMS[number]}</a></td><td>{self.price(number)}</td></tr>'

    def table(self, numbers):
        return f"<table><thead><tr><th>Item</th><th>Price</th></tr></thead>{''.join(map(self.row, numbers))}</table>"

    def listing(self, _):
        return f"<h1>Stock</h1>{self.table(ITEMS)}"

    def fields(self, number):
        return f'<label>Price <input name="price" value="{self.price(number)}"></label>'

    def form(self, query):
        number = query["id"]
        hidden = f'<input type="hidden" name="id" value="{number}">'
        inside = f"{hidden}{self.fields(number)}<button>Save</button>"
        return f'<h1>{ITEMS[number]}</h1><form method="post" action="/save">{inside}</form>'

    def save(self, fields):
        self.pages.store(fields)
        return 303, {"Location": "/"}, ""

    def sent(self, since=0):
        """The paths of the requests that were no GET."""
        return [path for method, path, _ in self.pages.requests[since:] if method != "GET"]

    def opened(self, since=0):
        return {fields["id"] for _, path, fields in self.pages.requests[since:] if path == "/item"}


class Owned(Stock):
    """The form is behind a button that is named after the item's owner."""

    def form(self, query):
        owner = {"11": "Ada", "12": "Grace", "13": "Edsger", "14": "Barbara"}[query["id"]]
        opener = f"""<button id="owner" onclick="$('form').hidden = false">{owner}</button>"""
        return super().form(query).replace("<form", f"{opener}<form hidden")


async def open_item(page):
    async with page.expect_navigation():
        await page.get_by_role("link", name=SHOWN["item"]).click()


async def save_price(page):
    await type_into(page.get_by_label("Price"), SHOWN["price"])
    async with page.expect_navigation():
        await page.get_by_role("button", name="Save").click()
    await page.wait_for_load_state("networkidle")


async def set_price(page):
    await open_item(page)
    await save_price(page)


async def set_owned_price(page):
    await open_item(page)
    await page.get_by_role("button", name="Grace").click()
    await save_price(page)
