"""How a row's write is made of the site's data.

A part keeps every source that has matched in all rows so far. If those sources disagree, the browser runs the row.
"""

import json
from typing import Any

from pydantic import BaseModel

from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow import template
from wellworn.core.workflow.left_out import is_blank
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in
from wellworn.replayer.bare.parts import Envelope, Place, as_json, parts_of, put_together, spelled, taken_apart
from wellworn.replayer.bare.reads import Read
from wellworn.replayer.bare.sources import Source, Supply
from wellworn.replayer.direct.constraints import UnfamiliarRow
from wellworn.replayer.direct.traits import digest_of
from wellworn.replayer.writes.exchange import WireRequest

MOST_CODES = 1000
Rules = dict[str, dict[str, str]]  # by what a step types: the attributes of its field that limit values


class Part(BaseModel):
    place: Place
    sources: list[Source]
    codes: dict[str, str] = {}  # by the digest of a label: what the page sent for it, in JSON
    id_of: str | None = None  # the parameter, where `sends` has this part as its id

    def value_in(self, supply: Supply) -> Any:
        readings = {supply.json_of(source, self.codes) for source in self.sources}
        if len(readings) != 1 or (reading := readings.pop()) is None:
            raise UnfamiliarRow(f"The rows so far do not show what the page would send as {spelled(self.place)}.")
        return json.loads(reading)

    def narrow(self, value: Any, supply: Supply) -> None:
        sent = as_json(value)
        for source in self.sources:
            if source.kind == "code":
                self.codes = dict(list(self.codes.items())[-MOST_CODES:])
                self.codes.setdefault(supply.label_of(source), sent)
        self.sources = [source for source in self.sources if supply.json_of(source, self.codes) == sent]


class Recipe(BaseModel):
    born: str  # the run in which it got its present reads and rules; only rows since then have tested it
    envelope: Envelope
    parts: list[Part]
    reads: list[Read]
    rules: Rules = {}
    referer: str = ""
    has_cookies: bool = False

    def request(self, supply: Supply) -> WireRequest:
        """Without its cookies. Raises UnfamiliarRow."""
        request = put_together(self.envelope, {part.place: part.value_in(supply) for part in self.parts})
        if self.referer:
            request.headers["referer"] = self.referer
        return request

    def narrow(self, real: WireRequest, supply: Supply) -> None:
        """Keeps the sources that give this write. Raises NeedsBrowser if a part is left with none."""
        envelope, tree = taken_apart(real)
        sent = dict(parts_of(tree, {part.place for part in self.parts}))
        odd = sent.keys() ^ {part.place for part in self.parts}
        if odd or envelope != self.envelope:
            what = min(map(spelled, odd), default="this request")
            raise NeedsBrowser(f"The page builds its write differently from row to row: only some rows have {what}.")
        for part in self.parts:
            part.narrow(sent[part.place], supply)
        self.has_cookies |= bool(real.header("cookie"))

    def refuse_if_unexplained(self, workflow: Workflow, values: Values) -> None:
        if unexplained := list(dict.fromkeys(spelled(part.place) for part in self.parts if not part.sources)):
            raise NeedsBrowser(
                f"The page computes {', '.join(unexplained[:5])}: no value, constant or record of the site gives it."
            )
        used = {name for read in self.reads for name in read.parameters} | self.names_of("value", "list", "id", "code")
        entered = names_in([[step.open, str(step.target or ""), step.with_] for step in workflow.steps])
        for name, parameter in workflow.parameters.items():
            if name in entered - used and parameter.type != "boolean" and not is_blank(values.get(name, "")):
                raise NeedsBrowser(f"No request shows what the page does with {name}. The site may remember it.")

    def names_of(self, *kinds: str) -> set[str]:
        """The parameters that sources of these kinds take."""
        sources = [source for part in self.parts for source in part.sources if source.kind in kinds]
        return {name for one in sources for name in (template.names(one.name) if one.kind == "value" else [one.name])}


def kind_of_row(workflow: Workflow, values: Values) -> str:
    """Each kind has a recipe of its own, since a blank value or a tick often changes which fields are sent."""
    return digest_of(
        [
            values.get(name) if parameter.type == "boolean" else is_blank(values.get(name, ""))
            for name, parameter in workflow.parameters.items()
        ]
    )
