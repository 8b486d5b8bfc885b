"""A list that had one page in the recording has several now."""

import re

import pytest

from tests.support.ticket_login import LOGIN, TicketLogin
from wellworn.core.workflow.compare import breaches
from wellworn.core.workflow.workflow_file import loads

pytestmark = pytest.mark.usefixtures("nothing_comes_late")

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
    assert (replay(file, {"name": "Ed"}).status, pages.records) == ("succeeded", [{"nr": "15"}])


def test_a_namesake_is_noticed_on_the_last_of_many_pages_unless_the_step_keeps_to_the_first(pages, replay):
    file = serve(pages, ["Ada", *(f"Bo {number}" for number in range(23)), "Ada"], PAGERS["rel"])
    assert (replay(file, {"name": "Ada"}).matches, pages.records) == ("several", [])
    hasty = loads(file.text.replace("irreversible:", "pages: first, irreversible:"))
    assert (replay(hasty, {"name": "Ada"}).status, pages.records) == ("succeeded", [{"nr": "11"}])
    assert breaches(file.workflow, hasty.workflow) == ["A step no longer looks for name on further pages."]


def test_so_is_one_in_a_long_list_that_has_links_but_no_rows(pages, replay):
    file = serve(pages, [], PAGERS["rel"])
    names = ["Ada", *(f"Bo {number}" for number in range(11)), "Ada"]

    def listing(fields):
        at = int(fields.get("seite", 1))
        return f'<div><a href="/kunde/{at}">{names[at - 1]}</a></div>' + PAGERS["rel"](at, len(names))

    pages["/"] = listing
    by_link = file.text.replace("{open: /},", """{open: /}, {click: 'link "${name}"'},""")
    assert replay(loads(by_link), {"name": "Ada"}).matches == "several"


def test_a_pager_that_never_ends_is_left_at_an_empty_page(pages, replay):
    file = serve(pages, ["Ada", "Bo", "Cy"], lambda at, last: PAGERS["rel"](at, at + 1))
    assert (replay(file, {"name": "Ada"}).status, pages.records) == ("succeeded", [{"nr": "11"}])
    assert len(pages.requests) < 30


def test_a_record_on_every_page_is_one_record_and_one_on_no_page_is_none(pages, replay):
    file = serve(pages, ["Ada", "Bo", "Cy"], PAGERS["numbers in a list"], pinned=[(99, "Pia")])
    assert replay(file, {"name": "Pia"}).status == "succeeded"
    assert (replay(file, {"name": "Flo"}, patience=0.3).matches, pages.records) == ("none", [{"nr": "99"}])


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


@pytest.mark.parametrize(
    ("heading", "link"),
    [
        ("Termine am {day}.", '<a rel="next" href="?day=31">Morgen</a>'),
        ("Termine", '<a rel="next" href="?day=31">Morgen</a>'),
        ("Termine", '<a rel="next" href="?day=2027-02-01">Morgen</a>'),
        ("Termine am {day}.", '<p>1 <a href="?day=2">2</a></p>'),
    ],
    ids=["other heading", "same heading", "a date", "a calendar"],
)
def test_the_next_day_is_no_further_page(heading, link, pages, replay):
    def appointments(fields):
        people = [(12, "Bo")] if fields else [(11, "Ada")]
        return f"<h1>Praxis</h1><h2>{heading.format(day=fields.get('day', 1))}</h2>{rows_of(pages, people)}{link}"

    file = serve(pages, [], PAGERS["rel"])
    pages["/"] = appointments
    assert (replay(file, {"name": "Bo"}, patience=0.3).matches, pages.records) == ("none", [])


def test_a_calendar_that_opens_on_the_first_is_no_pager_and_a_broken_link_no_obstacle(pages, replay):
    serve(pages, [], PAGERS["rel"])
    days = '<p>1 <a href="?day=2">2</a></p><a href="https://[your-domain]/">Help</a>'
    pages["/"] = lambda fields: rows_of(pages, [(11, "Ada")] if fields["day"] == "1" else [(12, "Bo")]) + days
    file = loads(WORKFLOW.replace("SITE", pages.url).replace("START", "'/?day=1'"))
    assert (replay(file, {"name": "Bo"}, patience=0.3).matches, pages.records) == ("none", [])


def test_namesakes_that_differ_only_in_where_their_links_lead_are_two_records(pages, replay):
    file = serve(pages, ["Ada", "Bo", "Ada"], PAGERS["rel"])
    listing = pages.routes["/"]
    pages["/"] = lambda fields: re.sub(
        r"<tr><td>(<a [^>]*>)(\w+)</a><td>", r"<tbody><tr><td>\2<td>\1Akte</a> ", listing(fields)
    )
    assert (replay(file, {"name": "Ada"}).matches, pages.records) == ("several", [])


def test_an_offset_counts_pages(pages, replay):
    people = list(enumerate(["Ada", "Bo", "Cy", "Di"], 11))
    file = serve(pages, [], PAGERS["rel"])
    pages["/"] = lambda fields: (
        rows_of(pages, people[3:]) if fields else rows_of(pages, people[:3]) + '<a rel="next" href="?from=3">→</a>'
    )
    assert (replay(file, {"name": "Di"}).status, pages.records) == ("succeeded", [{"nr": "14"}])


