"""Generalises a write's request from two sessions: the person's, and the try-out's with other values.

What follows a parameter is a template. What follows the record or a choice is the site's data, in a field's name as
well as its value. Two equal values fix nothing new, since they may be equal by accident.
"""

import re
from collections import Counter
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

from wellworn.compiler.steps.checks import keys_of
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import are_both_ids, for_any_record, is_plain_word, states_intent
from wellworn.core.tried import SecondWrite
from wellworn.core.workflow import template
from wellworn.core.workflow.field_rules import Controls, WholeRequest, holds, is_free, opened_for, wrong_fields
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.template import ANY, RunValues, slot
from wellworn.core.workflow.walk import names_in

SMALLEST_GROUP = 4  # of fields under one name. So many differ only where a whole part follows a choice.


def generalised(sends: Sends, line: Timeline, flow: Flow, move: RecordedAction, call: RecordedRequest) -> Sends:
    options = [sends]
    for second in line.decisions.tried:
        if isinstance(second, SecondWrite) and (second.move, second.method) == (move.order, sends.method):
            options.insert(0, _Comparison(line, flow, call, second, options[0].model_copy(deep=True)).generalised())
    question = f"What may `{move.step}` send?"
    return line.decisions.choose("guard", move.order, question, options, part=call.order, spell=in_words) or sends


def in_words(sends: Sends) -> str:
    fields = [f"{name} = {text}" for name, text in sends.wanted()] + [f"any {name}" for name in sends.free]
    return f"{sends.request} with {', '.join(fields) or 'no field'}"


@dataclass
class _Comparison:
    line: Timeline
    flow: Flow
    call: RecordedRequest
    second: SecondWrite
    sends: Sends  # is changed

    def __post_init__(self) -> None:
        self.first = opened_for(self.call.event.fields, self.sends)
        self.values = RunValues({**self.flow.at(), **self.second.values}, self.second.ids)
        self.varied = [name for name in self.flow.parameters if self.values[name] != self.flow.values[name]]
        self.keys = keys_of(self.line.moves)

    def generalised(self) -> Sends:
        """Where no value was varied, a difference has no explanation, and the request stays as it was recorded."""
        if self.varied and self._fit_address():
            self._fit_names()
            self._bind_followers()
            self._free([name for name in self._wrong() if self._is_data(name)])
        return self.sends

    def _wrong(self) -> list[str]:
        whole = WholeRequest(Controls(frozenset(self.second.controls)))
        return wrong_fields(self.second.fields, self.sends, self.values, whole)

    def _fit_address(self) -> bool:
        """False if the two go to different places. Only ids may differ, since a word may say what is done."""
        first, second = (urlsplit(url).path.split("/") for url in (self.call.event.url, self.second.url))
        parts = self.sends.request.split("/")
        if len(first) != len(second):
            return False
        for back in range(1, len(first)):
            if first[-back] != second[-back] and not re.search(r"\*|\$\{", parts[-back]):
                if not are_both_ids(first[-back], second[-back]):
                    return False
                parts[-back] = "*"
        self.sends.request = "/".join(parts)
        return True

    def _fit_names(self) -> None:
        """A form may name its fields after the record, as in item-17-price."""
        for name in [name for name in self.sends.fields if name not in self.second.fields]:
            if (pattern := self._name_for_both(name)) is not None:
                self.sends.fields = {pattern if one == name else one: text for one, text in self.sends.fields.items()}

    def _name_for_both(self, name: str) -> str | None:
        """A pattern for the field and for the one new field of the second write that differs only in numbers."""
        shape = re.sub(r"\d+", "*", name)
        twins = [one for one in self.second.fields if one not in self.first and is_free(one, [shape])]
        if len(twins) != 1:
            return None
        pairs = zip(re.split(r"(\d+)", name), re.split(r"(\d+)", twins[0]), strict=False)
        return "".join(ours if ours == theirs else ANY for ours, theirs in pairs)

    def _bind_followers(self) -> None:
        wrong = self._wrong()
        for name, texts in self.second.fields.items():
            first = self.first.get(name, [])
            if len(texts) != 1 or first == texts or (name in self.sends.fields and name not in wrong):
                continue
            if written := self._slot_for_both(first, texts):
                self.sends.fields[name] = written
                self.sends.free = [one for one in self.sends.free if one != name]

    def _slot_for_both(self, first: list[str], second: list[str]) -> str | None:
        """The slot that gives what each session sent, from that session's values."""
        slots = (slot(one, conversion) for one in self.varied for conversion in ("", "number", "slug"))
        fitting = (one for one in slots if _gives(one, self.flow.values, first) and _gives(one, self.values, second))
        return next(fitting, None)

    def _is_data(self, name: str) -> bool:
        """Whether a field that differs may be left to the site. If not, the second session did something else."""
        if bound := names_in(self.sends.texts(name)):
            return self._is_sent_elsewhere(bound) or self._is_a_code(name, bound)
        if states_intent(re.split(r"[.\[]", name.rstrip("]"))[-1]) or name in self.line.button_of(self.call):
            return False
        # With nothing entered, a word or a flag is the action itself, as in locked=true.
        texts = [*self.first.get(name, []), *self.second.fields.get(name, [])]
        is_flag = all(is_plain_word(text) or text in ("0", "1") for text in texts)
        return self._enters_a_value() or not is_flag

    def _is_sent_elsewhere(self, bound: set[str]) -> bool:
        """Whether the address and the fields that fit both sessions still carry these values."""
        right = [text for other, text in self.sends.wanted() if other not in self._wrong()]
        return bound <= names_in([self.sends.request, right])

    def _is_a_code(self, name: str, bound: set[str]) -> bool:
        """Whether the field follows a choice, by a code that the recording's template only guessed."""
        # A slug was only a guess at a choice's code. A write that creates has no record to mistake for another.
        is_a_guessed_choice = "|slug" in str(self.sends.texts(name)) and self.call.status == HTTPStatus.CREATED
        is_guessed = is_a_guessed_choice or not bound & {*self.keys, *self.flow.typed}
        has_followed = self.second.fields.get(name, []) not in (self.first.get(name, []), [])
        return is_guessed and bound <= {*self.varied} and has_followed

    def _enters_a_value(self) -> bool:
        """Whether the task takes any value besides the keys of its record."""
        sets_one = any(move.sets_a_value for move in self.line.moves if not names_in(move.step.with_) & self.keys)
        return sets_one or bool({*self.varied} - self.keys)

    def _free(self, names: list[str]) -> None:
        whole = self._whole_groups(names)
        self.sends.fields = {
            name: text for name, text in self.sends.fields.items() if name not in names and not is_free(name, whole)
        }
        single = [for_any_record(name) for name in (*self.sends.free, *names) if not is_free(name, whole)]
        self.sends.free = list(dict.fromkeys([*single, *whole]))

    def _whole_groups(self, names: list[str]) -> list[str]:
        """A pattern for each large group among these fields, unless a value is still bound in it."""
        groups = Counter(map(_group, names))
        bound = {_group(name) for name, text in self.sends.wanted() if template.names(text) and name not in names}
        return [
            f"{group}*" for group, size in groups.items() if group and size >= SMALLEST_GROUP and group not in bound
        ]


def _group(name: str) -> str:
    """The part of a nested field's name that its siblings share."""
    found = re.match(r"[^.\[]+[.\[]", name)
    return found[0] if found else ""


def _gives(written: str, values: template.Values, sent: list[str]) -> bool:
    try:
        return holds(sent, written, values)
    except ValueError:  # the value is no number
        return False
