"""Seals, which tell whether a row still has the secret that was sent for it, and do not give the secret away.

A seal is keyed, and the key is not in the database. It is also short, so that very many secrets have the same one.
"""

import hmac
import json
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from wellworn.core.files import read_bytes, write_bytes

DIGITS = 6  # a changed secret goes unnoticed once in 16 million
KEY_BYTES = 32


class Seals:
    def __init__(self, home: Path) -> None:
        self._home = home

    def of(self, run_id: str, secrets: Mapping[str, str]) -> dict[str, str]:
        """Each run has seals of its own, so they do not show which rows share a secret."""
        texts = {name: json.dumps([run_id, name, secret]).encode() for name, secret in secrets.items()}
        return {name: hmac.new(self._key, text, "sha256").hexdigest()[:DIGITS] for name, text in texts.items()}

    def changed(self, run_id: str, secrets: Mapping[str, str], sealed: Mapping[str, str]) -> list[str]:
        """The names of the secrets that differ from the sealed ones."""
        return [name for name, seal in self.of(run_id, secrets).items() if sealed.get(name, seal) != seal]

    @cached_property
    def _key(self) -> bytes:
        path = self._home / "sessions" / "seals.key"
        with FileLock(self._home / "locks" / "seals"):
            if not path.exists():
                write_bytes(path, os.urandom(KEY_BYTES), private=True)
        return read_bytes(path, "key", KEY_BYTES)
