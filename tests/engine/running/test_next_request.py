"""Which text takes the next request, and what that run makes of it. The model is the stand-in."""

from dataclasses import replace

import pytest

from tests.support.agents import mails
from tests.support.shelf import publish
from wellworn.core.result import Result, Write
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.moved_proofs import breaches_of_repair
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.library_updates import learn_from
from wellworn.engine.running.next_request import keep_or_withdraw_repair, offer_candidate, with_repair
from wellworn.library.matching.languages import doubt_about_conditions
from wellworn.library.versions.lifecycle import Passed, open_library

pytestmark = pytest.mark.usefixtures("no_timers")

NOTE = """wellworn: 3
name: note
task: Add the note ${title}
site: http://localhost:1
parameters: {title: {type: string}}
steps:
  - open: /
  - {fill: textbox "Title", with: '${title}'}
  - {click: button "Save", irreversible: save, sends: {request: POST /notes, fields: {title: '${title}'}}}
final:
  - {load: /list, one_more: 'listitem with "${title}"'}
"""
DONE = Result(status="succeeded", proof="fresh page", run="r")
CHANGED = Result(status="failed", cause="changed", run="r")
UNPROVED = Result(status="uncertain", writes=[Write(number=1, what="save", proof_failed=True)], run="r")


class Desk:
    """A file of the user's, and the library that learns from its runs."""

    def __init__(self, folder):
        self.folder, self.library = folder, open_library()
        self.path = folder / "note.yaml"
        self.path.write_text(NOTE)

    def job(self, site=None, **more):
        return with_repair(
            self.library, replace(prepare(workflow_file.load(self.path), {"title": "a"}, site=site), **more)
        )

    def button(self, **more):
        return self.job(**more).workflow.steps[-1].click

    def ends(self, result, job=None):
        job = job or self.job()
        learn_from(self.library, job, result)
        keep_or_withdraw_repair(self.library, job, result)

    def repair(self, old='"Save"', new='"Keep"', status="succeeded"):
        job, path = self.job(), self.folder / f"{len(list(self.folder.iterdir()))}.yaml"
        path.write_text(job.file.text.replace(old, new))
        result = Result(status=status, handed_over="It changed.", candidate=str(path), run=path.stem)
        self.ends(result, job)
        offer_candidate(self.library, job, result, [], is_repair=True)
        return result

    def states(self):
        return [version.state for version in self.library.select()]


@pytest.fixture
def desk(home, tmp_path):
    (tmp_path / "desk").mkdir()
    return Desk(tmp_path / "desk")


def test_a_repair_runs_in_place_of_its_file_and_only_there(desk):
    assert desk.repair().needs_approval == []
    assert (desk.button(), desk.path.read_text()) == ('button "Keep"', NOTE)
    assert {desk.button(approved_only=True), desk.button(is_gate=True), desk.button(site="http://localhost:2")} == {
        'button "Save"'
    }
    desk.path.write_text(NOTE + "# edited\n")
    assert desk.button() == 'button "Save"'


@pytest.mark.parametrize("take_back", [lambda path: path.unlink(), lambda path: path.write_text(NOTE + "# mine\n")])
def test_a_repair_that_was_deleted_or_edited_does_not_run(desk, take_back):
    take_back(desk.folder / desk.repair().candidate)
    assert desk.job().file.text == NOTE


@pytest.mark.parametrize("failure", [CHANGED, UNPROVED])
@pytest.mark.parametrize("successes", [0, 1])
def test_a_repair_that_fails_is_withdrawn(desk, failure, successes):
    desk.repair()
    for result in [*[DONE] * successes, Result(status="failed", cause="no_match")]:
        desk.ends(result)
    assert desk.button() == 'button "Keep"'
    desk.ends(failure)
    assert desk.button() == 'button "Save"'


def test_the_repair_of_a_repair_serves_the_first_file_and_the_failed_one_never_returns(desk):
    desk.repair()
    desk.repair('"Keep"', '"Store"')
    assert desk.button() == 'button "Store"'
    desk.ends(CHANGED)
    assert desk.button() == 'button "Save"'


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        ({"old": ", fields: {title: '${title}'}", "new": ""}, "no longer checks the field title"),
        ({"old": "one_more", "new": "more"}, "loosened"),
        ({"old": "load: /list", "new": "load: 'http://elsewhere.test/list'"}, "elsewhere.test"),
        ({"old": "irreversible: save", "new": "irreversible: save, usual_complaints: [No]"}, "complaint 'No'"),
        ({"old": "irreversible: save", "new": "irreversible: save, confirmed_by: Saved"}, "no complaint counts"),
        ({"status": "uncertain"}, "ended uncertain"),
    ],
)
def test_a_weaker_or_unproved_repair_waits_for_a_person(desk, change, objection):
    assert objection in " ".join(desk.repair(**change).needs_approval)
    assert desk.job().file.text == NOTE


def test_the_first_proved_run_puts_the_repair_of_a_version_in_use(desk):
    library = desk.library
    library.publish(library.add(workflow_file.load(desk.path), "user", ""), Passed("http://localhost:1", None, [], ()))
    desk.repair()
    assert desk.states() == ["invalid", "candidate"]
    desk.ends(DONE)
    assert desk.states() == ["invalid", "validated"]
    library.retire("note@2")
    assert desk.job().file.text == NOTE


