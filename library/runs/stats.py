"""Statistics for each workflow, from the history of runs. Dry runs and the gate's runs are left out."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from sqlite_utils import Database

_RUNS = """
    SELECT workflow, status, json_array_length(result, '$.healed'),
        json_extract(result, '$.fallback_required') OR json_extract(result, '$.handed_over') IS NOT NULL,
        json_extract(result, '$.model_calls'), json_extract(result, '$.seconds'), json_array_length(result, '$.steps')
    FROM runs WHERE status != 'rehearsed' AND id NOT IN (SELECT run FROM evidence WHERE is_gate)
"""


@dataclass(frozen=True)
class Stats:
    workflow: str
    runs: int
    statuses: dict[str, int]
    success_rate: float
    heals: int  # runs that found a target again
    fallbacks: int  # runs that needed the agent, whether or not there was one
    median_seconds: float | None  # of the runs that succeeded
    model_calls: int
    model_calls_saved: int  # an estimate: one for each step of a run that succeeded without a model


def stats_of(db: Database, names: Sequence[str] = ()) -> list[Stats]:
    """Of these workflows, or of all."""
    names = [name.encode(errors="replace").decode() for name in names]
    only = f"AND workflow IN ({', '.join('?' * len(names))})" if names else ""
    # Sorted here, since SQLite would jump about the file to read the runs in that order.
    rows, found = sorted(db.execute(_RUNS + only, names), key=itemgetter(0)), []
    for name, group in groupby(rows, itemgetter(0)):
        _, statuses, heals, stopped, calls, seconds, steps = zip(*group, strict=True)
        won = [at for at, status in enumerate(statuses) if status == "succeeded"]
        found.append(
            Stats(
                workflow=name,
                runs=len(statuses),
                statuses=dict(Counter(statuses)),
                success_rate=round(len(won) / len(statuses), 3),
                heals=sum(map(bool, heals)),
                fallbacks=sum(map(bool, stopped)),
                median_seconds=round(statistics.median(seconds[at] for at in won), 2) if won else None,
                model_calls=sum(calls),
                model_calls_saved=sum(steps[at] for at in won if not calls[at]),
            )
        )
    return found
