"""What a login leaves on the disk, and how it spends one-time codes."""

import asyncio
import base64
import json
import re
from contextlib import asynccontextmanager, nullcontext

import pyotp
import pytest

from tests.support.agents import click, fill, scripted
from wellworn.agent.settings import AgentSettings
from wellworn.core import one_time_codes
from wellworn.core.result import Spent
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running import signing_in
from wellworn.engine.teaching.exploring.lesson import Lesson
from wellworn.engine.teaching.exploring.teaching import Teaching
from wellworn.engine.teaching.recording import header_for
from wellworn.library.used_codes import UsedCodes

PASSWORD, SEED = "plum-Otter-4471", "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
WORKFLOW = """\
wellworn: 1
name: look
task: Look
site: %s
secrets: [%s]
login:
  when: textbox "Password"
  steps:
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Sign in"
%s
steps:
  - {open: /, after: [{shows: heading "Inside"}]}
"""
CODE_STEPS = """    - {fill: textbox "Code", with: '${totp|totp}'}\n    - click: button "Verify\""""
FIELD = '<label>Password <input type="password" name="word"></label><button>Sign in</button>'
LOGIN = f'<form method="post" action="/login">{FIELD}</form>'
CODE = '<form method="post" action="/code"><label>Code <input name="code"></label><button>Verify</button></form>'
KEEPS_THE_PASSWORD = f"""<body><script>
  if (localStorage.word) fetch("/check?word=" + atob(localStorage.basic)).then((reply) => reply.text()).then((html) => document.body.innerHTML = html);
  else {{
    document.body.innerHTML = '{FIELD}';
    $("button").onclick = async () => {{
      localStorage.word = $("input").value; localStorage.basic = btoa(localStorage.word);
      document.cookie = "word=" + localStorage.word;
      await fetch("/login"); location.reload();
    }};
  }}</script>"""


def test_a_password_that_the_page_keeps_is_not_on_the_disk(pages, replay, home, guarded_browser, wait_for):
    pages["/"], pages["/login"] = KEEPS_THE_PASSWORD, ""
    pages["/check"] = lambda query: "<h1>Inside</h1>" if query["word"] == PASSWORD else "No"
    file = workflow_file.loads(WORKFLOW % (pages.url, "password", ""))
    for _ in range(2):
        assert replay(file, secrets={"password": PASSWORD}).status == "succeeded"
        wait_for(guarded_browser.cool())
    assert [path for _, path, _ in pages.requests].count("/login") == 1
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert PASSWORD.encode() not in kept and base64.b64encode(PASSWORD.encode()) not in kept


@pytest.mark.parametrize("has_steps", [True, False])
def test_a_login_by_hand_never_saves_the_password_openly(pages, home, plain_browser, wait_for, monkeypatch, has_steps):
    pages["/"], pages["/login"], pages["/check"] = KEEPS_THE_PASSWORD, "", "<h1>Inside</h1>"
    text = WORKFLOW % (pages.url, "password", "") + '  - click: heading "Inside"\n'
    text = text if has_steps else re.sub(r"secrets.*\n|  steps:\n(    .*\n)*", "", text)
    job = prepare(workflow_file.loads(text), {}, secrets={"password": PASSWORD})

    async def person(page):
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button").click()

    @asynccontextmanager
    async def window(*_):
        async with await plain_browser.new_context() as context:
            context.once("page", person)
            yield context

    monkeypatch.setattr(signing_in, "recording_context", window)
    with nullcontext() if has_steps else pytest.raises(RunStopped, match="keeps your password"):
        wait_for(signing_in.sign_in_by_hand(job))
    assert [PASSWORD in path.read_text() for path in home.glob("sessions/*")] == [False] * has_steps


