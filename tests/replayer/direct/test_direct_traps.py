"""Pages on which a run with no browser could easily store or prove something else than the browser would."""

import html
from dataclasses import replace

import pytest

from tests.replayer.direct.test_direct import APPROVE, FORM, ON_SUBMIT, ORDER, Orders
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.replayer import pace
from wellworn.replayer.direct import scripts
from wellworn.replayer.session import Settings


@pytest.fixture
def orders(pages, replay, tmp_path):
    pace.pace_of.cache_clear()
    return Orders(pages, replay, tmp_path)


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_kind_that_was_once_shown_is_not_taken_for_hidden(orders, pages, replay):
    """A search whose result list has `hidden` while it is empty. The workflow adds only what is not found."""

    def search(fields):
        found = [one for one in pages.records if one["item"] == fields["q"]]
        items = "".join(f"<li>{html.escape(one['item'])}" for one in found)
        return f'<h1>Known</h1><ul class="results" {"" if found else "hidden"}>{items}</ul>'

    pages["/known"] = search
    head, _, steps = ORDER.replace("SITE", pages.url).partition("steps:\n")
    inner = "".join(
        f"    {line}\n" for line in steps.replace("final:\n  - load", "    proof:\n    - load").splitlines()
    )
    inner = inner.replace("    one_more", "      one_more").replace("    has:", "      has:")
    branch = (
        '  - open: /known?q=${item}\n  - if: listitem with "${item}"\n    before: {shows: heading "Known"}\n    else:\n'
    )
    file = workflow_file.loads(f"{head}steps:\n{branch}{inner}")
    seen = []
    for number in (1, 1, 2, 3, 4, 2):
        result = replay(file, {"item": f"Bolt {number}", "count": "5", "size": "Small"}, direct=True)
        seen.append((number, result.way, result.status))
    assert [one["item"] for one in pages.records] == [f"Bolt {n}" for n in (1, 2, 3, 4)], seen


@pytest.mark.parametrize(
    "onward", ["<script>location.replace('URL')</script>", '<meta http-equiv="refresh" content="0; url=URL">']
)
def test_a_notice_is_no_proof_where_the_reply_leads_on_by_itself(pages, replay, onward):
    flash = []

    def claim(fields):
        notice = f"<p>{flash.pop()}</p>" if flash else ""
        state = "Approved" if {"code": fields["code"]} in pages.records else "Open"
        return f"""{notice}<b>{state}</b><form method="post" action="/approve">
        <input type="hidden" name="code" value="{fields["code"]}"><button>Approve</button></form>"""

    def approve(fields):
        pages.store(fields)
        flash.append("Approved")
        return onward.replace("URL", f"/claim?code={fields['code']}")

    pages["/claim"], pages["/approve"] = claim, approve
    file = workflow_file.loads(APPROVE.replace("SITE", pages.url))
    for number in range(3):
        replay(file, {"code": f"C{number}"}, direct=True)
    pages.forgets = True
    browser, direct = (
        replay(file, {"code": code}, direct=way, brief=True) for code, way in (("C5", False), ("C6", True))
    )
    assert (browser.status, direct.status, direct.way) == ("uncertain", "uncertain", "direct")


def test_a_write_that_is_not_confirmed_is_not_sent(orders, pages, engine, wait_for):
    orders.earn()
    values = {"item": "Bolt 999", "count": "5", "size": "Small"}
    job = prepare(workflow_file.load(orders.path), values, settings=Settings(direct=True, patience=1))
    result = wait_for(engine.run(replace(job, may_write=lambda step: False)))
    assert len(pages.records) == 4, (result.way, result.status)


def test_a_new_script_is_not_earned_by_a_browser_that_runs_the_old_one(orders, pages, monkeypatch):
    monkeypatch.setattr(scripts, "LONGEST_FRESH_S", 0)  # in place of waiting a minute
    headers = {"Content-Type": "text/javascript", "Cache-Control": "max-age=3600"}
    pages["/form.js"] = lambda _: (200, headers, orders.script)
    orders.earn()
    orders.script = ON_SUBMIT % "f.extra.value = 'rush'"
    ways = [orders.order().way for _ in range(4)]
    assert "direct" not in ways, (ways, [one["extra"] for one in pages.records])


def test_a_script_that_asks_about_a_value_in_its_path_keeps_it_in_the_browser(orders, pages):
    orders.script = """const f = document.forms[0];
    f.addEventListener('submit', () => {
      const x = new XMLHttpRequest(); x.open('GET', '/vip/' + encodeURIComponent($('[name=item]').value), false); x.send();
      if (x.status == 200) $('[name=extra]').value = 'vip'; });"""
    pages["/vip/Bolt%20777"] = "yes"
    for _ in range(3):
        orders.order()
    result = orders.order("Bolt 777")
    assert pages.records[-1]["extra"] == "vip", result.way


