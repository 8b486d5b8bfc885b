"""Looks for a repair without a model, among the other readings of a workflow's own recording."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import BadInput
from wellworn.core.files import write_beside
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.patch import revised
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job
from wellworn.engine.preparing.workflow_files import original_path, repair_path, trace_beside
from wellworn.library.versions.lifecycle import Library
from wellworn.library.versions.repairs import Repairs
from wellworn.replayer.browser import GuardedBrowser

LONGEST_S, MOST_PATIENCE_S = 60, 4
NOT_AGAIN_FOR = timedelta(hours=1)


@dataclass
class Search:
    library: Library
    home: Path
    job: Job
    run: str

    def is_possible(self) -> bool:
        job, settings = self.job, self.job.settings
        if job.is_gate or job.approved_only or job.pause or settings.policy == "dry run" or settings.browser.cdp:
            return False
        if any(step.call for step in walk(job.workflow.steps)):
            return False  # each pass would call the function again
        try:
            last = Repairs(self.library.db).last_vain_search(job.file.text, job.workflow.site)
            return not (last and datetime.now(UTC) - last < NOT_AGAIN_FOR) and self._trace() is not None
        except BadInput:  # a damaged library must not stop a run
            return False

    async def find(self, browser: GuardedBrowser) -> WorkflowFile | None:
        """Saves the repair beside the original."""
        job = self.job
        try:
            async with asyncio.timeout(LONGEST_S):
                workflow = await self._repaired(browser)
            if workflow:
                return workflow_file.load(write_beside(repair_path(job.file), revised(job.file, workflow)))
        except (TimeoutError, BadInput, RunStopped, PlaywrightError) as error:
            logging.getLogger("wellworn").info("Run %s found no repair: %s", self.run, job.masker.text(str(error)))
        with suppress(BadInput):
            Repairs(self.library.db).note_vain_search(job.file.text, job.workflow.site)
        return None

    async def _repaired(self, browser: GuardedBrowser) -> Workflow | None:
        # A run that works does not wait for the compiler's imports.
        from wellworn.compiler import compile_trace
        from wellworn.core.trace import read_trace
        from wellworn.engine.tryout.own_values import ForAChangedSite, OwnValues
        from wellworn.engine.tryout.stage import Stage

        job, path = self.job, self._trace()
        recorded = read_trace(path) if path else None
        if recorded is None or (compiled := compile_trace(recorded).workflow).site != job.workflow.site:
            return None
        drafter, workflow = ForAChangedSite(recorded, edits=(compiled, job.workflow)), job.workflow
        state = None if workflow.login_steps else job.saved_login(self.home).state()
        browsing, patience = job.settings.browser.after(workflow.browser), min(job.settings.patience, MOST_PATIENCE_S)
        async with Stage.open(browser, workflow, browsing, job.secrets, state, patience) as stage:
            return await OwnValues(drafter, drafter.draft(recorded.tried), stage, lambda _: None).repaired(
                dict(job.params)
            )

    def _trace(self) -> Path | None:
        file = self.job.file
        if beside := trace_beside(original_path(file)):
            return beside
        teacher = self.library.with_text(file.text) and Repairs(self.library.db).teacher_of(file.workflow.name)
        path = self.home / "traces" / f"{teacher}.trace"
        return path if teacher and path.is_file() else None
