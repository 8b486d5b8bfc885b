"""Each validated workflow as a typed tool."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from wellworn.agent.settings import AgentSettings, Caller
from wellworn.agent.tools import Outcome, Refusal, Schema, Tool, text
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import LONGEST_KEY, Job, prepare
from wellworn.engine.preparing.values import parameter_schema
from wellworn.engine.running.engine import Engine
from wellworn.engine.running.next_request import is_repaired
from wellworn.library.runs.history import digest
from wellworn.library.versions.store import Version
from wellworn.mcp.pending_calls import PendingCalls
from wellworn.mcp.permissions import Permissions
from wellworn.mcp.takeovers import ClientsRun, Pause
from wellworn.review.sentences import next_move, plain_slots

PREFIX = "run_"
PAUSED = "paused"  # the status of a run that waits for the client
LONGEST_NAME = 40  # models take 64 characters, and clients put the server's name in front
_TOLD = ("status", "reason", "cause", "matches", "retryable", "proof", "outputs", "writes", "downloads", "run")
_KEY = text(
    "Names this request. Make up a new one for each request, such as a UUID. After a time-out or an error, call again "
    "with the same one: that never writes twice.",
    minLength=1,
    maxLength=LONGEST_KEY,
)


@dataclass(frozen=True)
class RunOutcome(Outcome):
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class WorkflowTool(Tool):
    output_schema: Schema = field(default_factory=dict)


class WorkflowTools:
    def __init__(self, permissions: Permissions, engine: Engine, is_recording: Callable[[], bool]) -> None:
        self._permissions, self._engine, self._line = permissions, engine, PendingCalls()
        self._is_recording = is_recording  # the browser tools then belong to the recording
        self._current: ClientsRun | None = None  # until its result is given
        self._tools: dict[int, WorkflowTool] = {}  # by version, which never changes
        self._unanswered: dict[str, str] = {}  # the key of each request whose caller has not had its result

    def in_use(self) -> list[Version]:
        versions = self._engine.library.select("state IN ('validated', 'invalid')")
        return [version for version in versions if self._permissions.covers(version.site) and self._may_run(version)]

    def _may_run(self, version: Version) -> bool:
        """A version that no longer fits stays a tool while its repair may run in its place."""
        library = self._engine.library
        if version.state != "invalid" or self._permissions.approved_only:
            return version.state == "validated"
        return library.trusted(version.name) == version and is_repaired(library, version, version.site)

    @property
    def has_paused_run(self) -> bool:
        return self._current is not None and self._current.pause is not None

    async def go_on(self, name: str, given: dict[str, Any]) -> Outcome:
        """Makes a call in the paused run. The call that ends the run returns its result."""
        paused = self._current

        async def call() -> Outcome:
            if paused is None or paused is not self._current:
                return Outcome("Nothing was done. The run has ended. Its key returns its result.", is_error=True)
            return self._told(paused, await paused.call(name, given))

        outcome = await self._line.do(call)
        if paused and isinstance(outcome, RunOutcome):
            self._unanswered.pop(paused.job.request, None)
        return outcome

    async def end_pause(self) -> None:
        if self.has_paused_run:
            await self._line.do(self._end_current)

    async def _end_current(self) -> Outcome:
        run, self._current = self._current, None
        if run:
            await run.end()
        return Outcome("Ended.")

    def tools(self) -> list[Tool]:
        return [self._tool(version) for version in self.in_use()]

    def named(self, name: str) -> Tool | None:
        """Returns the tool with this name, even if its workflow is out of use.

        The call that put the workflow out of use may be repeated, and must then get its result.
        """
        library = self._engine.library
        names = {version.name for version in library.select("proved_on IS NOT NULL")}
        version = next((library.trusted(known) for known in names if tool_name(known) == name), None)
        return self._tool(version) if version and self._permissions.covers(version.site) else None

    async def close(self) -> None:
        await self._line.close()
        if self._current:
            await self._current.cancel()

    def _tool(self, version: Version) -> WorkflowTool:
        if version.id not in self._tools:
            workflow = self._engine.library.workflow(version)
            self._tools[version.id] = WorkflowTool(
                tool_name(version.name),
                self._description(workflow),
                _input_schema(workflow),
                partial(self._call, version.id),
                is_read_only=not workflow.writes,
                output_schema=_output_schema(tuple(workflow.outputs)),
            )
        return self._tools[version.id]

    def _description(self, workflow: Workflow) -> str:
        does = f"{plain_slots(workflow.task or workflow.name).rstrip('.')}. A proven workflow on {workflow.site}."
        if not workflow.writes:
            return f"{does} It only reads."
        return f"{does} It writes, which cannot be undone. {self._objection(workflow)}".strip()

    def _objection(self, workflow: Workflow) -> str:
        if not workflow.writes or self._permissions.may_write(workflow.name):
            return ""
        return f"It is not allowed: the user must start `wellworn mcp` with --allow {workflow.name}."

    async def _call(self, version_id: int, /, **given: Any) -> Outcome:
        job = self._job(self._engine.library.get(version_id), given)
        if job.key is None:
            return await self._line.do(partial(self._run, job, version_id))
        self._refuse_other_key(job, self._unanswered.get(job.request), "got no answer")
        self._unanswered[job.request] = job.key
        try:
            outcome = await self._line.do(partial(self._run, job, version_id))
        except (Refusal, BadInput):
            self._unanswered.pop(job.request, None)
            raise
        if not (isinstance(outcome, RunOutcome) and outcome.data["status"] == PAUSED):
            self._unanswered.pop(job.request, None)
        return outcome

    def _job(self, version: Version, given: dict[str, Any]) -> Job:
        file, permissions = self._engine.library.file(version), self._permissions
        if objection := self._objection(file.workflow):
            raise Refusal(f"Nothing was done. {objection}")
        key = given.pop(_key_name(file.workflow), None)
        files = [name for name, parameter in file.workflow.parameters.items() if parameter.type == "file"]
        given |= {name: permissions.upload(given[name]) for name in files if given.get(name)}
        job = prepare(file, given, settings=permissions.settings, key=key)
        return replace(job, account=permissions.account, approved_only=permissions.approved_only)

    async def _run(self, job: Job, version_id: int) -> Outcome:
        if (run := self._current) and (pause := run.pause_of(job)):
            return self._told(run, pause)
        await self._end_current()
        runs, version = self._engine.runs, self._engine.library.get(version_id)
        if not self._may_run(version):
            why = f"Nothing was done. {version} is {version.state}: `wellworn history {version.name}` tells why."
            job = replace(job, obstacle=BadInput(why))
        earlier = runs.latest(1, key=job.key) if job.key else []
        if not earlier and (doubtful := runs.unsettled(job.request)):
            settle = f"may have written (the user can settle it with `wellworn settle {doubtful.id}`)"
            self._refuse_other_key(job, doubtful.key or "", settle)
        run = self._current = ClientsRun(job, partial(self._with_the_client, job))
        answer = await run.answer()
        if isinstance(answer, Result) and earlier and earlier[0].id == answer.run:
            used = f"This key was used at {earlier[0].started}. That is its result: nothing was sent now."
            return self._told(run, answer, used)
        return self._told(run, answer)

    async def _with_the_client(self, job: Job, client: Caller) -> Result:
        allowed = self._permissions
        agent = AgentSettings(
            "an MCP client", allow_writes=allowed.allow_writes, origins=allowed.origins, caller=client
        )
        return await self._engine.run(job if self._is_recording() else replace(job, agent=agent))

    def _told(self, run: ClientsRun, answer: Outcome | Pause | Result, note: str = "") -> Outcome:
        if isinstance(answer, Outcome):
            return answer
        if isinstance(answer, Result):
            self._current = None
            return run_outcome(answer, f"{note} {advice_on(answer, run.job.workflow)}")
        data = run_outcome(Result(status="failed", cause="changed"), "Go on with the browser tools, or give_up.").data
        return RunOutcome(answer.told, is_error=True, data=data | {"status": PAUSED})

    def _refuse_other_key(self, job: Job, key: str | None, what: str) -> None:
        """Refuses a new key for a request that is still open. A model that retries may invent a new key."""
        if key is not None and key != job.key:
            again = f" Call again with its key, {json.dumps(key, ensure_ascii=False)}." if key else ""
            raise Refusal(f"Nothing was done. An earlier call with the same values {what}.{again}")


def run_outcome(result: Result, advice: str) -> RunOutcome:
    data = result.model_dump(mode="json", include={*_TOLD}) | {"advice": advice.strip()}
    return RunOutcome(json.dumps(data, ensure_ascii=False), is_error=result.exit_code != 0, data=data)


def tool_name(workflow: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", workflow)
    is_kept = plain == workflow and len(plain) <= LONGEST_NAME
    return PREFIX + (plain if is_kept else f"{plain[: LONGEST_NAME - 9]}_{digest(workflow)[:8]}")


def _key_name(workflow: Workflow) -> str:
    name = "key"
    while name in workflow.parameters:
        name = f"request_{name}"
    return name


def _input_schema(workflow: Workflow) -> Schema:
    schema = parameter_schema(workflow)
    for name, parameter in workflow.parameters.items():
        shown = schema["properties"][name]
        if parameter.type == "file":
            shown["description"] = f"{parameter.description or ''} A file's name in the user's uploads folder.".strip()
        elif parameter.example and parameter.type != "boolean":
            shown["examples"] = [parameter.example]
    if workflow.writes:
        schema["properties"][_key_name(workflow)] = _KEY
        schema["required"].append(_key_name(workflow))
    return schema


@cache  # slow to make, and most workflows have the same outputs: none
def _output_schema(outputs: tuple[str, ...]) -> Schema:
    whole = Result.model_json_schema()
    parts: Schema = {name: whole["properties"][name] for name in _TOLD} | {"advice": {"type": "string"}}
    parts["status"]["enum"].append(PAUSED)
    value = parts["outputs"].pop("additionalProperties")
    parts["outputs"]["properties"] = dict.fromkeys(outputs, value)
    return {"type": "object", "properties": parts, "required": [*parts], "$defs": {"Write": whole["$defs"]["Write"]}}


def advice_on(result: Result, workflow: Workflow) -> str:
    if result.status == "uncertain":
        return (
            "The write may have been made. Never repeat it under a new key. The same key or the tool settle checks "
            f"again. The user can look at the site, and run `wellworn settle {result.run}` with --done or --not-done."
        )
    if result.status == "failed" and result.cause == "changed":
        return "No write was made. The site has changed. Use show, edit and try, or teach the task anew."
    if result.status == "succeeded" and result.handed_over and result.candidate:
        return (
            f"The repair is kept as {result.candidate}. {' '.join(result.needs_approval) or 'It runs the next call.'}"
        )
    return next_move(result, workflow)
