"""Runs a row direct against the tape of its run in the browser, and compares the two."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import unquote_plus, urlsplit

from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.template import Values, is_distinctive
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.replayer.direct.clicks import Clicks
from wellworn.replayer.direct.constraints import UnfamiliarRow
from wellworn.replayer.direct.jar import MemoryJar
from wellworn.replayer.direct.pages import DirectPages
from wellworn.replayer.direct.recipe import Recipe, Recipes, is_navigation
from wellworn.replayer.direct.replay import DirectReplay
from wellworn.replayer.direct.tab import Manners
from wellworn.replayer.direct.tape import Asked, Tape
from wellworn.replayer.session import Session
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.exchange import NoReply, WireReply, WireRequest
from wellworn.replayer.writes.known_list import ListsOnTape
from wellworn.replayer.writes.ledger import NoLedger


@dataclass
class _TapedClient(Client):
    """A client that answers from a tape, with no network."""

    tape: Tape = field(kw_only=True)
    recipes: Recipes = field(kw_only=True)
    lost_write: int | None = field(kw_only=True)  # its number; the site stays as it was before it
    sent: list[WireRequest] = field(default_factory=list, kw_only=True)
    asked: set[Asked] = field(default_factory=set, kw_only=True)

    def expect_next_write(self) -> None:
        self.recipes.real = next((request for request, _ in self.tape.writes[len(self.sent) :]), None)
        self.jar = _cookies_of(self.recipes.real)

    async def send(self, request: WireRequest) -> WireReply:
        if request.only_reads:
            return await self.read(request, in_main_tab=False)
        self.sent.append(request)
        if len(self.sent) > len(self.tape.writes):
            raise NoReply
        self.expect_next_write()
        return self.tape.writes[len(self.sent) - 1][1]

    async def read(self, request: WireRequest, *, in_main_tab: bool) -> WireReply:
        asked = Asked(unquote_plus(request.url), in_main_tab, len(self.sent))
        self.asked.add(asked)
        choices = [asked]
        if self.lost_write == asked.after_writes and not in_main_tab:
            choices = [Asked(asked.url, is_main, asked.after_writes - 1) for is_main in (False, True)]
        for choice in choices if request.method == "GET" else ():
            if reply := self.tape.replies.get(choice):
                return replace(reply, url=request.url)
        raise NeedsBrowser(
            f"The browser does not load {urlsplit(request.url).path} as a page. If a script fetches it, use `open`."
        )


@dataclass(frozen=True)
class Predicted:
    replay: DirectReplay
    sent: list[WireRequest]  # the writes that it would have sent
    leads_on: bool  # after the write, the browser loaded a page that the direct run did not


@dataclass
class Prediction:
    """Predicts one row. `browser` is the session that made the tape, and `values` are its starting values."""

    file: WorkflowFile
    values: Values
    browser: Session
    tape: Tape
    manners: Manners
    recipes: dict[str, Recipe]  # which each replay narrows down
    clicks: dict[str, list[str]]  # likewise

    async def replay(self, *, lost_write: int | None = None) -> Predicted:
        settings, site = replace(self.browser.settings, patience=0), self.file.workflow.site
        recipes, clicks = Recipes(self.recipes), Clicks(self.clicks, self.tape.effects)
        client = _TapedClient(
            MemoryJar([]), site, settings.browser, 0, tape=self.tape, recipes=recipes, lost_write=lost_write
        )
        client.expect_next_write()
        pages = DirectPages(
            client, partial(client.read, in_main_tab=True), client.send, self.manners, recipes, clicks=clicks
        )
        replay = DirectReplay(self.file, self.values, pages, NoLedger(), settings)
        if self.browser.prover.side.last_load.lists.has_skipped_pages:
            pages.left_open.last_load.lists = ListsOnTape()
        with suppress(RunStopped):
            await replay.run()
        skipped = [
            asked for asked in self.tape.replies.keys() - client.asked if asked.in_main_tab and asked.after_writes
        ]
        is_fetch_led_on = any(reply.location and not is_navigation(real) for real, reply in self.tape.writes)
        return Predicted(replay, client.sent, leads_on=bool(skipped) or is_fetch_led_on)

    async def proof_held_before(self) -> bool:
        """Whether a proof passes without its write. Without styles, a page may show both states of a record.

        This can be checked only if the browser loaded the proof's page before the write.
        """
        for number in range(1, len(self.tape.writes) + 1):
            entries = (await self.replay(lost_write=number)).replay.session.log.entries
            if any(entry.number == number and entry.state == "proved" for entry in entries):
                return True
        return not self.tape.writes

    def difference_of_writes(self, predicted: Predicted) -> str | None:
        pairs = zip(predicted.sent, self.tape.writes, strict=False)
        return next(filter(None, (_difference_of_requests(ours, real) for ours, (real, _) in pairs)), None)

    def difference(self, predicted: Predicted) -> str | None:
        """How the prediction differs from a row that succeeded in the browser, or None.

        Raises UnfamiliarRow if this row says nothing about other rows.
        """
        direct = predicted.replay
        if isinstance(direct.stop, UnfamiliarRow):
            raise direct.stop
        if difference := self.difference_of_writes(predicted):
            return difference
        if isinstance(direct.stop, NeedsBrowser):
            return direct.stop.message
        if direct.stop:
            return f"Without the page's scripts and styles, the row stops: {direct.stop.message}"
        ours, theirs = _findings(direct.session), _findings(self.browser)
        for what in ours:
            if ours[what] != theirs[what]:
                return f"Without a drawn page, {what}."
        return self._question_of_a_script()

    def _question_of_a_script(self) -> str | None:
        parameters, values = self.file.workflow.parameters, self.browser.values
        given = [values[name] for name, parameter in parameters.items() if parameter.type != "boolean"]
        texts = [str(item) for value in given for item in ([value] if isinstance(value, str) else value)]
        if request := self.tape.carrier_of(list(filter(is_distinctive, texts))):
            return f"A script of the page sends the row's values in {request}, and may act on the answer."
        if request := self.tape.carrier_of([*texts, *(one for ids in values.ids.values() for one in ids)]):
            # A short text, such as 2, may be there by chance.
            raise UnfamiliarRow(f"A script of the page may send one of the row's values in {request}.")
        return None


def _cookies_of(request: WireRequest | None) -> MemoryJar:
    """A jar with the request's cookies, since a script may copy a cookie into a header."""
    if request is None:
        return MemoryJar([])
    pairs = (pair.partition("=") for pair in (request.header("cookie") or "").split("; ") if pair)
    host = urlsplit(request.url).hostname
    return MemoryJar([{"name": name, "value": value, "domain": host, "path": "/"} for name, _, value in pairs])


