"""What tells a person why a run stopped: the report, the list of runs, and the hook."""

import json
import shlex
import sys

import pytest

pytestmark = pytest.mark.browser
WORKFLOW = """\
wellworn: 2
name: look
task: Look
site: %s
secrets: [key]
steps:
  - open: /
  - {fill: textbox, with: '${key}'}
  - click: button "Go"
"""
SECRET = "quiet-heron-77"
HOOK = shlex.join([sys.executable, "-c", "import sys; open('told.jsonl', 'a').write(sys.stdin.read()); print('told')"])


def test_a_stop_is_told_with_what_the_browser_saw(pages, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WELLWORN_SECRET_KEY", SECRET)
    (tmp_path / "look.yaml").write_text(WORKFLOW % pages.url)
    pages["/"] = "<input><button>Go</button>"
    assert cli("run", "look.yaml", "--notify", HOOK).returncode == 0
    pages["/"] = (
        """<input oninput="console.error('Bad key <b>' + this.value); fetch('/gone?key=' + this.value); crash()">"""
    )
    done = cli("run", "look.yaml", "--notify", HOOK, "--json", "--timeout", "1", "--retries", "0")
    result = json.loads(done.stdout)
    assert cli("run", "look.yaml", "--param", "a=b", "--notify", HOOK).returncode == 2
    told = [json.loads(line) for line in (tmp_path / "told.jsonl").read_text().splitlines()]
    assert (done.returncode, told[0], [one["cause"] for one in told[1:]]) == (1, result, ["bad_input"])

    cli("report", result["run"], "--out", "report.html")
    report = (tmp_path / "report.html").read_text()
    for words in ("<dd>200</dd>", "/gone?key=⟦key⟧: 404", "Bad key &lt;b&gt;⟦key⟧", "crash is not defined"):
        assert words in report
    assert SECRET not in report

    [failed] = json.loads(cli("runs", "--status", "failed", "--workflow", "look", "--json").stdout)
    assert (failed["run"], failed["reason"]) == (result["run"], result["reason"])
    assert result["reason"] in cli("runs").stdout
    assert cli("runs", "--workflow", "other").stdout == "No run fits.\n"
