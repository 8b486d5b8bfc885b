"""A form that creates an account, recorded by someone who was signed in already."""

import pytest

from wellworn.fixtures.demonstrations import type_into

FORM = """<form method="post" action="%s"><label>Name <input name="name"></label>
<label>Kennwort <input name="word" type="password"></label><button>Weiter</button></form>"""
TEAM = '<form method="post" action="/team"><label>Team <input name="team"></label><button>Setzen</button></form>'


def accounts(pages, *, menu="", has_a_list=False):
    def listing(_):
        names = ["Ann", "Bo", *(one["name"] for one in pages.records if "name" in one)] * has_a_list
        rows = "".join(f"<tr><td>{name}<td>aktiv" for name in names)
        return f'<a href="/neu">Neu</a><table><thead><tr><th>Name<th>Stand<tbody>{rows}</table>{TEAM}'

    def store(fields):
        pages.store(fields)
        return 303, {"Location": "/", "Set-Cookie": "flash=ok"}, ""

    pages["/"], pages["/neu"], pages["/konto"], pages["/team"] = listing, menu + FORM % "/konto", store, store


async def add_account(page):
    async with page.expect_navigation():
        await page.get_by_text("Neu").click()
    for form in ({"Name": "Marta", "Kennwort": "tide-Otter-81"}, {"Team": "Nord"}):
        for label, text in form.items():
            await type_into(page.get_by_label(label), text)
        async with page.expect_navigation():
            await page.get_by_role("button").click()


def writes_of(workflow):
    return workflow.login, [step.click for step in workflow.writes]


@pytest.mark.parametrize("sign", [{"menu": '<a href="/logout">Abmelden</a>'}, {"has_a_list": True}], ids=str)
def test_the_recording_shows_that_it_is_no_login(pages, compile_stored, sign):
    accounts(pages, **sign)
    workflow = compile_stored(pages.url, add_account, None).workflow
    assert writes_of(workflow) == (None, ['button "Weiter"', 'button "Setzen"'])


def test_a_guest_who_is_sent_to_another_form_shows_that_it_is_no_login(pages, stored_trace, try_out):
    accounts(pages)
    trace = stored_trace(pages.url, add_account)
    pages["/"] = pages["/neu"] = 303, {"Location": "/eintritt"}, ""
    pages["/eintritt"], since = FORM % "/eintritt", len(pages.requests)
    workflow = try_out(trace, {"password": "tide-Otter-81"}).file.workflow
    assert writes_of(workflow) == (None, ['button "Weiter"', 'button "Setzen"'])
    assert {method for method, _, _ in pages.requests[since:]} == {"GET"}
