"""Applies what `tidy` proposes. Only the gate ever puts a changed workflow in use."""

from dataclasses import dataclass, field

from wellworn.core.browser_settings import refuse_credentials_in
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.renaming import renamed_slots
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.texts import checked_site
from wellworn.engine.keeping.gate import validate
from wellworn.engine.keeping.resetting import Reset
from wellworn.engine.running.engine import Engine
from wellworn.library.database import transaction
from wellworn.library.runs.history import new_run_id
from wellworn.library.runs.pruning import prune
from wellworn.library.versions.lifecycle import Library, outcome_of
from wellworn.library.versions.store import State, Version
from wellworn.library.versions.tidy_log import AppliedChange, Proposal, TidyLog
from wellworn.library.versions.tidy_planner import parameters_in_order
from wellworn.replayer.session import Settings


def site_of_reset(library: Library, names: list[str], given: str | None) -> str | None:
    """Returns the site that --reset cleans. The gate writes its examples there, so it must be the right site."""
    if given:
        refuse_credentials_in(checked_site(given))
        return origin(given)
    versions = [
        version for version in library.select("state != 'retired'") if version.name in (names or [version.name])
    ]
    sites = {site for version in versions for site in (version.site, version.proved_on) if site}
    ran = library.db.execute("SELECT DISTINCT workflow, site FROM runs")
    sites |= {site.rstrip("/") for name, site in ran if name in (names or [name])}
    if len(sites) > 1:
        raise BadInput(
            f"The library knows the sites {' and '.join(sorted(sites)[:5])}. Name the one to reset with --site."
        )
    return next(iter(sites), None)


@dataclass
class Tidier:
    engine: Engine
    reset: Reset | None = None
    site: str | None = None  # the site that `reset` cleans
    settings: Settings = field(default_factory=Settings)
    batch: str = field(default_factory=new_run_id)

    async def apply(self, proposal: Proposal) -> tuple[bool, str]:
        """Returns whether the proposal was applied, and a message about the outcome."""
        library = self.engine.library
        if proposal.version and library.get(proposal.version.id).state != proposal.version.state:
            return False, f"{proposal.version} has changed since the plan was made."
        if proposal.text:
            try:
                return await self._through_the_gate(proposal)
            except BadInput as error:  # a missing secret or a failing reset says nothing against the proposal
                return False, str(error)
        with transaction(library.db):
            deed = AppliedChange(proposal.summary, proposal.keys)
            if proposal.version is None:
                deed.rows = prune(library.db, proposal.runs_for)
            else:
                deed.wordings = self._hand_over(proposal.version, proposal.keeper) if proposal.keeper else []
                library.move(proposal.version, "retired", "tidy", proposal.summary, _evidence(proposal))
                deed.states = [(proposal.version.id, proposal.version.state, "retired")]
            TidyLog(library).enter(self.batch, deed)
        return True, "done"

    def _hand_over(self, version: Version, keeper: Version) -> list[tuple[int, str]]:
        """Copies the version's wordings to the keeper, so that `do` still understands them."""
        library = self.engine.library
        own, kept = (parameters_in_order(library.file(one).workflow) for one in (version, keeper))
        names, known = dict(zip(own, kept, strict=True)), {keeper.task, *library.learnt_wordings(keeper)}
        wordings = {renamed_slots(text, names) for text in (version.task, *library.learnt_wordings(version))} - known
        for wording in sorted(wordings):
            library.add_wording(keeper, wording, f"merged from {version}")
        return [(keeper.id, wording) for wording in wordings]

    async def _through_the_gate(self, proposal: Proposal) -> tuple[bool, str]:
        library, journal = self.engine.library, TidyLog(self.engine.library)
        before = self._states(proposal.workflow)
        version = library.add(workflow_file.loads(proposal.text), "tidy", proposal.summary, _evidence(proposal))
        if version.id in before:
            library.note(version, "tidy", proposal.summary, _evidence(proposal))
        is_resettable = self.reset is not None and self.site in (
            version.site,
            proposal.version and proposal.version.proved_on,
        )
        told = f"{version} waits for the gate: wellworn validate {version} --reset COMMAND"
        if is_resettable or not version.writes:
            reset, site = (self.reset, self.site) if is_resettable else (None, None)
            verdict = await validate(self.engine, library.file(version), reset=reset, site=site, settings=self.settings)
            if not verdict.published:
                if verdict.result is None or outcome_of(verdict.result)[0] in ("changed", "unproved"):
                    journal.mark(proposal.keys, "rejected")
                return False, f"The gate refused {version}. {verdict.reason}"
            told = f"{version} passed the gate, and is in use"
        elif proposal.kind == "revalidate":
            return False, f"{version} writes to {version.site}, and --reset is not for that site."
        after = self._states(proposal.workflow)
        states = [(one, before.get(one, "retired"), state) for one, state in after.items() if before.get(one) != state]
        journal.enter(self.batch, AppliedChange(proposal.summary, proposal.keys, states))
        return True, told

    def _states(self, name: str) -> dict[int, State]:
        return {version.id: version.state for version in self.engine.library.select("name = ?", name)}


def _evidence(proposal: Proposal) -> tuple[str, ...]:
    sides = {"for": proposal.runs_for, "against": proposal.runs_against}
    return tuple(f"runs {side}: {', '.join(runs[:20])}" for side, runs in sides.items() if runs)
