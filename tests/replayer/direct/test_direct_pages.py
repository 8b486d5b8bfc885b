"""A page that is not drawn has the same targets as in the browser, and its forms send the same bytes."""

import html
import random

import pytest

from tests.core.test_conformance import shown, tab  # noqa: F401
from tests.support.generated_pages import PageMaker
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.target import parse_target
from wellworn.replayer.direct.constraints import OddValue, UnfamiliarRow
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.forms import Form
from wellworn.replayer.direct.jar import MemoryJar
from wellworn.replayer.direct.recipe import Makings, Recipe
from wellworn.replayer.writes import cookies
from wellworn.replayer.writes.exchange import WireReply, WireRequest

URL = "http://shop.test/a/new?x=1"
PAGE = """<title>A page with no body tag</title><main>Hello</main><h1>Cafe\u0301 &nbsp; list</h1><p hidden>Ann</p><nav><a href="/x">Issues <b>3</b></a></nav>
<table aria-label="People"><thead><tr><th colspan="2"><div>Name</div><th>Town</thead><tbody>
<tr><td>1<th><a href="/1">A<mark>nn</mark></a><td>York <button>Edit</button>
<tr><td>2<td><a href="/2"><img alt="Anna"></a><td>Ann<span style="display: none">x</span> Arbor<input type="submit"></table>
<fieldset><legend>More</legend><label>Note <textarea>\nAnn</textarea></label><label for="a">Age<i aria-hidden="true">*</i></label>
<input id="a" type="number" value="4"><span id="l">Size</span><select aria-labelledby="l"><option disabled>S<option>M</select>
<input type="checkbox" checked title="Gift"><input placeholder="Find" type="search"></fieldset>
<details><summary>Open</summary><p>Shut away</p></details><dialog><p>Sure?</p></dialog><noscript>No</noscript>"""


def undrawn(markup, charset="utf-8"):
    body = f"<!doctype html>{markup}".encode(charset)
    return Document(WireReply(URL, 200, [("Content-Type", f"text/html; charset={charset}")], body), set())


def outline(page):
    nodes = [node for node in page.root.iter() if node.get("role")]
    return [(node.get("role"), page.name(node), node.get("column"), page.value(node)) for node in nodes]


def test_roles_names_columns_and_values_are_those_of_the_browser(tab):  # noqa: F811
    assert outline(undrawn(PAGE).page) == outline(shown(tab, PAGE))


def test_targets_find_the_same_on_generated_pages(tab):  # noqa: F811
    """lxml repairs bad nesting, such as a table in a link, in another way. Such a page stays in the browser."""
    compared = 0
    for seed in range(15):
        maker = PageMaker(random.Random(seed), is_all_in_snapshot=True)
        drawn = shown(tab, maker.page())
        page = undrawn(tab.content()).page
        if [len(node) for node in page.root.iter()] != [len(node) for node in drawn.root.iter()]:
            continue
        compared += 1
        for target, values in (maker.target(drawn) for _ in range(100)):
            if all(part.kind != "css" for part in target.chain()):
                ours, theirs = ([one.text(node) for node in one.find(target, values)] for one in (page, drawn))
                assert ours == theirs, f"{target!s} with {values}, seed {seed}"
    assert compared >= 5


def test_a_word_that_a_search_stresses_is_not_the_name_of_its_row(tab):  # noqa: F811
    markup = "<table><tr><th>Name<tr><td><b>Report</b> 2019<tr><td><b>Report</b></table>"
    target = parse_target('row with "Report" at "Name"')
    for page in (shown(tab, markup), undrawn(markup).page):
        assert [page.text(row) for row in page.find(target, {})] == ["Report"]


def random_form(chance, charset):
    def text():
        letters = "ab Z09&=+%~*'\"<>/;:@#é" + ("€中" if charset == "utf-8" else "")
        return html.escape("".join(chance.choices(letters, k=chance.randint(0, 6))))

    def maybe(word):
        return chance.choice(["", "", word])

    def options():
        return "".join(
            f"<option {maybe(f'value={chance.random()}')} {maybe('selected')} {maybe('disabled')}> {text()} "
            for _ in range(3)
        )

    makers = [
        lambda: f'<input name="t{text()}" value="{text()}" {maybe("disabled")} {maybe("type=hidden")}>',
        lambda: f'<textarea name="a">{maybe(chr(10))}{text()}\n{text()}</textarea>',
        lambda: f'<input type="checkbox" name="c" {maybe("checked")} {maybe("value=yes")}>',
        lambda: f'<select name="s" {maybe("multiple")} {maybe("size=2")}>{options()}</select>',
        lambda: f'<fieldset {maybe("disabled")}><input name="in" value="{text()}"></fieldset>',
        lambda: f'<input type="{chance.choice(["submit", "button", "file"])}" name="other">',
        lambda: '<input value="nameless"><template><input name="unused"></template>',
    ]
    fields = "".join(chance.choice(makers)() for _ in range(8))
    how = chance.choice(["", "method=post", "method=POST enctype=multipart/form-data"])
    action = chance.choice(["", "action=save", 'action="/b?q=1"'])
    return f'<form id="f" {how} {action}>{fields}<button id="go" {maybe("name=go value=1")}>Go</button></form><input form="f" name="outside" value="o">'


