"""What counts as weaker between two versions of a workflow, and what does not."""

import pytest

from tests.conftest import EXAMPLES, MAIL_PROOF
from wellworn.core.workflow.compare import breaches, weakenings
from wellworn.core.workflow.workflow_file import loads

PROOF = f"    {MAIL_PROOF}\n"
FINAL = "final:\n  - load: /sent\n" + PROOF
WRITE = '  - click: button "Also"\n    irreversible: also\n    sends: POST /%s\n    proof: response\n'
FILL = '  - fill: textbox "To"'
NAME_ROW = 'none: row with "${name}"'


def edited(name, *edits):
    text = (EXAMPLES / f"{name}.yaml").read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return loads(text).workflow


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("send-mail", FINAL, "", "proof of POST /compose was dropped"),
        ("send-mail", "    has: {Subject: '${subject}'}\n", "", "loosened"),
        ("send-mail", "one_more:", "more:", "loosened"),
        ("send-mail", "load: /sent", "load: /drafts", "loosened or changed"),
        ("send-mail", "127.0.0.1:8025", "127.0.0.1:8026", "now reaches http://127.0.0.1:8026"),
        ("send-mail", "open: /", "open: https://other.example/", "now reaches https://other.example"),
        ("send-mail", FILL, WRITE % "other" + FILL, "A write was added: POST /other"),
        ("send-mail", FILL, WRITE % "compose" + FILL, "A write was added: POST /compose"),
        ("send-mail", ", body: '${message}'", "", "no longer checks the field body"),
        ("send-mail", "to: '${recipient}'", "to: '${*}'", "field to of POST /compose"),
        ("send-mail", "POST /drafts", "POST /*", "let through unchecked: POST /*"),
        ("send-mail", "background:", "reads:", "let through unchecked: POST /drafts"),
        ("send-mail", "with: ${message}", "with: ${password}", "outside the login"),
        ("change-phone", "${name|id}/edit", "*/edit", "address was loosened"),
        ("change-phone", "    has: {Phone: '${phone}'}\n", "", "loosened"),
        ("delete-contact", NAME_ROW, NAME_ROW + ' and "never"', "loosened"),
        ("list-contacts", '    total: paragraph with "${#} contacts"\n', "", "short read"),
    ],
)
def test_a_breach_is_named(name, old, new, said):
    found = breaches(edited(name), edited(name, (old, new)))
    assert any(said in sentence for sentence in found), found
    assert weakenings(edited(name), edited(name, (old, new)))[: len(found)] == found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"Subject"', '"Topic"'),
        ('button "Send"', 'button "Deliver"'),
        ('at "To"', 'at "To" and "${message}"'),
        (PROOF, PROOF + '    shows: heading "Sent"\n'),
        ("fields: {", "fields: {draft: 'no', "),
        ('  - click: button "Send"', '  - click: button "Continue"\n  - click: button "Send"'),
        ("background:\n  - {request: POST /drafts", "# "),
    ],
)
def test_a_renamed_or_stricter_workflow_is_not_weaker(old, new):
    assert weakenings(edited("send-mail"), edited("send-mail", (old, new))) == []


def test_a_dropped_page_check_is_weaker_but_no_breach_while_the_guard_holds_the_value():
    old = edited("send-mail")
    new = edited("send-mail", ('recheck: [textbox "To", ', "recheck: ["))
    assert weakenings(old, new) == ['A check was dropped: `value: textbox "To", equals: ${recipient}`.']
    assert breaches(old, new) == []


@pytest.mark.parametrize(
    ("old", "added", "said"),
    [
        ("    irreversible: send\n", "    fresh_form: true\n", "may now undo a change"),
        (
            "    irreversible: send\n",
            """    untouched: {'combobox "Branch"': North}\n""",
            "no longer has to hold 'North'",
        ),
        ("      request: POST /compose\n", "      as_stored: [cc]\n", "no longer compares cc"),
    ],
)
def test_a_dropped_check_of_what_nobody_touched_is_weaker(old, added, said):
    plain, strict = edited("send-mail"), edited("send-mail", (old, old + added))
    [sentence] = weakenings(strict, plain)
    assert (said in sentence, weakenings(plain, strict)) == (True, [])
