"""One small call in which a model matches a sentence to a known task. The answer is only a proposal."""

import asyncio
from collections.abc import Sequence
from typing import Any

from anthropic.types import ToolUseBlock
from jsonschema import Draft202012Validator

from wellworn.agent.model import Model, ModelFailure
from wellworn.agent.settings import AgentSettings
from wellworn.agent.tools import arguments, text
from wellworn.core.result import Spent

_SYSTEM = """\
You are given a task in one sentence, and numbered workflows, each with blanks such as ${name}. Answer with one call \
of choose. Pick a workflow only if it does all that the sentence asks, and nothing else. Copy each value from the \
sentence letter for letter, without its quotes. If the sentence has a negation, a condition or a further task, lacks \
a value, or fits two workflows, pick 0. A wrong pick cannot be undone."""


async def choose(
    settings: AgentSettings, sentence: str, tasks: Sequence[str], spent: Spent
) -> tuple[int, dict[str, str]] | None:
    """An index in `tasks` and the words that fill that task's blanks, or None. Raises ModelFailure."""
    number = {"type": "integer", "minimum": 0, "maximum": len(tasks), "description": "0 for none."}
    values = {"type": "object", "additionalProperties": text(""), "description": "By the names of the blanks."}
    schema = arguments({"workflow": number}, values=values)
    listed = [f"{number}. {' '.join(task.split())}" for number, task in enumerate(tasks, 1)]
    try:
        async with asyncio.timeout(settings.limits.seconds), Model(settings, spent) as model:
            reply = await model.reply(
                is_short=True,
                system=_SYSTEM,
                messages=[{"role": "user", "content": "\n".join(["Workflows:", *listed, "", f"Task: {sentence}"])}],
                tools=[{"name": "choose", "description": "Name the workflow and its values.", "input_schema": schema}],
            )
    except TimeoutError:
        raise ModelFailure(f"The model did not answer within {settings.limits.seconds:g} seconds.") from None
    calls = [block.input for block in reply.content if isinstance(block, ToolUseBlock)]
    if reply.stop_reason != "tool_use" or len(calls) != 1:
        return None
    given: dict[str, Any] = calls[0]
    if not Draft202012Validator(schema).is_valid(given) or not given["workflow"]:
        return None
    return int(given["workflow"]) - 1, given.get("values", {})
