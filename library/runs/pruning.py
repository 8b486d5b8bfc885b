"""Finds and removes old runs. A run that a later verdict may depend on is never removed."""

import json
from collections.abc import Container
from typing import Any

from sqlite_utils import Database

from wellworn.library.runs.history import days_ago

ALWAYS_KEPT = 20  # the latest runs of each workflow
_TABLES = {"runs": "id", "writes": "run", "evidence": "run"}
_PRUNABLE = """
    SELECT workflow, id FROM runs WHERE started < :before
    AND key IS NULL  -- a forgotten key would let its request be made again
    AND status IN ('succeeded', 'failed', 'rehearsed')
    AND rowid IN (
        SELECT place FROM (
            SELECT rowid AS place, row_number() OVER (PARTITION BY workflow ORDER BY rowid DESC) AS age FROM runs
        ) WHERE age > :kept
    )
    AND id NOT IN (
        SELECT run FROM writes
        WHERE claim IN (SELECT claim FROM writes WHERE state = 'sent')  -- in doubt, or counted when that is settled
        OR json_extract(entry, '$.loop_item') IS NOT NULL  -- a forgotten item would be done again
        OR rowid = (SELECT max(rowid) FROM writes)  -- so that no place in the order of writes is given twice
    ) ORDER BY rowid DESC
"""


def prunable(db: Database, days: float, turned_down: Container[str] = ()) -> dict[str, list[str]]:
    """By workflow, the latest first. All are found at once, since the query reads the whole ledger."""
    found: dict[str, list[str]] = {}
    for name, run in db.execute(_PRUNABLE, {"before": days_ago(days), "kept": ALWAYS_KEPT}):
        if f"prune {run}" not in turned_down:
            found.setdefault(name, []).append(run)
    return found


def prune(db: Database, runs: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Returns the rows that it removed. Call it inside a transaction."""
    removed = {}
    for table, column in _TABLES.items():
        where = f"FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
        removed[table] = list(db.query(f"SELECT rowid, * {where}", [json.dumps(runs)]))
        db.execute(f"DELETE {where}", [json.dumps(runs)])
    return removed