@pytest.mark.parametrize("charset", ["utf-8", "windows-1252"])
def test_a_form_sends_the_bytes_that_the_browser_sends(page, charset):
    for seed in range(15):
        document = undrawn(markup := random_form(random.Random(seed), charset), charset)
        page.unroute("**")
        page.route(
            "**", lambda route, _, reply=document.reply: route.fulfill(body=reply.body, headers=dict(reply.headers))
        )
        page.goto(URL)
        with page.expect_navigation(), page.expect_request("**") as sent:
            page.evaluate("document.getElementById('go').click()")
        button = document.page.by_id["go"]
        ours, theirs = Form.around(button, document).submission(button), sent.value
        boundaries = [
            kind.partition("boundary=")[2].encode()
            for kind in (ours.content_type, theirs.headers.get("content-type", ""))
        ]
        assert (ours.method, ours.url) == (theirs.method, theirs.url), markup
        assert (ours.body or b"").replace(boundaries[0], b"") == (theirs.post_data_buffer or b"").replace(
            boundaries[1], b""
        ), markup


RULES = [
    'required', 'maxlength=3', 'minlength=3', 'pattern="[a-z]+"', 'pattern="\\d+"', 'type=email', 'type=url', 'type=number',
    'type=number min=1 max=10', 'type=number step=0.25', 'type=number step=any', 'type=number min=1 step=2', 'type=date',
    'type=date min=2025-01-01', 'type=time', 'type=color', 'type=month',
]  # fmt: skip
VALUES = ["", "ab", "abcd", "3", "4", "11", "-1", "2.5", "1,5", "٣", " 3", "a@b.org", "a@@b", "a@bü.de", "https://a.org/x", "a.org", "2025-02-28", "2025-02-30", "2024-12-31", "09:30", "25:00", "#00ff00", "2025-13", "a\nb"]  # fmt: skip


def test_no_value_passes_that_the_browser_would_refuse_or_change(tab):  # noqa: F811
    passed = 0
    for rule in RULES:
        tab.set_content(markup := f'<form><input id="a" name="a" {rule}></form>')
        judge = """values => values.map((text) => { const field = document.getElementById("a"); field.value = text;
            const fits = !text || (field.maxLength < 0 || text.length <= field.maxLength) && text.length >= field.minLength;
            return fits && field.checkValidity() && field.value === text; })"""
        for text, is_taken in zip(VALUES, tab.evaluate(judge, VALUES), strict=True):
            document = undrawn(markup)
            document.page.controls.texts[field := document.page.by_id["a"]] = text
            try:
                Form.around(field, document).submission(None)
            except OddValue:
                continue
            assert is_taken, (rule, text)
            passed += 1
    assert passed > 80


def test_where_two_sources_fit_a_row_on_which_they_differ_is_left_to_the_browser():
    def makings(net, gross):
        return Makings(Sends(request="POST /a"), {"field net": net, "field gross": gross}, {}, "boundary")

    def recipe(net, gross):
        return Recipe.of(WireRequest("POST", "http://shop.test/a", {}, b'{"sum":%d}' % int(gross)), makings(net, gross))

    known = recipe("5", "5")
    assert known.request(makings("7.50", "7.5")).body == b'{"sum":7.5}'
    with pytest.raises(UnfamiliarRow):
        known.request(makings("7", "8"))
    assert recipe("7", "8").narrowed(known).request(makings("9", "100")).body == b'{"sum":100}'


def test_cookies_go_only_where_and_while_they_belong(wait_for):
    jar, site = MemoryJar([]), "http://shop.example.com"
    lines = ["a=1; Path=/", "b=2; Path=/admin", "c=3; Secure; Path=/", "d=4; Domain=example.com; Path=/", "e=5; Path=/"]
    wait_for(
        cookies.store(
            jar, [*lines, f"a=6; Path=/; Max-Age={'9' * 400}", "e=; Max-Age=0; Path=/"], f"{site}/login", site
        )
    )

    def sent_to(url):
        return sorted(wait_for(cookies.cookies_for(jar, url, url)))

    assert sent_to(f"{site}/admin/x") == ["a=6", "b=2", "d=4"]
    assert sent_to(f"{site}/administer") == ["a=6", "d=4"]
    assert sent_to("https://shop.example.com/") == ["a=6", "c=3", "d=4"]
    assert sent_to("http://other.example.com/") == ["d=4"]
