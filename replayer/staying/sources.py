"""What vouches for the parts of a write that the guard does not compare with the row's values.

On a page that was just loaded, such a part is as the site has it. On an old page it may be a leftover or a stale copy.
"""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote, urlsplit

from wellworn.core.records.replies import texts_at
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import DEEPEST_JSON, flatten, parsed
from wellworn.core.workflow.check_kinds import count_of
from wellworn.core.workflow.coverage import record_keys
from wellworn.core.workflow.field_rules import is_empty, own_values, under_their_patterns
from wellworn.core.workflow.left_out import due_request, is_a_choice
from wellworn.core.workflow.model import Backend, Sends, Workflow
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.same_write import lasting_fields
from wellworn.core.workflow.template import RunValues
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan

Sources = dict[str, frozenset[str]]  # for each part, all that would give its text
_UNCHANGING = "always "
_ID = re.compile(r"(?i)_?(id|pk|uuid|key|slug)")
_ID_AT_THE_END = re.compile(_ID.pattern + r"\]?$")
_OFF = ("false", "0")


@dataclass(frozen=True)
class Task:
    """What a workflow says of its one write."""

    sends: Sends
    keys: set[str]  # the parameters that choose a record
    looked_up: set[str]  # those whose ids the run asks the site for
    sets: set[str]  # the fields that the proof expects to have changed
    only_adds: bool

    @classmethod
    def of(cls, workflow: Workflow, left_out: set[str]) -> "Task":
        [write] = WritePlan(workflow)
        picking = [str(step.target) for step in workflow.steps if step.target and not is_a_choice(step.target)]
        keys = record_keys(workflow) | names_in(picking)
        sends = due_request(write.step.sends[0], left_out)
        sets = {name for check in write.proof if isinstance(check.backend, Backend) for name in check.backend.has}
        proves_a_new_record = any(check.created or count_of(check) == "one_more" for check in write.proof)
        return cls(sends, keys, set(write.step.ids), sets, sends.method == "POST" and proves_a_new_record and not keys)


