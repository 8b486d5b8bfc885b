"""What a person chose in a review: which values are parameters, what is read, and their answers."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from wellworn.compiler.asking import Ask
from wellworn.compiler.timeline import Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core import trace
from wellworn.core.choices import Answer, Choice, OutputChoice, ReadChoice, Text, ValueChoice
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.walk import slot_names


def chosen_params(params: dict[str, Text], choices: Iterable[Choice]) -> dict[str, Text]:
    chosen = dict(params)
    for choice in choices:
        if isinstance(choice, ValueChoice):
            chosen.pop(choice.was, None)
            chosen |= {choice.name: choice.text} if choice.name else {}
    return chosen


def is_constant(line: Timeline, text: str) -> bool:
    names = [one.name for one in line.choices if isinstance(one, ValueChoice) and one.text == text]
    return bool(names) and not names[-1]


def assign_chosen_boxes(line: Timeline, flow: Flow) -> None:
    """The person pointed at these boxes, so a parameter need not be named like its box."""
    names = {one.at: one.name for one in line.choices if isinstance(one, ValueChoice)}
    flow.boxes |= {move: name for move in line.moves if (name := names.get(move.action.time)) in flow.booleans}


def with_chosen_reads(recorded: trace.Trace) -> trace.Trace:
    """Adds the mark of a table that was chosen afterwards, and gives each mark its chosen name."""
    events = list(recorded.events)
    for choice in [one for one in recorded.choices if isinstance(one, ReadChoice)][-1:]:
        end = next((at for at, event in enumerate(events) if event.kind == "second_look"), len(events))
        for page in [event for event in events if isinstance(event, trace.Page) and event.id == choice.page][:1]:
            time = round(max(event.time for event in events[:end]) + 0.0005, 4)  # no recorded action has this time
            mark = trace.Action(verb="mark", value="read", page=page.id, node=choice.node, tab=page.tab, time=time)
            events.insert(end, mark)
    outputs = _outputs(recorded.choices)
    for at, event in enumerate(events):
        if isinstance(event, trace.Action) and event.verb == "mark" and event.time in outputs:
            events[at] = event.model_copy(update={"name": outputs[event.time].name})
    return replace(recorded, events=events)


def choose_columns(line: Timeline, flow: Flow) -> None:
    outputs = _outputs(line.choices)
    for move in line.moves:
        if move.step.reads_a_list and (choice := outputs.get(move.action.time)):
            _choose_columns(move.step, choice, columns_in_use(flow, move.reads_as, [one.step for one in line.moves]))


def columns_in_use(flow: Flow, output: str, steps: list[Step]) -> set[str]:
    """The columns that later steps name. They keep their names, and cannot be dropped."""
    used = {column for name, column in flow.listed.values() if name == output}
    return used | {name.partition(".")[2] for name in slot_names(steps)} - {""}


def _choose_columns(step: Step, choice: OutputChoice, in_use: set[str]) -> None:
    dropped = set(choice.dropped) - in_use
    step.columns = [name for name in step.columns if name not in dropped]
    step.fields = {name: target for name, target in step.fields.items() if name not in dropped}
    step.links = {name: target for name, target in step.links.items() if name not in dropped}
    kept = {*step.columns, *step.fields, *step.links} - in_use
    step.rename = {name: title for name, title in choice.renamed.items() if name in kept and name != title}


def _outputs(choices: Iterable[Choice]) -> dict[float, OutputChoice]:
    return {one.at: one for one in choices if isinstance(one, OutputChoice)}


def with_answers(choices: Iterable[Choice], ask: Ask) -> Ask:
    """Asks only what the trace has no answer to."""
    return partial(_answered, {one.question: one.answer for one in choices if isinstance(one, Answer)}, ask)


def _answered(given: dict[str, str], ask: Ask, question: str, answers: list[str]) -> int | None:
    return answers.index(given[question]) if given.get(question) in answers else ask(question, answers)
