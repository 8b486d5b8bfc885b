"""A worker. It takes jobs from the queue, one at a time, and survives a restart of PostgreSQL."""

import asyncio
import logging
import socket
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from procrastinate import App, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.manager import JobManager
from psycopg import OperationalError
from pydantic import ValidationError

from wellworn.batch.queue.ledger import SharedRuns
from wellworn.batch.queue.postgres import set_up_session_async
from wellworn.batch.queue.tickets import TASK, Ticket, TicketAnswer, queue_of
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.engine.running.engine import Engine
from wellworn.library.home import open_home

HEARTBEAT_S, STALLED_AFTER_S, PAUSE_S = 2, 10, 1
log = logging.getLogger("wellworn")


async def serve(
    url: str,
    sites: list[str],
    must_stop: asyncio.Event,
    *,
    headed: bool,
    downloads: Path,
    browser: BrowserSettings,
    direct: bool = False,
) -> None:
    """Runs jobs until `must_stop` is set and the current job has ended."""
    runs = SharedRuns(url, open_home())
    async with Engine(headed=headed, open_runs=lambda home: runs) as engine:
        await engine.browser(browser)  # a machine without a browser must not take jobs
        log.info("Waiting for rows.")
        await _Worker(engine, runs, sites, downloads, browser, must_stop, direct).serve()


class _Jobs(JobManager):
    """Notices when a job's outcome could not be stored.

    Procrastinate does not try again, so the job would stay with its worker for ever.
    """

    has_lost_one = False

    async def finish_job(self, *arguments: Any, **options: Any) -> None:
        await self._stored(super().finish_job(*arguments, **options))

    async def retry_job(self, *arguments: Any, **options: Any) -> None:
        await self._stored(super().retry_job(*arguments, **options))

    async def _stored(self, storing: Awaitable[None]) -> None:
        try:
            await storing
        except ConnectorException:  # the server is down, or another worker was quicker
            self.has_lost_one = True


@dataclass
class _Worker:
    engine: Engine
    runs: SharedRuns
    sites: list[str]  # empty means all sites
    downloads: Path
    browser: BrowserSettings
    must_stop: asyncio.Event
    direct: bool  # for all rows, and not only those of a batch that asks for it

    async def serve(self) -> None:
        pool: dict[str, Any] = {"min_size": 1, "max_size": 3, "configure": set_up_session_async}
        app = App(connector=PsycopgConnector(conninfo=self.runs.server.conninfo, **pool))
        app.task(name=TASK, retry=RetryStrategy(wait=PAUSE_S))(self._take)
        while not self.must_stop.is_set():
            try:
                async with app.open_async():
                    await self._until_stopped(app)
            except (ConnectorException, OperationalError) as error:
                log.warning("The queue cannot be reached, and is tried again: %s", error.__cause__ or error)
            await self._pause(PAUSE_S)

    async def _until_stopped(self, app: App) -> None:
        """Runs Procrastinate's worker until it must stop or loses its connection.

        A stopped worker releases its jobs.
        """
        app.job_manager = jobs = _Jobs(app.connector)
        working = asyncio.create_task(
            app.run_worker_async(
                queues=[queue_of(site) for site in self.sites] or None,  # type: ignore[arg-type]  # None is its default
                install_signal_handlers=False,
                delete_jobs="always",
                fetch_job_polling_interval=PAUSE_S,
                update_heartbeat_interval=HEARTBEAT_S,
            )
        )
        while not (working.done() or jobs.has_lost_one or self.must_stop.is_set()):
            with suppress(ConnectorException):
                for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_AFTER_S):
                    await jobs.retry_job(job)
            await self._pause(PAUSE_S)
        working.cancel()  # when cancelled, it still waits for its current job
        with suppress(asyncio.CancelledError):
            await working

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.must_stop.wait(), seconds)

    async def _take(self, name: str, ticket: str) -> None:
        """Runs a job and stores its answer.

        A job may be delivered more than once. The first answer is kept, and the job's key prevents a second write.
        """
        server = self.runs.server
        async with self.runs.lock(f"ticket {name}"):
            if server.query("SELECT FROM answers WHERE ticket = ?", [name]):
                return
            losses, answer = server.losses, await self._answer(ticket)
            if server.losses != losses and (answer.result is None or answer.result.status == "failed"):
                raise OSError(
                    "The run lost its connection to the ledger before it wrote, and goes back into the queue."
                )
            server.query("INSERT INTO answers VALUES (?, ?) ON CONFLICT DO NOTHING", [name, answer.model_dump_json()])

    async def _answer(self, ticket: str) -> TicketAnswer:
        try:
            row = Ticket.model_validate_json(ticket)
            row.direct |= self.direct
            result = await self.engine.run(row.job(self.engine.home, self.downloads, self.browser))
        except BadInput as error:
            problem = str(error)
        except ValidationError:
            problem = "The job is from another version of wellworn. Use the same one on all machines."
        except Exception as error:  # without an answer, the batch would wait for ever
            log.debug("A job stopped with an error.", exc_info=True)
            problem = f"The job stopped with {type(error).__name__}."  # its text may hold a secret
        else:
            log.info("Run %s of %s ended %s. %s", result.run, result.workflow, result.status, result.reason)
            return TicketAnswer(result=result)
        log.warning("%s", problem)
        return TicketAnswer(error=f"On the worker at {socket.gethostname()}: {problem}")
