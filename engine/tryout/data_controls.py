"""Tests on the live site what the compiler took from the site's data: ids, and proofs. Nothing here writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from wellworn.compiler.calls import address_of
from wellworn.compiler.data.lookups import Followed
from wellworn.compiler.data.recorded import records_of
from wellworn.compiler.timeline import RecordedAction, RecordedRequest
from wellworn.core.errors import BadInput
from wellworn.core.masking import MARK
from wellworn.core.records.matching import has_fields
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.field_rules import under_their_patterns
from wellworn.core.workflow.model import Backend, DataRequest
from wellworn.core.workflow.request import Outgoing, url_matches
from wellworn.core.workflow.template import RunValues, Value
from wellworn.core.workflow.walk import names_in
from wellworn.engine.tryout.controls import OTHERS_ASKED, recorded_at, using
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.other_values import made_up
from wellworn.engine.tryout.walk import Pass

MOST_PAGES = 5  # a longer list is searched faster on its page
MOST_PAGES_OF_THE_ONLY_PROOF = 30


class Refuted(Exception):
    pass


@dataclass
class DataControls:
    draft: Draft
    made: Pass
    write: RecordedAction
    untried: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.session, self.reader = self.made.session, self.made.session.prover.data
        self.recorded = recorded_at(self.draft, self.write)

    async def test_id(self, followed: Followed) -> str:
        """The id that is looked up for the pass's own value must be the one in the write that was held."""
        with self._asking(followed.lookup, self.session.values):
            found = await self.reader.id_from(followed.lookup, "")
        values = RunValues(self.session.values, {followed.name: [found]})
        if not any(self._carries(request, followed, values) for request, _ in self.made.screen.at_the_write):
            raise Refuted("the second session's write has another id there")
        return "the second session's write has the id that was looked up"

    def _carries(self, request: Outgoing, followed: Followed, values: RunValues) -> bool:
        sent, [site_id] = followed.sent, values.ids[followed.name]
        if sent.field:
            return under_their_patterns(request.fields, sent.sends).get(sent.field) == [site_id]
        method, address = followed.bound(sent.sends).request.split(" ", 1)
        values = RunValues(values, self.session.values.ids | values.ids)
        return request.method == method and url_matches(address, self.draft.workflow.site, values, request.url)

    async def test_proof(self, proof: Backend) -> str:
        """Returns the controls that it passed, or raises Refuted."""
        count = await self._count(proof, self.recorded)
        if count != {"none": 0, "one": 1}.get(proof.count, max(count, 1)):
            raise Refuted(f"it is not true of the recorded values now: it counts {count}")
        passed = ["true of the recorded values"]
        if not proof.none:
            passed += await self._is_false_when_altered(proof)
        other = await self._another_record(proof)
        passed += ["finds another record"] if other else []
        if proof.none:
            await self._is_not_empty_for_a_guest(proof, other)
            passed.append("never empty when the site refuses it")
        return f"it passed its controls: {', '.join(passed)}"

    async def _is_false_when_altered(self, proof: Backend) -> list[str]:
        """A reply may only echo what it was asked, so a value in the request is altered first."""
        names = names_in(proof.fields | proof.has) - {*self.draft.flow.booleans, *self.draft.flow.held_before}
        for name in sorted(names, key=lambda name: (name not in _asked_about(proof), name)):
            value = str(self.recorded[name])
            ids = {name: [f"{one}0" for one in self.recorded.ids.get(name, [])]}
            altered = RunValues({**self.recorded, name: made_up(value)}, self.recorded.ids | ids)
            if altered[name] == value or any(altered[name] in view.page.by_text for view in self.draft.line.views[-1:]):
                continue
            try:
                is_true = bool(await self._count(proof, altered))
            except Refuted as why:  # the site knows no such record, or the value is no date
                if proof.one_more and not isinstance(why.__context__, BadInput):
                    raise  # a run could not count before its write
                is_true = False
            if is_true:
                raise Refuted(f"it is also true with another {name}")
            return [f"false with another {name}"]
        self.untried.append("the proof with an altered value")
        return []

    async def _another_record(self, proof: Backend) -> tuple[Backend, RunValues] | None:
        """The proof, asking only whether another record is listed, with that record's values."""
        others = self._the_passes_own(proof) or self._listed_in_the_recording(proof)
        for probe, values in others[:OTHERS_ASKED]:
            if await self._count(probe, values):
                return probe, values
        if others:
            raise Refuted("it does not find another record")
        self.untried.append("the proof on another record, since the recording's data shows none")
        return None

    def _the_passes_own(self, proof: Backend) -> list[tuple[Backend, RunValues]]:
        """The record that the pass chose. It may lie beyond the first page."""
        own = RunValues({**self.recorded, **self.made.sample.values}, self.session.values.ids)
        is_another = any(own[name] != self.recorded[name] for name in names_in(proof.fields))
        is_first_write = self.write is next(move for move in self.draft.line.moves if move.writes)
        is_there = is_first_write and self.made.is_through and (proof.none or proof.has)
        return [(_listing(proof, proof.fields), own)] if is_another and is_there else []

    def _listed_in_the_recording(self, proof: Backend) -> list[tuple[Backend, RunValues]]:
        fields, others = _naming_fields(proof), list[tuple[Backend, RunValues]]()
        for record in (one for one in records_of(self._calls_like(proof)) if one.path == proof.in_ and one.is_listed):
            values: dict[str, Value] = {min(names_in(text)): record.fields.get(key, "") for key, text in fields.items()}
            if values and self._are_all_other(values):
                others.append((_listing(proof, fields), RunValues({**self.recorded, **values}, self.recorded.ids)))
        return others

    def _calls_like(self, proof: Backend) -> list[RecordedRequest]:
        line, address = self.draft.line, address_of(self._request(proof, self.recorded))
        return [call for call in (*line.second_look_calls, *line.calls[::-1]) if address_of(call.request) == address]

    def _are_all_other(self, values: dict[str, Value]) -> bool:
        return all(text and not MARK.search(str(text)) and text != self.recorded[name] for name, text in values.items())

    async def _is_not_empty_for_a_guest(self, proof: Backend, other: tuple[Backend, RunValues] | None) -> None:
        """Some sites answer an expired session with an empty list, and not with an error."""
        reader, self.reader = self.reader, replace(self.reader, as_a_guest=True)
        try:
            count = await self._count(*(other or (proof, self.recorded)))
        except Refuted:
            return
        finally:
            self.reader = reader
        if not count:
            raise Refuted("without the page's credentials it takes the list for empty")

    async def _count(self, proof: Backend, values: RunValues) -> int:
        asked_before = self.reader.pages_asked
        with self._asking(proof, values):
            found = await self.reader.records(proof, self.write.view.url)
            count = sum(has_fields(record, proof.has, self.session.values) for record in found)
        has_another = any(one.chosen for one in self.draft.decisions("proof", self.write.order))
        most = MOST_PAGES if has_another else MOST_PAGES_OF_THE_ONLY_PROOF
        if self.reader.pages_asked - asked_before > most:
            raise Refuted(f"it needs more than {most} pages")
        return count if len(found) == 1 else len(found)

    def _request(self, source: DataRequest, values: RunValues) -> Outgoing:
        with using(self.session.values, values):
            asked = self.reader.request_for(source)
        return Outgoing(asked.method, asked.url, read_fields(asked.url, asked.headers, asked.body))

    @contextmanager
    def _asking(self, source: DataRequest, values: RunValues) -> Iterator[None]:
        """The request goes past the try-out's screen, so it must first meet the same rules."""
        known = self.made.screen.known
        try:
            request = self._request(source, values)
            is_known = known and (
                known.has_shape(request.url, values) if source.get else not known.is_only_a_guess(request)
            )
            if not is_known:
                raise Refuted("the recording does not show that its request changes nothing")
            with using(self.session.values, values):
                yield
        except (RunStopped, BadInput) as error:
            raise Refuted(str(getattr(error, "message", error)).rstrip(".")) from None


def _naming_fields(proof: Backend) -> dict[str, str]:
    """The fields that hold just one value: those that the request asks about, or else the first."""
    plain = {field: text for field, text in proof.fields.items() if text in map(template.slot, names_in(text))}
    asked = {field: text for field, text in plain.items() if names_in(text) <= _asked_about(proof)}
    return asked or dict(list(plain.items())[:1])


def _asked_about(proof: Backend) -> set[str]:
    return names_in([proof.address, proof.query, proof.body])


def _listing(proof: Backend, fields: dict[str, str]) -> Backend:
    return proof.model_copy(update={"one": None, "none": None, "one_more": fields, "has": {}, "pages": None})
