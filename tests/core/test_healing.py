"""A target is found again after a redesign only where one element clearly is it."""

from pathlib import Path

import pytest

from tests.replayer.test_structure import add_ann
from wellworn.core.workflow import workflow_file

pytestmark = pytest.mark.usefixtures("no_timers")

MAIL = {"recipient": "bo@example.com", "subject": "Hi", "message": "Hello"}
PAGE = """<label>Name <input></label>%s<ul id="stored"></ul><script>const record = () => ({name: $("input").value})</script>"""
KEEP = '<button id="keep" class="wide" onclick="store(record())">Save</button>'
WIPE = '<button class="wide" onclick="store({wiped: 1})">Wipe</button>'


def test_renamed_targets_heal_and_the_mended_file_is_offered(site, example, replay):
    path = example("send-mail", ("steps:\n  - open", "steps:\n  # Ours.\n  - open"))
    original = path.read_text()
    site.switch(design="renamed")
    result = replay(path, MAIL)
    assert result.status == "succeeded"
    assert [heal.now for heal in result.healed] == ['textbox "Topic"', 'button "Deliver"']
    assert path.read_text() == original
    assert "# Ours." in workflow_file.load(result.candidate).text
    again = replay(Path(result.candidate), MAIL)
    assert (again.status, again.healed) == ("succeeded", [])
    assert [mail["subject"] for mail in site.sent()] == ["Hi", "Hi"]


def test_a_wrong_heal_never_writes(pages, compile_stored, replay):
    pages["/"] = PAGE % (KEEP + WIPE)
    file = compile_stored(pages.url, add_ann, {"name": "Ann"})
    for buttons in (WIPE, WIPE.replace("Wipe", "Save draft") + WIPE.replace("Wipe", "Save copy")):
        pages["/"] = PAGE % buttons
        assert replay(file, {"name": "Bo"}, patience=0.2).cause == "changed"
    pages["/"] = PAGE % WIPE.replace("<button", '<button id="keep"').replace("Wipe", "Go")
    assert "The guard blocked" in replay(file, {"name": "Bo"}).reason
    pages["/"] = PAGE % KEEP.replace("button", "a").replace("id=", 'href="#" title=')
    assert replay(file, {"name": "Bo"}).healed[0].now == 'link "Save"'
    assert pages.records[1:] == [{"name": "Bo"}]


def test_a_parameter_is_never_healed(site, example, replay):
    before = site.contacts()
    result = replay(example("delete-contact"), {"name": "Ann Le"}, patience=0.5)
    assert (result.status, result.cause, result.healed) == ("failed", "no_match", [])
    assert site.contacts() == before
