"""A PostgreSQL server of one's own, in a temporary folder and on a socket in it."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4


def programs():
    """Their folder, if there is one. Debian keeps them off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True), shutil.which("pg_ctl")]
    return next((Path(path).resolve().parent for path in found if path), None)


class Postgres:
    def __enter__(self):
        self.folder = Path(mkdtemp(prefix="wellworn-pg-"))
        self._user = {}
        if os.geteuid() == 0:  # which PostgreSQL refuses to be
            self._user = {"user": "nobody", "extra_groups": []}
            shutil.chown(self.folder, "nobody")
        self._run(
            "initdb", "-D", "data", "--username=wellworn", "--auth=trust", "--no-sync", "-E", "UTF8", "--no-locale"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        """Returns its address."""
        name = f"db_{uuid4().hex}"
        self._run("createdb", "--host", self.folder, "--username=wellworn", name)
        return f"postgresql://wellworn@/{name}?host={self.folder}"

    def dump(self, url):
        return self._run("pg_dump", url)

    def start(self):
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-t", "200", "-o", f"-h '' -k {self.folder}")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-D", "data", "-m", mode)

    def restart(self):
        """As after a crash."""
        self.stop("immediate")
        self.start()

    def _run(self, program, *arguments):
        command = [programs() / program, *arguments]
        return subprocess.check_output(command, cwd=self.folder, text=True, **self._user)
