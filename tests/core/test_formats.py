"""Properties of templates, targets, workflows, traces, request bodies and masking."""

import base64
import html
import json
from urllib.parse import quote, quote_plus, urlencode

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.strategies import PIECES, events, joined, sent_fields, targets, texts, workflows
from wellworn.core import trace
from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.field_rules import holds
from wellworn.core.workflow.request import Outgoing, url_matches
from wellworn.core.workflow.target import parse_target

TARGET_WORDS = ["button", "css", "in", "with", "and", "after", '"a"', '""', '"${', '"', "(1 of 2)", "(0 of 0)"]
CONVERSIONS = ["", "|date", "|date %d", "|number", "|digits", "|id", "|filename", "|totp"]
TEMPLATE_WORDS = ["${", "x", "}", "|", "date", "number", " to ", "%d", "%", "*", "#", "$", " ", "${x}"]
HEADER = trace.Header(wellworn_trace=1, url="http://a")


@given(texts, texts)
def test_escaped_text_renders_as_itself_and_values_are_never_evaluated(text, value):
    assert template.render(template.escape(text) + "${x}", {"x": value}) == text + value


@given(texts)
def test_a_value_matches_itself_whole_and_nothing_longer(value):
    assert template.matches("${x}", {"x": value}, value)
    assert not template.matches("${x}", {"x": value}, value + " XL")


@given(texts)
def test_a_value_in_an_address_stays_one_value(value):
    url = "https://a.example" + template.render_url("/find?q=${x}", {"x": value})
    assert read_fields(url, {}, None)["q"][0] == value
    assert url_matches("/find?q=${x}", "https://a.example", {"x": value}, url)


@settings(max_examples=settings().max_examples * 5)
@given(
    st.sampled_from(CONVERSIONS),
    joined(TEMPLATE_WORDS, max_size=2),
    joined(TEMPLATE_WORDS, max_size=2),
    st.sampled_from(["", "12.50", "2026-02-01", "1e9999", "NaN", "\0", "a(b"]),
)
def test_any_text_is_a_template_or_a_clear_error(conversion, inside, after, value):
    text, values = f"${{x{conversion}{inside}}}{after}", {"x": value}
    if text.count("%d") > 1:
        return  # the test of a date's format that names the day twice has this case
    try:
        rendered = template.render(text, values)
    except BadInput:
        return
    template.extract(text, values, rendered)
    if all(matches_as_rendered(slot, values) for slot in template.slots(text)) and "${#}" not in text:
        assert template.matches(text, values, rendered)


def matches_as_rendered(slot, values):
    """A value is matched without the white space around it, and a code or an id is not rendered as it is matched."""
    kind, converted = slot.conversion.partition(" ")[0], template.convert(slot, values)
    is_squeezed = converted == template.squeeze(converted) and "  " not in slot.conversion
    return is_squeezed and kind not in ("id", "totp")


def test_a_dates_format_that_names_the_day_twice_is_a_clear_error():
    with pytest.raises(BadInput):
        template.render("${x|date %d.%d.%Y to %Y}", {"x": "01.02.2026"})


def test_a_value_with_no_digits_matches_what_it_renders():
    assert template.matches("${x|digits} to", {"x": ""}, template.render("${x|digits} to", {"x": ""}))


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


@given(targets)
def test_targets_survive_being_written_and_read(target):
    assert parse_target(str(target)) == target


@pytest.mark.parametrize("written", ['textbox after ""', 'cell under ""'])
def test_an_empty_caption_survives_being_written(written):
    assert str(parse_target(written)) == written


@given(st.sampled_from(["", "button ", "css "]), joined([*TARGET_WORDS, *PIECES[:12]], " ", max_size=4))
@settings(max_examples=settings().max_examples * 5)
def test_any_text_is_a_target_or_a_clear_error(start, rest):
    try:
        target = parse_target(start + rest)
    except BadInput:
        return
    assume(all("" not in (part.after, part.under) for part in target.chain()))
    assert parse_target(str(target)) == target


@given(workflows)
def test_workflows_survive_yaml(workflow):
    assert workflow_file.loads(workflow_file.dumps(workflow)).workflow.model_dump() == workflow.model_dump()


@given(st.lists(events, max_size=5))
def test_events_survive_a_trace(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "whole.trace"
    writer = trace.TraceWriter(path, HEADER)
    for event in written:
        writer.append(event)
    writer.close()
    assert trace.read_trace(path) == trace.Trace(HEADER, written, cut_off=False)


@settings(max_examples=settings().max_examples // 10)
@given(st.lists(events, min_size=1, max_size=5))
def test_a_trace_cut_anywhere_gives_the_events_before_the_cut(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "cut.trace"
    writer = trace.TraceWriter(path, HEADER)
    start = path.stat().st_size
    for event in written:
        writer.append(event)
    whole, lengths = path.read_bytes(), set()
    writer.close()
    for cut in range(start, len(whole) + 1):
        path.write_bytes(whole[:cut])
        read = trace.read_trace(path)
        assert read.cut_off and read.events == written[: len(read.events)]
        lengths.add(len(read.events))
    assert lengths == set(range(len(written) + 1))


def as_form(fields):
    return "application/x-www-form-urlencoded", urlencode(fields, doseq=True)


def as_json(fields):
    return "application/json", json.dumps(fields)


def as_multipart(fields):
    parts = [
        f'--edge\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        for name, values in fields.items()
        for value in values
    ]
    return "multipart/form-data; boundary=edge", "".join(parts) + "--edge--\r\n"


@pytest.mark.parametrize("encode", [as_form, as_json, as_multipart])
@given(st.dictionaries(st.sampled_from(["a", "b[]", "c d", "é"]), st.lists(texts, min_size=1, max_size=2), min_size=1))
def test_each_value_of_a_body_is_read_under_its_name(encode, sent):
    kind, body = encode(sent)
    read = read_fields("http://a/", {"Content-Type": kind}, body.encode())
    for name, values in sent.items():
        if any(value.lstrip().startswith(("[", "{")) for value in values):  # JSON in a field is also unpacked
            assert set(values) <= set(read[name])
        else:
            assert read[name] == values


@given(sent_fields)
def test_a_query_and_a_form_give_the_same_fields(sent):
    kind, body = as_form(sent)
    assert read_fields(f"http://a/?{body}", {}, None) == read_fields("http://a/", {"content-type": kind}, body.encode())


@given(
    st.sampled_from([encode({})[0] for encode in (as_form, as_json, as_multipart)] + ["", "multipart/"]),
    st.binary() | joined([*PIECES, "--edge\r\n", "Content-Disposition: form-data", "\r\n", "; name="]).map(str.encode),
)
def test_any_body_gives_fields_that_a_trace_can_hold(kind, body):
    fields = read_fields("http://a/", {"Content-Type": kind}, body)
    assert trace.Request(id=1, method="POST", url="http://a/", type="fetch", fields=fields).fields == fields


@given(texts)
def test_a_secret_is_masked_in_any_spelling(text):
    secret = f"pw-{text}-end"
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
