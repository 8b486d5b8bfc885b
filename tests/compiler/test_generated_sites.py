"""On sites that nobody wrote by hand, a task is done on the right record, and a lost write is no success."""

import pytest

from tests.support.generated_sites import Register, adding, removing

SEEDS = range(6)


@pytest.mark.parametrize("seed", SEEDS)
def test_adding(pages, compile_stored, replay, seed):
    register = Register(pages, seed)
    shown = {"name": "Rasp", "shelf": "Middle", "count": "41"}
    file = compile_stored(pages.url, adding(register.words, list(shown.values())), shown)
    other = {"name": "Saw <b>", "shelf": "Top", "count": "7"}
    assert replay(file, other).status == "succeeded"
    pages.forgets = True
    assert replay(file, other, brief=True).status == "uncertain"
    assert list(register.things.values())[4:] == [list(shown.values()), list(other.values())]


@pytest.mark.parametrize("seed", SEEDS)
def test_removing(pages, compile_stored, replay, seed):
    register = Register(pages, seed)
    file = compile_stored(pages.url, removing("Brace"), {"name": "Brace"})
    assert replay(file, {"name": "Vise"}, patience=0.2).cause == "no_match"
    assert replay(file, {"name": "Clamp"}).status == "succeeded"
    assert sorted(thing[0] for thing in register.things.values()) == ["Awl", "Drill"]
