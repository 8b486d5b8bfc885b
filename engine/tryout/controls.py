"""Tests a proof on the live site. None of the controls writes.

| asked about                                  | the proof must say          |
| the recorded values, now                     | true                        |
| the recorded record, with one value altered  | false                       |
| another record                               | found                       |
| the same, while the list's request fails     | unreadable, and never gone  |
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Response

from wellworn.compiler.classify.effects import is_same_list
from wellworn.compiler.data.recorded import ids_sent_by
from wellworn.compiler.timeline import PageState, RecordedAction
from wellworn.core.errors import BadInput
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Check
from wellworn.core.workflow.request import Outgoing, url_matches
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.template import ANY, RunValues, Value, Values
from wellworn.core.workflow.walk import names_in
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.list_replies import holding_and_all_data, request_of
from wellworn.engine.tryout.lookalikes import Lookalike, Spot, lookalikes
from wellworn.engine.tryout.other_values import made_up
from wellworn.engine.tryout.scouting import beyond_the_first_page
from wellworn.engine.tryout.walk import Pass
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.writes.proof_pages import ProofReading

OTHERS_ASKED = 2


class Failed(Exception):
    """A control that the proof did not pass."""

    def __init__(self, check: Check, why: str) -> None:
        super().__init__(why)
        self.check = check


class Fooled(Failed):
    """The proof said something false. No request that was held can excuse that."""


@dataclass
class Controls:
    """For one write's proof. It reads in the side tab of a pass, whose main tab stays where it is."""

    draft: Draft
    made: Pass
    write: RecordedAction
    passed: list[str] = field(default_factory=list)
    untried: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.session = self.made.session
        self.recorded: dict[str, Value] = {**recorded_at(self.draft, self.write), **self.made.stage.secrets}

    async def replies_with_the_record(self, check: Check) -> tuple[list[Outgoing], list[Outgoing]] | None:
        """The requests whose replies hold a listed record, and all that brought data. None if no record shows."""
        probe, values = self._about_a_listed_record(check)
        if probe.none:
            return None
        replies: list[Response] = []
        page = (await self.session.prover.side.actions()).finder.tabs.page
        page.on("response", note := lambda reply: replies.append(reply))
        try:
            is_found = await self._is_found_in_time(probe.model_copy(update={"fetches": None}), values)
        finally:
            page.remove_listener("response", note)
        texts = [str(values[name]) for name in _counted(probe).names()[:1]]
        holding, data = await holding_and_all_data(replies, texts)
        return (list(map(request_of, holding)), list(map(request_of, data))) if is_found else None

    def _about_a_listed_record(self, check: Check) -> tuple[Check, Values]:
        """A removed record is in no reply, so another one is asked about, if the list shows any."""
        if check.none and (others := self._others(check)):
            return _by_name_alone(check, others[0].values), self.recorded | others[0].values
        return check, self.recorded

    async def _is_found_in_time(self, check: Check, values: Values) -> bool:
        """A page may ask for its list long after it has loaded."""
        with suppress(RunStopped), using(self.session.values, values):
            reader = (await self.session.prover.side.actions()).finder
            return bool((await self._read(check, values)).count) or await reader.shows(_counted(check), reader.patience)
        return False

    async def test(self, proof: list[Check]) -> None:
        """Raises Failed unless the proof passes each control that the site allows."""
        for check in proof:
            if why := await self._why_untrue(check, self.recorded):
                raise Failed(check, f"it is not true of the recorded values now: {why}")
        self.passed.append("true of the recorded values")
        await self._is_false_when_altered(proof)
        for check in (check for check in proof if check.count and check.load != HERE):
            await self._finds_another_record(check)
            await self._is_unreadable_without_its_list(check)

    async def _is_false_when_altered(self, proof: list[Check]) -> None:
        for check in (check for check in proof if not check.none):
            for name in self._names_to_alter(check):
                if (altered := self._altered(name)) is None:
                    continue
                if await self._why_untrue(check, self.recorded | {name: altered}) is None:
                    raise Fooled(check, f"it is also true with another {name}")
                self.passed.append(f"false with another {name}")
                return
        self.untried += [] if any(check.none for check in proof) else ["the proof with an altered value"]

    def _names_to_alter(self, check: Check) -> list[str]:
        """A value in the proof's address is altered first, since a search may only echo it."""
        flow = self.draft.flow
        entered = names_in([move.step.with_ for move in self.draft.compiled.moves]) | set(flow.parameters)
        compared = names_in(check.model_copy(update={"load": None, "steps": [], "fetches": None, "listed": None}))
        names = (compared & entered) - {*flow.secrets, *flow.booleans, *flow.held_before}
        return sorted(names, key=lambda name: (name not in names_in([check.load, check.steps]), name))

    def _altered(self, name: str) -> str | None:
        if not isinstance(value := self.recorded[name], str):
            return None
        altered = made_up(template.file_name(value) if name in self.draft.flow.files else value)
        return None if altered == value or self._is_shown(altered) else altered

    def _is_shown(self, text: str) -> bool:
        """A neighbouring number may well be another record's."""
        return any(text in view.page.by_text for view in self.draft.line.views[-1:] + self.draft.line.second_look)

    async def _finds_another_record(self, check: Check) -> None:
        others = self._others(check)
        if not others:
            self.untried.append("the proof on another record, since the recording's list shows none")
            return
        if check.next or check.none or self._is_sorted(others):
            far = await beyond_the_first_page(self.draft, self.made, self._spots(check), others)
            others = far or others
        why = ""
        for other in others[:OTHERS_ASKED]:
            if not (
                why := await self._why_untrue(_by_name_alone(check, other.values), self.recorded | other.values) or ""
            ):
                self.passed.append("finds another record" + ("" if other.view else " beyond the first page"))
                return
        raise Failed(check, f"it does not find another record: {why}")

    def _is_sorted(self, others: list[Lookalike]) -> bool:
        """In a list that is sorted by name, the recorded record is on top only by chance."""
        view = others[0].view
        text = view.page.text(view.page.root) if view else ""
        names = [next(iter(other.values.values())) for other in others if other.view is view]
        return len(names) > OTHERS_ASKED and sorted(names, key=text.find) == sorted(names, key=str.casefold)

    async def _is_unreadable_without_its_list(self, check: Check) -> None:
        probe, values = self._about_a_listed_record(check)
        failed: list[Outgoing] = []

        def fails(request: Outgoing) -> bool:
            method, _, address = (check.fetches or "").partition(" ")
            is_its_own = not check.fetches or (
                request.method == method and url_matches(address, self.draft.workflow.site, values, request.url)
            )
            failed.extend([request] * is_its_own)
            return is_its_own

        reader = (await self.session.prover.side.actions()).finder
        self.made.screen.fails, patience, reader.patience = fails, reader.patience, 1
        try:
            reading = await self._read(probe, values)
        except RunStopped:
            reading = ProofReading(failure="unreadable")
        finally:
            self.made.screen.fails, reader.patience = None, patience
        if failed and not (reading.failure or reading.count):
            raise Fooled(check, f"it takes the list for empty while {failed[0]} fails")
        self.passed += ["never empty while its list fails"] if failed else []

    async def _why_untrue(self, check: Check, values: Values) -> str | None:
        """The count before the write cannot be read again. The compiler has compared it on the recorded pages."""
        try:
            reading = await self._read(check, values)
        except RunStopped as stop:
            if stop.cause == "login":
                raise
            return stop.message.rstrip(".")
        except BadInput as error:  # the altered value is no date
            return str(error)
        if reading.failure or reading.count is None:
            return reading.failure
        is_right = reading.count == {"none": 0, "one": 1}.get(check.count or "", max(reading.count, 1))
        return None if is_right else f"there are {reading.count} of {template.render(str(_counted(check)), values)}"

    async def _read(self, check: Check, values: Values) -> ProofReading:
        views = self.draft.line.views_between(self.write.order)
        with using(self.session.values, values):
            created = self.session.prover.created_at(
                [check], [view.url for view in views if view.url != self.write.view.url]
            )
            try:
                return await self.session.prover.read(check, self.write.view.url, self._address_for(values, created))
            except (PlaywrightError, FrameGone):
                raise RunStopped("changed", "Its page broke.") from None

    def _address_for(self, values: Values, created: str | None) -> str | None:
        """The new record's address with these values. A page may show whatever its address says."""
        for name, old in self.recorded.items():
            new = values[name]
            if created and isinstance(old, str) and isinstance(new, str) and new != old:
                for spell in (quote, template.slug):
                    part = rf"(?<=[/=#]){re.escape(spell(old))}(?=[/&?#]|$)"
                    created = re.sub(part, spell(new), created)
        return created

    def _spots(self, check: Check) -> list[Spot]:
        """Where the recording showed the value by which the check names its record."""
        flow, target = self.draft.flow, _counted(check)
        named = [part for part in target.split_frame()[0].chain() if part.holding and part.alone().names()]
        names = [name for part in named[-1:] for name in part.alone().names() if name in flow.parameters]
        views = self.draft.line.views_between(-1, self.write.order) if check.none else self._views_after()
        for name in [name for name in names if template.is_distinctive(str(flow.values[name]))][:1]:
            for view in reversed(views):
                for record in view.page.find(named[-1], self.recorded)[:1]:
                    return list(filter(None, [Spot.of(flow, view, record, name)]))
        return []

    def _views_after(self) -> list[PageState]:
        line = self.draft.line
        return [*line.views_between(self.write.order), *line.second_look, *line.later_pages]

    def _others(self, check: Check) -> list[Lookalike]:
        """Other records of the proof's own list. Under another address it may be filtered in another way."""
        if not (spots := self._spots(check)) or names_in([check.load, check.steps]) - {spots[0].name}:
            return []
        line, here = self.draft.line, spots[0].view
        is_searched = spots[0].name in names_in([check.load, check.steps])
        views = [view for view in (here, *line.second_look, *line.views) if is_same_list(view, here)]
        views = [view for view in views if view.repeats is None]  # the other records of such a page may be veiled
        flow = self.draft.flow
        others = lookalikes(spots, flow, [view for view in views if is_searched or view.url == here.url])
        # What the task itself added may be drawn by the page alone.
        return [one for one in others if not any(map(flow.whole, one.values.values()))]


