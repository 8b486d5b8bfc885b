"""Reads the moment that `--since` names."""

import re
from datetime import UTC, datetime, time, timedelta

from wellworn.core.errors import BadInput

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_BACK = {"today": 0, "yesterday": 1}
_FORMS = (
    "Give a date (2025-03-31), a time (14:30, or '2025-03-31 14:30'), today, yesterday, or a span (30m, 12h, 3d, 2w)."
)


def moment_of(text: str, now: datetime) -> str:
    """The moment as the history stores it. A time with no zone is this machine's."""
    try:
        moment = _read(text.strip(), now.astimezone().replace(tzinfo=None)).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise BadInput(f"--since cannot read {text[:80]!r}. {_FORMS}") from None
    if moment > now:
        raise BadInput(f"--since {text} is in the future, so no run could fit. {_FORMS}")
    return moment.isoformat(timespec="seconds")


def _read(text: str, local_now: datetime) -> datetime:
    if span := re.fullmatch(r"-?([0-9]+) ?([mhdw])", text):
        return local_now.astimezone() - timedelta(**{_UNITS[span[2]]: int(span[1])})
    if text.lower() in _DAYS_BACK:
        return datetime.combine(local_now.date() - timedelta(_DAYS_BACK[text.lower()]), time())
    if clock := re.fullmatch(r"([0-9]{1,2}):([0-9]{2})", text):
        today = datetime.combine(local_now.date(), time(int(clock[1]), int(clock[2])))
        return today if today <= local_now else today - timedelta(1)  # the last time that the clock showed this
    return datetime.fromisoformat(text)
