"""How a browser reaches a site: its proxy, certificates and credentials. Writes use the same settings."""

import os
import re
import ssl
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, Field, model_validator

from wellworn.core.errors import BadInput
from wellworn.core.profile import Profile
from wellworn.core.workflow.request import origin

PROXY_PASSWORD, HTTP_PASSWORD, KEY_PASSWORD = "proxy_password", "http_password", "client_key_password"
BROWSER_SECRETS = (PROXY_PASSWORD, HTTP_PASSWORD, KEY_PASSWORD)
_NO_SITE = "https://wellworn.invalid"


def _checked_proxy(text: str) -> str:
    """The text is never repeated in an error, since it may hold a password."""
    address = text if "://" in text else f"http://{text}"
    if re.search("://[^@]*:.*@", address):
        raise BadInput(
            "The proxy's address holds a password. Keep only the user there, as in http://ann@proxy.example.com:3128, "
            f"and set WELLWORN_SECRET_{PROXY_PASSWORD.upper()}."
        )
    try:
        parts = urlsplit(address)
        is_proxy = parts.scheme in ("http", "https", "socks5") and parts.hostname and parts.port != 0
    except ValueError:
        is_proxy = False
    if not is_proxy or parts.path.strip("/") or re.search(r"\s", address):
        raise BadInput("The proxy is not an http, https or socks5 address. Example: http://proxy.example.com:3128.")
    if parts.scheme == "socks5" and parts.username:
        raise BadInput("Chromium cannot sign in to a SOCKS proxy. Use an http proxy, or leave the user out.")
    return address


def _checked_hosts(text: str) -> str:
    hosts = [host.strip().lstrip("*.").lower() for host in text.split(",") if host.strip()]
    for host in hosts:
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", host):
            raise BadInput(f"{host!r} is not a host. List the hosts that skip the proxy like wiki.example.com,crm.")
    return ",".join(hosts)


def _checked_file(path: Path) -> Path:
    path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 - Path raises for an unknown user
    try:
        is_pem = b"-----BEGIN " in path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if not is_pem:
        command = "pkcs12" if path.suffix.lower() in (".p12", ".pfx") else "x509 -inform der"
        raise BadInput(
            f"{path} is not in PEM format. Convert it: openssl {command} -in {path.name} -out {path.stem}.pem"
        )
    return path


def _checked_authority(path: Path) -> Path:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise BadInput(f"{path} holds no certificate that can be read. Give the CA's certificate, as PEM.") from None
    return path


PemFile = Annotated[Path, AfterValidator(_checked_file)]


class BrowserSettings(Profile):
    proxy: Annotated[str, AfterValidator(_checked_proxy)] | None = None
    proxy_bypass: Annotated[str, AfterValidator(_checked_hosts)] | None = None
    ca_cert: Annotated[PemFile, AfterValidator(_checked_authority)] | None = None
    client_cert: PemFile | None = None
    client_key: PemFile | None = None  # unless it is in the certificate's file
    http_user: str | None = None
    cdp: str | None = Field(default=None, repr=False)  # the address of a browser that is already running
    passwords: dict[str, str] = Field(default={}, repr=False)  # keyed by the secret's name

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.client_key and not self.client_cert:
            raise BadInput("The client's key needs its certificate. Add --client-cert.")
        return self

    @property
    def proxy_user(self) -> str:
        return unquote(urlsplit(self.proxy or "").username or "")

    @property
    def key_file(self) -> Path | None:
        return self.client_key or self.client_cert

    @property
    def checks_tls_in_driver(self) -> bool:
        return bool(self.ca_cert or self.client_cert) and not self.cdp

    @property
    def turns_cache_off(self) -> bool:
        """Playwright turns the cache off whenever it may have to send a password."""
        return bool(self.http_user or (self.proxy_user and not self.cdp))

    def has_encrypted_key(self) -> bool:
        try:
            return self.key_file is not None and b"ENCRYPTED" in self.key_file.read_bytes()
        except OSError as error:
            raise BadInput(f"Cannot read {self.key_file}: {error.strerror}. Check the path.") from None

    def after(self, recorded: Profile | None) -> Self:
        """A copy in which each setting that was not given comes from the recording."""
        kept = {name: value for name, value in recorded or () if getattr(self, name) is None}
        return self.model_copy(update=kept)

    def show_certificate_in(self, tls: ssl.SSLContext) -> None:
        if self.client_cert is None:
            return
        try:
            tls.load_cert_chain(self.client_cert, self.client_key, self.passwords.get(KEY_PASSWORD, ""))
        except OSError:
            raise BadInput(
                f"The client certificate {self.client_cert} cannot be used. Check that {self.key_file} holds its key "
                f"(--client-key), and the secret {KEY_PASSWORD} if the key is encrypted."
            ) from None

    def context_options(self, site: str) -> dict[str, Any]:
        """Options for Playwright's `new_context`. Only `site` gets the credentials and the client certificate."""
        options = self.playwright_options()
        if self.http_user:
            password = self.passwords[HTTP_PASSWORD]
            options["http_credentials"] = {
                "username": self.http_user,
                "password": password,
                "origin": bare_origin(site),
            }
        if not self.cdp:  # another machine's browser has a network of its own
            certificates = self._certificates(site)
            options |= {"client_certificates": certificates, "proxy": self._proxy(is_for_driver=bool(certificates))}
        return options

    def _certificates(self, site: str) -> list[dict[str, Any]] | None:
        """With any entry here, Playwright's driver makes the browser's TLS connections, and checks them itself.

        This is also how a CA is trusted, since Chromium has no option for that. `start_driver` names the CA.
        """
        if self.client_cert:
            files = {"certPath": self.client_cert, "keyPath": self.key_file}
            return [{"origin": bare_origin(site), "passphrase": self.passwords.get(KEY_PASSWORD), **files}]
        return [{"origin": _NO_SITE, "passphrase": "none"}] if self.ca_cert else None

    def _proxy(self, *, is_for_driver: bool) -> dict[str, str] | None:
        if self.proxy is None:
            return None
        proxy = {"server": origin(self.proxy)}
        if self.proxy_bypass:  # each host and its subdomains
            proxy["bypass"] = ",".join(f"{host},.{host}" for host in self.proxy_bypass.split(","))
        if self.proxy_user:
            credentials = {"username": self.proxy_user, "password": self.passwords[PROXY_PASSWORD]}
            for name, text in credentials.items():  # the driver puts them in a URL unescaped, then decodes the URL
                proxy[name] = text.replace("%", "%25") if is_for_driver else text
        return proxy


def bare_origin(url: str) -> str:
    """The origin as a browser writes it, without the default port."""
    return origin(url).removesuffix(":443" if url.lower().startswith("https:") else ":80")


def refuse_credentials_in(url: str) -> None:
    if "@" in urlsplit(url).netloc:
        raise BadInput(
            f"The address of {origin(url)} holds credentials. Take them out, give the user as --http-user, and set "
            f"WELLWORN_SECRET_{HTTP_PASSWORD.upper()}."
        )
