"""Finds the fields of a write's request that carry each value, and the template that gives their text."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from wellworn.compiler.moves import moves_until
from wellworn.compiler.steps.checks import is_chooser, keys_of
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.controls import caption_of, is_named_like
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import ID_WORDS, has_digit, is_numbered, words_in
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields, opened
from wellworn.core.workflow.field_rules import is_empty, own_values, readings
from wellworn.core.workflow.template import ANY, slot, squeeze
from wellworn.core.workflow.walk import names_in

Place = tuple[str, str]  # a field, and one of its values
_WORDS_FOR_STATE = {"true": ("true", "1", "on", "yes"), "false": ("false", "0", "off", "no")}


@dataclass
class FieldBinder:
    line: Timeline
    flow: Flow
    move: RecordedAction
    call: RecordedRequest
    bound: dict[Place, str] = field(default_factory=dict)
    cleared: set[str] = field(default_factory=set)  # the fields of boxes whose ticked value the recording lacks

    def __post_init__(self) -> None:
        self.earlier = moves_until(self.line, self.move.order)
        self.fields = self._with_inner_fields()
        self.choosers = list(filter(is_chooser, self.earlier))
        self.keys = keys_of(self.choosers)
        self.takers: dict[str, list[RecordedAction]] = defaultdict(list)  # the moves that entered each value
        for move in self.earlier:
            for name in names_in(move.step.with_):
                self.takers[name].append(move)
        self.places = [(name, text) for name, texts in self.fields.items() for text in dict.fromkeys(texts)]
        self.by_text: dict[str, list[Place]] = defaultdict(list)
        for place in self.places:
            for form in dict.fromkeys(map(squeeze, readings(place[1]))):
                self.by_text[form].append(place)

    def bind(self, in_path: set[str]) -> None:
        """Fills `bound` and `cleared`. A value that the request's path holds is looked for only by its text."""
        self._bind_button()
        self._bind_constants()
        self._bind_boxes()
        names = [name for name in self.flow.values if name not in {*self.flow.items.values(), *self.flow.booleans}]
        for name in sorted(names, key=lambda name: not self._controls_of(name) & self.fields.keys()):
            self.bound |= self._by_text(name) or ({} if name in in_path else self._by_code(name))
        self._bind_graphql()

    def templates_of(self, name: str) -> list[str]:
        return [self.bound[name, text] for text in dict.fromkeys(self.fields[name]) if (name, text) in self.bound]

    def unbound_texts(self, name: str) -> list[str]:
        texts = dict.fromkeys(own_values(self.fields[name]))
        return [text for text in texts if (name, text) not in self.bound and not is_empty(text)]

    def _with_inner_fields(self) -> Fields:
        """A field that holds a whole form is opened, if a value that was entered is sent only inside it."""
        fields = self.call.event.fields
        outer = {text for texts in fields.values() for text in texts}
        entered = {text for move in self.earlier for text in move.texts} - outer
        inside = {name: opened({name: fields[name]}, [name]) for name in fields}
        holders = [name for name in fields if any(entered.intersection(texts) for texts in inside[name].values())]
        return opened(fields, holders)

    def _bind_button(self) -> None:
        """Binds the field that says which button sent the form. A number or a token there may name a record."""
        name = self.move.attribute("field") if self.move.role == "button" else ""
        for text in self.fields.get(name, []):
            if not re.search(r"\d\d|⟦", text) and not (self.choosers and text.isdigit()) and not self.flow.whole(text):
                self.bound[name, text] = self.flow.literal(text)

    def _bind_constants(self) -> None:
        """Binds what the person typed or ticked, where that is the same in every run."""
        for move in filter(_sets_a_constant, self.earlier):
            control, places = move.attribute("field"), self._places_set_by(move)
            places = [place for place in places if place[0] == control] or places
            if len(places) != 1:
                continue
            name, text = places[0]
            if name == control or not self.flow.whole(text):
                self.bound[name, text] = self.flow.literal(text)

    def _places_set_by(self, move: RecordedAction) -> list[Place]:
        if move.step.check:
            control = move.attribute("field")
            return [(control, text) for text in self.fields.get(control, [])]
        return [place for text in move.action.values or move.texts for place in self.by_text[squeeze(text)]]

    def _bind_boxes(self) -> None:
        for move in self.earlier:
            if name := self.flow.boxes.get(move):
                control = move.attribute("field")
                self.bound |= self._box_fields(name, control, f"{caption_of(move)} {name}")

    def _box_fields(self, name: str, control: str, caption: str) -> dict[Place, str]:
        """The field of a checkbox. A form sends a ticked box's value last, and nothing or a default for a clear one."""
        state = str(self.flow.values[name])
        places = [(control, self.fields[control][-1])] if control in self.fields else self._saying(state, caption)
        if len(places) != 1 or not re.fullmatch(r"[\w.-]+", text := places[0][1]):
            return {}
        if text == state and self.call.event.is_json:
            return {places[0]: slot(name)}
        if state == "true":
            return {places[0]: slot(name, f"if {text}")}
        if self.call.event.is_json:
            return {places[0]: slot(name, f"unless {text}")}
        self.cleared.add(places[0][0])
        return {}

    def _saying(self, state: str, caption: str) -> list[Place]:
        """The fields that may give a box's state, where none has the name of the box's control."""
        words = _WORDS_FOR_STATE[state]
        fitting = [place for place in self.places if place[1].lower() in words and place not in self.bound]
        named = [place for place in fitting if is_named_like(place[0].rpartition(".")[2], caption)]
        return named or [place for place in fitting if place[1] == state]

    def _bind_graphql(self) -> None:
        """Binds only the operation and its first field. The fields to return may change in an upgrade."""
        for operation in self.call.request.operations[:1]:
            for text in self.fields["query"]:
                self.bound.setdefault(("query", text), f"{ANY}{operation.kind}{ANY}{operation.first_field}{ANY}")

    def _by_text(self, name: str) -> dict[Place, str]:
        if name in self.flow.secrets:
            return {place: slot(name) for place in self.places if place[1] == self.flow.values[name]}
        if name in self.flow.items and (whole := self._with_whole_list(name)):
            return {(one, text): slot(name) for one in whole for text in self.fields[one]}
        found = self._equal_to(name) or self._holding(name)
        return self._likeliest(name, {place: self._as_sent(written, place[1]) for place, written in found.items()})

    def _with_whole_list(self, name: str) -> list[str]:
        items = sorted(map(str, self.flow.values[name]))
        return [one for one, sent in self.fields.items() if sorted(sent) == items]

    def _equal_to(self, name: str) -> dict[Place, str]:
        found: dict[Place, str] = {}
        for _, text, written in self.flow.spellings([name]):
            found |= dict.fromkeys(self.by_text[text], slot(name, "number") if name in self.flow.numbers else written)
        own = self._places_of_controls(name)
        if not found or (own and not found.keys() & own):
            found |= self._in_another_format(name, own)
        return {place: written for place, written in found.items() if place not in self.bound}

    def _places_of_controls(self, name: str) -> list[Place]:
        return [place for control in self._controls_of(name) for place in self.places if place[0] == control]

    def _in_another_format(self, name: str, own: list[Place]) -> dict[Place, str]:
        candidates = own or (self.places if re.search(r"\d", str(self.flow.values[name])) else [])
        converted = {place: self.flow.whole(place[1], names=[name], dates=True) for place in candidates}
        return {place: written for place, written in converted.items() if written}

    def _holding(self, name: str) -> dict[Place, str]:
        """The fields that hold a typed value among other text."""
        if name not in self.flow.typed:
            return {}
        found: dict[Place, str] = {}
        spellings = [text for _, text, _ in self.flow.spellings([name]) if template.is_distinctive(text)]
        for place in self.places:
            text = squeeze(readings(place[1])[-1])
            as_typed = self._as_typed(name, place)
            if written := as_typed or (_mentions(text, spellings) and self.flow.shown(text, [name])):
                found[place] = written
        return found

    def _as_typed(self, name: str, place: Place) -> str | None:
        """The step's own template, where the field is sent as it was filled in."""
        fills = [move for move in self.takers[name] if move.verb == "fill"]
        return next((str(move.step.with_) for move in fills if squeeze(move.action.value) == squeeze(place[1])), None)

    def _as_sent(self, written: str, sent: str) -> str:
        """The template, with `|text` added if an editor sent the text in its own markup."""
        if template.matches_exactly(written, self.flow.at(sent), sent):
            return written
        return re.sub(rf"\$\{{({template.NAME})\}}", r"${\1|text}", written)

    def _by_code(self, name: str) -> dict[Place, str]:
        return self._by_id(name) or self._by_slug(name) or self._by_zigzag(name)

    def _by_zigzag(self, name: str) -> dict[Place, str]:
        value = str(self.flow.values[name])
        is_signed = name in self.flow.typed and re.fullmatch(r"-?\d{1,18}", value)
        found = self.by_text[template.zigzag(name, value)] if is_signed else []
        return {place: slot(name, "zigzag") for place in found if is_numbered(place[0]) and len(found) == 1}

    def _by_id(self, name: str) -> dict[Place, str]:
        chosen = self._ids_of_options(name)
        naming = [move for move in self.earlier if name in move.picked_by]
        found: dict[Place, str] = {}
        for one, sent in self.fields.items():
            unbound = [text for text in sent if (one, text) not in self.bound]
            # A form may send an empty value beside a group of boxes, so that the group can be cleared.
            own = list(filter(None, unbound)) or unbound
            if set(own) <= chosen or self._holds_linked_ids(one, own, name, naming):
                found |= {(one, text): slot(name, "id") for text in own}
        likeliest = self._likeliest(name, found, by_chance=True)
        return likeliest if len(_fields_of(likeliest)) == 1 else {}

    def _ids_of_options(self, name: str) -> set[str]:
        """What the page's lists send for an option that has the value as its label."""
        texts = [text for _, text, _ in self.flow.spellings([name])]
        texts += [label for move in self.takers[name] if move.verb == "select" for label in move.action.values]
        return {one for move in self.earlier for text in texts for one in move.action.chosen.get(text, [])}

    def _holds_linked_ids(self, sent_in: str, texts: list[str], name: str, naming: list[RecordedAction]) -> bool:
        """Whether the texts are ids of the record that the value picked. A 0 or 1 counts only in a fitting field."""
        if not set(texts) <= {one for move in naming for one in move.action.ids}:
            return False
        ticked = {move.attribute("field") for move in naming if move.verb == "check"}
        if len(self.fields) == 1 or sent_in in ticked or words_in(sent_in) & (ID_WORDS | words_in(name)):
            return True
        return not set(texts) & {"0", "1"} and all(map(has_digit, texts))

    def _by_slug(self, name: str) -> dict[Place, str]:
        """The fields that hold a record's name as a slug, as in list.weekly_shop."""
        chosen = [move for move in self.earlier if move.is_choice and name not in self.flow.typed]
        if not any(name in move.picked_by for move in (*self.choosers, *chosen)):
            return {}
        found = {place: self.flow.slugged(place[1], name) for place in self.places if place not in self.bound}
        return {place: written for place, written in found.items() if written}

    def _controls_of(self, name: str) -> set[str]:
        return {move.attribute("field") for move in self.takers[name]} - {""}

    def _likeliest(self, name: str, found: dict[Place, str], *, by_chance: bool = False) -> dict[Place, str]:
        """Prefers the field of the control that took the value. A value such as 1 is in other fields by chance."""
        controls = self._controls_of(name)
        is_telling = not by_chance and self._is_telling(name)
        if is_telling and name in self.keys:  # it was searched for, and the record's form holds it too
            return found
        if own := _in_fields(found, lambda one: one in controls):
            return own
        if is_telling or len(_fields_of(found)) <= 1:
            return found
        named_alike = _in_fields(found, lambda one: bool(words_in(one) & words_in(name)))
        return named_alike or _in_fields(found, lambda one: one == "id")

    def _is_telling(self, name: str) -> bool:
        """Whether a field that holds the value can only have it from this name."""
        value = self.flow.values[name]
        has_a_rival = any(other != name and self.flow.values[other] == value for other in self.flow.parameters)
        return not has_a_rival and template.is_distinctive(str(value)) and not str(value).isdigit()


def _sets_a_constant(move: RecordedAction) -> bool:
    return move.sets_a_value and move.target is not None and not move.target.names() and not names_in(move.step.with_)


def _mentions(text: str, spellings: list[str]) -> bool:
    """An address does not count, as it encodes the value differently."""
    return any(one in text for one in spellings) and bool(own_values([text])) and not re.match(r"https?:|/", text)


def _fields_of(found: dict[Place, str]) -> set[str]:
    return {name for name, _ in found}


def _in_fields(found: dict[Place, str], is_wanted: Callable[[str], bool]) -> dict[Place, str]:
    return {place: written for place, written in found.items() if is_wanted(place[0])}
