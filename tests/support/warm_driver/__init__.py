"""One Playwright driver for all the commands and clients that a worker's tests start.

A new driver costs half a second of CPU to load and to warm up. So Playwright is told that `relay.py` is Node.js, and
the relay connects it to `server.js`. Each client still launches its own browser. `own_driver` turns this off.
"""

import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright._impl._driver import compute_driver_executable

HERE = Path(__file__).parent
NODE, DRIVER_SCRIPT = compute_driver_executable()


@pytest.fixture(scope="session")
def _driver_relay(_quick_starts):
    """The path of a program that Playwright can start in place of Node.js."""
    with TemporaryDirectory() as folder:  # the path of a socket must be short
        address, program = Path(folder, "socket"), Path(folder, "node")
        relay = [sys.executable, "-IS", str(HERE / "relay.py"), str(address), NODE]
        program.write_text(f'#!/bin/sh\nexec {shlex.join(relay)} "$@"\n')
        program.chmod(0o700)
        command = [NODE, HERE / "server.js", Path(DRIVER_SCRIPT).parent, address]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            assert server.stdout.readline() == b"listening\n", "server.js does not fit this version of Playwright"
            yield str(program)


@pytest.fixture
def own_driver():
    """Each client starts a driver of its own, as it does for a user."""


@pytest.fixture(autouse=True)
def _warm_driver(request, monkeypatch):
    if request.node.get_closest_marker("browser") and "own_driver" not in request.fixturenames:
        monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", request.getfixturevalue("_driver_relay"))
