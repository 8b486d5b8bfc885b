"""A list that had one page in the recording has several now."""

import pytest

from wellworn.core.workflow.workflow_file import loads

PAGERS = {
    "numbers in a list": lambda at, last: "<ul>{}</ul>".format(
        "".join(f'<li><a href="{"#" if n == at else f"/?seite={n}"}">{n}</a></li>' for n in range(1, last + 1))
    ),
    "numbers in a line": lambda at, last: "<p>Seite {}</p>".format(
        " ".join(str(n) if n == at else f'<a href="?seite={n}">{n}</a>' for n in range(1, last + 1))
    ),
    "rel": lambda at, last: f'<a rel="next" href="/?seite={at + 1}">weiter</a>' * (at < last),
}
WORKFLOW = """{wellworn: 2, name: sperren, task: Sperren, site: SITE, parameters: {name: {type: string}}, steps: [
  {open: START},
  {click: button "Sperren", in: 'row with "${name}" at "Name"', irreversible: sperren,
   sends: {request: POST /sperren, fields: {nr: '${name|id}'}}}],
 final: [{load: START, one: 'row with "${name}" at "Name"', has: {Lage: gesperrt}}]}"""


def rows_of(pages, numbered):
    locked = {record["nr"] for record in pages.records}
    row = """<tr><td><a href="/kunde/{0}">{1}</a><td>{2}<td><form method="post" action="/sperren">
    <button name="nr" value="{0}">Sperren</button></form>"""
    rows = "".join(row.format(nr, name, "gesperrt" if str(nr) in locked else "frei") for nr, name in numbered)
    return f"<table><tr><th>Name<th>Lage<th>{rows}</table>"


def serve(pages, names, pager, pinned=()):
    def listing(fields):
        at = int(fields.get("seite", 1))
        shown = list(enumerate(names, 11))[2 * at - 2 : 2 * at]
        return rows_of(pages, [*pinned, *shown]) + pager(at, (len(names) + 1) // 2)

    pages["/"] = listing
    pages["/sperren"] = lambda fields: pages.store(fields) or (303, {"Location": "/"}, "")
    return loads(WORKFLOW.replace("SITE", pages.url).replace("START", "/"))


@pytest.mark.parametrize("pager", PAGERS)
def test_a_record_is_found_on_a_later_page_and_a_namesake_there_stops_the_run(pager, pages, replay):
    file = serve(pages, ["Ada", "Bo", "Cy", "Di", "Ed", "Ada"], PAGERS[pager], pinned=[(99, "Pia")])
    twins = replay(file, {"name": "Ada"})
    assert (twins.status, twins.matches, pages.records) == ("failed", "several", [])
    assert [replay(file, {"name": name}).status for name in ("Ed", "Pia")] == ["succeeded", "succeeded"]
    assert replay(file, {"name": "Flo"}, patience=0.3).matches == "none"
    assert pages.records == [{"nr": "15"}, {"nr": "99"}]


def test_a_link_to_the_next_record_is_no_pager(pages, replay):
    serve(pages, [], PAGERS["rel"])
    pages["/team"] = lambda fields: (
        rows_of(pages, [(11, "Ada")] if fields["id"] == "1" else [(12, "Bo")])
        + '<a rel="next" href="/team?id=2">weiter</a>'
    )
    file = loads(WORKFLOW.replace("SITE", pages.url).replace("START", "'/team?id=1'"))
    assert (replay(file, {"name": "Bo"}, patience=0.3).matches, pages.records) == ("none", [])


def test_a_removal_stops_if_its_baseline_finds_a_namesake_behind_a_button(pages, replay):
    file = serve(
        pages,
        ["Ada", "Bo", "Ada"],
        lambda at, last: """<button onclick="location = '/?seite=2'">Mehr</button>""" * (at < last),
    )
    proof = """one: 'row with "${name}" at "Name"', has: {Lage: gesperrt}"""
    removal = file.text.replace(proof, """none: 'row with "${name}" at "Name"', next: 'button "Mehr"'""" + " ")
    assert (replay(loads(removal), {"name": "Ada"}).matches, pages.records) == ("several", [])
