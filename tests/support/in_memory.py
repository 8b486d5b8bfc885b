"""Keeps the tests' temporary files in memory, where there is room.

Each test makes a database, each write syncs it, and each browser makes a profile. No test cuts the power, so the disk
would only add CPU time and waits. A TMPDIR that is set already is left alone.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

MEMORY = Path("/dev/shm")
LEAST_FREE_BYTES = 4_000_000_000


def _is_usable(folder):
    """In a container it is small, and may refuse to run the scripts that tests write."""
    if not os.access(folder, os.W_OK):
        return False
    return shutil.disk_usage(folder).free > LEAST_FREE_BYTES and not os.statvfs(folder).f_flag & os.ST_NOEXEC


def pytest_configure():
    if "TMPDIR" not in os.environ and _is_usable(MEMORY):
        os.environ["TMPDIR"] = tempfile.tempdir = str(MEMORY)


@pytest.fixture(scope="session", autouse=True)
def _memory_given_back(request, tmp_path_factory):
    """pytest would keep the files of the last three runs. Only those of a failed run are worth a look."""
    yield
    folder = tmp_path_factory.getbasetemp()
    if folder.is_relative_to(MEMORY) and not request.session.testsfailed:
        shutil.rmtree(folder, ignore_errors=True)
