"""What a script makes of a click or a hover: it stays on the page, or loads an address that the HTML holds.

Rows in the browser show which. A step keeps every source of its address that has matched in all rows so far.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from urllib.parse import unquote_plus

from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.replayer.direct.constraints import UnfamiliarRow
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.offers import Offers, in_attributes
from wellworn.replayer.direct.openers import record_around

_STAYS = "stays"
_QUOTED = re.compile(r"""(["'])([^"'\\\s]+)\1""")


@dataclass
class Effect:
    """What followed a step in the browser."""

    address: str = ""  # of the page that the step loaded
    besides: str = ""  # what else a script did before the next page came, which the site may remember


@dataclass
class Clicks:
    """In a predicted row, `effects` are the browser's, by the `id` of their step. They narrow what is known."""

    known: dict[str, list[str]] = field(default_factory=dict)  # by a step's number
    effects: Mapping[int, Effect] | None = None

    def address_after(self, step: Step, workflow: Workflow, offers: Offers) -> tuple[str, list[str]]:
        """The address, which is empty if the page stays, and its sources. No step of a proof has any."""
        number = next((str(at) for at, one in enumerate(walk(workflow.steps)) if one is step), "")
        offers = {name: text for name, text in offers.items() if text.startswith("http")} | {_STAYS: ""}
        if number and self.effects is not None:
            self._narrow(number, step, self.effects.get(id(step)), offers)
        if not self.known.get(number):
            raise only_a_script_knows(step)
        readings = {offers.get(source) for source in self.known[number]}
        if len(readings) != 1 or (address := readings.pop()) is None:
            raise UnfamiliarRow(f"The rows so far do not show where `{step}` would lead.")
        return address, self.known[number]

    def _narrow(self, number: str, step: Step, effect: Effect | None, offers: Offers) -> None:
        if effect is None:
            raise only_a_script_knows(step)
        if effect.besides:
            raise NeedsBrowser(f"After `{step}`, a script {effect.besides}.")
        fitting = [name for name, text in offers.items() if unquote_plus(text) == unquote_plus(effect.address)]
        self.known[number] = [name for name in self.known.get(number, fitting) if name in fitting]


def only_a_script_knows(step: Step) -> NeedsBrowser:
    return NeedsBrowser(f"Only the page's script knows what `{step}` does.")


def addresses_around(element: Node, document: Document) -> Offers:
    """The addresses in the attributes around the element, and the links of its record."""
    offers = in_attributes(element, document)
    for depth, outer in enumerate(lineage(element)):
        for place, (_, text) in enumerate(_QUOTED.findall(outer.get("onclick", ""))):
            offers[f"onclick {depth} {place}"] = document.address(text)
    return offers | {name: document.address(link.get("href", "")) for name, link in links_beside(element)}


def links_beside(element: Node) -> Iterator[tuple[str, Node]]:
    """The links of the element's record, each named by its place in that record."""
    record = record_around(element)
    for link in record.iterfind(".//a[@href]"):
        line = lineage(link)
        places = [outer.index(inner) for inner, outer in pairwise(line[: line.index(record) + 1])]
        yield f"link {places}", link
