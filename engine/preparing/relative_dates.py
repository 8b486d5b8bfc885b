"""Relative dates such as `today` or `-7d`. They apply only to date parameters, so other texts stay as they are."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.value_formats import reading_of
from wellworn.engine.preparing.spellings import spelled_date

_WORDS = {"yesterday": -1, "today": 0, "tomorrow": 1}


def offsets_in(workflow: Workflow, params: Mapping[str, object]) -> dict[str, int]:
    """Returns the days from today, for each parameter whose value or default is a relative date."""
    offsets = {}
    for name, parameter in workflow.parameters.items():
        given = params.get(name, parameter.default)
        word = given.strip().lower() if isinstance(given, str) else ""
        if (word in _WORDS or re.fullmatch(r"[+-][0-9]{1,5}d", word)) and reading_of(workflow, name)[0]:
            offsets[name] = _WORDS[word] if word in _WORDS else int(word[:-1])
    return offsets


def dates_at(moment: datetime, offsets: Mapping[str, int], workflow: Workflow, zone: str | None) -> dict[str, str]:
    """Returns the dates for these offsets. It uses the browser's time zone, as the site's pages do."""
    zone = zone or (workflow.browser.timezone if workflow.browser else None)
    today = moment.astimezone(ZoneInfo(zone) if zone else None).date()
    return {
        name: spelled_date(name, today + timedelta(days), reading_of(workflow, name)[0])
        for name, days in offsets.items()
    }
