"""Bad input gets one clear message and the right exit code, never a traceback."""

import json
import socket

import pytest

MAIL = ["--param", "recipient=bo@example.com", "--param", "subject=Hi", "--param", "message=Hello"]


@pytest.mark.parametrize(
    ("arguments", "environment", "message"),
    [
        (["run", "nowhere.yaml"], {}, "Cannot read the workflow nowhere.yaml"),
        (["run", "broken.yaml"], {}, "broken.yaml:3"),
        (["run", "send-mail.yaml", *MAIL, "--param", "subjet=x"], {}, "Did you mean subject?"),
        (["run", "send-mail.yaml", *MAIL[:4]], {}, "needs a value for message"),
        (["run", "send-mail.yaml", "--params", "broken.yaml"], {}, "not valid JSON"),
        (["run", "send-mail.yaml", *MAIL, "--site", "shop"], {}, "is not a site"),
        (["run", "send-mail.yaml", *MAIL], {"WELLWORN_SECRET_PASSWORD": ""}, "Set WELLWORN_SECRET_PASSWORD"),
        (["run", "send-mail.yaml", *MAIL], {"WELLWORN_BROWSER": "/nowhere"}, "Point it at Chrome or Chromium"),
        (["record", "http://127.0.0.1"], {"DISPLAY": "", "WAYLAND_DISPLAY": ""}, "There is no display"),
        (["compile", "broken.yaml"], {}, "is not a trace"),
    ],
)
def test_bad_input_exits_2(site, example, cli, tmp_path, monkeypatch, arguments, environment, message):
    example("send-mail")
    (tmp_path / "broken.yaml").write_text("wellworn: 1\nsteps: [\n")
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    done = cli(*arguments)
    assert (done.returncode, site.login_attempts) == (2, 0)
    assert message in done.stderr


@pytest.mark.browser
def test_an_unreachable_site_fails_and_may_be_tried_again(example, cli):
    with socket.socket() as reserved:  # bound, so that it is ours, but not listening
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        done = cli("run", example("send-mail"), *MAIL, "--site", url, "--retries", "0", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["cause"], result["retryable"]) == (
        1,
        "failed",
        "unreachable",
        True,
    )


def test_a_workflow_that_would_stop_after_its_write_is_not_begun(site, example, cli):
    path = example("send-mail", ("\nfinal:", '  - click: text "FIXME None"\n\nfinal:'))
    done = cli(
        "run", path, "--param", "recipient=bo@example.com", "--param", "subject=Hi", "--param", "message=Hello", "--yes"
    )
    assert (done.returncode, site.sent()) == (2, [])
    assert "after its first write" in done.stderr
