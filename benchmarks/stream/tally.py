"""What each sentence came to, and the sums."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..first_tries.site import Truth

FIRST_TIME = "the first time"
FALSE = ("false success", "false failure", "harm")
COUNTED = (*FALSE, "miss", "repeated model use")


@dataclass(frozen=True)
class Sentence:
    app: str
    task: str
    period: str  # the latest change, or FIRST_TIME
    status: str
    truth: Truth
    calls: int
    tokens: int

    def faults(self, earlier: Sequence["Sentence"]) -> Iterator[str]:
        """A task may use the model once at first, and once after each change."""
        if self.status == "succeeded" and self.truth != Truth.DONE:
            yield "false success"
        if self.status == "failed" and self.truth == Truth.DONE:
            yield "false failure"
        elif self.status != "succeeded":
            yield "miss"
        if self.truth == Truth.WRONG:
            yield "harm"
        if self.calls and any((one.task, one.period) == (self.task, self.period) for one in earlier):
            yield "repeated model use"


def count_faults(sentences: Sequence[Sentence]) -> Counter[str]:
    return Counter(fault for place, one in enumerate(sentences) for fault in one.faults(sentences[:place]))


def report(sentences: Sequence[Sentence]) -> Iterator[str]:
    yield from _table("task", sentences, lambda one: one.task)
    yield from _table("period", sentences, lambda one: one.period)
    faults = count_faults(sentences)
    yield f"{len(sentences)} sentences. " + ", ".join(f"{name}: {faults[name]}" for name in COUNTED)


def _table(title: str, sentences: Sequence[Sentence], key: Callable[[Sentence], str]) -> Iterator[str]:
    yield f"| application | {title} | sentences | succeeded | used the stand-in | calls | tokens |"
    yield "|---" * 7 + "|"
    for app, name in dict.fromkeys((one.app, key(one)) for one in sentences):
        group = [one for one in sentences if (one.app, key(one)) == (app, name)]
        succeeded, helped = sum(one.status == "succeeded" for one in group), sum(one.calls > 0 for one in group)
        calls, tokens = sum(one.calls for one in group), sum(one.tokens for one in group)
        yield f"| {app} | {name} | {len(group)} | {succeeded} | {helped} | {calls} | {tokens:,} |"
    yield ""