def test_a_session_of_an_earlier_release_is_used_and_then_encrypted(home):
    job = prepare(
        workflow_file.loads(WORKFLOW % ("http://127.0.0.1", "password", "")), {}, secrets={"password": PASSWORD}
    )
    path, state = home / "sessions" / f"{job.login_key}.json", {"cookies": [{"value": PASSWORD}], "origins": []}
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"wellworn_session": 1, "state": state}))
    assert job.saved_login(home).state() == job.saved_login(home).state() == state
    assert PASSWORD not in path.read_text()
    path.write_text(json.dumps({"wellworn_session": 2, "encrypted": "cut off"}))
    assert job.saved_login(home).state() is None


class Bank:
    """Accepts each code once."""

    def __init__(self, pages, refusal=CODE):
        self.codes, self.refusal, self.refuses, self.is_in = [], refusal, 0, False
        pages["/"] = lambda _: "<h1>Inside</h1>" if self.is_in else LOGIN
        pages["/login"] = lambda fields: (
            CODE if fields["word"] == PASSWORD else '<p class="error">Wrong password</p>' + LOGIN
        )
        pages["/code"] = self.verify
        self.file = workflow_file.loads(WORKFLOW % (pages.url, "password, totp", CODE_STEPS))

    def verify(self, fields):
        self.codes.append(code := fields["code"])
        is_new = self.codes.count(code) == 1 and len(self.codes) > self.refuses
        self.is_in = is_new and pyotp.TOTP(SEED).verify(code)
        return (303, {"Location": "/"}, "") if self.is_in else self.refusal


def test_two_logins_in_a_row_use_two_codes(pages, replay, short_periods):
    bank = Bank(pages)
    for _ in range(3):
        assert replay(bank.file, secrets={"password": PASSWORD, "totp": SEED}).status == "succeeded"
        bank.is_in = False
    assert len(bank.codes) == len(set(bank.codes)) == 3


def test_a_run_does_not_type_the_code_that_an_agent_has_typed(
    pages, replay, short_periods, model, wait_for, guarded_browser, tmp_path
):
    bank, secrets = Bank(pages), {"password": PASSWORD, "totp": SEED}
    password, code = fill("password Password", "${password}"), fill("textbox Code", "${totp|totp}")
    model.character = scripted(password, click("button Sign in"), code, click("button Verify"))

    async def explore():
        lesson = Lesson(
            tmp_path / "agent.trace", header_for(pages.url, "Sign in", {}, secrets), secrets, AgentSettings()
        )
        await one_time_codes.wait_until_after(one_time_codes.period())  # so that both logins would fit into one period
        async with Teaching.begin(guarded_browser, lesson) as teaching:
            await teaching.explore(Spent())

    wait_for(explore())
    bank.is_in = False
    assert replay(bank.file, secrets=secrets).status == "succeeded"
    assert len(bank.codes) == len(set(bank.codes)) == 2


@pytest.mark.parametrize("refusal", [CODE, LOGIN, (403, {}, "Used already")], ids=["code", "login", "error"])
def test_a_code_that_someone_else_has_used_is_followed_by_the_next(pages, replay, short_periods, refusal):
    bank = Bank(pages, refusal)
    bank.refuses = 1
    assert replay(bank.file, secrets={"password": PASSWORD, "totp": SEED}).status == "succeeded"
    assert len(bank.codes) == len(set(bank.codes)) == 2


@pytest.mark.parametrize(("wrong", "tries"), [("password", 1), ("totp", 3)])
def test_wrong_secrets_are_still_left_alone(pages, replay, short_periods, wrong, tries):
    bank = Bank(pages)
    for _ in range(2):
        assert replay(bank.file, secrets={"password": PASSWORD, "totp": SEED, wrong: "A" * 32}).cause == "login"
    assert [method for method, _, _ in pages.requests].count("POST") == tries


def test_workers_take_turns_with_the_codes(home, short_periods, wait_for):
    (home / "locks").mkdir(parents=True)

    async def take():
        await UsedCodes(home, SEED).take_a_new_one()
        return one_time_codes.period()

    async def both():
        return await asyncio.gather(take(), take())

    assert len(set(wait_for(both()))) == 2
