"""Takeovers for a moved list, a changed login, a branch and a loop. Each is judged by what the site stored."""

import json

import pytest

from tests.engine.running.test_fallback import run  # noqa: F401 - a fixture
from tests.support.agents import click, fill, scripted
from tests.support.folders import ROOT
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.moved_proofs import breaches_of_repair
from wellworn.engine.preparing.job import prepare
from wellworn.library.versions.static_checks import flaws
from wellworn.replayer.session import Settings

pytestmark = pytest.mark.usefixtures("no_timers")

FILL = """{fill: textbox "Title", with: '${title}'}"""
SAVE = """click: button "Save", irreversible: save, sends: {request: POST /records, fields: {title: '${title}'}}"""
IN_TABLE = """{load: /list, one_more: 'row with "${title}" at "Title"'}"""
POINT = ("point", {})


def form(button="Save", rest=""):
    save = f"""<button onclick="store({{title: $('#title').value}})">{button}</button>"""
    return f'<label>Title <input id="title"></label> {save} <table><tr><td><a href="/all">All</a></table> {rest}'


def titles(pages):
    return [record["title"] for record in pages.records]


def table(pages, header="Title"):
    return lambda fields: f"<table><tr><th>{header}" + "".join(f"<tr><td>{one}" for one in titles(pages)) + "</table>"


def visit(url, **given):
    return ("open", {"url": url}), ("point", given)


@pytest.fixture
def written(pages, tmp_path):
    def written(steps, rest="", parameter="title: {type: string}"):
        head = f"wellworn: 3, name: note, task: Add notes, site: {pages.url}, parameters: {{{parameter}}}"
        (tmp_path / "note.yaml").write_text(f"{{{head}, steps: [{steps}], {rest}}}")
        return tmp_path / "note.yaml"

    return written


@pytest.fixture
def replay(run):  # noqa: F811
    return run


def assert_no_weaker(path, result):
    old, new = (workflow_file.load(one).workflow for one in (path, result.candidate))
    assert (breaches_of_repair(old, new), list(flaws(new))) == ([], [])


def test_a_moved_list_is_counted_before_the_write_and_only_a_true_one(replay, written, pages, model):
    searches = []
    pages["/"], pages["/all"], pages["/drafts"] = form(), '<ul id="stored"></ul>', table(pages)
    pages["/recent"] = lambda fields: searches.append("<tr><td>Milk") or f"<table><tr><th>Title{''.join(searches)}"
    pages.store({"title": "Milk"})  # an older twin, which must not pass for the new record
    path = written(f"{{open: /}}, {FILL}, {{{SAVE}}}", f"final: [{IN_TABLE}]")
    early = click("button Save", writes=True), click("button Save"), POINT
    moves = *early, *visit("/drafts"), *visit("/recent"), ("open", {"url": "/all"})

    def character(talk):
        script = scripted(*moves)
        character.turns = talk.turns
        return script(talk) if len(talk.turns) < len(moves) else [("point", {"record": talk.first(".*", "Milk").ref})]

    model.character = character
    result = replay(path, {"title": "Milk"}, allow_writes=True)
    told = [turn.result for turn in character.turns if turn.has_failed]
    reasons = ["First find the list", "blocked", "no list was recognised", "for good", "count changes"]
    assert [reason in text for reason, text in zip(reasons, told, strict=True)] == [True] * 5
    assert (result.status, titles(pages)) == ("succeeded", ["Milk", "Milk"])
    assert_no_weaker(path, result)
    final = workflow_file.load(result.candidate).workflow.final
    assert final == [Check(load="/all", one_more='listitem with "${title}"')]
    assert (replay(result.candidate, {"title": "Tea"}).model_calls, titles(pages)[2:]) == (0, ["Tea"])


