"""A row of several writes goes direct. If it stops between two, the browser does the rest, and nothing is sent twice."""

import pytest

from tests.replayer.direct.test_direct import keep_standing
from wellworn.core.workflow import workflow_file
from wellworn.engine.running.direct.ways import Obstacles
from wellworn.replayer import pace

TICKET = """
wellworn: 2
name: ticket
task: Open ${title}, and comment ${text}
site: SITE
parameters: {title: {type: string}, text: {type: string}}
steps:
  - open: /new
  - {fill: textbox "Title", with: '${title}'}
  - click: button "Open"
    irreversible: open
    sends: {request: POST /open, fields: {title: '${title}'}}
    proof: [{load: /all, one_more: 'listitem with "${title}"'}]
  - {fill: textbox "Text", with: '${text}'}
  - click: button "Comment"
    irreversible: comment
    before: {shows: 'heading "${title}"'}
    sends: {request: POST /comment, fields: {text: '${text}'}, free: [ticket, urgent]}
final:
  - {load: here, more: 'text "${text}"'}
"""
PAGE = """<h1>{title}</h1>{comments}<form method="post" action="/comment" onsubmit="{script}">
<input type="hidden" name="ticket" value="{number}"><label>Text <input name="text"></label><button>Comment</button></form>"""


class Tickets:
    def __init__(self, pages, replay):
        self.pages, self._replay, self.script = pages, replay, ""
        self.file = workflow_file.loads(TICKET.replace("SITE", pages.url))
        pages["/new"] = (
            '<form method="post" action="/open"><label>Title <input name="title"></label><button>Open</button>'
        )
        pages["/all"] = lambda _: "<ul>" + "".join(f"<li>{one['title']}" for one in pages.records if "title" in one)
        pages["/open"], pages["/ticket"], pages["/comment"] = self._open, self._page, self._comment

    def _open(self, fields):
        self.pages.store(fields)
        return 303, {"Location": f"/ticket?n={len(self.pages.records) - 1}"}, ""

    def _page(self, fields):
        records, number = self.pages.records, fields["n"]
        comments = "".join(f"<p>{one['text']}</p>" for one in records if one.get("ticket") == number)
        return PAGE.format(title=records[int(number)]["title"], comments=comments, script=self.script, number=number)

    def _comment(self, fields):
        self.pages.store(fields)
        return 303, {"Location": f"/ticket?n={fields['ticket']}"}, ""

    def do(self, title, **settings):
        """The row's status and way, and the writes that reached the site."""
        self.pages.requests.clear()
        result = self._replay(self.file, {"title": title, "text": "Seen"}, direct=True, **settings)
        return result.status, result.way, [fields for method, _, fields in self.pages.requests if method == "POST"]


@pytest.fixture
def tickets(pages, replay):
    pace.pace_of.cache_clear()
    return Tickets(pages, replay)


def test_a_new_script_leaves_the_second_write_to_the_browser_and_no_write_is_sent_again(tickets, pages, home):
    def writes(title, ticket, **more):
        return [{"title": title}, {"ticket": ticket, "text": "Seen", **more}]

    assert [tickets.do(f"Leak {n}")[1] for n in range(3)] == ["browser"] * 3
    assert tickets.do("Leak 3") == ("succeeded", "direct", writes("Leak 3", "6"))
    restore = keep_standing(home)

    tickets.script = "action += '?urgent=1'"
    assert tickets.do("Leak 4") == ("succeeded", "browser", writes("Leak 4", "8", urgent="1"))

    restore()
    tickets.script, pages["/comment"] = "", (429, {"Retry-After": "0"}, "Too fast")
    assert tickets.do("Leak 5") == ("partial", "direct", writes("Leak 5", "10"))

    pages["/comment"] = lambda fields: (303, {"Location": f"/ticket?n={fields['ticket']}"}, "")
    assert tickets.do("Leak 6", brief=True) == ("uncertain", "direct", writes("Leak 6", "11"))


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("""[{load: /all, one_more: 'listitem with "${title}"'}]""", "final", 'until `click button "Open"` is proved'),
        ("""{shows: 'heading "${title}"'}""", "{shows: heading}", "names the record"),
    ],
)
def test_it_stays_in_the_browser_if_a_row_could_not_go_on_there(old, new, why):
    text = TICKET.replace("SITE", "http://shop.example")
    assert Obstacles.of(workflow_file.loads(text).workflow).first is None
    assert why in Obstacles.of(workflow_file.loads(text.replace(old, new)).workflow).first
