"""The browser's log of the page that a run stopped at. It is read only then, so successful runs are not slowed."""

from playwright.async_api import Page, Request
from pydantic import BaseModel

from wellworn.core.masking import Masker, without_address_tokens

MOST_LINES, LONGEST_LINE = 20, 500


class PageLog(BaseModel):
    status: int | None = None
    failed_requests: list[str] = []
    console_errors: list[str] = []


async def log_of(page: Page, status: int | None, masker: Masker) -> PageLog:
    def shown(lines: list[str]) -> list[str]:
        masked = dict.fromkeys(without_address_tokens(masker.text(line))[:LONGEST_LINE] for line in lines)
        return list(masked)[-MOST_LINES:]

    faults = [f"{one.method} {one.url}: {fault}" for one in await page.requests() if (fault := _fault_of(one))]
    errors = [message.text for message in await page.console_messages() if message.type == "error"]
    errors += [f"{error.name}: {error.message}" for error in await page.page_errors()]
    return PageLog(status=status, failed_requests=shown(faults), console_errors=shown(errors))


def _fault_of(request: Request) -> str | None:
    response = request.existing_response
    return str(response.status) if response and response.status >= 400 else request.failure
