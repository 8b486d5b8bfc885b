"""Whether two things are the same write: a request and a workflow's pattern, two requests, or two steps."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields
from wellworn.core.workflow.field_rules import WholeRequest, holds, is_among, under_their_patterns, wrong_fields
from wellworn.core.workflow.model import Sends, Step
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import slot_names

_ONE_TIME_FIELD = re.compile(r"(?i)csrf|xsrf|token|nonce|timestamp|unlock|^_$")


@dataclass(frozen=True)
class Likeness:
    """How closely a request matches a pattern. A value that has not been read yet matches nothing."""

    request: Outgoing
    pattern: Sends
    site: str
    values: Values
    whole: WholeRequest | None = None

    @property
    def goes_there(self) -> bool:
        try:
            return self.request.goes_to(self.pattern, self.site, self.values)
        except BadInput:
            return False

    @property
    def is_exact(self) -> bool:
        try:
            return self.goes_there and not self.wrong_fields
        except BadInput:
            return False

    @property
    def wrong_fields(self) -> list[str]:
        return wrong_fields(self.request.fields, self.pattern, self.values, self.whole)

    @property
    def is_harmless_kind(self) -> bool:
        """Whether the request matches a pattern from `reads` or `background`."""
        try:
            return self.goes_there and is_among(self.request.fields, self.pattern, self.values)
        except BadInput:
            return False

    @property
    def is_but_for_values(self) -> bool:
        """Whether the request is that write if values are ignored. It may be early, repeated, or have wrong values."""
        return self.goes_there and all(self._has_field(name, text) for name, text in self.pattern.wanted())

    @property
    def is_but_for_address(self) -> bool:
        """Whether the request carries every value that the pattern names, in any field or part of its path."""
        wanted = [text for _, text in self.pattern.wanted() if template.names(text)]
        wanted += [template.slot(slot.name, slot.conversion) for slot in template.slots(self.pattern.request)]
        path = [[unquote(part)] for part in urlsplit(self.request.url).path.split("/")]
        places = [*self.request.fields.values(), *path]
        try:
            return all(any(holds(sent, text, self.values) for sent in places) for text in wanted)
        except BadInput:
            return False

    @property
    def is_as_far_as_known(self) -> bool:
        """Whether it matches another run's write. Values that only that run knew, such as ids, match anything."""
        loose = Sends(request=self._loose(self.pattern.request))
        for name in self.pattern.fields.keys() & self.request.fields.keys():
            loose.fields[name] = list(map(self._loose, self.pattern.texts(name)))
        names_a_value = bool(slot_names(loose))
        if self.values and not names_a_value:
            return False
        return Likeness(self.request, loose, self.site, self.values).is_exact

    def _has_field(self, name: str, wanted: str) -> bool:
        fields = under_their_patterns(self.request.fields, self.pattern)
        if template.names(wanted):
            return name in fields or template.choice_in(wanted) is not None
        return holds(fields.get(name, []), wanted, {})

    def _loose(self, text: str) -> str:
        parts = []
        for part in template.parse(text):
            if isinstance(part, str):
                parts.append(template.escape(part))
            elif part.name in self.values and part.conversion != "id":
                parts.append(template.slot(part.name, part.conversion))
            else:
                parts.append(template.ANY)
        return "".join(parts)


def is_repeat(one: Outgoing, other: Outgoing) -> bool:
    return str(one) == str(other) and lasting_fields(one) == lasting_fields(other)


def lasting_fields(request: Outgoing) -> Fields:
    """The fields, without those that change on every request, such as tokens."""
    return {name: texts for name, texts in request.fields.items() if not _ONE_TIME_FIELD.search(name)}


def is_same_step(old: Step, new: Step) -> bool:
    """Whether two versions of a workflow make the same write in these steps."""
    if not (old.sends and new.sends):
        return str(old) == str(new) or old.irreversible == new.irreversible
    return any(is_same_route(was, now) for was in old.sends for now in new.sends)


def is_same_route(old: Sends, new: Sends) -> bool:
    was, now = (sends.request.partition("?")[0].split("/") for sends in (old, new))
    if len(was) != len(now):
        return False
    return all(one == other or "*" in (one, other) or "${" in one + other for one, other in zip(was, now, strict=True))
