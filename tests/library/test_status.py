"""What needs a person, and what does not."""

import json
import os
import shlex
import subprocess
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import lxml.html
import pytest

import wellworn
from tests.conftest import COMMAND
from tests.support.outputs import command
from tests.support.past_runs import PastRuns
from wellworn.core.errors import BadInput
from wellworn.core.result import Heal
from wellworn.library.home import open_home
from wellworn.library.runs.history import Runs
from wellworn.library.runs.invocation import Invocation
from wellworn.library.runs.open_batches import noting_batch
from wellworn.library.runs.since import moment_of
from wellworn.library.status.overview import note_login, overview
from wellworn.library.versions.lifecycle import Passed, open_library

HEAL = [Heal(was='button "Send"', now='button "Send now"')]


@pytest.fixture
def past(home, tmp_path, monkeypatch):
    runs = Runs(open_home())
    past = PastRuns(runs, tmp_path / "Ann's jobs")
    monkeypatch.chdir(past.folder)
    yield past
    runs.close()


def kinds(past):
    return [concern.kind for concern in overview(past.runs).concerns]


def commands(past):
    [concern] = overview(past.runs).concerns
    return [move.command for move in concern.next]


def test_the_one_run_of_fifty_is_found(past):
    assert (command("status").exit_code, command("status").output.splitlines()[0]) == (0, "Nothing needs a person.")
    statuses = {17: ("uncertain", "unproved"), 30: ("failed", "refused"), 49: ("failed", "no_match")}
    ids = [past.add(*statuses.get(n, ["succeeded"]), subject=f"S{n}", key=f"k{n}", by=past.by_batch) for n in range(50)]
    done = command("status")
    assert done.exit_code == 1 and [one for one in ids if one in done.output] == [ids[17]]
    for words in ('subject "S17"', f"\n    wellworn settle {ids[17]}\n", "47 succeeded, 2 failed, 1 uncertain"):
        assert words in done.output
    told = json.loads(command("status", "--json").output)
    with wellworn.Client() as client:
        assert told == client.status().model_dump()
    assert told["summary"] == "Needs a person: 1 uncertain run."
    assert command("settle", ids[17], "--done").exit_code == 4
    assert kinds(past) == ["partial"]
    assert command("status", "--dismiss", ids[17]).exit_code == 0


@pytest.mark.parametrize(
    ("history", "found"),
    [
        ("ok changed", ["failing"]),
        ("ok unreachable", ["failing"]),
        ("ok unreachable unreachable ok", []),
        ("ok refused", []),
        ("ok refused no_match", []),
        ("ok refused no_match refused", ["failing"]),
        ("ok changed rehearsed", []),
        ("ok login", ["login"]),
        ("ok login ok", []),
        ("ok login uncertain", ["uncertain"]),
        ("uncertain ok", ["uncertain"]),
        ("partial ok", ["partial"]),
        ("changed", ["failing"]),
    ],
)
def test_what_a_history_says(past, history, found):
    for word in history.split():
        is_status = word in ("rehearsed", "uncertain", "partial")
        past.add(*(["succeeded"] if word == "ok" else [word] if is_status else ["failed", word]))
    assert kinds(past) == found


def test_a_dry_run_that_fails_is_no_alarm(past):
    past.add("succeeded")
    past.add("failed", "changed", is_dry=True)
    past.add(None, is_dry=True)
    assert kinds(past) == []


def test_wrong_rows_that_each_resume_tries_again_are_no_alarm(past):
    for row in "abc":
        past.add("failed", "refused", subject=row, key=row, by=past.by_batch)
        past.add("succeeded", by=past.by_batch)
    for row in "abcabc":
        past.add("failed", "refused", subject=row, key=row, by=past.by_batch)
    assert kinds(past) == []
    for row in "def":
        past.add("failed", "refused", subject=row, key=row, by=past.by_batch)
    assert commands(past)[1] == "wellworn batch send-mail.yaml rows.csv --out 'my results.csv'"


def test_a_row_that_stopped_its_batch_is_not_hidden_by_another_workers_success(past):
    past.add("failed", "changed", key="a", by=past.by_batch, seconds=3600)
    past.add("succeeded", subject="b", key="b", by=past.by_batch)
    assert kinds(past) == ["failing"]
    past.add("succeeded", key="a", by=past.by_batch)
    assert kinds(past) == []


