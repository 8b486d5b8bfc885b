"""The site's reply to a write."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reply:
    status: int | None = None  # None if no reply came, or the browser sent the write itself
    location: str = ""
    text: str = ""  # the reply's text; if no connection was made, advice for the user
    is_page: bool = False
    connected: bool = True
    was_lost: bool = False
    was_redirected: bool = False  # by a 307 or 308, which some sites send after they store the write

    @property
    def is_refusal(self) -> bool:
        """Whether the site refused. Not for 499: a proxy means that the client left, and the site may go on.

        Nor for a 5xx, which a proxy may answer for a write that the site stored.
        """
        return self.status is not None and 400 <= self.status < 499 and not self.was_redirected

    @property
    def is_error(self) -> bool:
        return self.was_lost or (self.status or 0) >= 400
