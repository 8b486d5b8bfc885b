"""What the compiler warns of. A warning that a later stage must recognise has a class of its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CompileWarning:
    text: str


@dataclass(frozen=True)
class UnusedParameter(CompileWarning):
    name: str
