"""All that a runner needs to go on behind a write."""

from dataclasses import dataclass

from wellworn.core.workflow.template import Value
from wellworn.replayer.resuming.landing import Landing
from wellworn.replayer.resuming.position import Position


@dataclass(frozen=True)
class ResumePoint:
    position: Position
    values: dict[str, Value]  # those that the run had read or named by then
    ids: dict[str, list[str]]
    landing: Landing | None  # None where the next step opens a page of its own
