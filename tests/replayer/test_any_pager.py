"""A record is added to a list that had no pager in the recording, and has one now."""

import pytest

from tests.replayer.test_further_pages import PAGERS
from wellworn.core.workflow.workflow_file import loads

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
    ],
    ids=["numbers, as an earlier release wrote it", "load more"],
)
def test_all_pages_are_counted_before_and_after_the_write(pages, replay, after_rows, next_page):
    file = serve(pages, after_rows, next_page)
    assert (replay(file, {"name": "Ada"}).status, pages.records) == ("succeeded", [{"name": "Ada"}])
    assert replay(file, {"name": "Cy"}, patience=1).status == "uncertain"


def test_a_list_that_cannot_be_counted_stops_the_run_before_its_write(pages, replay):
    result = replay(serve(pages, lambda at, names: f"<p>1 to 2 of {len(names)}</p>"), {"name": "Di"})
    assert (result.status, "1 to 2 of 3" in result.reason, pages.records) == ("failed", True, [])
