"""Reading and writing users' files, with errors that say what to do."""

import itertools
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from wellworn.core.errors import BadInput

LARGEST_PARAMS_FILE = 10_000_000
LARGEST_EXPONENT = 100


def read_bytes(path: str | Path, what: str, limit: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"Cannot read the {what} {path}: {error.strerror}. Check the path.") from None
    if len(content) > limit:
        raise BadInput(f"{path} is too large for a {what}: the limit is {limit // 1_000_000} MB.")
    return content


def read_text(path: str | Path, what: str, limit: int) -> str:
    """Reads any form of Unicode, since Windows also saves UTF-16. No older encoding is guessed."""
    content = read_bytes(path, what, limit)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path} is not Unicode text (see line {line}). Save it as UTF-8.") from None


def write_text(path: str | Path, text: str, *, private: bool = False) -> None:
    write_bytes(path, text.replace("\n", os.linesep).encode(), private=private)


def write_bytes(path: str | Path, content: bytes, *, private: bool = False) -> None:
    """Replaces the file atomically: completely or not at all."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def numbered(path: Path) -> Iterator[Path]:
    """Yields mail.yaml, mail-2.yaml, mail-3.yaml and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))


def unused(path: Path) -> Path:
    return next(one for one in numbered(path) if not os.path.lexists(one))


def write_beside(path: Path, text: str) -> Path:
    """Writes a file that the user did not name, and returns its path. An earlier one may be edited, and is kept."""
    for earlier in itertools.takewhile(os.path.lexists, numbered(path)):
        with suppress(OSError, UnicodeError):
            if earlier.read_text(encoding="utf-8") == text.replace("\r\n", "\n"):
                return earlier
    write_text(path := unused(path), text)
    return path


def read_params(path: str | Path) -> dict[str, Any]:
    """Reads a JSON object. Numbers keep their format: 19.50 stays 19.50, but 1e-05 becomes 0.00001."""
    content = read_text(path, "parameter file", LARGEST_PARAMS_FILE)
    if not content.strip():
        raise BadInput(f'{path} is empty. It should look like {{"name": "Ann"}}.')
    try:
        params = json.loads(
            content, parse_float=written_out, parse_int=str, parse_constant=_no_value, object_pairs_hook=without_repeats
        )
    except (ValueError, RecursionError) as error:
        raise BadInput(f'{path} is not valid JSON: {error}. It should look like {{"name": "Ann"}}.') from None
    if not isinstance(params, dict):
        raise BadInput(f'{path} must hold one JSON object, like {{"name": "Ann"}}.')
    return params


def written_out(number: str) -> str:
    """The number without an exponent. A site might stop reading 1e-05 at the e."""
    exponent = number.lower().partition("e")[2]
    if exponent and abs(int(exponent)) > LARGEST_EXPONENT:
        raise BadInput(f"The number {number[:40]} is too long to write out. Give it as a text, in quotes.")
    return format(Decimal(number), "f") if exponent else number


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for name, value in pairs:
        if name in mapping:
            raise ValueError(f"{name} is given twice")
        mapping[name] = value
    return mapping


def _no_value(word: str) -> None:
    """Refuses NaN and Infinity. Python's JSON writes NaN for an empty cell."""
    raise ValueError(f"{word} is not a value")
