"""Files that a run leaves beside its result: a table as CSV, and a workflow with its healed targets."""

import csv
import io
import logging
import re
from pathlib import Path

from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.core.result import Result
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.patch import with_heals
from wellworn.core.workflow.workflow_file import WorkflowFile


def as_cell(text: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    is_formula = re.match(r"\s*[=+\-@]", text) and not re.fullmatch(r"[+-]?[\d.,]+", text)
    return f"'{text}" if is_formula else text


def check_table_output(workflow: Workflow) -> Step:
    tables = [step for step in walk(workflow.steps) if step.reads_a_list and step.as_ in workflow.outputs]
    if len(tables) != 1:
        raise BadInput(
            f"--csv needs a workflow that returns one table, and this one returns {len(tables)}. Use --json."
        )
    return tables[0]


def write_table(path: Path, workflow: Workflow, result: Result) -> None:
    step, text = check_table_output(workflow), io.StringIO()
    rows = [list(row.values()) for row in result.outputs[step.as_ or ""] if isinstance(row, dict)]
    csv.writer(text, lineterminator="\n").writerows(
        [map(as_cell, row) for row in [[*step.columns, *step.fields, *step.links], *rows]]
    )
    write_text(path, "\ufeff" + text.getvalue())  # the BOM tells Excel that it is UTF-8


def offer_mended(file: WorkflowFile, result: Result) -> str | None:
    """Writes the healed workflow beside the original, once a run has proved the heals."""
    if result.status != "succeeded" or not result.healed:
        return None
    path = Path(file.path).with_suffix(".healed.yaml")
    try:
        write_text(path, with_heals(file.text, result.healed))
    except BadInput as error:  # the task is done, and must not fail for this
        logging.getLogger("wellworn").warning("%s", error)
        return None
    return str(path)
