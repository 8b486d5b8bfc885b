"""Proofs that would hold without their write."""

import pytest

from tests.replayer.test_whole_lists import removing
from tests.support.ordersite import as_json
from wellworn.core.workflow.workflow_file import loads
from wellworn.replayer.writes.proof import _counts_right

REMOVE = """<button onclick="fetch('/remove', {method: 'POST'})">Remove</button>"""


def with_proof(pages, proof):
    return loads(removing(pages).text.replace('load: /, none: listitem with "Anvil"', proof))


def posts(pages):
    return [path for method, path, _ in pages.requests if method == "POST"]


@pytest.mark.parametrize(
    ("kind", "before", "now", "rivals", "is_proved"),
    [
        ("one_more", 1, 2, 0, True),
        ("one_more", 1, 1, 0, False),
        ("one_more", 1, 3, 0, False),
        ("one_more", 1, 2, 1, False),
        ("one_more", 1, 3, 1, True),
        ("one_more", None, 1, 0, False),
        ("more", 1, 3, 0, True),
        ("more", 1, 1, 0, False),
        ("more", 1, 3, 1, False),
        ("one", None, 1, 0, True),
        ("one", None, 2, 0, False),
        ("none", 1, 0, 0, True),
        ("none", 2, 1, 0, False),
    ],
)
def test_which_counts_prove_a_write(kind, before, now, rivals, is_proved):
    assert _counts_right(kind, before, now, rivals) is is_proved


def test_a_record_that_was_never_listed_is_not_removed(pages, replay):
    pages["/"] = f"<ul><li>Bellows</ul>{REMOVE}"
    result = replay(removing(pages))
    assert (result.status, result.cause, posts(pages)) == ("failed", "no_match", [])


def test_a_list_that_now_leads_elsewhere_does_not_show_that_a_record_is_gone(pages, replay):
    pages["/"], pages["/list"] = REMOVE, "<ul><li>Anvil</ul>"
    pages["/remove"] = lambda _: pages.routes.update({"/list": (302, {"Location": "/"}, "")}) or ""
    assert replay(with_proof(pages, 'load: /list, none: listitem with "Anvil"'), patience=0.2).status == "uncertain"


def test_a_backend_that_answers_404_does_not_show_that_a_record_is_gone(pages, replay):
    pages["/"], pages["/items"] = REMOVE, as_json([{"name": "Anvil"}])
    pages["/remove"] = lambda _: pages.routes.update({"/items": as_json([], 404)}) or ""
    assert replay(with_proof(pages, "backend: {get: /items, none: {name: Anvil}}"), patience=0.2).status == "uncertain"


def test_a_proof_sends_no_post_that_the_workflow_does_not_list_as_a_read(pages, replay):
    pages["/"], pages["/items"] = REMOVE, as_json([{"name": "Anvil"}])
    result = replay(with_proof(pages, "backend: {post: /items, none: {name: Anvil}}"))
    assert (result.status, "may be a write" in result.reason, posts(pages)) == ("failed", True, [])
