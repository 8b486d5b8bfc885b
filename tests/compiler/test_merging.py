"""Several recordings of one task, compiled into one workflow."""

import json
from dataclasses import replace

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import walk
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.fixtures.demonstrations import DEMONSTRATIONS, type_into

TEAM = """<h1>New team</h1>%s
<form onsubmit="event.preventDefault(); store({team: team.value, kind: kind.value, note: note.value, members: [...$('#members').children].map(li => li.textContent).join(', ')}).then(() => window.isListed = true)">
  <label>Team <input id="team"></label> <label>Kind <input id="kind"></label> <label>Note <input id="note"></label>
  <label>Member <input id="member"></label>
  <button type="button" onclick="$('#members').append(Object.assign(document.createElement('p'), {textContent: member.value})); member.value = ''">Add member</button>
  <div id="members"></div> <label><input type="checkbox"> Urgent</label> <button>Save</button>
</form><ul id="stored"></ul>"""
TERMS = """<style>form {display: none}</style><button onclick="$('style').remove(); this.remove()">I have read the rules</button>"""


@pytest.fixture
def team(pages, stored_trace):
    def team(name, members, *, terms=False, note="", urgent=False):
        async def perform(page):
            if terms:
                await page.get_by_text("I have read the rules").click()
            for label, text in (("Team", name), ("Kind", "internal"), ("Note", note)):
                if text:
                    await type_into(page.get_by_label(label), text)
            for member in members:
                await type_into(page.get_by_label("Member"), member)
                await page.get_by_text("Add member").click()
            if urgent:
                await page.get_by_label("Urgent").check()
            await page.get_by_text("Save").click()
            await page.wait_for_function("window.isListed")

        pages["/"] = TEAM % (TERMS * terms)
        return stored_trace(pages.url, perform, task=f"Make the team {name} with {', '.join(members)}")

    return team


@pytest.fixture
def shown(site, stored_trace):
    """Records a demonstration on the demo site with other values, and names no parameter."""

    def shown(task, **values):
        demonstration = DEMONSTRATIONS[task]
        return stored_trace(site.url, replace(demonstration, values=demonstration.values | values).perform)

    return shown


def merged(first, *more, failed=()):
    file, warnings = compile_to_file(first, first.with_name("merged.yaml"), more=more, failed=failed)
    print(file.text, *warnings, sep="\n")
    return file, "\n".join(warnings)


def test_three_recordings_yield_a_parameter_an_optional_step_and_a_loop(pages, team, cli, replay, tmp_path):
    traces = [
        team("Apollo", ["Ann"]),
        team("Borealis", ["Bruno", "Chloe", "Dev"], terms=True, urgent=True),
        team("Cygnus", ["Elena", "Farid"], note="On trial"),
    ]
    compiled = cli("compile", *traces, "--out", "team.yaml")
    file = workflow_file.load(tmp_path / "team.yaml")
    print(file.text)
    parameters = {name: (one.type, one.default) for name, one in file.workflow.parameters.items()}
    assert parameters == {"team": ("string", None), "members": ("list", None), "note": ("string", "")}
    assert [step.click for step in walk(file.workflow.steps) if step.optional] == ['button "I have read the rules"']
    assert '`check checkbox "Urgent"` was left out' in compiled.stderr

    pages["/"] = TEAM % TERMS
    flags = ["--param=team=Draco", *(f"--param=members={name}" for name in ("Gus", "Hugo", "Imani", "Jo"))]
    assert json.loads(cli("run", "team.yaml", *flags, "--json").stdout)["status"] == "succeeded"
    pages["/"] = TEAM % ""
    assert replay(file, {"team": "Eridanus", "members": ["Keiko"], "note": "New"}).status == "succeeded"
    assert pages.records[3:] == [
        {"team": "Draco", "kind": "internal", "note": "", "members": "Gus, Hugo, Imani, Jo"},
        {"team": "Eridanus", "kind": "internal", "note": "New", "members": "Keiko"},
    ]


def test_the_record_is_a_parameter_and_another_task_is_refused_where_it_parts(site, shown, replay):
    first = shown("change-phone")
    file, _ = merged(first, shown("change-phone", name="Hugo Silva", phone="555-0777"))
    name, phone = file.workflow.parameters
    assert replay(file, {name: "Anna Lee", phone: "555-0001"}).status == "succeeded"
    assert [contact["name"] for contact in site.contacts() if contact["phone"] == "555-0001"] == ["Anna Lee"]
    with pytest.raises(BadInput, match=r'differ at step 5:\n.*link "Edit".*\n.*link "Delete"'):
        merged(first, shown("delete-contact", name="Dev Lee"))


def test_a_write_for_each_item_is_proved_in_each_round(site, stored_trace, replay):
    def mails(*recipients):
        mail = DEMONSTRATIONS["send-mail"]

        async def script(page, values):
            for recipient in recipients:
                await mail.script(page, values | {"recipient": recipient})

        return stored_trace(site.url, replace(mail, script=script).perform)

    file, _ = merged(mails("a@example.com"), mails("b@example.com", "c@example.com"))
    site.reset()
    (name,) = file.workflow.parameters
    site.switch(fault="fake", fault_skip=2)
    result = replay(file, {name: [f"{letter}@example.com" for letter in "wxyz"]})
    assert (result.status, [write.state for write in result.writes]) == ("uncertain", ["proved", "proved", "sent"])
    assert [mail["to"] for mail in site.sent()] == ["w@example.com", "x@example.com"]


def test_a_proof_needs_every_recording_and_must_not_hold_in_a_failed_one(pages, team):
    first, second, wrong = team("Apollo", ["Ann"]), team("Borealis", ["Bo"]), team("Cygnus", ["Cy"], terms=True)
    pages.forgets = True
    unsaved = team("Draco", ["Dev"])
    pages["/records"] = (422, {}, "[]")
    refused = team("Eridanus", ["Eve"], terms=True)

    file, warnings = merged(first, second, refused, failed=[unsaved])
    assert file.workflow.final
    assert "rules" not in file.text
    assert f"{refused} failed" in warnings
    for more, failed, why in [([unsaved], [], "not every recording"), ([], [wrong], f"also held in {wrong}")]:
        file, warnings = merged(first, second, *more, failed=failed)
        assert (file.workflow.final, why in warnings, "uncertain" in warnings) == ([], True, True)
    with pytest.raises(BadInput, match="Every one of these sessions failed"):
        merged(refused, failed=[unsaved])
