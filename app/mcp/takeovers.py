"""A run whose site has changed pauses, and the client goes on with the tools of wellworn's own agent."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wellworn.agent.browser_tools import WRITES, browser_tools
from wellworn.agent.prompts import brief
from wellworn.agent.settings import Caller
from wellworn.agent.tools import Outcome, Refusal, Tool, call_tool
from wellworn.core.result import Result
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.fallback.list_search import POINT
from wellworn.engine.running.fallback.takeover import FINISH

IDLE_S = 600  # for which a paused run waits for the client's next call
PAUSED = (
    "The run is paused, and the task is not done. Go on with the browser tools: the last call returns the run's "
    f"result. give_up ends the run as it is, and so does another task, or {IDLE_S // 60} minutes without a call."
)


@dataclass(frozen=True)
class Pause:
    told: str


class ClientsRun:
    """A run in a task of its own. The client's calls are made in that task, so ending it always gives a verdict."""

    def __init__(self, job: Job, run: Callable[[Caller], Awaitable[Result]]) -> None:
        self.job = job
        self.pause: Pause | None = None
        self._calls: asyncio.Queue[tuple[str, dict[str, Any]] | str] = asyncio.Queue()  # a text says why it ends
        self._answers: asyncio.Queue[Outcome | Pause] = asyncio.Queue()
        self._task = asyncio.ensure_future(run(self._work))

    def pause_of(self, job: Job) -> Pause | None:
        """A client that has missed the pause calls again with the same key."""
        is_the_same = (job.request, job.key) == (self.job.request, self.job.key)
        return self.pause if is_the_same and not self._task.done() else None

    async def answer(self) -> Outcome | Pause | Result:
        """Waits until the run pauses, answers a call, or ends."""
        waiting = asyncio.ensure_future(self._answers.get())
        try:
            await asyncio.wait([waiting, self._task], return_when=asyncio.FIRST_COMPLETED)
            return waiting.result() if waiting.done() else self._task.result()
        finally:
            waiting.cancel()

    async def call(self, name: str, given: dict[str, Any]) -> Outcome | Pause | Result:
        self._calls.put_nowait((name, given))
        return await self.answer()

    async def end(self) -> None:
        self._calls.put_nowait("The client turned to another task.")
        await asyncio.wait([self._task])

    async def cancel(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    async def _work(self, rules: str, task: str, tools: Sequence[Tool]) -> str | None:
        self.pause = Pause(brief(PAUSED, rules, task))
        self._answers.put_nowait(self.pause)
        while True:
            try:
                call = await asyncio.wait_for(self._calls.get(), IDLE_S)
            except TimeoutError:
                return f"The client made no call for {IDLE_S} seconds."
            if isinstance(call, str):
                return call
            if (outcome := await call_tool(tools, *call)).ends:
                return None
            self._answers.put_nowait(outcome)


async def _nothing_is_paused(**_: Any) -> Outcome:
    raise Refusal("Nothing was done. No run is paused.")


POINT_TOOL = Tool("point", *POINT, _nothing_is_paused)
_OF_A_TAKEOVER = {
    tool.name: tool
    for tool in (
        *browser_tools(lambda name: _nothing_is_paused, WRITES, can_keep=False),
        Tool("finish", *FINISH, _nothing_is_paused),
        POINT_TOOL,
    )
}


def goes_to_a_paused_run(name: str) -> bool:
    return name == "give_up" or name in _OF_A_TAKEOVER


def for_both_uses(tool: Tool) -> Tool:
    """A recording's tool as it is listed: with the arguments that it has in a paused run too."""
    if (other := _OF_A_TAKEOVER.get(tool.name)) is None:
        return tool
    properties = other.schema["properties"] | tool.schema["properties"]
    required = [name for name in tool.schema["required"] if name in other.schema["required"]]
    more = f" In a paused run: {other.description}" if tool.name == "finish" else ""
    schema = tool.schema | {"properties": properties, "required": required}
    return replace(tool, description=tool.description + more, schema=schema)
