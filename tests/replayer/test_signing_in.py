"""Saved sessions, their expiry, one-time codes, and signing in by hand."""

import asyncio
import gzip

import keyring
import pyotp
import pytest
from keyring.backend import KeyringBackend

from tests.support.ports import free_port
from tests.support.ticket_login import LOGIN, TicketLogin
from wellworn.core.errors import BadInput
from wellworn.core.launch import installed_browser
from wellworn.core.workflow.workflow_file import loads
from wellworn.engine.preparing.secrets import read_secrets
from wellworn.fixtures.demonstrations import DEMONSTRATIONS, type_into

MAIL = {"recipient": "bo@example.com", "subject": "Hi", "message": "Hello"}


def test_a_session_is_saved_and_renewed_when_it_expires(site, example, replay, guarded_browser, wait_for):
    path = example("send-mail")
    for _ in range(2):
        assert replay(path, MAIL).status == "succeeded"
        wait_for(guarded_browser.cool())
    assert site.login_attempts == 1
    site.expire_sessions()
    assert replay(path, MAIL).status == "succeeded"
    assert (site.login_attempts, len(site.sent())) == (2, 3)


def test_a_session_that_expires_in_mid_task_is_renewed_before_the_write(site, example, replay):
    path = example("change-phone", ('  - click: link "Edit"', '  - call: expire\n  - click: link "Edit"'))
    expiries = [site.expire_sessions]
    functions = {"expire": lambda values: expiries and expiries.pop()()}
    assert replay(path, {"name": "Ann Lee", "phone": "555-0999"}, functions=functions).status == "succeeded"
    assert site.login_attempts == 2
    assert [contact["name"] for contact in site.contacts() if contact["phone"] == "555-0999"] == ["Ann Lee"]


def test_a_session_is_never_used_for_another_account(site, example, replay):
    assert replay(example("send-mail"), MAIL).status == "succeeded"
    other = example("send-mail", ("with: demo", f"with: {site.second_user}"))
    assert replay(other, MAIL, secrets={"password": site.second_password}).status == "succeeded"
    assert [mail["owner"] for mail in site.sent()] == [site.user, site.second_user]


def test_a_rejected_password_is_not_tried_again(site, example, replay):
    for _ in range(2):
        result = replay(example("send-mail"), MAIL, secrets={"password": "stale-password"}, retries=2)
        assert (result.status, result.cause, result.retryable) == ("failed", "login", False)
    assert (site.login_attempts, site.sent()) == (1, [])
    assert replay(example("send-mail"), MAIL).status == "succeeded"


def test_a_one_time_code_is_made_from_its_seed(site, teach, replay, tmp_path, short_periods):
    site.switch(totp=True)
    shown, code = DEMONSTRATIONS["send-mail"], pyotp.TOTP(site.totp_seed)

    async def perform(page):
        for label, text, button in (("Username", site.user, None), ("Password", site.password, "Log in")):
            await type_into(page.get_by_label(label), text)
            if button:
                await page.get_by_role("button", name=button).click()
        await type_into(page.get_by_label("Code"), code.now())
        await page.get_by_role("button", name="Verify").click()
        await shown.script(page, shown.values)

    file = teach(site.url, perform, shown.values)
    assert file.workflow.secrets == ["password", "totp"]
    assert site.password.encode() not in gzip.decompress((tmp_path / "1.trace").read_bytes())
    with pytest.raises(BadInput, match="base32"):
        replay(file, MAIL, secrets={"totp": "not a seed!"})
    assert replay(file, MAIL, secrets={"totp": pyotp.random_base32()}).cause == "login"
    assert replay(file, MAIL, secrets={"totp": site.totp_seed}).status == "succeeded"
    assert [mail["subject"] for mail in site.sent()] == ["Lunch", "Hi"]


