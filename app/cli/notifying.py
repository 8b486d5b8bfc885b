"""`--notify`: the user's own command, which is told when a run needs a person."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from wellworn.cli.run_output import err, say
from wellworn.core.errors import BadInput
from wellworn.core.result import Result

LONGEST_COMMAND_S = 60


def notify(command: str | None, result: Result) -> None:
    """The result goes to the command's input, so no text of a site reaches a shell. The exit code stays the run's."""
    if not command:
        return
    message = result.model_dump_json().encode() + b"\n"
    try:
        # Its output must not mix with the JSON on ours.
        done = subprocess.run(command, shell=True, input=message, stdout=sys.stderr, timeout=LONGEST_COMMAND_S)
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
