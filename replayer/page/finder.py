"""Waits for targets and checks, clears interruptions, and heals what a redesign has renamed."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from playwright.async_api import Frame
from playwright.async_api import TimeoutError as PlaywrightTimeout

from wellworn.core.page import healing
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import AtAddress, conditions_of
from wellworn.core.workflow.coverage import names_the_record
from wellworn.core.workflow.left_out import due_check
from wellworn.core.workflow.model import Check, Fingerprint, Login, Step, Workflow
from wellworn.core.workflow.request import absolute, origin, url_matches
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.page.aim import Aim, Mode, PageAnswer
from wellworn.replayer.page.page_tests import PageTest, cell_patterns, page_test
from wellworn.replayer.page.problems import absence_of, message_of, status_stop, stop_for
from wellworn.replayer.page.revealing import LONGEST_SCROLL_S, Revealer
from wellworn.replayer.page.tabs import FrameGone, Tabs, again_if_gone, call, held

FIRST_LOOK_S = 1.0  # of idle time, before scrolling or healing is tried
LONG_POLL_S, SLOWEST_LIST_S = 5, 20
LONGEST_WAIT_S = 45
MOST_INTERRUPTIONS = 10
DISMISS_MS = 2000
FADING_S = 1.0  # how long a dismissed banner may stay before it is clicked again


@dataclass
class Finder:
    tabs: Tabs
    workflow: Workflow
    values: RunValues
    patience: float  # seconds that an idle page is given; time spent loading is not counted
    signing_in: bool = False
    has_strayed: bool = False  # a heal or an agent's action has departed from the recorded steps
    is_on_old_page: bool = False  # the last row of the batch has left it
    opener: Step | None = None  # the last step, if it was a click or a hover that may be repeated
    heals: list[tuple[Target, Target]] = field(default_factory=list)
    dismissed: list[Target] = field(default_factory=list)
    _healed: dict[Target, Target] = field(default_factory=dict)

    async def aim(self, target: Target, mode: Mode, options: list[str] | None = None, *, insist: bool = True) -> Aim:
        """Finds the target, ready for an action. Without `insist`, it looks only once."""
        aim = await self._look(target, mode, options, min(FIRST_LOOK_S, self.patience))
        if not aim.answer.get("problem"):
            self._healed.pop(target, None)
        elif insist:
            aim = await self._search(target, aim, mode, options)
        if aim.answer.get("problem"):
            raise await self._stop_at(aim, ", ".join(options or []))
        aim.refuse_other_spacing(self.values)
        return aim

    async def shows(self, target: Target, patience: float = 0) -> bool:
        aim = await self._look(target, "look", None, patience)
        return aim.answer.get("problem") in (None, "ambiguous")

    @property
    def login_here(self) -> Login | None:
        """The current site's login. A page that a site redirects to, such as single sign-on, counts as that site."""
        workflow = self.workflow
        if not self.tabs.asked_for:
            return workflow.login
        own = (workflow.site, workflow.steps[0].open or "/", (workflow.login and workflow.login.at) or "/")
        logins = dict.fromkeys((origin(absolute(address, workflow.site)) for address in own), workflow.login)
        logins |= {one.site: one for one in workflow.other_logins}
        here = origin(self.tabs.url)
        return logins.get(here if here in logins else origin(self.tabs.asked_for[-1]))

    async def is_signed_out(self) -> bool:
        login = self.login_here
        return login is not None and not self.signing_in and await self.shows(parse_target(login.when))

    async def rest(self, *, thorough: bool = False) -> PageAnswer:
        """Waits until the tab has stopped loading. Returns its address, status and number of failed requests."""
        question = {"checks": [], "needsRest": True, "timing": self.timing(0, thorough)}
        return await self.ask("verify", question)  # type: ignore[no-any-return]

    async def rest_around(self, target: Target) -> PageAnswer:
        """As `rest`, for the target's frame."""
        state: PageAnswer = await self.ask_about(
            target, "verify", checks=[], needsRest=True, timing=self.timing(0, True)
        )
        return state

    async def ask(self, name: str, argument: Any = None) -> Any:
        return await again_if_gone(lambda: call(self.tabs.page.main_frame, name, argument))

    async def snapshot(self) -> Snapshot:
        return Snapshot(await self.ask("snapshot"))

    async def ask_about(self, target: Target, name: str, *, in_parts: bool = False, **details: Any) -> Any:
        """Runs a page call about a target, in the target's frame, after that frame has loaded."""

        async def attempt() -> Any:
            inner, outer = target.split_frame()
            frame = await self._frame(outer, self.patience)
            if isinstance(frame, Aim):
                raise await self._stop_at(frame)
            if outer:
                await call(frame, "verify", {"checks": [], "needsRest": True, "timing": self.timing(0, True)})
            return await call(frame, name, {"query": inner.query(self.values, in_parts=in_parts), **details})

        return await again_if_gone(attempt)

    async def verify(self, checks: list[Check], patience: float | None = None, *, at_rest: bool = False) -> None:
        patience = self.patience if patience is None else patience
        by_frame: dict[Target | None, list[PageTest]] = {}
        for check in filter(None, (due_check(check, self.workflow, self.values) for check in checks)):
            for condition in conditions_of(check):
                if isinstance(condition, AtAddress):
                    await self._verify_url(check, condition.address, patience)
                elif test := page_test(check, condition, self._healed, self.values):
                    by_frame.setdefault(test.target.split_frame()[1], []).append(test)
        for frame, tests in by_frame.items():
            await again_if_gone(partial(self._verify_in, frame, tests, patience, at_rest))

    def timing(self, patience: float, thorough: bool = False) -> PageAnswer:
        longest = SLOWEST_LIST_S if thorough else LONG_POLL_S
        seconds = {"patience": patience, "longest": longest, "limit": LONGEST_WAIT_S}
        return {name: value * 1000 for name, value in seconds.items()} | {
            "ignored": self._never_waited_for(),
            "thorough": thorough,
        }

    def _never_waited_for(self) -> list[str]:
        """Patterns for the background requests that no wait includes.

        The page cannot see a request's fields, so an address that a read or a write also uses is left out.
        """
        shared = {sends.request for step in self.workflow.writes for sends in step.sends}
        shared |= {sends.request for sends in self.workflow.reads}
        patterns = []
        for known in self.workflow.background:
            if not known.fields and known.request not in shared:
                method, address = known.request.split(" ", 1)
                pieces = absolute(address, self.workflow.site).split("*")
                patterns.append(f"^{method} " + ".*".join(map(re.escape, pieces)) + r"(\?|$)")
        return patterns

    async def _search(self, target: Target, aim: Aim, mode: Mode, options: list[str] | None) -> Aim:
        revealer = Revealer(target, self._query, self._look, mode, options)
        if aim.answer["problem"] == "absent":
            if await self.is_signed_out():
                raise SignedOut
            opener, self.opener = self.opener, None
            aim = await revealer.reopen(aim, opener, FIRST_LOOK_S)
        aim = await revealer.scroll(await revealer.hover(aim))
        if self.is_on_old_page:  # a fresh page is a better try than a heal or a long wait
            return aim
        if aim.answer.get("problem") == "absent" and (healed := await self.heal(target)):
            return await self._look(healed, mode, options, self.patience)
        if aim.answer.get("problem"):
            await self._clear_framed_interruptions()
            aim = await self._look(target, mode, options, max(0, self.patience - FIRST_LOOK_S))
        return aim

    def _query(self, target: Target) -> PageAnswer:
        return self._healed.get(target, target).split_frame()[0].query(self.values)

    async def heal(self, target: Target) -> Target | None:
        inner, outer = target.split_frame()
        known = self._fingerprint(target)
        frame = await self._frame(outer, 0)
        if known is None or isinstance(frame, Aim):
            return None
        healed = healing.heal(Snapshot(await call(frame, "snapshot")), inner, known, self.values)
        if healed is None or (healed := healed.inside(outer)) == target:
            return None
        self._healed[target] = healed
        self.heals.append((target, healed))
        self.has_strayed |= not self.signing_in
        return healed

    def _fingerprint(self, target: Target) -> Fingerprint | None:
        for key, known in self.workflow.fingerprints.items():
            page = key.removeprefix(f"{target} at ")
            if page != key and url_matches(page, self.workflow.site, self.values, self.tabs.url):
                return known
        return self.workflow.fingerprints.get(str(target))

    async def _look(self, target: Target, mode: Mode, options: list[str] | None, patience: float) -> Aim:
        inner, outer = target.split_frame()
        nearby = [one for step in self.workflow.interruptions if (one := step.target) and one.split_frame()[1] == outer]
        question = {
            "query": inner.query(self.values),
            "mode": mode,
            "options": options,
            "interruptions": [one.split_frame()[0].query(self.values) for one in nearby if target not in nearby],
            "timing": self.timing(patience),
        }

        async def attempt() -> Aim:
            frame = await self._frame(outer, patience)
            return frame if isinstance(frame, Aim) else Aim(frame, target, await call(frame, "aim", question))

        for _ in range(MOST_INTERRUPTIONS):
            aim = await again_if_gone(attempt)
            if "interruption" not in aim.answer:
                return aim
            await self._dismiss(nearby[aim.answer["interruption"]])
        raise RunStopped("changed", f"{nearby[aim.answer['interruption']]} keeps coming back.")

    async def _dismiss(self, interruption: Target) -> None:
        aim = await self._look(interruption, "point", None, 0)
        if aim.answer.get("problem"):
            return
        with suppress(PlaywrightTimeout, FrameGone):  # it went by itself, or took its frame along
            await (await held(aim.frame)).click(timeout=DISMISS_MS)
            self.dismissed.append(interruption)
            question = {"query": self._query(interruption), "timing": self.timing(FADING_S)}
            await call(aim.frame, "interruptionLeaves", question)

    async def _clear_framed_interruptions(self) -> None:
        for step in self.workflow.interruptions:
            if step.target and step.target.split_frame()[1]:
                await self._dismiss(step.target)

    async def _frame(self, target: Target | None, patience: float) -> Frame | Aim:
        """The frame, or the failed Aim if the frame was not found."""
        if target is None:
            return self.tabs.page.main_frame
        aim = await self._look(target, "look", None, patience)
        if aim.answer.get("problem"):
            return aim
        frame = await (await held(aim.frame)).content_frame()
        if frame is None:
            raise FrameGone
        return frame

    def patterns(self, templates: dict[str, str], *, in_any_case: bool = False) -> dict[str, str]:
        return cell_patterns(templates, self.values, in_any_case=in_any_case)

    async def _verify_in(self, outer: Target | None, tests: list[PageTest], patience: float, at_rest: bool) -> None:
        question = {"checks": [test.question for test in tests], "timing": self.timing(patience), "needsRest": at_rest}
        frame, answer = await self._ask_to_verify(outer, question, patience)
        if answer.get("problem"):
            failed = tests[answer.get("index", 0)]
            check, target = failed.check, failed.target
            wanted = check.equals if check.equals is not None else ", ".join(check.has.values())
            stop = await self._stop_at(Aim(frame, target, answer), template.render(wanted, self.values))
            if stop.cause == "changed" and answer["problem"] == "differs" and names_the_record(self.workflow, check):
                stop = RunStopped("no_match", f"{stop.message} This is not the record that was asked for.")
            stop.part = check
            raise stop

    async def _ask_to_verify(
        self, outer: Target | None, question: PageAnswer, patience: float
    ) -> tuple[Frame | None, PageAnswer]:
        frame = await self._frame(outer, patience)
        if isinstance(frame, Aim):
            raise await self._stop_at(frame)
        return frame, await call(frame, "verify", question)

    async def _verify_url(self, check: Check, address: str, patience: float) -> None:
        deadline = time.monotonic() + patience + LONGEST_SCROLL_S
        url = self.tabs.url
        while not url_matches(address, self.workflow.site, self.values, url):
            question = {"url": url, "timing": self.timing(min(patience, FIRST_LOOK_S))}
            if (await self.ask("urlLeaves", question)).get("problem"):
                if await self.is_signed_out():
                    raise SignedOut
                patience -= FIRST_LOOK_S
            url = (await self.rest()).get("url", url)
            is_late = patience <= 0 or time.monotonic() > deadline
            if is_late and not url_matches(address, self.workflow.site, self.values, url):
                message = f"Expected to be at {template.render_url(address, self.values)}, but the page is {url}."
                stop = await self._outage() or RunStopped("changed", message)
                stop.part = check
                raise stop

    async def _outage(self) -> RunStopped | None:
        """The stop for an outage or a lost login, if any. It follows a wait that timed out, so it waits less."""
        timing = self.timing(0) | {"limit": min(2 * LONG_POLL_S, LONGEST_WAIT_S) * 1000}
        state = await self.ask("verify", {"checks": [], "needsRest": True, "timing": timing})
        if state.get("problem"):
            advice = "If it polls all the time, list that request under `background`."
            return RunStopped("unreachable", f"The page does not finish loading. {advice}")
        if state["status"] in (401, 403) and await self.is_signed_out():
            return SignedOut()
        return status_stop(state["status"], state["url"])

    async def _stop_at(self, aim: Aim, wanted: str = "") -> RunStopped:
        if outage := await self._outage():
            return outage
        part = list(aim.target.chain())[aim.answer.get("depth", 0)]
        message = message_of(aim.answer, part, wanted, self.values)
        if aim.answer["problem"] != "absent":
            return stop_for(aim.answer["problem"], part, message)
        if await self.is_signed_out():
            return SignedOut()
        frame = aim.drawn_in
        page = Snapshot(await call(frame, "snapshot")) if frame and not frame.is_detached() else await self.snapshot()
        if near := healing.nearest(page, part, self.values):
            message += f" Nearest: {', '.join(near)}."
        return absence_of(part, message, await self.rest(), self.values)

    def learn_ids(self, step: Step, aim: Aim) -> None:
        """Notes the page's ids of the records and options that parameters name, for `${name|id}`."""
        if not step.read:
            aim.note_record_ids(self.values)
        aim.note_option_ids(self.values)
