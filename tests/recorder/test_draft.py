"""The recorder writes a large page down from the parts that it kept. They must say what a fresh look says."""

from pathlib import Path

import pytest

import wellworn.recorder
from wellworn.core.page.bundle import bundle

PART = '<div><a href="/a">link</a><input><div><a href="/b">more</a><input></div></div>'
PAGE = f'{PART * 8}<x-box><template shadowrootmode="open">{PART}<div><slot></slot></div></template>{PART}</x-box>'


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_hasty_draft_equals_a_fresh_snapshot(page, pages, seed):
    pages["/"] = PAGE
    page.goto(pages.url)
    files = [Path(wellworn.recorder.__file__).with_name("draft.js"), Path(__file__).with_name("draft_probe.js")]
    page.evaluate(bundle("probe", files))
    assert page.evaluate("probe", seed * 7919) == []
