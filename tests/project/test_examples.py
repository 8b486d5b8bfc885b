"""The example workflows replay on the demo site, and are what the compiler makes of their demonstrations."""

import re
from pathlib import Path

import pytest

from tests.conftest import EXAMPLES
from wellworn.core.workflow import workflow_file
from wellworn.engine.keeping.gate import validate
from wellworn.fixtures import DemoSite
from wellworn.fixtures.demonstrations import DEMONSTRATIONS
from wellworn.replayer.session import Settings

pytestmark = pytest.mark.usefixtures("no_timers")


@pytest.mark.parametrize("name", DEMONSTRATIONS)
def test_the_example_is_what_its_demonstration_compiles_to(name, site, teach):
    check_example(name, site, teach)


@pytest.mark.parametrize("name", DEMONSTRATIONS)
def test_the_example_is_what_its_stored_trace_compiles_to(name, site, compile_stored):
    check_example(name, site, compile_stored)


def check_example(name, site, teach):
    shown = DEMONSTRATIONS[name]
    file = teach(f"{site.url}/", shown.perform, shown.values, shown.task)
    compiled = file.text.replace(site.url, "http://127.0.0.1:8025").partition("\ntask:")[2]
    compiled = re.sub(r"\nbrowser: .*", "", compiled)  # this machine's locale and time zone
    assert compiled == (EXAMPLES / f"{name}.yaml").read_text().partition("\ntask:")[2]
    assert teach.warnings == []


def test_send_mail(site, example, replay):
    result = replay(example("send-mail"), {"recipient": "bo@example.com", "subject": "007", "message": "a\nb"})
    assert (result.status, result.proof) == ("succeeded", "fresh page")
    assert [(m["to"], m["subject"], m["body"].split()) for m in site.sent()] == [("bo@example.com", "007", ["a", "b"])]


def test_change_phone_leaves_longer_names_alone(site, example, replay):
    before = site.contacts()
    assert replay(example("change-phone"), {"name": "Ann Lee", "phone": "555-0999"}).status == "succeeded"
    assert site.contacts() == [c | {"phone": "555-0999"} if c["name"] == "Ann Lee" else c for c in before]


def test_delete_contact(site, example, replay):
    before = site.contacts()
    assert replay(example("delete-contact"), {"name": "Anna Lee"}).status == "succeeded"
    assert site.contacts() == [contact for contact in before if contact["name"] != "Anna Lee"]


def test_list_contacts_reads_every_page(site, example, replay):
    rows = replay(example("list-contacts")).outputs["contacts"]
    assert sorted(row["Name"] for row in rows) == sorted(contact["name"] for contact in site.contacts())


def test_put_contact_passes_the_gate_and_greets_only_a_new_contact(site, example, replay, engine, wait_for):
    example("send-mail")
    file = workflow_file.load(example("put-contact"))
    verdict = wait_for(validate(engine, file, reset=site.reset, settings=Settings(patience=1)))
    assert verdict.published, verdict.reason
    phones = {contact["name"]: contact["phone"] for contact in site.contacts()}
    for name in ("Ann Lee", "Eli Roe"):
        assert replay(file, {"name": name, "email": "new@example.org", "greet": True}).status == "succeeded"
    changed = {one["name"]: one["phone"] for one in site.contacts() if one["email"] == "new@example.org"}
    assert changed == {"Ann Lee": phones["Ann Lee"], "Eli Roe": ""}
    assert [mail["body"] for mail in site.sent()] == ["Hello Eli Roe"]


def test_mail_each_contact(site, example, replay):
    with DemoSite() as other:
        path = example("mail-each-contact", ("http://localhost:8026", other.url.replace("127.0.0.1", "localhost")))
        for _ in range(2):
            result = replay(path, {"sought": "Ann Lee", "subject": "Hi"}, secrets={"mail_password": other.password})
            assert result.status == "succeeded"
        wanted = [contact["email"] for contact in site.contacts() if "Ann Lee" in contact["name"]]
        assert (sorted(mail["to"] for mail in other.sent()), site.sent()) == (sorted(wanted), [])


def test_export_contacts(site, example, replay):
    [path] = replay(example("export-contacts")).downloads
    assert len(Path(path).read_text().splitlines()) == len(site.contacts()) + 1
