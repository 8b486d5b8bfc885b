"""The review without a window. It asks what the page asks, one thing after another."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import click

from wellworn.cli.run_output import err, say, worded
from wellworn.cli.trace_output import ask_at_terminal
from wellworn.cli.work.demonstrations import TO_DO, demonstrate
from wellworn.cli.work.review_files import Files, with_sheet
from wellworn.cli.work.review_page import Outcome
from wellworn.cli.work.teaching import try_at_terminal
from wellworn.core.errors import BadInput
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.tryout.starting import Means
from wellworn.review.describing import Line
from wellworn.review.effects import capitalised
from wellworn.review.previews import Preview
from wellworn.review.questions import Question
from wellworn.review.sentences import action_sentence, plain_slots
from wellworn.review.values import ROLE_WORDS, Value


def review_at_terminal(review: Review, files: Files, means: Means, *, tries: bool) -> Outcome:
    """With `tries`, it is tried out even if nothing is changed."""
    try:
        _tell_steps(review)
        _ask_about_values(review)
        _settle(review, means, tries=tries)
        for title, sentence in review.standing.effects:
            say(err, (f"  {title:<8}", "bold"), plain_slots(sentence))
        ending = click.prompt("Now", "save", type=click.Choice(["save", "again", "discard"]), err=True)
    except click.Abort:
        files.leave(review)
        return "done"
    if ending != "save":
        files.discard()
        return "again" if ending == "again" else "done"
    saved = files.save(review)
    with suppress(click.Abort):
        if saved.columns and click.confirm("Create a spreadsheet with its columns?", err=True):
            with_sheet(saved)
    return "done"


def _tell_steps(review: Review) -> None:
    for number, step in enumerate(review.standing.file.workflow.steps, 1):
        sentence = plain_slots(capitalised(action_sentence(step)))
        say(err, worded(Line("write" if step.irreversible else "plain", sentence, 1, number)))


def _until_taken(ask: Callable[[], None]) -> None:
    while True:
        try:
            return ask()
        except BadInput as error:
            say(err, (str(error), "red"))


def _ask_about_values(review: Review) -> None:
    """A choice may change the other values, so each is looked up anew."""
    asked: set[str] = set()
    while value := next((one for one in review.standing.values if one.key not in asked), None):
        asked.add(value.key)
        _until_taken(partial(_ask_about_value, review, value))


def _ask_about_value(review: Review, value: Value) -> None:
    say(err, (value.label, "bold"), f", {value.how}: {'(a secret)' if value.is_secret else value.worded[:200]}")
    roles = {ROLE_WORDS[role].lower(): role for role in value.roles}
    role, name, text = value.role, value.name, ""
    if len(roles) > 1:
        role = roles[click.prompt("  It is a", ROLE_WORDS[role].lower(), type=click.Choice(list(roles)), err=True)]
    if role == "parameter" and len(texts := list(value.other_texts)) > 1:
        chosen = ask_at_terminal("Which text finds the record?", texts)
        text = "" if chosen is None else texts[chosen]
    if role != "constant":
        name = click.prompt("  Its name", name, err=True)
    review.set_value(value.key, role, name, text)


def _ask_about_output(review: Review, preview: Preview) -> None:
    say(err, ("What is read", "bold"))
    for row in [[column.source for column in preview.columns], *preview.rows]:
        say(err, "  " + " | ".join(text[:30] for text in row))
    name, titles = click.prompt("  Its name", preview.name, err=True), {}
    for column in preview.columns:
        if not column.is_in_use:
            say(err, f"  The column {column.source}, now {column.title if column.is_kept else 'dropped'}")
            now = column.title if column.is_kept else "-"
            if (title := click.prompt("    Its name, or - to drop it", now, show_default=False, err=True)) != "-":
                titles[column.source] = title
    review.set_output(preview.key, name, titles)


def _settle(review: Review, means: Means, *, tries: bool) -> None:
    """Tries it out and asks, until no question is left that the person has not passed over."""
    passed: set[str] = set()
    edition = -1 if tries else 0
    while True:
        if preview := next((one for one in review.standing.previews if one.key not in passed), None):
            passed.add(preview.key)
            _until_taken(partial(_ask_about_output, review, preview))
            continue
        questions = review.standing.questions(is_being_tried=edition != review.edition)
        if question := next((one for one in questions if one.is_open and one.text not in passed), None):
            _ask(review, question, means, passed)
        elif edition != review.edition:
            _try(review, means)
        else:
            return
        if question is None or review.standing.endings:
            edition = review.edition


def _ask(review: Review, question: Question, means: Means, passed: set[str]) -> None:
    text = f"At `{question.step}`: {question.text}" if question.step else question.text
    chosen = ask_at_terminal(text, [option.words for option in question.options]) if question.options else None
    if chosen is None:
        passed.add(question.text)
        return
    option = question.options[chosen]
    try:
        if option.choice:
            review.choose(option.choice)
        elif option.remedy in TO_DO:
            asyncio.run(demonstrate(review, option.remedy, means.browsing))
        else:
            _try(review, means)
    except BadInput as error:
        say(err, (str(error), "red"))


def _try(review: Review, means: Means) -> None:
    review.take_evidence(try_at_terminal(review.drafter, Means(review.secrets, means.browsing)))
