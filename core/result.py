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
    is_baseline_of_html: bool = False  # it was counted without drawing the list
    is_of_an_old_page: bool = False  # the login may have expired before the baseline was read
    list_total: int | None = None  # where the baseline skipped further pages, how many records the list had
    highest_listed: int | None = None  # and the highest number in their links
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


def _told(default: object, description: str) -> Any:
    """A field of the result. Its description goes into the manual and the MCP tools' schemas."""
    return Field(default=default, description=description)


class Result(BaseModel):
    status: Status = Field(description="How the run ended.")
    reason: str = _told("", "Why, in words for a person.")
    cause: Cause | None = _told(None, "Why, as a name for a program.")
    matches: Matches | None = _told(None, "With the cause `no_match`, how many records matched.")
    retryable: bool = _told(False, "Whether a later try may help.")
    proof: ProofKind | None = _told(None, "The weakest evidence for any write.")
    outputs: dict[str, Value] = _told({}, "The texts and tables that were read.")
    answer: str | None = _told(None, "The model's unchecked answer to a task that only reads.")
    writes: list[Write] = _told([], "Each write, with its `state`: `proved`, `refused`, or `sent` while in doubt.")
    unproved: list[str] = _told([], "The values that were sent, but that no proof checks.")
    branches: list[Branch] = _told([], "The side that each `if` took.")
    items_done_before: int = _told(0, "How many items of a `once_per` loop were skipped.")
    downloads: list[str] = _told([], "The paths of the saved files.")
    healed: list[Heal] = _told([], "The targets that were found under another description.")
    blocked: list[Blocked] = _told([], "The requests that the guard held back.")
    at_most_once: bool = _told(True, "False if a write went out that the guard did not send itself.")
    way: Literal["browser", "direct"] | None = _told(None, "`browser` or `direct`, and empty after a crash.")
    why_browser: str | None = _told(None, "Why a run that was asked to be direct used the browser.")
    fallback_required: bool = _told(False, "Whether the site has changed, and nothing finished the run.")
    handed_over: str | None = _told(None, "Why the replay stopped, if a repair or the agent took over.")
    model_calls: int = _told(0, "How often a model was asked.")
    model_tokens: int = _told(0, "What those calls used.")
    candidate: str | None = _told(None, "The path of a repair that this run saved.")
    needs_approval: list[str] = _told([], "Why that repair will not run by itself.")
    repair: str | None = _told(None, "The path of the repair that ran in place of your file.")
    workflow: str = _told("", "The workflow's name.")
    run: str = _told("", "The id for `report` and `settle`.")
    line: int | None = _told(None, "The line of the step that stopped.")
    column: int | None = _told(None, "The column, which tells apart the checks on that line.")
    page: str | None = _told(None, "The address at which it stopped.")
    seconds: float = _told(0, "How long the run took.")
    steps: list[StepRecord] = _told([], "Each step, with its time and outcome.")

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
