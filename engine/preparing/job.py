"""A request to run a workflow, checked as far as it can be without a browser."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from wellworn.agent.settings import AgentSettings
from wellworn.core.browser_settings import refuse_credentials_in
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.result import StepRecord
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.request import absolute, origin
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.texts import checked_site
from wellworn.core.workflow.walk import templates
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.offered_options import OfferedOptions
from wellworn.engine.preparing.relative_dates import dates_at, offsets_in
from wellworn.engine.preparing.row_secrets import check_row_secrets
from wellworn.engine.preparing.secrets import checked_secrets, secrets_to_settle, with_passwords
from wellworn.engine.preparing.values import check_files, check_functions, check_unicode, checked_values
from wellworn.library.runs.history import Run, digest, new_run_id, now
from wellworn.library.runs.invocation import Invocation, current_folder
from wellworn.library.saved_logins import SavedLogin, account_key, cipher_key
from wellworn.replayer.session import Settings

LONGEST_KEY = 1000


@dataclass(frozen=True)
class Job:
    file: WorkflowFile
    params: dict[str, Value]
    secrets: dict[str, str] = field(repr=False)
    settings: Settings = field(default_factory=Settings)
    key: str | None = None
    account: str = ""  # chooses among the sessions that `wellworn login` saved
    retries: int = 2
    screenshots: bool = False  # of every step; a failure always gets one
    on_step: Callable[[StepRecord], None] = lambda record: None
    may_write: Callable[[Step], bool] = lambda step: True  # asked before the first write
    pause: Callable[[str], Awaitable[None]] | None = None  # awaited before each step, with the step's words
    agent: AgentSettings | None = None  # takes over if the page has changed, and there is an API key
    is_gate: bool = False  # the gate's runs get no agent, and do not count for probation
    approved_only: bool = False  # no repair runs in place of the file
    signs_in_anew: bool = False
    secrets_of_batch: Mapping[str, str] = field(default_factory=dict, repr=False)  # each row's secret, with its name
    offered: OfferedOptions | None = None  # what the earlier rows of its batch could choose from
    obstacle: BadInput | None = None  # the error that prevents a new run
    twins: tuple["Job", ...] = ()  # other jobs for the same request, which may have used its key
    defaulted: frozenset[str] = frozenset()  # the parameters that the caller left out
    day_offsets: Mapping[str, int] = field(default_factory=dict)  # of the dates that were given as `today` or `-7d`
    invocation: Invocation = field(default_factory=Invocation)

    @property
    def workflow(self) -> Workflow:
        return self.file.workflow

    @property
    def values(self) -> dict[str, Value]:
        """All that the workflow's slots may name at its start."""
        return {**self.params, **self.secrets}

    @property
    def row_secrets(self) -> dict[str, str]:
        return {name: self.secrets[name] for name in self.workflow.row_secrets if name in self.secrets}

    @cached_property
    def masker(self) -> Masker:
        return Masker(self.secrets)

    def masker_for(self, text: str) -> Masker:
        """Also masks the other rows' secrets that this text holds. A site may list them."""
        if not (found := [secret for secret in self.secrets_of_batch if secret in text]):
            return self.masker
        masker = Masker(self.secrets)
        for secret in found:
            masker.add(self.secrets_of_batch[secret], secret)
        return masker

    @cached_property
    def request(self) -> str:
        """The digest of what a key identifies.

        Editing a workflow keeps the request; `Edition` tracks its parameters.
        """
        return request_of(self.workflow, self.account, self.params)

    def ready(self) -> "Job":
        """Raises what prevents a run of this job."""
        if self.obstacle:
            raise self.obstacle
        return self

    def with_passwords(self) -> "Job":
        """Adds the passwords of the proxy, the client key and HTTP authentication.

        Raises BadInput if one is not set.
        """
        browser = with_passwords(self.settings.browser, self.workflow.site)
        return replace(self, settings=replace(self.settings, browser=browser))

    def new_run(self, key: str | None) -> Run:
        file, workflow, params = self.file, self.workflow, self.masker.data(self.params)
        is_trial = self.settings.policy == "dry run" or (self.is_gate and not self.settings.remembers_items)
        return Run(
            new_run_id(),
            key,
            self.request,
            workflow.name,
            file.path,
            digest(file.text),
            workflow.site,
            params,
            now(),
            None,
            self.account,
            replace(self.invocation, folder=self.invocation.folder or current_folder(), is_trial=is_trial),
        )

    def as_of(self, first: Run) -> "Job":
        """Returns the job with `today` as the day of the key's first run, so that the request is the same later."""
        began = datetime.fromisoformat(first.started)
        dates = dates_at(began, self.day_offsets, self.workflow, self.settings.browser.timezone)
        return replace(self, params=self.params | dates)

    def may_take_key_of(self, run: Run) -> bool:
        """Whether this job may reuse the run's key. A failed run wrote nothing, and its fix may change any value."""
        has_failed = run.result is not None and run.result.status == "failed"
        return has_failed and (run.request == self.request or run.digest != digest(self.file.text))

    @cached_property
    def login_key(self) -> str:
        return account_key(self.workflow.site, self._credentials)

    def saved_login(self, home: Path) -> SavedLogin:
        key = cipher_key(self.workflow.site, self._credentials) if self.workflow.login_steps else None
        return SavedLogin(home, self.login_key, key)

    @cached_property
    def _credentials(self) -> tuple[str, ...]:
        typed = [text.replace("|totp", "") for place, text in templates(self.workflow.login_steps) if "with" in place]
        typed += [template.escape(login.site) for login in self.workflow.other_logins]
        return (self.account, *(template.render(text, self.values) for text in typed))