def test_a_write_that_the_new_list_lacks_is_uncertain_and_is_settled_there(
    replay, written, pages, model, engine, wait_for
):
    pages["/"], pages["/all"], pages.forgets = form("Publish"), table(pages), True
    path = written(f"{{open: /}}, {FILL}, {{{SAVE}, proof: [{IN_TABLE}]}}")
    model.character = scripted(click("button Publish", writes=True), click("link All"), POINT)
    result = replay(path, {"title": "Milk"})
    assert (result.status, result.candidate, model.calls) == ("uncertain", None, 3)

    async def settled():
        job = prepare(workflow_file.load(path), {"title": "Milk"}, settings=Settings(patience=0.2))
        return (await engine.settler.by_proof(engine.runs.get(result.run), job)).status

    pages["/list"] = "<table><tr><th>Title<tr><td>Milk</table>"  # it was not counted before the write
    assert wait_for(settled()) == "uncertain"
    pages.forgets = False
    pages.store({"title": "Milk"})
    assert (wait_for(settled()), [method for method, *_ in pages.requests].count("POST")) == ("succeeded", 1)


def test_nothing_is_written_if_no_list_is_found(replay, written, pages, model):
    pages["/"], model.character = form(), scripted()
    result = replay(written(f"{{open: /}}, {FILL}, {{{SAVE}}}", f"final: [{IN_TABLE}]"), {"title": "Milk"})
    assert (result.status, result.cause, model.calls, pages.records) == ("failed", "changed", 1, [])


@pytest.mark.parametrize(("shows", "is_weaker"), [(['heading "Contacts"'], False), ([], True)])
def test_a_removal_may_be_proved_on_another_page_that_shows_the_same_heading(shows, is_weaker):
    old = workflow_file.load(ROOT / "workflows" / "delete-contact.yaml").workflow
    moved = old.final[0].model_copy(update={"load": "/people?q=${name}", "shows": shows})
    assert bool(breaches_of_repair(old, old.model_copy(update={"final": [moved]}))) == is_weaker


def test_a_failing_request_for_data_is_replaced_by_the_one_that_the_list_makes(replay, written, pages, model):
    pages["/"], pages["/all"] = form(), "<script>fetch('/v2/notes?sort=new'); fetch('/v2/user')</script>Notes"
    pages["/v2/notes"] = lambda fields: (200, {}, json.dumps({"notes": pages.records}))
    pages["/v2/user"] = lambda fields: (200, {}, json.dumps({"title": "Dr"}))
    pages.store({"title": "Old"})
    proof = "{backend: {get: /v1/notes, in: '$[*]', one_more: {title: '${title}'}}}"
    model.character = scripted(click("link All"), POINT)
    result = replay(written(f"{{open: /}}, {FILL}, {{{SAVE}}}", f"final: [{proof}]"), {"title": "Milk"})
    assert (result.status, result.proof, titles(pages)) == ("succeeded", "backend", ["Old", "Milk"])
    assert result.needs_approval == []
    backend = workflow_file.load(result.candidate).workflow.final[0].backend
    assert (backend.get, backend.in_, backend.one_more) == ("/v2/notes?sort=new", "$.notes[*]", {"title": "${title}"})


def test_a_login_that_is_no_longer_recognised_is_repaired(replay, written, pages, model, engine, monkeypatch):
    monkeypatch.setenv("WELLWORN_SECRET_PASSWORD", "s3cret-word")
    fields = '<label>Account <input name="who"></label> <label>Passphrase <input type="password" name="key"></label>'
    staff = '<label><input type="checkbox"> Staff</label>'
    door = f'<form method="post" action="/enter">{fields} {staff} <button>Enter</button></form>'
    logins = []
    pages["/enter"] = lambda given: logins.append(given) or (303, {"Location": "/", "Set-Cookie": "in=1"}, "")
    pages["/"] = lambda given: form() if "in=1" in pages.cookies else door
    pages["/list"] = lambda given: table(pages)(given) if "in=1" in pages.cookies else (403, {}, "No")
    steps = (
        """{fill: textbox "User", with: ann}, {fill: textbox "Password", with: '${password}'}, {click: button "Go"}"""
    )
    login = f"""secrets: [password], login: {{when: textbox "Password", steps: [{steps}]}}"""
    path = written(f"{{open: /}}, {FILL}, {{{SAVE}}}", f"{login}, final: [{IN_TABLE}]")
    signing_in = fill("textbox Account", "ann"), fill("password Passphrase", "${password}"), click("button Enter")
    model.character = scripted(click("checkbox Staff"), *signing_in, ("finish", {"next_step": 1}))
    result = replay(path, {"title": "Milk"})
    assert_no_weaker(path, result)
    assert workflow_file.load(result.candidate).workflow.steps == workflow_file.load(path).workflow.steps
    again = replay(result.candidate, {"title": "Tea"})
    assert (result.status, again.status, again.model_calls) == ("succeeded", "succeeded", 0)
    assert (titles(pages), logins) == (["Milk", "Tea"], [{"who": "ann", "key": "s3cret-word"}] * 2)


