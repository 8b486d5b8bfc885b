"""The requests that a row makes before its write, as the page made them."""

from contextlib import aclosing
from dataclasses import replace
from typing import Any

from pydantic import Field

from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.site_data import data_in
from wellworn.core.workflow.model import DataRequest
from wellworn.core.workflow.template import RunValues
from wellworn.core.workflow.walk import names_in
from wellworn.replayer.bare.sources import Source, Supply, field_of, text_of
from wellworn.replayer.direct.traits import digest_of
from wellworn.replayer.writes.data_reader import DataReader
from wellworn.replayer.writes.exchange import WireReply


class Read(DataRequest):
    """With `in`, it finds the one record that has the fields under `where`.

    Without `in` it is a call that gives the write nothing. The site may remember it, or answer it with an objection.
    """

    where: dict[str, str] = Field(default_factory=dict)
    ids: dict[str, Source] = Field(default_factory=dict)  # for each ${name|id} in it: the field of an earlier read

    @property
    def name(self) -> str:
        return digest_of(self.model_dump_json(exclude={"page_headers"}))

    @property
    def is_call(self) -> bool:
        return self.in_ is None

    @property
    def parameters(self) -> set[str]:
        return names_in([self.address, self.query, self.body, self.where])


class Reader(DataReader):
    """Raises RunStopped if it cannot read. It opens no page, so it has no way to renew a token."""

    @classmethod
    def beside(cls, other: DataReader) -> "Reader":
        """With values of its own, so that the ids in its addresses are not taken for the write's."""
        return cls(replace(other.main, values=RunValues(other.main.values)), other.guard, other.side)

    async def fill(self, supply: Supply, reads: list[Read]) -> None:
        for read in reads:
            for name, source in read.ids.items():
                try:
                    self.main.values.set_id(name, text_of(field_of(supply.records[source.name], source.field)))
                except LookupError:
                    raise NeedsBrowser(f"The record of {name} has no field {'.'.join(source.field)}.") from None
            if read.is_call:
                supply.records[read.name] = answer_in(await self._ask(self.request_for(read), read, ""))
            else:
                supply.records[read.name] = await self._the_record(read)

    async def _the_record(self, read: Read) -> Any:
        """From the first page that has it, as a person would find it."""
        found: list[Any] = []
        async with aclosing(self._pages(read, read.where, "")) as pages:
            async for found in pages:
                if found:
                    break
        if len(found) != 1:
            raise NeedsBrowser(f"The site's data has {len(found)} records with {self.spelled(read.where)}, not one.")
        return found[0]

    async def _let_the_page_renew_them(self, page: str) -> None:
        raise NeedsBrowser(EXPIRED)


EXPIRED = "The site's data needs a new token or login, which only the page can get."


def answer_in(reply: WireReply) -> dict[str, Any]:
    """What a call was answered with."""
    try:
        data = data_in(reply.body)
    except ValueError:
        data = None
    return {"status": reply.status, "data": data}
