"""Rows that go direct store what the browser would have stored, and any surprise sends a row back to the browser."""

import csv
import html
import itertools
import json

import pytest

from wellworn.core.workflow import workflow_file
from wellworn.engine.running.direct import standing
from wellworn.replayer import pace
from wellworn.replayer.direct.obstacles import obstacles

ORDER = """
wellworn: 2
name: order
task: Order ${count} of ${item} in ${size}
site: SITE
parameters: {item: {type: string}, count: {type: string}, size: {type: string}}
steps:
  - open: /new
  - fill: textbox "Item"
    with: ${item}
  - fill: spinbutton "Count"
    with: ${count}
  - select: combobox "Size"
    with: ${size}
  - click: button "Order"
    irreversible: order
    sends:
      request: POST /save
      fields: {item: '${item}', count: '${count}', size: '${size|id}'}
      free: [token]
final:
  - load: /list
    one_more: row with "${item}" at "Item"
    has: {Count: '${count}'}
"""
FORM = """<form method="post" action="/save"><input type="hidden" name="token" value="TOKEN">
<input type="hidden" name="extra" value=""><label>Item <input name="item" maxlength="30"></label>
<label>Count <input name="count" type="number" max="900"></label>
<label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
<button>Order</button></form><script src="/form.js"></script>"""
ON_SUBMIT = "document.forms[0].addEventListener('submit', ({target: {elements: f}}) => {%s});"


class Orders:
    """A form with a one-time token, and a list. `form` and `script` may be changed between rows."""

    def __init__(self, pages, replay, folder):
        self.pages, self.form, self.script, self.tokens = pages, FORM, "", set()
        self.path = folder / "order.yaml"
        self.path.write_text(ORDER.replace("SITE", pages.url))
        self._replay, self._numbers = replay, itertools.count(100)
        pages["/new"], pages["/save"], pages["/list"] = self._new, self.save, self.listing
        pages["/form.js"] = lambda _: (200, {"Content-Type": "text/javascript"}, self.script)

    def _new(self, _):
        self.tokens.add(token := f"t{next(self._numbers)}")
        return self.form.replace("TOKEN", token)

    def save(self, fields):
        if fields["token"] not in self.tokens:
            return 403, {}, "The form has expired."
        self.tokens.remove(fields["token"])
        self.pages.store({name: text for name, text in fields.items() if name != "token"})
        return 303, {"Location": "/list"}, ""

    def listing(self, _):
        rows = (f"<tr><td>{html.escape(one['item'])}<td>{one['count']}" for one in self.pages.records)
        return f"<h1>Orders</h1><table><tr><th>Item<th>Count{''.join(rows)}</table>"

    def order(self, item=None, count="5", size="Small", **settings):
        values = {"item": item or f"Bolt {next(self._numbers)}", "count": count, "size": size}
        return self._replay(self.path, values, **{"direct": True, **settings})

    def earn(self):
        assert [self.order().way for _ in range(4)] == ["browser"] * 3 + ["direct"]


def keep_standing(home):
    """Returns a function that puts back what has been earned by now, so that several cases need earn it only once."""
    [path] = (home / "direct").iterdir()
    earned = path.read_bytes()
    return lambda: path.write_bytes(earned)


@pytest.fixture(autouse=True)
def _own_pace():
    pace.pace_of.cache_clear()


@pytest.fixture
def orders(pages, replay, tmp_path):
    return Orders(pages, replay, tmp_path)


def test_it_is_earned_by_different_rows_and_then_asks_only_for_what_it_needs(orders, pages):
    assert {orders.order("Bolt 001").way for _ in range(4)} == {"browser"}
    assert [orders.order(f"Bolt 00{number}").way for number in (2, 3, 4)] == ["browser", "browser", "direct"]
    pages.requests.clear()
    result = orders.order("Bolt 005")
    assert (result.status, result.way, result.proof) == ("succeeded", "direct", "fresh page")
    assert pages.records[-1] == {"extra": "", "item": "Bolt 005", "count": "5", "size": "s"}
    assert len(pages.records) == 8
    assert sorted(path for _, path, _ in pages.requests) == ["/form.js", "/list", "/list", "/list", "/new", "/save"]


def test_a_file_of_format_1_goes_direct_too(orders, pages):
    text = orders.path.read_text().replace("wellworn: 2", "wellworn: 1")
    orders.path.write_text(text.replace("      free: [token]\n", ""))
    orders.earn()
    assert len(pages.records) == 4


def test_a_field_that_the_page_computes_keeps_it_in_the_browser(orders, pages, cli):
    orders.script = ON_SUBMIT % "f.extra.value = f.count.value * 3"
    results = [orders.order(count=str(count)) for count in range(4, 8)]
    assert {(result.status, result.way) for result in results} == {("succeeded", "browser")}
    assert [record["extra"] for record in pages.records] == ["12", "15", "18", "21"]
    assert "The page computes the field extra" in results[-1].why_browser
    assert "The page computes the field extra" in cli("show", orders.path).stdout


