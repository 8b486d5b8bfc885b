"""Finds the validated workflow that a sentence asks for, or says why there is none. It never guesses."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from wellworn.core.workflow import template
from wellworn.core.workflow.template import Value
from wellworn.library.matching import english
from wellworn.library.matching.slots import Unclear, load_blanks
from wellworn.library.matching.wording import fixed_words, folded, read, sieve, wording_of
from wellworn.library.versions.store import Version, Versions

MOST_FITS = 200
SHORTLIST = 20
_ON_SITE = "(:site IS NULL OR :site IN (site, proved_on))"


@dataclass(frozen=True)
class Match:
    version: Version
    values: dict[str, Value]
    wording: str


@dataclass(frozen=True)
class Miss:
    reason: str
    is_near: bool = False  # a known wording fits, so no model is asked to read it otherwise
    is_tie: bool = False
    idle: list[Match] = field(default_factory=list)  # these fit, but are not in use


class _Fit(NamedTuple):
    version_id: int
    wording: str
    values: dict[str, Value] | Unclear


def match(versions: Versions, sentence: str, site: str | None = None) -> Match | Miss:
    """Of the wordings that fit, only those with the most fixed words count: a shorter one has swallowed the rest."""
    fits = _fits(versions, sentence, site)
    wordings = {fit.wording for fit in fits}
    best = [fit for fit in fits if not any(_extends(other, fit.wording) for other in wordings)]
    ids = ",".join(str(fit.version_id) for fit in best)
    return _decide(best, {version.id: version for version in versions.select(f"id IN ({ids})")})


def _fits(versions: Versions, sentence: str, site: str | None) -> list[_Fit]:
    rows = versions.db.execute(
        f"SELECT id, wording, slots, state FROM wordings JOIN versions ON id = version "
        f"WHERE :sentence LIKE sieve AND {_ON_SITE} ORDER BY length(sieve) DESC, state != 'validated', id DESC",
        {"sentence": folded(sentence), "site": site},
    )

    @cache
    def reading(wording: str, slots: str) -> dict[str, Value] | Unclear | None:
        try:
            return read(wording, load_blanks(slots), sentence)
        except Unclear as doubt:
            return doubt

    fits = []
    for version_id, wording, slots, _ in rows:
        if (values := reading(wording, slots)) is not None:
            fits.append(_Fit(version_id, wording, values))
        if len(fits) == MOST_FITS:
            break
    rows.close()
    return fits


@cache
def _extends(longer: str, shorter: str) -> bool:
    words, own = english.words(fixed_words(longer)), english.words(fixed_words(shorter))
    rest: Iterator[str] = iter(words)
    return len(words) > len(own) and all(word in rest for word in own)


def _decide(fits: list[_Fit], by_id: dict[int, Version]) -> Match | Miss:
    clear = [Match(by_id[fit.version_id], fit.values, fit.wording) for fit in fits if isinstance(fit.values, dict)]
    if usable := [one for one in clear if one.version.state == "validated"]:
        return _unless_tied(usable)
    if clear:
        return _not_in_use(clear)
    for version_id, _, doubt in fits:
        version = by_id[version_id]
        if version.state == "validated":
            reason = f"The task is like {version}, but {doubt}. If that is the value, put it in quotes."
            return Miss(reason, is_near=True)
    return Miss("No validated workflow does this task.")


def _unless_tied(usable: list[Match]) -> Match | Miss:
    first, *others = usable
    for rival in others:
        if (rival.version, rival.values) != (first.version, first.values):
            names = " and ".join(f"{one.version} on {one.version.site}" for one in (first, rival))
            reason = f"The task fits {names} equally. Name the site with --url, or use `wellworn run NAME`."
            return Miss(reason, is_near=True, is_tie=True)
    return first


def _not_in_use(idle: list[Match]) -> Miss:
    version = max((one.version for one in idle), key=lambda one: (one.state != "retired", one.id))
    state = "only a candidate" if version.state == "candidate" else version.state
    if version.state == "invalid":
        move = f"`wellworn run {version.name}` lets the agent repair it"
    elif version.proved_on:
        move = f"`wellworn validate {version}` proves it again"
    else:
        move = f"`wellworn validate {version}` proves it"
    return Miss(f"{version} does this task, but it is {state}. {move}.", is_near=True, idle=idle)


def shortlist(versions: Versions, sentence: str, site: str | None = None) -> list[Version]:
    """The validated workflows that a model is shown: those that share the most words with the sentence."""
    said = english.content_words(sentence)
    rows = versions.db.execute(
        f"SELECT id, task FROM versions WHERE state = 'validated' AND {_ON_SITE}", {"site": site}
    )
    best = nlargest(SHORTLIST, rows, key=lambda row: len(said & english.content_words(row[1])))
    return [versions.get(version_id) for version_id, _ in best]


def checked_pick(version: Version, spans: dict[str, str], sentence: str, offered: list[Version]) -> Match | Miss:
    """A model's choice is only a proposal. It stands if its wording reads the sentence by the usual rules."""
    blanks = load_blanks(version.slots)
    refused = f"The model chose {version}, which was not accepted:"
    if any(other.id != version.id and sieve(other.task) == sieve(version.task) for other in offered):
        reason = f"{refused} another workflow has the same task. Name the site with --url."
        return Miss(reason, is_near=True, is_tie=True)
    if not {*template.names(version.task)} & blanks.keys() <= spans.keys() <= blanks.keys():
        return Miss(f"{refused} it did not give the values that the task takes.")
    wording = wording_of(sentence, spans)
    if wording is None or sieve(wording) is None:
        return Miss(f"{refused} its values do not each stand once in the sentence.")
    if word := english.departure(fixed_words(wording), fixed_words(version.task)):
        return Miss(f"{refused} “{word}” asks for something else.")
    if stray := english.unused_value(fixed_words(wording), fixed_words(version.task)):
        return Miss(f"{refused} it has no place for “{stray}”.")
    try:
        values = read(wording, blanks, sentence)
    except Unclear as doubt:
        return Miss(f"{refused} {doubt}.")
    return Miss(f"{refused} its values cannot be told apart.") if values is None else Match(version, values, wording)
