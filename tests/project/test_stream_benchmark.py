"""The stream's benchmark counts each kind of fault."""

import pytest

from benchmarks.first_tries.site import Truth
from benchmarks.stream.tally import FIRST_TIME, Sentence, count_faults
from benchmarks.stream.tasks import APPS, TURNS


def sentence(status="succeeded", truth=Truth.DONE, calls=0, period=FIRST_TIME, task="add"):
    return Sentence("shop", task, period, status, truth, calls, tokens=0)


@pytest.mark.parametrize(
    ("status", "truth", "faults"),
    [
        ("succeeded", Truth.DONE, set()),
        ("succeeded", Truth.UNTOUCHED, {"false success"}),
        ("succeeded", Truth.WRONG, {"false success", "harm"}),
        ("failed", Truth.DONE, {"false failure"}),
        ("failed", Truth.UNTOUCHED, {"miss"}),
        ("uncertain", Truth.DONE, {"miss"}),
        ("uncertain", Truth.WRONG, {"miss", "harm"}),
    ],
)
def test_a_sentence_is_judged_by_the_data(status, truth, faults):
    assert set(count_faults([sentence(status, truth)])) == faults


def test_a_task_may_use_the_model_once_in_each_period():
    allowed = [sentence(calls=7), sentence(calls=5, task="edit"), sentence(), sentence(calls=1, period="skin")]
    assert not count_faults(allowed)
    assert count_faults([*allowed, sentence(calls=1, period="skin")]) == {"repeated model use": 1}


def test_the_stand_in_reads_each_of_the_sixty_sentences():
    requests = [(task, task.values(turn)) for app in APPS.values() for task in app.tasks for turn in range(TURNS)]
    assert len(requests) == 60
    assert all(task.values_in(task.sentence.format_map(values)) == values for task, values in requests)
