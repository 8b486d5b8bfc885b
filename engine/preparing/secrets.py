"""Where secrets come from: the environment, then the system keyring."""

import os
import re
import ssl
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from wellworn.core.browser_settings import HTTP_PASSWORD, KEY_PASSWORD, PROXY_PASSWORD, BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.workflow.request import origin


def read_secrets(names: Iterable[str], site: str, given: Mapping[str, str] | None = None) -> dict[str, str]:
    return {name: (given or {}).get(name) or _read(name, site) for name in names}


def with_passwords(settings: BrowserSettings, site: str) -> BrowserSettings:
    """Adds the passwords that the settings need for this site, and do not have yet."""
    owners = {}
    if settings.proxy and settings.proxy_user:
        owners[PROXY_PASSWORD] = origin(settings.proxy)
    if settings.http_user:
        owners[HTTP_PASSWORD] = origin(site)
    if settings.key_file and settings.has_encrypted_key():
        owners[KEY_PASSWORD] = origin(site)
    passwords = {name: settings.passwords.get(name) or _read(name, owner) for name, owner in owners.items()}
    settings = settings.model_copy(update={"passwords": passwords})
    if settings.client_cert:  # so that a wrong key is reported before the browser starts
        settings.show_certificate_in(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return settings


def _read(name: str, site: str) -> str:
    """Reads a secret. The site's own variable comes first, so that two sites can each have a `password`."""
    host = re.sub("[^A-Z0-9]", "_", urlsplit(origin(site)).netloc.upper())
    variable, for_site = f"WELLWORN_SECRET_{name.upper()}", f"WELLWORN_SECRET_{host}__{name.upper()}"
    if value := os.environ.get(for_site) or os.environ.get(variable) or _from_keyring(f"wellworn:{site}", name):
        return value
    raise BadInput(
        f"The secret {name} is not set. Set {variable}, or run `keyring set wellworn:{site} {name}`. "
        f"For this site alone, the variable is {for_site}."
    )


def _from_keyring(service: str, name: str) -> str | None:
    import keyring  # slow to import, and rarely needed
    from keyring.errors import KeyringError

    try:
        return keyring.get_password(service, name)
    except KeyringError:
        return None
