"""What needs a person, as `wellworn status` tells it."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, computed_field

from wellworn.core.workflow.template import Value

# The most urgent is first.
Kind = Literal["uncertain", "crashed", "partial", "stopped", "unstarted", "login", "failing", "healing"]
_NOUNS: dict[Kind, str] = {
    "uncertain": "uncertain run",
    "crashed": "crashed run",
    "partial": "partial run",
    "stopped": "stopped batch",
    "unstarted": "unstarted job",
    "login": "expired login",
    "failing": "failing workflow",
    "healing": "healing workflow",
}


def _plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("ch") else "s")


class Move(BaseModel):
    why: str
    command: str  # quoted for this system's shell


class Concern(BaseModel):
    kind: Kind
    workflow: str
    site: str
    account: str = ""
    run: str  # for a workflow or a login, the latest run that shows it; an unstarted job has an id of its own
    started: str
    key: str | None = None
    params: dict[str, Value] = {}
    reason: str
    next: list[Move]  # the first is the one to begin with


class Overview(BaseModel):
    concerns: list[Concern]
    recent_days: int
    recent_runs: dict[str, int]  # the finished runs of those days, by status

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        """One line, for an alert."""
        counts = Counter(concern.kind for concern in self.concerns)
        parts = [f"{count:,} {_plural(_NOUNS[kind]) if count > 1 else _NOUNS[kind]}" for kind, count in counts.items()]
        return f"Needs a person: {', '.join(parts)}." if parts else "Nothing needs a person."

    @property
    def exit_code(self) -> int:
        return 1 if self.concerns else 0
