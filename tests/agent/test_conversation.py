"""A long session, through the real SDK against a stand-in that checks each thinking block's signature."""

import json
from itertools import pairwise

import anthropic
import pytest

from wellworn.agent.loop import work
from wellworn.agent.model import Model
from wellworn.agent.settings import AgentSettings, Limits
from wellworn.agent.tools import Outcome, Tool, arguments
from wellworn.agent.transcript import MOST_OLD_CHARACTERS
from wellworn.core.result import Spent

PAGES, PAGE_SIZE = 20, 7_000


async def turn(number):
    gist = f"The write {number} was sent.\nPage /{number}"
    text = f"{gist}\n" + f"<{number:02}>" * (PAGE_SIZE // 4)
    return Outcome(text, is_error=number == 1, ends=number == PAGES, gist=gist, image=b"jpeg" if number == 2 else None)


def test_a_long_session_stays_short_and_forgets_no_call(wait_for, model):
    async def run():
        tools = [Tool("turn", "Turns the page.", arguments({"number": {"type": "integer"}}), turn)]
        async with Model(AgentSettings(), Spent()) as asked:
            return await work(asked, "Turn pages.", "Task: reach the last page", tools, Limits())

    def character(talk):
        character.turns = talk.turns
        return [("turn", {"number": len(talk.turns)})]

    model.character = character
    assert (wait_for(run()), model.rejections) == (None, [])
    assert [(one.given["number"], one.result.split("\n")[0], one.has_failed) for one in character.turns] == [
        (number, f"The write {number} was sent.", number == 1) for number in range(PAGES)
    ]
    sent = [json.dumps(request["messages"]) for request in model.requests]
    assert all(f"<{number:02}>" in text for number, text in enumerate(sent[1:]))
    assert max(map(len, sent)) < MOST_OLD_CHARACTERS + 2 * PAGE_SIZE
    assert 1 <= sum(len(later) < len(earlier) for earlier, later in pairwise(sent)) <= PAGES / 4
    assert ("image/jpeg" in sent[3], "image/jpeg" in sent[-1], '"thinking"' in sent[2]) == (True, False, True)


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"first": "Task: another"}, "Invalid signature"),
        ({"system": "Be long."}, "Invalid signature"),
        ({"tools": [{"name": "new", "input_schema": {"type": "object"}}]}, "Invalid signature"),
        ({"blocks": 1}, "cannot be thinking"),
        ({"messages": 2}, "must end with a user message"),
    ],
)
def test_the_stand_in_refuses_a_conversation_that_was_edited(model, changed, words):
    def ask(reply, first="Task: one", system="Be short.", tools=(), blocks=2, messages=3):
        said = [("user", first), ("assistant", reply[:blocks]), ("user", "Go on")][:messages]
        turns = [{"role": role, "content": content} for role, content in said]
        return client.messages.create(model="any", max_tokens=9, system=system, tools=list(tools), messages=turns)

    model.character = lambda talk: "Hello."
    with anthropic.Anthropic() as client:
        reply = ask([], messages=1).content
        assert ask(reply).stop_reason == "end_turn"
        with pytest.raises(anthropic.BadRequestError, match=words):
            ask(reply, **changed)
    model.rejections.clear()
