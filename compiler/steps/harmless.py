"""Lists the requests that may pass the guard, so narrowly that no write can match one of them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from wellworn.compiler.calls import address_of, family_of, is_word, outermost, telling_fields, words_of
from wellworn.compiler.timeline import RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import states_intent
from wellworn.core.workflow import template
from wellworn.core.workflow.field_rules import carries, is_among
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.request import SOCKET
from wellworn.core.workflow.template import ANY

MOST_NAMED = 2  # fields of one read
MOST_REASONS = 3  # on one line
SMALLEST_FAMILY = 2


@dataclass
class HarmlessCalls:
    line: Timeline
    flow: Flow
    addresses: Addresses

    def __post_init__(self) -> None:
        self._calls = [*self.line.calls, *self.line.second_look_calls]
        self._peers: dict[object, list[RecordedRequest]] = defaultdict(list)
        for call in self._calls:
            self._peers[address_of(call.request)].append(call)
        sent = [call for call in self._calls if call.event.method != "GET"]
        self._paths = {(tuple(self.addresses.of_request(call).split("/")), call.role) for call in sent}
        self._words = {call: self._own_words(call) for call in self._calls}

    def patterns(self, *roles: str) -> list[Sends]:
        found: list[Sends] = []
        for call in self._calls:
            if call.role in roles and not call.request.is_query and (fields := self._fields(call)) is not None:
                _add(found, Sends(request=self._request(call), fields=dict(fields), why=call.why))
        for pattern in found:
            self._shorten(pattern)
        return [one for one in found if not one.fields or not any(_covers(other, one) for other in found)]

    def _request(self, call: RecordedRequest) -> str:
        """A list may ask for each of its records by name. The name is then any, since records come and go."""
        parts = self.addresses.of_request(call).split("/")
        for at in range(2, len(parts) - 1):
            wide = [*parts[:at], "*", *parts[at + 1 :]]
            alike = {one[at]: role for one, role in self._paths if [*one[:at], "*", *one[at + 1 :]] == wide}
            if len(alike) > SMALLEST_FAMILY and "write" not in alike.values() and self._are_shown(alike):
                return "/".join(wide)
        return "/".join(parts)

    def _are_shown(self, names: Iterable[str]) -> bool:
        """Whether one page shows each name as a whole text, as it shows its records."""
        fixed = {unquote(name) for name in names if not template.names(name)} - {"*"}
        return any(
            fixed <= view.page.by_text.keys() for view in self.line.views if all(one in view.event.xml for one in fixed)
        )

    def _own_words(self, call: RecordedRequest) -> dict[str, str]:
        """The request's words, without those that would differ in another run."""
        data = self._fields_of_filled_form(call)
        return {
            name: word
            for name, word in words_of(call.request).items()
            if not self.flow.may_derive(word) or (states_intent(name) and name not in data)
        }

    def _fields_of_filled_form(self, call: RecordedRequest) -> set[str]:
        """The controls that the person set, in a form with typed text. Without such text, a choice may be a command."""
        if not call.is_page:
            return set()
        edits = [m for m in self.line.moves if m.order < call.order and carries(call.event.fields, m.texts)]
        if not any(edit.verb == "fill" for edit in edits):
            return set()
        return {edit.attribute("field") for edit in edits}

    def _writes_beside(self, call: RecordedRequest) -> list[RecordedRequest]:
        return [peer for peer in self._peers[address_of(call.request)] if peer.role == "write" and peer.is_guarded]

    def _fields(self, call: RecordedRequest) -> dict[str, str] | None:
        """The fields that tell the request from a write. None if there are none: the guard must then block it."""
        writes = self._writes_beside(call)
        fields = self._operation(call, is_shared=bool(writes))
        for write in writes:
            if any(word not in write.event.fields.get(name, []) for name, word in fields.items()):
                continue
            if not (telling := self._telling_from(write, call)):
                return None
            fields |= telling
        return {name: word if word == ANY else template.escape(word) for name, word in fields.items()}

    def _telling_from(self, write: RecordedRequest, call: RecordedRequest) -> dict[str, str]:
        """The clearest difference from one write: a word, a field that the write lacks, or one that only it has."""
        telling, words = telling_fields(call.request, write.request), self._words[call]
        if worded := [name for name in telling if name in words]:
            return {name: words[name] for name in worded[:MOST_NAMED]}
        if lacking := [name for name in telling if name not in write.event.fields]:
            return {lacking[0]: ANY}
        if unpressed := self.line.button_of(write) - call.event.fields.keys():
            return dict.fromkeys(unpressed, "")
        return dict.fromkeys(self._only_in(write, call)[:1], "") if call.event.method == SOCKET else {}

    def _only_in(self, write: RecordedRequest, call: RecordedRequest) -> list[str]:
        """The write's fields that no other message has. A page may send all its state, and add the button."""
        others = [peer for peer in self._peers[address_of(call.request)] if peer.role != "write"]
        names = [name for name in write.event.fields if not any(name in peer.event.fields for peer in others)]
        return sorted(names, key=lambda name: write.event.fields[name] not in (["1"], ["true"]))

    def _operation(self, call: RecordedRequest, *, is_shared: bool) -> dict[str, str]:
        """The fields that name the operation, if one address serves several."""
        if call.event.method == "GET":
            return {}
        own = outermost(self._words[call])
        if call.role == "background" and not is_shared:
            names = list(filter(states_intent, own))
        else:
            names = self._naming_fields(call, own, is_shared=is_shared)
        return {name: own[name] for name in names[:MOST_NAMED]}

    def _naming_fields(self, call: RecordedRequest, own: dict[str, str], *, is_shared: bool) -> list[str]:
        """Best is a field that states an intent, and whose word differs among the calls to the address."""
        varying = self._varying_fields(call, own)
        names = list(filter(states_intent, varying)) or varying or list(filter(states_intent, own))
        if not names and (is_shared or call.event.method == SOCKET):
            return [name for name in own if name not in call.event.echoed]
        return names

    def _varying_fields(self, call: RecordedRequest, own: dict[str, str]) -> list[str]:
        """The fields that all calls to the address have, with more than one word among them."""
        peers = [words for peer in self._peers[address_of(call.request)] if (words := self._words[peer])]
        common = [name for name in own if all(name in words for words in peers)]
        return [name for name in common if any(words[name] != own[name] for words in peers)]

    def _shorten(self, pattern: Sends) -> None:
        """model.party.read and model.user.read become model.${*}.read, where the last part says what is done."""
        if len(pattern.fields) != 1:
            return
        (name,) = pattern.fields
        words, writes = pattern.texts(name), self._writes_to(pattern.request)
        written = [word for call in writes for word in call.event.fields.get(name, []) if is_word(word)]
        shortened = []
        for word in words:
            wide = _for_any_subject(word)
            is_safe = _ending_says_enough(word, words, written) and not _takes_a_write(name, wide, writes)
            shortened.append(wide if is_safe else word)
        shortened = list(dict.fromkeys(shortened))
        pattern.fields[name] = shortened[0] if len(shortened) == 1 else shortened

    def _writes_to(self, request: str) -> list[RecordedRequest]:
        return [call for call in self._calls if call.role == "write" and self.addresses.of_request(call) == request]


