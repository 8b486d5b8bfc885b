"""Traits: features of a row that a page's script might treat specially. A direct row may have only familiar ones."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal

from pydantic import BaseModel

from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.workflow.model import Step
from wellworn.replayer.direct.controls import BOXES, BUTTONS
from wellworn.replayer.direct.forms import Form
from wellworn.replayer.direct.roles import type_of

ROWS_TO_EARN = 3
MOST_KEPT = 20_000  # traits; a site that keeps showing new ones starts again
_RULES = {"type", "required", "maxlength", "minlength", "pattern", "min", "max", "step", "method", "enctype", "wrap"}
_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?", re.ASCII)
_OF_THE_RECORD = {"value", "checked", "selected"}


@dataclass
class Traits:
    """A row's traits. Each has a digest, and the reason to give when it is new and so needs the browser."""

    fixed: dict[str, tuple[int, str]] = field(default_factory=dict)  # with the number of rows that must have had it
    varying: dict[tuple[str, str], tuple[int, str]] = field(default_factory=dict)  # by what varies, and its text
    sizes: dict[tuple[str, int], str] = field(default_factory=dict)
    entered: dict[tuple[str, str], str] = field(default_factory=dict)  # by the field's name and its text
    compared: set[str | Decimal] = field(default_factory=set)  # what the scripts compare something with

    def add(self, trait: object, why: str, rows: int = ROWS_TO_EARN) -> None:
        self.fixed[digest_of(trait)] = rows, why

    def add_varying(self, what: object, text: object, why: str, kinds: int = ROWS_TO_EARN) -> None:
        """Adds a text that may vary. It is familiar if this text, or `kinds` different texts, were seen there."""
        self.varying[digest_of(what), digest_of(text)] = kinds, why

    def include(self, other: "Traits") -> None:
        self.fixed |= other.fixed
        self.varying |= other.varying
        self.compared |= other.compared

    def add_comparisons(self) -> None:
        """Adds how each entered value stands to the texts and numbers that the scripts test for."""
        limits = [one for one in self.compared if isinstance(one, Decimal)]
        for (name, text), why in self.entered.items():
            if text.casefold() in self.compared:
                self.add(("named", name, text.casefold()), why, rows=1)
            if limits and _NUMBER.fullmatch(text):
                below = max((one for one in limits if one <= Decimal(text)), default=None)
                self.add(("limit", name, below, below == Decimal(text)), why, rows=1)

    def add_entered(self, control: Node, text: str) -> None:
        name, why = _name_of(control), _unlike(control)
        self.add_varying(("entered", name), text, why, kinds=2)
        self.entered[name, text] = why
        self.add(("begins", name, _sort_of(text[:1])), why, rows=1)
        self.sizes[digest_of(("length", name)), len(text)] = why
        if _NUMBER.fullmatch(text):
            self.sizes[digest_of(("number", name)), int(abs(Decimal(text)) * 2).bit_length()] = why
        self._add_characters(control, text)

    def add_file(self, control: Node, name: str, size: int) -> None:
        """A script may refuse a file of another type or size, or shrink it."""
        self.add_entered(control, name)
        self.add_choice(control, name.rpartition(".")[2])
        self.sizes[digest_of(("file", _name_of(control))), size] = _unlike(control)

    def add_choice(self, control: Node, value: str) -> None:
        self.add(("choice", _name_of(control), value), _unlike(control), rows=1)

    def add_surroundings(self, element: Node, step: Step) -> None:
        """Adds the classes and attributes around an element. A style may use them to hide or disable it."""
        line = [
            (one.tag, sorted({*map(str, one.keys())} - _OF_THE_RECORD), one.get("class", ""))
            for one in lineage(element)
        ]
        why = f"The page around the target of `{step}` is unlike those that the browser has shown."
        self.add(("around", str(step), re.sub(r"\d+", "#", repr(line))), why, rows=1)

    def add_form(self, form: Form) -> None:
        held, controls, why = form.document.page.controls, form.controls, "The form is new, or has changed."
        self.add(("form", sorted({_shape_of(element) for element in (form.element, *controls)})), why)
        for element in (form.element, *controls):
            for key, text in element.items():
                if str(key).startswith("data-"):  # where a page keeps the settings of its scripts
                    self.add_varying(("data", _name_of(element), key), text, why)
        for control in controls:
            if type_of(control) in BOXES and control in held.ticks:
                self.add_choice(control, f"{control.get('value')} {held.ticks[control]}")
            elif type_of(control) in BOXES:
                self.add(("box", _name_of(control), held.is_ticked(control)), _unlike(control), rows=1)
            elif type_of(control) not in (*BUTTONS, "hidden", "select") and control not in held.texts:
                self._add_characters(control, held.text(control))

    def _add_characters(self, control: Node, text: str) -> None:
        sorts = {_sort_of(character) for character in set(text)} or {"empty"}
        if text != text.strip():
            sorts.add("outer space")
        if re.search(r"\s\s", text):
            sorts.add("run of space")
        if not unicodedata.is_normalized("NFC", text):
            sorts.add("not composed")
        for sort in sorts:
            self.add(("characters", _name_of(control), sort), _unlike(control), rows=1)


class Familiar(BaseModel):
    """The traits of the rows whose requests were predicted exactly."""

    rows: dict[str, int] = {}
    texts: dict[str, list[str]] = {}
    sizes: dict[str, tuple[int, int]] = {}

    def why_not(self, traits: Traits) -> str | None:
        for trait, (needed, why) in traits.fixed.items():
            if self.rows.get(trait, 0) < needed:
                return why
        for (what, text), (kinds, why) in traits.varying.items():
            if text not in (seen := self.texts.get(what, [])) and len(seen) < kinds:
                return why
        for (what, size), why in traits.sizes.items():
            if what not in self.sizes or not self.sizes[what][0] <= size <= self.sizes[what][1]:
                return why
        return None

    def learn(self, traits: Traits, *, is_new_row: bool) -> None:
        """Adds a row's traits. A repeated row does not count again for a trait that is already known."""
        if len(self.rows) + len(self.texts) > MOST_KEPT:
            self.rows, self.texts = {}, {}
        for trait, (needed, _) in traits.fixed.items():
            self.rows[trait] = min(needed, max(1, self.rows.get(trait, 0) + is_new_row))
        for (what, text), (kinds, _) in traits.varying.items():
            if text not in (seen := self.texts.setdefault(what, [])) and len(seen) < kinds:
                seen.append(text)
        for what, size in traits.sizes:
            least, most = self.sizes.get(what, (size, size))
            self.sizes[what] = min(least, size), max(most, size)


def digest_of(thing: object) -> str:
    return hashlib.blake2b(ascii(thing).encode(), digest_size=8).hexdigest()


def _name_of(control: Node) -> str:
    """The fields of a repeated line, such as items-0-price and items-1-price, count as one."""
    return re.sub(r"(?<![a-zA-Z\d])\d+", "#", control.get("name") or control.get("id") or control.tag)


def _unlike(control: Node) -> str:
    return f"The value of the field {_name_of(control)} is unlike those that the browser has sent."


def _shape_of(element: Node) -> str:
    pairs = ((str(key), text) for key, text in element.items() if key not in _OF_THE_RECORD)
    return repr((element.tag, _name_of(element), sorted((key, text if key in _RULES else "") for key, text in pairs)))


def _sort_of(character: str) -> str:
    """The class of a character. Each ASCII character that is not a letter or a digit is its own class."""
    if character.isascii() and not character.isalnum():
        return character
    return f"{unicodedata.category(character)} {len(character.encode(errors='replace'))}"
