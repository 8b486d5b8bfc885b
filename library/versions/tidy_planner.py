"""Reads the history, and proposes changes. It changes nothing itself."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import TypeVar

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.result import Heal, Result
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.patch import with_heals
from wellworn.core.workflow.renaming import renamed
from wellworn.core.workflow.walk import templates
from wellworn.library.runs.history import Run, Runs, days_ago, digest
from wellworn.library.runs.pruning import prunable
from wellworn.library.versions.lifecycle import Library, outcome_of
from wellworn.library.versions.store import Version
from wellworn.library.versions.tidy_log import Proposal, TidyLog

AGREEING_RUNS = 3
RUNS_READ = 200
RETIRE_AFTER = 4  # a version in use is retired after this many times `unused_days`

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class _AgreedHeal:
    was: str
    now: str
    runs_for: list[str]
    runs_against: list[str]


@dataclass
class Planner:
    library: Library
    runs: Runs
    unused_days: float
    keep_days: float
    can_reset: bool
    waiting: list[str] = field(default_factory=list)  # findings that are not yet enough for a proposal
    _verdicts: dict[str, str] = field(default_factory=dict)

    def plan(self, names: list[str]) -> list[Proposal]:
        """The proposals for these workflows, or for all workflows if `names` is empty."""
        known = {*self.runs.workflow_names(), *(version.name for version in self.library.select())}
        for name in set(names) - known:
            raise BadInput(f"There is no workflow {name}.{suggestion(name, known)} Give a name without its version.")
        self._verdicts = TidyLog(self.library).verdicts()
        names = sorted(set(names) or known)
        proposals = list(self._merges(names))
        merged = {proposal.workflow for proposal in proposals}
        old_runs = prunable(self.library.db, self.keep_days, self._verdicts)
        for name in names:
            if name not in merged:
                proposals += list(self._fold(name)) or self._unused(name)
            proposals += self._prune(name, old_runs.get(name, []))
        return [proposal for proposal in proposals if "rejected" not in map(self._verdicts.get, proposal.keys)]

    def _prune(self, name: str, old: list[str]) -> Iterator[Proposal]:
        if old:
            summary = f"prune {len(old)} runs of {name} that are over {self.keep_days:g} days old"
            yield Proposal("prune", name, summary, [f"prune {run}" for run in old], old)

    def _fold(self, name: str) -> Iterator[Proposal]:
        version = self.library.trusted(name)
        runs = self._runs_to_learn_from(name, version)
        agreed = list(self._agreed(name, runs, needs_reset=version is None or version.writes > 0))
        if not agreed:
            return
        old = self.runs.workflow_text(runs[0])
        new = with_heals(old, [Heal(was=heal.was, now=heal.now) for heal in agreed])
        if new == old or self._is_out_of_use(new):
            return
        summary = f"fold into {version or name}: " + "; ".join(f"{heal.was} is now {heal.now}" for heal in agreed)
        keys = [_heal_key(name, heal.was, heal.now) for heal in agreed]
        runs_for = _joined(heal.runs_for for heal in agreed)
        runs_against = _joined(heal.runs_against for heal in agreed)
        yield Proposal("heal", name, summary, keys, runs_for, runs_against, _diff(old, new), version, text=new)

    def _runs_to_learn_from(self, name: str, version: Version | None) -> list[Run]:
        """The runs of the version in use. For a file that was never validated, the runs of the text that ran last."""
        last = self.runs.of_workflow(name, 1)
        if not last or (version and version.state != "validated"):
            return []
        sites = (version.site, version.proved_on) if version else (last[0].site.rstrip("/"),)
        digest_in_use = version.digest if version else last[0].digest
        if not self.runs.has_healed(digest_in_use, RUNS_READ):  # reading the runs whole takes far longer
            return []
        runs = self.runs.of_workflow(name, RUNS_READ, digest=digest_in_use)
        return [run for run in runs if run.site.rstrip("/") in sites]

    def _is_out_of_use(self, text: str) -> bool:
        known = self.library.with_text(text)
        return known is not None and known.state in ("suspended", "retired")

    def _agreed(self, name: str, runs: list[Run], needs_reset: bool) -> Iterator[_AgreedHeal]:
        """The heals that were proved by each of the latest runs that say anything about them."""
        results = {run.id: run.result for run in runs if run.result and not run.result.model_calls}
        for was, now in _joined(map(_heals_of, results.values())):
            if self._is_closed(_heal_key(name, was, now), needs_reset):
                continue
            votes = _votes_on((was, now), results)
            streak = len(list(takewhile(bool, votes.values())))
            if streak >= AGREEING_RUNS:
                runs_for = [run for run, is_for in votes.items() if is_for]
                yield _AgreedHeal(was, now, runs_for, [run for run in votes if run not in runs_for])
            elif streak:
                self.waiting.append(f"{name}: {was} is now {now}, in {streak} of the {AGREEING_RUNS} runs needed")

    def _is_closed(self, key: str, needs_reset: bool) -> bool:
        """Whether a heal must not be proposed. An applied heal is proposed again only if the gate can run on it."""
        verdict = self._verdicts.get(key)
        if not verdict:
            return False
        return verdict == "rejected" or (needs_reset and not self.can_reset)

    def _merges(self, names: list[str]) -> Iterator[Proposal]:
        groups = defaultdict(list)
        for version in self.library.select("state = 'validated'"):
            groups[version.site, version.writes, version.slots.count('"shape"')].append(version)
        same = defaultdict(list)
        for version in (v for group in groups.values() if len(group) > 1 for v in group if v.name in names):
            same[_essence(self.library.workflow(version))].append(version)
        for versions in same.values():
            keeper, *others = sorted(versions, key=lambda version: (-len(self._proved(version)), version.id))
            for other in others:
                summary = f"merge {other} into {keeper}, which does the same"
                diff = f"  {keeper.task}\n+ {other.task}\n"
                key = f"merge {sorted([other.digest, keeper.digest])}"
                yield Proposal(
                    "merge", other.name, summary, [key], self._proved(keeper), self._proved(other), diff, other, keeper
                )

    def _proved(self, version: Version) -> list[str]:
        query = "SELECT run FROM evidence WHERE version = ? AND outcome IN ('proved', 'healed') AND NOT is_gate"
        return [run for (run,) in self.library.db.execute(f"{query} ORDER BY rowid DESC", [version.id])]

    def _unused(self, name: str) -> Iterator[Proposal]:
        for version in self.library.select("name = ? AND state != 'retired'", name):
            used, proved = self._last_use(version)
            is_in_use = version.state == "validated"
            if used < days_ago(self.unused_days * (RETIRE_AFTER if is_in_use else 1)):
                summary = f"retire {version}, which is {version.state} and unused since {used[:10]}"
                yield Proposal("retire", name, summary, [f"retire {version} {used}"], version=version)
            elif is_in_use and max(used, proved) < days_ago(self.unused_days):
                summary = f"revalidate {version}, which is unused since {used[:10]}"
                if version.writes and not self.can_reset:
                    self.waiting.append(f"{summary}: it writes, so that needs --reset")
                    continue
                key, text = f"revalidate {version} {max(used, proved)}", self.library.file(version).text
                yield Proposal("revalidate", name, summary, [key], version=version, text=text)

    def _last_use(self, version: Version) -> tuple[str, str]:
        """When the version last ran outside the gate or changed its state, and when it last passed the gate."""
        query = """SELECT
            (SELECT max(started) FROM runs LEFT JOIN evidence ON run = id WHERE digest = :digest AND is_gate IS NOT 1),
            max(at) FILTER (WHERE was IS NOT now), max(at) FILTER (WHERE reason = 'passed the gate')
            FROM changes WHERE version = :id"""
        ran, moved, passed = self.library.db.execute(query, {"digest": version.digest, "id": version.id}).fetchone()
        return max(ran or "", moved), passed or ""


def parameters_in_order(workflow: Workflow) -> list[str]:
    """The parameters in order of first use, so that workflows with different parameter names can be compared."""
    used = [name for _, text in templates(workflow) for name in template.names(text)]
    return [name for name in dict.fromkeys([*used, *workflow.parameters]) if name in workflow.parameters]


def _essence(workflow: Workflow) -> str:
    names = parameters_in_order(workflow)
    plain = renamed(workflow, {name: f"_{number}" for number, name in enumerate(names)})
    takes = [workflow.parameters[name].model_dump(exclude={"example", "description"}) for name in names]
    return repr([takes, plain.model_dump(exclude={"name", "task", "parameters", "fingerprints"})])


def _heals_of(result: Result) -> list[tuple[str, str]]:
    return [(heal.was, heal.now) for heal in result.healed]


def _votes_on(heal: tuple[str, str], results: dict[str, Result]) -> dict[str, bool]:
    """For each run that says anything about the heal, whether the run supports it. The latest run comes first."""
    votes = {}
    for run, result in results.items():
        has_it = heal in _heals_of(result)
        outcome = outcome_of(result)[0]
        if result.status == "succeeded" or (has_it and outcome != "neutral"):
            votes[run] = has_it and outcome == "healed"
    while votes and not votes[next(reversed(votes))]:
        votes.popitem()  # these ran before the site changed
    return votes


def _joined(lists: Iterable[list[_Item]]) -> list[_Item]:
    """In order, with each item once."""
    return list(dict.fromkeys(chain.from_iterable(lists)))


def _heal_key(name: str, was: str, now: str) -> str:
    return f"heal {name} {digest(repr([was, now]))}"


def _diff(old: str, new: str) -> str:
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="")
    return "".join(f"{line}\n" for line in list(lines)[2:] if not line.startswith("@@"))
