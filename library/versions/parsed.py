"""Keeps each workflow as JSON, for commands that look at a whole library. YAML is over ten times slower to read.

The folder may be deleted at any time. A run never uses it, and always reads its workflow's own text.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import VERSION, Workflow
from wellworn.library.runs.history import digest


def parsed(home: Path, text: str, path: str) -> Workflow:
    """The workflow that the text holds. `path` is for an error's message."""
    with suppress(OSError, ValidationError):  # it is not kept yet, or half written
        return Workflow.model_validate_json(_place(home, text).read_bytes())
    workflow = workflow_file.loads(text, path).workflow
    keep_parsed(home, text, workflow)
    return workflow


def keep_parsed(home: Path, text: str, workflow: Workflow) -> None:
    place = _place(home, text)
    with suppress(OSError, ValueError):  # a full disk, or a text that JSON cannot hold, only costs time
        place.parent.mkdir(mode=0o700, exist_ok=True)
        place.write_bytes(workflow.model_dump_json(exclude_defaults=True).encode())


def _place(home: Path, text: str) -> Path:
    """A later format migrates the same text to other keys."""
    return home / "parsed" / f"{digest(text)}-{VERSION}.json"