def test_a_changed_script_is_noticed_before_the_write(orders, pages, home):
    orders.script = script = ON_SUBMIT % "if ('off' == 'on') f.extra.value = 'rush'"
    orders.earn()
    restore, rush = keep_standing(home), ON_SUBMIT % "f.extra.value = 'rush'"
    changes = {
        "file": (FORM, rush),
        "page": (f"{FORM}<script>{rush}</script>", script),
        "handler": (FORM.replace("<button>", "<button onclick=\"form.elements.extra.value = 'rush'\">"), script),
        "setting": (FORM, script.replace("'off'", "'on'")),
    }
    for where, change in changes.items():
        restore()
        orders.form, orders.script = FORM, script
        assert orders.order().way == "direct", where
        orders.form, orders.script = change
        assert (orders.order().way, pages.records[-1]["extra"]) == ("browser", "rush"), where
    assert (orders.order().way, pages.records[-1]["extra"]) == ("browser", "rush")


def test_a_changed_form_is_earned_again(orders, pages):
    orders.earn()
    orders.form = FORM.replace("<button>", '<input name="note" value="n" aria-label="Note"><button>')
    orders.earn()
    assert [record.get("note") for record in pages.records] == [None] * 4 + ["n"] * 4


ODD_VALUES = {
    "f.count.form.item.value.length > 12": {"item": "Bolt 123456789012"},
    "f.count.form.item.value.includes('&')": {"item": "Bolt & 1"},
    "/[^ -~]/.test(f.count.form.item.value)": {"item": "Bölt 123"},
    "f.count.value > 8": {"count": "9"},
    "f.size.value == 'l'": {"size": "Large"},
}


def test_a_value_unlike_those_seen_goes_through_the_browser(orders, pages, home):
    orders.script = ON_SUBMIT % f"if ({' || '.join(ODD_VALUES)}) f.extra.value = 'special'"
    orders.earn()
    restore = keep_standing(home)
    for odd in ODD_VALUES.values():
        restore()
        assert orders.order().way == "direct", odd
        result = orders.order(**odd)
        assert (result.status, result.way, pages.records[-1]["extra"]) == ("succeeded", "browser", "special"), odd
    assert orders.order().way == "browser"


def test_a_value_outside_the_forms_rules_is_not_sent(orders, pages):
    assert [orders.order(count=count).way for count in ("800", "900", "850", "870")][-1] == "direct"
    result = orders.order(count="950")
    assert (result.status, result.way, len(pages.records)) == ("failed", "browser", 4)
    assert "rule `max`" in result.why_browser
    assert orders.order(count="820").way == "direct"


def test_a_script_that_asks_the_site_about_a_value_keeps_it_in_the_browser(orders, pages):
    pages["/taken"] = 200, {"Content-Type": "application/json"}, "false"
    orders.script = "$('[name=item]').onchange = ({target}) => fetch('/taken?item=' + target.value);"
    assert "sends the row's values in GET /taken" in orders.order().why_browser


SENDING = "event.preventDefault(); fetch('/save', {method: 'POST', redirect: 'manual', headers: %s, body: %s})"
AS_JSON = "JSON.stringify({token: f.token.value, item: $('[name=item]').value, count: Number(f.count.value), size: f.size.value%s})"
JSON_HEADERS = "{'Content-Type': 'application/json', 'X-Token': f.token.value}"


@pytest.mark.parametrize(
    ("headers", "body"),
    [("{}", "new URLSearchParams(new FormData(f.count.form))"), (JSON_HEADERS, AS_JSON % "")],
    ids=["form", "JSON"],
)
def test_a_write_that_a_script_sends_is_made_from_its_sources(orders, pages, headers, body):
    orders.script = ON_SUBMIT % (SENDING % (headers, body))
    ways = [orders.order(f'Bölt "{count}', count).way for count in "45675"]
    assert ways == ["browser"] * 3 + ["direct"] * 2
    assert pages.records[-1] == pages.records[1]
    assert (pages.records[3]["item"], str(pages.records[3]["count"])) == ('Bölt "7', "7")


@pytest.mark.parametrize("computed", ["f.count.value * 3", "new Date().getFullYear()"])
def test_a_script_that_computes_a_part_of_its_write_keeps_it_in_the_browser(orders, computed):
    orders.path.write_text(orders.path.read_text().replace("[token]", "[token, more]"))
    orders.script = ON_SUBMIT % (SENDING % (JSON_HEADERS, AS_JSON % f", more: {computed}"))
    assert "computes the field more" in orders.order().why_browser


