"""Where a part is in a file, and the excerpt that points at it."""

from dataclasses import dataclass

from wellworn.core.workflow.shorthand import Place

MANY_LINES = 10_000  # the length of a span that ends on a later line
_LONGEST_EXCERPT = 400


@dataclass(frozen=True)
class Span:
    line: int  # from 0, as is the column
    column: int
    length: int
    start: int = 0  # offsets in the text
    end: int = 0


def nearest(spans: dict[Place, Span], place: Place) -> Span:
    found: Place = ()
    for key in place:  # pydantic adds steps that the file does not have: a union's member, a list of one
        if (*found, key) in spans:
            found = (*found, key)
    return spans[found]


def excerpt(path: str, text: str, span: Span) -> str:
    from rich.cells import cell_len  # a successful run never needs it

    line = [*text.split("\n"), ""][span.line].replace("\t", " ")
    cut = span.column - _LONGEST_EXCERPT // 2 if span.column > _LONGEST_EXCERPT - 20 else 0
    line, column = line[cut : cut + _LONGEST_EXCERPT], span.column - cut
    number = str(span.line + 1)
    carets = " " * cell_len(line[:column]) + "^" * max(1, cell_len(line[column : column + span.length]))
    margin = " " * len(number)
    return f"{margin}--> {path}:{number}:{span.column + 1}\n{number} | {line}\n{margin} | {carets}"