def test_a_loop_is_repaired_in_one_round_for_the_others(replay, written, pages, model):
    pages["/"] = lambda fields: form("Publish" if pages.records else "Save")  # it changes after the first round
    pages["/list"] = table(pages)
    pages["/names"] = lambda fields: "<table><tr><th>Name" + "".join(f"<tr><td>{one}" for one in fields["of"].split())
    inner = f"{{open: /}}, {FILL}, {{{SAVE}, proof: [{IN_TABLE}]}}".replace("${title}", "${row.Name}")
    loop = f"{{each: rows, as: row, once_per: '${{row.Name}}', steps: [{inner}]}}"
    steps = f"{{open: '/names?of=${{of}}'}}, {{read: row, as: rows, columns: [Name]}}, {loop}"
    path = written(steps, parameter="of: {type: string}")
    last_round = fill("textbox Title", "Ann"), click("button Publish", writes=True)
    this_round = fill("textbox Title", "Bob"), click("button Publish", writes=True)
    model.character = scripted(*last_round, ("finish", {}), *this_round)
    result = replay(path, {"of": "Ann Bob Cyd"})
    assert [turn.has_failed for turn in model.character.turns] == [False, True, True, False]
    assert (result.status, titles(pages), model.calls) == ("succeeded", ["Ann", "Bob", "Cyd"], 5)
    assert_no_weaker(path, result)
    again = replay(result.candidate, {"of": "Bob Eve"})
    assert (again.model_calls, again.items_done_before, titles(pages)[3:]) == (0, 1, ["Eve"])


def test_only_the_workflows_own_test_chooses_a_side(replay, written, pages, model):
    removing = """<button onclick="store({title: $('#title').value}, '/remove')">Remove</button>"""
    pages["/list"], pages["/"] = table(pages), form("Publish", removing)
    starred = """<button onclick="$('#old').remove()">Starred</button><table><tr id="old"><td>Old</table>"""
    pages["/all"] = lambda fields: f"<h1>Notes</h1>{table(pages)(fields)}{starred}"
    gone = """{load: /list, none: 'row with "${title}" at "Title"'}"""
    remove = SAVE.replace("Save", "Remove").replace("/records", "/remove")
    sides = f"then: [{{open: /}}, {FILL}, {{{remove}, proof: [{gone}]}}]"
    sides += f", else: [{{open: /}}, {FILL}, {{{SAVE}, proof: [{IN_TABLE}]}}]"
    test = """if: 'row with "${title}" at "Title"', before: {shows: heading "Notes"}"""
    path = written(f"{{open: /}}, {{{test}, {sides}}}")
    model.character = scripted(
        click("button Publish", writes=True),
        ("finish", {}),
        ("open", {"url": "/all?only=starred"}),
        ("finish", {"next_step": 2}),
        ("open", {"url": "/all"}),
        click("button Starred"),
        ("finish", {"next_step": 2}),
        ("open", {"url": "/all"}),
        ("finish", {"next_step": 2}),
        click("button Remove", writes=True),
        click("button Publish", writes=True),
    )
    result = replay(path, {"title": "Milk"}, allow_writes=True)
    chosen, skipped, _, swayed, _, _, filtered, _, handed, _ = (turn.result for turn in model.character.turns)
    assert "comes first" in chosen and "has not been done" in skipped and "'starred' may hide" in swayed
    assert "are hidden since one of your actions" in filtered
    assert "has chosen `else`" in handed and "/remove" not in str(pages.requests)
    assert (result.status, titles(pages), [one.took for one in result.branches]) == ("succeeded", ["Milk"], ["else"])
    assert_no_weaker(path, result)
    assert (replay(result.candidate, {"title": "Tea"}).model_calls, titles(pages)) == (0, ["Milk", "Tea"])
