"""The workflow that a past run came from: what it was then, and what it is now."""

from dataclasses import dataclass, field
from pathlib import Path

from wellworn.core.errors import BadInput
from wellworn.core.result import EXPLORING
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow
from wellworn.library.runs.history import Run, Runs, digest
from wellworn.library.versions.lifecycle import Library
from wellworn.library.versions.parsed import parsed


@dataclass
class Origins:
    """Reads each workflow once, since a batch leaves many runs of one text."""

    runs: Runs
    library: Library
    _then: dict[str, Workflow] = field(default_factory=dict)
    _digests_now: dict[Path, str | None] = field(default_factory=dict)

    def as_it_ran(self, run: Run) -> Workflow:
        if run.digest not in self._then:
            self._then[run.digest] = parsed(self.runs.home, self.runs.workflow_text(run), run.path)
        return self._then[run.digest]

    def is_from_library(self, run: Run) -> bool:
        is_its_copy = run.file.parent == self.library.folder / run.workflow
        return is_its_copy and bool(self.library.select("name = ?", run.workflow))

    def name_of(self, run: Run) -> str:
        """What a command in the run's folder calls the workflow."""
        if self.is_from_library(run):
            return run.workflow
        return run.invocation.arguments[0] if run.invocation.arguments else run.path

    def is_retired(self, run: Run) -> bool:
        return self.is_from_library(run) and self.library.current(run.workflow).state == "retired"

    def has_changed_since(self, run: Run) -> bool:
        """Whether the file was edited, or another version was put in use."""
        if run.file not in self._digests_now:
            self._digests_now[run.file] = self._digest_now(run)
        return self._digests_now[run.file] not in (None, run.digest)

    def _digest_now(self, run: Run) -> str | None:
        if self.is_from_library(run):
            return self.library.current(run.workflow).digest
        try:
            return digest(workflow_file.load(run.file, self.library.proven_text).text)
        except BadInput:  # it is gone, or on another machine, or half edited
            return None


def files_in_use(runs: Runs, library: Library) -> list[tuple[Run, int]]:
    """The last run and the number of runs, for each workflow that has run and that the library does not have."""
    known = {EXPLORING, *(version.name for version in library.select())}
    return [(runs.of_workflow(name, 1)[0], count) for name, count in runs.counts_by_workflow() if name not in known]
