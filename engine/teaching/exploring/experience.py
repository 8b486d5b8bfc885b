"""Saves an agent's conversation next to its trace, and exports it with the trace's verdict as training data."""

import json
from pathlib import Path
from typing import Any

from wellworn.agent.transcript import THINKING, Block, Transcript, words
from wellworn.compiler.judge import judge
from wellworn.core.errors import BadInput
from wellworn.core.files import read_bytes, write_text
from wellworn.core.masking import Masker, without_address_tokens
from wellworn.core.trace import read_trace

VERSION = 1
LARGEST_TALK = 200_000_000
_NO_PICTURE = words("(a picture of the page, which is not kept)")


def talk_path(trace: Path) -> Path:
    return trace.with_suffix(".talk.json")


def keep_talk(trace: Path, talk: Transcript, masker: Masker) -> None:
    """Saves the conversation. Pictures and signed thinking are left out, since they cannot be masked."""
    if talk.messages:
        messages = [
            message | {"content": [_without_pictures(one) for one in message["content"] if one["type"] not in THINKING]}
            for message in talk.messages
        ]
        data = masker.data({"system": talk.system, "tools": talk.tools, "messages": _whole_turns(messages)})
        text = json.dumps({"wellworn_talk": VERSION, **data}, ensure_ascii=False)
        write_text(talk_path(trace), without_address_tokens(text).encode(errors="replace").decode(), private=True)


def _without_pictures(block: Block) -> Block:
    if block["type"] != "tool_result":
        return block
    return block | {"content": [_NO_PICTURE if one["type"] == "image" else one for one in block["content"]]}


def _whole_turns(messages: list[Block]) -> list[Block]:
    """Drops tool calls that got no answer before the session ended. They would make the conversation malformed."""
    answered = {block.get("tool_use_id") for message in messages for block in message["content"]}
    kept = [
        message | {"content": [one for one in message["content"] if one["type"] != "tool_use" or one["id"] in answered]}
        for message in messages
    ]
    return [message for message in kept if message["content"]]


def example_of(trace: Path) -> dict[str, Any]:
    """Returns the conversation as a Messages API request, with the verdict on what wellworn itself saw."""
    path = talk_path(trace)
    if not path.is_file():
        raise BadInput(f"{trace} has no conversation beside it ({path.name}). Only an agent's recording has one.")
    try:
        talk = json.loads(read_bytes(path, "conversation", LARGEST_TALK))
        version, request = talk["wellworn_talk"], {key: talk[key] for key in ("system", "tools", "messages")}
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged. Remove it, and export the others.") from None
    if version != VERSION:
        raise BadInput(f"{path} is from a newer wellworn. Upgrade wellworn to export it.")
    recorded = read_trace(trace)
    findings = judge(recorded)
    rulings = {finding.holds for finding in findings}
    return {
        "wellworn_experience": VERSION,
        "outcome": "failed" if False in rulings else "unverified" if None in rulings else "verified",
        "verdict": [finding.model_dump(include={"dimension", "holds", "evidence"}) for finding in findings],
        "task": recorded.header.task,
        "model": recorded.header.agent,
        **request,
    }
