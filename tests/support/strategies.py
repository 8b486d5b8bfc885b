"""Hypothesis strategies for the formats. conftest.py makes every run draw the same examples."""

from hypothesis import strategies as st

from wellworn.core import trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import VERSION, Check, Dialog, Fingerprint, Parameter, Sends, Step, Workflow
from wellworn.core.workflow.target import KINDS, Target

# What means something in a template, a target, an address or YAML.
PIECES = [*"ab Z9\"'\\$#{}*:|&%+/?=.-[](),!>@`~\n\t\r\x85\u2028\ufeffé会🌱", "${x}", "no", "007", "null", "<b>"]
PIECES += [" in ", " #", ": ", "- ", "---"]


def joined(pieces, separator="", min_size=0, max_size=6):
    return st.lists(st.sampled_from(pieces), min_size=min_size, max_size=max_size).map(separator.join)


texts = joined(PIECES) | st.text(max_size=12)
filled_texts = texts.filter(bool)
_template_parts = texts.map(template.escape) | st.sampled_from(["${x}", "${x|digits}", "${*}", "${#}"])
templates = st.lists(_template_parts, max_size=3).map("/".join)  # joined bare, "$" and "{" would open a slot

_positions = st.tuples(st.integers(1, 3), st.integers(3, 5))
_lone_targets = st.builds(Target, st.just("css"), filled_texts) | st.builds(
    Target,
    kind=st.sampled_from(sorted(KINDS - {"css"})),
    name=st.none() | templates,
    holding=st.lists(templates, max_size=2).map(tuple),
    after=st.none() | templates.filter(bool),
    under=st.none() | templates.filter(bool),
    nth=st.none() | _positions,
)
targets = st.builds(Target.inside, _lone_targets, st.none() | _lone_targets)
_target_texts = st.builds(Target, st.sampled_from(["button", "row"]), templates).map(str)

_checks = st.one_of(
    st.builds(Check, shows=st.lists(_target_texts, min_size=1, max_size=2)),
    st.builds(Check, value=_target_texts, equals=templates),
    st.builds(Check, one=_target_texts, has=st.dictionaries(texts, templates, max_size=2)),
)
_sends = st.builds(Sends, request=st.just("POST /a"), fields=st.dictionaries(texts, templates, max_size=2))
steps = st.one_of(
    st.builds(Step, fill=_target_texts, with_=templates, after=st.lists(_checks, max_size=2)),
    st.builds(Step, select=_target_texts, with_=st.lists(templates, min_size=1, max_size=2)),
    st.builds(Step, click=_target_texts, in_=st.none() | _target_texts, optional=st.booleans()),
    st.builds(Step, click=_target_texts, dialogs=st.lists(st.builds(Dialog, says=templates), max_size=1)),
    st.builds(Step, click=_target_texts, irreversible=filled_texts, sends=st.lists(_sends, max_size=2)),
    st.builds(Step, read=_target_texts, as_=st.just("rows"), columns=st.lists(texts, max_size=2)),
)
_parameters = st.builds(Parameter, type=st.just("string"), example=texts, enum=st.none() | st.lists(texts, max_size=2))
_fingerprints = st.builds(Fingerprint, label=texts, near=st.lists(texts, max_size=2))
workflows = st.builds(
    Workflow,
    wellworn=st.just(VERSION),
    name=st.sampled_from(["a", "no", "007"]),
    task=templates,
    site=st.just("http://a"),
    parameters=st.fixed_dictionaries({"x": _parameters}),
    steps=st.lists(steps, min_size=1, max_size=3),
    fingerprints=st.dictionaries(_target_texts, _fingerprints, max_size=1),
)

sent_fields = st.dictionaries(filled_texts, st.lists(texts, min_size=1, max_size=2), max_size=3)
events = st.one_of(
    st.builds(trace.Action, verb=st.just("fill"), value=texts, chosen=sent_fields, time=st.floats(0, 1e6)),
    st.builds(trace.Request, method=st.just("POST"), url=st.just("http://a"), type=texts, fields=sent_fields),
    st.builds(trace.Page, id=texts, document=texts, url=st.just("http://a"), xml=texts),
    st.builds(trace.NativeDialog, type=texts, message=texts, answer=st.none() | texts),
    st.builds(trace.Signal, text=texts),
    st.builds(trace.Finding, evidence=texts),
)
