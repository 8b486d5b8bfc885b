"""The life of a workflow: what moves a version from one state to the next."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.template import Value
from wellworn.library.database import open_database, transaction
from wellworn.library.home import open_home
from wellworn.library.matching.slots import load_blanks
from wellworn.library.matching.wording import folded
from wellworn.library.runs.history import now
from wellworn.library.versions.store import Actor, Version, Versions

PROBATION_RUNS = 3
Outcome = Literal["proved", "healed", "changed", "unproved", "neutral"]


def outcome_of(result: Result) -> tuple[Outcome, str]:
    """What a run says about its workflow, and why. An outage, a wrong password or an absent record is neutral."""
    if any(write.proof_failed for write in result.writes):
        return "unproved", result.handed_over or result.reason
    if result.cause == "changed" or result.handed_over:
        return "changed", result.handed_over or result.reason
    if result.status == "succeeded":
        return "healed" if result.healed else "proved", ""
    return "neutral", result.reason


class Superseded(Exception):
    """Another version was put in use while this one was at the gate."""


@dataclass(frozen=True)
class Passed:
    """What the gate saw."""

    site: str
    held_to: Version | None
    cases: list[dict[str, Value]]
    evidence: tuple[str, ...]
    reason: str = "passed the gate"


class Library(Versions):
    def publish(self, version: Version, passed: Passed) -> Version:
        """Puts a version that passed the gate in use, in one transaction."""
        with transaction(self.db):
            old = self.trusted(version.name)
            if old and old.id not in (version.id, passed.held_to and passed.held_to.id):
                raise Superseded(f"{old} was put in use meanwhile. Validate again, to compare with that version.")
            if old and old.id != version.id:
                self._succeed(old, version)
            for case in passed.cases:
                self.db.execute("REPLACE INTO cases VALUES (?, ?)", [version.id, json.dumps(case, sort_keys=True)])
            self.db.execute("UPDATE versions SET proved_on = ? WHERE id = ?", [passed.site, version.id])
            return self.move(version, "validated", "gate", passed.reason, passed.evidence)

    def _succeed(self, old: Version, new: Version) -> None:
        if old.state == "validated":
            self.move(old, "retired", "gate", f"replaced by {new}")
        self.db.execute(
            "UPDATE versions SET replaces = ?, probation = ? WHERE id = ?", [old.id, PROBATION_RUNS, new.id]
        )
        self.db.execute("INSERT OR IGNORE INTO cases SELECT ?, params FROM cases WHERE version = ?", [new.id, old.id])
        if load_blanks(old.slots).keys() == load_blanks(new.slots).keys():
            self._hand_on_wordings(old, new)

    def _hand_on_wordings(self, old: Version, new: Version) -> None:
        """Copies the learnt wordings to the new version, if its task is the old task or one of those wordings.

        Any other wording may mean a different task.
        """
        learnt = self.learnt_wordings(old)
        link = next((run for wording, run in learnt.items() if folded(wording) == folded(new.task)), None)
        if link:
            learnt[old.task] = link
        elif old.task != new.task:
            return
        for wording, run in learnt.items():
            self.add_wording(new, wording, run)

    def note_run(self, version: Version, run: str, outcome: Outcome, why: str, *, is_gate: bool = False) -> None:
        """Saves a run as evidence. A run can change the state only of the version that was last in use."""
        with transaction(self.db):
            self.db.execute(
                "INSERT OR IGNORE INTO evidence VALUES (?, ?, ?, ?, ?)", [run, version.id, now(), outcome, is_gate]
            )
            version = self.get(version.id)
            if (
                version.state == "invalid"
                and outcome == "proved"
                and not is_gate
                and version == self.trusted(version.name)
            ):
                self._restore(version, "run", "the site fits it again", (f"run {run}",))
            if version.state != "validated":
                return
            if outcome in ("changed", "unproved"):
                self.withdraw(version, outcome, f"run {run}: {why}")
            elif outcome != "neutral" and version.probation and not is_gate:
                self.db.execute("UPDATE versions SET probation = probation - 1 WHERE id = ?", [version.id])
                if version.probation == 1:
                    self.note(version, "run", "served its probation", (f"run {run} was the last",))

    def withdraw(self, version: Version, outcome: Outcome, evidence: str) -> None:
        """Takes a version out of use, or off its trial. On probation, the one that it replaced may return."""
        with transaction(self.db):
            if outcome == "changed":
                self.move(version, "invalid", "run", "the site no longer fits it", (evidence,))
            else:
                self.move(version, "suspended", "run", "its proof failed", (evidence,))
            if version.probation and version.replaces and self._may_return(old := self.get(version.replaces)):
                self._restore(old, "run", f"{version} failed on probation", (evidence,))

    def _may_return(self, version: Version) -> bool:
        """Only a version that worked until it was replaced."""
        last = [change for change in self.history(str(version)) if change.was != change.now][-1]
        return version.state == "retired" and last.by == "gate"

    def rollback(self, name: str) -> Version:
        """Puts the previous version back in use. With NAME@N, any version that has been in use."""
        with transaction(self.db):
            asked = self.named(name)[-1]
            present = self.trusted(asked.name)
            if present is None:
                raise BadInput(f"No version of {asked.name} has been in use. `wellworn validate {asked}` proves one.")
            if "@" not in name and present.replaces is None:
                raise BadInput(f"{present} replaced no other version, so there is none to go back to.")
            old = asked if "@" in name else self.get(present.replaces or 0)
            if old.proved_on is None:
                raise BadInput(f"{old} has never passed the gate. `wellworn validate {old}` proves it.")
            if present.state == "validated" and present.id != old.id:
                self.move(present, "retired", "user", f"rolled back to {old}")
            return self._restore(old, "user", f"rolled back from {present}", ())

    def _restore(self, version: Version, by: Actor, reason: str, evidence: tuple[str, ...]) -> Version:
        self.db.execute("UPDATE versions SET probation = 0 WHERE id = ?", [version.id])
        return self.move(version, "validated", by, reason, evidence)

    def retire(self, name: str) -> list[Version]:
        """Retires every version of NAME, or only NAME@N. Their files and history stay."""
        with transaction(self.db):
            return [self.move(version, "retired", "user", "retired") for version in self.named(name)]

    def current(self, name: str) -> Version:
        """The version that a bare name means: the one last in use, or else the latest candidate."""
        versions = self.named(name)
        living = [version for version in versions if version.state != "retired"]
        trusted = self.trusted(versions[0].name)
        return trusted if trusted in living else (living or versions)[-1]

    def proven_text(self, name: str) -> str:
        """The text for `use` in another workflow: the version in use, or any NAME@N that passed the gate."""
        version = self.current(name) if "@" not in name else self.named(name)[0]
        if version.state != "validated" and not ("@" in name and version.proved_on):
            raise BadInput(f"{version} is {version.state}. `wellworn validate {version}` proves it.")
        return self.file(version).text

    def listed(self, *, with_all: bool = False) -> list[Version]:
        """The versions to list. Without `with_all`, none that is retired or older than the version in use."""
        for version in self.select():
            self.keep_edit(version)
        versions = self.select()
        in_use = {version.name: version.number for version in versions if version.state == "validated"}
        return [v for v in versions if with_all or (v.state != "retired" and v.number >= in_use.get(v.name, 0))]

    def summary(self, version: Version) -> dict[str, Any]:
        """The version's summary, for people and scripts. `runs` does not count the gate's runs."""
        tally = "SELECT count(*) FROM evidence WHERE version = ? AND NOT is_gate"
        return {
            "name": version.name,
            "version": version.number,
            "state": version.state,
            "probation": version.probation if version.state == "validated" else 0,
            "site": version.site,
            "task": version.task,
            "wordings": list(self.learnt_wordings(version)),
            "writes": version.writes,
            "runs": self.db.execute(tally, [version.id]).fetchone()[0],
            "path": str(self.path(version)),
        }


def open_library() -> Library:
    home = open_home()
    return Library(home, open_database(home))
