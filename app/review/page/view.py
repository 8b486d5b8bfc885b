"""The review page's HTML. The template escapes every text, so what a site showed stays text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.review.camera import Shot
from wellworn.review.effects import capitalised
from wellworn.review.pictures import Pictures, step_key
from wellworn.review.previews import Preview
from wellworn.review.questions import Option, Question
from wellworn.review.saved import Saved
from wellworn.review.sentences import action_sentence, plain_slots
from wellworn.review.values import ROLE_WORDS, Value

ZOOM = 3  # of a thumbnail, around its target


class Refusal(NamedTuple):
    key: str  # of the value or output that it is about
    words: str
    number: int  # of the request


class Trying(NamedTuple):
    is_running: bool
    step: str
    news: str


@dataclass(frozen=True)
class View:
    title: str
    workflow: Workflow
    values: list[Value]
    previews: list[Preview]
    questions: list[Question]
    effects: list[tuple[str, str]]
    notes: list[str]
    pictures: Pictures
    trying: Trying
    was_tried: bool
    is_ready: bool
    loss: str  # what Discard throws away
    saves_next: bool = False
    elsewhere: str = ""  # what the person is to do in another window
    refusal: Refusal | None = None
    saved: Saved | None = None

    @property
    def progress(self) -> str:
        if self.trying.is_running:
            return self.trying.news or "Trying it on the site with other values. Nothing is written."
        if self.was_tried:
            return "Tried on the site with other values. Nothing was written."
        return self.trying.news or "Not tried yet. A try-out writes nothing, and takes a picture of each step."

    @staticmethod
    def key_of(question: Question, option: Option) -> str:
        """By the words, since the questions may change before a click arrives."""
        return _digest(f"{question.text}\n{option.words}")


class Piece(NamedTuple):
    text: str
    is_slot: bool


@dataclass(frozen=True)
class StepRow:
    id: str
    key: str
    number: int
    depth: int
    step: str
    words: str
    is_write: bool
    shot: Shot | None

    @property
    def picture(self) -> str:
        return _digest(self.shot.jpeg) if self.shot else ""

    @property
    def crop(self) -> str:
        """The style that puts the start of the target into the middle of a thumbnail."""
        if not (self.shot and self.shot.box):
            return "width: 100%; translate: -50% -42%"
        left, top, width, height = self.shot.box
        edge = 50 / ZOOM
        middle = (left + min(width, edge * 1.7) / 2, top + min(height, edge) / 2)
        across, down = (min(max(at, edge), 100 - edge) for at in middle)
        return f"width: {ZOOM * 100}%; translate: -{across:.1f}% -{down:.1f}%"


def render(view: View) -> tuple[str, dict[str, str]]:
    """Returns the body's HTML, and the pictures that it names."""
    workflow = view.workflow
    login_rows, rows = _rows("login", workflow.login_steps, view), _rows("task", workflow.steps, view)
    places = {row.step: f"While signing in: {row.words}" for row in login_rows}
    places |= {row.step: f"Step {row.number}: {row.words}" for row in rows}
    counts = Counter(row.step for row in rows)
    places = {step: words for step, words in places.items() if counts[step] < 2}  # a problem has only a step's words
    html = _template().render(
        view=view,
        workflow=workflow,
        login_rows=login_rows,
        rows=rows,
        places=places,
        stopped_at=next((one.step for one in view.questions if one.step in places), ""),
        role_words=ROLE_WORDS,
        pieces=_pieces,
    )
    return html, {row.picture: row.shot.jpeg for row in (*login_rows, *rows) if row.shot}


@cache
def _template() -> Template:
    loader = FileSystemLoader(Path(__file__).parent)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template("review.html")


def _rows(part: str, steps: list[Step], view: View) -> list[StepRow]:
    placed = zip(_numbered(steps), view.pictures.of(view.workflow, list(walk(steps))), strict=True)
    return [
        StepRow(
            f"{part}-{at}",
            step_key(view.workflow, step),
            number,
            depth,
            str(step),
            capitalised(action_sentence(step)),
            bool(step.irreversible),
            shot,
        )
        for at, ((number, depth, step), shot) in enumerate(placed)
    ]


def _numbered(steps: list[Step], depth: int = 0) -> Iterator[tuple[int, int, Step]]:
    """As `show` and `record --from` count them."""
    for number, step in enumerate(steps, 1):
        yield number, depth, step
        for block in step.blocks.values():
            yield from _numbered(block, depth + 1)


def _pieces(sentence: str) -> Iterator[Piece]:
    for text in re.split(r'("\$\{[^\W\d][^{}]*\}"|\$\{[^{}]+\})', sentence):
        plain = plain_slots(text.strip('"')) if re.fullmatch(r'"?\$\{[^{}]+\}"?', text) else text
        is_slot = plain != text and plain.startswith("<")
        yield Piece(plain[1:-1] if is_slot else plain, is_slot)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
