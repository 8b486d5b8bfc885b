"""The demo site over plain HTTP, judged by its database."""

import json
import re
import subprocess
import sys
import time
from http.client import HTTPConnection, RemoteDisconnected
from urllib.parse import urlencode, urlsplit

import pyotp
import pytest

from wellworn.fixtures import DemoSite

MAIL = {"to": "ann.lee@example.com", "subject": "Tea <b>& cake</b>", "body": "At four?"}
CONTACT = {"name": "Zoë Quist", "email": "zoe@example.com", "phone": "555-0199"}
WRITES = {"/compose": MAIL, "/contacts/new": CONTACT, "/contacts/1/edit": CONTACT, "/contacts/1/delete": {}}


class Visitor:
    """One kept-alive connection that follows redirects and remembers its cookie and CSRF token."""

    def __init__(self, url):
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=10)
        self.cookie = self.csrf = ""

    def request(self, method, path, body=None, **headers):
        self.connection.request(method, path, body, {"Cookie": self.cookie, **headers})
        reply = self.connection.getresponse()
        self.path, self.status, self.headers, self.text = path, reply.status, reply.headers, reply.read().decode()
        self.cookie = reply.getheader("Set-Cookie", self.cookie).split(";")[0]
        if token := re.search(r'name="csrf" value="(\w+)"', self.text):
            self.csrf = token[1]
        return self.get(reply.getheader("Location")) if reply.status == 303 else self

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, **fields):
        return self.request("POST", path, urlencode({"csrf": self.csrf} | fields))

    def log_in(self, user=DemoSite.user, password=DemoSite.password, path="/login"):
        return self.get(path).post(path, username=user, password=password)


@pytest.fixture
def site():
    with DemoSite() as site:
        yield site


@pytest.fixture
def stranger(site):
    visitor = Visitor(site.url)
    yield visitor
    visitor.connection.close()


@pytest.fixture
def user(stranger):
    return stranger.log_in()


def test_login_leads_back_to_the_page_asked_for(site, stranger):
    login = stranger.get("/contacts?q=Ann+Lee").path
    assert 'aria-invalid="true"' in stranger.log_in(password="wrong", path=login).text
    assert stranger.log_in(path=login).path == "/contacts?q=Ann+Lee"
    assert site.login_attempts == 2


def test_login_never_leads_off_the_site(stranger):
    assert stranger.log_in(path="/login?next=//example.invalid").path == "/inbox"


def test_one_time_code(site, stranger):
    site.switch(totp=True)
    assert stranger.log_in().path == "/login/code"
    assert "wrong or has expired" in stranger.post("/login/code", code="abc").text
    assert stranger.get("/api/sent").status == 401
    assert stranger.post("/login/code", code=pyotp.TOTP(site.totp_seed).now()).path == "/inbox"


def test_a_write_needs_a_session_and_its_token(site, user):
    assert user.post("/compose", **MAIL, csrf="stale").status == 403
    site.expire_sessions()
    assert user.post("/compose", **MAIL).path == "/login"
    assert site.sent() == []


def test_send(site, user):
    user.post("/compose", **MAIL)
    assert user.path == "/sent"
    assert 'role="status">Message sent.' in user.text
    assert "Tea &lt;b&gt;&amp; cake" in user.text
    assert [{name: mail[name] for name in MAIL} for mail in site.sent()] == [MAIL]
    assert "Message sent." not in user.get("/sent").text
    assert MAIL["body"] in user.get("/sent/1").text


def test_each_account_sees_its_own_mail(site, user):
    user.post("/compose", **MAIL).post("/logout").log_in(site.second_user, site.second_password)
    assert "0 messages" in user.get("/sent").text
    assert user.get("/sent/1").status == 404


def test_sent_is_paged_newest_first_and_the_api_matches_whole(site, user):
    for number in range(30):
        site.add_sent("a@example.com", f"Report {number}")
    assert re.findall(r"Report (\d+)", user.get("/sent").text) == [str(number) for number in range(29, 4, -1)]
    assert "11 messages" in user.get("/sent?q=report+1").text
    assert json.loads(user.get("/api/sent?subject=Report+1").text) == {"count": 1, "messages": [site.sent()[1]]}


@pytest.mark.parametrize("path", ["/compose", "/contacts/new", "/contacts/1/edit"])
def test_an_invalid_form_comes_back(site, user, path):
    before = site.contacts()
    assert user.post(path, to="nobody", email="nobody").status == 200
    assert 'aria-invalid="true"' in user.text
    assert "“nobody” is not an email address." in user.text
    assert (site.sent(), site.contacts()) == ([], before)


