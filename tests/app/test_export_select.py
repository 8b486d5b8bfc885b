"""An exported script chooses an option by a label with wildcards, as a run does."""

import json

import pytest
from playwright.sync_api import Error as PlaywrightError

from tests.app.test_export import exported  # noqa: F401


def test_a_label_with_a_wildcard_must_fit_exactly_one_option(pages, exported, tmp_path):  # noqa: F811
    labels = ["Jo Ann Lee (jlee)", "Ann Lee (alee)", "Bo Ek (bek)", "Bo Ek (bek2)"]
    options = "".join(f"<option>{label}" for label in labels)
    pages["/"] = f"""<select>{options}</select><button onclick="store({{to: $('select').value}})">Assign</button>"""
    steps = [
        {"select": "combobox", "with": "${person} (${*})"},
        {"click": 'button "Assign"', "irreversible": "assigns", "sends": "POST /records", "proof": "response"},
    ]
    head = {"wellworn": 3, "name": "assign", "task": "Assign", "site": pages.url}
    (tmp_path / "assign.yaml").write_text(
        json.dumps(head | {"parameters": {"person": {"type": "string"}}, "steps": steps})
    )
    assign = exported("assign.yaml")
    assign("Ann Lee")
    with pytest.raises(PlaywrightError, match="resolved to 2 elements"):
        assign("Bo Ek")
    assert pages.records == [{"to": "Ann Lee (alee)"}]
