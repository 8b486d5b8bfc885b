"""Which one-time code was typed last, so that no two runs type the same one, in any process."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.core.one_time_codes import period, seeds_in, wait_until_after
from wellworn.core.workflow.model import Step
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


@asynccontextmanager
async def with_new_codes(home: Path, secrets: Mapping[str, str], step: Step) -> AsyncIterator[None]:
    """Goes around a step. If the step types a code, it waits for one that nobody has typed."""
    used = [UsedCodes(home, secrets[name]) for name in secrets.keys() & seeds_in(step.with_)]
    for codes in used:
        await codes.take_a_new_one()
    try:
        yield
    finally:
        for codes in used:
            codes.take(period())  # the step may have lasted into the next period
