"""One holder at a time has a file lock, though each removes the file when it is done."""

import os

from wellworn.library.runs import locks
from wellworn.library.runs.locks import try_file_lock


def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path):
    path = tmp_path / "locks" / "key"
    release = try_file_lock(path)
    assert release and try_file_lock(path) is None
    release()
    assert not path.exists()


def test_a_file_that_its_holder_removes_after_it_was_opened_gives_no_lock(tmp_path, monkeypatch):
    path = tmp_path / "key"
    release = try_file_lock(path)
    opened = os.open(path, os.O_RDWR)
    release()
    monkeypatch.setattr(locks, "_opened", lambda _: opened)
    assert try_file_lock(path) is None
