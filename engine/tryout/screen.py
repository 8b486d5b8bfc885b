"""The try-out's own limits on requests. They come before the guard's, which holds each write as in a dry run."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from wellworn.compiler.calls import Address, address_of
from wellworn.compiler.timeline import RecordedRequest
from wellworn.core.masking import MARK, TOKEN
from wellworn.core.workflow.request import SAFE_METHODS, SOCKET, Outgoing, origin
from wellworn.engine.tryout.known_reads import KnownReads
from wellworn.replayer.writes.decision import GuardPolicy
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.interception import Paused

MOST_WITHOUT_A_SECRET = 3


@dataclass
class Sent:
    """What the whole try-out has sent so far."""

    logins: Counter[tuple[Address, bool]] = field(default_factory=Counter)  # with whether it loads a page
    gets: dict[str, list[str]] = field(default_factory=dict, repr=False)  # each with the values of its pass


@dataclass
class Screen:
    guard: Guard
    known: KnownReads | None  # None for a workflow without a recording, whose steps are the person's word
    sent: Sent
    unknown: list[Outgoing] = field(default_factory=list)  # GETs that were held for their shape
    guessed: list[Outgoing] = field(default_factory=list)  # requests that were held, though a run sends them
    at_the_write: list[tuple[Outgoing, GuardPolicy]] = field(default_factory=list)
    fails: Callable[[Outgoing], bool] | None = None  # these requests for data are answered with an error

    async def deals_with(self, paused: Paused) -> bool:
        request, policy = paused.request, self.guard.policy
        if policy.due:
            self.at_the_write += [(call, policy) for call in paused.calls]
        if self.fails and paused.is_data and request.method != SOCKET and self.fails(request):
            await paused.fulfil(503, [{"name": "Access-Control-Allow-Origin", "value": "*"}], b"")
            return True
        if (held := self._list_for(paused, policy)) is None:
            return False
        if not paused.is_beacon and not policy.is_background(request):
            held.append(request)
        await paused.block()
        return True

    def note_blocked(self, request: Outgoing) -> None:
        pass

    @property
    def has_held(self) -> int:
        """How many requests it has held that a run would have sent. What follows from one settles no decision."""
        return len(self.unknown) + len(self.guessed)

    def _list_for(self, paused: Paused, policy: GuardPolicy) -> list[Outgoing] | None:
        """Where to note a request that must be held. None if the guard may decide."""
        request, known = paused.request, self.known
        if known is None or policy.resembles_write(request):
            return self.guessed if policy.is_signing_in and policy.resembles_write(request) else None
        if request.method in SAFE_METHODS:
            return self._list_for_a_get(paused, policy, known)
        if policy.is_signing_in and self._is_due_login(paused, known):
            return None
        return self._list_for_another(paused, policy, known)

    def _list_for_a_get(self, paused: Paused, policy: GuardPolicy, known: KnownReads) -> list[Outgoing] | None:
        url = paused.request.url
        if paused.is_redirect or policy.is_signing_in or known.has_shape(url, policy.values):
            self.sent.gets[url] = [one for one in policy.values.values() if isinstance(one, str)]
            return None
        return self.unknown if paused.is_page or paused.is_data else []

    def _list_for_another(self, paused: Paused, policy: GuardPolicy, known: KnownReads) -> list[Outgoing] | None:
        request = paused.request
        if any(known.is_only_a_guess(call) for call in paused.calls if policy.is_read(call)):
            return self.guessed
        # While it signs in, the guard lets everything through.
        return [] if policy.is_signing_in and request.method != SOCKET and not policy.is_read(request) else None

    def _is_due_login(self, paused: Paused, known: KnownReads) -> bool:
        """Each request of the login goes out as often as in the recording, and no more."""
        address, most = _login_and_its_turns(paused, known.logins)
        if self.sent.logins[address, paused.is_page] >= most:
            return paused.is_redirect
        self.sent.logins[address, paused.is_page] += 1
        return True


def _login_and_its_turns(paused: Paused, recorded: list[RecordedRequest]) -> tuple[Address, int]:
    """The address of the login's request that this one stands for, and how often it may go out."""
    has_two_steps = any(_has_a_secret(call.request) for call in recorded)  # else the page hides the password
    # A field may check its text at the form's own address. That must not use up the form's turn.
    # And a form with only the account's name goes out as a page where its script has not taken it over.
    logins = [
        call.request
        for call in recorded
        if call.is_page == paused.is_page or (has_two_steps and not _has_a_secret(call.request))
    ]
    address = _address_among(paused.request, logins)
    same = [login for login in logins if address_of(login) == address]
    # A request with only the account's name cannot lock the account, and its field may send it as a check.
    is_only_a_name = has_two_steps and not any(map(_has_a_secret, same))
    return address, len(same) * (MOST_WITHOUT_A_SECRET if is_only_a_name else 1)


def _address_among(request: Outgoing, logins: list[Outgoing]) -> Address:
    """A login that is to lead back to another page may post the same form to another address."""
    if address_of(request) in map(address_of, logins):
        return address_of(request)
    return address_of(next((login for login in logins if _has_the_fields_of(request, login)), request))


def _has_a_secret(recorded: Outgoing) -> bool:
    return bool(MARK.search(str(recorded.fields).replace(TOKEN, "")))


def _has_the_fields_of(request: Outgoing, login: Outgoing) -> bool:
    is_same_site = origin(request.url) == origin(login.url)
    return is_same_site and bool(login.fields) and login.fields.keys() <= request.fields.keys()
