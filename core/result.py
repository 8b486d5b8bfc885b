"""The result of a run, and the ledger's entry for a write."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, computed_field

from wellworn.core.bookmark import Bookmark
from wellworn.core.workflow.template import Value

Status = Literal["succeeded", "failed", "uncertain", "partial", "rehearsed"]
Cause = Literal[
    "changed", "unreachable", "login", "refused", "no_match", "no_workflow", "unproved", "interrupted", "bad_input"
]
ProofKind = Literal["page", "response", "person", "fresh page", "backend"]  # weakest first

Matches = Literal["none", "several"]
WriteState = Literal["sent", "proved", "refused"]

ENTRY_VERSION = 2
EXPLORING = "exploring"  # used as the workflow's name for a task that the agent did from the start
LONGEST_SUMMARY = 300
_EXIT_CODES = {"succeeded": 0, "rehearsed": 0, "failed": 1, "uncertain": 3, "partial": 4}


class Write(BaseModel):
    """A write that was sent, or may have been sent."""

    number: int
    what: str
    request: str | None = None  # None where the guard could not see it
    state: WriteState = "sent"
    response: int | None = None
    proof: ProofKind | None = None
    proof_failed: bool = False  # the site accepted the write and could be read, but did not show the write


class Entry(Write):
    """A write in the ledger, with all that is needed to repeat its proof later."""

    version: int = ENTRY_VERSION
    state: WriteState = Field(default="sent", frozen=True)  # replayer/writes/state.py changes these two
    proof: ProofKind | None = Field(default=None, frozen=True)
    write: str | int | None = None  # its name in the workflow's WritePlan; None where no workflow recorded it
    claim: str = ""  # equal for writes whose proofs could be confused
    baseline: list[int | None] = []  # for each check of the proof
    page: str = ""
    created: str | None = None
    values: dict[str, Value] = {}  # those that the proof and the outputs need, without secrets
    ids: dict[str, list[str]] = {}  # the site's ids for those values
    is_last_round: bool = True  # of the `each` steps around it
    ends_task: bool = False  # no step follows it
    at_most_once: bool = True
    loop_item: str | None = None  # a digest of the `once_per` name of the item that the write is for
    bookmark: Bookmark | None = None  # where the task goes on behind it
    seals: dict[str, str] = {}  # of the row's secrets; see library/seals.py
    caveat: str = ""  # why a passing proof would not be enough
    moved_proofs: list[tuple[str, str]] = []  # a check of the workflow and the one that was used instead, as JSON

    @classmethod
    def from_stored(cls, text: str) -> Self:
        data = json.loads(text)
        return cls.model_validate(data if "version" in data else _from_version_1(data))


def _from_version_1(data: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had the write's position in `step` (-1 for an agent's write), and ids in `values` as `name|id`."""
    stored = data["values"]
    return data | {
        "write": data["step"] if data["step"] >= 0 else None,
        "values": {name: value for name, value in stored.items() if not name.endswith("|id")},
        "ids": {name.removesuffix("|id"): ids for name, ids in stored.items() if name.endswith("|id")},
    }


class Heal(BaseModel):
    line: int | None = None
    was: str
    now: str


class StepRecord(BaseModel):
    line: int | None = None
    step: str
    started: float  # seconds into the run
    seconds: float = 0
    outcome: Literal["done", "skipped", "held", "stopped"] = "stopped"  # held: by a dry run or a faked write


class Branch(BaseModel):
    line: int | None = None
    took: Literal["then", "else"]


class Blocked(BaseModel):
    request: str
    fields: dict[str, list[str]] = {}


@dataclass
class Spent:
    """What a model has cost so far."""

    calls: int = 0
    fresh_tokens: int = 0
    cached_tokens: int = 0  # read from the prompt cache, at a fraction of the price

    @property
    def tokens(self) -> int:
        return self.fresh_tokens + self.cached_tokens


class Result(BaseModel):
    status: Status
    reason: str = ""
    cause: Cause | None = None
    matches: Matches | None = None  # with the cause no_match: how many records matched, if that stopped the run
    retryable: bool = False
    proof: ProofKind | None = None
    outputs: dict[str, Value] = {}
    answer: str | None = None  # the model's answer to a task that only reads. It is not checked.
    writes: list[Write] = []
    unproved: list[str] = []  # the values that were sent, but that no proof checks
    branches: list[Branch] = []
    items_done_before: int = 0  # items of a `once_per` loop that this run skipped
    downloads: list[str] = []
    healed: list[Heal] = []
    blocked: list[Blocked] = []
    at_most_once: bool = True
    way: Literal["browser", "direct"] | None = None  # None where no replay ran to a result, as after a crash
    why_browser: str | None = None  # why the browser was used in a run that was asked to be direct
    fallback_required: bool = False
    handed_over: str | None = None  # why the replay stopped, where a new repair or the agent then took over
    model_calls: int = 0
    model_tokens: int = 0
    candidate: str | None = None  # the path of a repaired workflow that this run saved beside the original
    needs_approval: list[str] = []  # why the candidate does not take the next request by itself
    repair: str | None = None  # the path of the repair that ran in place of the file that was given
    workflow: str = ""
    run: str = ""
    line: int | None = None  # of the step that stopped
    column: int | None = None  # which tells apart the checks on one line
    page: str | None = None  # the address that it stopped at
    seconds: float = 0
    steps: list[StepRecord] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        """One line, for an alert. What matters most comes first, since a subject line is often cut."""
        detail = f"proof: {self.proof}" if self.proof else self.cause
        head = f"{self.workflow or 'wellworn'} {self.status}" + (f" ({detail})" if detail else "")
        line = head + (f", run {self.run}" if self.run else "") + (f": {self.reason}" if self.reason else "")
        line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", line).strip()
        return line if len(line) <= LONGEST_SUMMARY else line[: LONGEST_SUMMARY - 1] + "…"

    @property
    def exit_code(self) -> int:
        return 2 if self.cause == "bad_input" else _EXIT_CODES[self.status]

    def raise_for_status(self) -> Self:
        """Raises RunFailed unless the run succeeded, or was a dry run that reached its write."""
        if self.exit_code:
            raise RunFailed(self)
        return self


class RunFailed(Exception):
    """A run ended `failed`, `uncertain` or `partial`. Only after `failed` is it safe to run again."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        result = self.result
        where = f" at line {result.line}" if result.line else ""
        run = f" (run {result.run})" if result.run else ""
        return f"{result.workflow or 'The task'} ended {result.status}{where}{run}: {result.reason}"