@dataclass(frozen=True)
class Evidence:
    """What one row knows without believing its page."""

    task: Task
    values: RunValues
    record: Any = None  # the one that is edited, as the site's data has it now
    read_headers: Mapping[str, str] = field(default_factory=dict)  # of the page's latest reads

    def about(self, write: Outgoing, body: bytes, headers: Mapping[str, str]) -> tuple[Sources, set[str]]:
        """The sources of the write's parts, and what it leaves unsent."""
        write = with_empty_lists(write, body)
        return self.sources_of(write, headers) | dict(self._of_lists(write, body)), self.unsent_in(write)

    def sources_of(self, write: Outgoing, headers: Mapping[str, str]) -> Sources:
        """`headers` are those that the page's script has set."""
        sources = dict(self._of_address(write)) | dict(self._of_fields(write))
        for name, text in headers.items():
            source = "the page's reads" if self.read_headers.get(name) == text else _UNCHANGING + text
            sources[f"the header {name}"] = frozenset([source])
        return sources

    def unsent_in(self, write: Outgoing) -> set[str]:
        """The record's filled fields that the write lacks. A site may take that for an order to erase them.

        A page that leaves out a cleared checkbox may send a ticked one, so the first does not excuse the second.
        """
        unsent = [(name, text) for name, text in flatten(self.record) if not (is_empty(text) or name in write.fields)]
        lists = {path for path in self._filled_lists if not any(_is_within(name, path) for name in write.fields)}
        switched_on = {name for name, text in unsent if text not in _OFF}
        return lists | switched_on | {f"{name}, even if off" for name, _ in unsent}

    def _of_lists(self, write: Outgoing, body: bytes) -> Iterator[tuple[str, frozenset[str]]]:
        """Flat fields do not show which line of a list holds a text, nor a line that holds none."""
        texts = [("", body.decode(errors="replace"))] + [
            (name, one) for name in write.fields for one in write.fields[name]
        ]
        sent = {path: layout for name, text in texts for path, layout in _layouts(parsed(text), name)}
        stored = dict(_layouts(self.record, ""))
        for path, layout in sent.items():
            if path in self.task.sends.fields:
                continue
            if self.task.only_adds:
                yield f"the lines of {path}", frozenset([repr(layout)])
            else:
                is_stored = any(stored.get(name, []) == layout for name in self._names_in_record(path))
                yield f"the lines of {path}", frozenset(["the record's"] if is_stored else [])

    def _names_in_record(self, name: str) -> list[str]:
        """The name as it is, or else without a wrapper."""
        if not isinstance(self.record, dict) or name.partition(".")[0] in self.record:
            return [name]
        wrappers = {own.rpartition(".")[0] for own in self.task.sends.fields}
        return [name.removeprefix(f"{wrapper}.") for wrapper in wrappers] or [name]

    def _is_in_a_filled_list(self, name: str) -> bool:
        """The row may add to such a list, and an old page would drop the items that it has not seen."""
        names = self._names_in_record(name.removesuffix("[]"))
        return any(_is_within(one, path) for one in names for path in self._filled_lists)

    @property
    def _filled_lists(self) -> list[str]:
        return [path for path, layout in _layouts(self.record, "") if layout]

    def _of_address(self, write: Outgoing) -> Iterator[tuple[str, frozenset[str]]]:
        written = template.parse(self.task.sends.request.partition(" ")[2])
        known = set("".join(map(self._as_known, written)).partition("?")[0].split("/"))
        for place, part in enumerate(urlsplit(write.url).path.split("/")):
            if part and not known & {part, unquote(part)}:
                yield f"part {place} of the address", self._fields_with([unquote(part)], self._names)

    def _as_known(self, piece: str | template.Slot) -> str:
        if isinstance(piece, str):
            return piece
        if piece.conversion == "id":
            return self.values.ids[piece.name][0] if self._is_given(piece) and piece.name in self.values.ids else "*"
        return template.convert(piece, self.values) if self._is_given(piece) else "*"

    def _of_fields(self, write: Outgoing) -> Iterator[tuple[str, frozenset[str]]]:
        tokens = write.fields.keys() - lasting_fields(write).keys()
        for name, sent in under_their_patterns(write.fields, self.task.sends).items():
            texts = own_values(sent)
            spare = len(texts) - len({*_said(texts)} - {""})
            if len(texts) > 1 and spare:  # as from a line that was left over
                yield f"the repeats of {name}", frozenset([str(spare)])
            if name in self.task.sends.fields and self._is_the_rows_own(name, texts):
                continue
            if name in tokens and not texts_at(self.record, name):
                yield name, frozenset([_UNCHANGING + repr(texts)])
            elif self.task.only_adds and not _said(texts):
                yield name, frozenset(["empty"])
            elif texts:  # else it is JSON, whose parts are fields too
                yield name, self._in_record(name, texts)

    def _is_the_rows_own(self, name: str, sent: list[str]) -> bool:
        """In an edit, a constant may be what the record happened to hold in the recording."""
        task, wanted = self.task, self.task.sends.texts(name)
        if name in task.sends.free or any(map(template.has_wildcard, wanted)) or self._is_in_a_filled_list(name):
            return False
        if not any(map(template.slots, wanted)):
            return task.only_adds or name in task.sets
        if not (task.only_adds or all(map(template.slots, wanted))):
            return False
        # An option's code, such as shipped, belongs to the application. One with a digit is likely a record's id.
        is_a_code = not any(sign.isdigit() for text in sent for sign in text)
        return all(self._is_given(slot, takes_codes=is_a_code) for text in wanted for slot in template.slots(text))

    def _is_given(self, slot: template.Slot, *, takes_codes: bool = False) -> bool:
        """Whether the slot needs nothing from the page."""
        if slot.conversion != "id":
            return slot.name in self.values
        return slot.name in self.task.looked_up or (takes_codes and slot.name not in self.task.keys)

    def _in_record(self, name: str, sent: list[str]) -> frozenset[str]:
        if not _has_field(self.record, name):
            return self._fields_with(sent, self._other_names(name)) if _said(sent) else frozenset()
        return frozenset([f"the record's {name}"] if _said(texts_at(self.record, name)) == _said(sent) else [])

    def _other_names(self, name: str) -> list[str]:
        """A request may wrap the record, or call its id otherwise. Any other field is equal only by chance."""
        wrappers = {own.rpartition(".")[0] for own in self.task.sends.fields}
        ids = [one for one in self._names if _ID.fullmatch(one) and _ID_AT_THE_END.search(name)]
        return ids + [one for one in self._names if name.removesuffix(f".{one}") in wrappers]

    @property
    def _names(self) -> list[str]:
        return list(self.record) if isinstance(self.record, dict) else []

    def _fields_with(self, sent: list[str], names: list[str]) -> frozenset[str]:
        return frozenset(f"the record's {name}" for name in names if _said(texts_at(self.record, name)) == _said(sent))


