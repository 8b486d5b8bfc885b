"""The options of the Python API. A client takes them as defaults, and each call may override them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypedDict, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wellworn.agent.settings import AgentSettings
from wellworn.core.dated_names import dated
from wellworn.core.errors import BadInput, suggestion
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, prepare
from wellworn.engine.preparing.row_secrets import split_row
from wellworn.engine.preparing.settings_file import browser_settings, read_settings
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.decision import SendMode

Params = Mapping[str, object]


class Options(TypedDict, total=False):
    site: str | None
    secrets: Mapping[str, str]
    functions: Mapping[str, Callable[..., Any]]
    account: str
    timeout: float
    retries: int
    dry_run: bool
    direct: bool
    native_send: bool
    downloads: str | Path
    agent: bool
    model: str | None
    allow_writes: bool
    approved_only: bool
    env: str | None
    proxy: str | None
    proxy_bypass: str | None
    ca_cert: str | Path | None
    client_cert: str | Path | None
    client_key: str | Path | None
    http_user: str | None
    locale: str | None
    timezone: str | None
    viewport: str | None
    cdp: str | None


class Choices(BaseModel):
    """The options, checked and with their defaults. One with no description is explained by its flag of `run`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    site: str | None = None
    secrets: dict[str, str] = Field(default={}, repr=False, description="Secrets by name, read before any variable.")
    functions: dict[str, Callable[..., Any]] = Field(
        default={}, description="Named functions for `call` and `backend`."
    )
    account: str = ""
    timeout: Annotated[float, Field(ge=0.5, le=600)] = 10
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    dry_run: bool = False
    direct: bool = False
    native_send: bool = False
    downloads: Path = Path()
    agent: bool = Field(default=True, description="With `False`, no model is called, as with `--no-agent`.")
    model: str | None = None
    allow_writes: bool = False
    approved_only: bool = False
    env: str | None = None
    proxy: str | None = Field(default=None, repr=False)  # may hold a password, since it is not checked yet
    proxy_bypass: str | None = None
    ca_cert: str | Path | None = None
    client_cert: str | Path | None = None
    client_key: str | Path | None = None
    http_user: str | None = None
    locale: str | None = None
    timezone: str | None = None
    viewport: str | None = None
    cdp: str | None = Field(default=None, repr=False)

    def but(self, options: Options) -> "Choices":
        try:
            return Choices.model_validate({**self._given, **options})
        except ValidationError as error:
            fault = error.errors()[0]  # its input may be a secret, so it is not shown
            name = cast(str, fault["loc"][0])
            if fault["type"] == "extra_forbidden":
                raise BadInput(f"There is no option {name}.{suggestion(name, Choices.model_fields)}") from None
            raise BadInput(f"The option {name} cannot be used. {fault['msg']}.") from None

    def with_file(self, beside: str | Path | None, home: str | Path | None) -> "Choices":
        """Fills the options that were not given from the settings file in the folder of `beside`."""
        from_file = read_settings(Path(beside or "").parent, self.env, home)
        given = {name: value for name, value in self._given.items() if value is not None}
        return Choices().but(cast(Options, from_file | given))

    @property
    def _given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}

    @cached_property
    def settings(self) -> Settings:
        policy: SendMode = "send natively" if self.native_send else "send"
        if self.dry_run:
            policy = "dry run"
        dated(self.downloads)  # a mistake in it must not wait for the download
        browser = browser_settings(dict(self)).model_copy(update={"passwords": self.secrets})
        return Settings(policy, self.timeout, self.downloads, self.functions, browser=browser, direct=self.direct)

    @property
    def agent_settings(self) -> AgentSettings | None:
        settings = AgentSettings(allow_writes=self.allow_writes)
        return replace(settings, model=self.model or settings.model) if self.agent else None

    def job(self, file: WorkflowFile, params: Params | None, key: str | None = None) -> Job:
        values, own_secrets = split_row(file.workflow, checked_params(params))
        secrets = self.secrets | own_secrets
        return self.fit(prepare(file, values, site=self.site, secrets=secrets, settings=self.settings, key=key))

    def fit(self, job: Job) -> Job:
        return replace(
            job, account=self.account, retries=self.retries, agent=self.agent_settings, approved_only=self.approved_only
        )


def checked_params(params: object) -> Params:
    if params is None:
        return {}
    if not isinstance(params, Mapping) or not all(isinstance(name, str) for name in params):
        raise BadInput(
            f"The values must be a mapping by name, such as {{'name': 'Ann'}}, not a {type(params).__name__}."
        )
    return params
