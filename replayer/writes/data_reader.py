"""Asks for the site's own data as its page does, to count records and to find their ids."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any

from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import BadInput
from wellworn.core.masking import without_address_tokens
from wellworn.core.records.matching import at_any_depth, has_fields
from wellworn.core.records.paging import CutOff, next_request
from wellworn.core.records.replies import records_at, reports_an_error, texts_at
from wellworn.core.run_errors import RunStopped, SignedOut, first_line
from wellworn.core.site_data import data_in
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.data_request import body_of, url_of
from wellworn.core.workflow.left_out import is_blank
from wellworn.core.workflow.model import Backend, DataRequest, Lookup, Step
from wellworn.core.workflow.request import Outgoing
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.problems import spelled_fields
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireReply, WireRequest
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.side_tab import SideTab

MOST_PAGES = 500
_LACKS_A_CREDENTIAL = (401, 403, 419)
_HAS_MOVED = (404, 405, 410)


@dataclass
class DataReader:
    main: Finder
    guard: Guard
    side: SideTab
    pages_asked: int = 0
    as_a_guest: bool = False  # to ask what the site tells somebody who is not signed in

    async def records(self, backend: Backend, page: str) -> list[Any]:
        """All that have the counted fields. Raises RunStopped unless the list was read as far as the check needs.

        `page` is loaded if the page's credentials are missing or have expired.
        """
        found = []
        async with aclosing(self._pages(backend, backend.fields, page)) as pages:
            async for records in pages:
                found += records
                if backend.pages == "first":
                    break
        return found

    async def is_honest_with_guests(self, backend: Backend) -> bool:
        """Whether a guest is refused, or is shown the counted records. Raises RunStopped if it gets no data."""
        as_a_guest = replace(self, as_a_guest=True)
        reply = await as_a_guest._send(self.request_for(backend), {})
        return reply.status in _LACKS_A_CREDENTIAL or bool(await as_a_guest.records(backend, ""))

    async def look_up_ids(self, write: Step, page: str) -> None:
        for name, lookup in write.ids.items():
            if not is_blank(self.main.values.get(name, "")):
                self.main.values.set_id(name, await self.id_from(lookup, page))

    async def id_from(self, lookup: Lookup, page: str) -> str:
        """From the first page that has the record. The guard blocks the write if the page meant a later namesake."""
        ids: set[str] = set()
        async with aclosing(self._pages(lookup, lookup.where, page)) as pages:
            async for records in pages:
                if ids := {text for record in records for text in texts_at(record, lookup.take)}:
                    break
        if len(ids) == 1:
            return ids.pop()
        record = self.spelled(lookup.where)
        stop = RunStopped("no_match", f"The site's data has {len(ids)} records with {record}, not one.")
        stop.matches = "several" if ids else "none"
        raise stop

    def spelled(self, fields: dict[str, str]) -> str:
        return spelled_fields(fields, self.main.values)

    def request_for(self, source: DataRequest) -> WireRequest:
        """Raises RunStopped if it cannot be filled in, or might write."""
        values, policy = self.main.values, self.guard.policy
        try:
            url, (body, kind) = url_of(source, self.main.workflow.site, values), body_of(source, values)
        except BadInput as error:
            raise RunStopped("changed", str(error)) from None
        headers = {"content-type": kind} if kind else {}
        headers |= {name.lower(): template.render(text, values) for name, text in source.headers.items()}
        asked = Outgoing(source.method, url, read_fields(url, headers, body.encode()))
        if not policy.is_read(asked) and (source.post or policy.resembles_write(asked)):
            raise RunStopped("changed", f"{asked} may be a write. If it only reads, list it under `reads`.")
        return WireRequest(source.method, url, headers, body.encode())

    async def _pages(self, source: DataRequest, wanted: dict[str, str], page: str) -> AsyncGenerator[list[Any], None]:
        """The records of each page that have the wanted fields."""
        request, values = self.request_for(source), self.main.values
        so_far, last = 0, None
        for _ in range(MOST_PAGES):
            self.pages_asked += 1
            reply = await self._ask(request, source, page)
            if reply.status == HTTPStatus.NOT_FOUND and _asks_for_a_new_record(source):
                return
            data = _data_of(reply)
            if source.in_ is None:
                found = list(at_any_depth(data, wanted, values))
                if not found and reports_an_error(data):
                    raise RunStopped("changed", f"The reply from {_place(reply.url)} reports an error.")
                yield found
                return
            records, around = _records_of(data, source.in_, reply)
            if records == last:  # the site takes no notice of the page's number
                break
            yield [record for record in records if has_fields(record, wanted, values)]
            if not source.in_.endswith("[*]"):
                return
            so_far, last = so_far + len(records), records
            try:
                onward = next_request(
                    request.url, request.body.decode(), dict(reply.headers), around, len(last), so_far
                )
            except CutOff:
                break
            if onward is None:
                return
            request = replace(request, url=onward[0], body=onward[1].encode())
        raise RunStopped("changed", f"The list at {_place(request.url)} is cut off after {so_far} records.")

    async def _ask(self, request: WireRequest, source: DataRequest, page: str) -> WireReply:
        is_the_pages_own = source.in_ is not None or bool(source.page_headers)
        if self.as_a_guest or not is_the_pages_own:
            return await self._send(request, {})
        headers = self.guard.handed.headers_for(request.url, source.page_headers)
        if len(headers) == len(source.page_headers):
            reply = await self._send(request, headers)
            if reply.status not in _LACKS_A_CREDENTIAL:
                return reply
        await self._let_the_page_renew_them(page)
        headers = self.guard.handed.headers_for(request.url, source.page_headers)
        for name in set(source.page_headers) - headers.keys():
            raise RunStopped("changed", f"The page no longer sends the header {name} to {_place(request.url)}.")
        return await self._send(request, headers)

    async def _let_the_page_renew_them(self, page: str) -> None:
        finder = (await self.side.actions()).finder
        self.side.last_load.forget()
        await finder.tabs.open(page or self.main.tabs.url)
        await finder.rest(thorough=True)
        if await finder.is_signed_out():
            raise SignedOut

    async def _send(self, request: WireRequest, headers: dict[str, str]) -> WireReply:
        place = _place(request.url)
        try:
            asked = replace(request, headers=request.headers | headers)
            return await self.guard.sender.client.fetch(asked, as_a_guest=self.as_a_guest)
        except PlaywrightError as error:
            raise RunStopped("unreachable", f"Cannot ask the backend at {place}: {first_line(error)}.") from None
        except NotSent as error:
            raise RunStopped("unreachable", f"Cannot connect to the backend at {place}. {error}") from None
        except NoReply as error:
            raise RunStopped("unreachable", f"Cannot ask the backend at {place}: {str(error).rstrip('.')}.") from None


def _asks_for_a_new_record(source: DataRequest) -> bool:
    """Such a record's own address is unknown until the write. A removal is never proved by a 404."""
    is_of_one = isinstance(source, Backend) and source.one_more is not None and source.in_ == "$"
    return is_of_one and bool(template.names(source.address))


def _data_of(reply: WireReply) -> Any:
    place = _place(reply.url)
    if reply.is_cut:
        raise RunStopped("unreachable", f"Cannot ask the backend at {place}: its reply was cut off.")
    if not 200 <= reply.status < 300:
        raise RunStopped(
            "changed" if reply.status in _HAS_MOVED else "unreachable",
            f"The backend at {place} answered {reply.status}.",
        )
    try:
        if reply.is_html and reply.body.lstrip().startswith(b"<"):
            raise ValueError("it is a page")
        return data_in(reply.body)
    except ValueError:
        raise RunStopped("changed", f"The backend at {place} did not answer with JSON or XML.") from None


def _records_of(data: Any, path: str, reply: WireReply) -> tuple[list[Any], list[Any]]:
    try:
        return records_at(data, path)
    except ValueError as error:
        raise RunStopped("changed", f"The reply from {_place(reply.url)} holds no list: {error}.") from None


def _place(url: str) -> str:
    return without_address_tokens(url)[:200]
