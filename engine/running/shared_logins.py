"""The workflows of a site share its login, so one repair of the login serves them all."""

from collections.abc import Iterator

from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Login, Workflow, walk
from wellworn.core.workflow.patch import revised
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.library.versions.lifecycle import Library


def others_in_use(library: Library, workflow: Workflow) -> Iterator[WorkflowFile]:
    where = "site = ? AND name != ? AND state = 'validated'"
    return map(library.file, library.select(where, workflow.site.rstrip("/"), workflow.name))


def with_repaired_login(file: WorkflowFile, old: Workflow, new: Workflow) -> WorkflowFile | None:
    """`file` with the login of `new`, if it signs in with the very steps that `new` has replaced."""
    own = file.workflow
    if not (own.login and new.login and _steps(own.login) == _steps(old.login) != _steps(new.login)):
        return None
    if not own.login.steps or not names_in(new.login.steps) <= {*own.secrets}:
        return None
    targets = {str(step.target) for step in walk(new.login.steps)}
    changes = {
        "login": own.login.model_copy(update={"when": new.login.when, "steps": new.login.steps}),
        "fingerprints": {key: one for key, one in new.fingerprints.items() if key in targets} | own.fingerprints,
    }
    return workflow_file.loads(revised(file, own.model_copy(update=changes)), file.path)


def _steps(login: Login | None) -> list[tuple[str, object]]:
    """Without their checks, which differ from one recording to the next."""
    return [(str(step), step.with_) for step in walk(login.steps if login else [])]
