"""The conversation with the model. All of it is kept, but old pages are left out of the next call."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from wellworn.agent.tools import Outcome, Tool

Block = dict[str, Any]
# Dropping pages makes the cache miss once. So it is done seldom, when that saves more than the miss costs.
MOST_OLD_CHARACTERS = 6_000
_CACHED = {"cache_control": {"type": "ephemeral"}}


@dataclass
class Transcript:
    system: str = ""
    tools: list[Block] = field(default_factory=list)
    messages: list[Block] = field(default_factory=list)
    is_needed: Callable[[str], bool] = lambda line: False  # a line of an old page that later ones refer to
    on_pruned: Callable[[], None] = lambda: None
    _gists: dict[str, str] = field(default_factory=dict)  # by call, its result without the page
    _dropped: set[str] = field(default_factory=set)  # the calls whose page is no longer sent

    def begin(self, system: str, tools: Sequence[Tool], brief: str) -> None:
        self.system = system
        self.tools = [
            {"name": one.name, "description": one.description, "input_schema": one.offered_schema} for one in tools
        ]
        self.add("user", [words(brief)])

    def add(self, role: str, content: list[Block]) -> None:
        self.messages.append({"role": role, "content": content})

    def result(self, call_id: str, outcome: Outcome) -> Block:
        content = [words(outcome.text)]
        if outcome.image:
            source = {"type": "base64", "media_type": "image/jpeg", "data": base64.b64encode(outcome.image).decode()}
            content.append({"type": "image", "source": source})
        if outcome.gist and outcome.gist != outcome.text:
            self._gists[call_id] = outcome.gist
        return {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": outcome.is_error}

    def request(self) -> Block:
        self._drop_old_pages()
        *earlier, last = (
            message | {"content": list(map(self._as_sent, message["content"]))} for message in self.messages
        )
        if last["role"] == "user":
            last["content"][-1] = last["content"][-1] | _CACHED
        return {"system": [words(self.system) | _CACHED], "tools": self.tools, "messages": [*earlier, last]}

    def _drop_old_pages(self) -> None:
        """Drops the pages before the latest whole page. No other part of the conversation is ever rewritten."""
        old = self._results_with_old_pages()
        kept = {block["tool_use_id"]: self._without_page(block) for block in old}
        if sum(len(_text_of(block)) - len(kept[block["tool_use_id"]]) for block in old) > MOST_OLD_CHARACTERS:
            self._gists |= kept
            self._dropped |= kept.keys()
            self.on_pruned()

    def _results_with_old_pages(self) -> list[Block]:
        results = [block for message in self.messages for block in message["content"] if block["type"] == "tool_result"]
        wholes = [at for at, block in enumerate(results) if _is_a_whole_page(self._gists.get(block["tool_use_id"], ""))]
        still_sent = self._gists.keys() - self._dropped
        return [block for block in results[: max(wholes, default=0)] if block["tool_use_id"] in still_sent]

    def _without_page(self, block: Block) -> str:
        lines = (line.strip() for line in _text_of(block).split("\n"))
        return "\n".join([self._gists[block["tool_use_id"]], *filter(self.is_needed, lines)])

    def _as_sent(self, block: Block) -> Block:
        call = block.get("tool_use_id")
        return block | {"content": [words(self._gists[call])]} if call in self._dropped else block


def words(text: str) -> Block:
    return {"type": "text", "text": text}


def _text_of(result: Block) -> str:
    return str(result["content"][0]["text"])


def _is_a_whole_page(gist: str) -> bool:
    return any(line.startswith("Page ") for line in gist.split("\n"))
