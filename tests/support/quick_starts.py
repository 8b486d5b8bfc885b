"""The tests start hundreds of drivers and browsers. These settings make each start cheaper, and change no behaviour."""

import gc
import os
import sys
from contextlib import suppress

import pytest


def pytest_configure():
    gc.set_threshold(50_000, 20, 20)
    os.environ["OPENBLAS_NUM_THREADS"] = (
        "1"  # sqlite-utils imports numpy where it is installed, whose idle threads spin
    )
    if sys.platform == "linux":  # a message to a thread then does not interrupt its sender. Children inherit this.
        with suppress(PermissionError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _quick_starts(tmp_path_factory):
    os.environ["NODE_COMPILE_CACHE"] = str(tmp_path_factory.mktemp("node"))  # or the driver compiles itself each time
    os.environ.setdefault("NODE_OPTIONS", "--max-semi-space-size=64")  # fewer collections while it loads
    os.environ.pop("NODE_EXTRA_CA_CERTS", None)  # the driver would parse them at each start; the tests bring their own
