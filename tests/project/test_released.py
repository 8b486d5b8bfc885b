"""The files that each release stored still open, whole. Those in tests/released are never edited."""

import gzip
import json
import random
import re
import sqlite3
from contextlib import closing, suppress

import pytest

from tests.support.folders import TESTS
from tests.support.outputs import command
from wellworn.compiler.judge import judge
from wellworn.core.errors import BadInput
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.library import database

RELEASES = sorted((TESTS / "released").iterdir())
RECORDED_ON = "http://127.0.0.1:8025"
MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}
FLAGS = [f"--param={name}={value}" for name, value in MAIL.items()]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@each_release
def test_its_workflow_and_its_trace_send_a_mail(release, site, replay, tmp_path):
    compiled, _ = compile_to_file(release / "send-mail.trace", tmp_path / "compiled.yaml")
    for text in (compiled.text, (release / "send-mail.yaml").read_text()):
        assert replay(workflow_file.loads(text.replace(RECORDED_ON, site.url), "mail.yaml"), MAIL).status == "succeeded"
    assert [mail["subject"] for mail in site.sent()] == ["Q3", "Q3"]


@each_release
def test_each_part_of_its_grammar_opens(release):
    def words(text):
        return set(re.findall(r"\w+", re.sub(r"#.*", "", text)))

    file = workflow_file.load(release / "everything.yaml")
    assert words((release / "everything.yaml").read_text()) - words(workflow_file.dumps(file.workflow)) == set()


@each_release
def test_its_database_keeps_the_library_the_keys_and_the_doubts(release, home, cli):
    home.mkdir()
    with closing(sqlite3.connect(home / "wellworn.db")) as db:
        db.executescript((release / "wellworn.sql").read_text())
    assert [(one["name"], one["state"]) for one in json.loads(command("list", "--json").stdout)] == [
        ("send-mail", "validated")
    ]
    runs = {run["key"]: run for run in json.loads(command("runs", "--json").stdout)}
    assert (runs["proved"]["status"], runs["in-doubt"]["status"]) == ("succeeded", "uncertain")
    again = json.loads(cli("run", "send-mail", *FLAGS, "--key=proved", "--json").stdout)
    assert (again["run"], again["writes"][0]["state"]) == (runs["proved"]["run"], "proved")
    assert cli("settle", runs["in-doubt"]["run"], "--done").returncode == 0


def test_the_version_of_the_database_counts_its_migrations(home):
    (home / "locks").mkdir(parents=True)
    with closing(database.open_database(home)) as db:
        assert len(database.migrations.applied(db)) == database.VERSION


ODD = {
    str: ["", "${", "${x}", "\x00", "⟦x⟧", "<a>", "<a n='x'/>", "http://[", "//", '"\\', "é" * 5000],
    int: [0, -1, 2, 10**9],
    float: [0, -1.0, 1e12],
    dict: [{}, {"": []}, {"${": ["${"]}],
    list: [[], [""], ["${"]],
    bool: [True, False],
}


@pytest.mark.parametrize("seed", range(4))
def test_a_mangled_trace_compiles_or_is_bad_input(seed, tmp_path):
    chance, path, compiled = random.Random(seed), tmp_path / "mangled.trace", 0
    lines = gzip.decompress((RELEASES[-1] / "send-mail.trace").read_bytes()).splitlines()
    for _ in range(12):
        events = [json.loads(line) for line in lines]
        for _ in range(chance.randint(1, 4)):
            event = chance.choice(events)
            key, how = chance.choice([*event]), chance.random()
            if how < 0.2:
                events.remove(event)
            elif how < 0.4:
                events.insert(chance.randrange(1, len(events)), event)
            else:
                event[key] = chance.choice(ODD.get(type(event[key]), [""]))
        path.write_bytes(gzip.compress("".join(json.dumps(event) + "\n" for event in events).encode(), 1))
        with suppress(BadInput):
            judge(read_trace(path))
            compiled += bool(compile_to_file(path, tmp_path / "mangled.yaml")[0].workflow.steps)
    assert compiled