def test_login_saves_the_session_that_a_person_opens(site, example, replay, cli, wait_for, driver):
    path = example("send-mail", ("secrets: [password]\n", ""))
    head, _, rest = path.read_text().partition("  steps:\n")
    path.write_text(head + rest[rest.index("\nsteps:") :])
    assert "wellworn login" in replay(path, MAIL).reason
    port = free_port()

    async def sign_in_by_hand():
        arguments = [f"--remote-debugging-port={port}"]
        window = await driver.chromium.launch_persistent_context(
            "", executable_path=installed_browser(), args=arguments
        )
        async with window:
            async with window.expect_page(timeout=60_000) as opened:
                command = cli.start("login", path, "--cdp", f"http://127.0.0.1:{port}")
            page = await opened.value
            await type_into(page.get_by_label("Username"), site.user)
            await type_into(page.get_by_label("Password"), site.password)
            await page.keyboard.press("Enter")
            return await asyncio.to_thread(command.wait, 60)

    assert wait_for(sign_in_by_hand()) == 0
    assert replay(path, MAIL).status == "succeeded"
    assert (site.login_attempts, len(site.sent())) == (1, 1)


def test_a_secret_comes_from_the_environment_or_else_the_keyring(monkeypatch):
    class OneSecret(KeyringBackend):
        priority = 1
        set_password = None

        def get_password(self, service, username):
            return "from-keyring" if (service, username) == ("wellworn:https://a.example", "pin") else None

    monkeypatch.setattr(keyring.core, "_keyring_backend", OneSecret())
    assert read_secrets(["pin"], "https://a.example") == {"pin": "from-keyring"}
    with pytest.raises(BadInput, match="WELLWORN_SECRET_PIN"):
        read_secrets(["pin"], "https://b.example")
    monkeypatch.setenv("WELLWORN_SECRET_PIN", "from-env")
    assert read_secrets(["pin"], "https://a.example") == {"pin": "from-env"}


def test_a_site_that_shows_its_pages_to_guests_is_signed_in_to(pages, replay):
    login = TicketLogin(pages)
    form = '<form method="post" action="/records"><button name="by" value="ann">Sign</button></form>'
    pages["/"] = lambda _: form * login.is_in() + '<ul id="stored"></ul>'
    text = f"""{{wellworn: 2, name: sign, task: Sign, site: '{pages.url}', {LOGIN}
    steps: [{{open: /}}, {{click: button "Sign", irreversible: sign, sends: {{request: POST /records, fields: {{by: ann}}}}}}],
    final: [{{load: /, one_more: listitem}}]}}"""

    def run():
        result = replay(loads(text), secrets={"password": "open-sesame"})
        return result.status, [step.step for step in result.steps if step.outcome == "stopped"]

    assert (run(), run(), len(login.tickets)) == (("succeeded", []), ("succeeded", []), 1)
    login.tickets.append("of another browser")
    assert (run(), len(pages.records)) == (("succeeded", ['click button "Sign"']), 3)


def test_a_filter_that_the_session_keeps_does_not_stop_the_next_run(pages, replay):
    login, filtered = TicketLogin(pages), set()

    def report(query):
        if not login.is_in():
            return 303, {"Location": "/in"}, ""
        if query:
            filtered.add(login.tickets[-1])
        is_filtered = login.tickets[-1] in filtered
        return f"""<form><select name="f" aria-label="Add filter"><option>None<option {"disabled" * is_filtered}>Open</select>
        <button>Apply</button></form><p id="count">{2 if is_filtered else 5}"""

    pages["/"] = report
    text = f"""{{wellworn: 3, name: count, task: Count, site: '{pages.url}', outputs: [count], {LOGIN}
    steps: [{{open: /}}, {{select: combobox "Add filter", with: WHAT}}, {{click: button "Apply"}}, {{read: css "#count", as: count}}]}}"""

    def run(what):
        return replay(loads(text.replace("WHAT", what)), secrets={"password": "open-sesame"})

    assert [run("Open").outputs for _ in range(2)] == [{"count": "2"}] * 2
    assert (run("Missing").cause, len(login.tickets)) == ("no_match", 3)
