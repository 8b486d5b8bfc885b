"""Whether a parameter is a date or a number, and in which format the workflow wants a date."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from wellworn.core.workflow import template
from wellworn.core.workflow.formats import ISO_DATE
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.walk import templates

_DAYS = [
    *(mark.join(order) for mark in "-/." for order in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *(
        form.replace("%b", month)
        for month in ("%b", "%B")
        for form in ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y")
    ),
]
_AS_ONES = str.maketrans("0123456789", "1" * 10)


def reading_of(workflow: Workflow, name: str) -> tuple[list[str], bool]:
    """A parameter's date formats, and whether it is a number: by a conversion in the workflow, or by its example."""
    parameter = workflow.parameters[name]
    slots = [slot for _, text in templates(workflow) for slot in template.slots(text) if slot.name == name]
    conversions = dict(slot.conversion.partition(" ")[::2] for slot in slots)
    example = parameter.example if isinstance(parameter.example, str) and not parameter.enum else ""
    dates = list(date_readings(example))
    if "date" in conversions:
        dates = [conversions["date"].rpartition(" to ")[0] or ISO_DATE]
    return dates, "number" in conversions or bool(re.fullmatch(r"-?\d+\.\d+", example))


def date_readings(text: str, spellings: tuple[str, ...] | None = None) -> dict[str, datetime]:
    found = {}
    for spelling in spellings or _spellings_like(text.translate(_AS_ONES)):
        with suppress(ValueError, re.error):
            found[spelling] = datetime.strptime(text, spelling)
    return found


@lru_cache(maxsize=1024)
def _spellings_like(shape: str) -> tuple[str, ...]:
    """The formats that fit a date whose digits are all ones. Cached, as strptime keeps only five formats compiled."""
    return tuple(date_readings(shape, tuple(_DAYS)))
