"""Follows ids: "Garage Dubois" is `client_id: 17` because a reply said so."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from wellworn.compiler.data.recorded import Record, SentValue, records_of, sent_by
from wellworn.compiler.data.requests import DataRequests
from wellworn.compiler.moves import moves_until
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import ID_WORDS, names_an_id, words_in
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Lookup, Sends
from wellworn.core.workflow.template import is_distinctive, slot, squeeze
from wellworn.core.workflow.walk import names_in

NOT_FOLLOWED = "the site's data does not say"


@dataclass(frozen=True)
class Followed:
    """Where a write sends a value's id, and how a run finds it."""

    name: str
    sent: SentValue
    lookup: Lookup

    def bound(self, sends: Sends) -> Sends:
        written, sent = slot(self.name, "id"), self.sent
        if sent.field:
            free = [name for name in sends.free if name != sent.field]
            return sends.model_copy(update={"fields": sends.fields | {sent.field: written}, "free": free})
        parts = sends.request.split("/")
        parts[-sent.back] = written
        return sends.model_copy(update={"request": "/".join(parts)})


def in_words(followed: Followed | str) -> str:
    if isinstance(followed, str):
        return followed
    lookup, place = followed.lookup, followed.sent.field or "the address"
    asked = " ".join(filter(None, [lookup.method, lookup.address, str(lookup.query or ""), lookup.body]))
    return f"{place} has the {lookup.take} of the record with {lookup.where} in {asked}"


def follow_ids(line: Timeline, flow: Flow, addresses: Addresses) -> None:
    """Only for the first write, which a try-out reaches. It must see the id in that write before it is used."""
    write = next((move for move in line.moves if move.writes), None)
    if write is None or not write.step.sends:
        return
    finder = _IdFinder(line, flow, addresses, write, _texts_used(flow, moves_until(line, write.order)))
    for name in finder.names:
        options: Iterator[Followed | str] = chain([NOT_FOLLOWED], finder.ways(name))
        question = f"Which id does `{write.step}` send for {name}?"
        chosen = line.decisions.choose("id", write.order, question, options, part=name, spell=in_words)
        if isinstance(chosen, Followed):
            write.step.ids[name] = chosen.lookup
            write.step.sends = [chosen.bound(one) if one is chosen.sent.sends else one for one in write.step.sends]


def _texts_used(flow: Flow, moves: list[RecordedAction]) -> list[str]:
    """The parameters that these moves use, without files, lists and booleans."""
    used = names_in([[move.step.with_, move.step.open, str(move.target)] for move in moves])
    plain = {*flow.parameters} - {*flow.files, *flow.items, *flow.booleans}
    return [name for name in flow.parameters if name in used & plain]


@dataclass
class _IdFinder:
    line: Timeline
    flow: Flow
    addresses: Addresses
    write: RecordedAction
    names: list[str]

    def ways(self, name: str) -> Iterator[Followed]:
        """A list of such records comes before a record that only refers to one."""
        calls = [call for call in reversed(self.line.calls) if call.order < self.write.writes[0].order]
        requests = DataRequests(self.line, self.flow, self.addresses, self.write, self.names, {})
        named = [(record, where) for record in records_of(calls) if (where := self._naming(record, name))]
        for record, where in sorted(named, key=lambda pair: not pair[0].is_listed):
            for sent, take in self._places(name, record, where):
                if keys := requests.bringing(record):
                    path = record.path if record.is_listed else None  # or else its place may hold its name
                    yield Followed(name, sent, Lookup.model_validate(keys | {"in": path, "where": where, "take": take}))

    def _naming(self, record: Record, name: str) -> dict[str, str]:
        """The record's field with this value, and those of any other value that chose the same record."""
        fields = {}
        for one in dict.fromkeys([name, *self._chosen_with(name)]):
            value = squeeze(str(self.flow.values[one]))
            if holding := [field for field, text in _own_fields(record).items() if squeeze(text) == value]:
                fields[holding[0]] = slot(one)
        return fields if slot(name) in fields.values() else {}

    def _chosen_with(self, name: str) -> list[str]:
        choosers = [move.picked_by for move in self.line.moves if name in move.picked_by]
        return [other for picked in choosers for other in picked if other in self.names]

    def _places(self, name: str, record: Record, where: dict[str, str]) -> Iterator[tuple[SentValue, str]]:
        sent = list(sent_by(self.write))
        if any(slot(name, "id") in one.written for one in sent):
            return
        is_bound = name in names_in(self.write.step.sends)
        own = {field: text for field, text in _own_fields(record).items() if field not in where}
        for take in sorted(own, key=lambda field: not names_an_id(field)):
            for one in sent:
                if one.text == own[take] and not template.names(one.written) and _is_its_id(one, take, name, is_bound):
                    yield one, take


def _own_fields(record: Record) -> dict[str, str]:
    """Without the fields of anything nested in it."""
    return {field: text for field, text in record.fields.items() if "." not in field}


def _is_its_id(sent: SentValue, take: str, name: str, is_bound: bool) -> bool:
    """A write that sends its record back has all of that record's fields, and a small number may be anywhere."""
    if not sent.field:
        return names_an_id(take) or (not sent.written and is_distinctive(sent.text))
    last = sent.field.rpartition(".")[2]
    if is_bound:
        return names_an_id(take) and last == take
    is_named_so = bool(words_in(sent.field) & (words_in(name) | ID_WORDS))
    return (is_named_so or is_distinctive(sent.text)) if names_an_id(take) else is_named_so and last == take
