"""The pytest plugin. pytest loads it wherever wellworn is installed, so only its fixtures import the rest."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from wellworn.core.result import Result
    from wellworn.pytest_plugin.browser import SessionBrowser


@pytest.fixture
def wellworn_options() -> dict[str, Any]:
    """Override this fixture to give `run_workflow` defaults, such as `secrets`, `functions` or `timeout`."""
    return {}


@pytest.fixture
def run_workflow(
    request: pytest.FixtureRequest, _wellworn_browser: "SessionBrowser", wellworn_options: dict[str, Any]
) -> Iterator[Callable[..., "Result"]]:
    """Runs a wellworn workflow and returns its result.

    If the run does not succeed, the test fails and names the step.
    """
    from wellworn.pytest_plugin.runner import WorkflowFixture

    yield WorkflowFixture(request, _wellworn_browser, {"site": _optional(request, "base_url"), **wellworn_options})
    _wellworn_browser.clear()


@pytest.fixture(scope="session")
def _wellworn_browser(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator["SessionBrowser"]:
    from wellworn.pytest_plugin.browser import SessionBrowser

    launch_options = _optional(request, "browser_type_launch_args") or {}
    with closing(SessionBrowser(tmp_path_factory.mktemp("wellworn"), launch_options)) as session_browser:
        yield session_browser


def _optional(request: pytest.FixtureRequest, name: str) -> Any:
    """Returns a fixture of pytest-playwright, or None if that plugin is not installed."""
    try:
        with warnings.catch_warnings():
            # pytest-playwright 0.10 defines `base_url` in a way that pytest 9.2 warns of. No user can fix that.
            warnings.filterwarnings("ignore", "Session-scoped fixtures defined as instance methods")
            return request.getfixturevalue(name)
    except pytest.FixtureLookupError as error:
        if error.argname != name:
            raise
        return None