def test_a_killed_run_counts_and_a_running_one_does_not(past, wait_for):
    run = past.add(None, write="sent")

    async def while_it_runs():
        runs = Runs(open_home())
        async with runs.lock(f"run {run}"):
            return overview(runs).concerns

    assert wait_for(while_it_runs()) == []
    assert (kinds(past), commands(past)[0]) == (["uncertain"], f"wellworn settle {run}")
    refused = command("status", "--dismiss", run)
    assert refused.exit_code == 2 and "has a write in doubt" in refused.output


def test_a_run_killed_before_its_write_is_open_until_it_is_run_again(past):
    past.add(None, key="monday")
    past.add("succeeded", key="tuesday")
    assert kinds(past) == ["crashed"]
    past.add("succeeded", key="monday")
    assert kinds(past) == []


def test_a_partial_run_is_closed_only_by_its_own_request(past):
    past.add("partial", "refused", key="monday")
    past.add("succeeded", key="tuesday")
    assert kinds(past) == ["partial"]
    past.add("succeeded", subject="Corrected", key="monday")
    assert kinds(past) == []


def test_a_batch_with_rows_left_is_open_until_it_is_through(past, home):
    with noting_batch(home, "june", lambda: False):
        past.add("succeeded", key="june#1", by=past.by_batch)
        assert kinds(past) == []
    assert (kinds(past), commands(past)[0].split()[:2]) == (["stopped"], ["wellworn", "batch"])
    with noting_batch(home, "june", lambda: True):
        assert kinds(past) == []
    assert kinds(past) == []


def test_each_account_has_its_own_login(past):
    past.add("failed", "login", account="ann")
    past.add("succeeded", account="bo")
    assert commands(past)[0] == "wellworn login send-mail.yaml --account ann"
    note_login(past.runs, "send-mail", past.file.workflow.site, "bo")
    assert kinds(past) == ["login"]
    note_login(past.runs, "send-mail", past.file.workflow.site, "ann")
    assert kinds(past) == []


def test_a_dismissed_failure_does_not_hide_the_next(past):
    assert command("status", "--dismiss", past.add("failed", "changed")).exit_code == 0
    past.add("failed", "changed")
    assert kinds(past) == ["failing"]


def test_a_healing_file_is_open_until_its_repair_is_in_place(past, tmp_path, monkeypatch):
    repaired = past.path.read_text().replace('click: button "Send"', 'click: button "Send now"')
    (past.folder / "send-mail.healed.yaml").write_text(repaired)
    past.add("succeeded", healed=HEAL, candidate="send-mail.healed.yaml")
    monkeypatch.chdir(tmp_path)
    review, adopt = commands(past)
    assert 'button "Send now"' in pasted(review).stdout
    assert pasted(adopt).returncode == 0
    assert (past.path.read_text(), kinds(past)) == (repaired, [])


def test_a_library_workflow_is_called_by_its_name(past):
    library = open_library()
    version = library.add(past.file, "user", "added")
    library.publish(version, Passed(version.site, None, [], ()))
    past.file, by = library.file(version), Invocation(str(past.folder))
    past.add("succeeded", by=by)
    library.note_run(version, past.add("failed", "changed", by=by), "changed", "")
    assert commands(past)[1].startswith("wellworn run send-mail --param recipient=")
    past.add("succeeded", by=by)
    assert commands(past) == ["wellworn validate send-mail"]
    library.retire("send-mail")
    assert kinds(past) == []
    library.db.close()


def test_values_stay_text_in_a_command_and_on_the_page(past):
    subject = "<script>$(touch x) `id` 'a' \"b\"\n[red]中"
    by = replace(past.by_run, flags={"--env": ["test"], "--no-agent": []})
    past.add("failed", "changed", subject=subject, key="my key", by=by, reason="<img src=x>")
    again = commands(past)[1]
    assert shlex.split(again) == [
        *("wellworn", "run", "send-mail.yaml", "--env", "test", "--no-agent", "--key", "my key"),
        *("--param", "recipient=bo@example.com", "--param", f"subject={subject}", "--param", "message=Hello"),
    ]
    assert again in command("status", "--html").output
    page = lxml.html.fromstring((past.folder / "status.html").read_text())
    assert page.xpath("//script | //img") == [] and again in [one.text for one in page.xpath("//pre")]


