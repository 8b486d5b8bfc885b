"""Works out the request that each write sends. Each field is bound to a value, fixed, or left to the site."""

import math
import re
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

from wellworn.compiler.calls import address_of, said_by, telling_fields
from wellworn.compiler.steps.bindings import FieldBinder
from wellworn.compiler.steps.second_write import generalised
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.sources import FieldSources, Source
from wellworn.compiler.words import COMMITTING, DESTROYING, for_any_record, has_digit, words_in
from wellworn.core.workflow import template
from wellworn.core.workflow.field_rules import ALL_OTHERS, is_free, own_values
from wellworn.core.workflow.model import LONGEST_DELAY_S, Sends
from wellworn.core.workflow.request import SOCKET
from wellworn.core.workflow.template import ANY, slot
from wellworn.core.workflow.texts import HANDED
from wellworn.core.workflow.walk import names_in

MOST_FIXED_VALUES = 8  # of one field. More than this are a list that the site supplies.
LONGEST_SILENCE_S = 3  # between a click and its write, unless the step says more


def mark_writes(line: Timeline, flow: Flow, addresses: Addresses) -> None:
    for move in (move for move in line.moves if move.writes):
        for call in move.writes:
            call.is_guarded = _can_be_guarded(line, call)
        _mark_further_pieces(move)
        guarded = move.guarded
        move.step.irreversible = _described(move)
        recorded = [_SendsBuilder(line, flow, addresses, move, call).sends() for call in guarded]
        move.step.sends = [
            generalised(sends, line, flow, move, call) for sends, call in zip(recorded, guarded, strict=True)
        ]
        if (delay := move.writes[0].event.time - move.action.time) > LONGEST_SILENCE_S:
            move.step.within = min(LONGEST_DELAY_S, 10 * math.ceil(delay / 5))
        _warn_if_refused(line, move)
        if not guarded:
            _leave_unguarded(line, move)


def _warn_if_refused(line: Timeline, move: RecordedAction) -> None:
    if failed := [call for call in move.guarded if (call.status or 0) >= HTTPStatus.BAD_REQUEST]:
        line.warn(f"The site answered `{move.step}` with {failed[0].status} in this recording. Check that it worked.")


def _leave_unguarded(line: Timeline, move: RecordedAction) -> None:
    line.warn(
        f"`{move.step}` writes with {move.writes[0].request}, which looks like the page's other requests. "
        "The guard cannot check it, or stop it from being sent twice."
    )
    if move.writes[0].event.method == SOCKET:
        line.second_look_calls.append(_whole_socket(move.writes[0]))


def _mark_further_pieces(move: RecordedAction) -> None:
    """A file of another size has another number of pieces, so one entry stands for all."""
    begun = set()
    for call in (call for call in move.writes if call.event.is_piece):
        call.repeats = address_of(call.request) in begun
        begun.add(address_of(call.request))


def _can_be_guarded(line: Timeline, write: RecordedRequest) -> bool:
    """False for a GET or a message that looks like the page's other requests. The guard must allow it too."""
    if write.event.method not in ("GET", SOCKET):
        return True
    if any("\ufffd" in text or "\0" in text for text in write.event.fields.get("body", [])):
        return False  # binary
    others = [
        call for call in line.calls if call.role != "write" and address_of(call.request) == address_of(write.request)
    ]
    return all(telling_fields(write.request, other.request) for other in others)


def _whole_socket(write: RecordedRequest) -> RecordedRequest:
    passing = RecordedRequest(write.event.model_copy(update={"fields": {}}), write.order)
    passing.rule(Ruling("background", "its messages cannot be told apart"))
    return passing


