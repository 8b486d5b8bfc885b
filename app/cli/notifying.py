"""`--notify`: runs the user's command when a run needs a person's attention."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from wellworn.cli.run_output import err, say
from wellworn.core.errors import BadInput
from wellworn.core.result import Result

LONGEST_COMMAND_S = 60


def notify(command: str | None, result: Result) -> None:
    """Runs the command with the result on its stdin and its summary in a variable, so that a site's text stays text.

    A failure of the command does not change the run's exit code.
    """
    if not command:
        return
    message = result.model_dump_json().encode() + b"\n"
    # cmd.exe fills in a variable before it reads the line, so a quote in the text would end the command's own quotes.
    summary = result.summary.replace('"', "'") if sys.platform == "win32" else result.summary
    variables = os.environ | {"WELLWORN_SUMMARY": summary}
    try:
        # The command's output must not mix with the JSON on our stdout.
        done = subprocess.run(
            command, shell=True, input=message, env=variables, stdout=sys.stderr, timeout=LONGEST_COMMAND_S
        )
    except subprocess.TimeoutExpired:
        say(err, ("warning", "yellow"), f": the --notify command did not end in {LONGEST_COMMAND_S} s.")
        return
    if done.returncode:
        say(err, ("warning", "yellow"), f": the --notify command exited with {done.returncode}.")


@contextmanager
def notifying_of_bad_input(command: str | None) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        notify(command, Result(status="failed", cause="bad_input", reason=str(error)))
        raise
