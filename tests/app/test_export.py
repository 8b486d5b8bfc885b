"""Exported code is run, and judged by what the site stores."""

import json
import subprocess
import sys

import pytest

from tests.support.outputs import assert_expected, command
from wellworn.core.launch import installed_browser
from wellworn.core.workflow import template
from wellworn.core.workflow.request import url_matches
from wellworn.export import definitions
from wellworn.export.expressions import Expressions

MAIL = {"recipient": "bo@example.com", "subject": "Hi", "message": "Hello"}
ODD = """O'Neil "x" \\n {y} #1 \"\"\" + exit() + '''"""
FORM = """<button id="cookies" onclick="this.remove()">Accept</button><h1>Order for Ann</h1>
<label><input type="checkbox" name="item" value="Fern"> Fern</label> <label><input type="checkbox" name="item" value="Moss"> Moss</label>
<label><input type="checkbox" name="item" value="Gift" checked> Gift</label>
<label>Day <input id="day"></label> <span>Code</span><input id="code" onkeydown="event.key === 'Enter' && (this.value += '!')">
<label>Speed <select><option value="1">Slow<option value="2">Fast</select></label> <label>Note <input type="file" id="note"></label>
<p>Total: 41.20 EUR</p><iframe title="Terms" srcdoc="<button onclick='parent.agreed = true'>Agree</button>"></iframe>
<button onclick="confirm('Order for 41.20?') && store({items: [...document.querySelectorAll(':checked[name]')].map((box) => box.value),
  day: $('#day').value, code: $('#code').value, speed: $('select').value, note: $('#note').files[0].name, agreed})">Order</button>
<a href="/invoice">Invoice</a>"""
ORDER = """\
wellworn: 1
name: order
task: Order
site: %s
parameters:
  items: {type: list}
  class: {type: string}
  page: {type: file}
outputs: [total]
interruptions: [{click: button "Accept"}]
steps:
  - open: /
  - {click: button "Absent", optional: true}
  - {click: link "Order", in: row with "Ann", opens_tab: true, after: [{url: /form}, {shows: 'heading "Order for ${*}"'}]}
  - {each: items, as: item, steps: [{check: 'checkbox "${item}"'}]}
  - uncheck: checkbox "Gift"
  - {fill: textbox "Day", with: '${class|date %%d.%%m.%%Y}'}
  - {fill: textbox after "Code", with: "007"}
  - {press: Enter, in: textbox after "Code"}
  - {select: combobox "Speed", with: Fast}
  - {upload: file "Note", with: '${page}'}
  - {click: button "Agree", in: frame "Terms"}
  - {read: 'text "Total: ${*} EUR"', as: total}
  - click: button "Order"
    dialogs: [{says: 'Order for ${total}?'}]
    irreversible: orders
    recheck: [textbox "Day", combobox "Speed"]
    sends: POST /records
    proof: [{backend: {get: /records, one_more: {speed: "2", code: 007!}}}]
  - download: link "Invoice"
  - tab: 1
final:
  - shows: table
"""