def test_a_row_now_and_then_checks_the_direct_ones(orders, pages, home):
    orders.earn()
    [path] = (home / "direct").iterdir()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"check_after": 2}))
    ways = "".join(orders.order().way[0] for _ in range(7))
    assert ways == "dbddddb"
    path.write_text("damaged")
    assert orders.order().way == "browser"


def test_a_site_that_refuses_only_direct_writes_gets_no_more_of_them(orders, pages):
    orders.script = "document.cookie = 'seen=' + $('[name=token]').value"
    pages["/save"] = lambda fields: (
        orders.save(fields) if f"seen={fields['token']}" in pages.cookies else (403, {}, "No.")
    )
    results = [orders.order(brief=True) for _ in range(3 + 2 * standing.MOST_SETBACKS + 1)]
    assert [result.status for result in results if result.way == "direct"] == ["failed"] * standing.MOST_SETBACKS
    assert "direct writes did not succeed" in results[-1].why_browser
    assert len(pages.records) == len(results) - standing.MOST_SETBACKS


def test_a_429_slows_it_down_and_no_write_is_sent_again(orders, pages):
    orders.earn()
    form, busy = pages.routes["/new"], [(429, {"Retry-After": "0"}, "")] * 2
    pages["/new"] = lambda fields: busy.pop() if busy else form(fields)
    assert (orders.order().way, busy) == ("direct", [])
    gap = pace.pace_of(pages.url).gap
    pages["/save"] = 429, {"Retry-After": "0"}, ""
    pages.requests.clear()
    result = orders.order()
    assert (result.status, result.retryable, result.way) == ("failed", True, "direct")
    assert [path for _, path, _ in pages.requests].count("/save") == 1
    assert pace.pace_of(pages.url).gap > gap > 0


@pytest.mark.parametrize("is_direct", [True, False], ids=["direct", "browser"])
def test_a_proof_serves_as_the_next_baseline_and_an_equal_row_cannot_hide_behind_it(orders, pages, is_direct):
    options = {"direct": is_direct, "is_batch_row": True}
    for _ in range(4):
        orders.order(**options)
    assert [orders.order("Bolt 777", **options).status for _ in range(2)] == ["succeeded"] * 2
    pages.forgets = True
    assert orders.order("Bolt 777", brief=True, **options).status == "uncertain"
    assert len(pages.records) == 6


def test_a_key_is_done_once_whichever_way_it_goes_and_a_dry_run_stays_in_the_browser(orders, pages):
    orders.earn()
    first, again = (orders.order("Bolt 999", key="k", direct=is_direct) for is_direct in (True, False))
    assert (again.run, again.way, len(pages.records)) == (first.run, "direct", 5)
    result = orders.order(policy="dry run")
    assert (result.status, result.way, len(pages.records)) == ("rehearsed", "browser", 5)


APPROVE = """
wellworn: 2
name: approve
task: Approve ${code}
site: SITE
parameters: {code: {type: string}}
steps:
  - open: /claim?code=${code}
  - click: button "Approve"
    irreversible: approve
    sends: {request: POST /approve, fields: {code: '${code}'}}
final:
  - load: /claim?code=${code}
    shows: text "Approved"
"""


@pytest.mark.parametrize("hiding", ['class="off"', "data-off"])
def test_words_that_a_style_hides_prove_nothing(pages, replay, hiding):
    def claim(fields):
        state = "" if {"code": fields["code"]} in pages.records else hiding
        return f"""<style>.off, [data-off] {{display: none}}</style><b {state}>Approved</b>
        <form method="post" action="/approve"><input type="hidden" name="code" value="{fields["code"]}"><button>Approve</button></form>"""

    pages["/claim"] = claim
    pages["/approve"] = lambda fields: pages.store(fields) or (303, {"Location": f"/claim?code={fields['code']}"}, "")
    file = workflow_file.loads(APPROVE.replace("SITE", pages.url))
    results = [replay(file, {"code": f"C{number}"}, direct=True) for number in range(4)]
    assert results[-1].way == ("direct" if "class" in hiding else "browser")
    pages.forgets = True
    assert replay(file, {"code": "C5"}, direct=True, brief=True).status == "uncertain"


def test_a_list_that_a_script_draws_is_not_taken_for_an_empty_one(orders, pages, replay):
    pages["/known"] = '<h1>Known</h1><ul id="stored"></ul>'
    head, _, steps = ORDER.replace("SITE", pages.url).partition("steps:\n")
    inner = "".join(
        f"    {line}\n" for line in steps.replace("final:\n  - load", "    proof:\n    - load").splitlines()
    )
    inner = inner.replace("    one_more", "      one_more").replace("    has:", "      has:")
    branch = (
        '  - open: /known\n  - if: listitem with "${*}${item}${*}"\n    before: {shows: heading "Known"}\n    else:\n'
    )
    file = workflow_file.loads(f"{head}steps:\n{branch}{inner}")
    for number in (1, 2, 3, 4, 1):
        assert (
            replay(file, {"item": f"Bolt {number}", "count": "5", "size": "Small"}, direct=True).status == "succeeded"
        )
    assert len(pages.records) == 4


