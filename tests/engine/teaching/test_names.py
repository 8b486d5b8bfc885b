"""The name of a taught workflow."""

import pytest

from wellworn.compiler.naming import name_for
from wellworn.core.workflow.workflow_file import load
from wellworn.engine.teaching.exploring.free_name import free_name
from wellworn.library.versions.lifecycle import open_library


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("Sign in as admin. Set the price of ${product}", "set-price"),
        ("Log in as ana.lee@example.com, then send a mail", "send-mail"),
        ("Log in as ${user} and delete the contact ${name}", "delete-contact"),
        ("Sign in as admin.", "sign-as-admin"),
        ("Log the hours ${hours}", "log-hours"),
    ],
)
def test_a_sign_in_at_the_start_is_no_part_of_the_name(sentence, name):
    assert name_for(sentence) == name


def test_only_the_same_task_on_the_same_site_shares_a_name(home, example):
    file = load(example("send-mail"))
    library = open_library()
    library.add(file, "agent", "taught", ())
    others = [{}, {"task": "Send a mail to everyone"}, {"site": "https://other.example"}]
    names = [free_name(library, file.workflow.model_copy(update=other)) for other in others]
    assert names == ["send-mail", "send-mail-2", "send-mail-2"]
