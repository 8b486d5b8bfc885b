"""The clock of one-time codes. A site accepts each code once, and a new one comes with each period."""

import asyncio
import time

from wellworn.core.workflow import template
from wellworn.core.workflow.walk import templates

CODE_LASTS_S = 30


def seeds_in(part: object) -> set[str]:
    """The names of the secrets from which a step or a login makes codes."""
    return {slot.name for _, text in templates(part) for slot in template.slots(text) if slot.conversion == "totp"}


def period() -> int:
    return int(time.time() // CODE_LASTS_S)


async def wait_until_after(spent: int) -> None:
    while period() == spent:
        await asyncio.sleep(CODE_LASTS_S - time.time() % CODE_LASTS_S)
