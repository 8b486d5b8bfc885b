"""What the `run_workflow` fixture gives a test."""

import base64
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack, cast

import pytest

from wellworn.api.options import Choices, Options, Params
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.workflow_files import load_file
from wellworn.pytest_plugin.browser import SessionBrowser
from wellworn.review.camera import album_of

_MARKS = {"done": "ok", "skipped": "skipped", "held": "held", "stopped": "STOPPED"}


@dataclass(repr=False)  # pytest prints it, and the defaults may hold secrets
class WorkflowFixture:
    request: pytest.FixtureRequest
    session_browser: SessionBrowser
    defaults: dict[str, Any]

    def __call__(
        self, workflow: str | Path, params: Params | None = None, *, check: bool = True, **options: Unpack[Options]
    ) -> Result:
        """Runs a workflow, and fails the test if the run does not succeed. `check=False` returns any result instead.

        `workflow` is a path relative to the test's folder, or else to the current folder.
        """
        __tracebackhide__ = True
        beside, screenshots = self.request.path.parent / workflow, self.request.config.getoption("--screenshot", "off")
        try:
            file = load_file(beside if beside.exists() else workflow)
            choices = Choices().but(cast(Options, self.defaults | options))
            job = choices.with_file(file.path, self.session_browser.home).job(file, params)
            result = self.session_browser.run(replace(job, screenshots=screenshots == "on"))
        except BadInput as error:
            raise pytest.fail.Exception(str(error)) from None
        has_failed = check and bool(result.exit_code)
        pictures = self._save_pictures(result) if screenshots == "on" or (screenshots != "off" and has_failed) else []
        for heal in result.healed:
            warnings.warn(f"{file.path} was healed: {heal.was} is now {heal.now}", stacklevel=2)
        if has_failed:
            pytest.fail("\n".join([*_story(result, file), *(f"screenshot: {path}" for path in pictures[-1:])]))
        return result

    def _save_pictures(self, result: Result) -> list[Path]:
        folder, paths = Path(self.request.getfixturevalue("output_path")), []
        for shot in album_of(self.session_browser.home, result.run).shots:
            folder.mkdir(parents=True, exist_ok=True)
            paths.append(
                folder / f"{result.workflow}-{result.run}-{'stop' if shot.step is None else shot.step + 1}.jpg"
            )
            paths[-1].write_bytes(base64.b64decode(shot.jpeg))
        return paths


def _story(result: Result, file: WorkflowFile) -> list[str]:
    return [
        f"{result.workflow} ended {result.status} ({result.cause}): {result.reason}",
        *([file.point_at_line(result.line, result.column)] if result.line else []),
        *(f"{_MARKS[record.outcome]:>7}  {record.step[:160]}" for record in result.steps[-20:]),
    ]
