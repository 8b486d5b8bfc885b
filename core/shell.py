"""Commands for a person to copy: for PowerShell on Windows, and for a POSIX shell elsewhere."""

import re
import shlex
import sys


def quote(text: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(text)
    # PowerShell would read 007 or 1kb as a number, and treats typographic quotes as plain quotes.
    if re.fullmatch(r"[A-Za-z][\w.:/\\=-]*", text, re.ASCII):
        return text
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"


def flag_pair(name: str, value: str) -> str:
    return quote(f"{name}={value}") if sys.platform == "win32" else f"{name}={quote(value)}"


def with_variable(name: str) -> str:
    """The prefix of a command that sets a variable. The user fills in the value."""
    return f"$env:{name}='…';" if sys.platform == "win32" else f"{name}=…"


def in_folder(folder: str, command: str) -> str:
    """The command does not run if the folder is gone."""
    if sys.platform == "win32":
        return f"Set-Location -LiteralPath {quote(folder)}; if ($?) {{ {command} }}"
    return f"cd {quote(folder)} && {command}"


def move(source: str, target: str) -> str:
    verb = "Move-Item -Force -LiteralPath" if sys.platform == "win32" else "mv --"
    return f"{verb} {quote(source)} {quote(target)}"