def _findings(session: Session) -> dict[str, object]:
    entries = session.log.entries
    return {
        "an `if` takes its other side": [side for _, side in session.sides],
        "the number of writes is different": len(entries),
        "the baseline is different": [entry.baseline for entry in entries],
        "the new record is at another address": [entry.created for entry in entries],
        "a different text is read": dict(session.values),
    }


def _difference_of_requests(predicted: WireRequest, real: WireRequest) -> str | None:
    """How two requests differ, or None. The text names fields but never their values, which may be tokens."""
    ours, theirs = (read_fields(one.url, one.headers, one.body) for one in (predicted, real))
    if fields := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
        return f"The page computes the field {', '.join(fields[:5])}: it is not sent as the form's HTML says."
    if unquote_plus(predicted.url) != unquote_plus(real.url) or _body_of(predicted) != _body_of(real):
        return "The browser does not send the form as its HTML says."
    own, browsers = _headers_of(predicted), _headers_of(real)
    if headers := [name for name in own | browsers if own.get(name) != browsers.get(name)]:
        return f"The browser sends the form with a different header {', '.join(headers)}."
    return None


def _body_of(request: WireRequest) -> bytes:
    return request.body.replace(request.boundary.encode(), b"")


def _headers_of(request: WireRequest) -> dict[str, str]:
    """The headers to compare. Cookies are left out, since a direct run uses the browser's cookies."""
    headers = {name.lower(): unquote_plus(re.sub("boundary=.*", "", text)) for name, text in request.headers.items()}
    return {name: text for name, text in headers.items() if name not in ("cookie", "sec-fetch-storage-access")}
