"""Files that a run leaves beside its result: a table as CSV, and a workflow with its healed targets."""

import csv
import io
import logging
import re
from pathlib import Path

from wellworn.core.errors import BadInput
from wellworn.core.files import write_beside, write_text
from wellworn.core.result import Result
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.patch import with_heals
from wellworn.core.workflow.workflow_file import WorkflowFile

_FORMULA = re.compile(r"'*\s*[=+\-@]")  # a text's own apostrophes count, so that `from_cell` can restore them


def as_cell(text: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    is_formula = _FORMULA.match(text) and not re.fullmatch(r"[+-]?[\d.,]+", text)
    return f"'{text}" if is_formula else text


def from_cell(text: str) -> str:
    """Undoes `as_cell`."""
    return text.removeprefix("'") if _FORMULA.match(text) else text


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
    csv.writer(text, lineterminator="\n").writerows([map(as_cell, row) for row in [step.titles, *rows]])
    write_text(path, "\ufeff" + text.getvalue())  # the BOM tells Excel that it is UTF-8


def offer_mended(file: WorkflowFile, result: Result) -> str | None:
    """Writes the healed workflow beside the original, once a run has proved the heals."""
    if result.status != "succeeded" or not result.healed:
        return None
    try:
        return str(write_beside(Path(file.path).with_suffix(".healed.yaml"), with_heals(file.text, result.healed)))
    except BadInput as error:  # the task is done, and must not fail for this
        logging.getLogger("wellworn").warning("%s", error)
        return None
