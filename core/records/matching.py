"""Finds the records that have certain fields."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from wellworn.core.records.replies import DEEPEST_DATA, texts_at
from wellworn.core.site_data import Number, unnested
from wellworn.core.workflow import template
from wellworn.core.workflow.field_rules import holds
from wellworn.core.workflow.template import Values

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?", re.ASCII)


def has_fields(record: Any, wanted: Mapping[str, str], values: Values) -> bool:
    """Whether the record has each field, with a value that matches its template."""
    for field, written in wanted.items():
        texts = texts_at(record, field)
        if not texts or not (_matches(texts, written, values) or _is_the_same_in_json(texts, written, values)):
            return False
    return True


def _matches(texts: list[str], written: str, values: Values) -> bool:
    """Markup around a value counts as that value only where the template says so."""
    slots = template.slots(written)
    if any(slot.conversion or isinstance(values.get(slot.name), list) for slot in slots):
        return holds(texts, written, values)
    return any(template.matches(written, values, text) for text in texts)


def _is_the_same_in_json(texts: list[str], written: str, values: Values) -> bool:
    """JSON has null for no text, and writes 12.50 as 12.5."""
    if texts == ["null"]:
        return holds([""], written, values)
    if (
        len(texts) > 1
        or not isinstance(texts[0], Number)
        or not _NUMBER.fullmatch(texts[0])
        or template.needs_an_id(written)
    ):
        return False
    wanted = template.render(written, values).strip()
    return bool(_NUMBER.fullmatch(wanted)) and Decimal(wanted) == Decimal(texts[0])


def at_any_depth(data: Any, wanted: Mapping[str, str], values: Values, depth: int = 0) -> Iterator[Any]:
    """The mappings that have these fields. Those inside one that has them are not looked at."""
    data = unnested(data)
    if isinstance(data, dict) and has_fields(data, wanted, values):
        yield data
    elif isinstance(data, dict | list) and depth < DEEPEST_DATA:
        for child in data.values() if isinstance(data, dict) else data:
            yield from at_any_depth(child, wanted, values, depth + 1)
