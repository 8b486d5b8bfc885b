"""What the site hands to the page during a run: addresses to upload to, and the credentials in its headers."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from wellworn.core.records.replies import addresses_in
from wellworn.core.workflow.request import origin
from wellworn.replayer.writes.exchange import WireReply
from wellworn.replayer.writes.held_reply import HeldReply
from wellworn.replayer.writes.interception import Paused

KEPT_ADDRESSES = 1000


@dataclass
class Handed:
    _addresses: deque[str] = field(default_factory=lambda: deque(maxlen=KEPT_ADDRESSES))
    _headers: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict), repr=False)  # by origin

    def note_request(self, paused: Paused) -> None:
        self.note_headers(paused.request.url, paused.headers)

    def note_headers(self, url: str, headers: dict[str, str]) -> None:
        self._headers[origin(url)] |= {name.lower(): text for name, text in headers.items()}

    def headers_for(self, url: str, names: list[str]) -> dict[str, str]:
        """As the page last sent them to this address's origin, and to no other."""
        sent = self._headers[origin(url)]
        return {name: sent[name.lower()] for name in names if name.lower() in sent}

    def note_reply(self, reply: WireReply) -> None:
        self._addresses += [*reply.all_of("location"), *addresses_in(reply.body)]

    async def keep(self, held: HeldReply) -> None:
        if reply := await held.copy():
            self.note_reply(reply)
        await held.hand_over()

    def has_address(self, url: str) -> bool:
        return url in self._addresses
