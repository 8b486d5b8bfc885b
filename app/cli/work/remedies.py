"""At a terminal, offers to do now what a workflow that is not ready needs."""

from pathlib import Path

import click

from wellworn.cli.trace_output import has_terminal
from wellworn.core.tried import Problem
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.settings_file import BROWSER_KEYS
from wellworn.review.questions import about_a_problem, step_number


def offer_remedy(problem: Problem, file: WorkflowFile, trace: Path) -> None:
    trying, number = ["try", file.path, "--trace", str(trace)], step_number(problem, file.workflow)
    commands = {
        "show the result": [*trying, "--show-result"],
        "second example": [*trying, "--second-example"],
        "show the step": ["record", "--from", file.path, "--step", str(number)],
    }
    options = about_a_problem(problem, file.workflow).options
    if not (options and problem.remedy in commands and has_terminal()):
        return
    question, arguments = f"{options[0].words}?", commands[problem.remedy]
    try:
        if not click.confirm(question, err=True):
            return
    except click.Abort:
        return
    context = click.get_current_context()
    root = context.find_root()
    assert isinstance(root.command, click.Group)
    command = root.command.get_command(root, arguments[0])
    assert command
    with command.make_context(arguments[0], [*arguments[1:], *_browser_flags(context)], parent=root) as own:
        command.invoke(own)


def _browser_flags(context: click.Context) -> list[str]:
    given = {name: context.params.get(name) for name in ("env", *BROWSER_KEYS)}
    return [word for name, value in given.items() if value for word in (f"--{name.replace('_', '-')}", str(value))]
