"""`{date}` and `{time}` in the name of an output file, so that each day's run has a file of its own."""

import re
from datetime import datetime
from pathlib import Path

from wellworn.core.errors import BadInput

SITES_NAME = "{name}"  # of a download
_FORMATS = {"{date}": "%Y-%m-%d", "{time}": "%H%M%S"}
# Other braces are part of the name, as in a folder that is named after a GUID.
_MEANT_AS_A_SLOT = re.compile(r"\{\s*(date|time|today|day|now|%)[^{}]*\}", re.IGNORECASE)


def dated(path: Path) -> Path:
    """Uses this machine's clock and time zone."""
    now = datetime.now().astimezone()

    def filled(slot: re.Match[str]) -> str:
        if slot[0] not in _FORMATS:
            raise BadInput(f"{path} has {slot[0]}. Write {{date}} for 2025-03-31, or {{time}} for 143000.")
        return now.strftime(_FORMATS[slot[0]])

    return Path(_MEANT_AS_A_SLOT.sub(filled, str(path)))


def download_path(place: Path, name: Path) -> Path:
    """`place` is a folder, unless its last part has `{name}`. The file keeps the ending that the site gave it."""
    place = dated(place)
    if SITES_NAME not in place.name:
        return place / name
    own = place.name.replace(SITES_NAME, name.stem)
    return place.with_name(own.removesuffix(name.suffix) + name.suffix)
