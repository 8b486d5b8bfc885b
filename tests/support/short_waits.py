"""A run waits for what may come late. Where a test knows that nothing will, these end the wait early."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest

from wellworn.replayer import paged_records
from wellworn.replayer.page import presence, reading
from wellworn.replayer.writes import proof_pages, writer
from wellworn.replayer.writes.proof import ProofReader

GLANCE_S = 0.1
TWO_READINGS_S = 0.01  # a poll's last reading is the first that begins after its time is up


@contextmanager
def brief_proofs():
    """For a write that the site will never show. Unlike a short patience, it cannot hurry the steps before it."""
    poll = ProofReader.poll

    def poll_briefly(reader, checks, context, seconds, *more, **options):
        return poll(reader, checks, context, min(seconds, TWO_READINGS_S), *more, **options)

    with patch.object(ProofReader, "poll", poll_briefly), patch.object(proof_pages, "LATE_PART_S", GLANCE_S):
        yield


@pytest.fixture
def nothing_comes_late(monkeypatch):
    """For a site whose pages have their lists and values as soon as they have loaded."""
    for module in (paged_records, presence, reading):
        monkeypatch.setattr(module, "FIRST_LOOK_S", GLANCE_S)
    monkeypatch.setattr(proof_pages, "LATE_PART_S", GLANCE_S)
    monkeypatch.setattr(writer, "FAKED_PROOF_S", TWO_READINGS_S)
