"""A later `wellworn run` starts its browser before it has checked its input."""

import pytest

MAIL = ["--param=recipient=bo@example.com", "--param=message=Hello"]


@pytest.mark.browser
def test_bad_input_is_still_named_first_and_sends_nothing(cli, site, example, home, monkeypatch):
    file = example("send-mail")
    assert cli("run", file, *MAIL, "--param=subject=One").returncode == 0
    assert (home / "driver-cache").stat().st_mode & 0o077 == 0
    assert cli("run", file, *MAIL, "--param=subject=Two").returncode == 0

    monkeypatch.setenv("WELLWORN_BROWSER", "/nowhere")
    no_subject, no_browser = cli("run", file, *MAIL), cli("run", file, *MAIL, "--param=subject=Three")
    assert (no_subject.returncode, no_browser.returncode, len(site.sent())) == (2, 2, 2)
    assert "subject" in no_subject.stderr
    assert "WELLWORN_BROWSER" not in no_subject.stderr
    assert "WELLWORN_BROWSER" in no_browser.stderr
