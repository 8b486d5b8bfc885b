"""A row's own secret reaches the site, and nothing that wellworn keeps or prints."""

import json

import pytest

from tests.support.usersite import UserSite
from wellworn.api.options import Choices
from wellworn.batch.cell_formats import Locale
from wellworn.batch.rows import RowChecker, read_table
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import Job, prepare_to_settle
from wellworn.engine.preparing.row_jobs import RowJobs

LOGIN = "Admin-secret-1"


@pytest.fixture
def users(pages, tmp_path):
    site = UserSite(pages)
    (tmp_path / "add.yaml").write_text(site.workflow)
    return site


@pytest.fixture
def read(users, tmp_path):
    file = workflow_file.loads(users.workflow + "secrets: [password]\n")

    def read(text):
        (tmp_path / "rows.csv").write_text(text)
        table = read_table(tmp_path / "rows.csv", ["name", "team", "first_password"])
        jobs = RowJobs(Job(file, {}, {"password": LOGIN}), {})
        return [item.job for item in RowChecker(file.workflow, table, Locale(tmp_path), jobs.job_for).items()]

    return read


def test_a_secret_is_read_as_text_and_is_no_part_of_the_request(read):
    one, other = read('Name,First password,Team\nann,01/02/2025,Sales\nann,"1,234",Sales\n')
    assert [job.row_secrets["first_password"] for job in (one, other)] == ["01/02/2025", "1,234"]
    assert (one.params, one.request) == ({"name": "ann", "team": "Sales"}, other.request)
    assert one.masker_for("It lists 1,234").text("It lists 1,234") == "It lists ⟦first_password⟧"


@pytest.mark.parametrize(
    ("column", "cell", "words"),
    [
        ("Password", "tulip-7", "rename it to first_password"),
        ("First pasword", "tulip-7", "Rename the column 'First pasword'"),
        ("first_password", "", "row 2, column first_password: It is empty"),
        ("first_password", "1.23E+15", "A spreadsheet has changed it"),
        ("first_password", "k9!", "needs 4 to"),
        ("first_password", LOGIN, "the same as the secret password"),
        ("first_password", "annabel", "The value of name holds the secret"),
        ("first_password", "⟦first_password⟧", "the mark that a results file has"),
    ],
)
def test_a_bad_secret_is_refused_and_not_quoted(read, monkeypatch, column, cell, words):
    monkeypatch.setenv("WELLWORN_SECRET_FIRST_PASSWORD", "left-from-the-recording")
    with pytest.raises(BadInput, match=words) as refusal:
        read(f"name,{column},team\nannabel,{cell},Sales\n")
    assert cell not in str(refusal.value) or cell in ("", "⟦first_password⟧")


def test_python_takes_the_secret_among_the_values(users):
    job = Choices().job(workflow_file.loads(users.workflow), {"name": "a", "team": "b", "first_password": "tulip-7"})
    assert (job.params, job.secrets) == ({"name": "a", "team": "b"}, {"first_password": "tulip-7"})


def test_settling_needs_no_secret_that_the_proof_does_not_use(users):
    assert prepare_to_settle(workflow_file.loads(users.workflow), {"name": "a", "team": "b"}).obstacle is None


def test_flags_and_the_queue_refuse_a_rows_secret(users, cli):
    done = cli("run", "add.yaml", "--param", "name=a", "--param", "team=b", "--param", "first_password=tulip-7")
    assert (done.returncode, "WELLWORN_SECRET_FIRST_PASSWORD" in done.stderr) == (2, True)
    with pytest.raises(BadInput, match="without --queue"):
        RowJobs(Job(workflow_file.loads(users.workflow), {}, {}), {}, is_for_a_queue=True)


@pytest.mark.browser
def test_a_batch_sends_each_secret_and_keeps_none(users, cli, tmp_path, home):
    def batch(of_ann, of_bo):
        lines = [f"ann,{of_ann},Sales,{of_ann}", f"bo,{of_bo},Support,{of_bo}"]
        (tmp_path / "rows.csv").write_text("\n".join(["Name,First password,Team,Again", *lines]))
        done = cli("batch", "add.yaml", "rows.csv", "--out", "out.jsonl", "--timeout", 1)
        printed.append(done.stdout + done.stderr + (text := (tmp_path / "out.jsonl").read_text()))
        return [json.loads(line) for line in text.splitlines()]

    printed = []
    assert [row["status"] for row in batch("tulip-Harbour-7", "secret")] == ["succeeded", "failed"]
    ann, bo = batch("tulip-Harbour-8", "fern-Meadow-3")
    assert (ann["status"], "another first_password" in ann["reason"], bo["status"]) == ("failed", True, "succeeded")
    assert users.users == [("ann", "tulip-Harbour-7", "Sales"), ("bo", "fern-Meadow-3", "Support")]
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()) + "".join(printed).encode()
    assert b"Support" in kept
    assert not any(secret in kept for secret in (b"tulip-Harbour", b"fern-Meadow", b"password secret"))
