"""The tools with which a client finds the runs that are still open, and settles them."""

import json
from dataclasses import replace
from functools import partial

from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.core.result import Result
from wellworn.engine.preparing.job import prepare_to_settle
from wellworn.engine.running.engine import Engine
from wellworn.library.runs.history import Run
from wellworn.library.status.overview import overview
from wellworn.mcp.pending_calls import PendingCalls
from wellworn.mcp.permissions import Permissions
from wellworn.mcp.workflow_tools import advice_on, run_outcome

MOST_CONCERNS = 20
_WAS_MADE = {"type": "boolean", "description": "Only if the site was looked at: whether the write was made."}


class LedgerTools:
    def __init__(self, permissions: Permissions, engine: Engine) -> None:
        self._permissions, self._engine, self._line = permissions, engine, PendingCalls()

    def tools(self) -> list[Tool]:
        run = {"run": text("The run's id.", minLength=1, maxLength=100)}
        return [
            Tool(
                "status",
                "Say what is still open: uncertain, crashed and partial runs, expired logins and failing workflows.",
                arguments(),
                self._status,
                is_read_only=True,
            ),
            Tool(
                "settle",
                "Repeat the proof of an uncertain or crashed run. Nothing is written to the site.",
                arguments(run, done=_WAS_MADE),
                self._settle,
            ),
        ]

    async def close(self) -> None:
        await self._line.close()

    async def _status(self) -> Outcome:
        found = overview(self._engine.runs)
        found.concerns = [one for one in found.concerns if self._permissions.covers_run(one.site, one.account)]
        concerns = [one.model_dump(mode="json") for one in found.concerns[:MOST_CONCERNS]]
        return Outcome(json.dumps({"summary": found.summary, "concerns": concerns}, ensure_ascii=False))

    async def _settle(self, run: str, done: bool | None = None) -> Outcome:
        found = self._engine.runs.get(run)
        if not self._permissions.covers_run(found.site, found.account):
            raise Refusal(f"Nothing was done. Run {run} is of another site or account than this server's.")
        if self._engine.runs.is_running(found):
            raise Refusal(f"Nothing was done. Run {found.id} is still running.")
        if done is not None and not self._permissions.may_declare:
            raise Refusal(
                "Nothing was done. Only the proof or the user can say whether the write was made. Leave out done, or "
                f"ask the user to run `wellworn settle {found.id}` with --done or --not-done."
            )
        return await self._line.do(partial(self._settled, found, done))

    async def _settled(self, run: Run, is_done: bool | None) -> Outcome:
        settler = self._engine.settler
        result = await (self._by_proof(run) if is_done is None else settler.by_word(run, is_done=is_done))
        return run_outcome(result, advice_on(result, settler.file_of(run).workflow))

    async def _by_proof(self, run: Run) -> Result:
        settler, permissions = self._engine.settler, self._permissions
        job = prepare_to_settle(settler.file_of(run), run.params, settings=permissions.settings)
        return await settler.by_proof(run, replace(job, account=permissions.account))
