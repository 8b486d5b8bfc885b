"""The gate, in a real browser, judged by what the site stored."""

import pytest

from tests.support.notesite import OLD, PROOF
from tests.support.shelf import publish
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.keeping.gate import validate
from wellworn.library.versions.lifecycle import open_library
from wellworn.replayer.session import Settings

pytestmark = pytest.mark.usefixtures("no_timers")

RENT = {"title": "Pay rent"}
ALWAYS = 'shows: heading "Notes"'
FILL_MESSAGE = '  - fill: textbox "Message"\n    with: ${message}\n'
RECHECK = '    recheck: [textbox "To", textbox "Subject", textbox "Message"]\n'
DELETE_FIRST = f"""  - click: button "Delete"
    in: row with "{OLD}"
    irreversible: delete
    sends: {{request: POST /delete, fields: {{title: {OLD}}}}}
    proof:
      - load: /
        %s
  - fill:"""
GONE = f'none: row with "{OLD}"'


def put_in_use(path, *cases):
    publish(open_library(), workflow_file.load(path), cases)


@pytest.fixture
def gate(wait_for, engine):
    def gate(path, params=None, **options):
        file = workflow_file.load(path)
        verdict = wait_for(validate(engine, file, params, settings=Settings(patience=1), **options))
        print(verdict.reason, *verdict.evidence, sep="\n")
        return verdict

    return gate


@pytest.fixture
def stored(site):
    """What the site held at each reset, which is where `stored.reset` belongs."""

    class Stored(list):
        def reset(self):
            self.append([mail["subject"] for mail in site.sent()])
            site.reset()

    return Stored()


@pytest.fixture
def state(engine, wait_for):
    async def state(name):
        return engine.library.named(name)[-1].state

    return lambda name: wait_for(state(name))


def test_a_sound_workflow_is_published_and_its_faked_write_never_leaves(site, example, gate, stored):
    verdict = gate(example("send-mail"), reset=stored.reset)
    assert (verdict.published, verdict.state, verdict.exit_code) == (True, "validated", 0)
    assert (stored, site.sent()) == ([[], ["Lunch"]], [])
    assert "the site answered 303" in verdict.evidence[1]


def test_a_proof_that_cannot_fail_is_refused(note_site, gate):
    verdict = gate(note_site.workflow((PROOF, ALWAYS)), reset=note_site.reset)
    assert (verdict.published, verdict.state, verdict.exit_code) == (False, "candidate", 1)
    assert "held before the write" in verdict.reason


def test_a_proof_that_reads_only_the_reply_is_refused(pages, gate, tmp_path):
    pages["/"] = '<form method="post" action="/order"><button>Order</button></form>'
    pages["/order"] = lambda fields: pages.store({"order": 1}) or (303, {"Location": "/thanks/7"}, "")
    pages["/thanks/7"] = "<h1>Thank you</h1>"
    (tmp_path / "order.yaml").write_text(
        f"{{wellworn: 1, name: order, task: Order, site: '{pages.url}',\n"
        'steps: [{open: /}, {click: button "Order", irreversible: orders, sends: POST /order}],\n'
        'final: [{created: /thanks/*, shows: heading "Thank you"}]}'
    )
    verdict = gate(tmp_path / "order.yaml", reset=lambda: None)
    assert "held though the write was faked" in verdict.reason
    assert pages.records == [{"order": 1}]


@pytest.mark.parametrize(
    ("first", "last", "blamed"), [(GONE, PROOF, None), (ALWAYS, PROOF, "Delete"), (GONE, ALWAYS, "Save")]
)
def test_each_of_several_writes_has_its_proof_tested(note_site, gate, first, last, blamed):
    verdict = gate(note_site.workflow(("  - fill:", DELETE_FIRST % first), (PROOF, last)), reset=note_site.reset)
    if blamed:
        assert f'The proof of `click button "{blamed}' in verdict.reason
    else:
        assert verdict.published
        assert sum("faked, the proof failed" in line for line in verdict.evidence) == 2
        assert note_site.titles == [OLD]


def test_a_workflow_that_never_fills_a_field_is_refused_unrun(site, example, gate, stored):
    path = example("send-mail", (FILL_MESSAGE, ""), (RECHECK, ""), (", body: '${message}'", ""))
    assert "No step uses message" in gate(path, reset=stored.reset).reason
    assert stored == []


def test_a_field_that_is_emptied_unchecked_is_refused(site, example, gate):
    emptied = FILL_MESSAGE + '  - fill: textbox "Message"\n    with: ""\n'
    path = example("send-mail", (FILL_MESSAGE, emptied), (RECHECK, ""), (", body: '${message}'", ""))
    assert "message was typed into" in gate(path, reset=site.reset).reason
    assert [mail["body"] for mail in site.sent()] == [""]


