"""Made the files beside it, with the third release. In the project's folder: python tests/released/3/make.py FOLDER

It does not make everything.yaml and wellworn.toml, which stand for what a user writes.
"""

import asyncio
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psycopg

from wellworn.cli.work.demo_scenes import teach
from wellworn.core.workflow import workflow_file
from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn

sys.path.append(str(Path.cwd()))
from tests.support.postgres import Postgres, programs

OUT = Path(sys.argv[1]).absolute()
FLAGS = ["--param=recipient=bo@example.com", "--param=subject=Q3", "--param=message=Hello"]


def start(*arguments):
    return subprocess.Popen([Path(sys.executable).with_name("wellworn"), *arguments], stdin=subprocess.DEVNULL)


def wellworn(*arguments, exit_code=0):
    assert start(*arguments).wait() == exit_code, arguments


def keep(name, text):
    (OUT / name).parent.mkdir(parents=True, exist_ok=True)
    (OUT / name).write_text(text.replace(str(Path.cwd()), "/srv/mail"))


def copy_as(name):
    """Under another name, since a failed proof or a repair changes a workflow's standing in the library."""
    Path(f"{name}.yaml").write_text(Path("send-mail.yaml").read_text().replace("name: send-mail", f"name: {name}"))
    return f"{name}.yaml"


def with_two_mails():
    workflow = workflow_file.load("send-mail.yaml").workflow
    second = workflow_file.loads(workflow_file.dumps(workflow).replace("${subject}", "Re ${subject}")).workflow
    workflow.steps[-1].proof = workflow.final
    both = workflow.model_copy(update={"name": "twice", "steps": workflow.steps + second.steps, "final": second.final})
    Path("twice.yaml").write_text(workflow_file.dumps(both))
    return "twice.yaml"


def write_rows(name, subjects):
    Path(name).write_text("recipient,subject,message\n" + "".join(f"bo@example.com,{one},Hi\n" for one in subjects))


def a_reviewed_and_tried_workflow(site):
    asyncio.run(teach(site, "send-mail", Path.cwd()))
    for renamed in ("topic", "subject"):  # each leaves a choice in the trace
        wellworn("compile", "send-mail.trace", "--out=send-mail.yaml", f"--param={renamed}=Lunch")
    wellworn("try", "send-mail.yaml")
    keep("send-mail.yaml", Path("send-mail.yaml").read_text())
    shutil.copy("send-mail.trace", OUT)


def a_home_folder(site):
    site.reset()
    wellworn("validate", "send-mail.yaml", "--reset=true")
    wellworn("run", "send-mail", *FLAGS, "--key=proved")
    site.switch(fault="fake")
    wellworn("run", copy_as("other"), *FLAGS, "--key=in-doubt", "--timeout=3", exit_code=3)

    site.switch(fault="refuse", fault_skip=1)
    wellworn("run", with_two_mails(), *FLAGS, "--key=half", "--timeout=3", exit_code=4)

    site.switch(fault=None, design="review")
    with StandIn() as model, patch.dict(os.environ, model.environment):
        wellworn("run", copy_as("moved"), *FLAGS, "--key=repaired", "--timeout=3")

    site.switch(design="original")
    write_rows("rows.csv", "abcd")
    wellworn("batch", "send-mail.yaml", "rows.csv", "--direct")

    for pattern in ("moved*.yaml", "home/sessions/*.json", "home/direct/*.json"):
        for path in Path().glob(pattern):
            keep(path, path.read_text())
    with closing(sqlite3.connect("home/wellworn.db")) as db:
        keep("wellworn.sql", "\n".join(db.iterdump()) + "\n")


def a_queue(url):
    """One row is done, and one waits."""
    write_rows("queued.csv", "xy")
    batch = ("batch", "send-mail.yaml", "queued.csv", "--queue", url, "--key=queued")
    worker = start("worker", "--queue", url)
    wellworn(*batch, "--limit=1")
    worker.terminate()
    worker.wait()
    waiting = start(*batch)
    with psycopg.connect(url, autocommit=True) as server:
        while not server.execute("SELECT id FROM wellworn.procrastinate_jobs WHERE status = 'todo'").fetchall():
            time.sleep(0.1)
    waiting.kill()

    dump = subprocess.check_output([programs() / "pg_dump", "--inserts", "--no-owner", url], text=True)
    # Without comments, psql's own commands, and settings that an older server does not know.
    dump = re.sub(r"(?m)^(--.*|\\.*|SET \w+_timeout.*|)\n", "", dump)
    keep("queue.sql", re.sub(r"/[\w/-]*wellworn-pg-\w+", "/run/postgresql", dump))


with TemporaryDirectory() as folder, DemoSite(8025) as site, Postgres() as postgres:
    os.chdir(folder)
    os.environ |= {"WELLWORN_HOME": f"{folder}/home", "WELLWORN_SECRET_PASSWORD": site.password}
    a_reviewed_and_tried_workflow(site)
    a_home_folder(site)
    a_queue(postgres.new_database())
