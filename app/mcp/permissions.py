"""What the user has granted. It comes from the command line, so no argument of a tool can widen it."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from wellworn.agent.tools import Refusal
from wellworn.core.workflow.request import origin
from wellworn.replayer.session import Settings

MOST_UPLOADS = 200  # files that are listed for a recording


@dataclass(frozen=True)
class Permissions:
    url: str | None = None  # only this URL's site is allowed
    origins: tuple[str, ...] = ()  # other sites that a recording may visit
    secrets: dict[str, str] = field(default_factory=dict, repr=False)  # of that site, for recordings
    allowed: tuple[str, ...] = ()  # patterns of the workflows that may write
    allow_writes: bool = False  # any write, recorded by a workflow or not
    may_declare: bool = False  # that a write in doubt was made, or was not
    approved_only: bool = False  # no repair runs before a person has validated it
    uploads: Path | None = None
    headed: bool = False
    account: str = ""
    settings: Settings = field(default_factory=Settings)

    def covers(self, url: str) -> bool:
        return self.url is None or origin(url) == origin(self.url)

    def covers_run(self, site: str, account: str) -> bool:
        return self.covers(site) and account == self.account

    def may_write(self, workflow: str) -> bool:
        return self.allow_writes or any(fnmatchcase(workflow, pattern) for pattern in self.allowed)

    def files(self) -> list[str]:
        found = sorted(self.uploads.glob("[!.]*")) if self.uploads else []
        return [str(path) for path in found if path.is_file() and self._is_upload(path)][:MOST_UPLOADS]

    def upload(self, given: str) -> str:
        if self.uploads is None:
            raise Refusal("Nothing was done. No file may be uploaded: the user can name a folder with --uploads.")
        if "\0" in given or not self._is_upload(self.uploads / given):
            raise Refusal(f"Nothing was done. Only files in {self.uploads} may be uploaded.")
        return str(self.uploads / given)

    def _is_upload(self, path: Path) -> bool:
        return self.uploads is not None and path.resolve().is_relative_to(self.uploads.resolve())
