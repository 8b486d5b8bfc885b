"""The settings file, secrets by site, and what differs on Windows and macOS."""

import sys

import pytest

from tests.support.outputs import assert_expected, command
from wellworn.api.options import Choices
from wellworn.cli import main
from wellworn.core import shell
from wellworn.core.launch import installed_browser
from wellworn.core.workflow import template
from wellworn.engine.preparing.secrets import read_secrets
from wellworn.library.database import open_database
from wellworn.library.home import open_home


def test_an_option_outranks_the_environment_which_outranks_the_folder_and_the_home(home, tmp_path, monkeypatch):
    open_home()
    (home / "wellworn.toml").write_text("locale = 'fr'\nretries = 5\ntimeout = 3\n[env.test]\naccount = 'tester'")
    (tmp_path / "wellworn.toml").write_text(
        "locale = 'de'\ndownloads = 'out'\naccount = 'me'\n[env.test]\nsite = 'https://test.example.com'\ntimeout = 4"
    )

    def chosen(**options):
        choices = Choices().but(options).with_file(tmp_path / "mail.yaml", home)
        return choices.locale, choices.retries, choices.timeout, choices.account, choices.site, choices.downloads

    assert chosen() == ("de", 5, 3, "me", None, tmp_path / "out")
    monkeypatch.setenv("WELLWORN_ENV", "test")
    assert chosen(retries=2) == ("de", 2, 4, "tester", "https://test.example.com", tmp_path / "out")


def test_bad_settings_are_refused_before_a_browser_starts(example, tmp_path, cli):
    example("list-contacts")
    (tmp_path / "ca.crt").write_bytes(b"0\x82")
    cases = {
        "credentials in the site": ("", "--site=https://ann:hunter2@crm.example.com"),
        "a password in the proxy": ("", "--proxy=http://ann:hunter2@proxy:3128"),
        "no password for the proxy": ("", "--proxy=http://ann@proxy:3128"),
        "an authority that is not PEM": ("", "--ca-cert=ca.crt"),
        "a locale": ("", "--locale=de_DE"),
        "a time zone": ("", "--timezone=Berlin"),
        "a size": ("", "--viewport=1280"),
        "a proxy for an attached browser": ("", "--cdp=http://127.0.0.1:1", "--proxy=proxy:3128"),
        "an unknown environment": ("[env.test]", "--env=tset"),
        "a secret in the file": ("proxy_password = 'hunter2'",),
        "a site for every workflow": ("site = 'https://crm.example.com'",),
        "an unknown key": ("[env.test]\nlocal = 'de'",),
        "a wrong value": ("retries = 'many'",),
        "not TOML": ("locale: de",),
    }
    told = ""
    for case, (settings, *flags) in cases.items():
        (tmp_path / "wellworn.toml").write_text(settings)
        # `run` is slower, since it starts Playwright's driver ahead.
        done = cli("run" if "attached" in case else "validate", "list-contacts.yaml", *flags)
        output = done.stdout + done.stderr
        assert (done.returncode, "hunter2" in output) == (2, False), case
        told += f"=== {case}\n{output.replace(str(tmp_path), 'FOLDER')}\n"
    assert_expected("settings-errors", told)


def test_two_sites_each_have_a_password(monkeypatch):
    monkeypatch.setenv("WELLWORN_SECRET_PASSWORD", "any")
    monkeypatch.setenv("WELLWORN_SECRET_CRM_EXAMPLE_COM_8443__PASSWORD", "crm")
    assert read_secrets(["password"], "https://crm.example.com:8443") == {"password": "crm"}
    assert read_secrets(["password"], "https://mail.example.com") == {"password": "any"}


def test_a_seed_for_one_time_codes_may_end_in_a_newline():
    assert template.render("${seed|totp}", {"seed": "JBSW Y3DP EHPK 3PXP JBSW Y3DP EHPK 3PXP\n"}).isdigit()


def test_arguments_are_not_expanded_on_windows(monkeypatch, capsys):
    monkeypatch.setenv("PRICE", "--version")
    monkeypatch.setattr(sys, "argv", ["wellworn", "$PRICE"])
    with monkeypatch.context() as windows, pytest.raises(SystemExit):
        windows.setattr("click.core.os", type("os", (), vars(sys.modules["os"]) | {"name": "nt"}))
        main()
    assert "$PRICE" in capsys.readouterr().err


@pytest.mark.parametrize("program", ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"])
def test_a_browser_is_found_in_a_windows_users_own_folder(program, tmp_path, monkeypatch):
    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch(0o755)
    monkeypatch.delenv("WELLWORN_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert installed_browser() == str(tmp_path / program)


def test_commands_to_copy_are_for_powershell_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.flag_pair("note", "Ann's $5") == "'note=Ann''s $5'"
    assert (shell.quote("007"), shell.quote(r"C:\mail.yaml")) == ("'007'", r"C:\mail.yaml")
    assert shell.with_variable("KEY") == "$env:KEY='…';"


def test_a_worker_says_that_it_cannot_run_on_windows(monkeypatch):
    command("worker", "--help")  # which imports it
    monkeypatch.setattr(sys, "platform", "win32")
    done = command("worker", "--queue", "postgresql:///none")
    assert (done.exit_code, "cannot run on Windows" in done.output) == (2, True)


def test_the_ledger_is_synced_past_the_drives_cache():
    db = open_database(open_home())
    assert db.execute("PRAGMA fullfsync").fetchone() == (1,)
    db.close()
