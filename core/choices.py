"""What a person decided about a recording afterwards. These events follow the recording's own in a trace.

A later choice overrides an earlier one. `at` is the time of the recorded action that a choice is about.
"""

from typing import Literal

from pydantic import BaseModel

Text = str | list[str]


class ValueChoice(BaseModel):
    """A recorded value is the parameter `name`, or with no name a constant."""

    kind: Literal["value_choice"] = "value_choice"
    text: Text
    name: str = ""
    was: str = ""  # its name until now
    at: float | None = None  # only for a box, since many boxes have the same value


class SecretChoice(BaseModel):
    """Whether each row gives this secret."""

    kind: Literal["secret_choice"] = "secret_choice"
    name: str
    is_per_row: bool


class ReadChoice(BaseModel):
    """The task ends by reading this table, as if it had been marked on the bar."""

    kind: Literal["read_choice"] = "read_choice"
    page: str
    node: int


class OutputChoice(BaseModel):
    """The name of what a mark reads, and what becomes of its columns."""

    kind: Literal["output_choice"] = "output_choice"
    at: float
    name: str
    dropped: list[str] = []
    renamed: dict[str, str] = {}


class Answer(BaseModel):
    """The answer to a question of the compiler."""

    kind: Literal["answer"] = "answer"
    question: str
    answer: str


Choice = ValueChoice | SecretChoice | ReadChoice | OutputChoice | Answer
