"""Reads a workflow file whose `use` steps may name workflows of the library."""

import itertools
import re
from pathlib import Path

from wellworn.core.files import numbered
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.workflow_file import WorkflowFile


def load_file(path: str | Path) -> WorkflowFile:
    return workflow_file.load(path, _from_library)


def _from_library(name: str) -> str:
    from wellworn.library.versions.lifecycle import (
        open_library,  # most files use no library workflow, and need not load the database
    )

    return open_library().proven_text(name)


def trace_beside(workflow: Path) -> Path | None:
    """The latest trace that `record --out` left beside this workflow."""
    paths = numbered(workflow.with_suffix(".trace"))
    return next(reversed(list(itertools.takewhile(Path.is_file, paths))), None)


def original_path(file: WorkflowFile) -> Path:
    """The path of the workflow that this file is a repair of, or else its own."""
    path = Path(file.path)
    return path.with_name(re.sub(r"\.repaired(-\d+)?(?=\.yaml$)", "", path.name))


def repair_path(file: WorkflowFile) -> Path:
    return original_path(file).with_suffix(".repaired.yaml")
