"""What a failed run prints: the line, what was expected and found, whether anything was sent, and the next move."""

import pytest

from tests.support.outputs import assert_expected
from wellworn.cli.run_output import tell_result
from wellworn.core.workflow import workflow_file

pytestmark = pytest.mark.usefixtures("no_timers")

MAIL = {"recipient": "bo@example.com", "subject": "Hi", "message": "Hello"}
CASES = {
    "target-absent": ("send-mail", MAIL, {}, [('click: button "Send"', 'click: button "Send now"')]),
    "field-emptied": ("send-mail", MAIL, {"fault": "clear_always"}, []),
    "wrong-field": ("send-mail", MAIL, {}, [("body: '${message}'", "body: '${subject}'")]),
    "refused": ("send-mail", MAIL, {"fault": "refuse"}, []),
    "unproved": ("send-mail", MAIL, {"fault": "fake"}, []),
    "partial": ("send-mail", MAIL, {}, [("\nfinal:", '  - click: link "Contact"\n\nfinal:')]),
    "site-down": ("send-mail", MAIL, {"down": True}, []),
    "login": ("send-mail", MAIL, {}, [("with: demo", "with: nobody")]),
    "no-record": ("delete-contact", {"name": "Ann Le"}, {}, []),
}


@pytest.mark.parametrize("case", CASES)
def test_failure_message(case, site, example, replay, capsys):
    name, values, switches, edits = CASES[case]
    file = workflow_file.loads(example(name, *edits).read_text(), f"{name}.yaml")
    site.switch(**switches)
    result = replay(file, values, patience=0.5)
    capsys.readouterr()
    tell_result(result, file)
    told = capsys.readouterr().out
    assert_expected(f"failures/{case}", told.replace(site.url, "https://mail.example.com").replace(result.run, "RUN"))
