"""Text with `${name}` slots. A template substitutes once and evaluates nothing.

It is either rendered, to be typed or opened, or turned into a pattern, to be recognised. Patterns keep to the
regular expressions that Python and JavaScript read alike.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PureWindowsPath
from urllib.parse import quote, unquote

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.workflow import formats
from wellworn.core.workflow.booleans import truth

Value = str | list[str] | list[dict[str, str]]
Values = Mapping[str, Value]

NAME = r"[^\W\d]\w*"
ANY, NUMBER = "${*}", "${#}"
CHOICES = ("if", "unless")  # a text that is used only if a boolean is true, or false
CONVERSIONS = (
    "amount",
    "date",
    "digits",
    "duration",
    "filename",
    "id",
    "number",
    "slug",
    "text",
    "time",
    "totp",
    "words",
    "zigzag",
    *CHOICES,
)

_SLOT = re.compile(rf"\$\{{(?:([$*#])|({NAME}(?:\.[^|{{}}]+)?)(?:\|([^{{}}]+))?)\}}")
WILDCARDS = {"*": ".*", "#": r"[0-9 .,()+]*"}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0e-\x1b\ufffe\uffff]")  # a snapshot of a page has a space in their place
_INVISIBLE = re.compile("[\u200b\ufeff\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]")  # no width, or a direction
_DISTINCTIVE_WIDTH = 4
_LONGEST_RUN = 10_000
_LONGEST_IN_WORDS = 5_000  # Chromium refuses the pattern for a longer text, so such a text must match exactly
_TYPESET_SIGNS = r"\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20"
_NO_LETTER = rf"[ -/:-@\[-`{{-~{_TYPESET_SIGNS}]"
_SIGN_WITH_MEANING = r"(?<=\w)(?:[+%$#]+(?!\w)|-(?![\w-]))|(?<![^ (])[-+$]+(?=\d)"  # as in A+, 5% and -50
_PUNCTUATION = r"[ ()+./_-]*"


@dataclass(frozen=True)
class Slot:
    name: str
    conversion: str = ""


class RunValues(dict[str, Value]):
    """The values of a run, and the site's ids for the records and options that they name, for `${name|id}`."""

    def __init__(self, values: Values, ids: Mapping[str, list[str]] | None = None) -> None:
        super().__init__(values)
        self.ids = dict(ids or {})
        self._looked_up: dict[str, list[str]] = {}

    def add_ids(self, name: str, ids: list[str]) -> None:
        """Notes what may be the id, as a page's markup shows it. An id from the site's data is the only one."""
        if ids and (name not in self.ids or self.ids[name] is not self._looked_up.get(name)):
            # A link has a slug with accents percent-encoded, and a request is compared decoded.
            self.ids[name] = list(dict.fromkeys([*self.ids.get(name, []), *ids, *map(unquote, ids)]))

    def set_id(self, name: str, site_id: str) -> None:
        self.ids[name] = self._looked_up[name] = [site_id]

    def set(self, name: str, value: Value) -> None:
        self[name] = value
        self.ids.pop(name, None)

    def set_item(self, name: str, item: str | dict[str, str]) -> None:
        """Sets the item for a round of `each`, and forgets the columns and ids of the round before."""
        for column in [known for known in self if known.startswith(f"{name}.")]:
            del self[column]
            self.ids.pop(column, None)
        self.ids.pop(name, None)
        if isinstance(item, str):
            self[name] = item
        else:
            self.update({f"{name}.{column}": text for column, text in item.items()})


def ids_in(values: Values) -> dict[str, list[str]]:
    return values.ids if isinstance(values, RunValues) else {}


def squeeze(text: str) -> str:
    """Text as it is compared: composed, with runs of white space as one space."""
    if text.isascii() and text.isprintable():  # most texts, and a large page has very many
        return " ".join(text.split())
    composed = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    return " ".join(_NOT_IN_XML.sub(" ", composed).split())


def width(text: str) -> int:
    """The width of a text. A Chinese character counts as two letters."""
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in text)


def is_distinctive(text: str) -> bool:
    """Whether a text is too long to appear inside another by chance."""
    return width(text) >= _DISTINCTIVE_WIDTH


