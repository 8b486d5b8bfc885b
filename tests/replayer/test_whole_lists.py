"""A read returns its whole list or stops, and a list that did not load proves nothing."""

import pytest

from tests.support.ordersite import as_json
from wellworn.core.workflow.workflow_file import loads
from wellworn.fixtures.demonstrations import type_into

USERS = [f"User {number}" for number in range(1, 9)]
HEADER = "<thead><tr><th>Name<th>Active</thead>"
PAGED = """<h1>Users</h1><table><thead><tr><th>Name<th>Active</thead><tbody></tbody></table><div></div>
<script>
const users = Array.from({length: 8}, (_, at) => `User ${at + 1}`);
function show(from, to, controls) {
  $("tbody").innerHTML = users.slice(from, to).map((name) => `<tr><td>${name}<td>yes`).join("");
  $("div").innerHTML = controls;
}
const button = (name, call, isOn = true) => `<button onclick="${call}" ${isOn ? "" : "disabled"}>${name}</button>`;
const numbered = (at) => show(at * 3, at * 3 + 3, [0, 1, 2].map((n) => button(n + 1, `numbered(${n})`)).join(" "));
const growing = (to) => show(0, to, to < 8 ? button("Load more", `growing(${to + 3})`) : "");
const counted = (at, name = "›") =>
  show(at, at + 3, `<span>${at + 1}–${Math.min(8, at + 3)} sur 8</span>` + button(name, `counted(${at + 3})`, at < 5));
</script>"""


def reading(pages, more=""):
    text = f"""wellworn: 3
name: users
task: List the users
site: {pages.url}
outputs: [users]
steps:
  - {{read: row, in: table, columns: [Name, Active], as: users, empty: heading "Users"{more}}}
"""
    return loads(text)


def names(result):
    return [user["Name"] for user in result.outputs["users"]]


@pytest.mark.parametrize("pager", ["numbered(0)", "growing(3)", "counted(0)"])
def test_a_list_that_has_grown_a_pager_of_buttons_is_read_to_its_end(pager, pages, replay):
    pages["/"] = f"{PAGED}<script>{pager}</script>"
    assert names(replay(reading(pages))) == USERS


def test_a_pager_that_ends_before_the_count_does_stops_the_read(pages, replay):
    named = ', next: button "›"'
    pages["/"] = f"{PAGED}<script>counted(0)</script>"
    assert names(replay(reading(pages, named))) == USERS
    pages["/"] = f"{PAGED.replace('at < 5', 'at < 3')}<script>counted(0)</script>"
    assert "4–6 sur 8" in replay(reading(pages, named)).reason


def test_a_list_that_has_grown_a_pager_of_links_is_read_to_its_end(pages, replay):
    def listing(query):
        start = 3 * (int(query.get("page", 1)) - 1)
        rows = "".join(f"<tr><td>{name}<td>yes" for name in USERS[start : start + 3])
        links = " ".join(f'<a href="/?page={number}">{number}</a>' for number in (1, 2, 3))
        return f"<h1>Users</h1><table>{HEADER}{rows}</table><p>{links}</p>"

    pages["/"] = listing
    assert names(replay(reading(pages))) == USERS


@pytest.mark.parametrize("pager", ['counted(0, "Suivant")', 'show(0, 3, button("Next", "slow(0)"))'])
def test_a_list_that_may_go_on_stops_the_read_unless_its_first_page_is_enough(pager, pages, replay):
    pages["/"] = f"{PAGED}<script>{pager}</script>"
    assert (replay(reading(pages)).status, [path for _, path, _ in pages.requests if path == "/slow"]) == ("failed", [])
    assert names(replay(reading(pages, ", pages: first"))) == USERS[:3]


def test_icons_and_ticks_have_values_and_where_keeps_some_rows(pages, replay):
    signs = [
        '<img src="/icon-yes.svg">',
        '<input type="checkbox" checked>',
        '<i title="Locked"></i>',
        '<i class="ok"></i>',
        "",
    ]
    rows = "".join(f"<tr><td>{name}<td>{sign}" for name, sign in zip(USERS, signs, strict=False))
    pages["/"] = f'<style>.ok::before {{content: "x"}}</style><table>{HEADER}{rows}</table>'
    shown = [user["Active"] for user in replay(reading(pages)).outputs["users"]]
    assert shown == ["icon-yes", "checked", "Locked", "ok", ""]
    assert names(replay(reading(pages, ", where: {Active: checked}"))) == ["User 2"]


