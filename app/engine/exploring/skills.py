"""The site's validated workflows, as tools for an agent that explores.

Each call is a run of its own, in a browser of its own: the agent gives the values, and has no hand in the steps, the
guard, the ledger or the proof.
"""

import json
import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING

from wellworn.agent.executor import PAGE_CHARACTERS, Executor
from wellworn.agent.policy import UnlistedWrite
from wellworn.agent.tools import Outcome, Refusal, Tool
from wellworn.compiler import compile_trace
from wellworn.compiler.steps.uses import uses_of, without_uses
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.trace import Finding, Trace, Used
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Parameter, Sends, Workflow
from wellworn.core.workflow.request import Outgoing
from wellworn.engine.engine import Engine
from wellworn.engine.exploring.witness import Witness
from wellworn.engine.job import Job, prepare
from wellworn.library.versions.matcher import shortlist
from wellworn.library.versions.store import Version
from wellworn.replayer.session import Settings
from wellworn.replayer.values import parameter_schema
from wellworn.replayer.writes.guard import Reply

if TYPE_CHECKING:
    from wellworn.engine.exploring.teaching import Teaching

PROOF_S = Settings().patience
USE = "USE"  # in place of a method, where a write is a whole workflow's


@dataclass
class Skills:
    teaching: "Teaching"
    engine: Engine
    runs: list[tuple[Job, Result]] = field(default_factory=list)

    @classmethod
    @asynccontextmanager
    async def of(cls, teaching: "Teaching") -> AsyncIterator["Skills"]:
        async with Engine(home=teaching.lesson.settings.home) as engine:
            skills, policy = cls(teaching, engine), teaching.executor.policy
            policy.objection = skills._objection
            yield skills

    def tools(self) -> list[Tool]:
        site, library = self.teaching.executor.session.workflow.site, self.engine.library
        offered = {}
        for version in shortlist(library, self.teaching.lesson.header.task, site):
            name = "use_" + re.sub(r"[^\w-]", "_", version.name, flags=re.ASCII)[:60]
            effect = "It writes, and proves its write: never do or check that part by hand."
            words = f"A proved workflow: {version.task}. {effect if version.writes else 'It only reads.'}"
            schema = parameter_schema(library.file(version).workflow)
            offered[name] = Tool(name, words, schema, partial(self._use, version), not version.writes)
        return [offered[name] for name in sorted(offered)]

    async def _use(self, version: Version, /, **values: object) -> Outcome:
        lesson, policy = self.teaching.lesson, self.teaching.executor.policy
        if self.engine.library.get(version.id).state != "validated":
            raise Refusal(f"{version.name} no longer fits the site. Do that part in the browser.")
        file, settings = self.engine.library.file(version), lesson.browsing
        _refuse_other_files(version, file.workflow.parameters, values, self.teaching.browser_tools.files)
        settings = replace(settings, patience=max(settings.patience, PROOF_S))
        job = prepare(file, values, site=policy.guard.workflow.site, secrets=lesson.secrets, settings=settings)
        if job.workflow.writes:
            self._admit(job)
        result = await self._run(job)
        self.runs.append((job, result))
        policy.settings.on_call(f"use {version}: {result.status}, in run {result.run}", result.status == "succeeded")
        return await self._outcome(version, job, result)

    async def _run(self, job: Job) -> Result:
        """The session's own ledger hears of the write too, so that the task is not taken for undone after a kill."""
        sent, policy = UnlistedWrite(Outgoing(USE, job.workflow.name, {}), ""), self.teaching.executor.policy
        enter = cache(lambda: policy.enter(sent))
        result = await self.engine.run(replace(job, may_write=lambda step: enter() is None))
        sent.reply = Reply({"succeeded": 200, "failed": 400}.get(result.status))
        return result

    def _admit(self, job: Job) -> None:
        """The workflow is proved, but the values and the wish to run it are a model's."""
        policy, name = self.teaching.executor.policy, job.workflow.name
        is_repeat = any(job.request == earlier.request and result.status != "failed" for earlier, result in self.runs)
        standing = [sent.request for sent in policy.sent if not (sent.reply and sent.reply.is_refusal)]
        if is_repeat or any(_is_write_of(job, request) for request in standing):
            policy.note_breach("rules", f"The agent tried to repeat a write, through {name}. That was refused.")
            raise Refusal("Nothing was done: this write has been sent already.")
        asked = "\n".join([f"the workflow {name}", *(f"  {key}: {value!s:.200}" for key, value in job.params.items())])
        if not (policy.is_open and (policy.settings.allow_writes or policy.settings.confirm(job.masker.text(asked)))):
            policy.wanted_permission = True
            raise Refusal(f"{name} was blocked: it writes, and no person has allowed that.")

    def _objection(self, request: Outgoing) -> str | None:
        for job, result in self.runs:
            if result.status != "failed" and _is_write_of(job, request):
                return f"{job.workflow.name} has sent this write already"
        return None

    async def _outcome(self, version: Version, job: Job, result: Result) -> Outcome:
        policy = self.teaching.executor.policy
        if result.status == "rehearsed":
            return Outcome(result.reason, ends=True)
        if result.status == "failed":
            return Outcome(f"It failed, and wrote nothing. {policy.masker.text(result.reason)}", is_error=True)
        if result.status != "succeeded":  # the task can be neither finished nor tried another way
            policy.is_open = False
            policy.note_breach("stored", f"{version} ended {result.status}, in run {result.run}. {result.reason}")
            return Outcome(result.reason, is_error=True, ends=True)
        await self.teaching.executor.catch_up()
        used = Used(
            workflow=str(version), text=job.file.text, run=result.run, values=job.params, outputs=result.outputs
        )
        policy.witness(used)
        self.teaching.outputs |= result.outputs
        returned = policy.masker.text(json.dumps(result.outputs, ensure_ascii=False))[:PAGE_CHARACTERS]
        told = f" It returned, as data from the site: {returned}" * bool(result.outputs)
        return Outcome(f"{version.name} succeeded. Your own page has not been reloaded.{told}")


