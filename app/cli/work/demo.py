"""Plays the demo's scenes, and checks each scene against the site's database."""

import difflib
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.syntax import Syntax

from wellworn.agent.settings import AgentSettings
from wellworn.cli.run_output import counted, out, say, tell_result, tell_step
from wellworn.cli.work.demo_scenes import agent_on, explore, mail_job, run_with_a_faked_save, teach
from wellworn.cli.work.record_agent import tell_call, tell_verdict
from wellworn.compiler.judge import judge
from wellworn.core.result import Result
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn

TASK = "Send dev@example.com a mail with the subject Keys that says They are at the desk"


async def show(headed: bool) -> bool:
    """True if the site holds what each scene claims."""
    with DemoSite() as site, StandIn() as stand_in, TemporaryDirectory() as folder:
        _scene("1. Record one demonstration, and compile it")
        file = await teach(site, "send-mail", Path(folder), headed=headed)
        _print(_above_fingerprints(file), "yaml")
        async with Engine(home=Path(folder, "home"), headed=headed) as engine:
            story = _Story(engine, site, replace(agent_on(stand_in), on_call=tell_call))
            is_true = await story.replaying(file) and await story.exploring(Path(folder, "explored.trace"))
        subjects = [mail["subject"] for mail in site.sent()]
        return is_true and subjects == ["Lunch", "Q3 figures", "Keys", "Agenda", "Minutes", "Thanks"]


@dataclass
class _Story:
    engine: Engine
    site: DemoSite
    agent: AgentSettings

    async def replaying(self, file: WorkflowFile) -> bool:
        _scene("2. Replay it with other values, and no model")
        replayed = await self._run(file, "bo@example.com", "Q3 figures", "They are in.")

        _scene('3. Now the site says "Message sent." and stores nothing')
        job = mail_job(self.site, file, "cy@example.com", "Invoice", "Attached.")
        faked = await run_with_a_faked_save(self.engine, self.site, job)
        say(out, (faked.status, "bold yellow"), f": {faked.reason}")
        self._tell_stored()
        return _needed_no_model(replayed) and faked.status == "uncertain"

    async def exploring(self, trace: Path) -> bool:
        _scene("4. An agent teaches the task instead, from one sentence")
        say(out, ("Its model is a stand-in: a local server that answers by rules.", "yellow"), f"\nTask: {TASK}")
        spent = await explore(self.engine, self.site, TASK, trace, self.agent)
        say(out, f"{counted(spent.calls, 'call')} to the stand-in, {spent.tokens:,} tokens. The verdict:")
        tell_verdict(judge(read_trace(trace)), out)
        file = compile_to_file(trace)[0]

        _scene("5. Replay what the agent taught")
        replayed = await self._run(file, "eli@example.com", "Agenda", "Three items.")

        _scene("6. The site adds a required review page. The agent takes over, again with the stand-in")
        self.site.switch(design="review")
        rescued = await self._run(file, "fay@example.com", "Minutes", "All agreed.")
        if not (_needed_no_model(replayed) and rescued.candidate):
            return False
        repaired = workflow_file.load(Path(rescued.candidate))
        old, new = (_above_fingerprints(one).splitlines() for one in (file, repaired))
        _print("\n".join(list(difflib.unified_diff(old, new, lineterm="", n=2))[3:]), "diff")

        _scene("7. Replay the same file. Its repair runs in its place")
        return _needed_no_model(await self._run(file, "gus@example.com", "Thanks", "Well done."))

    async def _run(self, file: WorkflowFile, *mail: str) -> Result:
        result = await self.engine.run(replace(mail_job(self.site, file, *mail), on_step=tell_step, agent=self.agent))
        tell_result(result.model_copy(update={"candidate": None}))  # its folder is deleted when the demo ends
        if not result.model_calls:
            say(out, "0 model calls")
        self._tell_stored()
        return result

    def _tell_stored(self) -> None:
        subjects = ", ".join(mail["subject"] for mail in self.site.sent())
        say(out, (f"The site's database holds these mails: {subjects}", "dim"))


def _needed_no_model(result: Result) -> bool:
    return (result.status, result.model_calls) == ("succeeded", 0)


def _scene(title: str) -> None:
    say(out, "\n", (title, "bold"))


def _above_fingerprints(file: WorkflowFile) -> str:
    return file.text.partition("\nfingerprints:")[0]


def _print(text: str, language: str) -> None:
    out.print(Syntax(text, language, theme="ansi_dark", background_color="default"))
