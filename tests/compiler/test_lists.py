"""A marked card or line reads all its like, and later steps are done once for each."""

import pytest

from tests.support.barview import pick
from tests.support.shopsite import outbox, send
from wellworn.core.result import Result, Write
from wellworn.core.workflow.workflow_file import loads
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.review.sentences import next_move

MARKUPS = {
    "cards": (
        '<div class="board">{}</div>',
        '<div class="card"><h3><a href="/t/{0}">{1}</a></h3><span class="owner">{2}</span>{3}</div>',
    ),
    "lines": ('<ul aria-label="Tickets">{}</ul>', '<li><a href="/t/{0}">{1}</a> <i class="owner">{2}</i>{3}</li>'),
}
OWNERS = ("Imke", "Bo")


@pytest.fixture
def tickets(pages):
    class Tickets(list):
        markup = MARKUPS["cards"]

    def page(fields):
        start, (holder, card) = int(fields.get("from", 0)), tickets.markup
        label = '<b class="label">urgent</b>'
        cards = [card.format(n, title, OWNERS[n % 2], label * (n == 0)) for n, title in enumerate(tickets)]
        pager = f'<a rel="next" href="/tickets?from={start + 2}">More</a>' * (len(tickets) > start + 2)
        menu = '<nav><ul><li><a href="/">Outbox</a><li><a href="/tickets">Tickets</a></ul></nav>'
        return f"{menu}<h1>Open</h1>{holder.format(''.join(cards[start : start + 2]))}{pager}"

    tickets = Tickets(["Door sticks", "Lamp flickers"])
    pages["/tickets"] = page
    return tickets


@pytest.mark.parametrize("markup", MARKUPS)
def test_all_its_like_are_read_through_the_pages(pages, tickets, with_bar, replay, markup):
    tickets.markup = MARKUPS[markup]

    async def perform(page, _):
        await pick(page, "list", page.get_by_text("Door sticks"), "read all like")

    file, _ = compile_to_file(with_bar(f"{pages.url}/tickets", perform))
    print(file.text)
    tickets += ["Tap drips"]
    assert replay(file).outputs["items"] == [
        {"title": title, "owner": OWNERS[n % 2], "label": "urgent" * (n == 0), "link": f"{pages.url}/t/{n}"}
        for n, title in enumerate(tickets)
    ]
    holder = tickets.markup[0]
    tickets.markup = holder, "<p class='entry'><b>{1}</b> {2}</p>"
    assert replay(file).status == "failed"
    tickets.clear()
    assert replay(file).outputs == {"items": []}


def test_a_text_of_the_list_flows_only_into_the_steps_for_an_item(pages, tickets, with_bar, replay):
    pages["/Imke"] = pages.routes["/tickets"]
    outbox(pages)

    async def perform(page, _):
        await pick(page, "list", page.get_by_text("Door sticks"), "read all like")
        await page.get_by_role("link", name="Outbox").click()
        await send(page, "Door sticks", "Imke")

    file, _ = compile_to_file(with_bar(f"{pages.url}/Imke", perform))
    assert file.workflow.steps[0].open == "/Imke"
    assert replay(file).status == "succeeded", file.text
    assert pages.records[-1] == {"subject": "Lamp flickers", "text": "Bo"}


def test_a_mail_is_sent_once_for_each_item_also_over_several_runs(pages, tickets, with_bar, replay):
    outbox(pages)

    async def perform(page, _):
        await pick(page, "list", page.get_by_text("Door sticks"), "read all like")
        await page.get_by_role("link", name="Outbox").click()
        await send(page, "Still open: Lamp flickers", "For Bo")

    file, warnings = compile_to_file(with_bar(f"{pages.url}/tickets", perform))
    print(file.text, *warnings)
    assert file.workflow.parameters == {}
    assert replay(file).status == "succeeded"
    tickets += ["Tap drips"]
    result = replay(file)
    assert (result.status, result.items_done_before) == ("succeeded", 2)
    assert "Nothing was sent" in replay(file).reason
    assert pages.records[1:] == [
        {"subject": f"Still open: {title}", "text": f"For {OWNERS[n % 2]}"} for n, title in enumerate(tickets)
    ]

    tickets += ["Fan rattles"]
    pages.forgets = True
    assert replay(file, brief=True).status == "uncertain"
    sent = len(pages.requests)
    assert "wellworn settle" in replay(file).reason
    assert all(method == "GET" for method, _, _ in pages.requests[sent:])


LOOP = """\
wellworn: 2
name: remind
task: Remind
site: https://shop.example.com
parameters: {names: {type: list}}
steps:
  - open: /
  - each: names
    as: name
    once_per: ${name}
    steps: [{click: 'button "${name}"', irreversible: reminds, sends: POST /remind, proof: response}]
"""
FURTHER_WRITE = """  - {click: button "Log", irreversible: logs, sends: POST /log, proof: response}\n"""


@pytest.mark.parametrize(
    ("text", "handed_over", "advice"),
    [
        (LOOP, None, "A new run skips the items that are done"),
        (LOOP, "Found no button.", "finish it by hand"),
        (LOOP + FURTHER_WRITE, None, "finish it by hand"),
        (LOOP.replace("    once_per: ${name}\n", ""), None, "finish it by hand"),
    ],
    ids=["once_per", "the agent took over", "a write outside the loop", "a plain loop"],
)
def test_a_partial_run_may_be_repeated_only_if_done_writes_are_skipped(text, handed_over, advice):
    result = Result(status="partial", writes=[Write(number=1, what="reminds", state="proved")], handed_over=handed_over)
    assert advice in next_move(result, loads(text).workflow)
