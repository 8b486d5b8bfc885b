"""The workflow's task sentence, and the name that is made from it."""

import re
from pathlib import PureWindowsPath

from wellworn.compiler.timeline import RecordedAction
from wellworn.compiler.values import boxes
from wellworn.compiler.values.flow import Flow
from wellworn.core.workflow import template

LONGEST_LABEL, LONGEST_NAME = 40, 60  # characters
WORDS_IN_A_NAME = 3
_FILLER = {"a", "an", "the", "of", "to", "with", "and", "in", "on", "at", "for", "from", "that", "it"}
_SIGN_IN = re.compile(r"(?i)^(sign|log) ?in as \S+?([.,;]| and) (then |and )?(?=\w)")


def task_sentence(given: str, task: list[RecordedAction], flow: Flow) -> str:
    """The person's sentence with a slot for each value. Without one, a sentence is made up from the moves."""
    return _with_slots(given, flow) or _made_up(task, flow)


def _with_slots(given: str, flow: Flow) -> str:
    for name in flow.files:  # a file's folder says nothing about the task
        given = given.replace(str(flow.values[name]), PureWindowsPath(str(flow.values[name])).name)
    sentence = flow.within(given, flow.values.keys() - flow.listed.keys(), short_too=True)
    for whole, item in flow.items.items():
        sentence = re.sub(rf"(\$\{{{item}\}}(, | and |, and )?)+(?<=\}})", template.slot(whole), sentence)
    return boxes.in_sentence(sentence, flow).replace("|filename", "")


def _made_up(task: list[RecordedAction], flow: Flow) -> str:
    last = next((move for move in reversed(task) if move.writes), task[-1])
    deed = flow.literal(f"Read {last.reads_as}" if last.reads_as else last.label[:LONGEST_LABEL])
    values = ", ".join(f"{name.replace('_', ' ')} {template.slot(name)}" for name in flow.parameters)
    return f"{deed} with {values}" if values else deed


def name_for(sentence: str) -> str:
    """The tasks of a site may all begin with the same sign-in, so that part names none of them."""
    without_slots = re.sub(r"\$\{[^}]*\}", " ", _SIGN_IN.sub("", sentence))
    words = [word for word in re.findall(r"[^\W_]+", without_slots.lower()) if word not in _FILLER]
    return "-".join(words[:WORDS_IN_A_NAME])[:LONGEST_NAME] or "workflow"
