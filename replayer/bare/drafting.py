"""Drafts a recipe from one row in the browser: it names every source that gives each part of the write."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.request import Outgoing
from wellworn.replayer.bare.kept import may_be_kept, name_of
from wellworn.replayer.bare.page_reads import BROWSERS_OWN, Found, PageReads
from wellworn.replayer.bare.parts import Place, as_json, children_of, field_name, taken_apart
from wellworn.replayer.bare.reads import Read
from wellworn.replayer.bare.recipe import Part, Recipe
from wellworn.replayer.bare.sources import Source, Supply, fields_in, text_of
from wellworn.replayer.writes.exchange import WireRequest

_BLANK = ('""', "null", "true", "false", "0", "[]", "{}")  # what a form holds in a field that nobody touched
Offer = Callable[[Found, Place, Any], list[Source]]


@dataclass
class Draft:
    write: WireRequest
    page: PageReads
    supply: Supply
    asked: list[WireRequest]  # all that the page asked for before the write
    _used: list[Found] = field(default_factory=list)

    def __post_init__(self) -> None:
        [self._step] = self.page.workflow.writes
        [self._sends] = self._step.sends
        self.supply.records |= {found.read.name: found.record for found in self.page.found}
        # The page fills its form from the last reply with the record. An earlier list may shorten its texts.
        latest = {found.key: found for found in self.page.found if found.key}
        records = [key for key, is_option in self.page.keys.items() if not is_option]
        self._has_every_record = all(key in latest for key in records)
        for found in self.page.found:
            if found.read.is_call or any(found is latest.get(key) for key in records):
                self._use(found)

    def recipe(self, run: str) -> Recipe:
        """A part that nothing explains has no sources."""
        envelope, tree = taken_apart(self.write)
        sent = dict(self._parts_in(tree, ()))
        for place, value in sent.items():
            self._find_a_read_for(place, value)
        parts = [self._part(place, value) for place, value in sent.items()]
        reads: dict[str, Read] = {found.read.name: found.read for found in self.page.found if self._is_used(found)}
        return Recipe(born=run, envelope=envelope, parts=parts, reads=list(reads.values()))

    def _is_used(self, found: Found) -> bool:
        return any(one.read == found.read for one in self._used)

    def _use(self, found: Found) -> None:
        if not self._is_used(found):
            self._used.append(found)
            for source in found.read.ids.values():
                self._use(next(one for one in self.page.found if one.read.name == source.name))

    def _parts_in(self, tree: Any, place: Place) -> Iterator[tuple[Place, Any]]:
        if not children_of(tree) or (len(place) > 1 and self._is_sent_whole(place, tree)):
            yield place, tree
        else:
            for key, child in children_of(tree):
                yield from self._parts_in(child, (*place, key))

    def _is_sent_whole(self, place: Place, value: Any) -> bool:
        """A list or mapping that goes back as the record has it may have another size in the next record."""
        name = field_name(place)
        if any(template.names(text) for own, text in self._sends.wanted() if f"{own}.".startswith(f"{name}.")):
            return any(self._lists(value))
        return any(self._namesakes(found, place, value) for found in self.page.found)

    def _find_a_read_for(self, place: Place, value: Any) -> None:
        """Adds the last read that gives a part, unless the reads so far give it."""
        if any(self._namesakes(found, place, value) for found in self._used) or self._own_sources(place, value):
            return
        if as_json(value) not in _BLANK and any(self._in_record(found, place, value) for found in self._used):
            return
        if givers := [found for found in self.page.found if self._gives(found, place, value)]:
            self._use(([found for found in givers if found.key] or givers)[-1])

    def _gives(self, found: Found, place: Place, value: Any) -> bool:
        """A short or blank value is in many replies by chance."""
        if as_json(value) in _BLANK:
            return bool(found.read.ids and self._namesakes(found, place, value))
        is_telling = found.key or template.is_distinctive(text_of(value))
        return bool((self._in_record if is_telling else self._namesakes)(found, place, value))

    def _part(self, place: Place, value: Any) -> Part:
        own, wanted = self._own_sources(place, value), self._id_of(place)
        stored = self._from_last_reads(self._namesakes, place, value)
        if not (own or stored):
            stored = self._from_last_reads(self._in_record, place, value)
            own = [_constant(value)] if as_json(value) in _BLANK and self._has_every_record and not wanted else []
        sources = [*own, *stored] or self._of_the_session(place, value)
        if not sources and wanted and self.page.keys.get(frozenset([wanted])):
            code = Source(kind="code", name=wanted)
            return Part(place=place, sources=[code], codes={self.supply.label_of(code): as_json(value)}, id_of=wanted)
        return Part(place=place, sources=sources, id_of=wanted)

    def _from_last_reads(self, offer: Offer, place: Place, value: Any) -> list[Source]:
        """Of several reads of one record, the last that has the value counts."""
        offers = ((found, offer(found, place, value)) for found in self.page.found if self._is_used(found))
        by_record = {found.key or found.read.name: sources for found, sources in offers if sources}
        return [source for sources in by_record.values() for source in sources]

    def _own_sources(self, place: Place, value: Any) -> list[Source]:
        """The workflow's constants, values and ids. Any other text that seems constant may be today's date."""
        written, text = self._written(place), text_of(value)
        if (wanted := self._id_of(place)) in self._step.ids:
            return self.supply.fitting(Source(kind="id", name=wanted or ""), value)
        if template.escape(text) in written or self._is_of_the_protocol(place, value):
            return [_constant(value)]
        texts = [one for one in written if template.names(one) and not template.has_wildcard(one)]
        if not texts and as_json(value) not in _BLANK:
            texts = [template.slot(name) for name in self.page.workflow.parameters]
        sources = (Source(kind="value", name=one) for one in texts)
        return [*(one for source in sources for one in self.supply.fitting(source, value)), *self._lists(value)]

    def _lists(self, value: Any) -> list[Source]:
        names = [name for name, given in self.supply.values.items() if isinstance(given, list) and given]
        return [Source(kind="list", name=name) for name in names if self.supply.values[name] == value]

    def _is_of_the_protocol(self, place: Place, value: Any) -> bool:
        if place[0] == "header":
            return bool(BROWSERS_OWN.fullmatch(field_name(place))) or value == "XMLHttpRequest"
        if place in (("body", "query"), ("body", "operationName")):
            write = self.write
            return bool(Outgoing(write.method, write.url, read_fields(write.url, write.headers, write.body)).operations)
        return len(place) == 1 and not value

    def _written(self, place: Place) -> list[str]:
        """What `sends` says of the part."""
        address = urlsplit(self._sends.request.partition(" ")[2].replace(template.NUMBER, template.ANY))
        if place[0] == "address":
            return [unquote(one) for one in address.path.split("/")[int(place[1]) :][:1]]
        if place[0] == "header":
            return []
        name = field_name(place)
        return self._sends.texts(name) + [text for own, text in parse_qsl(address.query) if own == name]

    def _id_of(self, place: Place) -> str | None:
        """The parameter, where `sends` has its id as the whole part."""
        written = self._written(place)
        return next((name for name in self.page.workflow.parameters if written == [template.slot(name, "id")]), None)

    def _namesakes(self, found: Found, place: Place, value: Any) -> list[Source]:
        """The fields of the record that have the part's name and its value."""
        name = _bare(field_name(place).rpartition(".")[2])
        sources = self._in_record(found, place, value)
        return [one for one in sources if name in map(_bare, one.field[-2:]) or (not one.field and value in ([], {}))]

    def _in_record(self, found: Found, place: Place, value: Any) -> list[Source]:
        wanted = self._id_of(place)
        if found.read.is_call or (wanted and wanted not in found.key):
            return []
        texts = {text_of(value), text_of(value).strip('"')}
        fields = [keys for keys, held in fields_in(found.record) if text_of(held) in texts or value == held]
        for keys, held in fields_in(found.record) if isinstance(value, list) else ():
            if isinstance(held, list) and held and isinstance(held[0], dict):
                fields += [(*keys, key) for key in held[0]]
        sources = (Source(kind="record", name=found.read.name, field=keys) for keys in fields)
        return [one for source in sources for one in self.supply.fitting(source, value)]

    def _of_the_session(self, place: Place, value: Any) -> list[Source]:
        """A cookie, a credential, or something that the page's reads carry too."""
        if not isinstance(value, str):
            return []
        if place[0] == "address":
            start = urlsplit(self.write.url).path.split("/")[: int(place[1]) + 1]
            is_shared = any(urlsplit(one.url).path.split("/")[: len(start)] == start for one in self.asked)
            return [_constant(value)] if is_shared and not self._id_of(place) else []
        cookies = (Source(kind="cookie", name=name) for name in self.supply.cookies)
        if len(value) > 1 and (found := [one for source in cookies for one in self.supply.fitting(source, value)]):
            return found
        if may_be_kept(place, value, self.asked):
            return [Source(kind="kept", name=name_of(self.write.url, place))]
        return []


def _constant(value: Any) -> Source:
    return Source(kind="constant", name=as_json(value))


def _bare(name: str) -> str:
    return re.sub("[_-]", "", name).lower()
