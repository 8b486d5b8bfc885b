"""The values for a try-out: other records and options of the site, and made-up texts for free fields.

The recorded values are a poor test. Their record has changed or is gone, and whatever was frozen still fits them.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path, PureWindowsPath

from wellworn.compiler.page_parts import CHOICE_ROLES
from wellworn.compiler.timeline import RecordedAction
from wellworn.compiler.values.addresses import Addresses
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import names_in
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.lookalikes import Lookalike, Spot, lookalikes

MOST_SAMPLES = 3
LARGEST_COPY = 20_000_000  # bytes


@dataclass
class Sample:
    values: dict[str, Value]
    number: int = 0
    to_select: set[str] = field(default_factory=set)  # these get another option once their list is on the page
    looks_back: bool = False  # the recorded values, for a look at what has become of their record


@dataclass(frozen=True)
class Pick:
    """A step that picks a record or an option by values, and what else it could have picked."""

    move: RecordedAction
    spots: list[Spot]
    others: list[Lookalike]

    @property
    def is_choice(self) -> bool:
        return self.move.is_choice or (
            self.move.node is not None and self.move.node.get("role") in {*CHOICE_ROLES, "menuitem"} - {"checkbox"}
        )


@dataclass
class OtherValues:
    draft: Draft
    folder: Path  # for a file that stands in for one that is gone

    def samples(self) -> list[Sample]:
        """Another record may not admit the task, and the site may refuse a made-up text. So there are several."""
        samples: list[Sample] = []
        for number in range(MOST_SAMPLES):
            values = self._values_of_sample(number)
            if self._selected or values not in [sample.values for sample in samples]:
                samples.append(Sample(values, number, set(self._selected)))
        return samples

    def _values_of_sample(self, number: int) -> dict[str, Value]:
        values = dict(self.recorded)
        if number != 1:  # the second sample keeps the recorded texts and files
            values |= {name: made_up(str(self.recorded[name])) for name in self._free_texts} | self._other_files
        for pick in self.picks:
            values |= pick.others[number % len(pick.others)].values if pick.others else {}
        return values

    @cached_property
    def recorded(self) -> dict[str, Value]:
        return recorded_values(self.draft.workflow, self.folder)

    @cached_property
    def _other_files(self) -> dict[str, str]:
        """Copies with another name and size, since a request may name a field after either."""
        copies = {}
        for name in self.draft.flow.files & self.recorded.keys():
            file = Path(str(self.recorded[name]))
            if file.is_file() and file.stat().st_size < LARGEST_COPY:
                copy = self.folder / f"{made_up(file.stem)}{file.suffix}"
                copy.write_bytes(file.read_bytes() + b"\n")
                copies[name] = str(copy)
        return copies

    @cached_property
    def picks(self) -> list[Pick]:
        picks: list[Pick] = []
        for move in self._moves:
            picks += filter(None, [self._pick_by(move, _names_taken(picks))])
        picks = [pick for at, pick in enumerate(picks) if not self._holds_another(pick, picks[at + 1 :])]
        if all(pick.is_choice for pick in picks):
            picks[:0] = [pick for pick in self._searches() if pick.spots[0].name not in _names_taken(picks)][:1]
        return picks

    def _pick_by(self, move: RecordedAction, taken: set[str]) -> Pick | None:
        if not move.target or move.node is None:
            return None
        line, flow = self.draft.line, self.draft.flow
        names = [name for name in dict.fromkeys(move.target.names()) if name in self._variable - taken]
        if not (spots := [spot for name in names if (spot := Spot.of(flow, move.view, move.node, name))]):
            return None
        views = [spots[0].view, *reversed(line.views_between(-1, move.order)), *line.second_look]
        return Pick(move, spots, lookalikes(spots, flow, views))

    def _searches(self) -> list[Pick]:
        """A task may only search for its record, and read it in the list."""
        line, flow, picks = self.draft.line, self.draft.flow, []
        for name in sorted(self._variable - self._free_texts):
            typed = flow.typed.get(name)
            if typed is None or typed not in self._moves:
                continue
            for spot in islice(chain(self._in_lists(name, typed), self._in_links(name, typed)), 1):
                picks.append(Pick(typed, [spot], lookalikes([spot], flow, reversed(line.views))))
        return picks

    def _in_lists(self, name: str, typed: RecordedAction) -> Iterator[Spot]:
        for view in reversed(self.draft.line.views_between(typed.order)):
            nodes = [one for one in view.page.by_text.get(typed.action.value, []) if record_of(one) is not None]
            if nodes and (spot := Spot.of(self.draft.flow, view, nodes[-1], name)):
                yield spot

    def _in_links(self, name: str, typed: RecordedAction) -> Iterator[Spot]:
        """A search may lead straight to its record's page. The list has links to the pages of other records."""
        line = self.draft.line
        for url in {view.url for view in line.views_between(typed.order) if typed.action.value in view.url}:
            for node, piece in typed.view.page.pieces:
                if node.get("href") == url.replace(typed.action.value, piece):
                    yield Spot(typed.view, node, name, re.compile("(?P<it>.+)"))

    def _holds_another(self, pick: Pick, later: list[Pick]) -> bool:
        """Whether a later record was picked on this record's own page. Another record would not have that one."""
        addresses = Addresses(self.draft.line, self.draft.flow)
        urls = [
            one.spots[0].view.url
            for one in later
            if not one.is_choice and one.spots[0].view.url != pick.spots[0].view.url
        ]
        return any(addresses.is_of_one_record(url) or template.names(addresses.to_open(url)) for url in urls)

    @cached_property
    def _moves(self) -> list[RecordedAction]:
        """Those that a try-out makes: up to the first write."""
        moves = self.draft.compiled.moves
        return moves[: next((at for at, move in enumerate(moves, 1) if move.writes), len(moves))]

    @cached_property
    def _variable(self) -> set[str]:
        workflow = self.draft.workflow
        plain = {
            name
            for name, one in workflow.parameters.items()
            if one.type == "string" and not (one.enum or one.doubt or one.pattern)
        }
        tied = {one.same_as for one in workflow.parameters.values()}
        return (plain & self.draft.flow.values.keys()) - names_in(workflow.login_steps) - tied

    @cached_property
    def _picking(self) -> set[str]:
        return names_in([[str(move.target), move.step.open] for move in self._moves]) | names_in(
            self.draft.workflow.steps[0].open
        )

    @cached_property
    def _free_texts(self) -> set[str]:
        """Typed into the form of a write. A text that is typed elsewhere is searched for, and must exist."""
        forms = {move.view.url for move in self._moves if move.writes}
        typed = [move.step.with_ for move in self._moves if move.verb == "fill" and move.view.url in forms]
        return (names_in(typed) & self._variable) - self._picking

    @cached_property
    def _selected(self) -> set[str]:
        steps = list(walk(self.draft.workflow.steps))
        elsewhere = names_in([step.with_ for step in steps if not step.select])
        return (names_in([step.with_ for step in steps if step.select]) & self._variable) - self._picking - elsewhere


