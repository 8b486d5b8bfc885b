"""What keeps a write's baseline true: the ledger's turn, its claims, and a fresh reading."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from wellworn.core.masking import Masker
from wellworn.core.result import Entry
from wellworn.library.home import open_home
from wellworn.library.runs.history import Runs
from wellworn.replayer.writes import baseline
from wellworn.replayer.writes.ledger import NoLedger, RunLedger

SYNCED_IN_FULL = 2  # as SQLite numbers it


@pytest.fixture
def store(home):
    with closing(Runs(open_home(home))) as store:
        yield store


def test_runs_with_the_same_proof_take_turns(home, wait_for):
    events = []

    async def write(store, run):
        async with RunLedger(store, run, Masker()).turn("one row"):
            events.append(run)
            await asyncio.sleep(0)
            events.append(run)

    async def both():
        with closing(Runs(open_home(home))) as store:
            await asyncio.gather(write(store, "first"), write(store, "second"))

    wait_for(both())
    assert events[0] == events[1] != events[2] == events[3]


def test_a_claim_is_known_to_other_runs_once_its_write_is_entered(store):
    own, other = (RunLedger(store, run, Masker()) for run in ("own", "other"))
    assert not other.has_claim("one row")
    own.record(Entry(number=1, what="adds", claim="one row"))
    assert (other.has_claim("one row"), other.has_claim("another row")) == (True, False)


def test_an_entry_that_the_disk_refused_is_stored_at_the_next_try(store):
    ledger, entry = RunLedger(store, "own", Masker()), Entry(number=1, what="adds")
    store.db.execute("PRAGMA query_only = True")
    with pytest.raises(OSError):
        ledger.record(entry)
    assert ledger.entries == []
    store.db.execute("PRAGMA query_only = False")
    ledger.record(entry)
    assert store.entries("own") == [entry]


@pytest.mark.parametrize("known", [{}, {"response": 200, "caveat": "only a part of it was sent"}])
def test_a_write_and_its_caveat_are_synced_to_the_disk_at_once(store, known, monkeypatch):
    levels, write = [], store._write

    def note_level(*given):
        levels.append(store.db.execute("PRAGMA synchronous").fetchone()[0])
        write(*given)

    monkeypatch.setattr(store, "_write", note_level)
    store.record("own", Entry(number=1, what="adds", response=200))
    store.record("own", Entry(number=2, what="adds", **known))
    assert levels[-1] == SYNCED_IN_FULL


@pytest.mark.parametrize(("age", "count"), [(0, 0), (baseline.FRESH_FOR_S, 1)])
def test_an_early_baseline_is_read_again_once_it_is_stale(age, count, wait_for, monkeypatch):
    monkeypatch.setattr(baseline, "time", clock := SimpleNamespace(monotonic=lambda: 0))
    rows, baselines = [], baseline.Baselines(NoLedger())

    async def read():
        return [len(rows)]

    async def take():
        baselines.begin("one row", read)
        await baselines.wait_for_reading()
        rows.append("of a colleague")
        clock.monotonic = lambda: age
        async with baselines.taken("one row", read) as counts:
            return counts

    assert wait_for(take()) == [count]
