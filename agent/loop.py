"""The loop. The model proposes calls; the tools decide what happens; the limits decide when it ends."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Sequence

from anthropic.types import ContentBlock, Message, ToolUseBlock

from wellworn.agent.model import Model, ModelFailure
from wellworn.agent.settings import Limits
from wellworn.agent.tools import Outcome, Tool, call_tool
from wellworn.agent.transcript import Block, Transcript, words

MOST_REPEATS = 3  # the limit for one call that fails, or that gives the same result again and again
_LAST_WORDS = {
    "refusal": "The model declined the task.",
    "model_context_window_exceeded": "The session became too long for the model's context window.",
}
_BROKEN = ("max_tokens", "schema_enforcement_failed")  # the reply's calls may be incomplete, and are never run
_SAY_LESS = "Your reply was cut off or malformed, and none of it was carried out. Make one short tool call."
_CALL_A_TOOL = "Words do nothing here. Call a tool: go on, finish, or give_up."


async def work(
    model: Model, system: str, brief: str, tools: Sequence[Tool], limits: Limits, talk: Transcript | None = None
) -> str | None:
    """Returns None once a tool has ended the session, or else why the agent was stopped."""
    deadline, strikes = time.monotonic() + limits.seconds, _Strikes()
    talk = talk or Transcript()
    talk.begin(system, tools, brief)
    for _ in range(limits.steps):
        if model.spent.fresh_tokens >= limits.tokens:
            return f"The agent reached its limit of {limits.tokens:,} tokens."
        try:  # only the model is cut short: an action, which may be a write, always runs to its end
            reply = await asyncio.wait_for(model.reply(**talk.request()), deadline - time.monotonic())
        except TimeoutError:
            return f"The agent reached its limit of {limits.seconds:g} seconds."
        except ModelFailure as failure:
            return str(failure)
        if reply.stop_reason in _LAST_WORDS:
            return _LAST_WORDS[reply.stop_reason]
        if content := _kept(reply):
            talk.add("assistant", [block.to_dict(mode="json", exclude_none=True) for block in content])
        calls = [block for block in content if isinstance(block, ToolUseBlock)]
        if reply.stop_reason == "pause_turn" and not calls:
            continue
        results: list[Block] = []
        for call in calls:
            if any(result["is_error"] for result in results):
                results.append(talk.result(call.id, Outcome("Not done, since an earlier call failed.", is_error=True)))
                continue
            outcome = await call_tool(tools, call.name, call.input)
            results.append(talk.result(call.id, outcome))
            if outcome.ends:
                talk.add("user", results)
                return None
            if strikes.add(call, outcome) >= MOST_REPEATS:
                return f"The agent kept repeating {call.name}: {outcome.text.splitlines()[0]}"
        strikes.idle = 0 if calls else strikes.idle + 1
        if strikes.idle >= MOST_REPEATS:
            return "The agent stopped calling tools, and did not finish."
        nudge = _SAY_LESS if reply.stop_reason in _BROKEN else _CALL_A_TOOL
        talk.add("user", results or [words(nudge)])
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
    """The reply's blocks to keep. The API may send an empty text, but refuses a request that has one."""
    content = [] if reply.stop_reason in _BROKEN else reply.content
    return [block for block in content if block.type != "text" or block.text.strip()]