def recorded_values(workflow: Workflow, folder: Path) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for name, parameter in workflow.parameters.items():
        value = parameter.default if parameter.example is None else parameter.example
        if parameter.type == "file" and isinstance(value, str) and not Path(value).is_file():
            (stand_in := folder / PureWindowsPath(value).name).write_text("A try-out's file, which is never sent.")
            value = str(stand_in)
        if value is not None:
            values[name] = value
    return values


def secrets_for(workflow: Workflow, known: Mapping[str, str]) -> dict[str, str]:
    """With no row at hand, a row's secret is made up, of each kind of character that a form may ask for."""
    stand_ins = {name: f"Tr7-{os.urandom(6).hex()}" for name in workflow.row_secrets}
    return stand_ins | {name: text for name, text in known.items() if name in workflow.secrets}


def made_up(text: str) -> str:
    """Another text of the same form, so that a field which checks for an address, a date or a length takes it."""
    if word := re.search(r"(?![a-z]*://)[^\W\d_]{3,}", text):
        last = word[0][-1]
        other = chr(ord(last) + 1) if template.width(last) > 1 else "x" if last.lower() == "q" else "q"
        return text[: word.end() - 1] + (other.upper() if last.isupper() else other) + text[word.end() :]
    # The last digit that moves down stays within a month's days, an hour's minutes and most limits.
    digit = re.search(r"[2-9](?=[^2-9]*$)", text) or re.search(r"\d(?=\D*$)", text)
    if digit is None:
        return text
    return text[: digit.start()] + str(int(digit[0]) + (-1 if digit[0] > "1" else 1)) + text[digit.end() :]


def _names_taken(picks: list[Pick]) -> set[str]:
    return {spot.name for pick in picks for spot in pick.spots}
