"""The agent's loop, through the real SDK against the stand-in. Its tools here need no browser."""

import anthropic
import pytest

from tests.support.agents import scripted
from wellworn.agent import model as model_module
from wellworn.agent.loop import work
from wellworn.agent.model import Model
from wellworn.agent.settings import AgentSettings, Limits
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.core.result import Spent
from wellworn.fixtures.stand_in.server import STREAM_MISHAPS

NOTE, END = ("note", {"words": "the whole of it"}), ("give_up", {"reason": "Done."})


@pytest.fixture
def loop(wait_for, model, monkeypatch):
    """Returns why the loop was stopped. What its one tool was really given is in `loop.notes`."""
    monkeypatch.setattr(model_module, "FIRST_BACKOFF_S", 0)

    async def note(words):
        if words == "wrong":
            raise Refusal("Not that.")
        loop.notes.append(words)
        return Outcome(f"Noted. [a{len(loop.notes)}]" if words == "numbered" else "Noted.")

    async def give_up(reason):
        return Outcome("Ended.", ends=True)

    async def run(limits):
        tools = [
            Tool("note", "Notes.", arguments({"words": text("")}), note),
            Tool("give_up", "Ends.", arguments({"reason": text("")}), give_up),
        ]
        async with Model(AgentSettings(), Spent()) as asked:
            return await work(asked, "Take notes.", "Task: one note", tools, limits)

    def loop(*mishaps, **limits):
        model.mishaps, loop.notes = list(mishaps), []
        return wait_for(run(Limits(**limits)))

    model.character = scripted(NOTE, END)
    return loop


@pytest.mark.parametrize(
    "mishap",
    [
        429,
        500,
        529,
        *STREAM_MISHAPS,
        "empty text",
        "only thinking",
        "end_turn",
        "pause_turn",
        "max_tokens",
        "schema_enforcement_failed",
    ],
)
def test_a_passing_mishap_neither_loses_nor_repeats_nor_halves_a_call(loop, mishap):
    assert (loop(mishap), loop.notes) == (None, ["the whole of it"])


@pytest.mark.parametrize("reason", ["max_tokens", "schema_enforcement_failed"])
def test_the_calls_of_a_broken_reply_are_not_made(loop, reason):
    assert "1 step" in loop(reason, steps=1) and loop.notes == []


@pytest.mark.parametrize(
    ("mishaps", "words"),
    [
        (["refusal"], "declined"),
        (["model_context_window_exceeded"], "context window"),
        (["end_turn"] * 3, "stopped calling tools"),
        ([429] * 5, "over its rate limit for 5 tries"),
        ([529] * 5, "overloaded"),
        (["overloaded stream"] * 5, "overloaded"),
        (["timed-out stream"] * 5, "overloaded or down for 5 tries"),
        (["short stream"] * 5, "broke off"),
        ([404], "Check --model"),
        ([400], "refused the request with 400: The stand-in was told to fail."),
    ],
)
def test_a_lasting_mishap_is_named(loop, mishaps, words):
    assert words in loop(*mishaps) and loop.notes == []


@pytest.mark.parametrize("key", ["another", "“stand-in-key”", "stand-in\nkey"])
def test_a_bad_key_is_named_and_not_shown(loop, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    stopped = loop()
    assert "ANTHROPIC_API_KEY" in stopped and key not in stopped


def test_an_address_that_is_not_the_api_is_named(loop, pages, monkeypatch):
    pages["/v1/messages"] = "<p>Welcome</p>"
    for address in (pages.url, pages.url + "x"):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
        assert "ANTHROPIC_BASE_URL" in loop()


def test_each_limit_stops_it(loop, model):
    model.character = lambda talk: [("note", {"words": str(len(talk.turns))})]
    assert "3 steps" in loop(steps=3) and loop.notes == ["0", "1", "2"]
    assert "1 tokens" in loop(tokens=1) and loop.notes == ["0"]
    model.latency = 5
    assert "0.05 seconds" in loop(seconds=0.05) and loop.notes == []


def test_the_same_result_stops_it_though_each_action_has_a_new_id(loop, model):
    model.character = lambda talk: [("note", {"words": "numbered"})]
    assert loop() == "The agent kept repeating note: Noted. [a4]"


def test_a_repeated_failure_stops_it_whatever_lies_between(loop, model):
    wrong = ("note", {"words": "wrong"})
    model.character = scripted(wrong, NOTE, wrong, NOTE, wrong, END)
    assert loop() == "The agent kept repeating note: Not that."


def test_a_bad_call_goes_back_as_a_result_and_ends_its_batch(loop, model):
    told = []

    def character(talk):
        told[:] = [turn.result for turn in talk.turns]
        return {0: [("note", {"words": 5}), NOTE], 2: [("nota", {})]}.get(len(told), [END])

    model.character = character
    assert (loop(), loop.notes) == (None, [])
    assert "5 is not of type 'string'" in told[0] and "earlier call failed" in told[1] and "note" in told[2]


def test_a_reply_is_the_same_streamed_and_not(wait_for, model):
    async def ask(is_short):
        async with Model(AgentSettings(), spent := Spent()) as asked:
            reply = await asked.reply(is_short=is_short, messages=[{"role": "user", "content": "Task: one note"}])
        return reply.content[-1].input, reply.stop_reason, spent

    model.character = scripted(NOTE)
    assert wait_for(ask(True)) == wait_for(ask(False)) == (NOTE[1], "tool_use", Spent(1, model.tokens // 2))
    assert [request.get("stream", False) for request in model.requests] == [False, True]


def test_the_stand_in_rejects_a_call_without_its_result(model):
    call = {"type": "tool_use", "id": "toolu_1", "name": "note", "input": {}}
    said = [("user", "Hello"), ("assistant", [call]), ("user", "Go on")]
    with anthropic.Anthropic() as client, pytest.raises(anthropic.BadRequestError, match="needs its tool_result"):
        client.messages.create(model="any", max_tokens=9, messages=[{"role": r, "content": c} for r, c in said])
    model.rejections.clear()
