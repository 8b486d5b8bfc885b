"""What came back for a write."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reply:
    status: int | None = None  # None where no reply came, or the browser took it
    location: str = ""
    text: str = ""  # or, with no connection, what to do about that
    is_page: bool = False
    connected: bool = True
    was_lost: bool = False
    was_redirected: bool = False  # by a 307 or 308, which some sites send after they have stored

    @property
    def is_refusal(self) -> bool:
        """499 is a proxy's word for a client that left, while the site may have gone on."""
        return self.status is not None and 400 <= self.status < 499 and not self.was_redirected

    @property
    def is_error(self) -> bool:
        return self.was_lost or (self.status or 0) >= 400
