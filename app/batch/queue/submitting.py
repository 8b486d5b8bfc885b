"""Hands jobs to the workers, and waits for their answers."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from uuid import uuid4

from procrastinate import App, SyncPsycopgConnector

from wellworn.batch.queue.postgres import Connection, Postgres
from wellworn.batch.queue.tickets import TASK, Ticket, TicketAnswer, queue_of
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.engine.preparing.job import Job

POLL_S = 0.1
SILENCE_S = 30
KEPT_DAYS = 7


class Submitter:
    def __init__(self, server: Postgres, has_stopped: asyncio.Event, on_silence: Callable[[], None]) -> None:
        self._server, self._has_stopped, self._on_silence = server, has_stopped, on_silence
        self._app = App(connector=SyncPsycopgConnector())  # each call passes the server's connection
        self._answers: dict[str, str | None] = {}
        self._looked_at, self._heard_at = 0.0, time.monotonic()
        server.query("DELETE FROM answers WHERE given < now() - ? * interval '1 day'", [KEPT_DAYS])

    async def run(self, job: Job) -> Result | None:
        """Returns the job's result, or None if the batch stopped before a worker took the job."""
        name = uuid4().hex
        self._answers[name] = None
        try:
            number = self._server.use(partial(self._defer, name, job))
            while not (text := self._answer_to(name)):
                if self._has_stopped.is_set() and self._server.use(partial(self._withdraw, number)):
                    return None
                await asyncio.sleep(POLL_S)
        except OSError as error:
            raise BadInput(f"The queue cannot be used: {error}") from None
        finally:
            del self._answers[name]
        if (answer := TicketAnswer.model_validate_json(text)).error:
            raise BadInput(answer.error)
        return answer.result

    def _defer(self, name: str, job: Job, connection: Connection) -> int:
        task = self._app.configure_task(TASK, queue=queue_of(job.workflow.site), connection=connection)
        return task.defer(name=name, ticket=Ticket.of(job).model_dump_json())

    def _withdraw(self, number: int, connection: Connection) -> bool:
        return self._app.job_manager.cancel_job_by_id(number, delete_job=True, connection=connection)

    def _answer_to(self, name: str) -> str | None:
        """Returns the ticket's answer, if it has arrived. One query fetches the answers for all waiting tickets."""
        if (now := time.monotonic()) - self._looked_at >= POLL_S:
            found = self._server.query("SELECT ticket, answer FROM answers WHERE ticket = ANY(?)", [[*self._answers]])
            self._answers.update(found)
            self._looked_at, self._heard_at = now, now if found else self._heard_at
            if now - self._heard_at > SILENCE_S:
                self._heard_at = float("inf")
                self._on_silence()
        return self._answers[name]