@dataclass
class _SendsBuilder:
    line: Timeline
    flow: Flow
    addresses: Addresses
    move: RecordedAction
    call: RecordedRequest

    def __post_init__(self) -> None:
        self.binder = FieldBinder(self.line, self.flow, self.move, self.call)
        self.fields, self.earlier, self.choosers = self.binder.fields, self.binder.earlier, self.binder.choosers

    def sends(self) -> Sends:
        request, in_path = self._request()
        self.binder.bind(in_path)
        sent, keys = names_in(list(self.binder.bound.values())), self.binder.keys
        sources = FieldSources(
            self.line,
            self.flow,
            self.move,
            self.call,
            self.choosers,
            has_values=bool(sent - keys),
            names_its_record=bool(in_path or sent & keys),
        )
        files = [name for name in self.flow.files if self.binder.takers[name] and self.call.event.is_piece]
        latest = max(files, key=lambda name: self.binder.takers[name][-1].order, default=None)
        sends = Sends(request=request, pieces=latest and slot(latest))
        self._describe_fields(sends, sources)
        if sources.is_blank_form:
            self._keep_others_empty(sends)
        if self.call.event.method == "GET":
            self._tell_from_other_links(sends)
        return self._for_any_new_record(sends)

    def _tell_from_other_links(self, sends: Sends) -> None:
        """The link that only asks for a confirmation may differ from the write in nothing but a signature."""
        own = self.call.request
        for other in self.line.calls:
            is_a_rival = other.role != "write" and address_of(other.request) == address_of(own)
            telling = telling_fields(own, other.request) if is_a_rival else []
            if telling and sends.fields.keys().isdisjoint(telling):
                sends.fields[telling[0]] = ANY
                sends.free = [name for name in sends.free if name != telling[0]]

    def _describe_fields(self, sends: Sends, sources: FieldSources) -> None:
        free = sorted(self.binder.cleared)
        for name in self._fields_to_describe():
            origins = {text: sources.of(name, text) for text in self.binder.unbound_texts(name)}
            fixed = self._fixed_texts(origins, sources)
            if wanted := list(dict.fromkeys([*self.binder.templates_of(name), *fixed])):
                sends.fields[name] = wanted[0] if len(wanted) == 1 else wanted
                if len(fixed) < len(origins):
                    free.append(name)
            elif self._is_left_to_the_site(name, origins, sources):
                free.append(for_any_record(name))
        sends.free = list(dict.fromkeys(self._with_what_is_sent_back(free, sends, sources)))

    def _fields_to_describe(self) -> list[str]:
        typed_json = tuple(f"{name}." for name, text in self.binder.bound if not own_values([text]))
        return [name for name in self.fields if not name.startswith(typed_json) and name not in self.binder.cleared]

    def _fixed_texts(self, origins: dict[str, Source], sources: FieldSources) -> list[str]:
        """What each run must send in a field, of the texts that are bound to no value."""
        fixed = [self.flow.literal(text) for text, origin in origins.items() if origin == "the page's code"]
        if 0 < len(fixed) <= MOST_FIXED_VALUES:
            return fixed
        if self._may_be_the_ticked_record(list(origins), sources):
            return [ANY]  # one of these is the record, and there must be no second
        return []

    def _may_be_the_ticked_record(self, texts: list[str], sources: FieldSources) -> bool:
        ticks_a_record = any(move.verb == "check" for move in self.choosers)
        return ticks_a_record and not sources.names_its_record and len(texts) == 1 and texts[0].isdigit()

    def _is_left_to_the_site(self, name: str, origins: dict[str, Source], sources: FieldSources) -> bool:
        if origins:
            return any(origin != "a field of the page" for origin in origins.values())
        return sources.is_of_a_record and bool(own_values(self.fields[name])) and self._may_be_filled(name)

    def _with_what_is_sent_back(self, free: list[str], sends: Sends, sources: FieldSources) -> list[str]:
        if sources.sends_a_document_back:
            return [*(name for name in free if name in sends.fields), ALL_OTHERS]
        if sources.is_of_a_record and len(set(self.call.event.echoed) - sends.fields.keys()) > 1:
            return [*free, ALL_OTHERS]  # it sends the record back, and another record may have other keys
        return free

    def _keep_others_empty(self, sends: Sends) -> None:
        controls = {move.attribute("field"): move for move in self.earlier if move.sets_a_value}
        for name, move in controls.items():
            if name and name not in sends.fields:
                self._allow_control(sends, name, move)
        has_a_form = self.move.controls is not None and not self.fields.keys().isdisjoint(self.move.controls.shown)
        sends.others = "empty" if has_a_form and ALL_OTHERS not in sends.free else None

    def _allow_control(self, sends: Sends, name: str, move: RecordedAction) -> None:
        """A field that the person set, and that no template describes, stays open. A row's own box is sent once."""
        if move in self.choosers and has_digit(name) and name in self.fields:
            sends.fields[re.sub(r"\d+", ANY, name)] = ANY
            sends.free = [one for one in sends.free if one != for_any_record(name)]
        elif not is_free(name, sends.free) and (name in self.fields or move.verb == "check"):
            sends.free.append(for_any_record(name))

    def _may_be_filled(self, name: str) -> bool:
        """Whether a field that is empty here may have a value in another record, with no page field to explain it."""
        controls = self.move.controls
        return self.call.event.is_json and not (controls and name in controls.shown)

    def _request(self) -> tuple[str, set[str]]:
        """The request line, with a record's id bound to the parameter that chose the record, and the bound names."""
        method, address = self.addresses.of_request(self.call).split(" ", 1)
        if self.call.request.is_handed:
            return f"{method} {HANDED}", set()
        segments, bound = address.split("/"), set()
        for back, sent in enumerate(reversed(urlsplit(self.call.event.url).path.split("/")), 1):
            chooser = next((move for move in reversed(self.earlier) if _chose(move, sent)), None)
            if segments[-back] == "*" and chooser:
                bound.add(name := chooser.picked_by[0])
                segments[-back] = slot(name, "id")
            elif segments[-back] == "*" and (written := self._searched_for(sent)):
                bound.update(template.names(written))
                segments[-back] = written
        return f"{method} {'/'.join(segments)}", bound

    def _searched_for(self, part: str) -> str | None:
        """A number that was typed before the record's page was reached, such as an order's, is that record's key."""
        names = [name for name, typed in self.flow.typed.items() if typed.url != self.move.url]
        return self.flow.whole(part, names=names) if template.is_distinctive(part) and part.isdigit() else None

    def _for_any_new_record(self, sends: Sends) -> Sends:
        """A form may name its fields after a record that an earlier write has made. No try-out gets that far."""
        ids = {part for part in urlsplit(self.call.event.url).path.split("/") if part.isdigit() and part != "0"}
        if any(move.writes for move in self.earlier[:-1]):
            sends.fields = {
                re.sub(r"\d+", lambda found: ANY if found[0] in ids else found[0], name): text
                for name, text in sends.fields.items()
            }
        return sends


def _chose(move: RecordedAction, record_id: str) -> bool:
    was_known = record_id in urlsplit(move.url).path.split("/")
    return bool(move.picked_by) and not move.found_by and record_id in move.action.ids and not was_known


def _described(move: RecordedAction) -> str:
    is_command = move.verb == "click" and move.role in ("button", "link", "menuitem")
    name = move.target.name if is_command and move.target and move.target.kind != "css" else None
    verbs = sorted(said_by(move.writes[0].request) & (COMMITTING | DESTROYING))
    if name and (words_in(name) & COMMITTING or not verbs):
        return name if template.names(name) else name.lower()
    return verbs[0] if verbs else "sends the change"
