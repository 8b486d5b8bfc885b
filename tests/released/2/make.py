"""Made the files beside it, with the second release: python make.py FOLDER

It does not make everything.yaml, use.yaml, note.yaml and wellworn.toml, which stand for what a user writes.
"""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.batch.queue.tickets import Ticket
from wellworn.cli.work.demo_scenes import teach
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.workflow import workflow_file
from wellworn.engine.job import prepare
from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn
from wellworn.replayer.session import Settings

OUT = Path(sys.argv[1]).absolute()
TASK = "Send ana@example.com a mail with the subject Lunch that says See you at noon"
MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}
FLAGS = [f"--param={name}={value}" for name, value in MAIL.items()]


def wellworn(*arguments, exit_code=0):
    done = subprocess.run([Path(sys.executable).with_name("wellworn"), *arguments], stdout=subprocess.PIPE, text=True)
    assert done.returncode == exit_code, done.stdout
    return done.stdout


def keep(name, text):
    (OUT / name).write_text(text.replace(str(Path.cwd()), "/srv/mail"))


with TemporaryDirectory() as folder, DemoSite(8025) as site, StandIn() as model:
    os.chdir(folder)
    os.environ |= {"WELLWORN_HOME": f"{folder}/home", "WELLWORN_SECRET_PASSWORD": site.password}
    keep("send-mail.yaml", asyncio.run(teach(site, "send-mail", Path.cwd())).text)
    shutil.copy("send-mail.trace", OUT)
    site.reset()
    wellworn("validate", "send-mail.yaml", "--reset=true")
    wellworn("run", "send-mail", *FLAGS, "--key=proved")
    site.switch(fault="fake")
    # Under another name, since a failed proof suspends a workflow of the library.
    Path("other.yaml").write_text(Path("send-mail.yaml").read_text().replace("name: send-mail", "name: other"))
    wellworn("run", "other.yaml", *FLAGS, "--key=in-doubt", "--timeout=1", "--viewport=320x200", exit_code=3)
    with closing(sqlite3.connect("home/wellworn.db")) as db:
        keep("wellworn.sql", "\n".join(db.iterdump()) + "\n")
    keep("screenshots.json", max(Path("home/screenshots").glob("*.json"), key=os.path.getmtime).read_text())

    job = prepare(
        workflow_file.load("send-mail.yaml"), MAIL, key="k", settings=Settings(browser=BrowserSettings(locale="de-DE"))
    )
    keep("ticket.json", Ticket.of(job).model_dump_json())

    site.reset()
    rows = [f"bo@example.com,Q{number},Hello" for number in range(1, 6)]
    Path("rows.csv").write_text("\n".join(["recipient,subject,message", *rows]))
    wellworn("batch", "send-mail.yaml", "rows.csv", "--direct", "--yes")
    keep("direct.json", next(Path("home/direct").glob("*.json")).read_text())

    site.reset()
    os.environ |= model.environment
    wellworn(
        "record",
        site.url,
        "--agent",
        "--task",
        TASK,
        "--secret=password",
        "--allow-writes",
        "--no-rehearse",
        "--out=agent.trace",
    )
    shutil.copy("agent.trace", OUT)
    keep("agent.talk.json", Path("agent.talk.json").read_text())
    keep("experience.jsonl", wellworn("experience", "agent.trace"))
