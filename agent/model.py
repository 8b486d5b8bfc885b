"""Calls the model, counts what that costs, and turns the API's errors into advice."""

import asyncio
from typing import Any, Self

import anthropic
from anthropic.types import Message

from wellworn.core.formats.result import Spent

from .settings import AgentSettings

RETRIES = 4  # the SDK waits as long as a rate limit asks, and backs off on overload
_PASSING = ("overloaded_error", "rate_limit_error", "api_error")


class ModelFailure(Exception):
    """The message names the cause and the next move."""


class Model:
    def __init__(self, settings: AgentSettings, spent: Spent) -> None:
        self.name, self.spent = settings.model, spent
        self._client = anthropic.AsyncAnthropic(
            api_key=settings.api_key, base_url=settings.base_url, max_retries=RETRIES
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def reply(self, *, is_short: bool = False, **request: Any) -> Message:
        """A long reply is streamed, so that no proxy cuts an idle connection."""
        try:
            create = self._client.messages.create if is_short else self._streamed
            message: Message | None = await create(model=self.name, max_tokens=2_000 if is_short else 16_000, **request)
        except anthropic.AnthropicError as error:
            raise ModelFailure(self._advice(error)) from None
        if not isinstance(message, Message) or message.usage is None:
            raise ModelFailure(f"{self._client.base_url} does not speak the Messages API. Check ANTHROPIC_BASE_URL.")
        used = message.usage
        self.spent.calls += 1
        self.spent.fresh_tokens += used.input_tokens + used.output_tokens + (used.cache_creation_input_tokens or 0)
        self.spent.cached_tokens += used.cache_read_input_tokens or 0
        return message

    async def _streamed(self, tries: int = RETRIES, **request: Any) -> Message | None:
        """The SDK does not retry an error that arrives inside a stream, after its 200."""
        try:
            async with self._client.messages.stream(**request) as stream:
                events = [event.type async for event in stream]
                return await stream.get_final_message() if "message_start" in events else None
        except anthropic.APIStatusError as error:
            if error.status_code != 200 or error.type not in _PASSING or not tries:
                raise
        await asyncio.sleep(2 ** (RETRIES - tries) / 2)
        return await self._streamed(tries - 1, **request)

    def _advice(self, error: anthropic.AnthropicError) -> str:
        if isinstance(error, anthropic.APIConnectionError):
            return f"No model answers at {self._client.base_url}. Check the network and ANTHROPIC_BASE_URL."
        if isinstance(error, anthropic.AuthenticationError):
            return "The model's API rejected the key. Check ANTHROPIC_API_KEY."
        if isinstance(error, anthropic.NotFoundError):
            return f"{self._client.base_url} has no model {self.name}. Check --model and ANTHROPIC_BASE_URL."
        if not isinstance(error, anthropic.APIStatusError):
            return f"The model could not be asked: {error}"
        if error.status_code == 429 or error.status_code >= 500 or error.type in _PASSING:
            state = "over its rate limit" if isinstance(error, anthropic.RateLimitError) else "overloaded or down"
            return f"The model's API stayed {state} for {RETRIES + 1} tries. Try again later."
        return f"The model's API refused the request with {error.status_code}: {str(error.api_message)[:300]}"
