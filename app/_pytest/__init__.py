"""The pytest plugin. pytest loads it wherever wellworn is installed, so it imports the rest only in a fixture."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from wellworn.core.formats.result import Result

    from .stage import Stage


@pytest.fixture
def wellworn_options() -> dict[str, Any]:
    """Override it to give `run_workflow` defaults, such as `secrets`, `functions` or `timeout`."""
    return {}


@pytest.fixture
def run_workflow(
    request: pytest.FixtureRequest, _wellworn_stage: "Stage", wellworn_options: dict[str, Any]
) -> Iterator[Callable[..., "Result"]]:
    """Runs a wellworn workflow and returns its result. The test fails, at the workflow's step, unless it succeeded."""
    from .runner import Runner

    yield Runner(request, _wellworn_stage, {"site": _optional(request, "base_url"), **wellworn_options})
    _wellworn_stage.clear()


@pytest.fixture(scope="session")
def _wellworn_stage(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator["Stage"]:
    from .stage import Stage

    launch_options = _optional(request, "browser_type_launch_args") or {}
    with closing(Stage(tmp_path_factory.mktemp("wellworn"), launch_options)) as stage:
        yield stage


def _optional(request: pytest.FixtureRequest, name: str) -> Any:
    """A fixture of pytest-playwright, which may not be installed."""
    try:
        return request.getfixturevalue(name)
    except pytest.FixtureLookupError as error:
        if error.argname != name:
            raise
        return None
