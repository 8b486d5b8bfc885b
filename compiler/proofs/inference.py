"""Infers what proves a write, from how the recorded pages differ before and after it."""

from collections.abc import Iterator

from wellworn.compiler.proofs.chosen_records import removed, state_changed
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.proofs.forms import (
    boxes_in_form,
    fields_of_the_new_record,
    in_the_new_records_form,
    kept_in_form,
    switched,
    ticks_kept,
)
from wellworn.compiler.proofs.shown_values import values_shown
from wellworn.compiler.steps.checks import in_words
from wellworn.core.workflow.compare import spelled
from wellworn.core.workflow.model import Check

# The best first.
_KINDS = (switched, removed, values_shown, in_the_new_records_form, kept_in_form, ticks_kept, state_changed)


def infer_proof(evidence: Evidence) -> list[Check]:
    """The best proof that the site has not refuted, or no check at all."""
    write, decisions = evidence.write, evidence.line.decisions
    proof = (
        decisions.choose("proof", write.order, f"What proves `{write.step}`?", _proofs(evidence), spell=in_words) or []
    )
    if len(proof) < 2:
        return proof
    # A form may have fields that the site does not keep with the record, such as a summary of the edit.
    question = f"Is this a part of the proof of `{write.step}`?"
    parts = (
        decisions.choose("check", write.order, question, ([one], []), part=spelled(one), spell=in_words)
        for one in proof
    )
    return [check for part in parts for check in part or []]


def _proofs(evidence: Evidence) -> Iterator[list[Check]]:
    if evidence.is_sent_again():
        return
    # Only the form shows that the old text was kept.
    first = [kept_in_form] if evidence.old_texts else []
    weak = []  # they show that something happened to the record, but none of its new values
    for kind in (*first, *_KINDS):
        for checks in filter(None, kind(evidence)):
            proof = checks + fields_of_the_new_record(evidence, checks) + boxes_in_form(evidence, checks)
            if evidence.changes and evidence.value_names(in_words(proof)).isdisjoint(evidence.changes):
                weak.append(proof)
            else:
                yield proof
    yield from weak
