"""Compares a request's fields with what a workflow says of them."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fnmatch import fnmatchcase

from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields, opened, parsed
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.template import RunValues, Values

ALL_OTHERS = "*"  # under `free`
_Slots = list[tuple[str, Values]]  # a template and its values, for each text that a field must send


@dataclass(frozen=True)
class Controls:
    """The names that the page's fields are sent under, as they were before an action."""

    shown: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()


@dataclass(frozen=True)
class WholeRequest:
    """What the guard needs to compare all fields of a write, and not only those that the workflow names."""

    controls: Controls = Controls()
    has_changed: bool = False  # a target was healed, or an agent chose it
    stored: Mapping[str, list[str]] = field(default_factory=dict)  # the record as the site's data has it now

    def explains(self, name: str, sends: Sends) -> bool:
        """Whether a field that `sends` does not name may be there."""
        if sends.others and name in self.controls.shown:
            return is_free(name, sends.free)
        if self.has_changed:
            return name in self.controls.shown or is_free(name, [one for one in sends.free if one != ALL_OTHERS])
        return name in self.controls.shown or name in self.controls.hidden or is_free(name, sends.free)


def wrong_fields(fields: Fields, sends: Sends, values: Values, whole: WholeRequest | None = None) -> list[str]:
    """The fields in which a request differs from this write."""
    fields = under_their_patterns(fields, sends)
    if whole is None:
        return [name for name, wanted in sends.wanted() if not holds(fields.get(name, []), wanted, values)]
    wrong = [name for name in sends.fields if not _holds_exactly(fields.get(name, []), sends, name, values)]
    wrong += [name for name in sends.as_stored if _is_outdated(fields.get(name, []), whole.stored.get(name, []))]
    return wrong + [name for name in _further_fields(fields, sends) if not whole.explains(name, sends)]


def under_their_patterns(fields: Fields, sends: Sends) -> Fields:
    """The fields as `sends` names them.

    One that fits a pattern such as `item-${*}-price` gets that name. One that holds a form is opened, if `sends` names
    a field inside it.
    """
    fields = opened_for(fields, sends)
    patterns = [name for name in sends.fields if template.ANY in name]
    renamed: Fields = {}
    for name, texts in fields.items():
        fitting = (one for one in patterns if is_free(name, [one.replace(template.ANY, "*")]))
        renamed.setdefault(name if name in sends.fields else next(fitting, name), []).extend(texts)
    return renamed


def opened_for(fields: Fields, sends: Sends) -> Fields:
    outer = {name[:at] for name in sends.fields for at, sign in enumerate(name) if sign == "."}
    holders = (outer & fields.keys()) - sends.fields.keys()
    return opened(fields, holders) if holders else fields


def is_among(fields: Fields, harmless: Sends, values: Values) -> bool:
    """Whether the fields match an entry of `reads` or `background`. There, a list gives the allowed values.

    An empty text also stands for a field that is not sent.
    """
    for name in harmless.fields:
        sent, wanted = fields.get(name, []), harmless.texts(name)
        if not any(holds(sent, text, values) or not (text or sent) for text in wanted):
            return False
    return True


def holds(sent: list[str], wanted: str, values: Values) -> bool:
    """Whether a field matches the template. For a list, it must have all the items and no others."""
    if _is_switched_off(wanted, values):
        return all(template.matches(wanted, values, text) for text in sent)
    if (rounds := _rounds(wanted, values)) is None:
        return any(template.matches(wanted, values, form) for text in sent for form in readings(text))
    if len(sent) == len(rounds):
        return all(holds(sent, wanted, one) for one in rounds)
    return _is_joined(sent, wanted, values)


def carries(fields: Fields, texts: Iterable[str]) -> bool:
    """Whether a field is one of the texts, or holds one that is too long to be there by chance."""
    values = {value for every in (*fields.values(), *opened(fields, fields).values()) for value in every}
    sent = {template.squeeze(form) for value in values for form in readings(value)}
    for text in filter(None, map(template.squeeze, texts)):
        if text in sent or (template.is_distinctive(text) and any(text in value for value in sent)):
            return True
    return False


