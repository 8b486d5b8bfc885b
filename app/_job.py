"""A request to run a workflow, checked as far as it can be without a browser."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from wellworn.core.browser.session import Settings
from wellworn.core.formats import template
from wellworn.core.formats.masking import Masker
from wellworn.core.formats.request import origin
from wellworn.core.formats.result import StepRecord
from wellworn.core.formats.template import Value
from wellworn.core.formats.workflow import Step, Workflow, checked_site
from wellworn.core.formats.workflow_file import WorkflowFile, templates
from wellworn.library.runs import digest
from wellworn.library.sessions import account_key
from wellworn.replayer.values import check_functions, checked_values

from ._secrets import read_secrets


@dataclass(frozen=True)
class Job:
    file: WorkflowFile
    params: dict[str, Value]
    secrets: dict[str, str] = field(repr=False)
    settings: Settings = field(default_factory=Settings)
    key: str | None = None
    account: str = ""  # tells apart sessions that `wellworn login` saved
    retries: int = 2
    on_step: Callable[[StepRecord], None] = lambda record: None
    may_write: Callable[[Step], bool] = lambda step: True  # asked before the first write

    @property
    def workflow(self) -> Workflow:
        return self.file.workflow

    @cached_property
    def masker(self) -> Masker:
        return Masker(self.secrets)

    @property
    def request(self) -> str:
        """What a key stands for. A mended workflow is still the same request."""
        return digest(json.dumps([self.workflow.name, self.workflow.site, self.account, self.params], sort_keys=True))

    @property
    def login_key(self) -> str:
        values = {**self.params, **self.secrets}
        steps = self.workflow.login.steps if self.workflow.login else []
        typed = [text.replace("|totp", "") for place, text in templates(steps) if "with" in place]
        return account_key(self.workflow.site, (self.account, *(template.render(text, values) for text in typed)))


def prepare(
    file: WorkflowFile,
    params: Mapping[str, object],
    *,
    site: str | None = None,
    secrets: Mapping[str, str] | None = None,
    settings: Settings | None = None,
    only_login: bool = False,
) -> Job:
    """Raises BadInput for whatever would stop the run before its first step."""
    if site:
        file = replace(file, workflow=file.workflow.model_copy(update={"site": origin(checked_site(site))}))
    workflow, settings = file.workflow, settings or Settings()
    if only_login:
        workflow = _login_part(workflow)
    values = checked_values(workflow, params)
    check_functions(workflow, settings.functions)
    hidden = read_secrets(workflow.secrets, workflow.site, secrets)
    for _, text in templates(workflow):
        for slot in template.slots(text):
            if slot.name in hidden:
                template.convert(slot, hidden)
    return Job(file, values, hidden, settings)


def prepare_to_settle(
    file: WorkflowFile,
    params: dict[str, Value],
    *,
    secrets: Mapping[str, str] | None = None,
    settings: Settings | None = None,
) -> Job:
    """The values were checked when the run began, and a file that it uploaded may be gone by now."""
    settings = settings or Settings()
    check_functions(file.workflow, settings.functions, proofs_only=True)
    return Job(file, params, read_secrets(file.workflow.secrets, file.workflow.site, secrets), settings)


def _login_part(workflow: Workflow) -> Workflow:
    used = {name for _, text in templates(workflow.login) for name in template.names(text)}
    parameters = {name: parameter for name, parameter in workflow.parameters.items() if name in used}
    secrets = [name for name in workflow.secrets if name in used]
    return workflow.model_copy(update={"parameters": parameters, "secrets": secrets, "steps": [], "final": []})
