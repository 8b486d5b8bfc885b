"""Seeded properties of templates, targets, workflows, traces and masking."""

import base64
import html
import json
import random
from contextlib import suppress
from urllib.parse import quote, quote_plus

import pytest

from wellworn.core import trace
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.model import Parameter, Step, Workflow
from wellworn.core.workflow.request import Outgoing, holds, read_fields, url_matches
from wellworn.core.workflow.target import Target, parse_target

PIECES = [*"ab Z9\"'\\$#{}*:|&%+/?=.-[]()\n\té会🌱", "${x}", "no", "007", " in ", " #", ": ", "null", "<b>"]


def texts(seed, count=300):
    chance = random.Random(seed)
    return ["".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(count)]


def test_escaped_text_renders_as_itself_and_values_are_never_evaluated():
    for text, value in zip(texts(1), texts(2), strict=True):
        assert template.render(template.escape(text) + "${x}", {"x": value}) == text + value


def test_a_value_matches_itself_whole_and_nothing_longer():
    for value in texts(3):
        assert template.matches("${x}", {"x": value}, value)
        assert not template.matches("${x}", {"x": value}, value + " XL")


def test_a_value_in_an_address_stays_one_value():
    for value in texts(4):
        url = "https://a.example" + template.render_url("/find?q=${x}", {"x": value})
        assert read_fields(url, {}, None)["q"][0] == value
        assert url_matches("/find?q=${x}", "https://a.example", {"x": value}, url)


@pytest.mark.parametrize(
    ("written", "value", "shown", "other"),
    [
        ("${x|number}", "1234.5", "1,234.50", "1,234.55"),
        ("${x|number}", "10", "10.00", "100"),
        ("${x|digits}", "2025550142", "(202) 555-0142", "(202) 555-014"),
        ("${x|filename}", "/tmp/a b.txt", "a b.txt", "b.txt"),
        ("${x|date %d.%m.%Y to %Y-%m-%d}", "01.02.2026", "2026-02-01", "2026-01-02"),
    ],
)
def test_conversions(written, value, shown, other):
    assert template.matches(written, {"x": value}, shown)
    assert not template.matches(written, {"x": value}, other)


def test_targets_survive_being_written_and_read():
    for name, held, caption in zip(*(map(template.escape, texts(seed)) for seed in (5, 6, 7)), strict=True):
        target = Target("button", name, nth=(1, 2), scope=Target("row", holding=(held, name), after=caption))
        assert parse_target(str(target)) == target


def test_any_text_is_a_target_or_a_clear_error():
    chance, parsed = random.Random(8), 0
    words = ["button", "css", "in", "with", "and", "after", '"a"', '"${', '"', "(1 of 2)", "(0 of 0)", *PIECES[:12]]
    for _ in range(3000):
        with suppress(BadInput):
            target = parse_target(" ".join(chance.choices(words, k=chance.randint(0, 4))))
            assert parse_target(str(target)) == target
            parsed += 1
    assert parsed > 20


def test_workflows_survive_yaml():
    for text in texts(9, 120):
        step = Step(fill=str(Target("textbox", template.escape(text))), with_=template.escape(text))
        parameters = {"x": Parameter(type="string", example=text)}
        workflow = Workflow(wellworn=1, name="t", task="T", site="http://a", parameters=parameters, steps=[step])
        assert workflow_file.loads(workflow_file.dumps(workflow)).workflow.model_dump() == workflow.model_dump()


def test_a_trace_cut_anywhere_gives_the_events_before_the_cut(tmp_path):
    events = [trace.Action(verb="fill", value=text) for text in texts(10, 20)]
    writer = trace.TraceWriter(tmp_path / "t", trace.Header(wellworn_trace=1, url="http://a"))
    start = (tmp_path / "t").stat().st_size
    for event in events:
        writer.append(event)
    whole, lengths = (tmp_path / "t").read_bytes(), set()
    writer.close()
    for cut in range(start, len(whole) + 1):
        (tmp_path / "t").write_bytes(whole[:cut])
        read = trace.read_trace(tmp_path / "t")
        assert read.cut_off and read.events == events[: len(read.events)]
        lengths.add(len(read.events))
    assert lengths == set(range(21))


def test_a_secret_is_masked_in_any_spelling():
    for secret in (f"pw-{text}-end" for text in texts(11, 60)):
        masker = Masker({"pin": secret})
        for spelled in (secret, quote(secret), quote_plus(secret), html.escape(secret), json.dumps(secret)[1:-1]):
            assert masker.text(f"x={spelled};") == "x=⟦pin⟧;"
        for user in ("a:", "ab:", "abc:"):
            assert "⟦pin⟧" in masker.text(base64.b64encode((user + secret).encode()).decode())


def test_a_list_is_sent_whole_or_not_at_all():
    values = {"days": ["Mon", "Tue"]}
    assert holds(["Tue", "Mon"], "${days}", values)
    assert not any(holds(sent, "${days}", values) for sent in (["Mon"], ["Mon", "Mon"], ["Mon", "Tue", "Wed"]))


@pytest.mark.parametrize(
    ("document", "reads"),
    [("query A { a }", True), ("{ a }", True), ("mutation { a }", False), ("query A { a } mutation B { b }", False)],
)
def test_only_a_graphql_query_is_a_read(document, reads):
    assert Outgoing("POST", "http://a/graphql", {"query": [document]}).is_query is reads


def test_any_text_is_a_template_or_a_clear_error():
    chance, parsed = random.Random(12), 0
    words = [
        "${",
        "x",
        "}",
        "|",
        "date",
        "number",
        "digits",
        "id",
        "filename",
        "totp",
        " to ",
        "%d",
        "%",
        "*",
        "#",
        "$",
    ]
    values = ["", "12.50", "2026-02-01", "1e9999", "NaN", "\0", "a(b"]
    for _ in range(6000):
        text = "${x" * chance.randint(0, 1) + "".join(chance.choices(words, k=chance.randint(1, 6))) + "}"
        given = {"x": chance.choice(values)}
        with suppress(BadInput):
            rendered = template.render(text, given)
            template.extract(text, given, rendered)
            is_exact = not any(word in text for word in ("|id", "|totp", "${#}"))
            assert template.matches(text, given, rendered) or not is_exact, (text, given)
            parsed += 1
    assert parsed > 1000
