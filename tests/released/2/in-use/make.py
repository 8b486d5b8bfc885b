"""Made the files beside it: what the second release (commit df1e53a) leaves when it is upgraded in the midst of work.

Run it with the Python of an environment that has that release, with its `queue` extra: python make.py FOLDER
It does not make mail-each-contact.yaml, which stands for what a user writes.
"""

import asyncio
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from wellworn.cli.work.demo_scenes import teach
from wellworn.fixtures import DemoSite

sys.path.append(str(Path(__file__).parents[4]))
from tests.support.postgres import Postgres, programs

OUT = Path(sys.argv[1]).absolute()
# Keys and saved logins hold a digest of the site's address, so the tests serve these same ports.
HOME_PORT, QUEUE_PORT = 28027, 28028


def start(*arguments):
    return subprocess.Popen([Path(sys.executable).with_name("wellworn"), *arguments])


def mail(subject):
    return ["--param=recipient=bo@example.com", f"--param=subject={subject}", "--param=message=Hi"]


def write_rows(name, subjects):
    Path(name).write_text("recipient,subject,message\n" + "".join(f"bo@example.com,{one},Hi\n" for one in subjects))


def kill_at(site, process, count):
    """When the site has stored this many mails, and before it answers."""
    site.on_write = lambda now: now == "stored" and len(site.sent()) == count and (process.kill() or time.sleep(1))
    assert process.wait() == -9
    site.on_write = None


def keep(name, text):
    (OUT / name).parent.mkdir(parents=True, exist_ok=True)
    (OUT / name).write_text(text.replace(str(Path.cwd()), "/srv/mail"))


def keep_site(name, site):
    sessions = [asdict(session) for session in site._state.sessions.values() if session.user]
    sent = [[one["to"], one["subject"], one["body"]] for one in site.sent()]
    keep(name, json.dumps({"url": site.url, "sessions": sessions, "sent": sent}) + "\n")


def on_one_machine(site):
    for name in ("send-mail", "change-phone", "delete-contact", "list-contacts"):
        keep(f"{name}.yaml", asyncio.run(teach(site, name, Path.cwd())).text)
        shutil.copy(f"{name}.trace", OUT)
        site.reset()
    assert start("validate", "send-mail.yaml", "--live", *mail("gate")).wait() == 0
    assert start("validate", "list-contacts.yaml").wait() == 0

    write_rows("rows.csv", ["a", "twin", "cut", "twin", "z"])
    kill_at(site, start("batch", "send-mail.yaml", "rows.csv"), 4)

    write_rows("direct.csv", ["d1", "d2", "d3", "d4", "d5", "d6"])
    kill_at(site, start("batch", "send-mail.yaml", "direct.csv", "--direct"), 9)

    shutil.copy(Path(__file__).with_name("mail-each-contact.yaml"), ".")
    site.switch(fault="refuse", fault_skip=1)
    each = ("mail-each-contact.yaml", "--param=sought=Lee", "--param=subject=moved", "--key=each", "--timeout=3")
    assert start("run", *each).wait() == 4

    for subject, fault in (("lost", "fake"), ("late", "late")):
        site.switch(fault=fault, lag=600)
        assert start("run", "send-mail", *mail(subject), "--key", subject, "--timeout=1").wait() == 3

    for pattern in ("*.csv", "home/sessions/*", "home/workflows/*/*", "home/direct/*"):
        for path in Path().glob(pattern):
            keep(path, path.read_text())
    with closing(sqlite3.connect("home/wellworn.db")) as db:
        keep("wellworn.sql", "\n".join(db.iterdump()) + "\n")
    keep_site("site.json", site)


def on_a_queue(site, postgres):
    url = postgres.new_database()
    write_rows("queued.csv", ["twin", "cut", "twin", "y", "z"])
    Path("queued.yaml").write_text(Path("send-mail.yaml").read_text().replace(str(HOME_PORT), str(QUEUE_PORT)))
    batch = start("batch", "queued.yaml", "queued.csv", "--queue", url)
    kill_at(site, start("worker", "--queue", url), 2)
    batch.kill()
    with psycopg.connect(url) as server:
        jobs = server.execute("SELECT status::text FROM wellworn.procrastinate_jobs ORDER BY id").fetchall()
    assert jobs == [("doing",), ("todo",), ("todo",), ("todo",)], jobs

    dump = subprocess.check_output([programs() / "pg_dump", "--inserts", "--no-owner", url], text=True)
    # Without comments, psql's own commands, and settings that an older server does not know.
    keep("queue.sql", re.sub(r"(?m)^(--.*|\\.*|SET \w+_timeout.*|)\n", "", dump))
    for path in Path().glob("queued*"):
        keep(path, path.read_text())
    keep_site("queue-site.json", site)


with TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ |= {"WELLWORN_HOME": f"{folder}/home", "WELLWORN_SECRET_PASSWORD": DemoSite.password}
    with DemoSite(HOME_PORT) as site:
        on_one_machine(site)
    with DemoSite(QUEUE_PORT) as site, Postgres() as postgres:
        on_a_queue(site, postgres)
