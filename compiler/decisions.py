"""The compiler's guesses. Each is a named decision with ranked options, which a try-out's verdicts settle."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, Literal, TypeVar

from wellworn.core.tried import Ending, Sighting, Verdict

MOST_OPTIONS = 40
Name = Literal[
    "login",
    "request",
    "overlay",
    "target",
    "check",
    "untouched",
    "guard",
    "id",
    "data proof",
    "proof",
    "list request",
    "shortcut",
]
T = TypeVar("T")


@dataclass
class Decision(Generic[T]):
    name: Name
    move: int  # the place in the trace of the action that it is about
    key: str  # the same in every compilation of the trace
    question: str
    spell: Callable[[T], str]
    verdicts: dict[str, Verdict]  # by option
    _unseen: Iterator[T]  # worked out only when needed, since an option may cost a search of a large page
    _seen: dict[str, T] = field(default_factory=dict)
    chosen: T | None = None

    def options(self) -> Iterator[tuple[str, T]]:
        """Each option in words and as it is used, the best first."""
        yield from list(self._seen.items())
        for option in self._unseen:
            if (words := self.spell(option)) not in self._seen:
                self._seen[words] = option
                yield words, option

    def open_options(self) -> Iterator[T]:
        """The options that the site has not refuted."""
        return (option for words, option in self.options() if words not in self.verdicts or self.verdicts[words].holds)

    def verdict(self, option: T, *, holds: bool, evidence: str) -> Verdict:
        return Verdict(decision=self.key, option=self.spell(option), holds=holds, evidence=evidence)

    def settle(self) -> None:
        """Takes the option that held, or else the best that is not refuted, or else the best that does not mislead."""
        held = {words for words, verdict in self.verdicts.items() if verdict.holds}
        rankings = (
            (option for words, option in (self.options() if held else ()) if words in held),
            self.open_options(),
            (option for words, option in self.options() if not self.verdicts[words].misleads),
        )
        self.chosen = next((option for ranking in rankings for option in ranking), None)


@dataclass
class Decisions:
    tried: list[Sighting] = field(default_factory=list)
    made: dict[str, Decision[Any]] = field(default_factory=dict)

    def choose(
        self,
        name: Name,
        move: int,
        question: str,
        options: Iterable[T],
        *,
        part: object = "",
        spell: Callable[[T], str] = str,
    ) -> T | None:
        """Returns the chosen option, if there is any. `part` tells apart several decisions about one move."""
        key = f"{name} {move} {part}".strip()
        verdicts = {one.option: one for one in self.tried if isinstance(one, Verdict) and one.decision == key}
        decision = Decision(name, move, key, question, spell, verdicts, islice(options, MOST_OPTIONS))
        decision.settle()
        self.made[key] = decision
        return decision.chosen

    @property
    def steps_tried(self) -> list[str]:
        return next((one.steps for one in self.tried if isinstance(one, Ending)), [])

    def named(self, name: Name) -> list[Decision[Any]]:
        return [one for one in self.made.values() if one.name == name and one.chosen is not None]
