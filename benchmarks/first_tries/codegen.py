"""The peer: a script from Playwright's own recorder, with each recorded value replaced by the new one."""

import ast
import os
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import sync_playwright

from .person import chromium, end
from .product import COMMAND_LIMIT_S, Claim, ProductError
from .task import Values


@dataclass
class Codegen:
    folder: Path
    is_ready: bool = True  # it never says otherwise
    seconds_after_finish: float = 0.0
    _shown: Values = field(default_factory=dict)

    def record(self, url: str, sentence: str, values: Values, demonstrate: Callable[[str], None]) -> None:
        self._shown = values
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        wrapper = self.folder / "browser"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(chromium())} --remote-debugging-port={port} "$@"\n')
        wrapper.chmod(0o700)
        # The command has no flags for these. Playwright's own tests use the variables.
        environment = os.environ | {"PWTEST_CLI_HEADLESS": "1", "PWTEST_CLI_EXECUTABLE_PATH": str(wrapper)}
        command = [sys.executable, "-m", "playwright", "codegen", "--target=python", "--output=script.py", url]
        recorder = subprocess.Popen(command, cwd=self.folder, env=environment, start_new_session=True)
        try:
            self._wait_for_the_page(endpoint := f"http://127.0.0.1:{port}")
            demonstrate(endpoint)
        finally:
            recorder.terminate()
            end(recorder)

    def compile(self, answer: Mapping[str, str]) -> None:
        """The recorder has written the script already."""

    def run(self, name: str, values: Values) -> Claim:
        script = self.folder / f"{name}.py"
        script.write_text(self._script_for(values))
        try:
            done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=COMMAND_LIMIT_S)
        except subprocess.TimeoutExpired as error:
            return Claim("crashed", str(error))
        return Claim("failed", done.stderr[-300:]) if done.returncode else Claim("succeeded")

    def lines_before_fingerprints(self) -> int:
        return len((self.folder / "script.py").read_text().splitlines())

    def leaks(self) -> list[str]:
        """Its user knows that the password stands in the script."""
        return []

    def _script_for(self, values: Values) -> str:
        """Makes the edits that need no knowledge of the site. The last request gets time to arrive."""
        text = (self.folder / "script.py").read_text()
        text = text.replace("headless=False", "").replace("launch(", f"launch(executable_path={chromium()!r}, ", 1)
        text = text.replace("    context.close()", "    page.wait_for_timeout(2000)\n    context.close()")
        tree = ast.parse(text)
        replacements = {_as_recorded(old): values[name] for name, old in self._shown.items()}
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                node.value = _replaced(node.value, replacements)
        return ast.unparse(tree)

    def _wait_for_the_page(self, endpoint: str) -> None:
        script, deadline = self.folder / "script.py", time.monotonic() + COMMAND_LIMIT_S
        while not (script.exists() and "goto(" in script.read_text()):
            if time.monotonic() > deadline:
                raise ProductError("Playwright's recorder did not begin.")
            time.sleep(0.1)
        with sync_playwright() as playwright:
            for page in playwright.chromium.connect_over_cdp(endpoint).contexts[0].pages:
                page.wait_for_load_state()


def _as_recorded(value: str) -> str:
    """Of a file, the recorder keeps only the name."""
    return Path(value).name if value.startswith("/") and Path(value).is_file() else value


def _replaced(text: str, replacements: Mapping[str, str]) -> str:
    if text in replacements:
        return replacements[text]
    for old in sorted(replacements, key=len, reverse=True):
        if len(old) > 3 and old in text and not text.startswith(("http", "/")):
            return text.replace(old, replacements[old])
    return text
