"""Where secrets come from: the environment, then the system keyring."""

import os
from collections.abc import Iterable, Mapping

from wellworn.core.errors import BadInput


def read_secrets(names: Iterable[str], site: str, given: Mapping[str, str] | None = None) -> dict[str, str]:
    return {name: (given or {}).get(name) or _read(name, site) for name in names}


def _read(name: str, site: str) -> str:
    variable = f"WELLWORN_SECRET_{name.upper()}"
    if value := os.environ.get(variable) or _from_keyring(f"wellworn:{site}", name):
        return value
    raise BadInput(f"The secret {name} is not set. Set {variable}, or run `keyring set wellworn:{site} {name}`.")


def _from_keyring(service: str, name: str) -> str | None:
    import keyring  # slow to import, and rarely needed
    from keyring.errors import KeyringError

    try:
        return keyring.get_password(service, name)
    except KeyringError:
        return None
