"""Tells the tests that need a browser from those of `make quick`, and keeps the latter from starting one.

A test gets the marker `browser` from its fixtures. One that starts a browser itself, or through the command, needs
`@pytest.mark.browser`.
"""

import json
import sys
import tempfile
from pathlib import Path

import pytest

DRIVER_FIXTURES = {"driver", "playwright"}  # ours and pytest-playwright's; every browser fixture asks for one
REFUSAL_SCRIPT = Path(__file__).with_name("no_browser.js")
REFUSED_LOG = pytest.StashKey[Path]()


def pytest_configure(config):
    config.addinivalue_line("markers", "browser: starts a browser, and so is not a part of `make quick`")


def pytest_itemcollected(item):
    if DRIVER_FIXTURES.intersection(item.fixturenames):
        item.add_marker("browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """The refusal sits in the driver, so it holds for any path to a browser, and in the processes that a test starts."""
    if item.get_closest_marker("browser"):
        return (yield)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        item.stash[REFUSED_LOG] = Path(folder, "refused.log")
        patch.setenv("REFUSED_BROWSERS_LOG", str(item.stash[REFUSED_LOG]))
        patch.setenv("NODE_OPTIONS", f"--require {json.dumps(str(REFUSAL_SCRIPT), ensure_ascii=False)}")
        # Any program will do. On a machine with no browser, the attempt would otherwise end before the driver sees it.
        patch.setenv("WELLWORN_BROWSER", sys.executable)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """Also fails a test that passed because it expected an error, and took the refusal for that error."""
    yield
    log = item.stash.get(REFUSED_LOG, None)
    if log and log.exists():
        pytest.fail("This test tried to start a browser. Mark it with @pytest.mark.browser.", pytrace=False)