def recorded_at(draft: Draft, write: RecordedAction) -> RunValues:
    values = draft.flow.at(str(write.writes[0].event.fields))
    values |= {name: text.strip() for name, text in draft.flow.held_before.items()}
    return RunValues(values, {name: [text] for name, text in ids_sent_by(write).items()})


@contextmanager
def using(running: RunValues, values: Values) -> Iterator[None]:
    """Lends a session other values, with their ids."""
    own, own_ids, ids = dict(running), running.ids, dict(template.ids_in(values))
    running.update(values)
    running.ids = ids or own_ids
    try:
        yield
    finally:
        running.update(own)
        running.ids = own_ids


def _counted(check: Check) -> Target:
    return parse_target(getattr(check, check.count or "value"))


def _by_name_alone(check: Check, values: Values) -> Check:
    """The check, asking only whether the record with these values is listed."""
    target = _counted(check)
    record = [part for part in target.chain() if names_in(list(part.holding)) & values.keys()][-1]
    holding = tuple(text for text in record.holding if names_in(text) & values.keys())
    loose = {text: _only(text, values) for text in holding}
    places = tuple((loose[text], place) for text, place in record.places if text in loose)
    found = replace(record, holding=tuple(loose.values()), places=places)
    counts = {check.count or "more": None} | {"more": str(found)}
    return check.model_copy(update={**counts, "has": {}})


def _only(text: str, values: Values) -> str:
    """The other record has its own text around the value."""
    slots = [template.slot(one.name, one.conversion) for one in template.slots(text) if one.name in values]
    return text if len(template.parse(text)) == 1 else f"{ANY}{slots[0]}{ANY}"