def test_contacts_are_paged_and_exported(user):
    assert "60 contacts" in user.get("/contacts?page=x").text
    assert (user.text.count(">Edit<"), user.text.count(">Next<")) == (25, 1)
    user.get("/contacts?page=3")
    assert (user.text.count(">Edit<"), user.text.count(">Next<")) == (10, 0)
    assert len(user.get("/contacts/export.csv").text.splitlines()) == 61
    assert user.headers.get_filename() == "contacts.csv"


def test_contact_changes_keep_the_search(site, user):
    assert user.post("/contacts/new?q=Quist", **CONTACT).path == "/contacts?q=Quist"
    assert 'value="Zoë Quist"' in user.get("/contacts/61/edit").text
    assert user.post("/contacts/61/edit?q=Quist", **CONTACT | {"phone": "1"}).path == "/contacts?q=Quist"
    assert site.contacts()[-1] == CONTACT | {"id": 61, "phone": "1"}
    assert "Delete Zoë Quist?" in user.get("/contacts/61/delete").text
    assert user.post("/contacts/61/delete?q=Quist").path == "/contacts?q=Quist"
    assert len(site.contacts()) == 60


@pytest.mark.parametrize("path", WRITES)
@pytest.mark.parametrize(
    ("fault", "status", "stored"),
    [(None, 200, True), ("fake", 200, False), ("refuse", 422, False), ("error", 503, False), ("lose", 504, True)],
)
def test_faults(site, user, path, fault, status, stored):
    before = (site.sent(), site.contacts())
    site.switch(fault=fault)
    assert user.post(path, **WRITES[path]).status == status
    assert ('role="status"' in user.text) == (status == 200)
    assert ((site.sent(), site.contacts()) != before) == stored


def test_drop_stores_and_hangs_up(site, user):
    site.switch(fault="drop")
    with pytest.raises(RemoteDisconnected):
        user.post("/compose", **MAIL)
    assert len(site.sent()) == 1


def test_late_stores_at_once_and_lists_later(site, user):
    site.switch(fault="late", lag=1)
    assert "0 messages" in user.post("/compose", **MAIL).text
    assert "60 contacts" in user.post("/contacts/1/delete").text
    assert (len(site.sent()), len(site.contacts())) == (1, 59)
    time.sleep(1)
    assert "1 message<" in user.get("/sent").text
    assert "59 contacts" in user.get("/contacts").text


def test_faults_spare_logins_drafts_and_skipped_writes(site, stranger):
    site.switch(fault="error", fault_skip=1)
    assert stranger.log_in().post("/drafts", **MAIL).status == 200
    assert [stranger.post("/compose", **MAIL).status for _ in range(2)] == [200, 503]
    assert (len(site.drafts()), len(site.sent())) == (1, 1)


def test_on_write_is_called_on_either_side_of_the_store(site, user):
    seen = []
    site.on_write = lambda stage: seen.append((stage, len(site.sent())))
    user.post("/drafts", **MAIL).post("/compose", **MAIL)
    assert seen == [("received", 0), ("stored", 1)]


def test_redesigns(site, user):
    assert 'id="send" type="submit">Send<' in user.get("/compose").text
    site.switch(design="renamed")
    assert 'id="send" type="submit">Deliver<' in user.get("/compose").text
    site.switch(design="review")
    assert 'id="send"' not in user.get("/compose").text
    assert "Confirm and send" in user.get(f"/compose/review?{urlencode(MAIL)}").text
    assert site.sent() == []


def test_delay(site, user):
    site.switch(delay=0.1)
    started = time.monotonic()
    user.get("/inbox")
    assert time.monotonic() - started >= 0.1


def test_switch_and_reset_over_http(site, user):
    user.post("/compose", **MAIL).request("POST", "/_switch", '{"down": true}')
    assert user.get("/login").status == 503
    assert user.request("POST", "/_reset", Origin="http://example.invalid").status == 403
    assert user.request("POST", "/_reset").get("/inbox").path == "/login?next=%2Finbox"
    assert (site.sent(), site.login_attempts) == ([], 0)


@pytest.mark.parametrize("body", ["", "[]", '{"fault": "typo"}', '{"typo": 1}', '{"delay": -1}'])
def test_a_bad_switch_is_refused(stranger, body):
    assert stranger.request("POST", "/_switch", body).status == 400


def test_a_stopped_site_closes_its_connections():
    with DemoSite() as site:
        visitor = Visitor(site.url).log_in()
    with pytest.raises(ConnectionError):
        visitor.get("/inbox")


def test_the_module_serves_a_database_file(tmp_path):
    command = [sys.executable, "-m", "wellworn.fixtures", "--port", "0", "--db", tmp_path / "mail.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            Visitor(process.stdout.readline().split()[0]).log_in().post("/compose", **MAIL).connection.close()
        finally:
            process.terminate()
    with DemoSite(db=tmp_path / "mail.db") as site:
        assert len(site.sent()) == 1