def _for_any_subject(word: str) -> str:
    family = family_of(word)
    return f"{family[0]}{ANY}{family[1]}" if family else word


def _ending_says_enough(word: str, read: list[str], written: list[str]) -> bool:
    if written:  # where the same subject is also read, it is the ending that marks a write
        return all(_subject(one) in map(_subject, read) for one in written)
    return list(map(family_of, read)).count(family_of(word)) > SMALLEST_FAMILY


def _takes_a_write(name: str, word: str, writes: list[RecordedRequest]) -> bool:
    return any(is_among(call.event.fields, Sends(request="POST /", fields={name: word}), {}) for call in writes)


def _subject(word: str) -> str:
    family = family_of(word)
    return word.removesuffix(family[1]) if family else word


def _add(found: list[Sends], new: Sends) -> None:
    """Adds a pattern. Calls that differ only in one field share a line."""
    for known in found:
        if (known.request, known.fields.keys()) != (new.request, new.fields.keys()):
            continue
        if len(new.fields) == 1:
            (name,) = new.fields
            words = list(dict.fromkeys([*known.texts(name), *new.texts(name)]))
            known.fields[name] = words[0] if len(words) == 1 else words
        elif known.fields != new.fields:
            continue
        reasons = list(dict.fromkeys([*(known.why or "").split(", or "), new.why or ""]))
        known.why = ", or ".join(reasons[:MOST_REASONS])
        return
    found.append(new)


def _covers(wide: Sends, narrow: Sends) -> bool:
    return wide.request == narrow.request and not wide.fields