def slug(text: str) -> str:
    """The text as in an address: lower case, no accents, and dashes between the words."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare).lower()))


def digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def file_name(path: str) -> str:
    return PureWindowsPath(path).name  # splits at either kind of slash


def escape(text: str) -> str:
    return text.replace("${", "${$}{")


def slot(name: str, conversion: str = "") -> str:
    return f"${{{name}|{conversion}}}" if conversion else f"${{{name}}}"


@lru_cache(maxsize=4096)
def parse(template: str) -> tuple[str | Slot, ...]:
    parts: list[str | Slot] = []
    done = 0
    while (start := template.find("${", done)) >= 0:
        found = _SLOT.match(template, start)
        if not found:
            raise BadInput(f"{template[start : start + 30]!r} is not a slot. Write ${{name}}, or ${{$}} for a dollar.")
        sign, name, conversion = found.groups("")
        if conversion and (word := conversion.partition(" ")[0]) not in CONVERSIONS:
            raise BadInput(f"{word!r} is not one of {', '.join(CONVERSIONS)}.{suggestion(word, CONVERSIONS)}")
        parts += [template[done:start], "$" if sign == "$" else Slot(sign or name, conversion)]
        done = found.end()
    return tuple(part for part in [*parts, template[done:]] if part)


def slots(template: str) -> list[Slot]:
    return [part for part in parse(template) if isinstance(part, Slot) and part.name not in WILDCARDS]


def names(template: str) -> list[str]:
    return [part.name for part in slots(template)]


def has_wildcard(template: str) -> bool:
    return ANY in template or NUMBER in template


def needs_an_id(template: str) -> bool:
    return any(part.conversion == "id" for part in slots(template))


def choice_in(template: str) -> Slot | None:
    """The slot, where the template is one such as `${featured|if on}` and nothing else."""
    parts = parse(template)
    if len(parts) == 1 and isinstance(parts[0], Slot) and parts[0].conversion.partition(" ")[0] in CHOICES:
        return parts[0]
    return None


def render(template: str, values: Values, encode: Callable[[str], str] = str) -> str:
    texts = []
    for part in parse(template):
        if isinstance(part, str):
            texts.append(part)
        elif part.name in WILDCARDS:
            texts.append("…")
        else:
            texts.append(encode(convert(part, values)))
    return "".join(texts)


def render_url(template: str, values: Values) -> str:
    return render(template, values, lambda text: quote(text, safe=""))


def pattern(template: str, values: Values) -> str:
    """A regular expression for the whole of a squeezed text."""
    parts = parse(squeeze(template))
    sources = [re.escape(part) if isinstance(part, str) else _slot_pattern(part, values) for part in parts]
    # An empty slot leaves a space that squeezing would have removed.
    return "".join(sources).replace("\\ ", " ?") if "" in sources else "".join(sources)


def matches(template: str, values: Values, text: str) -> bool:
    return re.fullmatch(pattern(template, values), squeeze(text)) is not None


def matches_exactly(template: str, values: Values, text: str) -> bool:
    """Whether the text matches. Only line endings and leading or trailing space may differ."""
    parts = parse(template)
    if len(parts) == 1 and isinstance(parts[0], Slot) and not parts[0].conversion and parts[0].name not in WILDCARDS:
        return _as_sent(convert(parts[0], values)).strip() == _as_sent(text).strip()
    sources = []
    for part in parse(template.strip()):
        if isinstance(part, str):
            sources.append(re.escape(_as_sent(part)))
        elif part.conversion not in ("", "filename") or part.name in WILDCARDS:
            sources.append(_slot_pattern(part, values))
        else:
            sources.append(rf"\s*{re.escape(_as_sent(convert(part, values)).strip())}\s*")
    return re.fullmatch("".join(sources), _as_sent(text).strip(), re.DOTALL) is not None


def _as_sent(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def extract(template: str, values: Values, text: str) -> str | None:
    """The part of this text that the template's last `${#}` matches, or its last `${*}` unless it begins with that."""
    head, wildcard, tail = squeeze(template).rpartition(NUMBER)
    if not wildcard or template.rfind(ANY) > 0:
        head, wildcard, tail = squeeze(template).rpartition(ANY)
    if not wildcard:
        return None
    found = re.fullmatch(f"{pattern(head, values)}(?P<it>{pattern(wildcard, values)}){pattern(tail, values)}", text)
    return found["it"].strip() if found else None


