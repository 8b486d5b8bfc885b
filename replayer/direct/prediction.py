"""Runs a row direct against the tape of its run in the browser, and compares the two."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import unquote_plus, urlsplit

from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.check_kinds import counts_rows
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.workflow_file import WorkflowFile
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
from wellworn.replayer.writes.ledger import NoLedger


@dataclass
class _TapedClient(Client):
    """It has no network."""

    tape: Tape = field(kw_only=True)
    loses_write: bool = field(kw_only=True)  # the site stays as it was before the write
    sent: list[WireRequest] = field(default_factory=list, kw_only=True)

    async def send(self, request: WireRequest) -> WireReply:
        if request.method == "GET":
            return await self.read(request, in_main_tab=False)
        self.sent.append(request)
        if len(self.sent) > len(self.tape.writes):
            raise NoReply
        return self.tape.writes[len(self.sent) - 1][1]

    async def read(self, request: WireRequest, *, in_main_tab: bool) -> WireReply:
        asked = Asked(unquote_plus(request.url), in_main_tab, bool(self.sent))
        choices = [asked]
        if self.loses_write and asked.after_write and not in_main_tab:
            choices = [Asked(asked.url, is_main, after_write=False) for is_main in (False, True)]
        for choice in choices:
            if reply := self.tape.replies.get(choice):
                return replace(reply, url=request.url)
        raise NeedsBrowser(f"The browser did not ask for {urlsplit(request.url).path} as its HTML says.")


@dataclass
class Prediction:
    """`browser` is the session that the tape was made of, and `values` are those that it began with."""

    file: WorkflowFile
    values: Values
    browser: Session
    tape: Tape
    manners: Manners
    recipes: dict[str, Recipe]  # which each replay narrows down

    async def replay(self, *, loses_write: bool = False) -> tuple[DirectReplay, list[WireRequest]]:
        """With the writes that it would have sent."""
        settings, site = replace(self.browser.settings, patience=0), self.file.workflow.site
        real = next((request for request, _ in self.tape.writes), None)
        client = _TapedClient(_cookies_of(real), site, settings.browser, 0, tape=self.tape, loses_write=loses_write)
        recipes = Recipes(self.recipes, real)
        pages = DirectPages(client, partial(client.read, in_main_tab=True), client.send, self.manners, recipes)
        replay = DirectReplay(self.file, self.values, pages, NoLedger(), settings)
        with suppress(RunStopped):
            await replay.run()
        return replay, client.sent

    async def proof_can_fail(self) -> bool:
        """Without its styles, a page may hold the words for both states of a record."""
        return bool(self.tape.writes) and (await self.replay(loses_write=True))[0].stop is not None

    def difference(self, direct: DirectReplay, sent: list[WireRequest]) -> str | None:
        """From a row that succeeded in the browser. Raises UnfamiliarRow where the row says nothing of the others."""
        if isinstance(direct.stop, UnfamiliarRow):
            raise direct.stop
        for predicted, (real, _) in zip(sent, self.tape.writes, strict=False):
            if difference := _difference_of_requests(predicted, real):
                return difference
        if direct.stop:
            return f"Without the page's scripts and styles, the row stops: {direct.stop.message}"
        if self.tape.carrier:
            return f"A script of the page sends the row's values in {self.tape.carrier}, and may act on the answer."
        if self._may_leave_a_notice(direct):
            return "A script leads on to another page after the write, whose notice could otherwise pass for the proof."
        ours, theirs = _findings(direct.session), _findings(self.browser)
        return next((f"Without a drawn page, {what}." for what in ours if ours[what] != theirs[what]), None)

    def _may_leave_a_notice(self, direct: DirectReplay) -> bool:
        """After a write that a script sends, a direct run loads no page that would take its one-time notice."""
        if not self.tape.writes or is_navigation(self.tape.writes[0][0]):
            return False
        has_led_on = any(asked.in_main_tab and asked.after_write for asked in self.tape.replies)
        checks = [check for write in direct.session.plan for check in write.proof]
        is_safe = all(check.backend or check.created or counts_rows(check) for check in checks)
        return (has_led_on or bool(self.tape.writes[-1][1].location)) and not is_safe


def _cookies_of(request: WireRequest | None) -> MemoryJar:
    """A script may copy a cookie into a header."""
    if request is None:
        return MemoryJar([])
    pairs = (pair.partition("=") for pair in (request.header("cookie") or "").split("; ") if pair)
    host = urlsplit(request.url).hostname
    return MemoryJar([{"name": name, "value": value, "domain": host, "path": "/"} for name, _, value in pairs])


def _findings(session: Session) -> dict[str, object]:
    entries = session.log.entries
    return {
        "an `if` takes its other side": [side for _, side in session.sides],
        "the number of writes is another": len(entries),
        "the baseline is another": [entry.baseline for entry in entries],
        "the new record is at another address": [entry.created for entry in entries],
        "another text is read": dict(session.values),
    }


def _difference_of_requests(predicted: WireRequest, real: WireRequest) -> str | None:
    """It names fields, and never their values, which may be tokens."""
    ours, theirs = (read_fields(one.url, one.headers, one.body) for one in (predicted, real))
    if fields := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
        return f"The page computes the field {', '.join(fields[:5])}: it is not sent as the form's HTML says."
    if unquote_plus(predicted.url) != unquote_plus(real.url) or _body_of(predicted) != _body_of(real):
        return "The browser sends the form in another way than its HTML says."
    own, browsers = _headers_of(predicted), _headers_of(real)
    if headers := [name for name in own | browsers if own.get(name) != browsers.get(name)]:
        return f"The browser sends the form with another header {', '.join(headers)}."
    return None


def _body_of(request: WireRequest) -> bytes:
    boundary = (request.header("content-type") or "").partition("boundary=")[2]
    return request.body.replace(boundary.encode(), b"")


def _headers_of(request: WireRequest) -> dict[str, str]:
    """The cookies are left out, since a direct run takes the browser's own."""
    headers = {name.lower(): unquote_plus(re.sub("boundary=.*", "", text)) for name, text in request.headers.items()}
    return {name: text for name, text in headers.items() if name not in ("cookie", "sec-fetch-storage-access")}
