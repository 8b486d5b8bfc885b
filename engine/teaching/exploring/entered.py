"""Adds an agent's recording to the history as a run, so that each write is in the ledger before it is sent."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from wellworn.compiler.judge import judge
from wellworn.core.errors import BadInput
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import read_trace
from wellworn.engine.teaching.exploring.job import exploring_job
from wellworn.engine.teaching.exploring.lesson import Lesson
from wellworn.engine.teaching.exploring.own_writes import OwnWrites
from wellworn.library.runs.history import Runs, warning_if_not_stored
from wellworn.replayer.verdict import from_ledger
from wellworn.replayer.writes.ledger import RunLedger
from wellworn.replayer.writes.state import WriteLog


@asynccontextmanager
async def entered(runs: Runs, lesson: Lesson) -> AsyncIterator[Lesson]:
    """Yields the lesson with a ledger. Finish the trace inside the block: the trace's verdict settles the writes."""
    header = lesson.header
    job = replace(exploring_job(header.url, header.task, header.params or {}), secrets=dict(lesson.secrets))
    run = job.new_run(None)
    writes = OwnWrites(WriteLog(RunLedger(runs, run.id, job.masker)))
    async with runs.lock(f"run {run.id}"):
        try:
            runs.begin(run, job.file.text)
        except OSError as error:
            raise BadInput(f"Cannot save the session in the ledger, so it was not started: {error}") from None
        try:
            yield replace(lesson, writes=writes)
        finally:
            result = from_ledger(job.workflow, writes.log.entries, _settled(writes, lesson))
            result.workflow, result.run, result.reason = job.workflow.name, run.id, job.masker.text(result.reason)
            with warning_if_not_stored(run.id):
                runs.finish(run.id, result)


def _settled(writes: OwnWrites, lesson: Lesson) -> RunStopped | None:
    writes.note_replies()
    stop: RunStopped | None = RunStopped("interrupted", "The session left no trace that can be read.")
    with suppress(BadInput):
        findings = judge(read_trace(lesson.trace))
        failed = " ".join(finding.evidence for finding in findings if finding.holds is False)
        stop = RunStopped("no_workflow", failed) if failed else writes.settle_by(findings)
    writes.log.save(*writes.log.entries)
    return stop
