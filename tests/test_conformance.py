"""The in-page matcher and its Python twin find the same elements."""

import pytest

from wellworn.core.page.snapshot import Snapshot
from wellworn.core.workflow.target import parse_target
from wellworn.replayer.page.scripts import replay_script

PAGE = """<h1>Cafe\u0301 &nbsp; list</h1><p hidden>Ann</p><nav><a href="http://a/x">Issues <b>3</b></a></nav>
<table aria-label="People"><tr><th colspan="2">Name<th>Town
<tr><td>1<td><a href="http://a/1">Ann</a><td>York <button>Edit</button>
<tr><td>2<td><a href="http://a/2">Anna</a><td>Ann<span style="display: none">x</span> Arbor<button>Edit</button></table>
<p>Code: <b>A&lt;1</b></p><label>Note <textarea>Ann</textarea></label><div>Age</div> * <input type="number">
<div contenteditable>Ann</div><x-y><i>Slotted</i></x-y><button aria-label="Close" class="icon x" name="c"></button>
<script>document.querySelector("x-y").attachShadow({mode: "open"}).innerHTML = "<button><slot></slot></button>"</script>"""
COUNTS = {
    'heading "Café list"': 1,
    'text "Ann"': 1,
    'link "${name}"': 1,
    'link with "Issues"': 1,
    'link "Issues${#}"': 1,
    'row with "${name}"': 1,
    'row with "Ann${*}"': 2,
    'row with "Ann" and "York"': 1,
    'row with "Ann" and "Anna"': 0,
    'button "Edit" in row with "Anna" in table "People"': 1,
    'button "Edit" (2 of 2)': 1,
    'button "Edit" (1 of 3)': 0,
    'cell under "Town"': 2,
    'link under "Name"': 2,
    'text after "Code:"': 1,
    'text "A<1"': 1,
    'textbox "Note"': 1,
    'spinbutton after "Age"': 1,
    "textbox": 2,
    'button "Slotted"': 1,
    'css "button.icon"': 1,
    'css "[name=\\"c\\"]"': 1,
    'css "p" with "Code:"': 1,
}


@pytest.fixture(scope="module")
def shown(browser):
    page = browser.new_page()
    page.set_content(PAGE)
    page.evaluate(replay_script())
    yield page
    page.close()


@pytest.mark.parametrize(("written", "count"), COUNTS.items())
def test_both_matchers_agree(shown, written, count):
    target, values = parse_target(written), {"name": "Ann"}
    in_page = shown.evaluate("query => __wellworn.count({query, has: {}}).all", target.query(values))
    in_python = len(Snapshot(shown.evaluate("__wellworn.snapshot()")).find(target, values))
    assert (in_page, in_python) == (count, count)
