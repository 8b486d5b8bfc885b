"""wellworn as a script sees it: a few commands, their exit codes and one JSON result."""

import json
import os
import signal
import subprocess
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .person import browser, chromium, end
from .task import PASSWORD, Values

EXIT_CODES = {"succeeded": {0}, "failed": {1, 2}, "uncertain": {3}, "partial": {4}}
COMMAND_LIMIT_S = 90
FINISH_LIMIT_S = 180


class ProductError(Exception):
    """A command failed, or did not end."""


@dataclass(frozen=True)
class Claim:
    status: str
    reason: str = ""
    outputs: Mapping[str, object] = field(default_factory=dict)
    way: str | None = None


@dataclass
class Product:
    command: list[str]
    folder: Path
    has_login: bool
    is_ready: bool = False
    seconds_after_finish: float = 0.0

    def record(self, url: str, sentence: str, values: Values, demonstrate: Callable[[str], None]) -> None:
        with browser() as endpoint:
            arguments = ["record", url, "--cdp", endpoint, "--out", "trace", "--task", sentence]
            arguments += [*self._given(values), *(["--secret", "password"] if self.has_login else [])]
            with self._started("record", arguments) as recorder:
                self._wait_for_recording(recorder)
                demonstrate(endpoint)
                recorder.send_signal(signal.SIGINT)
                start = time.monotonic()
                self._expect_success("record", recorder, FINISH_LIMIT_S)
                self.seconds_after_finish = time.monotonic() - start

    def compile(self, answer: Mapping[str, str]) -> None:
        outputs = [word for name, text in answer.items() for word in ("--output", f"{name}={text}")]
        with self._started("compile", ["compile", "trace", "--out", "workflow.yaml", *outputs]) as compiler:
            self._expect_success("compile", compiler, COMMAND_LIMIT_S)
        self.is_ready = not any(line.startswith("Not ready") for line in self._log("compile"))

    def run(self, name: str, values: Values, *options: str) -> Claim:
        arguments = ["run", "workflow.yaml", *self._given(values), "--no-agent", "--yes", "--json", *options]
        with self._started(name, arguments) as process:
            try:
                code = process.wait(COMMAND_LIMIT_S)
                result = json.loads((self.folder / f"{name}.out").read_text())
            except (subprocess.TimeoutExpired, ValueError) as error:
                return Claim("crashed", str(error))
        if code not in EXIT_CODES.get(result["status"], ()):
            return Claim("crashed", f"status {result['status']} with exit {code}")
        return Claim(result["status"], result.get("reason") or "", result.get("outputs") or {}, result.get("way"))

    def way(self) -> str:
        """What `show` says about direct rows."""
        with self._started("show", ["show", "workflow.yaml"]) as process:
            self._expect_success("show", process, COMMAND_LIMIT_S)
        said = (self.folder / "show.out").read_text().partition("\nWith --direct\n")[2]
        return " ".join(said.partition("\n\n")[0].split())

    def lines_before_fingerprints(self) -> int:
        return len((self.folder / "workflow.yaml").read_text().partition("\nfingerprints:")[0].splitlines())

    def leaks(self) -> list[str]:
        """The files that hold the password."""
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        return [str(path.relative_to(self.folder)) for path in files if PASSWORD.encode() in _unpacked(path)]

    def _given(self, values: Values) -> list[str]:
        (self.folder / "params.json").write_text(json.dumps(values, ensure_ascii=False), encoding="utf-8")
        return ["--params", "params.json"]

    @contextmanager
    def _started(self, name: str, arguments: list[str]) -> Iterator[subprocess.Popen[bytes]]:
        environment = os.environ | {"WELLWORN_HOME": str(self.folder / "home"), "WELLWORN_SECRET_PASSWORD": PASSWORD}
        environment["WELLWORN_BROWSER"] = chromium()
        with (self.folder / f"{name}.out").open("w") as stdout, (self.folder / f"{name}.log").open("w") as stderr:
            process = subprocess.Popen(
                self.command + arguments,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        try:
            yield process
        finally:
            end(process)

    def _wait_for_recording(self, recorder: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + COMMAND_LIMIT_S
        while not any(line.startswith("Recording") for line in self._log("record")):
            if recorder.poll() is not None or time.monotonic() > deadline:
                raise ProductError(f"record did not begin: {self._log('record')[-1:]}")
            time.sleep(0.05)

    def _expect_success(self, name: str, process: subprocess.Popen[bytes], seconds: float) -> None:
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise ProductError(f"{name} did not end in {seconds} s") from None
        if code:
            raise ProductError(f"{name} exited {code}: {self._log(name)[-1:]}")

    def _log(self, name: str) -> list[str]:
        return (self.folder / f"{name}.log").read_text().strip().splitlines()


def _unpacked(path: Path) -> bytes:
    content = path.read_bytes()
    return zlib.decompressobj(wbits=31).decompress(content) if content.startswith(b"\x1f\x8b") else content
