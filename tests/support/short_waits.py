"""A run waits for what may come late. Where a test knows that nothing will, these end the wait early."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest

from tests.support import forked
from wellworn.engine.tryout import starting
from wellworn.replayer import paged_records
from wellworn.replayer.page import finder, presence, reading, revealing
from wellworn.replayer.writes import proof_pages, writer
from wellworn.replayer.writes.proof import ProofReader

PATIENCE_S = 1  # for an idle page. Each wait that is meant to fail costs all of it.
GLANCE_S = 0.1
SHORT_LOOK_S = 0.25
TWO_READINGS_S = 0.01  # a poll's last reading is the first that begins after its time is up


@contextmanager
def brief_proofs():
    """For a write that the site will never show. Unlike a short patience, it cannot hurry the steps before it."""
    poll = ProofReader.poll

    def poll_briefly(reader, checks, context, seconds, *more, **options):
        return poll(reader, checks, context, min(seconds, TWO_READINGS_S), *more, **options)

    with patch.object(ProofReader, "poll", poll_briefly), patch.object(proof_pages, "LATE_PART_S", GLANCE_S):
        yield


def _shorten(monkeypatch, module, name, seconds):
    monkeypatch.setattr(module, name, seconds)
    monkeypatch.setitem(forked.CONSTANTS, (module.__name__, name), seconds)


@pytest.fixture
def nothing_comes_late(monkeypatch):
    """For a site whose pages have their lists and values as soon as they have loaded."""
    for module in (paged_records, presence, reading):
        _shorten(monkeypatch, module, "FIRST_LOOK_S", GLANCE_S)
    _shorten(monkeypatch, proof_pages, "LATE_PART_S", GLANCE_S)
    _shorten(monkeypatch, writer, "FAKED_PROOF_S", TWO_READINGS_S)


@pytest.fixture
def no_timers(nothing_comes_late, monkeypatch):
    """For a site that draws nothing from a timer. The search for a missing target starts sooner, and lasts as long."""
    _shorten(monkeypatch, finder, "FIRST_LOOK_S", SHORT_LOOK_S)
    _shorten(monkeypatch, revealing, "HOVER_S", GLANCE_S)
    _shorten(monkeypatch, starting, "LEAST_PATIENCE_S", PATIENCE_S)
