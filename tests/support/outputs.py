"""Commands run in this process, and their output compared with a file in tests/expected.

After a change of wording, `UPDATE_EXPECTED=1 pytest` writes those files anew. Read the diff.
"""

import os

from click.testing import CliRunner

from tests.support.folders import TESTS
from wellworn.cli import main

EXPECTED = TESTS / "expected"


def command(*arguments):
    return CliRunner(env={"FORCE_COLOR": None}).invoke(main, list(map(str, arguments)), catch_exceptions=False)


def assert_expected(name, text):
    path = EXPECTED / f"{name}.txt"
    if os.environ.get("UPDATE_EXPECTED"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