def test_a_refused_file_may_be_tried_again_and_an_edit_is_a_new_candidate(note_site, gate):
    path = note_site.workflow()
    assert "--reset" in gate(path).reason
    assert not gate(path, reset=lambda: setattr(note_site, "forgets", True)).published
    verdict = gate(path, reset=note_site.reset)
    assert (verdict.published, verdict.version) == (True, 1)
    path.write_text(path.read_text() + "# edited\n")
    verdict = gate(path)
    assert (verdict.state, verdict.version) == ("candidate", 2)


def test_a_reader_needs_no_reset_and_its_login_is_tried_despite_a_saved_session(site, example, gate):
    assert gate(example("list-contacts")).published
    assert not gate(example("list-contacts", ('click: button "Log in"', 'click: button "Enter"'))).published


def test_live_does_the_one_request_once_and_repeats_no_case(note_site, gate):
    put_in_use(note_site.workflow(), {"title": "Feed cat"})
    path = note_site.workflow(("irreversible: save", "irreversible: saves it"))
    with pytest.raises(BadInput, match="needs a value"):
        gate(path, live=True)
    assert gate(path, RENT, live=True).published
    assert note_site.added == ["Pay rent"]


def test_live_sends_nothing_on_a_proof_that_cannot_fail(note_site, gate):
    assert "cannot fail" in gate(note_site.workflow((PROOF, ALWAYS)), RENT, live=True).reason
    assert note_site.added == []


def test_live_does_not_repeat_a_request_in_doubt(note_site, pages, gate):
    note_site.forgets = True
    assert gate(note_site.workflow(), RENT, live=True).exit_code == 3
    assert "wellworn settle" in gate(note_site.workflow(), RENT, live=True).reason
    assert [method for method, _, _ in pages.requests].count("POST") == 1


def test_a_weaker_successor_needs_approval_and_runs_the_old_cases(note_site, gate, state):
    stored = []

    def reset():
        stored.append(note_site.added)
        note_site.reset()

    assert gate(note_site.workflow(), RENT, reset=note_site.reset).published
    weaker = note_site.workflow(("    has: {Owner: Ann}\n", ""))
    refused = gate(weaker, reset=reset)
    assert (refused.published, stored, state("add-note@1")) == (False, [], "validated")
    assert "loosened" in refused.needs_approval[0]
    approved = gate(weaker, reset=reset, approve=True)
    assert (approved.published, state("add-note@1")) == (True, "retired")
    assert approved.evidence[0].startswith("approved by the calling program")
    assert stored == [[], ["Buy milk"], ["Pay rent"]]


def test_a_repair_that_only_does_its_own_example_fails_a_stored_case(site, example, gate):
    put_in_use(example("change-phone"), {"name": "Anna Lee", "phone": "555-0188"})
    verdict = gate(
        example("change-phone", ("open: /contacts?q=${name}", "open: /contacts?q=Ann Lee")), reset=site.reset
    )
    assert "a stored case of change-phone@1" in verdict.reason


def test_a_failing_reset_stops_the_gate_before_any_write(site, example, gate):
    with pytest.raises(BadInput, match=r"exited with 3(.|\n)*no database"):
        gate(example("send-mail"), reset="echo no database; exit 3")
    assert site.login_attempts == 0


def test_only_a_change_or_a_failed_proof_counts_against_a_version(site, example, replay, state):
    put_in_use(path := example("change-phone"))
    ann = {"name": "Ann Lee", "phone": "555-0001"}
    assert replay(path, ann | {"name": "Nobody"}, patience=0.5).cause == "no_match"
    assert replay(path, ann, secrets={"password": "wrong"}).cause == "login"
    for switches, status in [({"down": True}, "failed"), ({"down": False, "fault": "error"}, "uncertain")]:
        site.switch(**switches)
        assert replay(path, ann, patience=0.5).status == status
    assert state("change-phone") == "validated"
    site.switch(fault="fake")
    assert replay(path, ann, patience=0.5).status == "uncertain"
    assert state("change-phone") == "suspended"


def test_a_heal_is_a_candidate_and_a_repair_that_does_worse_is_rolled_back(note_site, pages, gate, replay, state):
    put_in_use(path := note_site.workflow())
    note_site.button = "Submit"
    healed = replay(path, RENT)
    assert (healed.status, state("add-note@1"), state("add-note@2")) == ("succeeded", "validated", "candidate")
    assert gate(healed.candidate, reset=note_site.reset).published
    pages["/"] = "<h1>Notes</h1><table><tr><th>Title<th>Owner</table>"
    assert replay(workflow_file.load(healed.candidate), RENT).cause == "changed"
    assert (state("add-note@1"), state("add-note@2"), note_site.added) == ("validated", "invalid", [])
