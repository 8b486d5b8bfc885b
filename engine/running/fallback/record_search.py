"""After a write's proof has failed, the agent looks for the record with writes blocked. wellworn checks the find."""

from contextlib import suppress

from wellworn.agent.browser_tools import BrowserTools
from wellworn.agent.prompts import LOOKING, brief
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import Outcome, Tool, arguments
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Claim
from wellworn.core.workflow.model import Check, Workflow
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.running.agent_session import GIVE_UP, let_work, on_live_page, task_of
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.due_writes import DueWrites
from wellworn.engine.running.fallback.handover import Handover
from wellworn.engine.running.fallback.pointing import Pointing, can_hold_elsewhere
from wellworn.engine.running.fallback.repair import write_candidate
from wellworn.replayer.writes.state import ProofHeld

_POINT = ("Say that this page lists the stored record.", arguments())


async def look_for_record(attempt: Attempt, settings: AgentSettings, stop: RunStopped, handover: Handover) -> None:
    """Returns if the record was found and the task is done, and raises RunStopped otherwise."""
    session, entry = attempt.session, attempt.session.log.entries[-1]
    if (check := _check_to_move(attempt, entry, handover)) is None:
        raise stop
    handover.why = stop.message
    session.guard.end_writing()
    async with on_live_page(attempt, settings, handover.trace, DueWrites(attempt)) as (executor, _):
        executor.policy.end_writing()
        browser_tools = BrowserTools(executor, session.workflow.secrets)
        search = Pointing(executor, check, entry, browser_tools.supplied)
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
    repaired = _with_proof(session.workflow, entry, check, search.found)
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


def _check_to_move(attempt: Attempt, entry: Entry, handover: Handover) -> Check | None:
    """Only a count can be checked on another page, and only if no earlier run has left a similar record."""
    write = attempt.session.plan.named(entry.write)
    checks = write.proof_in(is_last_round=entry.is_last_round) if write else []
    if entry.caveat or len(checks) != 1 or not can_hold_elsewhere(checks[0], attempt.session.workflow):
        return None
    return None if handover.earlier(entry) > (entry.baseline[0] or 0) else checks[0]


def _with_proof(workflow: Workflow, entry: Entry, old: Check, new: Check) -> Workflow:
    repaired = workflow.model_copy(deep=True)
    own_proofs = [planned.step.proof for planned in WritePlan(repaired) if planned.id == entry.write]
    for proof in (repaired.final, *own_proofs):
        if isinstance(proof, list):
            proof[:] = [new if check == old else check for check in proof]
    return repaired


async def _give_up(reason: str) -> Outcome:
    return Outcome("Ended.", ends=True)
