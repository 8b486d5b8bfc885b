"""The rules that a form's HTML sets for its values. If a value does not clearly obey them, the browser decides."""

import re
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal

from wellworn.core.page.snapshot import Node
from wellworn.core.run_errors import NeedsBrowser
from wellworn.replayer.direct.roles import type_of

_DAY, _TIME = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d"
_LABEL = r"[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_FORMATS = {
    "number": r"-?\d{1,15}(\.\d{1,10})?",
    "date": _DAY,
    "time": _TIME,
    "datetime-local": f"{_DAY}T{_TIME}",
    "month": r"\d{4}-(0[1-9]|1[0-2])",
    "color": "#[0-9a-f]{6}",
    "email": rf"[\w.!#$%&'*+/=?^`{{|}}~-]+@{_LABEL}(\.{_LABEL})*",
    "url": rf"https?://{_LABEL}(\.{_LABEL})*(:\d{{1,4}})?(/[!-~]*)?",
    "range": "(?!)",
    "week": "(?!)",
}
_ORDERED: dict[str, Callable[[str], Decimal | date | time | str]] = {
    "number": Decimal,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime-local": datetime.fromisoformat,
    "month": str,
}


class UnfamiliarRow(NeedsBrowser):
    """This row needs the browser. Other rows may still run direct."""


class OddValue(UnfamiliarRow):
    def __init__(self, field: Node, fault: str) -> None:
        super().__init__(f"The value of the field {field.get('name') or field.get('id') or field.tag} {fault}.")


def check_format(field: Node, text: str) -> None:
    """Raises OddValue if the text does not fit the field's type.

    A browser changes or drops such a value, even in a form that checks nothing.
    """
    if not text.replace("\n", "" if field.tag == "textarea" else "\n").isprintable() and type_of(field) != "hidden":
        raise OddValue(field, "has a character that a browser may change")
    form = _FORMATS.get(type_of(field))
    if form and (text or type_of(field) in ("color", "range")):
        try:
            is_right = re.fullmatch(form, text, re.ASCII) and _ORDERED.get(type_of(field), str)(text) is not None
        except ValueError:
            is_right = False
        if not is_right:
            raise OddValue(field, f"is not a plain {type_of(field)}")


def check_rules(field: Node, text: str) -> None:
    if "readonly" in field.attrib:
        return
    for rule, holds in _RULES.items():
        limit = field.get(rule)
        if limit is None or not (text or rule == "required"):
            continue
        try:
            is_kept = holds(field, text, limit)
        except (ValueError, ArithmeticError, TypeError, re.error):  # a rule that only a browser can read
            is_kept = False
        if not is_kept:
            raise OddValue(field, f"may break the form's rule `{rule}`")
    if text and type_of(field) == "number" and "step" not in field.attrib and not _is_on_step(field, text, "1"):
        raise OddValue(field, "is not a whole number")


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _is_in_order(field: Node, lower: str, higher: str) -> bool:
    read = _ORDERED.get(type_of(field))
    return read is None or read(lower) <= read(higher)  # type: ignore[operator]


def _is_on_step(field: Node, text: str, step: str) -> bool:
    if step == "any" or type_of(field) not in _ORDERED:
        return True
    base = field.get("min") or field.get("value") or "0"
    if type_of(field) != "number" or not re.fullmatch(_FORMATS["number"], base):
        return False
    return (Decimal(text) - Decimal(base)) % Decimal(step) == 0


_RULES: dict[str, Callable[[Node, str, str], bool]] = {
    "required": lambda field, text, _: bool(text),
    "maxlength": lambda field, text, most: _length(text) <= int(most),
    "minlength": lambda field, text, least: _length(text) >= int(least),
    "pattern": lambda field, text, pattern: re.fullmatch(pattern, text, re.ASCII) is not None,
    "min": lambda field, text, least: _is_in_order(field, least, text),
    "max": lambda field, text, most: _is_in_order(field, text, most),
    "step": _is_on_step,
}
