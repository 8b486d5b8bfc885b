"""What an application and its tasks are made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from playwright.sync_api import Locator, Page

PASSWORD = "demo-pass-123"

Values = Mapping[str, str]
Row = dict[str, Any]
Tables = dict[str, list[Row]]


class Effect(Protocol):
    """What a task does to the application's data, and what it returns."""

    def change(self, tables: Tables, values: Values, /) -> None: ...

    def answer(self, tables: Tables, values: Values, /) -> dict[str, str]: ...


@dataclass(frozen=True)
class Task:
    """`shown` is demonstrated. The workflow is then run with each of the other sets of values."""

    kind: str  # create, edit, delete, act, read, upload or two writes
    sentence: str  # with {name} for each value
    perform: Callable[[Page, Values], None]
    shown: Values
    new: tuple[Values, Values]
    absent: Values | None = None  # names a record of which only a near-namesake exists
    faked: Values | None = None  # the save is answered with the demonstration's reply, and is not stored
    save: str = "(?!)"  # matches "METHOD path body" of the task's first write
    change: Callable[[Tables, Values], None] = lambda tables, values: None  # does the task to a copy of the data
    answer: Callable[[Tables, Values], dict[str, str]] = lambda tables, values: {}  # as the page shows it
    files: tuple[str, ...] = ()  # the values that name a file, which the harness makes


@dataclass(frozen=True)
class App:
    title: str
    batch: int
    stack: str
    is_single_page: bool
    language: str
    path: str  # where the person starts
    tasks: Mapping[str, Task]
    has_login: bool = True


def type_into(field: Locator, text: str) -> None:
    """Replaces a field's text with mouse and keyboard, as a person does."""
    field.click()
    field.page.keyboard.press("ControlOrMeta+a")
    field.page.keyboard.type(text, delay=10)


def type_with_a_typo(field: Locator, text: str) -> None:
    """Types two wrong letters in the middle of the text, and takes them back."""
    middle = len(text) // 2
    type_into(field, text[:middle] + "xq")
    field.page.keyboard.press("Backspace")
    field.page.keyboard.press("Backspace")
    field.page.keyboard.type(text[middle:], delay=10)


def rows(*names: str) -> Callable[..., Values]:
    """`rows("name", "city")("Amber Foods", "Leeds")` is one set of values."""
    return lambda *texts: dict(zip(names, texts, strict=True))


def the(records: list[Row], **fields: object) -> Row:
    [record] = [record for record in records if fields.items() <= record.items()]
    return record
