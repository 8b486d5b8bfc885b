"""Words a proof in the site's data for another request: one that the list's page has made itself."""

from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Response

from wellworn.agent.tools import Refusal
from wellworn.core.records.replies import mappings_in, records_at, texts_at
from wellworn.core.site_data import data_in
from wellworn.core.workflow.model import Backend, Check
from wellworn.core.workflow.origins import origins_of
from wellworn.core.workflow.request import origin
from wellworn.engine.running.fallback.shown_list import ShownList


async def on_other_data(shown: ShownList, replies: list[Response]) -> list[Check]:
    """The old check on each reply whose records have its fields. An empty list will do only if it is the only one."""
    old = shown.proof.backend
    if not isinstance(old, Backend):
        return []
    shown.refuse_unless_stored(None)
    fitting: dict[str, Check] = {}
    empty: dict[str, Check] = {}
    for reply in reversed(replies):
        if origin(reply.url) not in origins_of(shown.workflow) or shown.names_unfinished_records(reply.url):
            continue
        with suppress(PlaywrightError, ValueError, Refusal):  # it is no data, or no list to rely on
            data, address = data_in(await reply.body()), shown.address(reply.url)
            shown.refuse_unless_as_general(old.address, address)
            if path := _path_of_records(data, old):
                fitting[address] = _moved(old, address, path)
            elif old.in_ and not records_at(data, old.in_)[0]:
                empty[address] = _moved(old, address, old.in_)
    return list(fitting.values() or (empty.values() if len(empty) == 1 else []))


def _path_of_records(data: Any, old: Backend) -> str | None:
    names = [*old.fields, *old.has]
    paths = [path for path, record in mappings_in(data) if all(texts_at(record, name) for name in names)]
    return old.in_ if old.in_ in paths else next((path for path in paths if path.endswith("[*]")), None)


def _moved(old: Backend, address: str, path: str) -> Check:
    return Check(backend=old.model_copy(update={"get": address, "post": None, "body": None, "query": {}, "in_": path}))
