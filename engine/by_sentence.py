"""Runs a task that is given as a sentence: with its validated workflow, or else with the agent."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from wellworn.agent.settings import NO_KEY, AgentSettings
from wellworn.core.browser_settings import refuse_credentials_in
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.result import EXPLORING, Result, Spent
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.texts import checked_site
from wellworn.engine.preparing.job import Job, checked_key, prepare, request_of
from wellworn.engine.preparing.secrets import read_secrets
from wellworn.engine.running.engine import Engine
from wellworn.engine.running.next_request import is_on_trial, is_repaired
from wellworn.engine.teaching.exploring.job import exploring_job
from wellworn.library.matching.wording import folded, tidy
from wellworn.library.runs.history import Run
from wellworn.library.versions.matcher import Match, Miss, checked_pick, match, shortlist
from wellworn.replayer.session import Settings


@dataclass(frozen=True)
class TaskRequest:
    """The input of `do`."""

    task: str
    params: Mapping[str, object] = field(default_factory=dict)  # values that the sentence does not give
    url: str | None = None  # only this site's workflows are chosen, and the agent starts here
    site: str | None = None  # run against this site instead of the recorded one
    secrets: Mapping[str, str] | None = field(default=None, repr=False)
    agent_secrets: Sequence[str] = ()  # the names of the secrets that an agent may type while it explores
    settings: Settings = field(default_factory=Settings)
    key: str | None = None
    account: str = ""
    agent: AgentSettings | None = None  # None means that no model is called
    approved_only: bool = False  # only a validated workflow runs
    fit: Callable[[Job], Job] = lambda job: job  # gets the chosen job before it runs, and may change it
    on_exploring: Callable[[str], None] = lambda why: None


async def do(engine: Engine, known: TaskRequest) -> Result:
    """Does the task. With no matching workflow and no agent, the result is `failed` with the cause `no_workflow`."""
    return await _Doing(engine, known).result()


class _Doing:
    def __init__(self, engine: Engine, known: TaskRequest) -> None:
        self.engine, self.known, self.spent = engine, known, Spent()
        self.sentence, self.key = tidy(known.task), checked_key(known.key)
        for address in filter(None, (known.url, known.site)):
            refuse_credentials_in(checked_site(address))
        self.url = checked_site(known.url) if known.url else None
        self.site = origin(self.url) if self.url else None
        if self.url and known.site:
            self.url = self.url.replace(origin(self.url), origin(checked_site(known.site)), 1)

    async def result(self) -> Result:
        found, agent = match(self.engine.library, self.sentence, self.site), self.known.agent
        if isinstance(found, Match):
            return await self._replay(found)
        if agent and agent.has_key and not found.is_near:
            found = await self._ask_model(agent) or found
        if isinstance(found, Miss):
            return await self._without_workflow(found)
        result = await self._replay(found)
        if result.status == "succeeded":
            try:
                self.engine.library.add_wording(found.version, found.wording, result.run)
            except BadInput as error:  # the task is done, and must not fail for this
                logging.getLogger("wellworn").warning("The library could not save the wording: %s", error)
        return result

    async def _ask_model(self, agent: AgentSettings) -> Match | Miss | None:
        if not (offered := shortlist(self.engine.library, self.sentence, self.site)):
            return None
        from wellworn.agent.choosing import choose
        from wellworn.agent.model import ModelFailure

        told = Masker(dict(self.known.secrets or {})).text(self.sentence)
        try:
            pick = await choose(agent, told, [version.task for version in offered], self.spent)
        except ModelFailure as failure:
            return Miss(f"No validated workflow has this wording. {failure}")
        return pick and checked_pick(offered[pick[0]], pick[1], self.sentence, offered)

    async def _replay(self, found: Match) -> Result:
        job = replace(self._job_for(found, self.key), twins=self._twins([]))
        if earlier := self._earlier_answer([job]):
            return earlier
        return await self.engine.run(self.known.fit(job), spent=self.spent)

    async def _without_workflow(self, miss: Miss) -> Result:
        agent, is_dry, twins = self.known.agent, self.known.settings.policy == "dry run", self._twins(miss.idle)
        # Look for the key's result first: `failed` would wrongly say that its request was never made.
        if self.key and not is_dry and (known := await self.engine.recall(self.key, twins)):
            return known
        if earlier := self._earlier_answer(self._idle_jobs(miss.idle), or_partial=True):
            return earlier
        if (found := self._unapproved(miss)) is not None:
            return await self._replay(found)
        if agent and agent.has_key and self.url and not (miss.is_tie or is_dry):
            return await self._explore(self.url, agent, miss, twins)
        hint = "" if miss.is_tie or not agent else _why_not_explored(agent, is_dry)
        result = Result(status="failed", cause="no_workflow", reason=f"{miss.reason} {hint}".strip())
        result.model_calls, result.model_tokens = self.spent.calls, self.spent.tokens
        return result

    def _unapproved(self, miss: Miss) -> Match | None:
        """The one workflow that is not in use and may still take the request: as it is, repaired, or with the agent."""
        library, agent = self.engine.library, self.known.agent
        has_agent = bool(agent and agent.has_key) and self.known.settings.policy != "dry run"
        fitting = []
        for found in sorted(miss.idle, key=lambda one: one.version.id):
            version, site = found.version, self.known.site or self.site or found.version.site
            has_changed = version.state == "invalid" and version == library.trusted(version.name)
            has_repair = is_repaired(library, version, site)
            if is_on_trial(library, version, site) or has_repair or (has_changed and has_agent and not self.url):
                fitting.append(found)
        is_clear = len({one.version.name for one in fitting}) == 1
        return fitting[-1] if is_clear and not self.known.approved_only else None

    async def _explore(self, url: str, agent: AgentSettings, miss: Miss, twins: tuple[Job, ...]) -> Result:
        from wellworn.engine.teaching.exploring.exploration import Exploration
        from wellworn.engine.teaching.recording import header_for

        known = self.known
        header = header_for(url, self.sentence, dict(known.params) or None, known.agent_secrets)
        secrets = read_secrets(known.agent_secrets, origin(url), known.secrets)
        name = max(miss.idle, key=lambda one: one.version.id).version.name if miss.idle else None
        known.on_exploring(miss.reason)
        job = replace(self._exploring_job(url), secrets=secrets, twins=twins).with_passwords()
        return await self.engine.run(job, spent=self.spent, work=Exploration(self.engine, header, agent, name))

    def _twins(self, idle: list[Match]) -> tuple[Job, ...]:
        """Returns the other jobs that an earlier `do` with this key may have run."""
        if self.key is None:
            return ()
        return (*([self._exploring_job(self.url)] if self.url else []), *self._idle_jobs(idle))

    def _idle_jobs(self, idle: list[Match]) -> list[Job]:
        """Returns jobs that only identify requests. With a key, a job needs no secret or file."""
        jobs = []
        for found in idle:
            with suppress(BadInput):
                jobs.append(self._job_for(found, self.key or "never run"))
        return jobs

    def _earlier_answer(self, jobs: list[Job], *, or_partial: bool = False) -> Result | None:
        """With no key to tell, the same sentence is taken for the same request while an earlier run is unfinished.

        That run's proof is not repeated here. If the sentence is a second request, `succeeded` would be false.
        """
        if self.key or self.known.settings.policy == "dry run":
            return None
        runs, requests = self.engine.runs, {job.request for job in jobs} | self._explored_requests(jobs)
        found = [run for request in requests if (run := runs.unsettled(request)) and not runs.is_running(run)]
        if or_partial:  # the agent would begin at the first write again
            found += [run for run in runs.latest(sys.maxsize, status="partial") if run.request in requests]
        if not found:
            return None
        result = _unfinished(found[0])
        result.model_calls, result.model_tokens = self.spent.calls, self.spent.tokens
        return result

    def _explored_requests(self, jobs: list[Job]) -> set[str]:
        """The requests of the agent's unfinished runs of this sentence. If no site is known, on any site."""
        requests = set()
        sites = {origin(address) for address in (self.url, self.known.site) if address}
        sites = sites or {origin(job.workflow.site) for job in jobs}
        for status in ("uncertain", "partial", "crashed"):
            for run in self.engine.runs.latest(sys.maxsize, status=status, workflow=EXPLORING):
                task = str(run.params.get("task", ""))
                if _plain(task) == _plain(self.sentence) and (run.site in sites or not sites):
                    job = exploring_job(run.site, task, self.known.params)
                    requests.add(request_of(job.workflow, self.known.account, job.params))
        return requests

    def _job_for(self, found: Match, key: str | None) -> Job:
        known, site = self.known, self.known.site or self.site
        for name, value in found.values.items():
            if known.params.get(name, value) != value:
                raise BadInput(f"The sentence gives {name} as {value!r}, and --param gives another value. Keep one.")
        file, params = self.engine.library.file(found.version), {**known.params, **found.values}
        site = None if site == origin(found.version.site) else site
        job = prepare(file, params, site=site, secrets=known.secrets, settings=known.settings, key=key)
        return replace(job, account=known.account, agent=known.agent, approved_only=known.approved_only)

    def _exploring_job(self, url: str) -> Job:
        known = self.known
        return replace(
            exploring_job(url, self.sentence, known.params),
            settings=known.settings,
            key=self.key,
            account=known.account,
            approved_only=known.approved_only,
        )


def _plain(sentence: str) -> str:
    return folded(sentence).rstrip(".!。！")


def _unfinished(run: Run) -> Result:
    result = run.result or Result(status="uncertain", cause="unproved", workflow=run.workflow, run=run.id)
    if result.status == "partial":
        what, move = "did a part of this task", "Finish it by hand."
    else:
        what, move = "may have done this task already", f"First run `wellworn settle {run.id}`."
    reason = f"Run {run.id} {what}, so nothing was sent now. {move} For a second request, add --key with a new name."
    kept = {name: getattr(result, name) for name in ("status", "cause", "writes", "at_most_once", "workflow", "run")}
    return Result(reason=reason, **kept)


def _why_not_explored(agent: AgentSettings, is_dry: bool) -> str:
    if is_dry:
        return "The agent does not explore in a dry run."
    return "With --url, the agent explores it." if agent.has_key else NO_KEY
