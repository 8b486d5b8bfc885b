"""Which requests a try-out holds, because one like them may have written."""

import pytest

from wellworn.core.workflow.request import Outgoing
from wellworn.engine.tryout.known_reads import is_like_any


@pytest.mark.parametrize(
    ("suspect", "other", "is_held"),
    [
        ("/?action=copy&id=7", "/?action=copy&id=8", True),
        ("/?action=copy&id=7", "/?action=list", False),
        ("/?action=copy&id=7", "/?folder=Sent", False),
        ("/copy?id=7", "/copy?action=list", True),
        ("/orders/7/copy", "/orders/8/copy", True),
        ("/orders/7/copy", "/orders/", False),
    ],
)
def test_a_command_tells_the_pages_of_one_path_apart(suspect, other, is_held):
    one, two = (Outgoing("GET", f"http://localhost:1{address}", {}) for address in (suspect, other))
    assert is_like_any(two, [one]) is is_held
