"""The messages that go through the queue. They have no field for a secret."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.profile import Profile
from wellworn.core.result import Result
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import Value
from wellworn.engine.preparing.job import Job, prepare
from wellworn.library.runs.history import digest
from wellworn.library.runs.invocation import Invocation
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.decision import SendMode

TASK = "wellworn.run"


def queue_of(site: str) -> str:
    """Returns the name of the site's own queue, so that a worker can take only the sites whose secrets it has."""
    return digest(origin(site))


class Ticket(BaseModel):
    wellworn_ticket: Literal[1] = 1
    workflow: str  # its text
    site: str
    params: dict[str, Value]
    key: str | None
    account: str
    retries: int
    policy: SendMode
    timeout: float
    defaulted: frozenset[str] = frozenset()
    browser: Profile | None = None  # the batch's settings, which override the recorded ones
    direct: bool = False
    invocation: str | None = None

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(
            workflow=job.file.text,
            site=job.workflow.site,
            params=job.params,
            key=job.key,
            account=job.account,
            retries=job.retries,
            policy=job.settings.policy,
            timeout=job.settings.patience,
            defaulted=job.defaulted,
            direct=job.settings.direct,
            invocation=job.invocation.stored(),
            browser=Profile.model_validate(job.settings.browser.model_dump(include={*Profile.model_fields})),
        )

    def job(self, home: Path, downloads: Path, browser: BrowserSettings) -> Job:
        """Returns the job, with this machine's secrets and network settings."""
        file = _loaded(self.workflow, self.site, home)
        asked = self.browser.model_dump(exclude_none=True) if self.browser else {}
        settings = Settings(self.policy, self.timeout, downloads, browser=browser.model_copy(update=asked))
        settings = replace(settings, direct=self.direct, is_batch_row=True)
        job = prepare(file, self.params, settings=settings, key=self.key)
        job = replace(job, invocation=Invocation.from_stored(self.invocation), approved_only=True)
        return replace(job, account=self.account, retries=self.retries, defaulted=self.defaulted)


class TicketAnswer(BaseModel):
    result: Result | None = None
    error: str = ""  # why the worker could not run it


@lru_cache(maxsize=16)
def _loaded(text: str, site: str, home: Path) -> workflow_file.WorkflowFile:
    file = workflow_file.loads(text)
    path = home / "queued" / f"{file.workflow.name}.yaml"  # a healed copy is written beside it
    return replace(file, path=str(path), workflow=file.workflow.model_copy(update={"site": site}))