@pytest.mark.parametrize("subject", ["a\tb", "my quiet-heron-77"])
def test_no_command_is_given_that_would_send_another_value(past, subject):
    past.add("failed", "changed", subject=subject)
    assert [one.split()[1] for one in commands(past)] == ["report", "status"]


def test_a_rows_own_secret_is_asked_for_and_not_replaced_by_a_shared_one(past):
    text = past.file.text.replace("secrets: [password]", "secrets: [password]\nrow_secrets: [pin]")
    past.file = replace(past.file, text=text)
    past.add("failed", "changed")
    assert "--params '…'" in commands(past)[1]


def test_list_names_the_files_that_have_run(past):
    assert "No workflows yet" in command("list").output
    past.add("succeeded")
    told = command("list").output
    assert "No workflows yet" not in told and str(past.path) in told


def test_runs_since(past):
    past.add("succeeded", days=4)
    recent = [past.add("succeeded", days=2) for _ in range(25)]
    assert [row["run"] for row in json.loads(command("runs", "--since", "3d", "--json").output)] == recent[::-1]
    assert command("runs", "--since", "1h").output == "No run fits.\n"


@pytest.fixture
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        yield datetime(2025, 3, 31, 10, 0, tzinfo=UTC)  # the day after the clocks went forward
    time.tzset()


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("3d", "2025-03-28T10:00"),
        ("90m", "2025-03-31T08:30"),
        ("today", "2025-03-30T22:00"),
        ("yesterday", "2025-03-29T23:00"),
        ("2025-03-01", "2025-02-28T23:00"),
        ("2025-03-31 08:15", "2025-03-31T06:15"),
        ("2025-03-31T08:15Z", "2025-03-31T08:15"),
        ("9:30", "2025-03-31T07:30"),
        ("18:00", "2025-03-30T16:00"),
    ],
)
def test_moments(in_berlin, text, moment):
    assert moment_of(text, in_berlin) == f"{moment}:00+00:00"


@pytest.mark.parametrize(
    "text", ["", "3", "3 months", "01/02/2025", "2025-02-30", "25:00", "9" * 20 + "d", "2030-01-01"]
)
def test_what_is_no_past_moment_is_told_with_the_forms(in_berlin, text):
    with pytest.raises(BadInput, match="Give a date"):
        moment_of(text, in_berlin)


def pasted(line):
    environment = os.environ | {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(line, shell=True, env=environment, capture_output=True, text=True, timeout=300)


@pytest.mark.browser
def test_the_command_for_a_failed_batch_finishes_it_from_another_folder(site, example, cli, tmp_path):
    example("send-mail")
    (tmp_path / "Ann's rows.csv").write_text("recipient,subject\nbo@example.com,Hi\n")
    site.switch(down=True)
    flags = "--param", "message=It's $5", "--account", "ann", "--retries", "0", "--notify", "true token-123"
    assert cli("batch", "send-mail.yaml", "Ann's rows.csv", *flags).returncode == 1
    site.switch(down=False)
    told = command("status", "--json").output
    [concern] = json.loads(told)["concerns"]
    assert "token-123" not in told and pasted(concern["next"][1]["command"]).returncode == 0
    assert [(mail["subject"], mail["body"]) for mail in site.sent()] == [("Hi", "It's $5")]
    assert command("status").exit_code == 0


@pytest.mark.browser
def test_a_batch_that_is_killed_in_a_write_is_finished_by_the_commands_of_status(site, example, cli, tmp_path):
    (tmp_path / "rows.csv").write_text("recipient,subject,message\nbo@example.com,A,Hi\nbo@example.com,B,Hi\n")
    site.on_write = lambda now: now == "stored" and (process.kill() or process.wait())
    process = cli.start("batch", example("send-mail"), "rows.csv")
    process.wait(120)
    site.on_write = None
    concerns = json.loads(command("status", "--json").output)["concerns"]
    assert [concern["kind"] for concern in concerns] == ["uncertain", "stopped"]
    assert [pasted(concern["next"][0]["command"]).returncode for concern in concerns] == [0, 0]
    assert (sorted(mail["subject"] for mail in site.sent()), command("status").exit_code) == (["A", "B"], 0)
