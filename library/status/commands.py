"""The commands that follow a past run. Each can be pasted in any folder."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from wellworn.core import shell
from wellworn.core.workflow import template
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import templates
from wellworn.library.runs.history import Run
from wellworn.library.runs.invocation import current_folder
from wellworn.library.status.origins import Origins

Flags = Mapping[str, list[str]]
_BROWSER_FLAGS = (
    *("--account", "--env", "--proxy", "--proxy-bypass", "--ca-cert", "--client-cert", "--client-key"),
    *("--http-user", "--locale", "--timezone", "--viewport"),
)
_FILE_FLAGS = {"--ca-cert", "--client-cert", "--client-key"}
# A masked secret, or a character that does not survive a terminal. The pasted command would send another value.
_UNPASTABLE = re.compile(r"[⟦\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Commands:
    origins: Origins
    ledger_flags: Flags  # those that name the ledger, if it is not the home folder's

    def report(self, run: Run) -> str:
        return _line(["report", run.id], self.ledger_flags)

    def dismiss(self, run: Run) -> str:
        return _line(["status"], {"--dismiss": [run.id], **self.ledger_flags})

    def settle_by_word(self, run: Run, *, is_done: bool) -> str:
        return _line(["settle", run.id], {"--done" if is_done else "--not-done": [], **self.ledger_flags})

    def settle(self, run: Run, *, with_corrected_proof: bool = False) -> str:
        flags = _only(self._flags(run), _BROWSER_FLAGS)
        if with_corrected_proof:
            flags["--workflow"] = [run.workflow if self.origins.is_from_library(run) else str(run.file)]
        line = _line(["settle", run.id], {**flags, **self.ledger_flags})
        return _in_folder_of(run, line) if _FILE_FLAGS & flags.keys() else line

    def again(self, run: Run) -> str | None:
        """The same request under the same key, or the same batch. None if a command cannot hold its values."""
        invocation, flags = run.invocation, self._flags(run)
        if invocation.command == "batch":
            values = {name: run.params[name] for name in invocation.constants if name in run.params}
            words, flags = ["batch", *invocation.arguments], {**flags, **self.ledger_flags}
        else:
            values, words = run.params, ["run", self.origins.name_of(run)]
            flags |= {"--key": [run.key]} if run.key else {}
            if self.origins.as_it_ran(run).row_secrets:
                flags["--params"] = ["…"]  # the file with the row's own secret, which only the person has
        pairs = _param_flags(values)
        line = None if pairs is None else _in_folder_of(run, " ".join([_line(words, flags), *pairs]))
        return None if line is None or _UNPASTABLE.search(line) else line

    def login(self, run: Run) -> str:
        logins = self.origins.as_it_ran(run).logins
        typed = {name for _, text in templates(logins) for name in template.names(text)}
        pairs = _param_flags({name: value for name, value in run.params.items() if name in typed})
        line = _line(["login", self.origins.name_of(run)], _only(self._flags(run), ("--site", *_BROWSER_FLAGS)))
        return _in_folder_of(run, " ".join([line, *(pairs or [])]))

    def compare(self, run: Run, repaired: str) -> str:
        return _in_folder_of(run, _line(["diff", run.path, repaired], {}))

    def adopt(self, run: Run, repaired: str) -> str:
        if self.origins.is_from_library(run):
            return self.validate(run)
        return _in_folder_of(run, shell.move(repaired, run.path))

    def validate(self, run: Run) -> str:
        flags = _only(self._flags(run), ("--site", *_BROWSER_FLAGS))
        return _in_folder_of(run, _line(["validate", run.workflow], flags))

    def _flags(self, run: Run) -> dict[str, list[str]]:
        """A run from Python, or with a settings file, has its account and its site without a flag."""
        flags = dict(run.invocation.flags)
        if run.account:
            flags["--account"] = [run.account]
        if "--env" not in flags and run.site != self.origins.as_it_ran(run).site:
            flags["--site"] = [run.site]
        return flags


def _only(flags: Flags, names: Iterable[str]) -> dict[str, list[str]]:
    return {name: flags[name] for name in names if name in flags}


def _line(words: list[str], flags: Flags) -> str:
    parts = ["wellworn", *map(shell.quote, words)]
    for flag, values in flags.items():
        parts += [f"{flag} {shell.quote(value)}" for value in values] or [flag]
    return " ".join(parts)


def _param_flags(values: Mapping[str, Value]) -> list[str] | None:
    """None for a table or an empty list, which only a file can give."""
    flags = []
    for name, value in values.items():
        items = [value] if isinstance(value, str) else value
        if not items or not all(isinstance(item, str) for item in items):
            return None
        flags += [f"--param {shell.flag_pair(name, str(item))}" for item in items]
    return flags


def _in_folder_of(run: Run, command: str) -> str:
    """The run's paths and its settings file count from its folder."""
    folder = run.invocation.folder
    return command if folder in ("", current_folder()) else shell.in_folder(folder, command)
