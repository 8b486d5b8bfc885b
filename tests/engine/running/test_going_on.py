"""A partial run goes on where it stopped, on the same record, and repeats no write."""

from textwrap import indent

import pytest

from tests.support.usersite import UserSite
from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.schedule import Schedule
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.replayer.session import Settings

pytestmark = pytest.mark.usefixtures("no_timers")

PASSWORD = "tulip-Harbour-7"


@pytest.fixture
def users(pages):
    return UserSite(pages)


@pytest.fixture
def add(users, replay):
    def add(name, team, *, password=PASSWORD, text=None):
        file = workflow_file.loads(text or users.workflow)
        values, secrets = {"name": name, "team": team}, {"first_password": password}
        return replay(file, values, secrets=secrets, key=name.casefold(), patience=0.5)

    return add


@pytest.fixture
def batch(users, engine, wait_for):
    async def batch(rows):
        file, items = workflow_file.loads(users.workflow), []
        for name, team in map(str.split, rows):
            values, secrets = {"name": name, "team": team}, {"first_password": PASSWORD}
            items.append(Item(name, prepare(file, values, secrets=secrets, settings=Settings(patience=0.5))))
        plan(items, "users", engine.runs, is_named_by_user=False)
        await Schedule(engine.run).work_off(items)
        return [item.result.status for item in items]

    return lambda *rows: wait_for(batch(rows))


def teams(users):
    return [(name, team) for name, _, team in users.users]


def test_a_key_goes_on_with_a_corrected_value_and_what_it_had_read(users, add):
    first = add("ann", "Suport")
    assert (first.status, add("bo", "Sales").status) == ("partial", "succeeded")
    with pytest.raises(BadInput, match='used name as "ann" for a write that is made'):
        add("Ann", "Support")
    with pytest.raises(BadInput, match="used first_password for a write"):
        add("ann", "Support", password="fern-Meadow-3")
    for _ in range(2):
        done = add("ann", "Support")
        assert (done.status, done.run, done.outputs) == ("succeeded", first.run, {"badge": "100"})
        assert [write.state for write in done.writes] == ["proved", "proved"]
    assert (teams(users), len(users.pages.records)) == ([("ann", "Support"), ("bo", "Sales")], 4)


def test_a_key_goes_on_after_a_refusal_and_after_an_edit_of_the_workflow(users, add):
    assert add("ann", "Sales", text=users.workflow.replace('"Save"', '"Store"')).status == "partial"
    users.full_teams.append("Sales")
    assert [write.state for write in add("ann", "Sales").writes] == ["proved", "refused"]
    users.full_teams.clear()
    assert [write.state for write in add("ann", "Sales").writes] == ["proved", "proved"]
    assert teams(users) == [("ann", "Sales")]


def test_a_run_stops_where_the_address_now_shows_another_record(users, add):
    users.keeps_the_user_in_the_session = True
    assert (add("ann", "Suport").status, add("bo", "Sales").status) == ("partial", "succeeded")
    again = add("ann", "Support")
    assert (again.status, "no longer shows 'User ann'" in again.reason) == ("partial", True)
    assert teams(users) == [("ann", None), ("bo", "Sales")]


def test_a_batch_finishes_a_corrected_row_and_refuses_a_known_typo_before_its_write(users, batch):
    first = batch("ann Suport", "bo Sales", "cy Support", "di Sails")
    assert (first, len(users.users)) == (["partial", "succeeded", "succeeded", "failed"], 3)
    assert batch("ann Support", "bo Sales", "cy Support", "di Sales") == ["succeeded"] * 4
    assert teams(users) == [("ann", "Support"), ("bo", "Sales"), ("cy", "Support"), ("di", "Sales")]


def test_a_list_on_the_first_writes_page_is_checked_before_that_write(users, add):
    form = users.pages.routes["/new"]({})
    users.pages["/new"] = form + '<select aria-label="Team"><option>Sales<option>Support</select>'
    result = add("ann", "Suport")
    assert (result.status, "Did you mean Support?" in result.reason, users.users) == ("failed", True, [])


def test_a_run_goes_on_inside_a_branch(users, add):
    head, rest = users.workflow.split('  - fill: textbox "Name"\n')
    steps = '  - fill: textbox "Name"\n' + rest.replace("final:\n", "    proof:\n    ")
    text = f"{head}  - if: ${{name}}\n    then:\n{indent(steps, '    ')}"
    assert add("ann", "Suport", text=text).status == "partial"
    done = add("ann", "Support", text=text)
    assert (done.status, done.branches[0].took, teams(users)) == ("succeeded", "then", [("ann", "Support")])
