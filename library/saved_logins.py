"""Saved logins, one for each site and account.

A page may keep the password in its storage or in a cookie, in any encoding, and need it there. So the whole session is
encrypted, with a key that comes from the credentials.
"""

import hashlib
import json
import time
from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from wellworn.core.errors import BadInput
from wellworn.core.files import write_text

VERSION = 2  # 1 had no `encrypted`
REJECTED_FOR_S = 3600  # so that a scheduler with a wrong password does not lock the account


def account_key(site: str, credentials: tuple[str, ...]) -> str:
    """A key for the site and the credentials, so that a wrong password never reuses a saved session."""
    return _stretched(site, credentials).hex()[:32]


def cipher_key(site: str, credentials: tuple[str, ...]) -> bytes:
    """The file's name gives away only half of what this is made from."""
    return urlsafe_b64encode(hashlib.sha256(_stretched(site, credentials)).digest())


@lru_cache(maxsize=64)
def _stretched(site: str, credentials: tuple[str, ...]) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", json.dumps(credentials).encode(), site.encode(), 20_000)


def forget_rejections(home: Path) -> None:
    for path in (home / "sessions").glob("*.json"):
        if SavedLogin(home, path.stem).was_rejected():
            path.unlink(missing_ok=True)


@dataclass(frozen=True)
class SavedLogin:
    home: Path
    account: str
    key: bytes | None = field(default=None, repr=False)  # None where the workflow types no credentials

    @property
    def _path(self) -> Path:
        return self.home / "sessions" / f"{self.account}.json"

    def state(self) -> dict[str, Any] | None:
        content = self._read()
        if self.key and "encrypted" in content:
            return _decrypted(content["encrypted"], self.key)
        if self.key and content.get("state"):  # an earlier release saved it
            with suppress(BadInput):
                self.save(content["state"])
        return content.get("state")

    def save(self, state: Any) -> None:
        self._save(state, self.is_open_to_guests())

    def is_open_to_guests(self) -> bool:
        """Whether the site has shown a workflow's first page while nobody was signed in."""
        return bool(self._read().get("open_to_guests"))

    def note_open_to_guests(self) -> None:
        if state := self.state():
            self._save(state, True)

    def reject(self) -> None:
        self._write({"rejected": time.time()})

    def was_rejected(self) -> bool:
        return bool(time.time() - self._read().get("rejected", 0) < REJECTED_FOR_S)

    def _save(self, state: Any, is_open_to_guests: bool) -> None:
        content = {"encrypted": _encrypted(state, self.key)} if self.key else {"state": state}
        self._write(content | {"open_to_guests": is_open_to_guests})

    def _read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}  # which only costs a login

    def _write(self, content: dict[str, Any]) -> None:
        write_text(self._path, json.dumps({"wellworn_session": VERSION, **content}), private=True)


def _encrypted(state: Any, key: bytes) -> str:
    from cryptography.fernet import Fernet  # a run with no login need not wait for it

    return Fernet(key).encrypt(json.dumps(state).encode()).decode()


def _decrypted(token: str, key: bytes) -> dict[str, Any] | None:
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return dict(json.loads(Fernet(key).decrypt(token)))
    except (InvalidToken, ValueError, TypeError):
        return None  # which only costs a login
