"""One connection to PostgreSQL. It reconnects when it is lost, and counts how often that happened."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

import psycopg
from procrastinate.exceptions import ConnectorException
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from wellworn.batch.queue.schema import bring_up_to_date
from wellworn.core.errors import BadInput

LONGEST_OUTAGE_S, PAUSE_S = 120, 0.5
T = TypeVar("T")
Connection = psycopg.Connection[Any]
log = logging.getLogger("wellworn")

# Both ends notice within a minute that the other is gone, which frees a lost machine's locks.
_CLIENT = {"connect_timeout": 10, "keepalives_idle": 20, "keepalives_interval": 10, "keepalives_count": 3}
_SERVER = {"tcp_keepalives_idle": 20, "tcp_keepalives_interval": 10, "tcp_keepalives_count": 3}
_SESSION = {"search_path": "wellworn", "synchronous_commit": "on", **_SERVER}
# Not in the `options` of the connection, which PgBouncer refuses.
_SET_UP_SESSION = "; ".join(f"SET {name} = {value}" for name, value in _SESSION.items())


class Postgres:
    def __init__(self, url: str) -> None:
        self.conninfo = _conninfo(url)
        self.losses = 0  # lost connections; each loss released the session's locks
        try:
            self._connection: Connection | None = _connect(self.conninfo)
            bring_up_to_date(self._connection)
        except psycopg.Error as error:
            raise BadInput(f"Cannot use the queue's database: {_told(error)}. Check --queue.") from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def query(self, query: str, arguments: list[Any], *, is_patient: bool = True) -> list[Any]:
        """Runs a query that has a `?` for each argument, and returns its rows."""

        def ask(connection: Connection) -> list[Any]:
            cursor = connection.execute(query.replace("?", "%s"), arguments)
            return [] if cursor.description is None else cursor.fetchall()

        return self.use(ask, is_patient=is_patient)

    def use(self, work: Callable[[Connection], T], *, is_patient: bool = True) -> T:
        """Runs the work. If `is_patient`, it waits until an outage is over and repeats the work. Raises OSError."""
        deadline = time.monotonic() + LONGEST_OUTAGE_S * is_patient
        while True:
            try:
                self._connection = self._connection or _connect(self.conninfo)
                return work(self._connection)
            except (psycopg.Error, ConnectorException) as error:
                if self._connection and self._connection.closed:
                    self._connection, self.losses = None, self.losses + 1
                    log.warning("The connection to PostgreSQL was lost.")
                if self._connection or time.monotonic() >= deadline:
                    raise OSError(f"PostgreSQL: {_told(error)}") from error
            time.sleep(PAUSE_S)


def _conninfo(url: str) -> str:
    try:
        given = conninfo_to_dict(url)
    except psycopg.Error:  # its message may contain the password
        raise BadInput("--queue is not a PostgreSQL address. Write it like postgresql://user@host/database.") from None
    return make_conninfo("", **{**_CLIENT, **given})


def _connect(conninfo: str) -> Connection:
    connection = psycopg.connect(conninfo, autocommit=True)
    try:
        connection.execute(_SET_UP_SESSION)
    except psycopg.Error:
        connection.close()
        raise
    return connection


async def set_up_session_async(connection: psycopg.AsyncConnection[Any]) -> None:
    await connection.execute(_SET_UP_SESSION)
    await connection.commit()


def _told(error: Exception) -> str:
    return str(error.__cause__ or error).strip().partition("\n")[0]