@pytest.mark.parametrize("policy", ["no-referrer", "strict-origin"])
def test_a_referrer_policy_does_not_bar_it(orders, policy):
    orders.form = f'<meta name="referrer" content="{policy}">' + FORM
    orders.earn()


class Latin(str):
    def encode(self):
        return str.encode(self, "cp1252")


def test_a_page_with_no_charset_sends_its_hidden_field_as_the_browser_would(orders, pages):
    city, new = ["Bonn"], pages.routes["/new"]
    pages["/new"] = lambda fields: (
        200,
        {"Content-Type": "text/html"},
        Latin(new(fields).replace('name="extra" value=""', f'name="extra" value="{city[0]}"')),
    )
    raw, handler = [], pages._server.RequestHandlerClass
    read = handler._body

    def body(self):
        if self.command == "POST":
            raw.append(self.rfile.peek(4000).partition(b"extra=")[2].partition(b"&")[0])
        return read(self)

    handler._body = body
    orders.earn()
    city[0] = "Köln"
    orders.order(direct=False)
    result = orders.order()
    assert raw[-1] == raw[-2] != b"", result.way


def test_a_button_that_a_style_hides_for_one_record_is_not_pressed(orders, pages):
    page = '<style>.locked button {display: none}</style><div class="%s">' + FORM + "</div>"
    orders.form = page % "open"
    orders.earn()
    orders.form = page % "locked"
    assert orders.order(direct=False, patience=0.3).status == "failed"
    result = orders.order(patience=0.3)
    assert len(pages.records) == 4, (result.way, result.status)


REMOVE = """
wellworn: 2
name: remove
task: Remove ${code}
site: SITE
parameters: {code: {type: string}}
steps:
  - open: /claim?code=${code}
  - click: button "Remove"
    irreversible: remove
    sends: {request: POST /remove, fields: {code: '${code}'}}
final:
  - load: /list
    none: row with "${code}" at "Code"
"""


def test_a_waiting_page_does_not_prove_a_removal(pages, replay):
    codes, waits = [f"C{n}" for n in range(8)], []

    def listing(_):
        if waits and "passed" not in pages.cookies:
            return "One moment<script>document.cookie = 'passed=1; max-age=2'; location.reload()</script>"
        return "<table><tr><th>Code" + "".join(f"<tr><td>{code}" for code in codes) + "</table>"

    def remove(fields):
        waits.append(1) if pages.forgets else codes.remove(fields["code"])
        return 303, {"Location": "/done"}, ""

    pages["/claim"] = lambda f: (
        f'<form method="post" action="/remove"><input type="hidden" name="code" value="{f["code"]}"><button>Remove</button></form>'
    )
    pages["/list"], pages["/remove"], pages["/done"] = listing, remove, "Done"
    file = workflow_file.loads(REMOVE.replace("SITE", pages.url))
    for number in range(3):
        replay(file, {"code": f"C{number}"}, direct=True)
    pages.forgets = True
    direct = replay(file, {"code": "C5"}, direct=True, brief=True)
    waits.clear()
    browser = replay(file, {"code": "C6"}, brief=True)
    assert (browser.status, direct.status, direct.way) == ("uncertain", "uncertain", "direct")


def test_two_checked_radios_are_sent_as_one(orders, pages):
    radios = (
        '<input type="radio" name="pay" value="cash" checked><input type="radio" name="pay" value="card" %s><button>'
    )
    orders.form = FORM.replace("<button>", radios % "")
    raw, handler = [], pages._server.RequestHandlerClass
    read = handler._body

    def body(self):
        if self.command == "POST":
            raw.append(self.rfile.peek(4000).partition(b"size=s")[2])
        return read(self)

    handler._body = body
    orders.earn()
    orders.form = FORM.replace("<button>", radios % "checked")
    result = orders.order()
    assert raw[-1] == b"&pay=card", result.way


def test_a_paged_list_goes_direct(orders, pages):
    """A last page whose Next is disabled by a class."""
    orders.path.write_text(orders.path.read_text() + '    next: link "Next"\n')

    def listing(fields):
        at, records = int(fields.get("p", 0)), pages.records
        rows = "".join(f"<tr><td>{one['item']}<td>{one['count']}" for one in records[at : at + 2])
        state = "" if records[at + 2 :] else "disabled"
        return f'<table><tr><th>Item<th>Count{rows}</table><li class="{state}"><a href="?p={at + 2}">Next</a>'

    pages["/list"] = listing
    orders.earn()


def test_a_short_value_that_is_in_a_scripts_request_by_chance_bars_nothing(orders):
    orders.form = "<script>fetch('/news?page=2')</script>" + FORM
    assert "may send one of the row's values" in orders.order(count="2").why_browser
    orders.earn()


def test_a_form_that_the_browser_takes_from_its_cache_is_predicted_too(orders, pages):
    orders.tokens = type("Lasting", (set,), {"remove": lambda self, token: None})({"t"})
    pages["/new"] = 200, {"Cache-Control": "max-age=600"}, FORM.replace("TOKEN", "t")
    orders.earn()
