"""An agent's sessions as data for training, and as runs in the ledger."""

import json

import pytest

from tests.support.agents import MAIL, mails, scripted
from wellworn.fixtures.stand_in import protocol

pytestmark = pytest.mark.browser


def test_sessions_are_exported_with_their_verdict_and_no_secret(site, model, cli):
    record = ("record", site.url, "--agent", "--task", MAIL, "--secret", "password", "--allow-writes", "--no-rehearse")
    assert cli(*record, "--out", "good.trace").returncode == 0
    model.character = "boastful"
    assert cli(*record, "--out", "bad.trace").returncode == 1
    printed = cli("experience", "good.trace", "bad.trace").stdout
    good, bad = map(json.loads, printed.splitlines())
    assert (good["outcome"], bad["outcome"], site.password in printed) == ("verified", "failed", False)
    assert "nothing was written" in json.dumps(bad["verdict"])
    for example in (good, bad):
        request = {key: example[key] for key in ("model", "system", "tools", "messages")}
        assert list(protocol.faults(request | {"max_tokens": 1})) == []
    assert len(cli("experience", "good.trace", "bad.trace", "--verified").stdout.splitlines()) == 1
    assert "has no conversation" in cli("experience", "other.trace").stderr
    assert [run["status"] for run in json.loads(cli("runs", "--json").stdout)] == ["failed", "succeeded"]
    assert len(mails(site)) == 1


def test_a_task_that_only_reads_returns_the_models_answer(pages, model, cli):
    pages["/"] = "<h1>Contacts</h1>"
    answer = ("finish", {"summary": "The page is called Contacts.", "parameters": {}})
    read = ("read", {"ref": "heading Contacts", "name": "title"})
    model.character = scripted(read, answer, answer)
    done = cli("do", "What is the address book called?", "--url", pages.url, "--json")
    result = json.loads(done.stdout)
    assert (result["status"], result["answer"]) == ("succeeded", "The page is called Contacts.")
    assert json.loads(cli("experience").stdout)["task"] == "What is the address book called?"
