"""Proxies, certificates and passwords, and a write that is sent as the browser would send it."""

import json
import os
import subprocess
import sys

import pytest

from tests.conftest import FULL_BROWSER
from tests.support.company import PROXY_PASSWORD, SITE_PASSWORD, Company
from tests.support.folders import ROOT
from tests.support.ports import free_port
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.secrets import with_passwords
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.engine.teaching.recording import Recording, header_for
from wellworn.fixtures.demonstrations import DEMONSTRATIONS, type_into
from wellworn.recorder.browsers import recording_context
from wellworn.replayer.writes import wire
from wellworn.replayer.writes.exchange import NotSent, WireRequest

SAVE = """<label>Name <input></label><button onclick="store({name: $('input').value})">Save</button><ul id="stored"></ul>"""


def saving(url, proof='{load: /, one_more: listitem with "Bo"}', request="POST /records"):
    return f"""wellworn: 1\nname: save\ntask: Save\nsite: {url}\nsteps:\n- open: /\n- {{fill: textbox "Name", with: Bo}}
- {{click: button "Save", irreversible: save, sends: {request}}}\nfinal: [{proof}]"""


@pytest.fixture(autouse=True)
def passwords(monkeypatch, home):
    monkeypatch.setenv("WELLWORN_SECRET_PROXY_PASSWORD", PROXY_PASSWORD)
    monkeypatch.setenv("WELLWORN_SECRET_HTTP_PASSWORD", SITE_PASSWORD)


@pytest.fixture
def teach_with(wait_for, tmp_path):
    """Records as `wellworn record` does, in a browser that is started for these settings."""

    async def teach_with(url, perform, params, **settings):
        trace, browser = tmp_path / "task.trace", with_passwords(BrowserSettings(**settings), url)
        async with (
            recording_context(url, browser, headed=False) as context,
            Recording(context, trace, header_for(url, "", params, []), {}) as recording,
        ):
            await perform(recording.page)
        return compile_to_file(trace)[0]

    return lambda *arguments, **settings: wait_for(teach_with(*arguments, **settings))


def without(headers, *names):
    return {name: value for name, value in headers.items() if name not in names}


@pytest.mark.browser
def test_the_demo_through_a_proxy_and_a_private_authority(site, teach_with, cli, tmp_path):
    shown = DEMONSTRATIONS["send-mail"]
    with Company(site.url, tmp_path) as company:
        network = {"proxy": company.proxy, "ca_cert": company.ca_cert}
        file = teach_with(f"{company.url}/", shown.perform, shown.values, **network)
        (tmp_path / "wellworn.toml").write_text(f"[env.office]\nproxy = '{company.proxy}'\nca_cert = 'ca.pem'")
        values = [f"--param={name}={value}" for name, value in shown.values.items()]
        site.switch(fault="drop")
        done = cli("run", file.path, "--env", "office", *values, "--json")
        recorded, replayed = (request["headers"] for request in company.requests("POST", "/compose"))
    result = json.loads(done.stdout)
    assert (result["status"], result["at_most_once"], len(site.sent())) == ("succeeded", True, 2)
    assert without(replayed, "cookie") == without(recorded, "cookie")  # each has its own session
    assert (replayed["sec-fetch-site"], replayed["accept-language"]) == ("same-origin", file.workflow.browser.locale)
    assert PROXY_PASSWORD not in file.text + done.stdout + done.stderr


@pytest.mark.browser
def test_direct_rows_take_the_browsers_path_and_send_its_headers(site, example, cli, tmp_path):
    (tmp_path / "rows.csv").write_text(
        "recipient,subject,message\n" + "".join(f"bo@example.com,No {n},Hi\n" for n in range(5))
    )
    with Company(site.url, tmp_path, http2=True, asks_for_certificate=True) as company:
        network = ["--proxy", company.proxy, "--ca-cert", company.ca_cert, "--client-cert", company.client_cert]
        done = cli("batch", example("send-mail"), "rows.csv", "--site", company.url, "--direct", *network)
        sent = [request["headers"] for request in company.requests("POST", "/compose")]
    assert (done.returncode, "Rows that went direct: 2." in done.stdout, len(site.sent())) == (0, True, 5)
    assert sent[-1] == sent[2]


@pytest.mark.browser
def test_a_script_writes_over_http2_with_a_certificate_a_password_and_a_partitioned_cookie(
    pages, teach_with, cli, tmp_path
):
    pages["/"] = SAVE + '<script>document.cookie = "part=1; Secure; Partitioned"</script>'

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Ann")
        await page.get_by_role("button").click()
        await page.locator("#stored li").wait_for()

    with Company(pages.url, tmp_path, http2=True, asks_for_certificate=True, asks_for_password=True) as company:
        network = {"proxy": company.proxy, "ca_cert": company.ca_cert, "client_cert": company.client_cert}
        teach_with(company.url, perform, {"name": "Ann"}, **network, http_user="ann", locale="de-AT")
        (tmp_path / "save.yaml").write_text(saving(company.url, "{backend: {get: /records, one_more: {name: Bo}}}"))
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in network.items()]
        done = cli("run", "save.yaml", *flags, "--http-user=ann", "--locale=de-AT")
        recorded, replayed = company.requests("POST", "/records")
    assert (done.returncode, pages.records) == (0, [{"name": "Ann"}, {"name": "Bo"}])
    assert (replayed["version"], replayed["headers"]["cookie"]) == ("2.0", "part=1")
    assert without(replayed["headers"], "content-length") == without(recorded["headers"], "content-length")


