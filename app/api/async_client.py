"""The API for code that runs in an event loop."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self, Unpack

from wellworn.api.options import Choices, Options, Params, checked_params
from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.schedule import Schedule
from wellworn.core.browser_settings import BROWSER_SECRETS
from wellworn.core.errors import BadInput
from wellworn.core.overview import Overview
from wellworn.core.result import Result, StepRecord
from wellworn.core.validation import Validation
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, prepare_to_settle
from wellworn.engine.preparing.workflow_files import load_file
from wellworn.engine.running.corrected_proof import Correction, check_settling
from wellworn.engine.running.engine import Engine
from wellworn.engine.running.library_updates import load_workflow
from wellworn.engine.running.pool import Pool
from wellworn.library.status.overview import dismiss_run, overview

log = logging.getLogger("wellworn")


class AsyncClient:
    """Runs workflows, and keeps up to `workers` browsers open and signed in. Extra calls wait for a free browser.

    Only bad input raises. If a call is cancelled after a write was sent, its run is recorded as `uncertain`.
    """

    def __init__(
        self, *, home: str | Path | None = None, headed: bool = False, workers: int = 1, **options: Unpack[Options]
    ) -> None:
        self._choices = Choices().but(options)
        self._home = home
        self._pool = Pool(lambda: Engine(home=home, headed=headed), workers)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Cancels the runs in progress, and closes the browsers."""
        await self._pool.close()

    async def run(
        self, workflow: str | Path, params: Params | None = None, *, key: str | None = None, **options: Unpack[Options]
    ) -> Result:
        """Replays a workflow file or a library workflow. Calls with the same `key` are one request, done once."""
        return await self._run(self._chosen(options, workflow).job(self._load(workflow), params, key))

    async def run_many(
        self,
        workflow: str | Path,
        rows: Iterable[Params],
        *,
        key: str | None = None,
        rate: float | None = None,
        **options: Unpack[Options],
    ) -> list[Result]:
        """Runs the workflow for each row, and returns the results in the order of the rows.

        All rows are checked first. A changed site or a failed login stops the batch. A second call with the same `key`
        does only the rows that are left. `rate` is the maximum number of rows a minute.
        """
        if rate is not None and not rate > 0:
            raise BadInput(f"The rate is a number of rows a minute above 0, not {rate!r}.")
        choices, file = self._chosen(options, workflow), self._load(workflow)
        items = [_item(f"rows[{index}]", choices, file, row) for index, row in enumerate(rows)]
        secrets = {secret: name for item in items for name, secret in item.job.row_secrets.items()}
        for item in items if secrets else ():
            item.job = replace(item.job, secrets_of_batch=secrets)
        if key is not None:
            plan(items, key, self._pool.first.runs)
        schedule = Schedule(self._run, self._pool.size, rate)
        await schedule.work_off(items)
        if schedule.error and not any(item.result for item in items):
            raise schedule.error
        reason = f"It was not run, since the batch stopped. {schedule.why_stopped}"
        left = Result(status="failed", cause="interrupted", reason=reason, workflow=file.workflow.name)
        return [item.result if isinstance(item.result, Result) else left.model_copy() for item in items]

    async def do(
        self,
        task: str,
        params: Params | None = None,
        *,
        url: str | None = None,
        key: str | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Does the task that a sentence describes: with its validated workflow, or else with the agent at `url`."""
        from wellworn.engine.by_sentence import TaskRequest, do

        choices = self._chosen(options)
        known = TaskRequest(
            task,
            checked_params(params),
            url=url,
            site=choices.site,
            secrets=choices.secrets,
            settings=choices.settings,
            key=key,
            account=choices.account,
            agent=choices.agent_settings,
            approved_only=choices.approved_only,
            agent_secrets=[name for name in choices.secrets if name not in BROWSER_SECRETS],
            fit=lambda job: replace(choices.fit(job), on_step=_log_step),
        )
        return _logged(await self._pool.use(lambda engine: do(engine, known)))

    async def validate(
        self,
        workflow: str | Path,
        params: Params | None = None,
        *,
        reset: str | Callable[[], object] | None = None,
        live: bool = False,
        approve: bool = False,
        **options: Unpack[Options],
    ) -> Validation:
        """Proves a workflow, and puts it in use.

        A workflow that writes needs either `reset` (a shell command or a function) or `live`.
        """
        from wellworn.engine.keeping.gate import validate

        choices, file = self._chosen(options, workflow), self._load(workflow, to_validate=True)
        if choices.dry_run:
            raise BadInput("A dry run proves nothing, so it cannot validate a workflow. Pass dry_run=False.")
        return await self._pool.use(
            lambda engine: validate(
                engine,
                file,
                checked_params(params),
                reset=reset,
                live=live,
                approve=approve,
                site=choices.site,
                secrets=choices.secrets,
                settings=choices.settings,
                account=choices.account,
                on_stage=lambda stage: log.info("%s", stage),
                on_step=_log_step,
            )
        )

    async def settle(
        self,
        run: str | Result,
        *,
        done: bool | None = None,
        workflow: str | Path | None = None,
        new: bool = False,
        **options: Unpack[Options],
    ) -> Result:
        """Repeats the proof of an uncertain run, and writes nothing.

        Pass `done` to skip the proof and state yourself whether the write was stored. Or pass a corrected `workflow` to
        read its proof, with `new` if you know that the site had no such record before the run.
        """
        check_settling(is_done=done, has_workflow=bool(workflow), is_new=new)
        correction = Correction(self._load(workflow).workflow, new) if workflow else None

        async def settle(engine: Engine) -> Result:
            found = engine.runs.get(run.run if isinstance(run, Result) else run)
            choices = self._chosen(options, found.named_as)
            if done is not None:
                return await engine.settler.by_word(found, is_done=done)
            file = engine.settler.file_of(found, correction)
            job = prepare_to_settle(file, found.params, secrets=choices.secrets, settings=choices.settings)
            return await engine.settler.by_proof(found, choices.fit(job), correction)

        return _logged(await self._pool.use(settle))

    async def status(self, *, dismiss: Iterable[str] = ()) -> Overview:
        """Says what needs a person. It starts no browser. `dismiss` names runs that have been dealt with."""
        runs = self._pool.first.runs
        for run_id in [dismiss] if isinstance(dismiss, str) else dismiss:
            dismiss_run(runs, run_id)
        return overview(runs)

    def _chosen(self, options: Options, beside: str | Path | None = None) -> Choices:
        return self._choices.but(options).with_file(beside, self._home)

    def _load(self, workflow: str | Path, *, to_validate: bool = False) -> WorkflowFile:
        if isinstance(workflow, os.PathLike):
            return load_file(workflow)
        return load_workflow(self._pool.first.library, workflow, to_validate=to_validate)

    async def _run(self, job: Job) -> Result:
        return _logged(await self._pool.use(lambda engine: engine.run(replace(job, on_step=_log_step))))


def _item(label: str, choices: Choices, file: WorkflowFile, row: Params) -> Item:
    try:
        for name in file.workflow.row_secrets:
            if name not in checked_params(row):  # or all rows would get one password
                raise BadInput(f"It lacks {name}, which is a secret of each row.")
        return Item(label, choices.job(file, row))
    except BadInput as error:
        raise BadInput(f"{label}: {error} Nothing was sent.") from None


def _log_step(record: StepRecord) -> None:
    log.debug("%s: %s in %.0f ms", record.step, record.outcome, record.seconds * 1000)


def _logged(result: Result) -> Result:
    log.info("Run %s of %s ended %s. %s", result.run, result.workflow, result.status, result.reason)
    return result