def convert(part: Slot, values: Values) -> str:
    if part.name not in values:
        raise BadInput(f"{slot(part.name)} has no value here.{suggestion(part.name, values)}")
    value = values[part.name]
    text = value if isinstance(value, str) else ", ".join(map(str, value))
    kind, _, argument = part.conversion.partition(" ")
    if kind in CHOICES:
        return argument if truth(part.name, text) == (kind == "if") else ""
    if kind == "digits":
        return digits(text)
    if kind == "filename":
        return file_name(text)
    if kind == "number":
        return formats.plain_number(part.name, text).replace(".", formats.separators(argument)[0])
    if kind == "amount":
        return formats.number_in(part.name, text, argument)
    if kind == "time":
        return formats.time_as(part.name, text, argument or "%H:%M")
    if kind == "duration":
        return formats.duration_as(part.name, text)
    if kind == "date":
        return formats.date_as(part.name, text, argument)
    if kind == "slug":
        return slug(text)
    if kind == "zigzag":
        return zigzag(part.name, text)
    if kind == "totp":
        return one_time_code(part.name, text)
    return text


def _slot_pattern(part: Slot, values: Values) -> str:
    if part.name in WILDCARDS:
        return WILDCARDS[part.name]
    if part.conversion == "id":
        ids = ids_in(values).get(part.name)
        return f"(?:{'|'.join(re.escape(one) for one in ids)})" if ids else "(?!)"
    text = squeeze(convert(part, values))
    kind, _, locale = part.conversion.partition(" ")
    if kind in CHOICES and not text:  # a recording shows the site's word for one of the two states only
        return f"(?!{re.escape(squeeze(locale))}$).*"
    if part.conversion == "slug":
        return slug_pattern(text)
    if not text:
        return ""
    if part.conversion == "digits":
        return digits_pattern(text)
    if part.conversion == "filename":
        return file_name_pattern(text)
    if kind in ("number", "amount"):
        decimal_sign = formats.separators(locale if kind == "number" else "")[0]
        return formats.number_pattern(text.replace(decimal_sign, "."), decimal_sign)
    if kind == "words" and len(text) < _LONGEST_IN_WORDS:
        return words_pattern(text)
    # Chromium refuses a run of over 32,767 plain characters, and an empty group ends a run.
    return "(?:)".join(re.escape(text[at : at + _LONGEST_RUN]) for at in range(0, len(text), _LONGEST_RUN))


def slug_pattern(text: str) -> str:
    """A pattern for a slug, with any separator between its words. Sites use different ones."""
    return "[^A-Za-z0-9]*".join(map(re.escape, text.split("-")))


def file_name_pattern(text: str) -> str:
    """A pattern for an uploaded file's name. A site may change its letter case, and replace its spaces."""
    cases = (f"[{one.lower()}{one.upper()}]" if one.isascii() and one.isalpha() else re.escape(one) for one in text)
    return "".join(cases).replace("\\ ", "[ _-]")


def digits_pattern(text: str) -> str:
    """A pattern for these digits, with any punctuation, as in a phone number."""
    return _PUNCTUATION.join(["", *text, ""])


def words_pattern(text: str) -> str:
    """A pattern for the same words. A page may turn signs such as * and # into formatting, but not into other signs."""
    optional = f"[ {_TYPESET_SIGNS}]*"
    # Words are at the even places. Each odd place is a sign that must stay.
    parts = re.split(f"({_SIGN_WITH_MEANING}|(?<=[^\\W_])[.,@:/](?=[^\\W_]))", squeeze(text))
    sources = []
    for at, part in enumerate(parts):
        if at % 2:
            sources.append(re.escape(part).replace("\\-", "[-–−]"))
        else:
            sources.append(re.sub(f"({_NO_LETTER}+)|.", _letter_or_signs, part))
    return f"{optional}{''.join(sources)}{optional}"


def _letter_or_signs(found: re.Match[str]) -> str:
    if signs := found[1]:
        return f"[ {re.escape(signs.replace(' ', ''))}{_TYPESET_SIGNS}]*"
    return re.escape(found[0])


def zigzag(name: str, text: str) -> str:
    """A whole number as Protocol Buffers sends one that may be negative."""
    if not re.fullmatch(r"-?\d{1,18}", text.strip()):
        raise BadInput(f"{name} must be a whole number, not {text!r}.")
    return str(2 * int(text) if int(text) >= 0 else -2 * int(text) - 1)


def one_time_code(name: str, seed: str) -> str:
    import pyotp

    try:
        return pyotp.TOTP("".join(seed.split())).now()
    except ValueError:
        raise BadInput(f"The secret {name} must be the base32 key that the site showed with its QR code.") from None
