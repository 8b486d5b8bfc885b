"""The requests that a workflow names: those that the page sends, and those for the site's data."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from wellworn.core.errors import BadInput
from wellworn.core.workflow.model.part import Part, as_list, key
from wellworn.core.workflow.texts import (
    DataPath,
    RequestLine,
    Template,
)

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
Count = Literal["one", "none", "one_more", "more"]
COUNTS: tuple[Count, ...] = ("one", "none", "one_more", "more")


class Sends(Part):
    """A request, told by its method, address and fields."""

    request: RequestLine = Field(
        description="Method and path. * stands for one part of the path. WS is a message on a WebSocket. "
        "In place of the path, `handed` is an address that the site gave in a reply."
    )
    fields: dict[str, Template | list[Template]] = key(
        "What fields must hold. A list is all the values of a write's field, or the choices for a read's. "
        "In a name, ${*} is any text.",
        default_factory=dict,
    )
    free: list[str] = key("Fields of a write whose value the site supplies. * is any text.", default_factory=list)
    others: Literal["empty"] | None = key("The form's other fields must be empty or cleared, as in a blank form.")
    loose: bool = key("Compare only the named fields, without markup, and take a batch as one request.", default=False)
    as_stored: list[str] = key("Fields that must go back as the proof's record holds them now.", default_factory=list)
    pieces: Template | None = key("The request repeats, each time with a piece of this file, until all of it is sent.")
    why: str | None = key("Why the request is taken to change nothing.")

    @model_validator(mode="before")
    @classmethod
    def _from_line(cls, data: Any) -> Any:
        return {"request": data} if isinstance(data, str) else data

    @property
    def method(self) -> str:
        return self.request.partition(" ")[0]

    def texts(self, name: str) -> list[str]:
        wanted = self.fields.get(name, [])
        return [wanted] if isinstance(wanted, str) else wanted

    def wanted(self) -> list[tuple[str, str]]:
        """Each field's name with each of its templates."""
        return [(name, text) for name in self.fields for text in self.texts(name)]


Requests = Annotated[
    list[Sends], BeforeValidator(as_list, json_schema_input_type=list[Sends | str] | Sends | str)  # one, or a list
]


class DataRequest(Part):
    """A request for the site's own data, in JSON or XML. The browser's cookies go along."""

    get: Template | None = key("The address.")
    post: Template | None = key("The address, where the site is read by POST. `reads` must list the request.")
    query: dict[str, Template | list[Template]] = key("Fields to add to the address.", default_factory=dict)
    body: Template | None = key("What post sends: JSON, XML or a form.")
    headers: dict[str, Template] = key("Extra headers, such as a token.", default_factory=dict)
    page_headers: list[str] = key(
        "Headers to send as the page last sent them, such as its token.", default_factory=list
    )
    in_: DataPath | None = key("Where the records are, such as $.items[*]. Without it, at any depth.", alias="in")

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if len(self._given(("get", "post"))) != 1 or (self.body and not self.post):
            raise BadInput("A request for data needs either get, or post with its body.")
        return self

    @property
    def method(self) -> str:
        return "POST" if self.post else "GET"

    @property
    def address(self) -> str:
        return self.post or self.get or ""


class Lookup(DataRequest):
    """Finds the id that the site gives to the record which a value names."""

    where: dict[str, Template] = Field(description="The record has these fields.", min_length=1)
    take: str = Field(description="The field that holds its id.")


class Backend(DataRequest):
    """Counts the records of a reply that have the given fields. With `in`, further pages are counted too."""

    one: dict[str, Template] | None = key("Exactly one record has these fields.")
    none: dict[str, Template] | None = key("No record has these fields.")
    one_more: dict[str, Template] | None = key("One more record has these fields than before the write.")
    has: dict[str, Template] = key("What the one record holds. It must exist before the write.", default_factory=dict)
    pages: Literal["first"] | None = key("With one_more: new records come first, so later pages are not asked for.")

    @model_validator(mode="after")
    def _has_one_count(self) -> Self:
        if len(self._given(COUNTS[:3])) != 1 or not getattr(self, self.count):
            raise BadInput("A backend check needs one of one, none and one_more, with at least one field.")
        if (self.has and not self.one) or (self.pages and not self.one_more):
            raise BadInput("In a backend check, has goes with one, and pages with one_more.")
        return self

    @property
    def fields(self) -> dict[str, str]:
        """Those of the records that are counted."""
        wanted: dict[str, str] = getattr(self, self.count)
        return wanted

    @property
    def count(self) -> Count:
        return self._given(COUNTS[:3])[0]
