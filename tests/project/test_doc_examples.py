"""Runs the examples of the manual as they are written, on the demo site, and follows its links."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.folders import ROOT
from tests.support.postgres import Postgres, programs

DOCS = ROOT / "docs"


@pytest.fixture(autouse=True)
def on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def python(example, tmp_path):
    """Saves each example that begins with its file's name, and runs Python beside them."""
    example("send-mail")
    for page in ("python.md", "operations.md"):
        for code, name in re.findall(r"(?s)```python\n(# (\w+\.py)\n.*?)```", (DOCS / page).read_text()):
            (tmp_path / name).write_text(code)

    def python(*arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=300)  # fmt: skip
        print(done.stdout, done.stderr)
        return done

    return python


@pytest.mark.browser
def test_the_scripts(site, python):
    assert python("send.py").stdout == "succeeded fresh page\n"
    for _ in range(2):
        assert python("invite.py").stdout.split()[1::2] == ["succeeded"] * 3
    assert [mail["subject"] for mail in site.sent()] == ["Q3", "Lunch", "Lunch", "Lunch"]


@pytest.mark.browser
def test_the_fastapi_route(site, python):
    caller = """
from fastapi.testclient import TestClient
from server import app

mail = {"recipient": "bo@example.com", "subject": "Q3", "message": "Hi"}
with TestClient(app) as caller:
    for body in (mail, mail, {}):
        reply = caller.post("/mails", json=body, headers={"Idempotency-Key": "k"})
        print(reply.status_code, reply.json().get("status"))
"""
    assert (python("-c", caller).stdout, len(site.sent())) == ("200 succeeded\n200 succeeded\n422 None\n", 1)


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


def shell(script, folder):
    subprocess.run(["sh", "-ec", script], cwd=folder, stdin=subprocess.DEVNULL, timeout=300, check=True)


@pytest.fixture
def blocks(example, tmp_path):
    """The examples of the page on operations, by language."""
    page = (DOCS / "operations.md").read_text()
    example("send-mail")
    (tmp_path / "rows.csv").write_text(re.findall(r"(?s)```csv\n(.*?)```", page)[0])
    return lambda language: re.findall(rf"(?s)```{language}\n(.*?)```", page)


@pytest.mark.browser
def test_the_batch_and_the_crontab(site, blocks, tmp_path):
    shell(blocks("sh")[0], tmp_path)
    assert "0042,3,succeeded" in (tmp_path / "results.csv").read_text()
    (tmp_path / "secrets.env").write_text(f"export WELLWORN_SECRET_PASSWORD={site.password}")
    line = blocks("crontab")[0].partition("cd /srv/mail && ")[2].replace("\\%", "%")
    shell(f"unset WELLWORN_SECRET_PASSWORD; {line}", tmp_path)
    assert [mail["subject"] for mail in site.sent()] == ["Lunch", "Q3"] * 2


@pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")
@pytest.mark.browser
def test_the_queue(site, blocks, tmp_path):
    with Postgres() as postgres:
        script = re.sub(r"postgresql://\S+", f"'{postgres.new_database()}'", blocks("sh")[1])
        shell(f"trap 'kill $! && wait' EXIT\n{script}", tmp_path)
    assert [mail["subject"] for mail in site.sent()] == ["Lunch", "Q3"]


@pytest.mark.browser
def test_the_tutorial(site, example, tmp_path):
    """The example workflow stands for its first step, which tests/recorder/test_window.py does in a real window."""
    page = (DOCS / "tutorial.md").read_text().replace("http://127.0.0.1:8025", site.url)
    example("send-mail")
    (tmp_path / "rows.csv").write_text(re.findall(r"(?s)```csv\n(.*?)```", page)[0])
    review, run, validate, batch = re.findall(r"(?s)```sh\n(.*?)```", page)
    shell(review + run, tmp_path)
    assert [mail["subject"] for mail in site.sent()] == ["Q3"]
    shell(validate + batch, tmp_path)
    assert [mail["subject"] for mail in site.sent()][-3:] == ["Keys", "Invoice 2041", "Workshop"]


def test_the_recipes_use_real_commands_and_flags():
    calls = re.findall(r"(?m)(?:^|&& )wellworn (\w+)(.*)", (DOCS / "recipes.md").read_text())
    assert calls
    for name, rest in calls:
        command = importlib.import_module(f"wellworn.cli.commands.{name}").command
        assert set(re.findall(r"--[\w-]+", rest)) <= {flag for option in command.params for flag in option.opts}, name


@pytest.mark.parametrize("page", [*DOCS.parent.glob("*.md"), *DOCS.glob("*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for address in re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', re.sub(r"(?s)```.*?```", "", page.read_text())):
        name, _, anchor = address.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), address
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], address
