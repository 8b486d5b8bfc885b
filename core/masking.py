"""Keeps secrets out of everything that is saved or printed."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

MARK = re.compile(r"⟦(\w+)⟧")
SHORTEST_ENCODED = 6  # the encodings and prefixes of shorter secrets appear by chance
TOKEN = "⟦token⟧"

# A token is recognised by its name and its shape. The shape alone also fits ids, which a workflow needs.
TOKEN_NAME = "token|csrf|xsrf|nonce|sectok|sesskey|jwt|api_?key|secret"
_SURE_NAME = re.compile(TOKEN_NAME, re.IGNORECASE)
_LIKELY_NAME = re.compile(r"(?i)sess|signature|ticket|^(sid|sig|auth|code|key)$")
# In a storage item, written as its name, a space and its value. Python and JavaScript read it alike, in any case.
_OF_A_CREDENTIAL = "(token|auth(?!or(?!i[sz]))|jwt|sess|credential|password|secret|csrf)"
CREDENTIAL = rf'^\S*{_OF_A_CREDENTIAL}|{_OF_A_CREDENTIAL}[\w.-]{{0,40}}\\*"\s*:'  # the item's name, or a key inside it
CREDENTIAL += r"|eyJ[\w-]{8,}\.|^\S*refresh\S* \S{16,}$|^\S+ [\w+/=]{32,}$"
_SHORTEST_TOKEN, _SHORTEST_SESSION_ID, _SHORTEST_LIKELY_TOKEN = 8, 16, 24
_QUERY_FIELD = re.compile(r"([?&;#]([\w.\[\]-]{1,60})=)([\w.~%+/=:-]{8,})", re.ASCII)


def is_token(name: str, text: str) -> bool:
    if len(text) < _SHORTEST_TOKEN or not re.fullmatch(r"[\w.~%+/=:|-]+", text, re.ASCII):
        return False
    if len(text) >= (_SHORTEST_SESSION_ID if name == "sid" else _SHORTEST_LIKELY_TOKEN):
        return bool(_SURE_NAME.search(name) or _LIKELY_NAME.search(name))
    return bool(_SURE_NAME.search(name)) and not text.isalpha()


def without_token(name: str, text: str) -> str:
    """A field's text, unless it is a token."""
    return TOKEN if is_token(name, text) else without_address_tokens(text)


def without_tokens(fields: Mapping[str, list[str]]) -> dict[str, list[str]]:
    return {name: [without_token(name, text) for text in texts] for name, texts in fields.items()}


def without_address_tokens(text: str) -> str:
    return _QUERY_FIELD.sub(lambda found: found[1] + TOKEN if is_token(found[2], found[3]) else found[0], text)


def tokens_in_address(url: str) -> list[str]:
    return [unquote(text) for _, name, text in _QUERY_FIELD.findall(url) if is_token(name, text)]


def mark(name: str) -> str:
    return f"⟦{name}⟧"


class Masker:
    """Replaces each secret, in any encoding, with a mark that names it."""

    def __init__(self, secrets: Mapping[str, str] | None = None) -> None:
        self._secrets: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        self.latest: dict[str, str] = {}  # each secret's last value, by its name
        for name, value in (secrets or {}).items():
            self.add(name, value)

    def add(self, name: str, value: str) -> None:
        self.latest[name] = value
        if value and value not in self._secrets:
            self._secrets = dict(sorted({**self._secrets, value: name}.items(), key=lambda pair: -len(pair[0])))
            groups = (f"({'|'.join(_spellings(secret))})" for secret in self._secrets)
            self._pattern = re.compile("|".join([r"⟦\w+⟧", *groups]))

    def name_of(self, value: str) -> str | None:
        return self._secrets.get(value)

    def finds(self, text: str) -> bool:
        return self._pattern is not None and self._pattern.search(text) is not None

    def text(self, text: str) -> str:
        if self._pattern is None:
            return text
        names = list(self._secrets.values())
        return self._pattern.sub(lambda found: mark(names[found.lastindex - 1]) if found.lastindex else found[0], text)

    def restored(self, data: Any) -> Any:
        """Undoes `data`: replaces each mark with its secret. For a value that contains a secret by chance."""
        if isinstance(data, dict):
            return {key: self.restored(child) for key, child in data.items()}
        if isinstance(data, list):
            return [self.restored(child) for child in data]
        by_name = {name: value for value, name in self._secrets.items()}
        return MARK.sub(lambda found: by_name.get(found[1], found[0]), data) if isinstance(data, str) else data

    def data(self, data: Any) -> Any:
        """Masks every text in lists and mappings. Keys are not masked."""
        if isinstance(data, dict):
            return {key: self.data(child) for key, child in data.items()}
        if isinstance(data, list):
            return [self.data(child) for child in data]
        return self.text(data) if isinstance(data, str) else data


def _spellings(secret: str) -> Iterator[str]:
    letters = [_letter(letter) for letter in secret]
    yield "".join(letters)
    if len(secret) < SHORTEST_ENCODED:
        return
    raw = secret.encode(errors="replace")
    yield from (hashlib.new(kind, raw).hexdigest() for kind in ("md5", "sha1", "sha256", "sha512"))
    yield raw.hex()
    for shift in range(3):  # base64 output depends on the bytes before the secret, as in `user:password`
        whole = base64.b64encode(b"\0" * shift + raw).decode()
        core = whole[(0, 2, 3)[shift] : (len(raw) + shift) * 4 // 3]
        yield "".join({"+": "(?:[+-]|%2[Bb])", "/": "(?:[/_]|%2[Ff])"}.get(letter, letter) for letter in core)
    # A prefix of the secret, as recorded while it was being typed into an ordinary field.
    if (start := max(8, len(secret) * 2 // 3)) < len(secret):
        yield "".join(letters[:start]) + "".join(f"{letter}?" for letter in letters[start:])


def _letter(letter: str) -> str:
    if letter.isascii() and letter.isalnum():
        return letter
    percent = "".join(f"%{byte:02X}" for byte in letter.encode(errors="replace"))
    forms = {letter, percent, percent.lower(), quote(percent), html.escape(letter), f"&#{ord(letter)};"}
    forms |= {json.dumps(letter)[1:-1], f"\\u{ord(letter):04x}", f"\\{letter}", *(["+"] if letter == " " else [])}
    return f"(?:{'|'.join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form))))})"
