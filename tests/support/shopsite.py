"""Small sites for whole jobs, on a PageSite. Each stored record is one write that the site took."""

from html import escape
from urllib.parse import quote

FORM = """<h1>{title}</h1><form method="post" action="{action}">
<label>Name <input name="name" value="{name}"></label> <label>Price <input name="price" value="{price}"></label>
<label>Note <input name="note" value="{note}"></label>
<label><input type="checkbox" name="featured" {ticked}> Featured</label> <button>Save</button></form>"""
SIGN_IN = """<h1>Sign in</h1><form method="post" action="/session"><label>User <input name="user"></label>
<label>Password <input type="password" name="word"></label> <button>Sign in</button></form>"""


class Shop:
    """Products with a search, a form to add one, and a form to change one."""

    def __init__(self, pages):
        self.pages, self.list_fault = pages, None
        self.reset()
        pages["/"], pages["/new"], pages["/edit"] = self._list, self._new, self._edit

    def reset(self):
        self.products = [
            product("Oak table", "120", "Heavy"),
            product("Oak table XL", "180"),
            product("Elm stool", "35"),
        ]

    def named(self, name):
        return [one for one in self.products if one["name"] == name]

    def _list(self, fields):
        sought = fields.get("q", "")
        if sought and self.list_fault:
            return self.list_fault
        rows = "".join(
            f'<tr><td><a href="/edit?id={number}">{escape(one["name"])}</a><td>{one["price"]}<td>{one["note"] or "-"}'
            for number, one in enumerate(self.products, 11)
            if sought.lower() in one["name"].lower()
        )
        return f"""<h1>Products</h1><a href="/new">Add product</a>
        <form><input type="search" name="q" aria-label="Search" value="{escape(sought)}"></form>
        <table><tr><th>Name<th>Price<th>Note</tr>{rows}</table>"""

    def _new(self, fields):
        if "name" not in fields:
            return FORM.format(title="New product", action="/new", name="", price="", note="", ticked="")
        self.products.append({})
        return self._save(self.products[-1], fields)

    def _edit(self, fields):
        one = self.products[int(fields["id"]) - 11]
        if "name" in fields:
            return self._save(one, fields)
        shown = {key: escape(one[key]) for key in ("name", "price", "note")}
        return FORM.format(
            title="Product", action=f"/edit?id={fields['id']}", ticked="checked" * one["featured"], **shown
        )

    def _save(self, one, fields):
        self.pages.store(fields)
        one |= product(fields["name"], fields["price"], fields["note"], featured="featured" in fields)
        return 303, {"Location": f"/?q={quote(one['name'])}"}, ""


def product(name, price, note="", *, featured=False):
    return {"name": name, "price": price, "note": note, "featured": featured}


def with_login(pages, password):
    """Puts every page that the site has so far behind a login."""
    cookie = f"session{pages.url.rpartition(':')[2]}=open"

    def behind(page):
        return lambda fields: (page(fields) if callable(page) else page) if cookie in pages.cookies else SIGN_IN

    def sign_in(fields):
        return (303, {"Location": "/", "Set-Cookie": cookie}, "") if fields["word"] == password else SIGN_IN

    pages.routes = {path: behind(page) for path, page in pages.routes.items()} | {"/session": sign_in}


def outbox(pages):
    def page(_):
        rows = "".join(f"<tr><td>{escape(one['subject'])}<td>{escape(one['text'])}" for one in pages.records)
        return f"""<h1>Outbox</h1><form method="post" action="/records"><label>Subject <input name="subject"></label>
        <label>Text <input name="text"></label> <button>Send</button></form>
        <table><tr><th>Subject<th>Text</tr>{rows}</table>"""

    pages["/"] = page


async def sign_in(page, password):
    await page.get_by_label("User").fill("ann")
    await page.get_by_label("Password").fill(password)
    await page.get_by_role("button", name="Sign in").click()
    await page.get_by_label("User").wait_for(state="detached")


async def search(page, name):
    await page.get_by_label("Search").fill(name)
    await page.get_by_label("Search").press("Enter")
    await page.wait_for_url("**/?q=*")


async def save(page, **fields):
    for label, text in fields.items():
        await page.get_by_label(label.title()).fill(text)
    await page.get_by_role("button", name="Save").click()
    await page.get_by_role("heading", name="Products").wait_for()


async def send(page, subject, text):
    await page.get_by_label("Subject").fill(subject)
    await page.get_by_label("Text").fill(text)
    await page.get_by_role("button", name="Send").click()
    await page.get_by_role("cell", name=subject).wait_for()