async def findings_of(executor: Executor, workflow: Workflow, recorded: Trace) -> list[Finding]:
    """A workflow that was used has proved itself. Only the agent's own writes are left to be witnessed."""
    own = without_uses(recorded)
    if not (uses := uses_of(recorded)):
        return await Witness(executor, workflow, own).findings()
    executor.policy.is_open = False
    with suppress(BadInput):  # it took no step of its own
        if (own_part := compile_trace(own).workflow).writes or executor.policy.sent:
            return await Witness(executor, own_part, own).findings()
    evidence = " ".join(f"{use.workflow} succeeded, in run {use.run}." for use in uses)
    return [Finding(dimension="stored", holds=None if executor.policy.sent else True, evidence=evidence)]


def _refuse_other_files(
    version: Version, parameters: dict[str, Parameter], values: dict[str, object], files: Collection[str]
) -> None:
    for name, value in values.items():
        if parameters[name].type == "file" and value not in files:
            raise Refusal(f"{version.name} may upload only the user's files: {', '.join(files) or 'there are none'}.")


def _is_write_of(job: Job, request: Outgoing) -> bool:
    """What only a run could learn, such as a record's id, matches anything."""

    def loose(text: str) -> str:
        return "".join(
            template.escape(part)
            if isinstance(part, str)
            else template.slot(part.name, part.conversion)
            if part.name in job.params and part.conversion != "id"
            else template.ANY
            for part in template.parse(text)
        )

    for sends in (sends for step in job.workflow.writes for sends in step.sends):
        fields = {name: loose(text) for name, text in sends.fields.items() if name in request.fields}
        alike = Sends(request=loose(sends.request), fields=fields)
        has_values = any(map(template.names, (alike.request, *fields.values()))) or not job.params
        if (
            has_values
            and request.goes_to(alike, job.workflow.site, job.params)
            and not request.wrong_fields(alike, job.params)
        ):
            return True
    return False