def readings(text: str) -> list[str]:
    """A field's text as sent, without a list's last separator, and without an editor's markup."""
    plain = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<(br|/p|/div|/li)\b[^<>]*>", " ", text))
    return list(dict.fromkeys([text, text.rstrip(",; "), html.unescape(plain)]))


def is_free(name: str, free: list[str]) -> bool:
    return any(fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]")) for pattern in free)


def is_empty(text: str) -> bool:
    return text.strip() in ("", "null")


def own_values(sent: list[str]) -> list[str]:
    """The values without JSON texts, whose parts are separate fields."""
    return [text for text in sent if parsed(text) is None]


def _holds_exactly(sent: list[str], sends: Sends, name: str, values: Values) -> bool:
    """Whether each template matches and the field has no other value. A field listed as free may have others."""
    texts = sends.texts(name)
    if choices := [text for text in texts if _is_switched_off(text, values)]:
        return all(template.matches(choice, values, text) for choice in choices for text in sent)
    if len(texts) == 1 and _is_joined(sent, texts[0], values):
        return True
    slots = _slots_of(texts, values)
    return _fills_all(sent, slots) and (name in sends.free or _has_no_other(sent, slots, name))


def _slots_of(texts: list[str], values: Values) -> _Slots:
    return [(text, one) for text in texts for one in _rounds(text, values) or [values]]


def _fills_all(sent: list[str], slots: _Slots) -> bool:
    return all(any(_reads(wanted, one, text) for text in sent) for wanted, one in slots)


def _has_no_other(sent: list[str], slots: _Slots, name: str) -> bool:
    def is_wanted(text: str) -> bool:
        return any(_reads(wanted, one, text) for wanted, one in slots)

    if any(parsed(text) is not None and is_wanted(text) for text in sent):
        return True  # the user's own JSON: the other values are its parts
    given = [text for text in own_values(sent) if not is_empty(text)]
    if template.ANY not in name:  # under a pattern, an equal value is that of another record
        given = list(set(given))
    return len(given) <= len(slots) and all(map(is_wanted, given))


def _is_outdated(sent: list[str], stored: list[str]) -> bool:
    """A list may shorten a long text. A number may be written in another way."""
    if len(sent) != 1 or len(stored) != 1 or stored[0].endswith(("...", "…")):
        return False
    ours, theirs = ("" if is_empty(text) else template.squeeze(text) for text in (*sent, *stored))
    is_a_number = all(re.fullmatch(r"-?\d+(\.\d+)?", text, re.ASCII) for text in (ours, theirs))
    return Decimal(ours) != Decimal(theirs) if is_a_number else ours != theirs


def _is_switched_off(wanted: str, values: Values) -> bool:
    """Whether the template is for a cleared checkbox, which is sent with another value or not at all."""
    return template.choice_in(wanted) is not None and not template.render(wanted, values)


def _reads(wanted: str, values: Values, text: str) -> bool:
    if any(slot.conversion == "text" for slot in template.slots(wanted)):
        return any(template.matches(wanted, values, form) for form in readings(text))
    return template.matches_exactly(wanted, values, text)


def _further_fields(fields: Fields, sends: Sends) -> Iterator[str]:
    typed_json = tuple(f"{name}." for name in sends.fields if own_values(fields.get(name, [])) != fields.get(name, []))
    for name, sent in fields.items():
        if name not in sends.fields and not name.startswith(typed_json) and not all(map(is_empty, own_values(sent))):
            yield name


def _rounds(wanted: str, values: Values) -> list[Values] | None:
    """If the template is one list, a copy of the values for each item. Otherwise None."""
    name = next(iter(template.names(wanted)), "")
    items = values.get(name)
    if not isinstance(items, list) or len(template.parse(wanted)) != 1:
        return None
    return [RunValues({**values, name: str(item)}, template.ids_in(values)) for item in items]


def _is_joined(sent: list[str], wanted: str, values: Values) -> bool:
    """Whether a list was sent as one text, with commas."""
    if len(sent) != 1 or "|" in wanted or _rounds(wanted, values) is None:
        return False
    return sorted(re.split(r"\s*,\s*", sent[0])) == sorted(map(str, values[template.names(wanted)[0]]))
