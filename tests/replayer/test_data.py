"""Outputs, tables, downloads and the caller's own functions."""

import csv
import json
from pathlib import Path

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.fixtures.demonstrations import type_into


def workflow(pages, body):
    return workflow_file.loads(f"wellworn: 1\nname: test\ntask: Test\nsite: {pages.url}\n{body}")


def test_an_output_is_whatever_stands_in_its_place(pages, compile_stored, replay):
    pages["/"] = '<form action="/order"><label>Order <input name="n"></label><button>Look up</button></form>'
    page = "<h1>Order {n}</h1><dl>%s<dt>Status</dt><dd>%s</dd></dl><p>You owe %s euros by 3 May.</p>"
    pages["/order"] = lambda fields: page.format(**fields) % ("", "Packed", "41.20")

    async def perform(page):
        await type_into(page.get_by_label("Order"), "A-17")
        await page.keyboard.press("Enter")
        await page.get_by_role("heading").wait_for()

    file = compile_stored(pages.url, perform, {"order": "A-17"}, outputs={"status": "Packed", "owed": "41.20"})
    pages["/order"] = lambda fields: (
        page.format(**fields).replace("3 May", "19 May") % ("<dt>Via</dt><dd>Air</dd>", "Sent", "7.05")
    )
    assert replay(file, {"order": "B&2"}).outputs == {"status": "Sent", "owed": "7.05"}


def numbered_pages(rows, claimed, broken=None):
    def page(fields):
        number = int(fields.get("p", 1))
        links = [f'<span class="here">{n}</span>' if n == number else f'<a href="?p={n}">{n}</a>' for n in (1, 2, 3)]
        cells = "".join(f"<tr><td>{name}<td>={name}" for name in rows[number * 2 - 2 : number * 2])
        html = f"<table><tr><th>Name<th>Note{cells}</table><p>{' '.join(links)} {claimed} people</p>"
        return (500, {}, "Sorry") if number == broken else html

    return page


def test_one_marked_row_reads_a_paged_table_and_a_short_read_fails(pages, compile_stored, replay, cli, tmp_path):
    names = ["Ann", "Bo", "Cy", "Di", "Ed"]
    pages["/"] = numbered_pages(names, 5)
    file = compile_stored(pages.url, lambda page: page.get_by_text("Bo", exact=True).click(modifiers=["Alt"]), {})
    done = cli("run", file.path, "--json", "--csv", "people.csv")
    assert json.loads(done.stdout)["outputs"] == {"rows": [{"Name": name, "Note": f"={name}"} for name in names]}
    with (tmp_path / "people.csv").open(encoding="utf-8-sig") as saved:
        assert list(csv.reader(saved)) == [["Name", "Note"], *([name, f"'={name}"] for name in names)]
    for short in (numbered_pages(names, 6), numbered_pages(names, 5, broken=3)):
        pages["/"] = short
        result = replay(file)
        assert (result.status, result.outputs) == ("failed", {})


def test_each_goes_over_the_rows_of_a_table(pages, replay):
    pages["/"] = """<table><tr><th>Name<tr><td>Ann<tr><td>Bo</table><label>To <input></label>
    <button onclick="store({to: $('input').value})">Invite</button><ul id="stored"></ul>"""
    file = workflow(
        pages,
        """steps:
      - open: /
      - {read: row, in: table, as: people, columns: [Name]}
      - each: people
        as: person
        steps:
          - {fill: textbox "To", with: "${person.Name}"}
          - click: button "Invite"
            irreversible: invites
            sends: {request: POST /records, fields: {to: "${person.Name}"}}
            proof: [{load: /, one_more: 'listitem with "${person.Name}"'}]""",
    )
    assert [write.state for write in replay(file).writes] == ["proved", "proved"]
    assert pages.records == [{"to": "Ann"}, {"to": "Bo"}]


def test_a_download_is_saved_under_a_safe_name_that_is_free(pages, teach, replay, tmp_path):
    pages["/"] = '<a href="/file">Export</a>'
    pages["/file"] = (200, {"Content-Disposition": 'attachment; filename="../.a;b.csv"'}, "x,y")

    async def perform(page):
        async with page.expect_download():
            await page.get_by_role("link").click()

    file = teach(pages.url, perform, {})
    paths = [Path(path) for _ in range(2) for path in replay(file).downloads]
    assert sorted(paths) == sorted((tmp_path / "downloads").iterdir())
    assert [(path.read_text(), path.name[0] != ".", ";" in path.name) for path in paths] == [("x,y", True, False)] * 2


def test_call_runs_only_a_function_that_the_caller_registered(pages, replay):
    pages["/"] = (
        """<label>Code <input></label><button onclick="store({code: $('input').value})">Go</button><ul id="stored"></ul>"""
    )
    file = workflow(
        pages,
        """parameters: {word: {type: string}}\nsteps:
      - open: /
      - {call: shout, as: code}
      - {fill: textbox "Code", with: "${code}"}
      - {click: button "Go", irreversible: saves, sends: POST /records, proof: [{load: /, one_more: 'listitem with "${code}"'}]}""",
    )
    with pytest.raises(BadInput, match="calls the function shout"):
        replay(file, {"word": "hi"})
    assert replay(file, {"word": "hi"}, functions={"shout": lambda values: 1 / 0}).status == "failed"
    assert (
        replay(file, {"word": "hi"}, functions={"shout": lambda values: values["word"].upper()}).status == "succeeded"
    )
    assert pages.records == [{"code": "HI"}]