@dataclass
class Learnt:
    """The sources that have held in each row on a fresh page. Some may have held by chance, so a row needs them all."""

    sources: Sources | None = None
    rows: int = 0
    unsent: Set[str] = frozenset()  # the filled fields of a record that a fresh page has not sent

    def learn(self, sources: Sources, unsent: Set[str] = frozenset()) -> None:
        known = self.sources or {}
        common = {part: known[part] & sources[part] for part in sources} if known.keys() == sources.keys() else None
        if common is not None and all(common.values()):
            self.sources, self.rows, self.unsent = common, self.rows + 1, self.unsent | unsent
        else:
            self.sources, self.rows, self.unsent = sources, 1, unsent

    @property
    def is_complete(self) -> bool:
        """Only a second load shows that a token is not for one write only."""
        if self.sources is None or not all(self.sources.values()):
            return False
        return self.rows > 1 or not any(one.startswith(_UNCHANGING) for part in self.sources.values() for one in part)

    def unexplained(self, sources: Sources, unsent: Set[str] = frozenset()) -> list[str]:
        known = self.sources or {}
        parts = [part for part in known | sources if part not in known or not known[part] <= sources.get(part, set())]
        return parts + sorted(unsent - self.unsent)


def with_empty_lists(write: Outgoing, body: bytes) -> Outgoing:
    """An empty list is no field of a request, but it erases a full one."""
    empty = {name: [""] for name in _empty_lists(parsed(body.decode(errors="replace")), [])}
    return replace(write, fields=empty | write.fields)


def _empty_lists(data: Any, path: list[str]) -> Iterator[str]:
    if data in ([], {}) and path:
        yield ".".join(path)
    elif isinstance(data, dict) and len(path) < DEEPEST_JSON:
        for key, child in data.items():
            yield from _empty_lists(child, [*path, key])
    elif isinstance(data, list):
        for child in data:
            yield from _empty_lists(child, path)


def _is_within(name: str, path: str) -> bool:
    return f"{name}.".startswith(f"{path}.")


def _layouts(data: Any, path: str) -> Iterator[tuple[str, list[Any]]]:
    """Each outermost list, with its lines and their fields but without their texts."""
    if isinstance(data, list):
        yield path, [_layout(item, 0) for item in data]
    elif isinstance(data, dict) and path.count(".") < DEEPEST_JSON:
        for key, child in data.items():
            yield from _layouts(child, f"{path}.{key}" if path else key)


def _layout(data: Any, depth: int) -> Any:
    if isinstance(data, list) and depth < DEEPEST_JSON:
        return [_layout(item, depth + 1) for item in data]
    if isinstance(data, dict) and depth < DEEPEST_JSON:
        return {key: _layout(child, depth + 1) for key, child in data.items()}
    return None


def _has_field(record: Any, name: str) -> bool:
    return isinstance(record, dict) and (name in record or bool(texts_at(record, name)))


def _said(texts: list[str]) -> list[str]:
    """In their order, since that tells which line of a record each one belongs to."""
    said = ["" if is_empty(text) else text.replace("\r\n", "\n") for text in texts]
    return said if any(said) else []
