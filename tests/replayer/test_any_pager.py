"""A record is added to a list that had no pager in the recording, and has one now."""

import pytest

from tests.replayer.test_further_pages import PAGERS
from wellworn.core.workflow.workflow_file import loads

pytestmark = pytest.mark.usefixtures("nothing_comes_late")

WORKFLOW = """{wellworn: 3, name: add, task: Add, site: SITE, parameters: {name: {type: string}}, steps: [
  {open: /new}, {fill: textbox "Name", with: '${name}'},
  {click: button "Add", irreversible: add, sends: {request: POST /add, fields: {name: '${name}'}}}],
 final: [{load: /, one_more: 'row with "${name}"', next: NEXT}]}"""
LOAD_MORE = """<button onclick="$('table').insertAdjacentHTML('beforeend', `{}`); this.remove()">Load more</button>"""


def rows(names):
    return "".join(f"<tr><td>{name}" for name in names)


def serve(pages, after_rows, next_page="any"):
    """The list has Ada, Bo, Cy and then what was added, two on a page. Cy is answered for, and never stored."""

    def listing(fields):
        names, at = ["Ada", "Bo", "Cy", *(record["name"] for record in pages.records)], int(fields.get("seite", 1))
        return f"<table>{rows(names[2 * at - 2 : 2 * at])}</table>{after_rows(at, names)}"

    def add(fields):
        if fields["name"] != "Cy":
            pages.store(fields)
        return 303, {"Location": "/"}, ""

    pages["/"], pages["/add"] = listing, add
    pages["/new"] = '<form method="post" action="/add"><label>Name <input name="name"></label><button>Add</button>'
    return loads(WORKFLOW.replace("SITE", pages.url).replace("NEXT", next_page))


@pytest.mark.parametrize(
    ("after_rows", "next_page"),
    [
        (lambda at, names: PAGERS["numbers in a line"](at, (len(names) + 1) // 2), """'css "a[rel~=next]"'"""),
        (lambda at, names: LOAD_MORE.format(rows(names[2:])), "any"),
        (lambda at, names: LOAD_MORE.format(rows(names[2:])), """'button "Load more"'"""),
    ],
    ids=["numbers, as an earlier release wrote it", "load more", "load more, named"],
)
def test_all_pages_are_counted_before_and_after_the_write(pages, replay, after_rows, next_page):
    file = serve(pages, after_rows, next_page)
    assert (replay(file, {"name": "Ada"}).status, pages.records) == ("succeeded", [{"name": "Ada"}])
    assert replay(file, {"name": "Cy"}, brief=True).status == "uncertain"


def test_a_list_that_cannot_be_counted_stops_the_run_before_its_write(pages, replay):
    result = replay(serve(pages, lambda at, names: f"<p>1 to 2 of {len(names)}</p>"), {"name": "Di"})
    assert (result.status, "1 to 2 of 3" in result.reason, pages.records) == ("failed", True, [])


ADD_IF_NEW = """{wellworn: 3, name: add, task: Add, site: SITE, parameters: {name: {type: string}}, steps: [
  {open: /}, {if: 'row with "${name}"', before: {shows: table}, next: NEXT,
   then: [{read: 'row with "${name}"', as: row}], else: [
    {open: /new}, {fill: textbox "Name", with: '${name}'},
    {click: button "Add", irreversible: add, sends: {request: POST /add, fields: {name: '${name}'}},
     proof: [{load: '/all', one_more: 'row with "${name}"'}]}]}]}"""
NEXT_BUTTON = """<button onclick="$('table').innerHTML = `{}`; this.disabled = true">{}</button>"""


def add_if_new(pages, after_rows, next_page="any"):
    serve(pages, after_rows)
    pages["/all"] = lambda fields: f"<table>{rows(record['name'] for record in pages.records)}</table>"
    return loads(ADD_IF_NEW.replace("SITE", pages.url).replace("NEXT", next_page))


@pytest.mark.parametrize(
    ("after_rows", "next_page"),
    [
        (lambda at, names: LOAD_MORE.format(rows(names[2:])), "any"),
        (lambda at, names: LOAD_MORE.format(rows(names[2:])), """'button "Load more"'"""),
        (lambda at, names: NEXT_BUTTON.format(rows(names[2:]), "Next page"), "any"),
    ],
    ids=["load more", "load more, named", "a button"],
)
def test_an_if_finds_its_record_once_behind_a_button(pages, replay, after_rows, next_page):
    file = add_if_new(pages, after_rows, next_page)
    results = [replay(file, {"name": name}) for name in ("Di", "Di", "Ada")]
    assert [result.status for result in results] == ["succeeded"] * 3
    assert [result.branches[0].took for result in results] == ["else", "then", "then"]
    assert pages.records == [{"name": "Di"}]


@pytest.mark.parametrize("sign", ["<p><b>1</b>-<b>2</b> of 3</p>", "<button>Next</button>"])
def test_an_if_does_not_take_a_part_of_the_list_for_the_whole(pages, replay, sign):
    file = add_if_new(pages, lambda at, names: sign)
    assert (replay(file, {"name": "Di"}).cause, pages.records) == ("changed", [])
    first_page = loads(file.text.replace("next: any", "pages: first"))
    assert (replay(first_page, {"name": "Di"}).status, pages.records) == ("succeeded", [{"name": "Di"}])


def test_a_link_to_the_second_of_something_else_is_no_pager(pages, replay):
    file = add_if_new(pages, lambda at, names: '<p><a href="/">Team 1</a> <a href="/team/2">Team 2</a>')
    pages["/team/2"] = f"<table>{rows(['Di'])}</table>"
    assert (replay(file, {"name": "Di"}).status, pages.records) == ("succeeded", [{"name": "Di"}])
