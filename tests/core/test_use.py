"""A workflow that uses others keeps their checks, proofs and ledger entries."""

import json
import threading

import jsonschema
import pytest
from ruamel.yaml import YAML

from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.compare import breaches
from wellworn.core.workflow.schema import workflow_schema
from wellworn.engine.keeping.gate import validate
from wellworn.engine.preparing.workflow_files import load_file
from wellworn.replayer.session import Settings

pytestmark = pytest.mark.usefixtures("no_timers")

STEPS = """
  - use: change-phone.yaml
    with: {name: '${who}'}
  - use: send-mail.yaml
    with: {recipient: office@example.com, subject: 'New number: "${who}" & co', message: 'It is ${phone}.'}
"""
VALUES = {"who": "Anna Lee", "phone": "555-0001"}
MAIL = ("office@example.com", 'New number: "Anna Lee" & co', "It is 555-0001.")
SEND = "\n  - use: send-mail.yaml\n    with: {recipient: a@example.com, subject: '${who}', message: '${phone}'}\n"


@pytest.fixture
def using(site, example, tmp_path):
    example("send-mail"), example("change-phone")

    def using(steps=STEPS, name="renumber"):
        (tmp_path / f"{name}.yaml").write_text(
            f"wellworn: 1\nname: {name}\ntask: Give ${{who}} the number ${{phone}}\nsite: {site.url}\n"
            "parameters: {who: {type: string, example: Ann Lee}, phone: {type: string, example: 555-0002}}\n"
            f"steps:{steps}"
        )
        return tmp_path / f"{name}.yaml"

    return using


def mails(site):
    return [(mail["to"], mail["subject"], mail["body"]) for mail in site.sent()]


def test_each_used_write_is_guarded_and_proved_before_the_next(site, using, replay):
    site.switch(fault="fake")
    result = replay(using(), VALUES, brief=True)
    assert (result.status, len(result.writes), result.line, mails(site)) == ("uncertain", 1, 7, [])
    site.switch(fault="clear_always")
    result = replay(using(), VALUES, patience=0.5)
    assert (result.status, result.line, mails(site)) == ("partial", 9, [])
    site.reset()
    result = replay(using(), VALUES)
    assert (result.status, [write.proof for write in result.writes]) == ("succeeded", ["fresh page"] * 2)
    assert (mails(site), [c["name"] for c in site.contacts() if c["phone"] == "555-0001"]) == ([MAIL], ["Anna Lee"])


def test_a_fixed_value_is_still_a_value(site, using, replay):
    contacts = site.contacts()
    result = replay(using("\n  - use: change-phone.yaml\n    with: {name: Ann L}\n"), VALUES, patience=0.5)
    assert (result.cause, site.contacts()) == ("no_match", contacts)


@pytest.mark.browser
def test_killed_in_mid_write_it_writes_once(site, using, cli, tmp_path):
    stored, killed, writes = threading.Event(), threading.Event(), []

    def hold_the_mail(stage):
        writes.append(stage)
        if writes.count("stored") == 2:
            stored.set()
            killed.wait(60)

    site.on_write = hold_the_mail
    command = ["run", using(), *(f"--param={name}={value}" for name, value in VALUES.items()), "--key=k", "--json"]
    process = cli.start(*command)
    assert stored.wait(120)
    process.kill()
    process.communicate(timeout=120)
    killed.set()
    # The run is settled by the proof that it was made with, whatever the file says by now.
    used = tmp_path / "send-mail.yaml"
    used.write_text(used.read_text().replace("load: /sent", "load: /inbox"))
    assert json.loads(cli(*command).stdout)["status"] == "succeeded"
    assert (mails(site), writes.count("received")) == ([MAIL], 2)


