"""Runs the tutorial on a real Django admin, and the Python examples on the demo site, as they are written."""

import os
import re
import runpy
import shlex
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from tests.support.folders import ROOT
from tests.support.ports import free_port

DOCS = ROOT / "docs"


@pytest.fixture
def scripts(example, tmp_path, monkeypatch):
    """Saves each example that begins with its file's name, in the current folder."""
    example("send-mail")
    for code, name in re.findall(r"(?s)```python\n(# (\w+\.py)\n.*?)```", (DOCS / "python.md").read_text()):
        (tmp_path / name).write_text(code)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def python(scripts):
    def python(*arguments):
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)
        print(done.stdout, done.stderr)
        return done

    return python


@pytest.mark.browser
def test_the_scripts(site, scripts, capsys):
    for name in ("send.py", "invite.py", "invite.py"):
        runpy.run_path(name)
    assert capsys.readouterr().out.splitlines() == ["succeeded fresh page", *["succeeded"] * 4]
    assert [mail["subject"] for mail in site.sent()] == ["Q3", "Lunch", "Lunch"]


@pytest.mark.browser
def test_the_fastapi_route(site, scripts):
    mail = {"recipient": "bo@example.com", "subject": "Q3", "message": "Hi"}
    with TestClient(runpy.run_path("server.py")["app"]) as caller:
        replies = [caller.post("/mails", json=body, headers={"Idempotency-Key": "k"}) for body in (mail, mail, {})]
    answers = [(reply.status_code, reply.json().get("status")) for reply in replies]
    assert (answers, len(site.sent())) == ([(200, "succeeded"), (200, "succeeded"), (422, None)], 1)


@pytest.mark.browser
def test_the_pytest_tests_and_what_a_failure_says(site, python, example, tmp_path):
    example("send-mail", (site.url, "http://127.0.0.1:1"))
    example("delete-contact")
    (tmp_path / "test_more.py").write_text(
        "def test_absent(run_workflow): run_workflow('delete-contact.yaml', {'name': 'Nobody'}, timeout=1)\n"
        "def test_mistyped(run_workflow): run_workflow('delete-contact.yaml', {'nmae': 'Ann Lee'})\n"
    )
    told = python("-m", "pytest", "--base-url", site.url, "--screenshot", "only-on-failure").stdout
    assert ("2 failed, 2 passed in" in told, len(site.sent()), site.login_attempts) == (True, 1, 1)
    assert re.search(r'(?s)ended failed \(no_match\).*delete-contact.yaml:\d+.*STOPPED  click link "Delete"', told)
    assert "Did you mean name?" in told
    assert [path.read_bytes()[:2] for path in (tmp_path / "test-results").rglob("*.jpg")] == [b"\xff\xd8"]


def test_the_plugin_costs_other_tests_no_import(python, tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_other():\n"
        "    assert {name for name in sys.modules if 'wellworn.' in name} == {'wellworn._pytest'}\n"
        "    assert not {'playwright', 'pydantic'} & {*sys.modules}\n"
    )
    assert python("-m", "pytest", "test_other.py", "-p", "no:playwright", "-p", "no:anyio").returncode == 0


@pytest.fixture
def type_in(cli, tmp_path, monkeypatch):
    """Does what a shell does with a line, and returns what it printed. wellworn itself is forked, which is quicker."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    in_background = []

    def type_in(line):
        program, *arguments = shlex.split(line)
        if program == "export":
            monkeypatch.setenv(*arguments[0].split("="))
            return ""
        if line.endswith(" &"):
            in_background.append(subprocess.Popen(f"exec {line.removesuffix('&')}", shell=True, cwd=tmp_path))
            wait_until_it_listens(in_background[-1], int(arguments[arguments.index("runserver") + 1]))
            return ""
        if program == "wellworn":
            done = cli(*arguments)
        else:
            done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, (line, done.stderr)
        return done.stdout + done.stderr

    yield type_in
    for process in in_background:
        process.kill()
        process.wait()


def wait_until_it_listens(server, port):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("The tutorial's server ended.")


@pytest.mark.browser
def test_the_tutorial(type_in, tmp_path):
    """It takes the way for a machine with no screen, with three rows. tests/recorder/test_window.py has the window."""
    port = str(free_port())
    page = re.sub(r"\b40\b", "3", (DOCS / "tutorial.md").read_text()).replace("8000", port)
    (tmp_path / "add-group.json").write_text((DOCS / "tutorial" / "add-group.json").read_text().replace("8000", port))
    _installing, *blocks = re.findall(r"(?s)```sh\n(.*?)```", page)

    lines = [line for line in "".join(blocks).splitlines() if not line.startswith("wellworn record ")]
    printed = "".join(map(type_in, lines))

    with closing(sqlite3.connect(tmp_path / "db.sqlite3")) as db:
        groups = [name for (name,) in db.execute("SELECT name FROM auth_group ORDER BY id")]
    assert groups == ["Editors", "Authors", "Team 1", "Team 2", "Team 3"]
    quoted = "".join(re.findall(r"(?s)```text\n(.*?)```", page)).splitlines()
    promised = [*(re.sub(r", (…|[\d.]+ s)$", "", line) for line in quoted), "Ready.", "Nothing needs a person."]
    assert [words for words in promised if words not in printed] == []
