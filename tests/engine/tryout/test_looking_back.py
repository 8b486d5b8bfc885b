"""A recording may end on a notice. The try-out then finds the result on the pages that led to the write."""

import gzip

import pytest

from tests.support.ordersite import as_json
from wellworn.fixtures.demonstrations import type_into

NAMES = [f"{first} {last}" for first in ("Ann", "Ben", "Ida") for last in ("Frost", "Holt", "Marsh")]
SAVED = '<p role="status">Done.</p>'


def table(rows):
    return f"<table><thead><tr><th>Name<th>State</thead>{''.join(rows)}</table>"


async def follow(page, link):
    async with page.expect_navigation():
        await link.click()


class Members:
    """The list shows three members. Its search is a POST, and comes back with an empty field."""

    def __init__(self, pages):
        self.pages = pages
        pages["/"], pages["/lock"], pages["/done"] = self.listing, self.lock, SAVED

    def row(self, name):
        if {"name": name} in self.pages.records:
            return f"<tr><td>{name}<td>Locked"
        button = f'<form method="post" action="/lock"><button name="name" value="{name}">Bar</button></form>'
        return f"<tr><td>{name}<td>Open {button}"

    def listing(self, fields):
        names = [name for name in NAMES if fields.get("who", "") in name][:3]
        return f'<h1>Members</h1><form method="post"><label>Who <input name="who"></label></form>{table(map(self.row, names))}'

    def lock(self, fields):
        self.pages.store(fields)
        return 303, {"Location": "/done"}, ""

    async def perform(self, page):
        await type_into(page.get_by_label("Who"), "Ida Holt")
        async with page.expect_navigation():
            await page.keyboard.press("Enter")
        await follow(page, page.get_by_role("button", name="Bar"))


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_record_that_only_a_search_shows_is_searched_for_again(pages, stored_trace, try_out, replay):
    written = try_out(stored_trace(pages.url, Members(pages).perform, {"name": "Ida Holt"}))
    assert (written.readiness.problem, pages.records) == (None, [{"name": "Ida Holt"}])
    assert replay(written.file, {"name": "Ben Marsh"}).status == "succeeded"
    pages.forgets = True
    assert replay(written.file, {"name": "Ida Frost"}, brief=True).status == "uncertain"
    assert pages.records == [{"name": "Ida Holt"}, {"name": "Ben Marsh"}]


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_new_record_is_found_on_a_later_page_whose_other_records_stay_out_of_the_trace(
    pages, stored_trace, try_out, replay
):
    def listing(query):
        names = [*NAMES[:6], "Xavier Unseen", *(one["name"] for one in pages.records)]
        number = int(query.get("page", 1))
        rows = (f"<tr><td>{name}<td>Open" for name in names[3 * number - 3 : 3 * number])
        onward = f'<a href="/?page={number + 1}">Next</a>' * (3 * number < len(names))
        return f'<h1>Members</h1><a href="/new">New</a>{table(rows)}{onward}'

    async def perform(page):
        await follow(page, page.get_by_role("link", name="New"))
        await type_into(page.get_by_label("Name"), "Zoe Quill")
        await follow(page, page.get_by_role("button"))

    pages["/"], pages["/add"] = listing, lambda fields: pages.store(fields) or (303, {"Location": "/"}, "")
    pages["/new"] = (
        '<form method="post" action="/add"><label>Name <input name="name"></label><button>Add</button></form>'
    )
    trace = stored_trace(pages.url, perform, {"name": "Zoe Quill"})
    written = try_out(trace)
    assert (written.readiness.problem, b"Xavier" in gzip.decompress(trace.read_bytes())) == (None, False)
    assert replay(written.file, {"name": "Sam Pike"}).status == "succeeded"
    pages.forgets = True
    assert replay(written.file, {"name": "Una Reed"}, brief=True).status == "uncertain"
    assert pages.records == [{"name": "Zoe Quill"}, {"name": "Sam Pike"}]


def test_a_new_record_beyond_the_replys_page_is_proved_by_the_names_of_the_lists_fields(
    pages, stored_trace, try_out, replay
):
    pages["/"] = """<ul></ul><label>Name <input></label><button>Add</button><script>
    const show = async () => $("ul").innerHTML = (await (await fetch("/api/members")).json()).items.map((one) => `<li>${one.name}`).join("");
    $("button").onclick = () => fetch("/records", {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify({name: $("input").value})}).then(show);
    show()</script>"""

    def members(query):
        every = [
            {"id": at, "name": name} for at, name in enumerate([*NAMES, *(one["name"] for one in pages.records)], 11)
        ]
        number = int(query.get("page", 1))
        return as_json({"items": every[5 * number - 5 : 5 * number], "meta": {"total": len(every), "page": number}})

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Zoe Quill")
        async with page.expect_response("**/members"):
            await page.get_by_role("button").click()

    pages["/api/members"] = members
    written = try_out(stored_trace(pages.url, perform, {"name": "Zoe Quill"}))
    assert (written.readiness.problem, replay(written.file, {"name": "Sam Pike"}).proof) == (None, "backend")
    pages.forgets = True
    assert replay(written.file, {"name": "Sam Pike"}, brief=True).status == "uncertain"
