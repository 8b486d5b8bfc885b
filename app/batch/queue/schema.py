"""Creates and migrates the queue's tables. They have their own schema, so the database can serve other things too."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from procrastinate.schema import SchemaManager
from psycopg import Connection

from wellworn.core.errors import BadInput

VERSION = 3  # schema.sql makes version 1, and migration-N.sql makes version N


def bring_up_to_date(connection: Connection[Any]) -> None:
    """Each step has its own transaction, since PostgreSQL cannot use an enum's new value before a commit."""
    is_current = False
    while not is_current:
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('wellworn schema'))")
            is_current = not _take_a_step(connection)


def _take_a_step(connection: Connection[Any]) -> bool:
    """Whether there was something to do."""
    theirs = {path.name: path for path in Path(SchemaManager.get_migrations_path()).glob("*.sql")}
    if not connection.execute("SELECT FROM pg_tables WHERE schemaname = 'wellworn'").fetchall():
        connection.execute("CREATE SCHEMA IF NOT EXISTS wellworn")
        connection.execute(SchemaManager.get_schema())
        connection.execute(files(__package__).joinpath("schema.sql").read_bytes())
        _migrate_ours(connection)
        connection.execute("UPDATE format SET procrastinate = %s", [max(theirs)])
        return True
    _migrate_ours(connection)
    [(last,)] = connection.execute("SELECT procrastinate FROM format").fetchall()
    if last > max(theirs):
        raise BadInput("The queue's database is from a newer Procrastinate. Upgrade procrastinate to use it.")
    if due := min((name for name in theirs if name > last), default=None):
        connection.execute(theirs[due].read_bytes())
        connection.execute("UPDATE format SET procrastinate = %s", [due])
    return bool(due)


def _migrate_ours(connection: Connection[Any]) -> None:
    [(version,)] = connection.execute("SELECT version FROM format").fetchall()
    if version > VERSION:
        raise BadInput("The queue's database is from a newer wellworn. Upgrade wellworn to use it.")
    for number in range(version + 1, VERSION + 1):
        connection.execute(files(__package__).joinpath(f"migration-{number}.sql").read_bytes())
        connection.execute("UPDATE format SET version = %s", [number])