def request_of(workflow: Workflow, account: str, params: Mapping[str, Value]) -> str:
    """Ledgers hold this digest, so it must never change."""
    return digest(json.dumps([workflow.name, workflow.site, account, params], sort_keys=True))


def prepare(
    file: WorkflowFile,
    params: Mapping[str, object],
    *,
    site: str | None = None,
    secrets: Mapping[str, str] | None = None,
    settings: Settings | None = None,
    only_login: bool = False,
    key: str | None = None,
) -> Job:
    """Returns a checked job. Raises BadInput for anything that would stop the run before its first step.

    A key may already have a result, which needs no secret, file or function. So with a key, an error about those is
    saved as `obstacle` instead of being raised.
    """
    file = on_site(file, site)
    workflow, settings = file.workflow, settings or Settings()
    if only_login:
        workflow = _login_part(workflow)
    offsets = offsets_in(workflow, params)
    dates = dates_at(datetime.now(UTC), offsets, workflow, settings.browser.timezone) if offsets else {}
    job = Job(file, checked_values(workflow, {**params, **dates}), dict(secrets or {}), settings, checked_key(key))
    job = replace(job, defaulted=frozenset(workflow.parameters.keys() - params.keys()), day_offsets=offsets)
    try:
        check_files(workflow, job.params)
        check_functions(workflow, settings.functions)
        hidden = checked_secrets(workflow, workflow.secrets, secrets)
        check_row_secrets(workflow, hidden, job.params)
        return replace(job, secrets=hidden).with_passwords()
    except BadInput as error:
        if key is None:
            raise
        return replace(job, obstacle=error)


def on_site(file: WorkflowFile, site: str | None) -> WorkflowFile:
    if not site:
        return file
    refuse_credentials_in(checked_site(site))
    if (others := " and ".join(_other_sites(file.workflow))) and origin(site) != origin(file.workflow.site):
        raise BadInput(f"--site moves one site only, and this workflow would still use {others}. Edit a copy of it.")
    return replace(file, workflow=file.workflow.model_copy(update={"site": origin(site)}))


def _other_sites(workflow: Workflow) -> list[str]:
    """Returns the other sites that the workflow signs in to, and those that it opens and writes to."""
    opened = {origin(absolute(step.open, workflow.site)) for step in walk(workflow.steps) if step.open}
    addresses = (sends.request.partition(" ")[2] for step in workflow.writes for sends in step.sends)
    written = {origin(absolute(address, workflow.site)) for address in addresses}
    return sorted({login.site for login in workflow.other_logins} | (opened & written) - {origin(workflow.site)})


def prepare_to_settle(
    file: WorkflowFile,
    params: dict[str, Value],
    *,
    secrets: Mapping[str, str] | None = None,
    settings: Settings | None = None,
) -> Job:
    """Returns a job for settling. Its values are not checked again, since an uploaded file may be gone by now."""
    job = Job(file, params, dict(secrets or {}), settings or Settings())
    try:
        check_functions(file.workflow, job.settings.functions, proofs_only=True)
        hidden = checked_secrets(file.workflow, secrets_to_settle(file.workflow, job.secrets), secrets)
        job = replace(job, params=Masker(hidden).restored(params), secrets=hidden)
        return job.with_passwords()
    except BadInput as error:  # only a proof needs them
        return replace(job, obstacle=error)


def checked_key(key: str | None) -> str | None:
    if key is not None:
        if not key.strip() or len(key) > LONGEST_KEY:
            raise BadInput(f"The key is empty or over {LONGEST_KEY:,} characters. Give each request a key of its own.")
        check_unicode("The key", key)
    return key


def _login_part(workflow: Workflow) -> Workflow:
    used = {name for _, text in templates(workflow.logins) for name in template.names(text)}
    parameters = {name: parameter for name, parameter in workflow.parameters.items() if name in used}
    secrets = [name for name in workflow.secrets if name in used]
    kept = {"parameters": parameters, "secrets": secrets}
    return workflow.model_copy(update=kept | {"row_secrets": [], "steps": [], "final": []})
