"""Reads the history, and proposes changes. It makes none."""

import difflib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.result import Heal
from wellworn.core.workflow import template
from wellworn.core.workflow.include import renamed
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.patch import with_heals
from wellworn.core.workflow.walk import templates
from wellworn.library.runs.history import Run, Runs, days_ago, digest
from wellworn.library.runs.pruning import prunable
from wellworn.library.versions.lifecycle import Library, outcome_of
from wellworn.library.versions.store import Version
from wellworn.library.versions.tidy_log import Proposal, TidyLog

AGREEING_RUNS, RUNS_READ = 3, 200
RETIRE_AFTER = 4  # times the days after which a version is proved again


@dataclass
class Planner:
    library: Library
    runs: Runs
    unused_days: float
    keep_days: float
    can_reset: bool
    waiting: list[str] = field(default_factory=list)  # what was seen, and is not yet enough
    _verdicts: dict[str, str] = field(default_factory=dict)

    def plan(self, names: list[str]) -> list[Proposal]:
        """For these workflows, or all."""
        known = {*self.runs.workflow_names(), *(version.name for version in self.library.select())}
        for name in set(names) - known:
            raise BadInput(f"There is no workflow {name}.{suggestion(name, known)} Give a name without its version.")
        self._verdicts, names = TidyLog(self.library).verdicts(), sorted(set(names) or known)
        proposals = list(self._merges(names))
        for name in names:
            if not any(proposal.workflow == name and proposal.kind == "merge" for proposal in proposals):
                proposals += [*self._fold(name)] or self._unused(name)
            if old := prunable(self.library.db, name, self.keep_days, self._verdicts):
                summary = f"prune {len(old)} runs of {name} that are over {self.keep_days:g} days old"
                proposals.append(Proposal("prune", name, summary, [f"prune {run}" for run in old], old))
        return [proposal for proposal in proposals if "rejected" not in map(self._verdicts.get, proposal.keys)]

    def _fold(self, name: str) -> Iterator[Proposal]:
        """Of the version in use, or of a file that was never validated, as it last ran."""
        version, last = self.library.trusted(name), self.runs.of_workflow(name, 1)
        if not last or (version and version.state != "validated"):
            return
        sites = (version.site, version.proved_on) if version else (last[0].site.rstrip("/"),)
        runs = self.runs.of_workflow(name, RUNS_READ, digest=version.digest if version else last[0].digest)
        runs = [run for run in runs if run.site.rstrip("/") in sites]
        agreed = dict(self._agreed(name, runs, needs_reset=version is None or version.writes > 0))
        if not agreed:
            return
        old = self.runs.workflow_text(runs[0])
        new = with_heals(old, [Heal(was=was, now=now) for was, now in agreed])
        runs_for, against = ([*dict.fromkeys(run for sides in agreed.values() for run in sides[n])] for n in (0, 1))
        summary = f"fold into {version or name}: " + "; ".join(f"{was} is now {now}" for was, now in agreed)
        keys = [_heal_key(name, *heal) for heal in agreed]
        is_out = (known := self.library.with_text(new)) and known.state in ("suspended", "retired")
        if new != old and not is_out:
            yield Proposal("heal", name, summary, keys, runs_for, against, _diff(old, new), version, text=new)

    def _agreed(
        self, name: str, runs: list[Run], needs_reset: bool
    ) -> Iterator[tuple[tuple[str, str], tuple[list[str], list[str]]]]:
        """Each heal that the latest runs to say anything about it all proved, with the runs for and against."""
        results = [(run.id, run.result) for run in runs if run.result and not run.result.model_calls]
        for heal in dict.fromkeys((heal.was, heal.now) for _, result in results for heal in result.healed):
            votes = {}
            for run, result in results:
                has_it, outcome = heal in [(one.was, one.now) for one in result.healed], outcome_of(result)[0]
                if result.status == "succeeded" or (has_it and outcome != "neutral"):
                    votes[run] = has_it and outcome == "healed"
            while votes and not votes[next(reversed(votes))]:
                votes.popitem()  # these ran before the site changed
            streak = [*votes.values(), False].index(False)
            verdict = self._verdicts.get(_heal_key(name, *heal))
            if verdict == "rejected" or (verdict and needs_reset and not self.can_reset):
                continue
            if streak >= AGREEING_RUNS:
                yield heal, ([run for run in votes if votes[run]], [run for run in votes if not votes[run]])
            elif streak:
                self.waiting.append(
                    f"{name}: {heal[0]} is now {heal[1]}, in {streak} of the {AGREEING_RUNS} runs needed"
                )

    def _merges(self, names: list[str]) -> Iterator[Proposal]:
        groups = defaultdict(list)
        for version in self.library.select("state = 'validated'"):
            groups[version.site, version.writes, version.slots.count('"shape"')].append(version)
        same = defaultdict(list)
        for version in (v for group in groups.values() if len(group) > 1 for v in group if v.name in names):
            same[_essence(self.library.file(version).workflow)].append(version)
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
        """When it last ran for someone or changed its state, and when the gate last passed it."""
        query = """SELECT
            (SELECT max(started) FROM runs LEFT JOIN evidence ON run = id WHERE digest = :digest AND is_gate IS NOT 1),
            max(at) FILTER (WHERE was IS NOT now), max(at) FILTER (WHERE reason = 'passed the gate')
            FROM changes WHERE version = :id"""
        ran, moved, passed = self.library.db.execute(query, {"digest": version.digest, "id": version.id}).fetchone()
        return max(ran or "", moved), passed or ""


def parameters_in_order(workflow: Workflow) -> list[str]:
    """By first use, so that two workflows can be compared whatever they call their values."""
    used = [name for _, text in templates(workflow) for name in template.names(text)]
    return [name for name in dict.fromkeys([*used, *workflow.parameters]) if name in workflow.parameters]


def _essence(workflow: Workflow) -> str:
    names = parameters_in_order(workflow)
    plain = renamed(workflow, {name: f"_{number}" for number, name in enumerate(names)})
    takes = [workflow.parameters[name].model_dump(exclude={"example", "description"}) for name in names]
    return repr([takes, plain.model_dump(exclude={"name", "task", "parameters", "fingerprints"})])


def _heal_key(name: str, was: str, now: str) -> str:
    return f"heal {name} {digest(repr([was, now]))}"


def _diff(old: str, new: str) -> str:
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="")
    return "".join(f"{line}\n" for line in list(lines)[2:] if not line.startswith("@@"))
