"""The queue's tables follow upgrades of wellworn and of Procrastinate, on a real PostgreSQL."""

import shutil
from contextlib import closing

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from tests.app.batch import test_queue
from tests.support.folders import TESTS
from wellworn.batch.queue import schema
from wellworn.batch.queue.postgres import Postgres
from wellworn.core.errors import BadInput

postgres, url = test_queue.postgres, test_queue.url


def ask(url, query):
    with closing(Postgres(url)) as server:
        return server.query(query, [])


def test_the_first_releases_database_is_migrated_and_keeps_its_ledger(url):
    with psycopg.connect(url, autocommit=True) as server:
        server.execute((TESTS / "released/1/in-use/queue.sql").read_bytes())
        runs = server.execute("SELECT id, status FROM wellworn.runs ORDER BY id").fetchall()
    assert ask(url, "SELECT version FROM format") == [(schema.VERSION,)]
    assert runs and ask(url, "SELECT id, status FROM runs ORDER BY id") == runs


def test_procrastinates_new_migrations_are_applied_once_and_in_order(url, tmp_path, monkeypatch):
    ask(url, "SELECT")
    newer = shutil.copytree(SchemaManager.get_migrations_path(), tmp_path / "migrations")
    (newer / "09.00.00_01_pre.sql").write_text("ALTER TYPE procrastinate_job_status ADD VALUE 'paused';")
    (newer / "09.00.00_50_post.sql").write_text("ALTER TABLE procrastinate_jobs ADD was procrastinate_job_status DEFAULT 'paused';")  # fmt: skip
    with monkeypatch.context() as upgraded:
        upgraded.setattr(SchemaManager, "get_migrations_path", lambda: str(newer))
        assert [ask(url, "SELECT was FROM procrastinate_jobs") for _ in range(2)] == [[], []]
    with pytest.raises(BadInput, match="newer Procrastinate"):
        Postgres(url)


def test_a_database_from_a_newer_wellworn_is_refused(url):
    ask(url, "UPDATE format SET version = version + 1")
    with pytest.raises(BadInput, match="newer wellworn"):
        Postgres(url)
