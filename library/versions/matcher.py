"""Finds the validated workflow that a sentence asks for, or says why there is none. It never guesses."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from wellworn.core.workflow import template
from wellworn.core.workflow.template import Value
from wellworn.library.matching import chinese, english, languages
from wellworn.library.matching.slots import Unclear, load_blanks
from wellworn.library.matching.wording import fixed_words, folded, read, sieve, wording_of
from wellworn.library.versions.store import Version, Versions

MOST_FITS = 200
SHORTLIST = 20
MOST_SUGGESTIONS, LONGEST_COMPARED = 3, 300
_ON_SITE = "(:site IS NULL OR :site IN (site, proved_on))"


@dataclass(frozen=True)
class Match:
    version: Version
    values: dict[str, Value]
    wording: str


@dataclass(frozen=True)
class Miss:
    reason: str
    is_near: bool = False  # a known wording fits, so no model is asked
    is_tie: bool = False
    idle: list[Match] = field(default_factory=list)  # these fit, but are not in use


class _Fit(NamedTuple):
    version_id: int
    wording: str
    values: dict[str, Value] | Unclear


def match(versions: Versions, sentence: str, site: str | None = None) -> Match | Miss:
    """The workflow and values that the sentence asks for, or why there is none.

    Of the wordings that fit, only those with the most fixed words count.
    A shorter wording fits only because its blanks took the other words.
    """
    fits = _fits(versions, sentence, site)
    wordings = {fit.wording for fit in fits}
    best = [fit for fit in fits if not any(_extends(other, fit.wording) for other in wordings)]
    ids = ",".join(str(fit.version_id) for fit in best)
    found = _decide(best, {version.id: version for version in versions.select(f"id IN ({ids})")})
    return found or Miss(f"No validated workflow does this task.{_nearest(versions, sentence, site)}")


def _nearest(versions: Versions, sentence: str, site: str | None) -> str:
    said = folded(sentence)[:LONGEST_COMPARED]
    tasks = {version.task for version in shortlist(versions, sentence, site)}
    likeness = {task: _share_found(folded(fixed_words(task))[:LONGEST_COMPARED], said) for task in sorted(tasks)}
    near = [task for task in nlargest(MOST_SUGGESTIONS, likeness, key=likeness.__getitem__) if likeness[task] >= 0.5]
    return f" The nearest wordings: {'; '.join(f'“{task}”' for task in near)}." if near else ""


def _share_found(words: str, sentence: str) -> float:
    """How much of a wording appears in the sentence. A single letter does not count, since it may match by chance."""
    runs = SequenceMatcher(None, words, sentence, autojunk=False).get_matching_blocks()
    found = (words[run.a : run.a + run.size] for run in runs)
    return sum(len(text) for text in found if template.is_distinctive(text)) / max(len(words), 1)


def _fits(versions: Versions, sentence: str, site: str | None) -> list[_Fit]:
    # A sieve of the first release may begin with 请, and end with a Chinese full stop.
    rows = versions.db.execute(
        f"SELECT id, wording, slots, state FROM wordings JOIN versions ON id = version "
        f"WHERE (:sentence LIKE sieve OR '请' || :sentence LIKE sieve) AND {_ON_SITE} "
        "ORDER BY length(sieve) DESC, state != 'validated', id DESC",
        {"sentence": f"{folded(sentence)}。", "site": site},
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


def _decide(fits: list[_Fit], by_id: dict[int, Version]) -> Match | Miss | None:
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
    return None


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
    """Checks a model's choice. It is accepted only if its wording fits the sentence by the usual rules."""
    blanks = load_blanks(version.slots)
    refused = f"The model chose {version}, which was not accepted:"
    if any(other.id != version.id and sieve(other.task) == sieve(version.task) for other in offered):
        reason = f"{refused} another workflow has the same task. Name the site with --url."
        return Miss(reason, is_near=True, is_tie=True)
    if not {*template.names(version.task)} & blanks.keys() <= spans.keys() <= blanks.keys():
        return Miss(f"{refused} it did not give the values that the task takes.")
    wording = wording_of(sentence, spans)
    if wording is None or sieve(wording) is None:
        return Miss(f"{refused} its values do not each appear once in the sentence.")
    said, known = fixed_words(wording), fixed_words(version.task)
    if not languages.is_known(said) and not (said.isascii() and english.is_english(known)):
        return Miss(f"{refused} wellworn cannot check another wording in this language. Say: {version.task}")
    if word := english.departure(said, known) or chinese.departure(said, known):
        return Miss(f"{refused} “{word}” asks for something else.")
    if stray := english.unused_value(fixed_words(wording), fixed_words(version.task)):
        return Miss(f"{refused} it has no parameter for “{stray}”.")
    try:
        values = read(wording, blanks, sentence)
    except Unclear as doubt:
        return Miss(f"{refused} {doubt}.")
    return Miss(f"{refused} its values cannot be told apart.") if values is None else Match(version, values, wording)
