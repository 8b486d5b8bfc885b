"""Where a run is in its workflow: the list of steps that it is doing, and the loops and branches around that."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from wellworn.core.workflow.model import Step
from wellworn.replayer.items import Round


@dataclass
class Loop:
    """An `each` that is under way."""

    name: str  # of the item
    rounds_left: list[Round]
    outer_item: str | None
    turn: AsyncExitStack  # held until the loop is left, so that no other run does its items meanwhile
    rounds_begun: int = 0


@dataclass(eq=False)
class Block:
    """One pass through a list of steps: the workflow's own, one side of an `if`, or one round of an `each`."""

    written: list[Step]  # as the workflow has them
    steps: list[Step]  # as they are done, which differs after a repair
    owner: Step | None = None
    is_last_round: bool = True  # of all loops around it
    writes_before: int = 0  # how many the run had made when this pass began
    loop: Loop | None = None
    at: int = field(default=0, init=False)  # the index of the current step
