"""The in-page matcher and its Python twin find the same elements."""

import random
from pathlib import Path

import pytest

from tests.support.generated_pages import PageMaker
from wellworn.core.page.bundle import bundle
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.workflow.target import parse_target

PROBE = bundle("matcherProbe", [Path(__file__).with_name("matcher_probe.js")])
PAGE = """<h1>Cafe\u0301 &nbsp; list</h1><p hidden>Ann</p><nav><a href="http://a/x">Issues <b>3</b></a></nav>
<table aria-label="People"><tr><th colspan="2">Name<th>Town
<tr><td>1<td><a href="http://a/1">Ann</a><td>York <button>Edit</button>
<tr><td>2<td><a href="http://a/2">Anna</a><td>Ann<span style="display: none">x</span> Arbor<button>Edit</button></table>
<p>Code: <b>A&lt;1</b></p><label>Note <textarea>Ann</textarea></label><div>Age</div> * <input type="number">
<div contenteditable>Ann</div><x-y><i>Slotted</i></x-y><button aria-label="Close" class="icon x" name="c"></button><a>2</a><a>3</a>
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
    'css ".x + a"': 1,
    'css "nav > a, td a"': 3,
}


@pytest.fixture(scope="module")
def tab(browser):
    tab = browser.new_page()
    tab.evaluate(PROBE)
    yield tab
    tab.close()


def shown(tab, html):
    tab.set_content(html)
    return Snapshot(tab.evaluate("matcherProbe.snapshot()"))


def found_by_both(tab, snapshot, targets):
    """Checks each `(target, values)`, for all that it finds and for what a step would act on. Returns the counts."""
    answers = tab.evaluate("queries => matcherProbe.match(queries)", [one.query(values) for one, values in targets])
    for (target, values), in_page in zip(targets, answers, strict=True):
        chosen = snapshot.find_one(target, values)
        in_python = {
            "all": [int(node.get("n")) for node in snapshot.find(target, values)],
            "one": None if chosen is None else int(chosen.get("n")),
        }
        assert in_python == in_page, f"{target!s} with {values}"
    return [len(answer["all"]) for answer in answers]


@pytest.mark.parametrize(("written", "count"), COUNTS.items())
def test_both_matchers_agree(tab, written, count):
    assert found_by_both(tab, shown(tab, PAGE), [(parse_target(written), {"name": "Ann"})]) == [count]


@pytest.mark.parametrize("is_all_in_snapshot", [True, False], ids=["plain", "hidden parts and shadow roots"])
@pytest.mark.parametrize("seed", range(20))
def test_both_matchers_agree_on_a_generated_page(tab, seed, is_all_in_snapshot):
    maker = PageMaker(random.Random(seed), is_all_in_snapshot=is_all_in_snapshot)
    print(ascii(html := maker.page()))
    snapshot = shown(tab, html)
    counts = found_by_both(tab, snapshot, [maker.target(snapshot) for _ in range(150)])
    assert counts.count(0) < 120, "The targets find too little to compare."
