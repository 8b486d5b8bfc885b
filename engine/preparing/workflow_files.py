"""Reads a workflow file whose `use` steps may name workflows of the library."""

from pathlib import Path

from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.workflow_file import WorkflowFile


def load_file(path: str | Path) -> WorkflowFile:
    return workflow_file.load(path, _from_library)


def _from_library(name: str) -> str:
    from wellworn.library.versions.lifecycle import (
        open_library,  # most files use no library workflow, and need not load the database
    )

    return open_library().proven_text(name)
