"""The request that brings a proof's list. Nothing may be counted before it has been answered."""

from wellworn.compiler.calls import address_of, intents_of
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.timeline import RecordedRequest
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.walk import names_in

WITH_THE_PAGE = "the list comes with the page"


def with_list_request(check: Check, evidence: Evidence) -> Check:
    """A try-out sees which reply holds the record. Until then, it is the request that the write made again."""
    if check.listed:
        return check.model_copy(update={"listed": with_list_request(check.listed, evidence)})
    if not check.count:
        return check
    line = evidence.line
    again = set(map(_signature, filter(_brings_data, evidence.write.calls)))
    others = list(filter(_brings_data, [*line.second_look_calls, *line.calls[::-1]]))
    likely = [call for call in others if _signature(call) in again and call not in evidence.write.calls]

    def pattern(call: RecordedRequest) -> str:
        return f"{call.event.method} {evidence.addresses.to_recognise(call.event.url)}"

    ranked = dict.fromkeys([*map(pattern, likely), WITH_THE_PAGE, *map(pattern, others)])
    # A request that names a value which is not in the page's address is one record's own, and not the list's.
    options = [one for one in ranked if names_in(one) <= names_in([check.load, check.steps])]
    question = f"Which request brings the list at {check.load}?"
    chosen = line.decisions.choose("list request", evidence.write.order, question, options, part=check.load)
    return check.model_copy(update={"fetches": None if chosen == WITH_THE_PAGE else chosen})


def _signature(call: RecordedRequest) -> tuple[str, ...]:
    return *address_of(call.request), *intents_of(call.request)


def _brings_data(call: RecordedRequest) -> bool:
    return call.event.type in ("xhr", "fetch") and call.role in ("navigation", "read") and call.status == 200
