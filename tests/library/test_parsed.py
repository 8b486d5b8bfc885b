"""The kept JSON of a workflow gives what its YAML gives."""

import pytest

from tests.support.folders import ROOT
from wellworn.core.workflow import workflow_file
from wellworn.library.versions.parsed import parsed

FILES = sorted([*ROOT.glob("workflows/*.yaml"), *ROOT.glob("tests/released/*/*.yaml")])


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_second_reading_is_equal_and_parses_no_yaml(path, tmp_path, monkeypatch):
    file = workflow_file.load(path)
    assert parsed(tmp_path, file.text, "first") == file.workflow
    monkeypatch.delattr(workflow_file, "loads")
    assert parsed(tmp_path, file.text, "second").model_dump() == file.workflow.model_dump()


@pytest.mark.parametrize("damage", [b"", b'{"wellworn": 3, "na', b"\xff", b"{}"])
def test_a_damaged_copy_is_replaced(damage, tmp_path):
    file = workflow_file.load(FILES[-1])
    parsed(tmp_path, file.text, "first")
    [copy] = (tmp_path / "parsed").iterdir()
    whole = copy.read_bytes()
    copy.write_bytes(damage)
    assert (parsed(tmp_path, file.text, "second"), copy.read_bytes()) == (file.workflow, whole)
