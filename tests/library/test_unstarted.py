"""A job that a scheduler starts with bad input has no run, and still needs a person."""

import json
import os
import pty
import shlex
import subprocess

import pytest

from tests.conftest import COMMAND
from tests.support.folders import ROOT
from tests.support.outputs import command


@pytest.fixture(autouse=True)
def jobs(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WELLWORN_SECRET_PASSWORD", "hunter2-hunter2")
    (tmp_path / "mail.yaml").write_text((ROOT / "workflows/send-mail.yaml").read_text())


def concerns():
    return json.loads(command("status", "--json").output)["concerns"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("batch mail.yaml gone.csv", "gone.csv"),
        ("run mail.yaml --retrys 2", "--retrys"),
        ("run mail.yaml --retries hunter3", "--retries"),
        ("run mail.yaml hunter3", "a word too many"),
        ("batch mail.yaml rows.csv --param hunter2-hunter2", "NAME=VALUE"),
    ],
)
def test_it_is_listed_once_until_it_is_dismissed(line, cause, tmp_path):
    assert [command(*line.split()).exit_code for _ in range(2)] == [2, 2]
    [concern] = concerns()
    assert (concern["kind"], concern["workflow"]) == ("unstarted", "mail.yaml")
    assert cause in concern["reason"] and str(tmp_path) in concern["reason"] and "hunter" not in str(concern)
    told = command("status", "--html")
    assert told.exit_code == 1 and "1 unstarted job" in told.output and cause in (tmp_path / "status.html").read_text()
    assert command(*shlex.split(concern["next"][0]["command"])[1:]).exit_code == 0


def test_only_the_same_job_clears_it(cli, tmp_path):
    assert cli("batch", "mail.yaml", "rows.csv").returncode == 2
    (tmp_path / "rows.csv").write_text("recipient,subject,message\n")
    (tmp_path / "other.yaml").write_text((tmp_path / "mail.yaml").read_text())
    for words, left in ((["other.yaml"], 1), (["mail.yaml", "--dry-run"], 1), (["mail.yaml"], 0)):
        assert (cli("batch", *words, "rows.csv").returncode, len(concerns())) == (0, left)


def test_a_person_at_a_terminal_has_seen_the_error():
    ours, theirs = pty.openpty()
    done = subprocess.run([COMMAND, "run", "mail.yaml", "--retrys"], stdin=subprocess.DEVNULL, stderr=theirs)
    os.close(ours), os.close(theirs)
    assert (done.returncode, concerns()) == (2, [])
