"""Today's code carries on with the work that each release left. released/N/in-use/make.py says what that was."""

import csv
import errno
import hashlib
import json
import re
import shutil
import sqlite3
import time
from contextlib import ExitStack, closing

import psycopg
import pytest

from tests.support.folders import TESTS
from tests.support.outputs import command
from tests.support.postgres import Postgres, programs
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import on_site
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.fixtures import DemoSite
from wellworn.fixtures.state import SiteSession

pytestmark = pytest.mark.browser
each_release = pytest.mark.parametrize("release", ["1", "2"])


@pytest.fixture
def left(release):
    return TESTS / "released" / release / "in-use"


def until(holds):
    deadline = time.monotonic() + 200
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture
def old_site(left, monkeypatch, home):
    """Serves the site as it was left. Keys and logins hold a digest of its address, so the port is the same too."""

    def serve(port):
        try:
            return sites.enter_context(DemoSite(port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:  # by another test, for a few seconds
                raise

    def restore(name):
        stored = json.loads((left / name).read_text())
        site = until(lambda: serve(int(stored["url"].rpartition(":")[2])))
        site._state.sessions |= {one["id"]: SiteSession(**one) for one in stored["sessions"]}
        for mail in stored["sent"]:
            site.add_sent(*mail)
        monkeypatch.setenv("WELLWORN_SECRET_PASSWORD", site.password)
        return site

    with ExitStack() as sites:
        yield restore


@pytest.fixture
def moved(left, tmp_path):
    """Copies the files here. Returns a function that reads a dump as if it had been made here."""
    shutil.copytree(left, tmp_path, dirs_exist_ok=True)

    def batch_name(found):
        """A batch is named after the path of its results."""
        return f"{found[1]}-{hashlib.sha256(str(tmp_path.resolve() / found[1]).encode()).hexdigest()[:8]}"

    def read(name):
        text = (left / name).read_text().replace("/srv/mail", str(tmp_path))
        return re.sub(r"(\w+\.results\.csv)-[0-9a-f]{8}", batch_name, text)

    return read


def subjects(site):
    return sorted(mail["subject"] for mail in site.sent())


def statuses(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row["status"] for row in csv.DictReader(file)]


@pytest.fixture
def old_home(old_site, moved, home):
    """Returns the site that this home folder has worked on."""
    with closing(sqlite3.connect(home / "wellworn.db")) as db:
        db.executescript(moved("wellworn.sql"))
    return old_site("site.json")


@each_release
def test_the_login_the_library_the_doubts_and_a_batch_carry_on(old_home, cli, tmp_path):
    site, before = old_home, subjects(old_home)

    def send(subject, *flags):
        values = {"recipient": "bo@example.com", "subject": subject, "message": "Hi"}
        done = cli("run", "send-mail", *(f"--param={name}={text}" for name, text in values.items()), *flags, "--json")
        return json.loads(done.stdout)

    library = {one["name"]: one["state"] for one in json.loads(command("list", "--json").stdout)}
    assert library == {"list-contacts": "validated", "send-mail": "suspended"}  # by the proofs that failed

    doubts = {run["key"]: run["run"] for run in json.loads(command("runs", "--json").stdout)}
    late, lost = send("late", "--key=late"), send("lost", "--key=lost", "--timeout=0.5")
    assert (late["status"], late["proof"], late["run"]) == ("succeeded", "fresh page", doubts["late"])
    assert (lost["status"], lost["run"]) == ("uncertain", doubts["lost"])
    assert subjects(site) == before

    assert cli("settle", doubts["lost"], "--not-done").stdout.startswith("failed: The write was not made.")
    assert send("lost", "--key=lost")["status"] == "succeeded"

    assert cli("batch", "send-mail.yaml", "rows.csv").returncode == 0
    assert statuses(tmp_path / "rows.results.csv") == ["succeeded"] * 5
    assert subjects(site) == sorted([*before, "lost", "twin", "z"])

    (rows,) = json.loads(cli("run", "list-contacts", "--json").stdout)["outputs"].values()
    assert sorted(row["Name"] for row in rows) == sorted(contact["name"] for contact in site.contacts())
    assert site.login_attempts == 0


@pytest.mark.parametrize("release", ["2"])
def test_a_direct_batch_and_a_partial_run_carry_on(old_home, cli, tmp_path):
    """The batch was cut off after its fifth write. The run was refused its second mail."""
    site, before = old_home, subjects(old_home)
    assert cli("batch", "send-mail.yaml", "direct.csv", "--direct").returncode == 0
    assert statuses(tmp_path / "direct.results.csv") == ["succeeded"] * 6
    assert subjects(site) == sorted([*before, "d6"])

    done = cli("run", "mail-each-contact.yaml", "--param=sought=Lee", "--param=subject=moved", "--key=each")
    told = [mail["to"] for mail in site.sent() if mail["subject"] == "moved"]
    assert done.returncode == 0
    assert sorted(told) == sorted(one["email"] for one in site.contacts() if "Lee" in one["name"])


@pytest.fixture(scope="module")
def postgres():
    if not programs():
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as postgres:
        yield postgres


@pytest.mark.parametrize(("release", "first"), [("1", "worker"), ("1", "batch"), ("2", "worker"), ("2", "batch")])
def test_queued_rows_are_done_once_whichever_starts_first(first, postgres, old_site, moved, cli, tmp_path):
    """One row is done, one was cut off after its write, and three wait."""
    url, site = postgres.new_database(), old_site("queue-site.json")
    batch = ("batch", "queued.yaml", "queued.csv", "--queue", url)
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(moved("queue.sql"))
        server.execute("UPDATE wellworn.procrastinate_workers SET last_heartbeat = now() - interval '1 minute'")

        def jobs():
            return len(server.execute("SELECT id FROM wellworn.procrastinate_jobs").fetchall())

        if first == "worker":
            cli.start("worker", "--queue", url)
            until(lambda: jobs() == 0)
            assert subjects(site) == ["cut", "twin", "twin", "y", "z"]
            assert cli(*batch).returncode == 0
        else:
            waiting = cli.start(*batch)
            until(lambda: jobs() > 4 or waiting.poll() is not None)
            cli.start("worker", "--queue", url)
            assert waiting.wait(200) == 0, waiting.stderr.read()
            until(lambda: jobs() == 0)
    assert subjects(site) == ["cut", "twin", "twin", "y", "z"]
    assert statuses(tmp_path / "queued.results.csv") == ["succeeded"] * 5


@each_release
@pytest.mark.parametrize("source", ["yaml", "trace"])
def test_its_workflows_run_and_its_traces_compile(source, left, site, replay, tmp_path):
    def run(name, /, **values):
        path = left / f"{name}.{source}"
        file = workflow_file.load(path) if source == "yaml" else compile_to_file(path, tmp_path / f"{name}.yaml")[0]
        result = replay(on_site(file, site.url), values)
        assert result.status == "succeeded"
        return result

    changed, deleted, *others = site.contacts()
    run("change-phone", name=changed["name"], phone="555-0199")
    run("delete-contact", name=deleted["name"])
    assert site.contacts() == [changed | {"phone": "555-0199"}, *others]
    (rows,) = run("list-contacts").outputs.values()
    assert sorted(row["Name"] for row in rows) == sorted(contact["name"] for contact in site.contacts())
