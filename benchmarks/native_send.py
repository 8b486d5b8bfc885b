"""Counts how often Chromium sends one POST whose connection drops. This is why writes are sent from outside it.

    python -m benchmarks.native_send [tries]

With `closed`, the browser's connections are closed while the POST is paused, so that it should get a new one.
"""

import asyncio
import itertools
import ssl
import sys
from contextlib import suppress

import h2.config
import h2.connection
import h2.events
import trustme
from playwright.async_api import Browser, async_playwright

from wellworn.core.launch import launch

SWITCHES = ["--enable-benchmarking", "--enable-net-benchmarking"]
PAGE = b"""<!doctype html><link rel="icon" href="data:,"><button onclick="save()">Save</button><script>
async function save() {
  await fetch("/write", {method: "POST", body: "a=1"}).catch(() => {});
  document.title = "done";
}
async function poll() { for (;;) await fetch("/other").catch(() => {}); }
if (location.search) { poll(); poll(); poll(); }
</script>"""


class Site:
    """Takes the POST, and hangs up."""

    writes = 0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        is_http2 = writer.get_extra_info("ssl_object").selected_alpn_protocol() == "h2"
        with suppress(OSError, asyncio.IncompleteReadError):
            await (self._http2 if is_http2 else self._http1)(reader, writer)
        writer.close()

    async def _http1(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while (await reader.readuntil(b"\r\n\r\n")).startswith(b"GET"):
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(PAGE), PAGE))
        self.writes += 1

    async def _http2(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        connection.initiate_connection()
        writer.write(connection.data_to_send())
        while data := await reader.read(65536):
            for event in connection.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    if (b":method", b"POST") in event.headers:
                        self.writes += 1
                        return
                    with suppress(h2.exceptions.StreamClosedError):
                        connection.send_headers(event.stream_id, [(":status", "200")])
                        connection.send_data(event.stream_id, PAGE, end_stream=True)
            writer.write(connection.data_to_send())


async def tunnel(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    async def copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await source.read(65536):
                target.write(data)
        target.close()

    with suppress(OSError, asyncio.IncompleteReadError):
        host, _, port = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode().partition(":")
        if host == "127.0.0.1":
            site_reader, site_writer = await asyncio.open_connection(host, port)
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await asyncio.gather(copy(reader, site_writer), copy(site_reader, writer))
    writer.close()


async def send_one(browser: Browser, url: str, proxy: str | None, closes: bool) -> None:
    async with await browser.new_context(
        ignore_https_errors=True, proxy={"server": proxy} if proxy else None
    ) as context:
        page = await context.new_page()
        cdp = await context.new_cdp_session(page)

        async def on_pause(event: dict[str, str]) -> None:
            if closes:
                await page.evaluate("chrome.benchmarking.closeConnections()")
            await cdp.send("Fetch.continueRequest", {"requestId": event["requestId"]})

        cdp.on("Fetch.requestPaused", on_pause)
        await cdp.send("Fetch.enable", {"patterns": [{"urlPattern": "*/write"}]})
        await page.goto(url)
        await page.click("button")
        await page.wait_for_function("document.title == 'done'")


async def main(tries: int) -> None:
    certificate = trustme.CA().issue_cert("127.0.0.1")
    proxy = await asyncio.start_server(tunnel, "127.0.0.1")
    print("protocol  proxy  other requests  closed  sent more than once")
    async with async_playwright() as playwright, await launch(playwright, args=SWITCHES) as browser:
        for protocol in ("http/1.1", "h2"):
            site, tls = Site(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(tls)
            tls.set_alpn_protocols([protocol])
            server = await asyncio.start_server(site.serve, "127.0.0.1", ssl=tls)
            cases = [(False, False, False), *itertools.product((False, True), (False, True), (True,))]
            for is_proxied, is_busy, closes in cases:
                url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}/" + ("?busy" if is_busy else "")
                proxy_url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}" if is_proxied else None
                repeated = 0
                for _ in range(tries):
                    site.writes = 0
                    await send_one(browser, url, proxy_url, closes)
                    repeated += site.writes > 1
                print(f"{protocol:10}{is_proxied!s:7}{is_busy!s:16}{closes!s:8}{repeated} of {tries}", flush=True)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 20))
