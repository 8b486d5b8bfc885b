"""Proves a write by the site's own data: the page's request for it, and how the record there has changed."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from math import inf
from typing import Any

from wellworn.compiler.data.recorded import Record, ids_sent_by, records_of, sent_by
from wellworn.compiler.data.requests import DataRequests
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.steps.checks import in_words
from wellworn.compiler.timeline import RecordedRequest, Timeline
from wellworn.compiler.words import is_plain_word, words_in
from wellworn.core.records.paging import starts_later
from wellworn.core.records.replies import names_a_state
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Counted, conditions_of
from wellworn.core.workflow.model import Backend, Check
from wellworn.core.workflow.template import is_distinctive, slot
from wellworn.core.workflow.walk import names_in

_ORDER, _DESCENDING = re.compile(r"(?i)sort|order"), re.compile(r"(?i)desc|'-")
_BY_AGE = re.compile(r"(?i)\b(row)?id\b|creat|updat")
Fields = dict[str, str]


def from_data_if_it_held(on_page: list[Check], evidence: Evidence) -> list[Check]:
    """A proof from data is taken only once it has passed its controls, since a recording has only parts of a reply."""
    write = evidence.write
    options = chain([list[Check]()], _DataProofs(evidence, on_page).options())
    question = f"What in the site's data proves `{write.step}`?"
    return evidence.line.decisions.choose("data proof", write.order, question, options, spell=in_words) or on_page


class _DataProofs:
    def __init__(self, evidence: Evidence, on_page: list[Check]) -> None:
        self.evidence, self.on_page, self.flow = evidence, on_page, evidence.flow
        line, write = evidence.line, evidence.write
        self.before = _calls_between(line, -inf, write.writes[0].order)
        self.after = _calls_between(line, write.writes[-1].order, evidence.end)
        self.names = [*evidence.names, *(name for name in self.flow.booleans if name in names_in(write.step.sends))]
        self.keys = [name for name in self.names if name in evidence.keys]
        self.changes = [name for name in self.names if name not in self.keys]

    def options(self) -> Iterator[list[Check]]:
        if not self.names or set(self.names) & self.flow.items.keys() or self.evidence.is_sent_again():
            return
        proofs = sorted(filter(self._is_no_weaker, self._proofs()), key=self._strength, reverse=True)
        if not (proofs or self.on_page):
            proofs = list(filter(self._is_no_weaker, self._in_a_list_that_was_cut_off()))
        yield from ([Check(backend=proof)] for proof in proofs)

    def _strength(self, proof: Backend) -> tuple[int, bool, bool]:
        """The most values, then keys in their own words, then a request that asks only for its own record."""
        names_its_keys = all(slot(name, "id") not in proof.fields.values() for name in self.keys)
        return len(names_in(proof)), names_its_keys, bool(names_in([proof.address, proof.query, proof.body]))

    def _proofs(self) -> Iterator[Backend]:
        is_a_removal = any(check.none for check in self.on_page)
        is_a_removal |= self.evidence.write.writes[-1].event.method == "DELETE"
        is_a_removal &= not self.changes
        for record in records_of(self.before if is_a_removal else self.after):
            if fields := self._bound(record):
                claim = self._removed(record, fields) if is_a_removal else self._stored(record, fields)
                if claim and (keys := self._requests.bringing(record)):
                    yield Backend.model_validate(keys | claim)

    def _in_a_list_that_was_cut_off(self) -> Iterator[Backend]:
        """No reply had the record, but a list's records have fields named like the write's. It may come later."""
        sent = {_last_name(field): written for field, _, written in self._sent if field}
        for record in records_of([*self.after, *self.before]):
            if not (record.is_listed and record.is_first):
                continue
            fields = _named_as_sent(record, sent)
            is_whole = bool(self.changes) and names_in(fields) == names_in(list(sent.values()))
            if is_whole and (keys := self._requests.bringing(record)):
                yield Backend.model_validate(keys | {"one_more": fields})

    @cached_property
    def _requests(self) -> DataRequests:
        evidence, write = self.evidence, self.evidence.write
        ids = {name: text for name, text in ids_sent_by(write).items() if name in write.step.ids}
        return DataRequests(evidence.line, self.flow, evidence.addresses, write, self.names, ids)

    def _is_no_weaker(self, proof: Backend) -> bool:
        """It must look at each key, and at each value and state that the page would show."""
        shown = self.evidence.value_names(*map(template.slot, names_in(self.on_page))) & set(self.changes)
        claimed = proof.fields | proof.has
        has_a_state = any(not template.names(text) for text in claimed.values())
        is_whole = shown <= names_in(claimed) and set(self.keys) <= names_in(proof)
        return is_whole and (has_a_state or not any(map(_says_a_state, self.on_page)))

    @cached_property
    def _sent(self) -> list[tuple[str, str, str]]:
        """Each field of the write that a value gives: its name, its text and its template."""
        sent = sent_by(self.evidence.write)
        return [(one.field, one.text, one.written) for one in sent if names_in(one.written) & set(self.names)]

    def _bound(self, record: Record) -> Fields:
        """For each value, the one field of the record that holds it."""
        fields: Fields = {}
        for name in self.names:
            found = [(field, written) for field, written in self._holding(record, name) if field not in fields]
            likely = self._likely_fields(record, name, found)
            if name in self.keys:  # a key is said in its own words, where the record has them
                likely.sort(key=lambda pair: "|id" in pair[1])
            fields.update(likely[:1])
        return fields

    def _likely_fields(self, record: Record, name: str, found: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Of the fields that hold the value, those that do not hold it by chance."""
        named = [(field, written) for field, written in found if self._is_named_like(field, name)]
        if named or name in self.flow.booleans:
            return named
        return [(field, written) for field, written in found if len(found) == 1 or is_distinctive(record.fields[field])]

    def _holding(self, record: Record, name: str) -> Iterator[tuple[str, str]]:
        sent = {text: written for _, text, written in self._sent if name in template.names(written)}
        for field, text in record.fields.items():
            if written := self.flow.whole(text, names=[name], dates=True) or sent.get(text):
                is_only_shorter = "|number}" in written and name not in self.flow.numbers
                yield field, slot(name) if is_only_shorter else written

    def _is_named_like(self, field: str, name: str) -> bool:
        sent_as = {_last_name(own) for own, _, written in self._sent if name in template.names(written)}
        return field in sent_as or (bool(words_in(field)) and words_in(field) == words_in(name))

    def _removed(self, record: Record, fields: Fields) -> dict[str, Any] | None:
        return {"none": fields} if record.is_listed and self.keys else None

    def _stored(self, record: Record, fields: Fields) -> dict[str, Any] | None:
        keys = {field: written for field, written in fields.items() if names_in(written) <= set(self.keys)}
        if (old := self._as_it_was(record, keys)) is None:
            return self._added(record, fields)
        has = {field: text for field, text in fields.items() if field not in keys}
        has |= self._other_changes(old, record, fields)
        if all(old.fields.get(field) == record.fields[field] for field in has):
            return None  # it was true before the write
        return {"one": keys, "has": has} if keys else {"one": has}

    def _added(self, record: Record, fields: Fields) -> dict[str, Any] | None:
        is_an_edit = any(check.one or check.value for check in self.on_page)
        has_own_address = record.path == "$" and template.names(self.evidence.addresses.of_request(record.call))
        if is_an_edit or not (record.is_listed or has_own_address) or not names_in(fields) & set(self.changes):
            return None
        pages = "first" if _is_first_of_the_newest(record) else None
        return {"one_more": fields | self._states_shown(record, fields), "pages": pages}

    def _states_shown(self, record: Record, bound: Fields) -> Fields:
        """The record's fields that give a state which a page after the write shows too."""
        shown = {word.casefold() for view in self.evidence.after for word in view.words}
        return {
            field: text
            for field, text in record.fields.items()
            if field not in bound and names_a_state(field) and self._is_a_constant(text) and text.casefold() in shown
        }

    def _as_it_was(self, record: Record, keys: Fields) -> Record | None:
        """The same record in a reply before the write."""
        same = [*keys, *record.ids]
        for old in records_of(self.before):
            is_same_place = (old.call.event.url, old.path) == (record.call.event.url, record.path)
            is_same_place &= old.call.request.body_fields == record.call.request.body_fields
            is_known = bool(keys) or (is_same_place and not record.is_listed)
            if is_known and all(old.fields.get(field) == record.fields[field] for field in same):
                return old
        return None

    def _other_changes(self, old: Record, new: Record, bound: Fields) -> Fields:
        """What the task changed though no value says so, such as Draft to Sent.

        Where values were entered, a flag may follow from them. Then only a state and what the write sent count.
        """
        sent = {_last_name(one.field) for one in sent_by(self.evidence.write) if one.written}
        return {
            field: template.escape(text)
            for field, text in new.fields.items()
            if field not in bound and old.fields.get(field, text) != text and self._is_a_constant(text)
            if not self.changes or names_a_state(field) or field in sent
        }

    def _is_a_constant(self, text: str) -> bool:
        """Not the name of whoever was signed in, which a record may keep as its last editor."""
        typed = {move.action.value for move in self.evidence.line.moves if move.verb == "fill"}
        return bool(text) and is_plain_word(text) and text not in typed and not self.flow.may_derive(text)


def _calls_between(line: Timeline, start: float, end: float) -> list[RecordedRequest]:
    """The latest first."""
    return [call for call in reversed([*line.calls, *line.second_look_calls]) if start < call.order < end]


def _last_name(field: str) -> str:
    """A field's name without the names of the objects around it."""
    return field.rpartition(".")[2]


def _named_as_sent(record: Record, sent: Fields) -> Fields:
    """For each value that was sent, the record's first field of the same name."""
    fields: Fields = {}
    for field in record.fields:
        if (written := sent.get(_last_name(field))) and written not in fields.values():
            fields[field] = written
    return fields


def _is_first_of_the_newest(record: Record) -> bool:
    """Whether the record heads the first page of a list that was asked for with the newest on top."""
    request = record.call.event
    if not record.is_first or starts_later(request.url, ""):
        return False
    order = " ".join(str(texts) for name, texts in request.fields.items() if _ORDER.search(name))
    return bool(_BY_AGE.search(order) and _DESCENDING.search(order))


def _says_a_state(check: Check) -> bool:
    counted = [text for one in conditions_of(check) if isinstance(one, Counted) for text in one.target.holding]
    texts = [*check.has.values(), *counted, *(check.shows if check.created else ())]
    return any(not template.names(text) for text in texts)
