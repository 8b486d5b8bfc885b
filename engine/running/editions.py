"""Recognises an earlier run's request after its workflow has been edited."""

from dataclasses import dataclass
from typing import Self

from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.migration import as_written
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.renaming import paired_names
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, request_of
from wellworn.library.runs.history import Run, Runs


@dataclass(frozen=True)
class Edition:
    """A workflow as it was in an earlier run, and as it is now."""

    old_file: WorkflowFile
    old: Workflow  # on the site of that run
    new: Workflow
    names: dict[str, str]  # the new name of each old parameter that certainly is still there
    likely_names: dict[str, str]  # `names`, plus the parameters that may have been renamed
    is_same_task: bool

    @classmethod
    def of(cls, run: Run, runs: Runs, new: Workflow) -> Self:
        file = workflow_file.loads(runs.workflow_text(run), run.path)
        old = file.workflow.model_copy(update={"site": run.site})
        names = paired_names(old.parameters, new.parameters)
        dropped = [name for name in old.parameters if name not in names]
        added = [name for name in new.parameters if name not in names.values()]
        likely = {dropped[0]: added[0]} if len(dropped) == len(added) == 1 else {}
        # Two tasks may take the same values, and differ only in a default or in who signs in.
        was, now = as_written(old), as_written(new)
        is_copy = (was.steps, was.login, was.parameters) == (now.steps, now.login, now.parameters)
        is_same_task = old.site == new.site and (old.name == new.name or is_copy)
        return cls(file, old, new, names, names | likely, is_same_task)

    def values(self, job: Job) -> dict[str, Value] | None:
        """Returns the job's values as the old workflow takes them, or None if the old one cannot make this request."""
        if not self.is_same_task:
            return None
        for name, parameter in self.new.parameters.items():
            is_default = name in job.defaulted or job.params[name] == parameter.default
            if not is_default and name not in self.likely_names.values():
                return None
        values = {}
        for name in self.old.parameters:
            if (value := self._value(name, job)) is None:
                return None
            values[name] = value
        return values

    def request(self, job: Job) -> str | None:
        values = self.values(job)
        return None if values is None else request_of(self.old, job.account, values)

    def _value(self, old_name: str, job: Job) -> Value | None:
        old_default, name = self.old.parameters[old_name].default, self.likely_names.get(old_name)
        if name is None:
            return old_default
        if name in job.defaulted and old_default not in (None, self.new.parameters[name].default):
            return old_default
        return job.params[name]
