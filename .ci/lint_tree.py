"""Copy the packages to build/lint, laid out as in the wheel.

mypy and import-linter find modules by path, so they cannot follow the package-dir mapping of an editable install.
"""

import shutil
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TREE = ROOT / "build" / "lint"


def main() -> None:
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    shutil.rmtree(TREE, ignore_errors=True)
    for package, folder in sorted(setuptools["package-dir"].items()):
        shutil.copytree(ROOT / folder, TREE.joinpath(*package.split(".")), ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", TREE)

    # An unlisted package works in an editable install, and is silently left out of the wheel.
    found = {".".join(module.parent.relative_to(TREE).parts) for module in TREE.rglob("*.py")}
    if unlisted := found - set(setuptools["packages"]):
        sys.exit(f"error: add {', '.join(sorted(unlisted))} to tool.setuptools.packages in pyproject.toml")


if __name__ == "__main__":
    main()
