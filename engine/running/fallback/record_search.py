"""After a write's proof has failed, the agent looks for the record with writes blocked. wellworn checks the find."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, quote_plus, unquote_plus, urlsplit

from wellworn.agent.browser_tools import BrowserTools
from wellworn.agent.executor import Executor
from wellworn.agent.prompts import LOOKING, brief
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Claim
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import RECORD_ROLES, Target, parse_target
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.running.agent_session import GIVE_UP, let_work, on_live_page, task_of
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.due_writes import DueWrites
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.running.fallback.repair import write_candidate
from wellworn.replayer.writes.proof import ProofContext
from wellworn.replayer.writes.state import ProofHeld

_NOT_STORED = re.compile(r"(?i)draft|trash|\bbin\b|deleted|outbox|unsent|fail|error|pending|preview|review")
_POINT = ("Say that this page lists the stored record.", arguments())


async def look_for_record(attempt: Attempt, settings: AgentSettings, stop: RunStopped, handover: Handover) -> None:
    """Returns if the record was found and the task is done, and raises RunStopped otherwise."""
    session, entry = attempt.session, attempt.session.log.entries[-1]
    write = session.plan.named(entry.write)
    checks = write.proof_in(is_last_round=entry.is_last_round) if write else []
    # Only a count can be checked on another page, and only if no earlier run has left a similar record.
    listed = [check for check in checks if check.one_more or check.one]
    if entry.caveat or len(checks) != 1 or not listed or handover.earlier(entry) > (entry.baseline[0] or 0):
        raise stop
    handover.why = stop.message
    session.guard.end_writing()
    async with on_live_page(attempt, settings, handover.trace, DueWrites(attempt)) as executor:
        executor.policy.end_writing()
        browser_tools = BrowserTools(executor, session.workflow.secrets)
        search = _Search(executor, listed[0], entry, browser_tools.supplied)
        tools = [
            *browser_tools.tools(),
            Tool("point", *_POINT, search.point),
            Tool("give_up", *GIVE_UP, _give_up),
        ]
        told = brief(f"Task: {task_of(attempt)}", f"It stopped: {stop.message}")
        stopped = await let_work(executor, LOOKING, told, tools, handover.spent)
        executor.policy.witness(Claim(is_done=search.found is not None))
    if search.found is None:
        stop.message += f" The agent could not find it. {stopped}" if stopped else " The agent found it nowhere else."
        raise stop
    repaired = session.workflow.model_copy(deep=True)
    own_proofs = [planned.step.proof for planned in WritePlan(repaired) if planned.id == entry.write]
    for proof in (repaired.final, *own_proofs):
        if isinstance(proof, list):
            proof[:] = [search.found if check == listed[0] else check for check in proof]
    with suppress(BadInput):  # the write's verdict does not depend on its repair
        handover.candidate = None if executor.policy.was_breached else write_candidate(attempt, repaired)
    if search.found.one_more:
        stop.message += (
            f" The agent found such a record at {search.found.load}. That list was not counted before the write, "
            "so the record may be an older one. Look at it, and settle the run with --done or --not-done."
        )
        raise stop
    session.log.settle(entry, ProofHeld([search.found]))
    if not entry.ends_task:
        raise RunStopped("changed", f"The write shows at {search.found.load}, and not where the workflow looks for it.")


async def _give_up(reason: str) -> Outcome:
    return Outcome("Ended.", ends=True)


@dataclass
class _Search:
    executor: Executor
    proof: Check
    entry: Entry
    supplied: list[str]  # what the agent has typed or opened
    found: Check | None = None

    async def point(self) -> Outcome:
        """Accepts the page if one record shows all the values, and the count is what the workflow's proof expected."""
        await self.executor.look()
        session, outline = self.executor.session, self.executor.outline
        page = outline.pages[0] if outline.pages else None
        titles = [n.get("name", "") for n in (page.root.iter() if page else ()) if n.get("tag") in ("h1", "h2")]
        if page is None or _NOT_STORED.search(" ".join([outline.url.partition("?")[0], *titles])):
            raise Refusal("This was not accepted: what such a page lists has not been stored for good.")
        wanted = (*parse_target(self.proof.one_more or self.proof.one or "").holding, *self.proof.has.values())
        kinds = [Target(kind, holding=wanted) for kind in RECORD_ROLES]
        record = next((kind for kind in kinds if wanted and page.find(kind, session.values)), None)
        if record is None:
            raise Refusal("This was not accepted: no row or item of this page shows all of the write's values.")
        if self._may_be_an_echo(wanted):
            raise Refusal("This was not accepted: the site was given these values, and may only be repeating them.")
        check = Check.model_validate({"load": self._address(outline.url), self.proof.count: str(record)})
        if doubt := await session.prover.poll([check], ProofContext.of(self.entry), 0, live=False):
            raise Refusal(f"This was not accepted: on a fresh load, {doubt}.")
        self.found = check
        return Outcome("Found.", ends=True)

    def _may_be_an_echo(self, wanted: tuple[str, ...]) -> bool:
        """Whether the page may only repeat what the agent typed, as in "No results for …" or recent searches."""
        given = [text.removeprefix(self.executor.session.workflow.site) for text in self.supplied]
        given.append(urlsplit(self.executor.outline.url).query)
        told = template.squeeze(" ".join(f"{text} {unquote_plus(text)}" for text in given)).casefold()
        values = (template.render(text, self.executor.session.values) for text in wanted if template.names(text))
        return all(template.squeeze(value).casefold() in told for value in values)

    def _address(self, url: str) -> str:
        workflow, values = self.executor.session.workflow, self.executor.session.values
        slots = {
            spell(value): template.slot(name)
            for name in workflow.parameters
            if isinstance(value := values.get(name), str) and value
            for spell in (quote_plus, lambda text: quote(text, safe=""))
        }
        parts = re.split("([/?&=])", template.escape(url.removeprefix(workflow.site.rstrip("/"))))
        return "".join(slots.get(part, part) for part in parts)
