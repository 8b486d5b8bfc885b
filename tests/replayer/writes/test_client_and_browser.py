"""A write that our client sends has the same effects as one that the browser sends, whatever the site replies."""

import gzip
import json
import re
import socketserver
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import h2.config
import h2.connection
import h2.events
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hyperframe.frame import GoAwayFrame

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.workflow import workflow_file
from wellworn.replayer.writes import wire
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireRequest

OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
PACKED = gzip.compress(b"saved")
PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><button>Save</button><script>
document.cookie.split("; ").forEach((pair) => { document.cookie = pair + "; Max-Age=0"; });
BEFORE;
document.querySelector("button").onclick = async () => {
  let seen;
  try {
    const reply = await fetch("/save", {method: "POST", body: "{}", ...OPTIONS});
    seen = [reply.status, await reply.text(), reply.headers.get("x-note")];
  } catch { seen = ["broken"]; }
  await fetch("/seen?" + encodeURIComponent(JSON.stringify([...seen, localStorage.length])));
  document.body.append("Finished");
};</script>"""
WORKFLOW = """wellworn: 1\nname: save\ntask: Save\nsite: SITE\nsteps:\n- open: /
- {click: button "Save", irreversible: save, sends: POST /save, after: {shows: text "Finished"}}
final: [{load: /list, one_more: listitem with "Saved"}]"""


@contextmanager
def serving(handle):
    handler = type("Handler", (socketserver.StreamRequestHandler,), {"handle": handle})
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads, server.handle_error = True, lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.fixture
def both(wait_for, plain_browser, replay):
    """Saves once in a plain browser, and once in a run. Checks that the site and the page saw the same, and returns it."""

    def both(reply, before="", options="{}", first=b""):
        seen, saved = [], []
        page = PAGE.replace("BEFORE", before).replace("OPTIONS", options).encode()

        def handle(self):
            head = b"".join(iter(lambda: self.rfile.readline() or b"\r\n", b"\r\n"))
            path = head.split()[1]
            if head.startswith(b"POST"):
                self.rfile.read(2)
                saved.append(path)
            if path.startswith((b"/save", b"/onward", b"/seen")):
                notes = re.findall(rb"(?im)^(?:cookie|x-note): (.*)\r", head)
                seen.append((path, sorted(part for note in notes for part in note.split(b"; "))))
            html = OK + b"Content-Type: text/html\r\n"
            answers = {b"/": html + first + b"\r\n" + page, b"/save": reply}
            self.wfile.write(answers.get(path, html + b"\r\n<ul>" + b"<li>Saved" * saved.count(b"/save")))

        async def by_hand(url):
            async with await plain_browser.new_context() as context:
                tab = await context.new_page()
                await tab.goto(url)
                await tab.click("button")
                await tab.get_by_text("Finished").wait_for()

        with serving(handle) as port:
            wait_for(by_hand(f"http://localhost:{port}"))
            browsers = list(seen)
            seen.clear()
            saved.clear()
            result = replay(workflow_file.loads(WORKFLOW.replace("SITE", f"http://localhost:{port}")))
        assert (seen, result.status) == (browsers, "succeeded")
        return seen

    return both


ODD_REPLIES = {
    "x-gzip": OK + b"Content-Encoding: x-gzip\r\n\r\n" + PACKED,
    "gzip with no checksum": OK + b"Content-Encoding: gzip\r\n\r\n" + PACKED[:-8],
    "gzip and more": OK + b"Content-Encoding: gzip\r\n\r\n" + PACKED + b"\n<!-- 3 ms -->",
    "lines that are no headers": OK + b"Warning in line 3\r\nA b: c\r\n: d\r\nX-Note : a\r\n b\r\n\r\nsaved",
    "odd status line": b"\r\nhttp/1.1  201Created\nX-Note: a\n\nsaved",
    "early hints": b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK + b"\r\nsaved",
    "no length": OK + b"Content-Length: none\r\nTransfer-Encoding: identity\r\n\r\nsaved",
    "chunks with bare LF": OK + b"Transfer-Encoding: chunked\r\n" * 2 + b"\r\n2 \nsa\n3;a\r\nved\r\n0\n\n",
    "long headers": OK + b"X-Long: " + b"a" * 200_000 + b"\r\n\r\nsaved",
    "Latin-1 header": OK + b"X-Note: caf\xe9\r\n\r\nsaved",
    "UTF-8 header and cookie": OK + "X-Note: café\r\nSet-Cookie: a=中é\r\n\r\nsaved".encode(),
}


@pytest.mark.parametrize("name", ODD_REPLIES)
def test_the_page_gets_a_reply_that_the_browser_accepts(both, name):
    assert b"saved" in both(ODD_REPLIES[name])[-1][0]


@pytest.mark.parametrize("rest", [b"Content-Length: 9\r\n\r\nsaved", b"Transfer-Encoding: chunked\r\n\r\n9\r\nsaved"])
def test_a_reply_that_is_cut_stays_broken(both, rest):
    assert b"broken" in both(OK + rest)[-1][0]


def test_a_header_outside_ascii_that_is_set_on_an_xml_http_request(both):
    in_place_of_fetch = """const plain = fetch; fetch = (url, how) => !how ? plain(url) : new Promise((done) => {
      const x = new XMLHttpRequest(); x.open("POST", url); x.setRequestHeader("X-Note", "é");
      x.onload = () => done(new Response(x.response)); x.send("{}"); })"""
    assert both(OK + b"\r\n", in_place_of_fetch)[0][1] == [b"\xe9"]


@pytest.mark.parametrize("note", ["café", "Ã©"])
def test_headers_outside_ascii_have_the_browsers_bytes(both, note):
    seen = both(OK + b"\r\n", 'document.cookie = "a=é"', json.dumps({"headers": {"X-Note": note}}))
    assert seen[0][1] == sorted(["a=é".encode(), note.encode("latin-1")])


@pytest.mark.parametrize("credentials", ["same-origin", "omit"])
def test_cookies_after_a_307(both, credentials):
    cookies = b"Set-Cookie: there=1; Path=/onward\r\nSet-Cookie: here=1; Path=/save\r\n"
    redirect = b"HTTP/1.1 307 -\r\nConnection: close\r\nLocation: /onward\r\nSet-Cookie: new=1\r\n\r\n"
    seen = both(redirect, options=json.dumps({"credentials": credentials}), first=cookies)
    assert seen[1] == (b"/onward", [] if credentials == "omit" else [b"new=1", b"there=1"])


@pytest.mark.parametrize("credentials", ["same-origin", "omit"])
def test_partitioned_cookies_obey_the_credentials_mode(both, credentials):
    line = b"Set-Cookie: %b=1; Secure; Partitioned\r\n"
    seen = both(OK + line % b"new" + b"\r\n", options=json.dumps({"credentials": credentials}), first=line % b"old")
    assert seen[0][1] == ([] if credentials == "omit" else [b"old=1"])


@pytest.mark.parametrize("kind", [b"cookies", b"storage", b"cache", b"*"])
def test_clear_site_data(both, kind):
    reply = OK + b'Set-Cookie: new=1\r\nClear-Site-Data: "%b"\r\n\r\n' % kind
    first = b"Set-Cookie: old=1; HttpOnly\r\nSet-Cookie: part=1; Secure; Partitioned\r\n"
    assert bool(both(reply, "localStorage.draft = 1", first=first)[-1][1]) == (kind in (b"storage", b"cache"))


@pytest.mark.parametrize("last_stream", [1, 2**31 - 1, 0])
def test_a_reply_after_goaway(wait_for, plain_browser, tmp_path, last_stream):
    authority, tls, got = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls.set_alpn_protocols(["h2"])

    def handle(self):
        with tls.wrap_socket(self.request, server_side=True) as line:
            site = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
            site.initiate_connection()
            while data := line.recv(65536):
                if any(isinstance(event, h2.events.StreamEnded) for event in site.receive_data(data)):
                    got.append(1)
                    line.sendall(site.data_to_send() + GoAwayFrame(last_stream_id=last_stream).serialize())
                    if last_stream:
                        site.send_headers(1, [(":status", "200"), ("content-type", "text/plain")])
                        site.send_data(1, b"saved", end_stream=True)
                line.sendall(site.data_to_send())

    async def in_browser(url):
        async with await plain_browser.new_context(ignore_https_errors=True) as context:
            return await (await (await context.new_page()).goto(url)).body()

    with serving(handle) as port:
        request = WireRequest("POST", f"https://127.0.0.1:{port}/", {}, b"a=1")
        sending = wire.exchange(request, BrowserSettings(ca_cert=tmp_path / "ca.pem"), 1)
        if last_stream:
            assert (wait_for(sending).body, len(got)) == (wait_for(in_browser(request.url)), 1)
        else:
            with pytest.raises(NoReply):
                wait_for(sending)
            assert len(got) == 1


def issued_by(issuer, address):
    """A key and a certificate for localhost that names the address of its issuer's certificate."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    signer = serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None)
    where = x509.AccessDescription(
        x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(address)
    )
    name = x509.load_pem_x509_certificate(issuer.cert_pem.bytes()).subject
    builder = x509.CertificateBuilder(name, x509.Name.from_rfc4514_string("CN=localhost"), key.public_key(), 7)
    builder = builder.not_valid_before(now - timedelta(1)).not_valid_after(now + timedelta(1))
    for extension in (
        x509.SubjectAlternativeName([x509.DNSName("localhost")]),
        x509.AuthorityInformationAccess([where]),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
        x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]),
    ):
        builder = builder.add_extension(extension, critical=False)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    certificate = builder.sign(signer, hashes.SHA256()).public_bytes(pem)
    return key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain) + certificate


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_missing_intermediate_is_fetched_but_never_trusted_by_itself(wait_for, tmp_path, is_trusted):
    root, tls, got = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    issuer = root.create_child_ca() if is_trusted else trustme.CA()
    root.cert_pem.write_to_path(tmp_path / "ca.pem")

    def hand_out(self):
        self.request.recv(65536)
        self.wfile.write(OK + b"\r\n" + ssl.PEM_cert_to_DER_cert(issuer.cert_pem.bytes().decode()))

    def handle(self):
        with tls.wrap_socket(self.request, server_side=True) as line:
            if data := line.recv(65536):
                got.append(data.split()[0])
                line.sendall(OK + b"Content-Length: 5\r\n\r\nsaved")

    with serving(hand_out) as issuers_port, serving(handle) as port:
        (tmp_path / "site.pem").write_bytes(issued_by(issuer, f"http://127.0.0.1:{issuers_port}/ca.der"))
        tls.load_cert_chain(tmp_path / "site.pem")
        request = WireRequest("POST", f"https://localhost:{port}/", {})
        sending = wire.exchange(request, BrowserSettings(ca_cert=tmp_path / "ca.pem"), 1)
        if is_trusted:
            assert wait_for(sending).body == b"saved"
        else:
            with pytest.raises(NotSent, match="not trusted"):
                wait_for(sending)
    assert got == [b"POST"] * is_trusted
