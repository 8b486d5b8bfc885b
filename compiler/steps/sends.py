"""Works out the request that each write sends. Each field is bound to a value, fixed, or left to the site."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from wellworn.compiler.calls import address_of, said_by, telling_fields
from wellworn.compiler.steps.checks import is_chooser, keys_of
from wellworn.compiler.steps.second_write import generalised
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.controls import caption_of, is_named_like
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.sources import FieldSources
from wellworn.compiler.words import COMMITTING, DESTROYING, ID_WORDS, for_any_record, has_digit, is_numbered, words_in
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields, opened
from wellworn.core.workflow.field_rules import ALL_OTHERS, is_empty, is_free, own_values, readings
from wellworn.core.workflow.model import LONGEST_DELAY_S, Sends
from wellworn.core.workflow.request import SOCKET
from wellworn.core.workflow.template import ANY, slot, squeeze
from wellworn.core.workflow.texts import HANDED
from wellworn.core.workflow.walk import names_in

MOST_FIXED_VALUES = 8  # of one field. More than this are a list that the site supplies.
LONGEST_SILENCE_S = 3  # between a click and its write, unless the step says more
Place = tuple[str, str]  # a field, and one of its values


def mark_writes(line: Timeline, flow: Flow, addresses: Addresses) -> None:
    for move in (move for move in line.moves if move.writes):
        for call in move.writes:
            call.is_guarded = _can_be_guarded(line, call)
        _mark_further_pieces(move)
        guarded = move.guarded
        move.step.irreversible = _described(move)
        recorded = [_Binder(line, flow, addresses, move, call).sends() for call in guarded]
        move.step.sends = [
            generalised(sends, line, flow, move, call) for sends, call in zip(recorded, guarded, strict=True)
        ]
        if (delay := move.writes[0].event.time - move.action.time) > LONGEST_SILENCE_S:
            move.step.within = min(LONGEST_DELAY_S, 10 * math.ceil(delay / 5))
        if failed := [call for call in guarded if (call.status or 0) >= 400]:
            status = failed[0].status
            line.warn(f"The site answered `{move.step}` with {status} in this recording. Check that it worked.")
        if not guarded:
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
class _Binder:
    line: Timeline
    flow: Flow
    addresses: Addresses
    move: RecordedAction
    call: RecordedRequest
    bound: dict[Place, str] = field(default_factory=dict)
    cleared: set[str] = field(default_factory=set)  # the fields of boxes whose ticked value the recording lacks

    def __post_init__(self) -> None:
        self.fields = self._with_inner_fields()
        self.earlier = [move for move in self.line.moves if move.order <= self.move.order]
        self.choosers = [move for move in self.earlier if is_chooser(move)]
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

    def _with_inner_fields(self) -> Fields:
        """A field that holds a whole form is opened, if a value that was entered is sent only inside it."""
        fields = self.call.event.fields
        outer = {text for texts in fields.values() for text in texts}
        entered = {text for move in self.line.moves if move.order <= self.move.order for text in move.texts} - outer
        inside = {name: opened({name: fields[name]}, [name]) for name in fields}
        holders = [name for name in fields if any(entered.intersection(texts) for texts in inside[name].values())]
        return opened(fields, holders)

    def sends(self) -> Sends:
        request, in_path = self._request()
        self._bind_button()
        self._bind_constants()
        self._bind_boxes()
        names = [name for name in self.flow.values if name not in {*self.flow.items.values(), *self.flow.booleans}]
        for name in sorted(names, key=lambda name: not self._controls_of(name) & self.fields.keys()):
            self.bound |= self._by_text(name) or ({} if name in in_path else self._by_code(name))
        self._bind_graphql()
        sent = names_in(list(self.bound.values()))
        sources = FieldSources(
            self.line,
            self.flow,
            self.move,
            self.call,
            self.choosers,
            has_values=bool(sent - self.keys),
            names_its_record=bool(in_path or sent & self.keys),
        )
        files = [slot(name) for name in self.flow.files if self.takers[name] and self.call.event.is_piece]
        return self._for_any_new_record(self._whole(Sends(request=request, pieces=next(iter(files), None)), sources))

    def _whole(self, sends: Sends, sources: FieldSources) -> Sends:
        free = sorted(self.cleared)
        typed_json = tuple(f"{name}." for name, text in self.bound if not own_values([text]))
        ticks_a_record = any(move.verb == "check" for move in self.choosers)
        for name, texts in self.fields.items():
            if name.startswith(typed_json) or name in self.cleared:
                continue
            bound = [self.bound[name, text] for text in dict.fromkeys(texts) if (name, text) in self.bound]
            rest = [t for t in dict.fromkeys(own_values(texts)) if (name, t) not in self.bound and not is_empty(t)]
            origins = {text: sources.of(name, text) for text in rest}
            fixed = [self.flow.literal(text) for text in rest if origins[text] == "the page's code"]
            if len(fixed) > MOST_FIXED_VALUES:
                fixed = []
            if ticks_a_record and not sources.names_its_record and len(rest) == 1 and rest[0].isdigit():
                fixed = fixed or [ANY]  # one of these is the record, and there must be no second
            if wanted := list(dict.fromkeys([*bound, *fixed])):
                sends.fields[name] = wanted[0] if len(wanted) == 1 else wanted
                if len(fixed) < len(rest):
                    free.append(name)
            elif any(origin != "a field of the page" for origin in origins.values()) or (
                not rest and sources.is_of_a_record and own_values(texts) and self._may_be_filled(name)
            ):
                free.append(for_any_record(name))
        if sources.sends_a_document_back:
            free = [*(name for name in free if name in sends.fields), ALL_OTHERS]
        elif sources.is_of_a_record and len(set(self.call.event.echoed) - sends.fields.keys()) > 1:
            free.append(ALL_OTHERS)  # it sends the record back, and another record may have other keys
        sends.free = list(dict.fromkeys(free))
        return self._with_others_empty(sends) if sources.is_blank_form else sends

    def _with_others_empty(self, sends: Sends) -> Sends:
        """A field that the person set, and that no template describes, stays open. A row's own box is sent once."""
        controls = {move.attribute("field"): move for move in self.earlier if move.sets_a_value}
        for name, move in ((name, move) for name, move in controls.items() if name and name not in sends.fields):
            if move in self.choosers and has_digit(name) and name in self.fields:
                sends.fields[re.sub(r"\d+", ANY, name)] = ANY
                sends.free = [one for one in sends.free if one != for_any_record(name)]
            elif not is_free(name, sends.free) and (name in self.fields or move.verb == "check"):
                sends.free.append(for_any_record(name))
        has_a_form = self.move.controls is not None and not self.fields.keys().isdisjoint(self.move.controls.shown)
        sends.others = "empty" if has_a_form and ALL_OTHERS not in sends.free else None
        return sends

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

    def _bind_button(self) -> None:
        """Binds the field that says which button sent the form. A number or a token there may name a record."""
        name = self.move.attribute("field") if self.move.role == "button" else ""
        for text in self.fields.get(name, []):
            if not re.search(r"\d\d|⟦", text) and not (self.choosers and text.isdigit()) and not self.flow.whole(text):
                self.bound[name, text] = self.flow.literal(text)

    def _bind_constants(self) -> None:
        """Binds what the person typed or ticked, where that is the same in every run."""
        for move in self.earlier:
            if not move.sets_a_value or move.target is None or move.target.names() or names_in(move.step.with_):
                continue
            control = move.attribute("field")
            if move.step.check:
                places = [(control, text) for text in self.fields.get(control, [])]
            else:
                places = [place for text in move.action.values or move.texts for place in self.by_text[squeeze(text)]]
            places = [place for place in places if place[0] == control] or places
            is_clear = len(places) == 1 and (places[0][0] == control or not self.flow.whole(places[0][1]))
            if is_clear:
                self.bound[places[0]] = self.flow.literal(places[0][1])

    def _bind_boxes(self) -> None:
        for move in self.earlier:
            if name := self.flow.boxes.get(move):
                control = move.attribute("field")
                self.bound |= self._box_fields(name, control, f"{caption_of(move)} {name}")

    def _box_fields(self, name: str, control: str, caption: str) -> dict[Place, str]:
        """The field of a checkbox. A form sends a ticked box's value last, and nothing or a default for a clear one."""
        state = str(self.flow.values[name])
        words = {"true": ("true", "1", "on", "yes"), "false": ("false", "0", "off", "no")}[state]
        places = [(control, self.fields[control][-1])] if control in self.fields else []
        if not places:
            fitting = [place for place in self.places if place[1].lower() in words and place not in self.bound]
            named = [place for place in fitting if is_named_like(place[0].rpartition(".")[2], caption)]
            places = named or [place for place in fitting if place[1] == state]
        if len(places) != 1 or not re.fullmatch(r"[\w.-]+", text := places[0][1]):
            return {}
        if text == state and self.call.event.is_json:
            return {places[0]: slot(name)}
        if state == "true" or self.call.event.is_json:
            return {places[0]: slot(name, f"{'if' if state == 'true' else 'unless'} {text}")}
        self.cleared.add(places[0][0])
        return {}

    def _bind_graphql(self) -> None:
        """Binds only the operation and its first field. The fields to return may change in an upgrade."""
        for operation in self.call.request.operations[:1]:
            for text in self.fields["query"]:
                self.bound.setdefault(("query", text), f"{ANY}{operation.kind}{ANY}{operation.first_field}{ANY}")

    def _by_text(self, name: str) -> dict[Place, str]:
        flow, value = self.flow, self.flow.values[name]
        if name in flow.secrets:
            return {place: slot(name) for place in self.places if place[1] == value}
        if name in flow.items:
            whole = [one for one, sent in self.fields.items() if sorted(sent) == sorted(map(str, value))]
            if whole:
                return {(one, text): slot(name) for one in whole for text in self.fields[one]}
        found = self._equal_to(name) or self._holding(name)
        return self._likeliest(name, {place: self._as_sent(written, place[1]) for place, written in found.items()})

    def _equal_to(self, name: str) -> dict[Place, str]:
        flow = self.flow
        found: dict[Place, str] = {}
        for _, text, written in flow.spellings([name]):
            found |= {place: slot(name, "number") if name in flow.numbers else written for place in self.by_text[text]}
        own = [place for control in self._controls_of(name) for place in self.places if place[0] == control]
        if not found or (own and not found.keys() & own):  # in another format
            candidates = own or (self.places if re.search(r"\d", str(flow.values[name])) else [])
            for place in candidates:
                if converted := flow.whole(place[1], names=[name], dates=True):
                    found[place] = converted
        return {place: written for place, written in found.items() if place not in self.bound}

    def _holding(self, name: str) -> dict[Place, str]:
        """The fields that hold the value among other text. Addresses are skipped, as they encode it differently."""
        flow = self.flow
        found: dict[Place, str] = {}
        texts = [text for _, text, _ in flow.spellings([name]) if template.is_distinctive(text)]
        for place in self.places if name in flow.typed else []:
            text = squeeze(readings(place[1])[-1])
            if not any(one in text for one in texts) or not own_values([text]) or re.match(r"https?:|/", text):
                continue
            if written := self._as_typed(name, place) or flow.shown(text, [name]):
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
        texts = [text for _, text, _ in self.flow.spellings([name])]
        chosen = {one for move in self.earlier for text in texts for one in move.action.chosen.get(text, [])}
        naming = [move for move in self.earlier if name in move.picked_by]
        linked = {one for move in naming for one in move.action.ids}
        ticked = {move.attribute("field") for move in naming if move.verb == "check"}
        found: dict[Place, str] = {}
        for one, sent in self.fields.items():
            is_named_so = len(self.fields) == 1 or one in ticked or words_in(one) & (ID_WORDS | words_in(name))
            own = [text for text in sent if (one, text) not in self.bound]
            is_linked = set(own) <= linked and (is_named_so or (not set(own) & {"0", "1"} and all(map(has_digit, own))))
            if own and (set(own) <= chosen or is_linked):
                found |= {(one, text): slot(name, "id") for text in own}
        likeliest = self._likeliest(name, found, by_chance=True)
        return likeliest if len({one for one, _ in likeliest}) == 1 else {}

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
        value = self.flow.values[name]
        rivals = [other for other in self.flow.parameters if other != name and self.flow.values[other] == value]
        is_telling = not by_chance and not rivals and template.is_distinctive(str(value)) and not str(value).isdigit()
        if is_telling and name in self.keys:  # it was searched for, and the record's form holds it too
            return found
        if own := {place: written for place, written in found.items() if place[0] in controls}:
            return own
        if is_telling or len({one for one, _ in found}) <= 1:
            return found
        for is_own in (lambda one: words_in(one) & words_in(name), "id".__eq__):
            if own := {place: written for place, written in found.items() if is_own(place[0])}:
                return own
        return {}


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
