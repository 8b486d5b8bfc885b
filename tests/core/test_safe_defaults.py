"""Protections of the browser that stay on, and records that say no more than is known."""

import json
import os
import shlex
import sys

import pytest

from tests.conftest import FULL_BROWSER
from tests.core.test_launch import switched_off
from tests.engine.test_doing import library  # noqa: F401
from tests.recorder.test_window import display  # noqa: F401
from tests.support.outputs import command
from tests.support.shelf import publish
from wellworn.compiler.classify.requests import _site_of
from wellworn.core.workflow import workflow_file
from wellworn.recorder.browsers import recording_context
from wellworn.replayer.direct.jar import MemoryJar
from wellworn.replayer.writes import cookies

# ruff: noqa: F811

RESET = """
import json, sys, urllib.request
for path in ("/_reset", "/_switch"):
    urllib.request.urlopen(sys.argv[1] + path, json.dumps({"design": sys.argv[2]}).encode())
"""


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("shop.example.co.uk", "api.example.co.uk", True),
        ("shop.example.co.uk", "tracker.co.uk", False),
        ("ann.github.io", "bo.github.io", False),
        ("10.0.1.5", "192.168.1.5", False),
        ("app.corp.internal", "api.corp.internal", True),
    ],
)
def test_a_site_is_a_registered_domain(one, other, is_same):
    assert (_site_of(f"https://{one}/") == _site_of(f"https://{other}/")) == is_same


def test_a_cookie_for_a_public_suffix_is_refused(wait_for):
    jar, url = MemoryJar([]), "https://shop.example.co.uk/"
    wait_for(cookies.store(jar, ["all=1; Domain=co.uk", "own=1; Domain=example.co.uk"], url, url))
    assert [cookie["name"] for cookie in jar.all] == ["own"]


@pytest.mark.browser
def test_a_persons_window_keeps_the_local_network_check(display, wait_for, pages, monkeypatch):
    monkeypatch.setenv("WELLWORN_BROWSER", FULL_BROWSER or "")

    async def features():
        async with recording_context(pages.url) as context:
            return await switched_off(context.browser)

    assert {"LocalNetworkAccessChecks", "PaintHolding"} & wait_for(features()) == {"PaintHolding"}


@pytest.mark.parametrize(("user", "setting", "has_sandbox"), [(1000, "", True), (1000, "1", False), (0, "", False)])
def test_an_exported_script_asks_for_the_sandbox(example, monkeypatch, user, setting, has_sandbox):
    code, script = command("export", example("list-contacts")).output, {"__name__": "exported"}
    exec(code, script)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setenv("WELLWORN_NO_SANDBOX", setting)
    assert "chromium_sandbox=wants_sandbox()" in code and script["wants_sandbox"]() == has_sandbox


@pytest.mark.browser
def test_an_approval_with_no_terminal_is_not_a_persons(cli, site, example, library):
    library(lambda library: publish(library, workflow_file.load(example("send-mail"))))
    weaker = example("send-mail", ("    has: {Subject: '${subject}'}\n", ""))
    reset = shlex.join([sys.executable, "-c", RESET, site.url, "original"])
    assert cli("validate", weaker, "--reset", reset, "--approve", "--timeout", "1").returncode == 0
    history = json.dumps(json.loads(cli("history", "send-mail", "--json").stdout))
    assert "approved by --approve, with no terminal" in history and "approved by a person" not in history
