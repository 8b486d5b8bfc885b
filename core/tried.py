"""What a try-out saw on the live site. These events follow the recording's own in a trace.

`move` is the place in the trace of the recorded action that an event is about.
"""

from typing import Literal

from pydantic import BaseModel

from wellworn.core.workflow.template import Value


class SecondValues(BaseModel):
    """The values of the second session."""

    kind: Literal["second_values"] = "second_values"
    values: dict[str, Value] = {}


class SecondPage(BaseModel):
    """What the second session's tab showed after a move. Text that the recording never showed is scrambled."""

    kind: Literal["second_page"] = "second_page"
    move: int
    xml: str


class LaterPage(BaseModel):
    """What the tab showed after a move, when the try-out made that move again with the recorded values."""

    kind: Literal["later_page"] = "later_page"
    move: int
    url: str
    xml: str


class SecondWrite(BaseModel):
    """A write of the second session, which was held and never reached the site."""

    kind: Literal["second_write"] = "second_write"
    move: int
    method: str
    url: str
    fields: dict[str, list[str]] = {}
    values: dict[str, Value] = {}
    controls: list[str] = []  # the names of the page's own fields
    ids: dict[str, list[str]] = {}  # what the page called the records and options that the values name


class Verdict(BaseModel):
    """Whether one option of a compiler's decision held on the site."""

    kind: Literal["verdict"] = "verdict"
    decision: str
    option: str
    holds: bool
    evidence: str
    misleads: bool = False  # it said something false, so it is worse than no option at all


Remedy = Literal["show the step", "show the result", "second example", "name the output", "try again", "edit"]


class Problem(BaseModel):
    """Why a workflow is not ready."""

    step: str = ""
    cause: str
    remedy: Remedy

    def __str__(self) -> str:
        return f"at `{self.step}`. {self.cause}" if self.step else self.cause


class Ending(BaseModel):
    """How the try-out ended."""

    kind: Literal["tried"] = "tried"
    steps: list[str] = []  # of the workflow that was tried last
    problem: Problem | None = None
    untried: list[str] = []  # what the site could not offer, or what could not be tried without a write
    opened: list[str] = []  # the other records that were opened


Sighting = SecondValues | SecondPage | LaterPage | SecondWrite | Verdict | Ending
