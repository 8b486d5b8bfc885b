"""`wellworn.toml`: defaults for the flags and the options, with named environments. It holds no secret."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from wellworn.core.browser_settings import BrowserSettings, refuse_credentials_in
from wellworn.core.dated_names import dated
from wellworn.core.errors import BadInput, suggestion
from wellworn.core.files import read_text
from wellworn.core.workflow.texts import checked_site
from wellworn.library.home import home_path

NAME = "wellworn.toml"
LARGEST_FILE = 1_000_000
# `cdp` is allowed only on the command line, since it loses the at-most-once guarantee.
NETWORK_KEYS = ("proxy", "proxy_bypass", "ca_cert", "client_cert", "client_key", "http_user")
BROWSER_KEYS = (*NETWORK_KEYS, "locale", "timezone", "viewport")
_PATHS = ("ca_cert", "client_cert", "client_key", "downloads")


def _checked_site(site: str) -> str:
    refuse_credentials_in(checked_site(site))
    return site


class _RunKeys(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)

    site: Annotated[str, AfterValidator(_checked_site)] = ""
    account: str = ""
    timeout: Annotated[float, Field(ge=0.5, le=600)] = 10
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    downloads: Path = Path()
    approved_only: bool = False


KEYS = (*_RunKeys.model_fields, *BROWSER_KEYS)


def read_settings(folder: Path, env: str | None, home: str | Path | None = None) -> dict[str, Any]:
    """Merges the home folder's file, the file in `folder`, then the environment's section in each. The last wins."""
    env = env or os.environ.get("WELLWORN_ENV")
    paths = list(dict.fromkeys([home_path(home) / NAME, folder.absolute() / NAME]))
    common: dict[str, Any] = {}
    chosen: dict[str, Any] = {}
    known: list[str] = []
    for path in filter(os.path.lexists, paths):
        top, environments = _read(path)
        common |= _checked(top, path, str(path))
        known += environments
        if env in environments:
            chosen |= _checked(environments[env], path, f"[env.{env}] of {path}")
    if env and env not in known:
        hint = suggestion(env, known) or f" Add [env.{env}] to {paths[-1]}."
        raise BadInput(f"There is no environment {env}.{hint}")
    return common | chosen


def browser_settings(given: Mapping[str, Any]) -> BrowserSettings:
    """Picks the browser's settings out of flags or options. An empty value turns off the settings file's value."""
    try:
        return BrowserSettings.model_validate({key: given.get(key) or None for key in (*BROWSER_KEYS, "cdp")})
    except ValidationError as error:
        raise BadInput(_told(error)) from None


def _read(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    text = read_text(path, "settings file", LARGEST_FILE)
    try:
        top = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "Write each line like locale = 'de-DE', with a Windows path in single quotes."
        hint = "Use plain spaces, not no-break spaces." if "\xa0" in text else hint
        raise BadInput(f"{path} is not valid TOML: {error}. {hint}") from None
    environments = top.pop("env", {})
    if not isinstance(environments, dict) or not all(isinstance(one, dict) for one in environments.values()):
        raise BadInput(f"In {path}, each environment is a section, such as [env.test]. Choose one with --env.")
    if "site" in top:
        raise BadInput(f"In {path}, `site` would apply to every workflow. Move it to a section such as [env.test].")
    for section in (top, *environments.values()):
        _refuse_unknown_keys(section, path)
    return top, environments


def _refuse_unknown_keys(section: dict[str, Any], path: Path) -> None:
    for key, value in section.items():
        if key in KEYS:
            continue
        if re.search("password|passphrase|secret|token", key, re.IGNORECASE):
            raise BadInput(f"{path} must hold no secret. Remove {key}, and use WELLWORN_SECRET_<NAME> or the keyring.")
        if isinstance(value, dict):
            raise BadInput(f"{path} has a section [{key}]. Write an environment as [env.{key}].")
        raise BadInput(f"{path} has no setting {key}.{suggestion(key, KEYS) or ' It takes ' + ', '.join(KEYS) + '.'}")


def _checked(section: dict[str, Any], path: Path, place: str) -> dict[str, Any]:
    settings = dict(section)
    for key, value in section.items():
        if key in (*BROWSER_KEYS, *_PATHS) and not (isinstance(value, str) and value.isprintable()):
            raise BadInput(f"In {place}, {key} must be a text on one line. Put it in single quotes.")
        if key in _PATHS and value:
            settings[key] = path.parent / os.path.expanduser(value)  # noqa: PTH111 - Path raises for an unknown user
    try:
        dated(_RunKeys.model_validate(settings).downloads)
        # The key's certificate may be named elsewhere.
        BrowserSettings.model_validate({key: settings.get(key) or None for key in BROWSER_KEYS if key != "client_key"})
    except ValidationError as error:
        raise BadInput(f"In {place}: {_told(error)}") from None
    return settings


def _told(error: ValidationError) -> str:
    """Returns the error's message without the input, which may hold a password."""
    fault = error.errors()[0]
    if isinstance(cause := fault.get("ctx", {}).get("error"), BadInput):
        return str(cause)
    return f"{fault['loc'][0]} cannot be used. {fault['msg']}."
