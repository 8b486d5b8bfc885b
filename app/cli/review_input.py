"""Loads the workflow for the review commands."""

from pathlib import Path

from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.workflow_files import load_file


def workflow_named(given: str) -> WorkflowFile:
    """Loads a file, or NAME or NAME@N from the library. A file is read without opening the home folder."""
    if Path(given).is_file():
        return load_file(given)
    from wellworn.engine.running.library_updates import load_workflow
    from wellworn.library.versions.lifecycle import open_library

    return load_workflow(open_library(), given)
