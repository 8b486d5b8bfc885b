"""Rows that are made of the site's data store what the page would have stored. Any doubt sends a row to the browser."""

import pytest

from tests.support.datasite import Tickets
from wellworn.replayer import pace
from wellworn.replayer.bare import traits


@pytest.fixture
def tickets(pages, replay):
    pace.pace_of.cache_clear()
    return Tickets(pages, replay)


def test_a_row_is_its_look_ups_its_write_and_its_proof(tickets, pages, engine):
    tickets.earn()
    tickets.stored[20] |= {"note": "A colleague has just written this, and it is longer than the list shows."}
    before = dict(tickets.stored[20])
    pages.requests.clear()
    result = tickets.assign(20, team="Roofs")
    assert (result.status, result.way, result.proof) == ("succeeded", "direct", "backend")
    assert tickets.stored[20] == before | {"owner": "Owner 020", "team": 73, "urgency": "p3"}
    assert {path for _, path, _ in pages.requests} - {"/", "/app.js"} == {
        "/api/teams",
        "/api/tickets",
        "/api/tickets/20",
    }

    tickets.stored[22]["title"] = "Ticket 021"
    tickets.stored[23]["locked"] = True
    tickets.stored[24]["due"] = "soon"
    for number, values, why in [
        (21, {}, "2 records with title Ticket 021"),
        (23, {}, "in the field locked"),
        (24, {}, "unlike what the browser has seen"),
        (25, {"owner": "An owner with too long a name"}, "`maxlength`"),
        (26, {"owner": " Owner 26"}, "what the page would send as the field owner"),
        (27, {"owner": "Owner 0&7"}, "field owner is unlike"),
        (28, {"urgency": "High"}, "what the page would send as the field urgency"),
        (29, {"team": "Cellars"}, "0 records with name Cellars"),
    ]:
        assert why in tickets.why_not_direct(number, **values)
    assert len(tickets.writes) == 1

    tickets.is_dropping = True
    result = tickets.assign(30)
    assert (result.status, result.way, len(tickets.writes)) == ("uncertain", "direct", 2)
    saved = [path for path in engine.home.rglob("*") if path.is_file()]
    assert any("tokens" in path.name for path in saved)
    assert not [path for path in saved if tickets.token.encode() in path.read_bytes()]


def test_the_browser_teaches_a_new_label_renews_the_token_and_meets_a_new_script(tickets, monkeypatch):
    tickets.earn()
    assert [tickets.assign(number, urgency="High").way for number in (10, 11)] == ["browser", "direct"]
    assert tickets.stored[11]["urgency"] == "p1"
    tickets.token = "tok-0b9e44c1d2aa"
    assert [(one.status, one.way) for one in map(tickets.assign, (12, 13))] == [
        ("succeeded", "browser"),
        ("succeeded", "direct"),
    ]
    monkeypatch.setattr(traits, "PROGRAM_FRESH_S", 0)
    tickets.saving = "body.note = body.note.toUpperCase();"
    result = tickets.assign(14)
    assert (result.way, tickets.stored[14]["note"]) == ("browser", "NOTE 14")
    assert "computes the field note" in result.why_browser


def test_a_field_with_no_known_source_keeps_the_workflow_in_the_browser(tickets, engine):
    tickets.saving = "body.day = new Date().toISOString().slice(0, 10);"
    assert "The page computes the field day" in tickets.assign().why_browser
    assert "The page computes the field day" in " ".join(line.text for line in tickets.described(engine.home))


def test_calls_that_the_site_remembers_or_objects_to_are_made_too(tickets, pages):
    tickets.opened = "await api('/api/focus?id=' + id);"
    tickets.saving = "if (!(await api('/api/known?name=' + encodeURIComponent(body.owner))).known) return;"
    tickets.serve("/api/focus", lambda fields: {"ok": True})
    tickets.serve("/api/known", lambda fields: {"known": fields["name"] != "Owner 021"})
    tickets.earn()
    pages.requests.clear()
    assert tickets.assign(20).way == "direct"
    assert ("GET", "/api/focus", {"id": "20"}) in pages.requests
    assert "in the field data.known" in tickets.why_not_direct(21)
    assert len(tickets.writes) == 1