def test_a_replay_has_the_locale_time_zone_and_size_of_its_recording(pages, replay):
    seen = "[navigator.language, new Date(0).getHours(), innerWidth].join()"
    pages["/"] = SAVE.replace(".value}", f".value, seen: {seen}}}")
    text = saving(pages.url).replace("wellworn: 1", "wellworn: 2")
    text = text.replace("sends: POST /records", "sends: {request: POST /records, fields: {name: Bo}, free: [seen]}")
    file = workflow_file.loads(text + "\nbrowser: {locale: de-AT, timezone: Asia/Tokyo, viewport: 900x600}")
    assert replay(file).status == "succeeded"
    assert replay(file, browser=BrowserSettings(timezone="Asia/Dubai")).status == "succeeded"
    assert [record["seen"] for record in pages.records] == ["de-AT,9,900", "de-AT,4,900"]


@pytest.mark.browser
def test_a_certificate_that_is_not_trusted_stops_the_run(pages, cli, tmp_path):
    """With --ca-cert, Playwright's driver checks certificates in the browser's place."""
    with Company(pages.url, tmp_path) as company:
        (tmp_path / "save.yaml").write_text(saving("https://other.corp.test"))
        done = cli("run", "save.yaml", "--proxy", company.proxy, "--ca-cert", company.ca_cert, "--retries=0")
    assert (done.returncode, pages.requests) == (1, [])
    assert "altnames" in done.stdout + done.stderr


def test_a_write_that_fails_before_it_is_sent_says_why(pages, wait_for, tmp_path):
    def refusal(**settings):
        request = WireRequest("POST", f"{company.url}/records", {}, b"name=Bo")
        with pytest.raises(NotSent) as raised:
            wait_for(wire.exchange(request, BrowserSettings(proxy=company.proxy, **settings), 1))
        return str(raised.value)

    with Company(pages.url, tmp_path) as company:
        assert "--ca-cert" in refusal(passwords={"proxy_password": PROXY_PASSWORD})
        assert "407" in refusal(passwords={"proxy_password": "wrong"}, ca_cert=company.ca_cert)
    assert pages.requests == []


def test_the_cookies_that_a_writes_reply_sets_reach_the_proof(pages, replay):
    def store_and_sign_in(fields):
        pages.store(fields)
        return 200, {"Set-Cookie": "plain=1", "set-cookie": "part=2; Secure; Partitioned"}, ""

    pages["/"], pages["/save"] = SAVE.replace(".value})", ".value}, '/save')"), store_and_sign_in
    assert replay(workflow_file.loads(saving(pages.url, request="POST /save"))).status == "succeeded"
    assert sorted(pages.cookies.split("; ")) == ["part=2", "plain=1"]


def test_a_redirected_write_is_not_taken_for_refused(pages, replay):
    def store_and_redirect(fields):
        pages.store(fields)
        return 307, {"Location": "/gone"}, ""

    pages["/"] = SAVE.replace(".value})", ".value}, '/save')")
    pages["/save"], pages["/gone"] = store_and_redirect, (405, {}, "")
    assert replay(workflow_file.loads(saving(pages.url, request="POST /save"))).status == "succeeded"
    pages.forgets = True
    assert replay(workflow_file.loads(saving(pages.url, request="POST /save")), brief=True).status == "uncertain"
    assert pages.records == [{"name": "Bo"}]


def test_an_attached_browser_lends_its_login_and_keeps_its_own_tabs(site, example, cli, wait_for, driver, home):
    port = free_port()

    async def sign_in():
        context = await driver.chromium.launch_persistent_context(
            "", executable_path=FULL_BROWSER, args=[f"--remote-debugging-port={port}"]
        )
        await context.pages[0].goto(site.url)
        await DEMONSTRATIONS["list-contacts"].perform(context.pages[0])
        return context

    context = wait_for(sign_in())
    try:
        values = ["--param=recipient=bo@example.com", "--param=subject=Hi", "--param=message=Soon"]
        done = cli("run", example("send-mail"), *values, "--cdp", f"http://127.0.0.1:{port}", "--json")
        assert "/contacts" in wait_for(context.pages[0].evaluate("location.href"))
    finally:
        wait_for(context.close())
    result = json.loads(done.stdout)
    assert (result["status"], result["at_most_once"]) == ("succeeded", False)
    assert (len(site.sent()), site.login_attempts, list(home.glob("sessions/*.json"))) == (1, 1, [])


IN_A_NETWORK_OF_ITS_OWN = """
import subprocess, sys, wellworn
from tests.support.pagesite import PageSite

subprocess.run("ip link set lo up && ip address add 10.9.8.7/32 dev lo", shell=True, check=True)
with PageSite("10.9.8.7") as pages:
    pages["/"] = '<form method="post" action="/save"><label>Name <input name="name"></label><button>Save</button></form>'
    pages["/save"] = lambda fields: pages.store(fields) or '<script src="/app.js"></script>'
    pages["/app.js"] = 200, {"Content-Type": "text/javascript"}, ""
    pages["/list"] = '<ul id="stored"></ul>'
    open("save.yaml", "w").write(sys.argv[1].replace("SITE", pages.url))
    print(wellworn.run("save.yaml").status, len(pages.records), ("GET", "/app.js", {}) in pages.requests)
"""


@pytest.mark.browser
def test_the_page_that_a_write_returns_loads_its_scripts_on_a_private_address(own_driver, tmp_path):
    if subprocess.run("unshare --net ip link", shell=True, capture_output=True).returncode:
        pytest.skip("cannot make a network namespace")
    text = saving("SITE", '{load: /list, one_more: listitem with "Bo"}', "POST /save")
    command = ["unshare", "--net", sys.executable, "-c", IN_A_NETWORK_OF_ITS_OWN, text]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "WELLWORN_BROWSER": FULL_BROWSER or ""}
    told = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, timeout=300)
    assert told == "succeeded 1 True\n"
