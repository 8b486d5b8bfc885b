"""`wellworn import` performs a DevTools Recorder file once, and gives a workflow that replays."""

import json

import pytest

from tests.support.outputs import assert_expected, command
from wellworn.core.workflow import workflow_file


def at(name, css, kind="click", **more):
    """A step as the Recorder panel writes it."""
    selectors = [[f"aria/{name}"], [css], [f"pierce/{css}"]]
    return {"type": kind, "target": "main", "selectors": selectors, "offsetX": 5, "offsetY": 5, **more}


def recording(url, *steps, title="Recording 1/31/2026 at 9:00:00 AM"):
    viewport = {"type": "setViewport", "width": 1000, "height": 700, "deviceScaleFactor": 1, "isMobile": False}
    opening = {"type": "navigate", "url": url, "assertedEvents": [{"type": "navigation", "url": url, "title": ""}]}
    return json.dumps({"title": title, "steps": [viewport, opening, *steps]})


def key(name):
    return [{"type": kind, "target": "main", "key": name} for kind in ("keyDown", "keyUp")]


def test_an_imported_recording_is_performed_once_and_replays(site, cli, replay, tmp_path):
    steps = [
        at("Username", "#username"),
        at("Username", "#username", "change", value=site.user),
        *key("Tab"),
        at("Password", "#password", "change", value=site.password),
        *key("Enter"),
        at('Compose[role="link"]', "a.gone"),
        at("To", "#to", "change", value="ana@example.com"),
        at("Renamed since", "#subject", "change", value="Lunch"),
        at("Message", "#body", "change", value="At noon"),
        {"type": "waitForExpression", "expression": "document.forms[1].submit()"},
        at("Send", "#send"),
    ]
    (tmp_path / "mail.json").write_text(recording(site.url, *steps), encoding="utf-8-sig")
    asked = cli("import", "mail.json")
    assert (asked.returncode, "performs the task once" in asked.stderr, site.login_attempts) == (2, True, 0)
    done = cli("import", "mail.json", "--yes")
    assert (done.returncode, len(site.sent())) == (0, 1)
    file = workflow_file.load(tmp_path / "mail.yaml")
    assert site.password not in file.text + done.stderr and "Delete mail.json" in done.stderr
    result = replay(file, {"to": "bo@example.com", "subject": "Q3", "message": "Soon"})
    assert (result.status, result.proof) == ("succeeded", "fresh page")
    assert [(mail["to"], mail["body"]) for mail in site.sent()] == [("ana@example.com", "At noon"), ("bo@example.com", "Soon")]  # fmt: skip


@pytest.mark.browser
def test_a_question_is_answered_only_with_leave(pages, cli, tmp_path):
    pages["/"] = '<iframe src="/inner"></iframe>'
    pages[
        "/inner"
    ] = """<select aria-label="Size"><option value="s">Small<option value="l">Large</select><ul id="stored"></ul>
    <button onclick="confirm('Sure?') && store({size: $('select').value})">Save</button>"""
    steps = [at("Size", "select", "change", value="l", frame=[0]), at("Save", "button", frame=[0])]
    (tmp_path / "size.json").write_text(recording(pages.url, *steps))
    done = cli("import", "size.json", "--yes")
    assert (done.returncode, pages.records) == (1, [])
    assert "step 4 (click): the page asked 'Sure?'" in done.stderr and "Nothing was sent" in done.stderr
    assert cli("import", "size.json", "--yes", "--accept-dialogs", "--out", "size.yaml").returncode == 0
    assert pages.records == [{"size": "l"}]
    assert workflow_file.load(tmp_path / "size.yaml").workflow.writes[0].dialogs[0].says == "Sure?"


@pytest.mark.browser
def test_a_start_in_a_new_tab_accented_keys_and_a_frame_from_another_site(pages, cli, tmp_path):
    form = """<input aria-label="Name"><button onclick="store({%s: $('input').value})">Save</button><ul id="stored"></ul>"""
    pages["/"] = form % "outer" + f'<iframe src="{pages.other_site}/inner?visit=2"></iframe>'
    pages["/inner"] = form % "inner"
    shortcut = at("Our site", "#tile", assertedEvents=[{"type": "navigation", "url": f"{pages.url}/"}])
    in_frame = [at("Name", "input", "change", value="Ren"), *key("Dead"), *key("é"), at("Save", "button")]
    steps = [step | {"target": f"{pages.other_site}/inner?visit=1"} for step in in_frame]
    (tmp_path / "name.json").write_text(recording("chrome://new-tab-page/", shortcut, *steps))
    assert cli("import", "name.json", "--yes").returncode == 0
    assert pages.records == [{"inner": "René"}]
    assert workflow_file.load(tmp_path / "name.yaml").workflow.browser.viewport == "1000x700"


def test_a_file_that_cannot_be_played_is_refused_before_any_step(pages, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = {
        "a Puppeteer script": "const puppeteer = require('puppeteer');",
        "other JSON": "[1]",
        "no steps": '{"title": "T"}',
        "an unknown step": recording(pages.url, at("Go", "a", "clik")),
        "a change with no value": recording(pages.url, at("Go", "a", "change")),
        "a wrong button": recording(pages.url, at("Go", "a", button="fourth")),
        "no first page": json.dumps({"steps": [at("Go", "a")]}),
        "a local file": recording(pages.url, {"type": "navigate", "url": "file:///notes.html"}),
    }
    told = ""
    for case, text in cases.items():
        (tmp_path / "r.json").write_text(text)
        done = command("import", "r.json", "--yes")
        assert (done.exit_code, pages.requests) == (2, []), case
        told += f"=== {case}\n{done.output}\n"
    assert_expected("import-errors", told)
