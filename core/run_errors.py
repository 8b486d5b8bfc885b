"""Why a run cannot go on."""

from playwright.async_api import Error as PlaywrightError
from pydantic import BaseModel

from wellworn.core.result import Cause, Matches


class RunStopped(Exception):
    def __init__(self, cause: Cause, message: str, *, retryable: bool | None = None) -> None:
        super().__init__(message)
        self.cause: Cause = cause
        self.message = message.encode(errors="replace").decode()  # a page's text may be cut inside an emoji
        self.retryable = cause == "unreachable" if retryable is None else retryable
        self.part: BaseModel | None = None  # the step or check that it happened at
        self.matches: Matches | None = None


class TargetAbsent(RunStopped):
    """A target is not on the page."""


class SignedOut(RunStopped):
    def __init__(self) -> None:
        super().__init__("login", "The site asks to sign in again.", retryable=True)


class Rehearsed(RunStopped):
    """A dry run has reached its first write."""

    def __init__(self, message: str) -> None:
        super().__init__("interrupted", message)


class NeedsBrowser(RunStopped):
    """A direct run has reached something that only a browser can do or check."""

    def __init__(self, message: str = "A step needs a drawn page.") -> None:
        super().__init__("changed", message)


def interrupted() -> RunStopped:
    return RunStopped("interrupted", "The run was interrupted.")


def browser_failed(error: PlaywrightError) -> RunStopped:
    return RunStopped("unreachable", f"The browser failed: {first_line(error)}.")


def broke_off(error: Exception) -> RunStopped:
    """The stop for an error that nothing expected. A run that has written still needs a verdict."""
    return RunStopped("interrupted", f"The run broke off: {type(error).__name__}: {error}")


def first_line(error: PlaywrightError) -> str:
    """Playwright's message without the name of the call and its log."""
    line = error.message.partition("\n")[0]
    return line.partition(": ")[2] or line