def test_the_gate_binds_what_is_used_and_holds_it_to_the_trust_root(site, using, example, engine, wait_for, cli):
    def gate(path):
        return wait_for(validate(engine, load_file(path), reset=site.reset, settings=Settings(patience=1)))

    path = using(SEND.replace(".yaml", ""))
    with pytest.raises(BadInput, match="The library has no workflow send-mail"):
        load_file(path)
    assert gate(example("send-mail")).published
    assert gate(path).published
    example("send-mail", ("    has: {Subject: '${subject}'}\n", ""))
    weaker = gate(using(SEND))
    assert (weaker.published, weaker.version, "loosened" in weaker.needs_approval[0]) == (False, 2, True)
    cli("retire", "send-mail")
    assert cli("do", "Give Bo Li the number 555-0003").returncode == 0
    assert mails(site) == [("a@example.com", "Bo Li", "555-0003")]
    with pytest.raises(BadInput, match="send-mail@1 is retired"):
        load_file(using(SEND.replace(".yaml", "")))


def test_a_heal_inside_a_used_workflow_gives_a_repair_that_runs(site, using, replay):
    site.switch(design="renamed")
    repaired = workflow_file.load(replay(using(SEND), VALUES).candidate)
    result = replay(repaired, VALUES)
    assert (result.status, result.healed, len(mails(site))) == ("succeeded", [], 2)


def test_a_loaded_text_stands_by_itself_at_any_depth(using):
    inner = using()
    jsonschema.validate(YAML().load(inner), workflow_schema())
    outer = "\n  - each: who\n    as: one\n    steps: [{use: renumber.yaml, with: {who: '${one}'}}]\n"
    file = workflow_file.load(using(f"{outer}  - use: renumber.yaml\n  - open: /sent\n", "outer"))
    assert workflow_file.loads(file.text).workflow == file.workflow
    assert [len(write.proof) for write in file.workflow.writes] == [1] * 4
    assert [file.line_of(step) for step in (*file.workflow.writes, file.workflow.steps[-1])] == [9, 9, 10, 10, 11]


def test_another_fixed_recipient_needs_approval(using):
    old, new = (workflow_file.load(using(SEND.replace("a@", to))).workflow for to in ("a@", "b@"))
    assert breaches(old, new) == ["recipient no longer stands for 'a@example.com'."]


def test_what_a_used_workflow_accepts_is_not_widened(using, example):
    example("send-mail", ("example: Lunch", "example: Lunch, enum: [Lunch, Dinner]"))
    assert workflow_file.load(using(SEND)).workflow.parameters["who"].enum == ["Lunch", "Dinner"]
    for subject, message in [("Tea", "does not take 'Tea'"), ("Re ${who}", "only certain values")]:
        with pytest.raises(BadInput, match=message):
            workflow_file.load(using(SEND.replace("${who}", subject)))


DEFERRED = ("  - open: /compose\n", '  - open: /compose\n  - {click: button "X", irreversible: x, proof: final}\n')


@pytest.mark.parametrize(
    ("steps", "edits", "message"),
    [
        ("\n  - use: renumber.yaml\n", [], "in a circle"),
        ("\n  - use: absent.yaml\n", [], "absent.yaml"),
        ("\n  - use: send-mail.yaml\n", [], "needs a value for recipient"),
        ("\n  - use: send-mail.yaml\n    optional: true\n", [], "only `with"),
        (SEND.replace("subject:", "subjekt:"), [], "no parameter subjekt"),
        (SEND.replace("${who}", "${whom}"), [], "whom is not a parameter"),
        (SEND.replace("'${who}'", "[a, b]"), [], "subject takes a string"),
        (SEND, [("message: {type: string", "message: {type: file")], "message takes a file"),
        (STEPS, [("with: demo", "with: robin")], "a run has one account"),
        (SEND + "  - use: change-phone.yaml\n    with: {name: Bo}\n", [DEFERRED], "Use it last"),
        ("\n  - use: change-phone.yaml\n    with: {name: ''}\n", [], "name does not take ''"),
    ],
)
def test_what_would_lose_a_guarantee_is_refused_at_its_line(using, example, steps, edits, message):
    example("send-mail", *edits)
    with pytest.raises(BadInput, match=rf"(?s){message}.*renumber.yaml:[789]:"):
        workflow_file.load(using(steps))
