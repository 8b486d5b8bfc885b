"""What an exploring agent is told, what it may drop, and how its record is counted."""

import pytest

from tests.conftest import EXAMPLES
from tests.engine.teaching.test_exploring import explore, steps_of  # noqa: F401 - a fixture
from tests.support.agents import click, fill, finish, scripted
from wellworn.core.workflow import workflow_file
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.exploring.known_logins import known_logins, login_in_words

SITE = "http://127.0.0.1:8025"
LOGIN = """{wellworn: 3, name: a, task: A, site: 'http://shop.example', secrets: [pin], parameters: {user: {type: string}},
 login: {when: textbox "PIN", steps: [STEPS]}, steps: [{open: /}]}"""
USER, PIN = """{fill: textbox "User", with: '${user}'}""", """{fill: textbox "PIN", with: '${pin}'}"""
WRITTEN_OUT = """{fill: textbox "Password", with: hunter2}"""


def test_the_user_name_is_told_only_for_its_own_site(tmp_path):
    engine = Engine(home=tmp_path)
    engine.library.add(workflow_file.load(EXAMPLES / "send-mail.yaml"), "agent", "explored")
    assert known_logins(engine, SITE, ["password"]) == ['at /: textbox "Username" with "demo", the secret ${password}']
    assert known_logins(engine, SITE, [])[0].endswith("the user must give --secret password.")
    assert known_logins(engine, "http://127.0.0.1:8026", ["password"]) == []


@pytest.mark.parametrize(
    ("steps", "told"),
    [((USER, PIN, WRITTEN_OUT), 'textbox "User" with "ann", the secret ${pin}'), ((USER, WRITTEN_OUT), None)],
)
def test_a_password_that_is_written_out_is_not_told(steps, told):
    workflow = workflow_file.loads(LOGIN.replace("STEPS", ", ".join(steps))).workflow
    assert login_in_words(workflow, {"user": "ann"}, ["pin"]) == told


@pytest.fixture
def notes(pages):
    """A form, and a list that begins with these rows and has three on a page."""

    def serve(*rows, keeps=True):
        def listing(fields):
            at, titles = int(fields.get("page", 1)), [*rows, *(record["title"] for record in pages.records if keeps)]
            shown = "".join(f"<tr><td>{title}<td>Ann" for title in titles[3 * at - 3 : 3 * at])
            pager = f'<a href="/list?page={at + 1}">Next</a>' * (len(titles) > 3 * at)
            links = '<a href="/list?owner=ann">Mine</a> <a href="/new">New</a>'
            return f"{links}<table><tr><th>Title<th>Owner{shown}</table>{pager}"

        pages["/"], pages["/list"] = '<a href="/list">List</a>', listing
        pages["/new"] = """<button onclick="$('#tips').hidden = false">Tips</button><p id="tips" hidden>Be brief.</p>
        <label>Filter <input></label><form method="post" action="/add"><label>Title <input name="title"></label>
        <button>Add</button></form>"""
        pages["/add"] = lambda fields: pages.store(fields) or (303, {"Location": "/list"}, "")

    return serve


OPEN_FORM, ADD = (click("link List"), click("link New")), (fill("textbox Title", "Buy milk"), click("button Add"))


def dropping(*ids):
    return "finish", finish(title="Buy milk")[1] | {"drop": list(ids)}


def test_wrong_actions_are_dropped_but_no_write_and_nothing_that_it_carried(explore, model, pages, notes, replay):  # noqa: F811
    notes("Call Bo")
    wrong = click("button Tips"), fill("textbox Filter", "oops")
    model.character = scripted(*OPEN_FORM, *wrong, *ADD, *map(dropping, ("a6", "a5", "a9")), dropping("a3", "a4"))
    session = explore(pages, "Add the note Buy milk", allow_writes=True)
    *_, added, write, carried, unknown = (turn.result for turn in model.character.turns)
    assert ["[a6]" in added, "sent a write" in write, "carried" in carried, "no action" in unknown] == [True] * 4
    file, steps = steps_of(session)
    assert steps == ["open /new", 'fill textbox "Title" with ${title}', 'click button "Add"']
    assert (all(session.verdict.values()), replay(file, {"title": "Pay rent"}).status) == (True, "succeeded")


def test_a_dropped_filter_is_not_in_the_proof(explore, model, pages, notes):  # noqa: F811
    notes("Call Bo")
    pages["/add"] = lambda fields: pages.store(fields) or (303, {"Location": "/list?owner=ann"}, "")
    model.character = scripted(click("link List"), click("link Mine"), click("link New"), *ADD, dropping("a2"))
    session = explore(pages, "Add the note Buy milk", allow_writes=True)
    assert [check.load for check in steps_of(session)[0].workflow.final] == ["/list"]
    assert session.verdict["stored"] is True


def test_a_like_record_from_before_is_counted_as_the_proof_counts_it(explore, model, pages, notes):  # noqa: F811
    notes("BUY MILK")
    model.character = scripted(*OPEN_FORM, *ADD, *[finish(title="Buy milk")] * 3)
    assert explore(pages, "Add the note Buy milk", allow_writes=True).verdict["stored"] is True


def test_an_old_record_on_a_page_that_was_not_seen_proves_nothing(explore, model, pages, notes):  # noqa: F811
    notes("Call Bo", "Pay rent", "Feed cat", "Fix tap", "Buy milk", keeps=False)
    model.character = scripted(*OPEN_FORM, *ADD, click("link Next"), *[finish(title="Buy milk")] * 3)
    assert explore(pages, "Add the note Buy milk", tries_out=True, allow_writes=True).verdict["stored"] is not True
