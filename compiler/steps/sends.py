"""Says what each write sends, and which other requests may pass the guard."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from wellworn.compiler.classify.requests import purpose, signature
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMITTING, DESTROYING, is_plain_word, states_intent, words_in
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.request import SAFE_METHODS, readings
from wellworn.core.workflow.template import ANY, slot, squeeze

_ID_WORDS = {"id", "ids", "pk", "pks", "uid", "uuid", "key"}


@dataclass
class Binder:
    line: Timeline
    flow: Flow
    addresses: Addresses

    def mark_writes(self) -> None:
        for move in self.line.moves:
            guarded = [call for call in move.writes if call.event.method not in (*SAFE_METHODS, "WS")]
            if move.writes:
                move.step.irreversible = _described(move)
                move.step.sends = [self._sends(move, call) for call in guarded]
            if failed := [call for call in guarded if (call.status or 0) >= 400]:
                self.line.warn(
                    f"The site answered `{move.step}` with {failed[0].status} in this recording. Check that it worked."
                )
            if move.writes and not guarded:
                way = "a WebSocket" if move.writes[0].event.method == "WS" else "GET"
                self.line.warn(f"`{move.step}` writes by {way}. The guard can neither check that nor keep it to once.")

    def harmless(self, *roles: str) -> list[Sends]:
        """Patterns for the calls with these roles, narrow enough that no write passes for one."""
        patterns: list[Sends] = []
        writes = [call for call in self._calls() if call.role == "write"]
        for call in self._calls():
            if call.role in roles and not call.request.is_query:
                pattern = Sends(request=self._request(call), fields=self._constants(call, writes))
                if pattern not in patterns and not any(self._fits(write, pattern) for write in writes):
                    patterns.append(pattern)
        return patterns

    def _calls(self) -> list[RecordedRequest]:
        return [call for move in self.line.moves for call in move.calls]

    def _fits(self, call: RecordedRequest, pattern: Sends) -> bool:
        values = self.flow.values
        return call.request.goes_to(pattern, self.addresses.site, values) and not call.request.wrong_fields(
            pattern, values
        )

    def _request(self, call: RecordedRequest) -> str:
        return f"{call.event.method} {self.addresses.to_recognise(call.event.url, with_query=False)}"

    def _sends(self, move: RecordedAction, call: RecordedRequest) -> Sends:
        request, in_path = self._bound_request(move, call)
        fields = self._constants(call, [other for other in self._calls() if other.role in ("read", "background")])
        earlier = [other for other in self.line.moves if other.order <= move.order]
        if call.event.is_json and not any(other.target and other.target.names() for other in earlier):
            # With no record chosen, a word or switch in JSON comes from the button, not from the data.
            fields |= {n: v[0] for n, v in call.event.fields.items() if v[0] in ("true", "false") and len(v) == 1}
        fields |= self._typed_constants(earlier, call)
        if move.node is not None and move.node.get("role") == "button" and (button := move.node.get("field")):
            fields.setdefault(button, ANY)  # which of a form's buttons sent it, and that no autosave did
        for name in [name for name in self.flow.values if name not in self.flow.items.values()]:
            fields |= self._bound(name, call) or ({} if name in in_path else self._bound_by_id(name, earlier, call))
        return Sends(request=request, fields={name: fields[name] for name in call.event.fields if name in fields})

    def _bound_request(self, move: RecordedAction, call: RecordedRequest) -> tuple[str, set[str]]:
        """A record's id in the path is bound to the parameter that chose the record."""
        method, address = self._request(call).split(" ", 1)
        segments, bound = address.split("/"), set()
        for back, sent in enumerate(reversed(urlsplit(call.event.url).path.split("/")), 1):
            chooser = next((m for m in reversed(self.line.moves) if m.order <= move.order and _chose(m, sent)), None)
            if segments[-back] == "*" and chooser and chooser.target:
                bound.add(name := chooser.target.names()[0])
                segments[-back] = slot(name, "id")
        return f"{method} {'/'.join(segments)}", bound

    def _constants(self, call: RecordedRequest, others: list[RecordedRequest]) -> dict[str, str]:
        """The fields that say what a request is for, and those that tell it from others to the same address."""
        rivals = [o for o in others if signature(o)[:3] == signature(call)[:3] and signature(o) == signature(call)]
        plain = {
            name: values
            for name, values in call.event.fields.items()
            if (is_plain_word(values[0]) or values[0] in ("0", "1")) and not self.flow.whole(values[0])
        }
        telling = {name for name in plain if states_intent(name)}
        for theirs in (rival.event.fields for rival in rivals):
            # A field that the other lacks is enough: one that only differs may be the form's data.
            lacking = {name for name in plain if name not in theirs}
            telling |= lacking or {name for name in plain if theirs[name] != plain[name]}
        return {name: self.flow.literal(values[0]) for name, values in plain.items() if name in telling}

    def _typed_constants(self, earlier: list[RecordedAction], call: RecordedRequest) -> dict[str, str]:
        fields = {}
        for move in earlier:
            name = move.node.get("field", "") if move.node is not None else ""
            sent = call.event.fields.get(name, [])
            is_constant = move.target and not move.target.names() and not template.names(str(move.step.with_ or ""))
            is_as_typed = move.verb == "fill" and [squeeze(move.action.value)] == [squeeze(text) for text in sent]
            if is_constant and len(sent) == 1 and (is_as_typed or move.step.check):
                fields[name] = self.flow.literal(sent[0])
        return fields

    def _bound(self, name: str, call: RecordedRequest) -> dict[str, str]:
        flow, found = self.flow, {}
        for field, sent in call.event.fields.items():
            is_whole_list = name in flow.items and sorted(sent) == sorted(map(str, flow.values[name]))
            if is_whole_list or (name in flow.secrets and flow.values[name] in sent):
                found[field] = slot(name)
            for text in (form for value in sent for form in readings(value) if field not in found):
                if written := flow.whole(text, names=[name], dates=True):
                    found[field] = slot(name, "number") if name in flow.numbers else written
                    break
        if not found and name in flow.typed:
            texts = {field: squeeze(readings(sent[0])[-1]) for field, sent in call.event.fields.items()}
            holding = {
                field: text for field, text in texts.items() if name in template.names(flow.within(text, shortest=4))
            }
            found = {field: flow.shown(text, [name]) or "" for field, text in holding.items() if text[:1] not in "{["}
        return found if len(str(flow.values[name])) > 5 else self._likeliest(name, found)

    def _bound_by_id(self, name: str, earlier: list[RecordedAction], call: RecordedRequest) -> dict[str, str]:
        texts = [text for _, text, _ in self.flow.spellings([name])]
        chosen = {one for move in earlier for text in texts for one in move.action.chosen.get(text, [])}
        linked = {one for move in earlier if move.target and name in move.target.names() for one in move.action.ids}
        is_alone = len(call.event.fields) == 1
        found = {
            field: slot(name, "id")
            for field, sent in call.event.fields.items()
            if set(sent) <= chosen
            or (set(sent) <= linked and (is_alone or words_in(field) & (_ID_WORDS | words_in(name))))
        }
        likeliest = self._likeliest(name, found)
        return likeliest if len(likeliest) == 1 else {}

    def _likeliest(self, name: str, found: dict[str, str]) -> dict[str, str]:
        """A value such as 1 stands in other fields by chance. The field of the control that took it is the one."""
        takers = [move for move in self.line.moves if name in template.names(str(move.step.with_ or ""))]
        controls = {move.node.get("field") for move in takers if move.node is not None}
        for is_own in (controls.__contains__, lambda field: words_in(field) & words_in(name), "id".__eq__):
            if own := {field: written for field, written in found.items() if is_own(field)}:
                return own
        return found if len(found) == 1 else {}


def _chose(move: RecordedAction, record_id: str) -> bool:
    was_known = move.view is not None and record_id in urlsplit(move.view.url).path.split("/")
    return move.target is not None and bool(move.target.names()) and record_id in move.action.ids and not was_known


def _described(move: RecordedAction) -> str:
    is_command = (
        move.verb == "click" and move.node is not None and move.node.get("role") in ("button", "link", "menuitem")
    )
    name = move.target.name if is_command and move.target and move.target.kind != "css" else None
    verbs = sorted(purpose(move.writes[0]) & (COMMITTING | DESTROYING))
    if name and (words_in(name) & COMMITTING or not verbs):
        return name if template.names(name) else name.lower()
    return verbs[0] if verbs else "sends the change"
