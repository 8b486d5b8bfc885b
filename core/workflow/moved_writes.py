"""A redesign may move a form. A write that follows it is no weaker, if it still names the same deed and record."""

from wellworn.core.workflow import template
from wellworn.core.workflow.model import Sends, Workflow


def as_if_at_old_addresses(old: Workflow, new: Workflow) -> Workflow:
    """`new`, with the old address wherever a write has only moved. Its fields are left to be compared."""
    unmoved = new.model_copy(deep=True)
    for before, write in zip(old.writes, unmoved.writes, strict=False):
        for was, now in zip(before.sends, write.sends, strict=False):
            if (meaning := _meaning(was)) and meaning == _meaning(now):
                now.request = was.request
    return unmoved


def _meaning(sends: Sends) -> tuple[str, list[str], list[str], str] | None:
    """What a move must keep: the method, the path's end, the parts that vary, and the query.

    The end is the last fixed part and all that follows it, as in `approve/${order|id}`. None for another site.
    """
    method, _, address = sends.request.partition(" ")
    path, _, query = address.partition("?")
    parts = [part for part in path.split("/") if part]
    varying = [part for part in parts if "*" in part or template.names(part)]
    fixed = [at for at, part in enumerate(parts) if part not in varying]
    if not fixed or not path.startswith("/") or path.startswith("//"):
        return None
    return method, parts[fixed[-1] :], varying, query
