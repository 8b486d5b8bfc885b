"""The key `row_secrets` of a workflow."""

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file

TEXT = """\
wellworn: 3
name: add-user
task: Add a user
site: https://example.com
secrets: [password]
row_secrets: [first_password]
login:
  when: button "Sign in"
  steps:
    - fill: textbox "Password"
      with: ${password}
steps:
  - open: /users/new
  - fill: textbox "Password"
    with: ${first_password}
"""


def test_a_rows_secret_is_a_secret_and_is_written_once():
    workflow = workflow_file.loads(TEXT).workflow
    assert (workflow.secrets, workflow.shared_secrets) == (["password", "first_password"], ["password"])
    text = workflow_file.dumps(workflow)
    assert "\nsecrets: [password]\nrow_secrets: [first_password]\n" in text
    assert workflow_file.loads(text).workflow == workflow


@pytest.mark.parametrize("name", ["password", "Password"])
def test_a_row_cannot_give_the_logins_secret(name):
    with pytest.raises(BadInput, match=f"The login uses {name}"):
        workflow_file.loads(TEXT.replace("first_password", name))


def test_a_used_workflow_brings_its_rows_secret(tmp_path):
    (tmp_path / "add.yaml").write_text(TEXT)
    (tmp_path / "all.yaml").write_text(TEXT[: TEXT.index("secrets")] + "steps:\n  - use: add.yaml\n")
    assert workflow_file.load(tmp_path / "all.yaml").workflow.row_secrets == ["first_password"]
