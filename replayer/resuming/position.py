"""A write's position among a workflow's steps: what a run has done by then, and what is left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from wellworn.core.workflow.model import Step, walk
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in


@dataclass(frozen=True)
class Level:
    """One list of steps on the way to the write. `step` is the write, or the loop or branch that holds it."""

    steps: list[Step]
    at: int
    round: int = 0  # where `step` is a loop
    has_rounds_left: bool = False

    @property
    def step(self) -> Step:
        return self.steps[self.at]


@dataclass(frozen=True)
class Position:
    levels: tuple[Level, ...]  # the outermost first

    @classmethod
    def of(cls, write: Step, steps: list[Step], rounds: Sequence[int], values: Values) -> Self | None:
        """None if the write is not in one loop for each of the rounds."""
        way = _way_to(write, steps)
        if sum(bool(level.step.each) for level in way) != len(rounds):
            return None
        numbers = iter(rounds)
        return cls(tuple(_in_round(level, next(numbers), values) if level.step.each else level for level in way))

    @property
    def write(self) -> Step:
        return self.levels[-1].step

    @property
    def loops(self) -> list[Level]:
        return [level for level in self.levels if level.step.each]

    def names_used(self) -> set[str]:
        """The values that the steps so far have used or read. A loop that is under way does not use up its list."""
        done = [self.write, *(step for level in self.levels for step in level.steps[: level.at])]
        done += [step for loop in self.loops if loop.round for step in loop.step.steps]
        return names_of(done) | names_in([level.step.if_ for level in self.levels])

    def steps_left(self) -> Iterator[Step]:
        """In the order in which a run may come to them. A loop with rounds left follows once more, as a whole."""
        for level in reversed(self.levels):
            yield from walk(level.steps[level.at if level.has_rounds_left else level.at + 1 :])


def names_of(steps: list[Step]) -> set[str]:
    return names_in(steps) | {name for step in walk(steps) for name in (step.each, step.as_) if name}


def _in_round(loop: Level, number: int, values: Values) -> Level:
    items = values.get(loop.step.each or "", [])
    return Level(loop.steps, loop.at, number, has_rounds_left=not isinstance(items, str) and number + 1 < len(items))


def _way_to(write: Step, steps: list[Step]) -> list[Level]:
    for at, step in enumerate(steps):
        if step is write:
            return [Level(steps, at)]
        for block in step.blocks.values():
            if inner := _way_to(write, block):
                return [Level(steps, at), *inner]
    return []
