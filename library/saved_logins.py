"""Saved logins, one for each site and account."""

import hashlib
import json
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from wellworn.core.files import write_text

VERSION = 1
REJECTED_FOR_S = 3600


@lru_cache(maxsize=64)
def account_key(site: str, credentials: tuple[str, ...]) -> str:
    """A key for the site and the credentials, so that a wrong password never reuses a saved session."""
    return hashlib.pbkdf2_hmac("sha256", json.dumps(credentials).encode(), site.encode(), 20_000).hex()[:32]


def forget_rejections(home: Path) -> None:
    for path in (home / "sessions").glob("*.json"):
        if SavedLogin(home, path.stem).was_rejected():
            path.unlink(missing_ok=True)


@dataclass(frozen=True)
class SavedLogin:
    home: Path
    account: str

    @property
    def _path(self) -> Path:
        return self.home / "sessions" / f"{self.account}.json"

    def state(self) -> dict[str, Any] | None:
        return self._read().get("state")

    def save(self, state: Any) -> None:
        self._write({"state": state, "open_to_guests": self.is_open_to_guests()})

    def is_open_to_guests(self) -> bool:
        """Whether the site has shown a workflow's first page while nobody was signed in."""
        return bool(self._read().get("open_to_guests"))

    def note_open_to_guests(self) -> None:
        if state := self.state():
            self._write({"state": state, "open_to_guests": True})

    def reject(self) -> None:
        self._write({"rejected": time.time()})

    def was_rejected(self) -> bool:
        return bool(time.time() - self._read().get("rejected", 0) < REJECTED_FOR_S)

    def _read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}  # which only costs a login

    def _write(self, content: dict[str, Any]) -> None:
        write_text(self._path, json.dumps({"wellworn_session": VERSION, **content}), private=True)