@pytest.mark.parametrize("pager", ["rel", "numbers in a line"])
def test_a_namesake_is_noticed_where_the_first_page_has_a_number_too(pager, pages, replay):
    serve(pages, ["Ada", "Bo", "Cy", "Ada"], PAGERS[pager])
    file = loads(WORKFLOW.replace("SITE", pages.url).replace("START", "'/?seite=1'"))
    assert (replay(file, {"name": "Ada"}).matches, pages.records) == ("several", [])


def test_namesakes_that_link_to_the_same_team_are_two_records(pages, replay):
    file = serve(pages, ["Ada", "Bo", "Ada"], PAGERS["rel"])
    listing = pages.routes["/"]
    pages["/"] = lambda fields: re.sub(
        r'<a href="/kunde/\d+">(\w+)</a><td>', r'\1<td><a href="/team">Team</a> ', listing(fields)
    )
    assert (replay(file, {"name": "Ada"}).matches, pages.records) == ("several", [])


LOCK = """{click: button "Sperren", in: 'row with "${name}" at "Name"', irreversible: sperren,
 sends: {request: POST /sperren, fields: {nr: '${name|id}'}}, proof: [{load: /, one: 'row with "${name}" at "Name"'}]}"""
LOCK_IF_LISTED = f"""{{if: 'row with "${{name}}" at "Name"', before: {{shows: 'text "Lage"'}}, then: [{LOCK}]}}"""


def workflow_of(pages, step, parameter="name: {type: string}", login=""):
    head = f"wellworn: 2, name: sperren, task: Sperren, site: '{pages.url}', parameters: {{{parameter}}}"
    return loads(f"{{{head}, {login} steps: [{{open: /}}, {step}]}}")


def test_a_loop_that_the_site_leaves_on_page_two_still_sees_page_one(pages, replay):
    serve(pages, ["Ada", "Bo", "Cy", "Ada"], PAGERS["numbers in a line"])
    pages["/sperren"] = lambda fields: pages.store(fields) or (303, {"Location": "/?seite=2"}, "")
    file = workflow_of(pages, f"{{each: names, as: name, steps: [{LOCK}]}}", "names: {type: list}")
    result = replay(file, {"names": ["Cy", "Ada"]})
    assert (result.status, pages.records) == ("partial", [{"nr": "13"}])


def test_an_if_turns_a_pager_in_the_foot_of_the_table(pages, replay):
    serve(pages, ["Ada", "Bo", "Cy"], PAGERS["numbers in a line"])
    listing = pages.routes["/"]
    pages["/"] = lambda fields: listing(fields).replace("</table>", "<tfoot><tr><td colspan=3>") + "</table>"
    result = replay(workflow_of(pages, LOCK_IF_LISTED), {"name": "Cy"})
    assert (result.status, pages.records) == ("succeeded", [{"nr": "13"}])


def test_an_if_does_not_believe_the_shorter_list_of_a_guest(pages, replay):
    serve(pages, [], PAGERS["rel"])
    login = TicketLogin(pages)
    pages["/"] = lambda _: rows_of(pages, [(11, "Pia")] + [(12, "Ada"), (13, "Bo"), (14, "Cy")] * login.is_in())
    file = workflow_of(pages, LOCK_IF_LISTED, login=LOGIN)
    for name in ("Ada", "Bo"):
        replay(file, {"name": name}, secrets={"password": "open-sesame"})
    assert len(login.tickets) == 1
    login.tickets.append("of another browser")
    replay(file, {"name": "Cy"}, secrets={"password": "open-sesame"})
    assert pages.records == [{"nr": "12"}, {"nr": "13"}, {"nr": "14"}]


def test_an_if_scrolls_a_grid_whose_header_stays_in_place(pages, replay):
    pages[
        "/"
    ] = """<div role="grid"><div role="row"><b role="columnheader">Name</b> <b role="columnheader">Lage</b></div>
    <div id="box" style="height: 100px; overflow: auto" onscroll="draw()"><div id="rows" style="position: relative; height: 600px"></div></div></div>
    <script>function draw() {
      const first = Math.floor(box.scrollTop / 30);
      rows.innerHTML = [0, 1, 2, 3].map((at) => first + at).filter((nr) => nr < 20).map((nr) => `<div role="row" style="position: absolute; top: ${nr * 30}px">
        <span role="gridcell">Kunde ${nr}</span> <span role="gridcell"><button onclick="store({nr: ${nr}})">Sperren</button></span></div>`).join("");
    } draw()</script>"""
    step = LOCK_IF_LISTED.replace("POST /sperren, fields: {nr: '${name|id}'}", "POST /records, free: [nr]")
    result = replay(workflow_of(pages, step), {"name": "Kunde 11"})
    assert (result.status, pages.records) == ("succeeded", [{"nr": 11}])
