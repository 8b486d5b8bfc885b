"""Tells the demo's story, and checks each scene against the site's database."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.syntax import Syntax

from wellworn._demo import mail_job, run_with_a_faked_save, teach
from wellworn._engine import Engine
from wellworn.fixtures import DemoSite

from ._telling import out, say, tell_result, tell_step


async def show(headed: bool) -> bool:
    """True if the site holds what each scene claims."""
    with DemoSite() as site, TemporaryDirectory() as folder:
        _scene("1. Record one demonstration, and compile it")
        file = await teach(site, "send-mail", Path(folder), headed=headed)
        out.print(
            Syntax(file.text.partition("\nfingerprints:")[0], "yaml", theme="ansi_dark", background_color="default")
        )
        async with Engine(home=Path(folder, "home"), headed=headed) as engine:
            _scene("2. Replay it with other values, and no model")
            job = mail_job(site, file, "bo@example.com", "Q3 figures", "They are in.")
            replayed = await engine.run(replace(job, on_step=tell_step))
            tell_result(replayed)
            _tell_stored(site)

            _scene('3. Now the site says "Message sent." and stores nothing')
            faked = await run_with_a_faked_save(
                engine, site, mail_job(site, file, "cy@example.com", "Invoice", "Attached.")
            )
            say(out, (faked.status, "bold yellow"), f": {faked.reason}")
            _tell_stored(site)
        subjects = [mail["subject"] for mail in site.sent()]
        return (replayed.status, faked.status, subjects) == ("succeeded", "uncertain", ["Lunch", "Q3 figures"])


def _scene(title: str) -> None:
    say(out, "\n", (title, "bold"))


def _tell_stored(site: DemoSite) -> None:
    say(out, ("The site's database holds: " + "; ".join(f"{m['subject']} to {m['to']}" for m in site.sent()), "dim"))