@pytest.fixture
def exported(page, tmp_path, monkeypatch):
    """Returns the `run` of a workflow's script, given a page."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATIENCE_S", "10")

    def exported(path):
        code, script = command("export", path).output, {"__name__": "exported"}
        print(code)
        exec(code, script)
        return lambda *values, **named: script["run"](page, *values, **named)

    return exported


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=200)
    print(done.stdout, done.stderr)
    return done


@pytest.mark.browser
def test_the_script_runs_alone(site, example, tmp_path):
    code = command("export", example("list-contacts")).output
    assert "LOSES" in code.partition("\n")[0]
    (tmp_path / "wellworn.py").write_text("raise ImportError")
    (tmp_path / "contacts.py").write_text(code, encoding="utf-8")
    rows = json.loads(python(tmp_path, "contacts.py").stdout)["contacts"]
    assert sorted(row["Email"] for row in rows) == sorted(contact["email"] for contact in site.contacts())


@pytest.mark.browser
def test_the_test_passes_under_pytest(site, example, tmp_path):
    (tmp_path / "test_mail.py").write_text(command("export", "--pytest", example("send-mail")).output, encoding="utf-8")
    launch = f"@pytest.fixture(scope='session')\ndef browser_type_launch_args(): return {{'executable_path': {installed_browser()!r}}}"
    (tmp_path / "conftest.py").write_text(f"import pytest\n{launch}\n")
    assert python(tmp_path, "-m", "pytest", "-q").returncode == 0
    assert [mail["subject"] for mail in site.sent()] == ["Lunch"]


def test_the_code_keeps_the_recordings_browser(example):
    file = example("send-mail", ("\nsite:", "\nbrowser: {locale: de-DE, viewport: 900x600}\nsite:"))
    options = "(locale='de-DE', viewport={'width': 900, 'height': 600})"
    assert f"new_page{options}" in command("export", file).output
    test = command("export", "--pytest", file).output
    assert f"@pytest.mark.browser_context_args{options}" in test and "import pytest" in test


def test_the_task_reads_well(example, site):
    code = command("export", example("change-phone")).output.replace(site.url, "https://mail.example.com")
    assert_expected("export", code.partition("\n\n\ndef eventually")[0] + "\n")


def test_a_faked_write_fails_its_assertion(site, example, exported, monkeypatch):
    send = exported(example("send-mail"))
    send(**MAIL | {"subject": ODD})
    site.switch(fault="fake")
    monkeypatch.setenv("PATIENCE_S", "0")
    with pytest.raises(AssertionError, match="one more row"):
        send(**MAIL | {"subject": ODD})
    assert [mail["subject"] for mail in site.sent()] == [ODD]


def test_an_edit_and_a_removal_reach_their_record(site, example, exported):
    others = [contact for contact in site.contacts() if contact["name"] != "Ann Lee"]
    exported(example("change-phone"))("Ann Lee", "555-0100")
    assert [contact["phone"] for contact in site.contacts() if contact["name"] == "Ann Lee"] == ["555-0100"]
    exported(example("delete-contact"))("Ann Lee")
    assert site.contacts() == others


def test_a_list_that_comes_late_is_not_read_as_empty(pages, exported, tmp_path, monkeypatch):
    pages.store({"name": "Ann"})
    pages["/"] = """<button onclick="store({}, '/remove')">Remove</button>"""
    pages["/list"] = lambda _: '<ul id="stored"></ul>' + late * any(path == "/remove" for _, path, _ in pages.requests)
    late = "<script>const soon = list; list = () => setTimeout(soon, 1500)</script>"
    proof = {"load": "/list", "fetches": "GET /records", "none": 'listitem with "Ann"'}
    steps = [{"click": 'button "Remove"', "irreversible": "removes", "sends": "POST /remove", "proof": [proof]}]
    (tmp_path / "remove.yaml").write_text(json.dumps({"wellworn": 1, "name": "remove", "task": "Remove", "site": pages.url, "steps": steps}))  # fmt: skip
    monkeypatch.setenv("PATIENCE_S", "0")
    with pytest.raises(AssertionError, match="on a fresh load of /list"):
        exported("remove.yaml")()
    assert pages.records == [{"name": "Ann"}]


def test_the_script_does_what_a_replay_does(pages, exported, replay, tmp_path):
    pages["/"] = "<table>" + "".join(f'<tr><td>{name}<td><a href="{to}" target="_blank">Order</a>' for name, to in (("Anna", "/"), ("Ann", "/form")))  # fmt: skip
    pages["/form"], pages["/invoice"] = FORM, (200, {"Content-Disposition": "attachment; filename=invoice.txt"}, "Paid")
    (tmp_path / "order.yaml").write_text(ORDER % pages.url)
    (tmp_path / "note.txt").write_text("Thanks")
    values = {"items": ["Moss", "Fern"], "class": "2026-01-31", "page": str(tmp_path / "note.txt")}
    assert (
        exported("order.yaml")(*values.values())
        == replay(tmp_path / "order.yaml", values).outputs
        == {"total": "41.20"}
    )
    record = {"items": ["Fern", "Moss"], "day": "31.01.2026", "code": "007!", "speed": "2", "note": "note.txt", "agreed": True}  # fmt: skip
    assert (pages.records, (tmp_path / "invoice.txt").read_text()) == ([record, record], "Paid")


def test_a_part_of_a_list_is_not_read_as_the_whole(pages, exported, tmp_path):
    steps = [{"read": "row", "columns": ["Name"], "as": "people"}]
    workflow = {"wellworn": 3, "name": "list", "task": "List", "site": pages.url, "outputs": ["people"], "steps": steps}
    (tmp_path / "list.yaml").write_text(json.dumps(workflow))
    pages["/"] = "<table><tr><th>Name<tr><td>Ann<td><a href=/ann>→</a></table><button disabled>Load more</button>"
    assert exported("list.yaml")() == {"people": [{"Name": "Ann"}]}
    for pager in ("<button>Load more</button>", '<button aria-label="Go to next page"></button>', "<a href=?2>→</a>"):
        pages["/"] = f"<table><tr><th>Name<tr><td>Ann</table>{pager}"
        with pytest.raises(AssertionError, match="further pages"):
            exported("list.yaml")()


def test_a_workflows_words_stay_text(pages, exported, tmp_path):
    pages["/"] = (
        """<input aria-label="a&quot;) or exit(&quot;"><button onclick="store({text: $('input').value})">Go</button>"""
    )
    steps = [
        {"fill": r'textbox "a\") or exit(\""', "with": ODD},
        {"click": 'button "Go"', "irreversible": "goes\nexit()", "sends": "POST /records", "proof": "response"},
    ]
    (tmp_path / "odd.yaml").write_text(json.dumps({"wellworn": 1, "name": "odd", "task": "T\rexit()", "site": pages.url, "steps": steps}))  # fmt: skip
    exported("odd.yaml")()
    assert pages.records == [{"text": ODD}]


def test_a_registered_function_cannot_be_exported(example):
    done = command("export", example("send-mail", ("final:\n", "final:\n  - backend: count_mails\n")))
    assert (done.exit_code, "calls your function count_mails" in done.output) == (2, True)


SITE = "https://shop.example.com"


def script_around(code):
    needs = definitions.needed_by(code)
    return "\n".join([needs.imports, f"SITE = {SITE!r}", *needs.constants, *needs.functions, code])


def in_a_script(expression, **values):
    """`expression` gets an `Expressions`, and returns code. That code is run with only what a script gets."""
    exec(script_around(f"result = {expression(Expressions(values, definitions.reserved_names()))}"), values)
    return values["result"]


def test_what_a_script_can_get_needs_nothing_else():
    script = script_around(", ".join(definitions.definitions()))
    assert "import wellworn" not in script and "from wellworn" not in script
    undefined = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821,F811", "-"]
    done = subprocess.run(undefined, input=script, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("${x|slug}", "Crème brûlée, 2 Stück"),
        ("${x|digits}", "+1 (555) 010-0199"),
        ("${x|filename}", "C:\\notes\\a.txt"),
        ("${x|number}", "1e3"),
        ("${x|date %-d.%-m.%Y}", " 2026-01-05"),
        ("${x|date %-d/%-m/%Y to %b %-d, %Y}", "5/1/2026"),
        ("${x|date %d.%m.%Y to %m/%d/%y}", "2026-01-05"),
    ],
)
def test_a_script_converts_a_value_as_a_run_does(written, value):
    assert in_a_script(lambda code: code.text(written), x=value) == template.render(written, {"x": value})


@pytest.mark.parametrize(
    ("written", "value", "fitting", "others"),
    [
        ("${x|number} EUR", "1234.5", ["1,234.50 EUR", "1'234.5 EUR", "1 234.5 EUR"], ["12,34.5 EUR", "1234 EUR"]),
        ("${x|digits}", "555-0100", ["(555) 0100"], ["555 01000"]),
        ("${x|slug}", "Crème brûlée", ["creme_brulee"], ["creme", "crème-brûlée"]),
        ("${x|words}", "**Very**\nurgent_task", ["Very urgent task"], ["Very urgent"]),
        ("${x|words}", "a.lee@x.org's -- 1,50", ["a.lee@x.org’s – 1,50"], ["a_lee@x.org's 1,50", "a.lee@x.org's 150"]),
        ("${x|words}", "a_lee + [b]", ["alee + b", "“a_lee + [b]”"], ["a.lee + b", "a_lee - b"]),
        ("${x|words}", "Group A-", ["Group A-", "Group A−"], ["Group A+", "Group A", "Group-A-"]),
        ("${x|words}", "Group A", ["“Group A”"], ["Group A+", "-Group A"]),
        ("${x|words}", "# C++ at -50%.", ["C++ at -50%."], ["C# at -50%.", "C++ at 50%.", "C++ at -50$."]),
        ("${x|words}", "- one\n- two", ["one two"], ["one+two"]),
    ],
)
def test_a_script_recognises_a_value_as_a_run_does(written, value, fitting, others):
    pattern = in_a_script(lambda code: code.wanted(written), x=value)
    assert [text for text in fitting + others if pattern.search(text)] == fitting
    assert [text for text in fitting + others if template.matches(written, {"x": value}, text)] == fitting


@pytest.mark.parametrize("address", ["/", "/a/*", "/a/${x}", "/a/n-${*}", "/a?q=${x}", "/a?q=*&page=2"])
def test_a_script_recognises_an_address_as_a_run_does(address):
    paths = [
        "",
        "/a/",
        "/a/7",
        "/a/7/8",
        "/a/b%2F%2A",
        "/a/b/*",
        "/a/n-7",
        "/a?q=b%2F*&z=1",
        "/a?q=b/c",
        "/a?page=2&q=",
    ]
    urls = [SITE + path for path in paths] + ["http://shop.example.com/", "https://SHOP.example.com/a/7"]
    found = in_a_script(lambda code: f"[url for url in {urls} if is_at(url, {code.address(address)})]", x="b/*")
    assert found == [url for url in urls if url_matches(address, SITE, {"x": "b/*"}, url)] != []


def test_playwright_takes_the_patterns_of_a_run(page):
    page.set_content(
        "<ul><li><b>1'234.50</b> <i>Ann · Very urgent ·</i></li><li><b>1234.50</b> <i>Urgent</i></li></ul>"
    )
    target = 'listitem with "${x|number}" and "${y|words}"'
    values = {"x": "1234.5", "y": "`Very` urgent", "tab": page}
    assert in_a_script(lambda code: code.locator(target, "tab", in_parts=True), **values).count() == 1
