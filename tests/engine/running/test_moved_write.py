"""A write at a new address keeps all that its guard checked."""

import pytest

from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.request import Outgoing
from wellworn.engine.running.fallback.moved_write import at_address_of


@pytest.mark.parametrize(
    ("was", "path", "now"),
    [
        ("/shop/issues/new", "/team/store/issues/new", "/team/store/issues/new"),
        ("/shop/issues/${issue|id}/comments", "/store/issues/4/comments", "/store/issues/${issue|id}/comments"),
        ("/shop/*/save?do=add", "/v2/shop/9/save?do=add", "/v2/shop/*/save?do=add"),
        ("/${shop}/issues/new", "/new", "/new"),
    ],
)
def test_only_the_fixed_parts_of_its_path_change(was, path, now):
    sends = Sends(request=f"POST {was}", fields={"text": "${text}"}, others="empty")
    moved = at_address_of(Outgoing("POST", f"http://localhost:1{path}", {}), sends)
    assert moved == sends.model_copy(update={"request": f"POST {now}"})