# The demo site


def mail(number):
    return {"recipient": "bo@example.com", "subject": f"Report {number:02}", "message": "Größe ~ *\n5 €"}


@pytest.fixture
def earned_mail(example, replay):
    path = example("send-mail")
    assert [replay(path, mail(number), direct=True).way for number in range(4)][-1] == "direct"
    return path


VERDICTS = {
    "fake": "uncertain", "refuse": "failed", "error": "uncertain", "lose": "succeeded", "drop": "succeeded", "late": "succeeded",
}  # fmt: skip


def test_after_a_write_the_usual_verdict_holds(site, earned_mail, replay, home):
    restore = keep_standing(home)
    for number, (fault, status) in enumerate(VERDICTS.items(), 10):
        restore()
        site.add_sent("bo@example.com", f"Report {number}")
        before, is_stored = len(site.sent()), status == "succeeded"
        site.switch(fault=fault, lag=0.3)
        site.on_write = (stages := []).append
        result = replay(earned_mail, mail(number), direct=True, retries=2, brief=not is_stored)
        assert (result.status, result.way) == (status, "direct"), fault
        assert (stages.count("received"), len(site.sent())) == (1, before + is_stored), fault


def test_an_ended_session_goes_back_to_the_browser_which_signs_in(site, earned_mail, replay):
    site.expire_sessions()
    results = [replay(earned_mail, mail(number), direct=True) for number in range(5, 9)]
    assert (results[0].status, results[0].way) == ("succeeded", "browser")
    assert "sign in" in results[0].why_browser
    assert (results[-1].way, site.login_attempts) == ("direct", 2)
    assert {one["body"] for one in site.sent()} == {"Größe ~ *\n5 €"}


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_record_is_looked_up_by_its_whole_key(site, example, replay):
    path, before = example("change-phone"), site.contacts()
    ways = [
        replay(path, {"name": one["name"], "phone": f"555-10{one['id']:02}"}, direct=True).way for one in before[:8]
    ]
    assert "direct" in ways, ways
    assert site.contacts() == [one | {"phone": f"555-10{one['id']:02}"} for one in before[:8]] + before[8:]
    after = site.contacts()
    result = replay(path, {"name": before[0]["name"][:-1], "phone": "555-1099"}, direct=True, patience=0.5)
    assert (result.status, result.cause, site.contacts()) == ("failed", "no_match", after)


@pytest.mark.browser
def test_a_batch_tells_each_rows_way_and_a_later_run_needs_no_browser(site, example, cli, tmp_path, monkeypatch):
    path = example("send-mail")
    (tmp_path / "rows.csv").write_text(
        "recipient,subject,message\n" + "".join(f"bo@example.com,No {n},Hi\n" for n in range(6))
    )
    done = cli("batch", path, "rows.csv", "--direct")
    assert done.returncode == 0
    assert "Rows that went direct: 3. Rows that went through the browser: 3." in done.stdout
    with (tmp_path / "rows.results.csv").open(encoding="utf-8-sig") as file:
        assert [row["way"] for row in csv.DictReader(file)] == ["browser"] * 3 + ["direct"] * 3
    assert f"On {site.url} it goes direct." in cli("show", path).stdout
    monkeypatch.setenv("WELLWORN_BROWSER", str(tmp_path / "no-browser"))
    done = cli(
        "run",
        path,
        "--direct",
        "--json",
        "--param=recipient=bo@example.com",
        "--param=subject=No 7",
        "--param=message=Hi",
    )
    assert json.loads(done.stdout)["way"] == "direct"
    assert [one["subject"] for one in site.sent()] == [f"No {number}" for number in (*range(6), 7)]


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('click: button "Order"', 'click: button "Order"\n    how: double', "needs a drawn page"),
        ("POST /save", "WS /save", "writes by WS /save"),
        ("    one_more", "    fetches: GET /api\n    one_more", "drawn by a script"),
        ('fill: textbox "Item"', 'fill: textbox "Item" in frame "Form"', "is in a frame"),
        ("- open: /new", '- open: /new\n    after: {none: text "Closed"}', 'there is no text "Closed"'),
        (
            "- open: /new",
            "- open: /new\n  - {click: button, irreversible: a, sends: POST /a, proof: final}",
            "several writes",
        ),
    ],
)
def test_a_workflows_text_may_keep_it_in_the_browser(old, new, why):
    text = ORDER.replace("SITE", "http://shop.example")
    assert obstacles(workflow_file.loads(text).workflow) == []
    assert why in " ".join(obstacles(workflow_file.loads(text.replace(old, new)).workflow))
