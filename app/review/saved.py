"""What a saved workflow offers next: the commands that run it, and a spreadsheet with its columns."""

from dataclasses import dataclass, replace
from pathlib import Path

from wellworn.core import shell
from wellworn.core.files import unused, write_text
from wellworn.core.workflow.model import walk
from wellworn.core.workflow.workflow_file import WorkflowFile


@dataclass(frozen=True)
class Saved:
    file: WorkflowFile
    plain_command: str  # runs it with the recorded values
    note: str = ""
    sheet: Path | None = None

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def columns(self) -> list[str]:
        return [*self.file.workflow.parameters, *self.file.workflow.row_secrets]

    @property
    def run_command(self) -> str:
        workflow = self.file.workflow
        if sum(step.reads_a_list and step.as_ in workflow.outputs for step in walk(workflow.steps)) != 1:
            return self.plain_command
        return f"{self.plain_command} --csv {shell.quote(Path(self.path).stem + '-{date}.csv')}"

    @property
    def review_command(self) -> str:
        return f"wellworn review {shell.quote(self.path)}"

    @property
    def batch_command(self) -> str:
        words = [shell.with_variable(f"WELLWORN_SECRET_{name.upper()}") for name in self.file.workflow.shared_secrets]
        return " ".join([*words, "wellworn batch", shell.quote(self.path), shell.quote(str(self.sheet))])

    def with_sheet(self) -> "Saved":
        """Writes only the header. A row with the recorded values would repeat the recorded write."""
        path = unused(Path(self.path).with_suffix(".csv"))
        # The BOM tells Excel that it is UTF-8. Names need no quoting.
        write_text(path, "\ufeff" + ",".join(self.columns) + "\n", private=bool(self.file.workflow.row_secrets))
        return replace(self, sheet=path)
