"""The gate's verdict on a version of a workflow."""

from pydantic import BaseModel

from wellworn.core.result import Result


class Validation(BaseModel):
    published: bool
    name: str
    version: int
    state: str
    path: str  # of the library's copy
    reason: str = ""  # why it was refused
    evidence: list[str] = []
    needs_approval: list[str] = []  # how it is weaker than the version last in use
    result: Result | None = None  # of the last real run; with `live`, of the user's request

    @property
    def exit_code(self) -> int:
        """0 if published. Otherwise at least 1, and an `uncertain` or `partial` run keeps its own code."""
        return 0 if self.published else max(1, self.result.exit_code if self.result else 1)
