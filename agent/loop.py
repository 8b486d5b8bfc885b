"""The loop. The model proposes calls; the tools decide what happens; the limits decide when it ends."""

import asyncio
import base64
import json
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from anthropic.types import ContentBlock, Message, ToolUseBlock

from wellworn.agent.model import Model, ModelFailure
from wellworn.agent.settings import Limits
from wellworn.agent.tools import Outcome, Tool, call_tool

MOST_REPEATS = 3  # of one call that fails, or that gives the same result in a row
_CACHED = {"cache_control": {"type": "ephemeral"}}
_LAST_WORDS = {
    "refusal": "The model declined the task.",
    "model_context_window_exceeded": "The session outgrew the model's context window.",
}
_BROKEN = ("max_tokens", "schema_enforcement_failed")  # the reply's calls may be incomplete, and are never run
_SAY_LESS = "Your reply was cut off or malformed, and none of it was carried out. Make one short tool call."
_CALL_A_TOOL = "Words do nothing here. Call a tool: go on, finish, or give_up."

Block = dict[str, Any]


async def work(model: Model, system: str, brief: str, tools: Sequence[Tool], limits: Limits) -> str | None:
    """Returns None once a tool has ended the session, or else why the agent was stopped."""
    deadline, strikes = time.monotonic() + limits.seconds, _Strikes()
    messages: list[Block] = [{"role": "user", "content": [_words(brief)]}]
    fixed: Block = {
        "system": [_words(system) | _CACHED],
        "tools": [{"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in tools],
    }
    for _ in range(limits.steps):
        if model.spent.fresh_tokens >= limits.tokens:
            return f"The agent reached its limit of {limits.tokens:,} tokens."
        try:  # only the model is cut short: an action, which may be a write, always runs to its end
            reply = await asyncio.wait_for(
                model.reply(messages=_cached(messages), **fixed), deadline - time.monotonic()
            )
        except TimeoutError:
            return f"The agent reached its limit of {limits.seconds:g} seconds."
        except ModelFailure as failure:
            return str(failure)
        if reply.stop_reason in _LAST_WORDS:
            return _LAST_WORDS[reply.stop_reason]
        if content := _kept(reply):
            messages.append({"role": "assistant", "content": content})
        calls = [block for block in content if isinstance(block, ToolUseBlock)]
        if reply.stop_reason == "pause_turn" and not calls:
            continue
        results: list[Block] = []
        for call in calls:
            if any(result["is_error"] for result in results):
                results.append(_result(call, Outcome("Not done, since an earlier call failed.", is_error=True)))
                continue
            outcome = await call_tool(tools, call.name, call.input)
            if outcome.ends:
                return None
            if strikes.add(call, outcome) >= MOST_REPEATS:
                return f"The agent kept repeating {call.name}: {outcome.text.splitlines()[0]}"
            results.append(_result(call, outcome))
        strikes.idle = 0 if calls else strikes.idle + 1
        if strikes.idle >= MOST_REPEATS:
            return "The agent stopped calling tools, and did not finish."
        nudge = _SAY_LESS if reply.stop_reason in _BROKEN else _CALL_A_TOOL
        messages.append({"role": "user", "content": results or [_words(nudge)]})
    return f"The agent reached its limit of {limits.steps} steps."


class _Strikes:
    def __init__(self) -> None:
        self.idle = 0
        self._failures: Counter[str] = Counter()
        self._last, self._run = ("", ""), 0

    def add(self, call: ToolUseBlock, outcome: Outcome) -> int:
        said = json.dumps([call.name, call.input], sort_keys=True)
        self._failures[said] += outcome.is_error
        self._last, self._run = (said, outcome.text), self._run + 1 if self._last == (said, outcome.text) else 0
        return max(self._failures[said] * outcome.is_error, self._run)


def _kept(reply: Message) -> list[ContentBlock]:
    """The API may send an empty text, and refuses to be sent one."""
    content = [] if reply.stop_reason in _BROKEN else reply.content
    return [block for block in content if block.type != "text" or block.text.strip()]


def _words(text: str) -> Block:
    return {"type": "text", "text": text}


def _result(call: ToolUseBlock, outcome: Outcome) -> Block:
    content = [_words(outcome.text)]
    if outcome.image:
        source = {"type": "base64", "media_type": "image/jpeg", "data": base64.b64encode(outcome.image).decode()}
        content.append({"type": "image", "source": source})
    return {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": outcome.is_error}


def _cached(messages: list[Block]) -> list[Block]:
    """Nothing earlier is ever rewritten, so each call reads all but its last turn from the cache."""
    *earlier, last = messages
    if last["role"] != "user":
        return messages
    return [*earlier, last | {"content": [*last["content"][:-1], last["content"][-1] | _CACHED]}]
