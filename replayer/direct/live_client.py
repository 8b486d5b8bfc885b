"""The client of a direct run. It keeps connections open for reads, and obeys the site's rate limit."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wellworn.replayer.pace import pace_of
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.exchange import WireReply, WireRequest

if TYPE_CHECKING:
    from wellworn.replayer.writes.wire import KeptConnections

MOST_TRIES = 6  # of a read that is answered with 429


@dataclass
class LiveClient(Client):
    connections: "KeptConnections" = field(kw_only=True)

    async def send(self, request: WireRequest) -> WireReply:
        """Sends the request. A read waits and retries after a 429. A write never waits: it is in the ledger."""
        pace, is_read = pace_of(self.site), request.only_reads
        for _ in range(MOST_TRIES if is_read else 1):
            if is_read:
                await pace.wait()
            reply = await super().send(request)
            if reply.status != 429:
                break
        return reply

    async def _exchange(self, request: WireRequest) -> WireReply:
        if request.only_reads and self._is_for_site(request):
            return await self.connections.read(request, self.settings, self.patience)
        return await super()._exchange(request)
