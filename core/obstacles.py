"""The messages for a page that does not open because of the network, a proxy or a certificate."""

import html
import re
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Response

from wellworn.core.run_errors import RunStopped, first_line

TRUST_IT = "If the site's certificate is from a private authority, give the authority's certificate as --ca-cert."
CHECK_PROXY = "Check --proxy, its user, and the secret proxy_password."
_SHOW_CERTIFICATE = "The site may ask for a client certificate. Check --client-cert."
_SIGN_IN = "The site or a proxy asks for a password. Check --http-user or --proxy, and its secret."
_CHECK_ROUTE = "Check the address. If you need a proxy, check --proxy and the secret proxy_password."
# Keyed by a part of the error from Chromium or Playwright's driver. The first match is used.
_ADVICE = {
    "CLIENT_AUTH": _SHOW_CERTIFICATE,
    "alert": _SHOW_CERTIFICATE,
    "ERR_CERT_AUTHORITY": TRUST_IT,
    "unable to": TRUST_IT,
    "self-signed": TRUST_IT,
    "AUTH": _SIGN_IN,
    "PROXY": CHECK_PROXY,
    "TUNNEL": CHECK_PROXY,
    "SOCKS": _CHECK_ROUTE,
    "CONNECTION_CLOSED": _CHECK_ROUTE,  # also how the driver passes on a proxy's refusal
}
_FROM_DRIVER = "Playwright client-certificate error: "


def not_opened(url: str, error: PlaywrightError, otherwise: str = "") -> RunStopped:
    return _stop(url, first_line(error).partition(" at ")[0], otherwise)


async def refuse_obstacle(url: str, response: Response | None) -> None:
    """Raises if the response is a request for a password or a report of a TLS error, and not the site's page."""
    if response is None:
        return
    if response.status == 407:
        raise RunStopped("unreachable", f"The proxy did not let {url} through. {CHECK_PROXY}", retryable=False)
    challenge = response.headers.get("www-authenticate", "").lower()
    if response.status == 401 and challenge.startswith(("basic", "digest", "ntlm", "negotiate")):
        raise RunStopped("login", f"{url} asks for a password. Check --http-user, and the secret http_password.")
    if (response.status, "server" in response.headers) == (503, False):
        with suppress(PlaywrightError):
            if (text := (await response.body()).decode(errors="replace")).startswith(_FROM_DRIVER):
                raise _stop(url, _gist(text.removeprefix(_FROM_DRIVER)), "")


def _gist(tls_error: str) -> str:
    """The reason in an OpenSSL error, without the codes and source file names around it."""
    reason = re.search(r"SSL routines:[^:]*:([^:]+)", tls_error)
    return reason[1] if reason else html.unescape(tls_error).partition(";")[0]


def _stop(url: str, why: str, otherwise: str) -> RunStopped:
    advice = next((advice for part, advice in _ADVICE.items() if part in why), otherwise)
    # A wrong password that is tried again may lock the account.
    return RunStopped("unreachable", f"Cannot open {url}: {why}. {advice}".strip(), retryable=advice != _SIGN_IN)
