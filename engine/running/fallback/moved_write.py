"""A write that the site now takes at another address, and that is otherwise as it was."""

from urllib.parse import urlsplit

from wellworn.core.workflow import template
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.request import Outgoing


def at_address_of(request: Outgoing, sends: Sends) -> Sends:
    """`sends` with the request's path. A part that varied, such as a record's id, keeps its place from the end."""
    path, mark, query = sends.request.partition(" ")[2].partition("?")
    parts = [template.escape(part) for part in urlsplit(request.url).path.split("/")]
    for back, part in enumerate(reversed(path.split("/")), 1):
        if ("*" in part or template.names(part)) and back < len(parts):
            parts[-back] = part
    return sends.model_copy(update={"request": f"{sends.method} {'/'.join(parts)}{mark}{query}"})
