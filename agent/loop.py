"""The loop. The model proposes calls; the tools decide what happens; the limits decide when it ends."""

import asyncio
import json
import re
import time
from collections import Counter
from collections.abc import Sequence

from anthropic.types import ContentBlock, Message, ToolUseBlock

from wellworn.agent.model import Model, ModelFailure
from wellworn.agent.settings import Limits
from wellworn.agent.tools import Outcome, Tool, call_tool
from wellworn.agent.transcript import THINKING, Block, Transcript, words

MOST_REPEATS = 3  # the limit for one call that fails, or that gives the same result again and again
_ACTION_ID = re.compile(r" \[a\d+\]$", re.MULTILINE)  # new for each action, even for one that changes nothing
_LAST_WORDS = {
    "refusal": "The model declined the task.",
    "model_context_window_exceeded": "The session became too long for the model's context window.",
}
_BROKEN = ("max_tokens", "schema_enforcement_failed")  # the reply's calls may be incomplete, and are never run
_SAY_LESS = "Your reply was cut off or malformed, and none of it was carried out. Make one short tool call."
_CALL_A_TOOL = "Words do nothing here. Call a tool: go on, finish, or give_up."
_NOT_DONE = "Not done, since an earlier call failed."


class _Stopped(Exception):
    """The message says why the agent was stopped."""


async def work(
    model: Model, system: str, brief: str, tools: Sequence[Tool], limits: Limits, talk: Transcript | None = None
) -> str | None:
    """Returns None once a tool has ended the session, or else why the agent was stopped."""
    deadline = time.monotonic() + limits.seconds
    talk = talk or Transcript()
    talk.begin(system, tools, brief)
    turns = _Turns(tools, talk)
    try:
        for _ in range(limits.steps):
            await turns.answer(await _next_reply(model, talk, limits, deadline))
            if turns.has_ended:
                return None
    except _Stopped as stop:
        return str(stop)
    return f"The agent reached its limit of {limits.steps} steps."


async def _next_reply(model: Model, talk: Transcript, limits: Limits, deadline: float) -> Message:
    if model.spent.fresh_tokens >= limits.tokens:
        raise _Stopped(f"The agent reached its limit of {limits.tokens:,} tokens.")
    try:  # only the model is cut short: an action, which may be a write, always runs to its end
        reply = await asyncio.wait_for(model.reply(**talk.request()), deadline - time.monotonic())
    except TimeoutError:
        raise _Stopped(f"The agent reached its limit of {limits.seconds:g} seconds.") from None
    except ModelFailure as failure:
        raise _Stopped(str(failure)) from None
    if reply.stop_reason in _LAST_WORDS:
        raise _Stopped(_LAST_WORDS[reply.stop_reason])
    return reply


class _Turns:
    """Answers each reply of the model, and stops a model that gets nowhere."""

    def __init__(self, tools: Sequence[Tool], talk: Transcript) -> None:
        self.has_ended = False  # by a tool
        self._tools, self._talk = tools, talk
        self._strikes = _Strikes()
        self._idle = 0  # replies in a row without a call

    async def answer(self, reply: Message) -> None:
        if content := _kept(reply):
            self._talk.add("assistant", [block.to_dict(mode="json", exclude_none=True) for block in content])
        if calls := [block for block in content if isinstance(block, ToolUseBlock)]:
            self._idle = 0
            self._talk.add("user", await self._results_of(calls))
        else:
            self._nudge(reply)

    async def _results_of(self, calls: list[ToolUseBlock]) -> list[Block]:
        results: list[Block] = []
        for call in calls:
            if any(result["is_error"] for result in results):
                results.append(self._talk.result(call.id, Outcome(_NOT_DONE, is_error=True)))
                continue
            outcome = await call_tool(self._tools, call.name, call.input)
            results.append(self._talk.result(call.id, outcome))
            if outcome.ends:
                self.has_ended = True
                break
            if self._strikes.add(call, outcome) >= MOST_REPEATS:
                raise _Stopped(f"The agent kept repeating {call.name}: {outcome.text.splitlines()[0]}")
        return results

    def _nudge(self, reply: Message) -> None:
        self._idle += 1
        if self._idle >= MOST_REPEATS:
            raise _Stopped("The agent stopped calling tools, and did not finish.")
        self._talk.add("user", [words(_SAY_LESS if reply.stop_reason in _BROKEN else _CALL_A_TOOL)])


class _Strikes:
    def __init__(self) -> None:
        self._failures: Counter[str] = Counter()
        self._last, self._run = ("", ""), 0

    def add(self, call: ToolUseBlock, outcome: Outcome) -> int:
        said = json.dumps([call.name, call.input], sort_keys=True)
        failure = said + outcome.text.partition("\n")[0]  # the same call may fail for another reason, on another page
        self._failures[failure] += outcome.is_error
        turn = said, _ACTION_ID.sub("", outcome.text)
        self._last, self._run = turn, self._run + 1 if self._last == turn else 0
        return max(self._failures[failure] * outcome.is_error, self._run)


def _kept(reply: Message) -> list[ContentBlock]:
    """The reply's blocks to keep. The API may send an empty text or end on thinking, and refuses both in a request."""
    content = [] if reply.stop_reason in _BROKEN else reply.content
    kept = [block for block in content if block.type != "text" or block.text.strip()]
    while kept and kept[-1].type in THINKING:
        kept.pop()
    return kept
