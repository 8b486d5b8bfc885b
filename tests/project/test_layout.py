"""The folders, the wheel's list of packages and the links for editors must say the same."""

import tomllib

from tests.support.folders import ROOT

SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def test_every_package_is_in_the_wheel():
    """An unlisted package works in an editable install, and is silently left out of the wheel."""
    found = {
        ".".join([package, *module.parent.relative_to(ROOT / folder).parts])
        for package, folder in SETUPTOOLS["package-dir"].items()
        for module in (ROOT / folder).rglob("*.py")
    }
    assert found == set(SETUPTOOLS["packages"])


def test_editors_and_checkers_have_a_link_to_every_module():
    wanted = {entry.name: entry for entry in (ROOT / "app").iterdir() if entry.name != "__pycache__"}
    wanted |= {folder: ROOT / folder for folder in SETUPTOOLS["package-dir"].values() if folder != "app"}
    links = {link.name: link.resolve() for link in (ROOT / ".imports" / "wellworn").iterdir() if link.is_symlink()}
    assert links == {name: path.resolve() for name, path in wanted.items()}


def test_every_script_and_template_is_in_the_wheel():
    """A file that no pattern of the package data names is left out as silently."""
    for folder in SETUPTOOLS["package-dir"].values():
        files = {path for path in (ROOT / folder).rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")}
        packed = {path for pattern in SETUPTOOLS["package-data"]["*"] for path in (ROOT / folder).glob(pattern)}
        assert {path for path in files - packed if not path.name.startswith(".")} == set()
