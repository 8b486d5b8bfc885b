"""The keys of a batch's rows.

A new key is made of the batch's name, the row's values, and the row's number among the rows with those values. If a
column identifies the rows, its cell takes the place of the values. The key does not depend on the row's position, and
survives most edits of the workflow. So two overlapping runs of a batch get the same keys, and take turns.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from wellworn.batch.item import Item
from wellworn.engine.preparing.job import Job
from wellworn.library.runs.history import Run, digest

_OF_AN_ID = "1d1d1d1d"  # begins the digest in a key that was made from an id
_KEY = re.compile(r"(?s)(?P<batch>.*)#[0-9a-f]{32}-\d+")


class Place(NamedTuple):
    item: Item
    values: str  # a digest of the row's id, or else of its values
    number: int  # among the rows with the same values


def numbered(items: list[Item]) -> list[Place]:
    """Numbers the rows that have the same values, in an order that does not depend on how the file is sorted."""
    alike = defaultdict(list)
    for item in items:
        alike[_own_id(item.identity) if item.identity else _own_values(item.job)].append(item)
    places = []
    for values, group in alike.items():
        group.sort(key=lambda item: item.rank)
        places += [Place(item, values, number) for number, item in enumerate(group, 1)]
    return places


def _own_id(identity: str) -> str:
    return _OF_AN_ID + digest(identity)[len(_OF_AN_ID) :]


def _own_values(job: Job) -> str:
    """Returns a digest of the row's values, which a renamed parameter or a new default does not change.

    Required values count by their order, and defaults are left out.
    """
    values: list[object] = []
    for name, parameter in job.workflow.parameters.items():
        if parameter.default is None:
            values.append(job.params[name])
        elif job.params[name] != parameter.default:
            values.append({name: job.params[name]})
    return digest(ascii(values))


def give_keys(places: list[Place], name: str, earlier: dict[str, Run], queued: set[str]) -> None:
    """Gives each row a key with the lowest free number, so that every process gives a row the same key."""
    last: Counter[str] = Counter()
    for item, values, number in places:
        # The first release built keys from the request. A job that it left in the queue still runs under such a key.
        if queued and (key := f"{name}#{item.job.request}-{number}") in queued:
            item.key = key
            continue
        while True:
            last[values] += 1
            key = f"{name}#{values}-{last[values]}"
            if key not in earlier or item.job.may_take_key_of(earlier[key]):
                break
        item.key, item.has_failed_before = key, key in earlier


def batch_of(key: str | None) -> str | None:
    found = _KEY.fullmatch(key or "")
    return found and found["batch"]


def values_in(key: str | None) -> str:
    return (key or "").rpartition("#")[2].partition("-")[0]


def is_made_from_an_id(key: str | None) -> bool:
    return values_in(key).startswith(_OF_AN_ID)
