"""Calls the model, counts what that costs, and turns the API's errors into advice."""

import asyncio
import os
import re
from functools import cached_property
from typing import Any, Self

import anthropic
from anthropic.types import Message

from wellworn.agent.settings import AgentSettings
from wellworn.core.result import Spent

RETRIES = 4  # the SDK waits as long as a rate limit asks, and backs off on overload
FIRST_BACKOFF_S = 0.5
_ADDRESS = re.compile(r"https?://([^/@\s]+@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?")
_PASSING = ("overloaded_error", "rate_limit_error", "api_error", "timeout_error")


class ModelFailure(Exception):
    """The message names the cause and the next move."""


class Model:
    def __init__(self, settings: AgentSettings, spent: Spent) -> None:
        self.name, self.spent = settings.model, spent
        self._key = (settings.api_key or os.environ.get("ANTHROPIC_API_KEY", "")).strip()
        self._address = (settings.base_url or os.environ.get("ANTHROPIC_BASE_URL", "")).strip()

    @cached_property
    def _client(self) -> anthropic.AsyncAnthropic:
        """Created at the first call, so that a bad setting is reported like any other failure."""
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelFailure("ANTHROPIC_API_KEY holds a character that is not valid in a key. Copy it again.")
        if self._address and not _ADDRESS.fullmatch(self._address):
            raise ModelFailure("ANTHROPIC_BASE_URL is not a web address. Give it as https://host or http://host:port.")
        return anthropic.AsyncAnthropic(api_key=self._key or None, base_url=self._address or None, max_retries=RETRIES)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if "_client" in vars(self):
            await self._client.close()

    async def reply(self, *, is_short: bool = False, **request: Any) -> Message:
        """Asks the model. A long reply is streamed, so that no proxy closes an idle connection."""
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

    async def _streamed(self, **request: Any) -> Message | None:
        """Streams a reply, with retries. After a 200 the SDK never retries, and may return half a tool call."""
        for number in range(RETRIES + 1):
            await asyncio.sleep(_backoff_s(number))
            async with self._client.messages.stream(**request) as stream:
                try:
                    events = [event.type async for event in stream]
                except anthropic.APIStatusError as error:
                    if error.type not in _PASSING or number == RETRIES:
                        raise
                    continue
                except (anthropic.APIConnectionError, ValueError):  # ValueError for a call that is not JSON
                    continue
                if not events:
                    return None
                if "message_stop" in events:
                    return await stream.get_final_message()
        raise ModelFailure(f"The model's reply broke off in each of {RETRIES + 1} tries. Try again later.")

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


def _backoff_s(failed_tries: int) -> float:
    return FIRST_BACKOFF_S * 2.0 ** (failed_tries - 1) if failed_tries else 0
