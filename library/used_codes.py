"""Which one-time code was typed last, so that no two runs type the same one, in any process."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.core.one_time_codes import period, wait_until_after
from wellworn.library.saved_logins import account_key


@dataclass(frozen=True)
class UsedCodes:
    home: Path
    seed: str

    async def take_a_new_one(self) -> None:
        """Returns once the present code is this caller's alone."""
        while not self.take(now := period()):
            await wait_until_after(now)

    def take(self, wanted: int) -> bool:
        """Notes that this period's code is used. False if it was used already."""
        name = account_key("one-time codes", ("".join(self.seed.split()).upper(),))
        path = self.home / "sessions" / f"{name}.code"
        with suppress(OSError, BadInput), FileLock(self.home / "locks" / "codes"):  # at worst, the site refuses a code
            if path.exists() and path.read_bytes() == b"%d" % wanted:
                return False
            write_text(path, str(wanted), private=True)
        return True