def test_the_repair_of_a_text_that_was_never_in_use_is_not_put_in_use(desk):
    desk.library.add(workflow_file.load(desk.path), "user", "")
    desk.repair()
    desk.ends(DONE)
    assert (desk.states(), desk.button()) == (["candidate", "candidate"], 'button "Keep"')


@pytest.mark.parametrize(
    ("was", "now", "is_as_strict"),
    [
        ("one_more: 'listitem with \"${title}\"'", 'one_more: \'row with "${title}" and "Open"\'', True),
        ('one_more: \'row with "${title}" and "Open"\'', "one_more: 'row with \"${title}\"'", False),
        ("one_more: 'row with \"${title}\"'", "one_more: row", False),
        ("none: 'row with \"${title}\"'", "none: 'listitem with \"${title}\"'", True),
        ("none: 'row with \"${title}\"'", 'none: \'row with "${title}" and "Open"\'', False),
    ],
)
def test_a_proof_may_follow_its_list(was, now, is_as_strict):
    old, new = (
        workflow_file.loads(NOTE.replace("load: /list, one_more: 'listitem with \"${title}\"'", proof)).workflow
        for proof in (f"load: /list, {was}", f"load: /all, {now}")
    )
    assert (breaches_of_repair(old, new) == []) is is_as_strict


@pytest.mark.parametrize(
    ("was", "now", "is_as_strict"),
    [
        ("POST /notes/add/", "POST /desk/memos/add/", True),
        ("POST /v1/notes/${title|id}/close", "POST /v2/notes/${title|id}/close", True),
        ("POST /notes/${title|id}/close", "POST /notes/${title|id}/delete", False),
        ("POST /close/${title|id}", "POST /delete/${title|id}", False),
        ("POST /notes/${title|id}/close", "POST /memos/*/close", False),
        ("POST /notes/add", "POST /*/add", False),
        ("POST /api/notes", "POST /api/users", False),
        ("POST /notes/add", "DELETE /memos/add", False),
        ("POST /notes/do?what=close", "POST /memos/do?what=delete", False),
        ("POST /notes/add", "POST https://other.example/notes/add", False),
    ],
)
def test_a_write_may_follow_its_form(was, now, is_as_strict):
    old, new = (workflow_file.loads(NOTE.replace("POST /notes", f"'{line}'")).workflow for line in (was, now))
    assert (breaches_of_repair(old, new) == []) is is_as_strict


@pytest.mark.parametrize(
    ("theirs", "button"),
    [({}, "Continue"), ({"with: ana": "with: bo"}, "Log in"), ({"localhost:1": "localhost:2"}, "Log in")],
    ids=["the same login", "another account", "another site"],
)
def test_a_repaired_login_serves_the_workflows_that_had_the_same_one(desk, theirs, button):
    login = """login: {when: textbox "User", steps: [{fill: textbox "User", with: ana}, {click: button "Log in"}]}\n"""
    desk.path.write_text(NOTE + login)
    text = (NOTE + login).replace("name: note", "name: memo").replace("the note", "the memo")
    for old, new in theirs.items():
        text = text.replace(old, new)
    other = desk.library.file(publish(desk.library, workflow_file.loads(text)))

    assert desk.repair('"Log in"', '"Continue"').needs_approval == []

    runs = with_repair(desk.library, prepare(other, {"title": "a"})).workflow
    assert (runs.name, runs.login.steps[-1].click, runs.steps) == ("memo", f'button "{button}"', other.workflow.steps)


def test_a_write_that_has_moved_must_keep_its_fields():
    moved = NOTE.replace("POST /notes, fields: {title: '${title}'}", "POST /desk/notes, free: [title]")
    found = breaches_of_repair(workflow_file.loads(NOTE).workflow, workflow_file.loads(moved).workflow)
    assert "The guard no longer checks the field title of POST /notes." in found


@pytest.mark.parametrize(
    ("words", "is_plain"),
    [
        ("Add the contact and then send a mail to", True),
        ("Delete the contact if she has left", False),
        ("Cancel the oldest order of", False),
        ("把加入会员名单", True),
        ("如果已付款把加入会员名单", False),
        ("Lösche den Kontakt", False),
    ],
)
def test_a_taught_sentence_that_may_hold_a_condition_waits_for_a_person(words, is_plain):
    assert (doubt_about_conditions(words) is None) is is_plain


@pytest.mark.browser
def test_one_takeover_serves_a_whole_batch(cli, example, site, model, tmp_path):
    rows = [(f"{name}@example.com", f"For {name}", "Soon") for name in ("ana", "bo", "cy")]
    (tmp_path / "rows.csv").write_text("\n".join(map(",".join, [("recipient", "subject", "message"), *rows])))
    site.switch(design="review")
    done = cli("batch", example("send-mail"), "rows.csv", "--timeout", "1")
    assert (done.returncode, mails(site)) == (0, rows)
    assert f"agent: {model.calls} model call" in done.stdout and "2 rows ran the repair" in done.stdout
