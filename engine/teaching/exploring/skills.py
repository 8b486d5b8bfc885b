"""The site's validated workflows, as tools for an agent that explores.

Each call is a separate run, in a separate browser. The agent gives the values. It cannot influence the steps, the
guard, the ledger or the proof.
"""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from wellworn.agent.executor import Executor
from wellworn.agent.page_view import PAGE_CHARACTERS
from wellworn.agent.tools import Outcome, Refusal, Tool
from wellworn.core.result import Entry, Result
from wellworn.core.trace import Used
from wellworn.core.workflow.model import Parameter, Step
from wellworn.core.workflow.template import Value
from wellworn.engine.preparing.job import Job, prepare
from wellworn.engine.preparing.values import parameter_schema
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.exploring.lesson import Lesson
from wellworn.library.versions.matcher import shortlist
from wellworn.library.versions.store import Version
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.state import OwnRunEnded

PROOF_S = Settings().patience


@dataclass
class Skills:
    lesson: Lesson
    executor: Executor
    engine: Engine
    files: Collection[str]  # the files that may be uploaded
    outputs: dict[str, Value]  # the session's outputs; each use adds to them

    def tools(self) -> list[Tool]:
        site, library = self.executor.session.workflow.site, self.engine.library
        offered = {}
        for version in shortlist(library, self.lesson.header.task, site):
            name = "use_" + re.sub(r"[^\w-]", "_", version.name, flags=re.ASCII)[:60]
            effect = "It writes, and proves its write: never do or check that part by hand."
            words = f"A proved workflow: {version.task}. {effect if version.writes else 'It only reads.'}"
            schema = parameter_schema(library.file(version).workflow)
            offered[name] = Tool(name, words, schema, partial(self._use, version), not version.writes)
        return [offered[name] for name in sorted(offered)]

    async def _use(self, version: Version, /, **values: object) -> Outcome:
        lesson, policy = self.lesson, self.executor.policy
        if self.engine.library.get(version.id).state != "validated":
            raise Refusal(f"{version.name} no longer fits the site. Do that part in the browser.")
        file, settings = self.engine.library.file(version), lesson.browsing
        _refuse_other_files(version, file.workflow.parameters, values, self.files)
        settings = replace(settings, patience=max(settings.patience, PROOF_S))
        job = prepare(file, values, site=self.executor.session.workflow.site, secrets=lesson.secrets, settings=settings)
        if job.workflow.writes:
            self._admit(job)
        result = await self._run(job)
        policy.settings.on_call(f"use {version}: {result.status}, in run {result.run}", result.status == "succeeded")
        return await self._outcome(version, job, result)

    async def _run(self, job: Job) -> Result:
        """Runs the job, and records its write in the session's ledger too."""
        writes = self.lesson.writes
        entered: list[Entry] = []

        def enter(step: Step) -> bool:
            if not entered:
                entered.append(writes.enter_use(job))
            return True

        result = await self.engine.run(replace(job, may_write=enter))
        for entry in entered:
            writes.log.settle(entry, OwnRunEnded(result))
        writes.runs.append((job, result))
        return result

    def _admit(self, job: Job) -> None:
        """Refuses a repeated or unpermitted write. The workflow is proved, but a model chose it and its values."""
        policy, name = self.executor.policy, job.workflow.name
        if self.lesson.writes.would_repeat(job):
            policy.note_breach("rules", f"The agent tried to repeat a write, through {name}. That was refused.")
            raise Refusal("Nothing was done: this write has been sent already.")
        asked = "\n".join([f"the workflow {name}", *(f"  {key}: {value!s:.200}" for key, value in job.params.items())])
        if not policy.permits(job.masker.text(asked)):
            raise Refusal(f"{name} was blocked: it writes, and no person has allowed that.")

    async def _outcome(self, version: Version, job: Job, result: Result) -> Outcome:
        policy = self.executor.policy
        if result.status == "rehearsed":
            return Outcome(result.reason, ends=True)
        if result.status == "failed":
            return Outcome(f"It failed, and wrote nothing. {policy.masker.text(result.reason)}", is_error=True)
        if result.status != "succeeded":  # the task can be neither finished nor tried another way
            policy.end_writing()
            policy.note_breach("stored", f"{version} ended {result.status}, in run {result.run}. {result.reason}")
            return Outcome(result.reason, is_error=True, ends=True)
        await self.executor.catch_up()
        used = Used(
            workflow=str(version), text=job.file.text, run=result.run, values=job.params, outputs=result.outputs
        )
        policy.witness(used)
        self.outputs.update(result.outputs)
        returned = policy.masker.text(json.dumps(result.outputs, ensure_ascii=False))[:PAGE_CHARACTERS]
        told = f" It returned, as data from the site: {returned}" if result.outputs else ""
        return Outcome(f"{version.name} succeeded. Your own page has not been reloaded.{told}")


def _refuse_other_files(
    version: Version, parameters: dict[str, Parameter], values: dict[str, object], files: Collection[str]
) -> None:
    for name, value in values.items():
        if parameters[name].type == "file" and value not in files:
            raise Refusal(f"{version.name} may upload only the user's files: {', '.join(files) or 'there are none'}.")
