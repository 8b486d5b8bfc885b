"""A failure quotes the site's own complaint."""

import pytest

from wellworn.core.workflow import workflow_file
from wellworn.replayer.writes.site_words import complaint_in

MENU = "<head><title>Shop</title></head><nav>" + "<a href=/>Orders and more</a> " * 30 + "</nav>"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (MENU + "<div class=errors><p class=error>Name &amp; team are taken</div><p>Edit", "Name & team are taken"),
        (MENU + "<p class=error style='display: none'>Old</p><p role=alert>Zu kurz: Straße", "Zu kurz: Straße"),
        (MENU + "<main><h1>Forbidden</h1><p>Ask <a href=/>an admin</a></main><p>© Shop", "Forbidden Ask an admin"),
        ('{"status": 422, "error": {"code": "E17", "message": "Gr\\u00f6\\u00dfe fehlt"}, "ok": "no"}', "Größe fehlt"),
        ('{"email": ["is taken"], "age": ["is too low"]}', "email: is taken age: is too low"),
        ('{"errors": {"login": ["is reserved"]}}', "login: is reserved"),
        ("Quota exceeded", "Quota exceeded"),
        ('<?xml version="1.0" encoding="utf-8"?><fault>No such team</fault>', "No such team"),
        ("word " * 38 + "quiet-heron-77", "word " * 38 + "…"),
        ("", ""),
        ("[" * 5000, "[" * 200),
    ],
    ids=range(11),
)
def test_the_complaint_in_a_reply(reply, words):
    assert complaint_in(reply) == words


WORKFLOW = """
wellworn: 3
name: look
task: Look
site: %s
secrets: [key]
steps:
  - open: /
  - {fill: textbox, with: '${key}'}
  - click: button "Go"
"""


def test_a_step_that_stops_quotes_the_page_without_its_secret(pages, replay):
    pages["/"] = """<input oninput="$('p').textContent = 'The key ' + this.value + ' has expired.'">
        <p class="error"></p><button disabled>Go</button>"""
    result = replay(workflow_file.loads(WORKFLOW % pages.url), secrets={"key": "quiet-heron-77"}, patience=0.5)
    assert result.reason == 'button "Go" is disabled. The page says: "The key ⟦key⟧ has expired."'