@pytest.mark.parametrize(
    ("page", "is_empty"),
    [
        (f"<h1>Users</h1><table>{HEADER}</table>", True),
        ("<h1>Users</h1><p>Nobody yet.</p>", True),
        ("<h1>Maintenance</h1>", False),
        ("<h1>Users</h1><article><b>User 1</b><i>yes</i></article>", False),
        (f"<h1>Users</h1><table>{HEADER}</table><script>fetch('/missing')</script>", False),
    ],
)
def test_an_empty_list_is_a_result_only_on_its_own_page(page, is_empty, pages, replay):
    pages["/"] = page
    result = replay(reading(pages), patience=0.3)
    assert (result.status, result.outputs) == (("succeeded", {"users": []}) if is_empty else ("failed", {}))


def removing(pages):
    text = f"""wellworn: 3
name: remove
task: Remove Anvil
site: {pages.url}
steps:
  - {{click: button "Remove", irreversible: removes it, sends: POST /remove}}
final: [{{load: /, none: listitem with "Anvil"}}]
"""
    return loads(text)


@pytest.mark.parametrize(("status", "is_elsewhere"), [(403, False), (404, False), (500, True), (200, False)])
def test_a_record_is_gone_only_if_its_list_was_answered(status, is_elsewhere, pages, replay):
    address, shared = pages.other_site * is_elsewhere + "/items", {"Access-Control-Allow-Origin": "*"}
    pages["/"] = f"""<ul></ul><button onclick="fetch('/remove', {{method: 'POST'}})">Remove</button><script>
    fetch("/always-missing");
    fetch("{address}").then((reply) => reply.json()).then((items) => $("ul").innerHTML = items.map((one) => `<li>${{one}}`))
    </script>"""
    pages["/items"] = lambda _: as_json(["Anvil"], **shared)
    pages["/remove"] = lambda _: pages.routes.update({"/items": as_json([], status, **shared)}) or ""
    assert replay(removing(pages), brief=status != 200).status == ("succeeded" if status == 200 else "uncertain")


def test_a_backend_that_answers_200_with_an_error_does_not_show_that_a_record_is_gone(pages, replay):
    pages["/"] = """<button onclick="fetch('/remove', {method: 'POST'})">Remove</button>"""
    pages["/items"] = as_json([{"name": "Anvil"}])
    pages["/remove"] = lambda _: pages.routes.update({"/items": as_json({"error": "busy"})}) or ""
    text = removing(pages).text.replace(
        'load: /, none: listitem with "Anvil"', "backend: {get: /items, none: {name: Anvil}}"
    )
    assert replay(loads(text), brief=True).status == "uncertain"


def test_a_list_in_local_storage_does_not_show_that_a_record_is_gone(pages, replay):
    pages[
        "/"
    ] = """<ul></ul><button onclick="localStorage.items = ''; fetch('/remove', {method: 'POST'})">Remove</button>
    <script>$("ul").innerHTML = localStorage.items ??= "<li>Anvil"</script>"""
    assert replay(removing(pages), brief=True).status == "uncertain"


class Mails:
    def __init__(self, pages):
        self.pages, self.status = pages, "Sent"
        pages["/"] = (
            '<form method="post" action="/send"><label>Subject <input name="subject"></label><button>Send</button></form>'
        )
        pages["/send"], self.notice = self.send, ""

    def send(self, fields):
        subjects = [mail["subject"] for mail in self.pages.records]
        self.notice = "You wrote that before." if fields["subject"] in subjects else "The mail has gone out."
        if fields["subject"] not in subjects:
            self.pages.store(fields | {"status": self.status})
        number = [*subjects, fields["subject"]].index(fields["subject"])
        self.pages[f"/mails/{number + 100}"] = lambda _: self.show(self.pages.records[number])
        return 303, {"Location": f"/mails/{number + 100}"}, ""

    def show(self, mail):
        notice, self.notice = self.notice, ""
        return f"<p role=status>{notice}</p><h1>{mail['subject']}</h1><dl><dt>Status<dd>{mail['status']}</dl>"


def test_a_created_page_proves_neither_a_draft_nor_an_older_record(pages, teach, replay):
    async def perform(page):
        await type_into(page.get_by_label("Subject"), "First letter")
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    mails = Mails(pages)
    file = teach(pages.url, perform, {"subject": "First letter"})
    assert replay(file, {"subject": "Second letter"}).status == "succeeded"
    for _ in ("the run", "its settling"):
        assert replay(file, {"subject": "Second letter"}, key="again", brief=True).status == "uncertain"
    mails.status = "Draft"
    assert replay(file, {"subject": "Third letter"}, brief=True).status == "uncertain"


@pytest.mark.parametrize(
    ("inside", "status"), [("<p>Nothing found</p>", "succeeded"), ("<p><b>Anvil</b><i>Ada</i></p>", "failed")]
)
def test_one_card_of_a_new_design_is_no_message_of_an_empty_list(inside, status, pages, replay):
    pages["/"] = f'<div id="board">{inside}</div>'
    text = reading(pages).text.partition("  - {")[0]
    step = """  - {read: article, in: 'css "#board"', fields: {title: heading, owner: link}, as: users}"""
    assert replay(loads(text + step)).status == status
