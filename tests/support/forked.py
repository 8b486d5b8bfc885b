"""Runs the command in a process of its own, forked from one that has made the slow imports already."""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing import connection, forkserver
from pathlib import Path
from subprocess import DEVNULL, PIPE
from unittest import mock

from tests.support.folders import ROOT
from wellworn.cli import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])
_EXIT_CODES = threading.Lock()  # each can be read only once, and a site's thread may wait for a process too
CONSTANTS = {}  # values that a test has changed for its commands too, by module and name


class Process:
    """As much of `subprocess.Popen` as the tests use. A stream is an open file or `subprocess.PIPE`."""

    def __init__(self, arguments, cwd=None, *, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=None, process_group=None):
        self.args = [*map(str, arguments)]
        _start_server()
        with ExitStack() as theirs:
            given = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            streams = [theirs.enter_context(self._stream(name, stream)) for name, stream in given.items()]
            surroundings = cwd or Path.cwd(), dict(env or os.environ), process_group, CONSTANTS
            self._process = _FORKS.Process(target=_command, args=(self.args, streams, *surroundings))
            with _EXIT_CODES:  # a start collects those of all processes that have ended
                self._process.start()
        self.pid = self._process.pid

    def _stream(self, name, given):
        """The child's end, as a connection, since `multiprocessing` knows how to hand those over."""
        if given is PIPE:
            ours, theirs = os.pipe()
            setattr(self, name, os.fdopen(ours, encoding="utf-8"))
            return connection.Connection(theirs)
        return connection.Connection(os.open(os.devnull, os.O_RDWR) if given is DEVNULL else os.dup(given.fileno()))

    @property
    def returncode(self):
        with _EXIT_CODES:
            return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        if self.returncode is None and not connection.wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as readers:
            outputs = [readers.submit(pipe.read) for pipe in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return tuple(output.result() for output in outputs)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run(arguments, cwd, timeout):
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as stdout,
        tempfile.TemporaryFile("w+", encoding="utf-8") as stderr,
    ):
        process = Process(arguments, cwd, stdout=stdout, stderr=stderr)
        try:
            process.wait(timeout)
        finally:
            process.kill()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout.read(), stderr.read())


def _start_server():
    paths = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
    # Without the path, the server finds no `preloaded`.
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(paths)):
        forkserver.ensure_running()


def _command(arguments, streams, cwd, environment, process_group, constants):
    for (module, name), value in constants.items():
        setattr(import_module(module), name, value)
    if process_group is not None:
        os.setpgid(0, process_group)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    # The server's own streams may be files, where these are pipes.
    sys.stdin = sys.__stdin__ = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(
        2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
    )
    sys.argv = ["wellworn", *arguments]
    main(prog_name="wellworn")
