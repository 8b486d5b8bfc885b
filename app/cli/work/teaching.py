"""What follows every recording: the try-out, the workflow's file, and whether it is ready."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from wellworn.cli.readiness_output import tell_written
from wellworn.cli.run_output import err, say
from wellworn.cli.shared import on_interrupt
from wellworn.cli.trace_output import ask_at_terminal, is_workflow, put_in_place
from wellworn.cli.work.remedies import offer_remedy
from wellworn.compiler.asking import Ask
from wellworn.core import shell
from wellworn.core.errors import BadInput
from wellworn.core.trace import read_trace, replace_trace
from wellworn.core.tried import Sighting
from wellworn.core.workflow.template import squeeze
from wellworn.engine.teaching.compiling import name_after, write_workflow
from wellworn.engine.tryout.draft import Drafter
from wellworn.engine.tryout.starting import Means, try_out


def finish_teaching(trace: Path, out: Path | None, means: Means | None, optional: Sequence[str] = ()) -> bool:
    """Whether a workflow was written. The recording is saved already, so a failure is only printed.

    Without `means` there is no try-out.
    """
    name, ask = name_after(out if out and is_workflow(out) else None), _asking_once()
    try:
        if means:
            recorded = read_trace(trace)
            if tried := try_at_terminal(Drafter(recorded, ask), means):
                replace_trace(trace, replace(recorded, tried=tried))
        trace, named = put_in_place(trace, out)
        written = write_workflow(trace, named, name=name, optional=optional, ask=ask)
    except BadInput as error:
        say(err, ("Not ready", "bold yellow"), f": no workflow was written. {error}")
        return False
    except Exception as error:  # noqa: BLE001 - a fault in the compiler must not look like a lost recording
        advice = f"Keep the trace. `wellworn compile {shell.quote(str(trace))}` shows the error."
        say(err, ("Not ready", "bold yellow"), f": the compiler failed with {type(error).__name__}. {advice}")
        return False
    if problem := tell_written(written, trace):
        offer_remedy(problem, written.file, trace)
    return True


def try_at_terminal(drafter: Drafter, means: Means) -> list[Sighting]:
    """Shows the try-out's progress. Returns nothing if it was skipped or broke off."""
    drafter.draft([])  # the compiler's questions come first, and so does a trace that makes no workflow

    async def until_skipped() -> list[Sighting]:
        work = asyncio.ensure_future(
            try_out(drafter, replace(means, tell=lambda words: say(err, (f"  {squeeze(words)}", "dim"))))
        )
        on_interrupt(work.cancel)
        say(err, ("Trying it out", "bold"), " on the site, with every write held. Ctrl-C skips this.")
        await asyncio.wait([work])
        if work.cancelled():
            say(err, "The try-out was skipped.")
            return []
        return work.result()

    try:
        return asyncio.run(until_skipped())
    except Exception as error:  # the workflow is still to be written, untried
        logging.getLogger("wellworn").debug("The try-out broke off.", exc_info=True)
        say(err, ("The try-out broke off", "yellow"), f" with {type(error).__name__}.")
        return []


def _asking_once() -> Ask:
    """The try-out compiles many times."""
    answer = cache(lambda question, answers: ask_at_terminal(question, list(answers)))
    return lambda question, answers: answer(question, tuple(answers))
