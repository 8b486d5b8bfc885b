"""Finds and removes old runs. A run that a later verdict may depend on is never removed."""

import json
from collections.abc import Container
from typing import Any

from sqlite_utils import Database

from wellworn.library.runs.history import days_ago

ALWAYS_KEPT = 20  # the latest runs of each workflow
_TABLES = {"runs": "id", "writes": "run", "evidence": "run"}
_PRUNABLE = """
    SELECT id FROM runs WHERE workflow = :name AND started < :before
    AND key IS NULL  -- a forgotten key would let its request be made again
    AND status IN ('succeeded', 'failed', 'rehearsed')
    AND id NOT IN (SELECT id FROM runs WHERE workflow = :name ORDER BY rowid DESC LIMIT :kept)
    AND id NOT IN (
        SELECT run FROM writes
        WHERE claim IN (SELECT claim FROM writes WHERE state = 'sent')  -- in doubt, or counted when that is settled
        OR json_extract(entry, '$.loop_item') IS NOT NULL  -- a forgotten item would be done again
        OR rowid = (SELECT max(rowid) FROM writes)  -- so that no place in the order of writes is given twice
    ) ORDER BY rowid DESC
"""


def prunable(db: Database, name: str, days: float, turned_down: Container[str] = ()) -> list[str]:
    rows = db.execute(_PRUNABLE, {"name": name, "before": days_ago(days), "kept": ALWAYS_KEPT})
    return [run for (run,) in rows if f"prune {run}" not in turned_down]


def prune(db: Database, runs: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Returns the rows that it removed. Call it inside a transaction."""
    removed = {}
    for table, column in _TABLES.items():
        where = f"FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
        removed[table] = list(db.query(f"SELECT rowid, * {where}", [json.dumps(runs)]))
        db.execute(f"DELETE {where}", [json.dumps(runs)])
    return removed
