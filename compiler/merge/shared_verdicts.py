"""What one recording's try-out took from the site's data counts for the others, if their replies show it too."""

from dataclasses import replace

from wellworn.compiler.pipeline import compile_trace
from wellworn.core.trace import Trace
from wellworn.core.tried import Sighting, Verdict

_FROM_DATA = ("id", "data proof")  # in this order, since a proof may need an id


def without_data_verdicts(trace: Trace) -> Trace:
    return replace(trace, tried=[one for one in trace.tried if not _is_of(one, _FROM_DATA)])


def with_shared_data_verdicts(traces: list[Trace]) -> list[Trace]:
    """An option that some recording lacks is taken from all. They then agree on the page's proof, as without data."""
    shared = list(map(without_data_verdicts, traces))
    for name in _FROM_DATA:
        if held := _held(traces, name):
            _share(held, name, shared)
    return shared


def _held(traces: list[Trace], name: str) -> dict[str, Verdict]:
    """The verdicts for decisions of this name that held in some try-out, by their option."""
    verdicts = (one for trace in traces for one in trace.tried if isinstance(one, Verdict) and _is_of(one, (name,)))
    return {one.option: one for one in verdicts if one.holds}


def _share(held: dict[str, Verdict], name: str, traces: list[Trace]) -> None:
    offers = [_offered(trace, name) for trace in traces]
    common = [option for option in held if all(option in offered for offered in offers)]
    for trace, offered in zip(traces, offers, strict=True):
        trace.tried.extend(held[option].model_copy(update={"decision": offered[option]}) for option in common)


def _is_of(sighting: Sighting, names: tuple[str, ...]) -> bool:
    return isinstance(sighting, Verdict) and sighting.decision.startswith(tuple(f"{name} " for name in names))


def _offered(trace: Trace, name: str) -> dict[str, str]:
    """Each option of the decisions of this name, with its decision's key."""
    analysis = compile_trace(trace).analysis
    decisions = [one for one in analysis[0].decisions.made.values() if one.name == name] if analysis else []
    return {words: decision.key for decision in decisions for words, _ in decision.options()}
