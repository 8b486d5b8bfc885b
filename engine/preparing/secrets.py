"""Where secrets come from: the environment, then the system keyring."""

import os
import re
import ssl
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import urlsplit

from wellworn.core.browser_settings import HTTP_PASSWORD, KEY_PASSWORD, PROXY_PASSWORD, BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.walk import names_in, slot_names, templates
from wellworn.core.workflow.write_plan import WritePlan


def read_secrets(names: Iterable[str], site: str, given: Mapping[str, str] | None = None) -> dict[str, str]:
    return {name: (given or {}).get(name) or _read(name, site) for name in names}


def checked_secrets(workflow: Workflow, names: Iterable[str], given: Mapping[str, str] | None) -> dict[str, str]:
    owners = {name: login.site for login in workflow.other_logins for name in slot_names(login)}
    hidden: dict[str, str] = {}
    for name in names:
        hidden |= read_secrets([name], owners.get(name, workflow.site), given)
    for _, text in templates(workflow):
        for slot in template.slots(text):
            if slot.name in hidden:
                template.convert(slot, hidden)
    return hidden


def secrets_to_settle(workflow: Workflow, given: Collection[str]) -> list[str]:
    """A row's secret is asked for only if a proof uses it."""
    wanted = {*workflow.shared_secrets, *given, *names_in([write.proof for write in WritePlan(workflow)])}
    return [name for name in workflow.secrets if name in wanted]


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
        return value.removesuffix("\r")  # which a shell keeps, from a file of variables that Windows saved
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
