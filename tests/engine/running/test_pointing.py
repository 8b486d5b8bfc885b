"""After a failed proof, the agent points at other lists. True evidence is accepted, and nothing else."""

import pytest

from tests.conftest import EXAMPLES
from tests.engine.running.test_fallback import run  # noqa: F401 - a fixture
from tests.support.agents import scripted
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.workflow_file import load
from wellworn.engine.running.fallback.pointing import can_hold_elsewhere

WORKFLOW = """{wellworn: 3, name: rename, task: Rename, site: SITE, parameters: {title: {type: string}}, steps: [
  {open: /}, {fill: textbox "Title", with: '${title}'},
  {click: button "Save", irreversible: save, sends: {request: POST /records, fields: {title: '${title}'}}}],
 final: [{load: /list, COUNT: 'row with "${title}" at "Title"'}]}"""
TITLE = "Budget review"
TABLE = f"<table><tr><th>Title<tr><td>{TITLE}</table>"


@pytest.fixture
def point_at(run, pages, model, tmp_path):  # noqa: F811
    pages["/"] = """<label>Title <input id="title"></label>
    <button onclick="store({title: $('#title').value})">Save</button>"""
    pages["/list"] = "<table><tr><th>Title</table>"

    def point_at(count, lists):
        """Returns the result, and what each `point` was told."""
        for address, page in lists.items():
            pages[address.partition("?")[0]] = page
        (path := tmp_path / "rename.yaml").write_text(WORKFLOW.replace("SITE", pages.url).replace("COUNT", count))
        model.character = scripted(*(move for url in lists for move in (("open", {"url": url}), ("point", {}))))
        result = run(path, {"title": TITLE})
        return result, [turn.result for turn in model.character.turns if turn.tool == "point"]

    return point_at


def test_a_search_of_the_moved_list_proves_the_write_and_no_folder_of_drafts_does(point_at, pages):
    side_bar = "<aside><h2>Pending tasks</h2></aside>"
    result, told = point_at(
        "one",
        {
            "/folder?name=drafts": TABLE,
            "/home": f"<h1>Home</h1><h2>Unsent</h2>{TABLE}",
            "/recent?q=Budget+review": f"<table><tr><th>You searched for<tr><td>{TITLE}</table>",
            "/all?q=Budget+review": f"{side_bar}<h1>Results for {TITLE}</h1>{TABLE}<h2>Trash</h2>",
        },
    )
    assert ["for good" in told[0], "for good" in told[1], "repeating" in told[2]] == [True] * 3
    assert (result.status, len(told), pages.records) == ("succeeded", 3, [{"title": TITLE}])


def test_a_list_with_older_twins_is_named_but_proves_nothing(point_at):
    result, _ = point_at("one_more", {"/all": "<ul>" + "<li>BUDGET REVIEW · Monday" * 3})
    assert (result.status, "at /all" in result.reason, bool(result.candidate)) == ("uncertain", True, True)


@pytest.mark.parametrize(("has", "can"), [({}, False), ({"Phone": "${phone}"}, True), ({"State": "Archived"}, True)])
def test_a_record_that_only_has_its_name_proves_nothing_on_another_list(has, can):
    proof = Check(load="/archive", one='row with "${name}"', has=has)
    assert can_hold_elsewhere(proof, load(EXAMPLES / "change-phone.yaml").workflow) is can
