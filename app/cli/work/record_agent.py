"""The work behind `wellworn record --agent`, and the agent's settings from flags."""

import asyncio
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from wellworn.agent.settings import NO_KEY, AgentSettings, Limits
from wellworn.cli.run_output import counted, err, say
from wellworn.core.errors import BadInput
from wellworn.core.result import Spent
from wellworn.core.trace import Finding, Header, read_trace
from wellworn.core.workflow.texts import checked_site

_VERDICTS = {True: ("holds", "green"), False: ("fails", "red"), None: ("unknown", "yellow")}


def agent_from(options: dict[str, Any]) -> AgentSettings | None:
    if options.get("no_agent"):
        return None
    settings = AgentSettings(
        limits=Limits(options["agent_steps"], options["agent_seconds"], options["agent_tokens"]),
        allow_writes=options["allow_writes"],
        confirm=_confirm,
        origins=tuple(map(checked_site, options["origins"])),
        on_call=tell_call,
    )
    return replace(settings, model=options["model"] or settings.model)


def _confirm(write: str) -> bool:
    """Asks whether to send the agent's write.

    `--yes` does not apply: it covers only workflows, which can be reviewed.
    """
    if not sys.stdin.isatty():
        return False
    say(err, ("The agent is about to send a write that no workflow recorded:", "bold yellow"), f"\n{write}")
    try:
        return click.confirm("Send it?", err=True)
    except click.Abort:
        return False


def tell_call(words: str, has_worked: bool) -> None:
    say(err, ("✓", "green") if has_worked else ("✗", "red"), (" agent: ", "magenta"), words)


def tell_verdict(findings: list[Finding], console: Console = err) -> None:
    for finding in findings:
        word, style = _VERDICTS[finding.holds]
        say(console, (f"  {finding.dimension:<10}", "bold"), (word, style), f": {finding.evidence}")


def record_agent(path: Path, header: Header, secrets: dict[str, str], options: dict[str, Any]) -> bool:
    """True if the session passed its verdict. Raises where the site cannot be opened."""
    from wellworn.cli.shared import on_interrupt
    from wellworn.compiler.judge import judge
    from wellworn.engine.running.engine import Engine
    from wellworn.engine.teaching.exploring.entered import entered
    from wellworn.engine.teaching.exploring.lesson import NOT_ALLOWED, Lesson
    from wellworn.engine.teaching.exploring.teaching import Teaching
    from wellworn.replayer.browser import GuardedBrowser

    settings, spent = agent_from(options), Spent()
    if options["cdp"] or not header.task.strip():
        raise BadInput("--agent needs --task, which says what to do, and a browser of its own: leave out --cdp.")
    if settings is None or not settings.has_key:
        raise BadInput(f"{NO_KEY} Set it, or let your own agent teach the task through `wellworn mcp`.")
    lesson = Lesson(path, header.model_copy(update={"agent": settings.model}), secrets, settings)
    lesson = replace(
        lesson,
        tries_out=options["rehearse"] is not False,
        browsing=replace(lesson.browsing, browser=options["browser"]),
    )

    async def explore() -> None:
        async with (
            GuardedBrowser.start(options["browser"], headed=options["headed"]) as browser,
            Engine() as engine,
            entered(engine.runs, lesson) as with_ledger,
            Teaching.begin(browser, with_ledger) as teaching,
        ):
            working = asyncio.ensure_future(teaching.explore(spent))
            on_interrupt(working.cancel)
            await asyncio.wait([working])
            if stopped := "Interrupted." if working.cancelled() else working.result():
                say(err, (stopped, "red"))
            if teaching.executor.policy.permissions_lacked:
                say(err, NOT_ALLOWED)
            for sent in teaching.executor.policy.sent:
                say(err, f"Sent: {teaching.executor.policy.masker.text(str(sent.request))}")

    asyncio.run(explore())
    say(err, f"{counted(spent.calls, 'call')} to {settings.model}, {spent.tokens:,} tokens. The verdict:")
    tell_verdict(findings := judge(read_trace(path)))
    if has_failed := any(finding.holds is False for finding in findings):
        say(err, f"Saved {path}. No workflow was written; `wellworn compile --force` writes one anyway.")
    return not has_failed
