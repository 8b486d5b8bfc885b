"""The verdict on a write, for each thing that may be observed of it."""

import itertools
from dataclasses import replace

import pytest

from wellworn.replayer.writes.reply import Reply
from wellworn.replayer.writes.write_verdict import (
    InDoubt,
    LookAt,
    Observed,
    Pending,
    ProofResult,
    Proved,
    Refused,
    caveat_of,
    verdict_on_write,
)

OK, INVALID, CRASH = Reply(200), Reply(422), Reply(500)
UNREAD, LOST, NO_CONNECTION = Reply(), Reply(was_lost=True), Reply(connected=False)
HELD, MISSING = ProofResult(), ProofResult("it is not listed")
PART_SENT = "only a part of it was sent"

NOT_LISTED = InDoubt("it is not listed")
NO_OTHER_PROOF = InDoubt("the workflow has no other proof of it")
HELD_BEFORE = InDoubt("it was refused, and its proof may have been true before the write")
PART_REFUSED = InDoubt("a part of it was refused")
NEVER_ARRIVED = Refused("unreachable", "The site took no connection, so the write did not arrive.", retryable=True)
SAID_NO = Refused("refused", "The site refused the write with 422.")


def checked(*replies, **more):
    return Observed("checks", list(replies), **more)


def by_response(*replies, **more):
    return Observed("response", list(replies), **more)


def unproved(*replies, **more):
    return Observed("nothing yet", list(replies), **more)


VERDICTS = {
    "a good reply is no proof": (checked(OK), LookAt("proof")),
    "the proof holds": (checked(OK, proof=HELD), Proved("checks")),
    "a good reply, yet nothing stored": (checked(OK, proof=MISSING), NOT_LISTED),
    "stored in spite of a crash": (checked(CRASH, page_broke=True, proof=HELD), Proved("checks")),
    "a crash is no refusal": (checked(CRASH, records="unchanged", proof=MISSING), NOT_LISTED),
    "nor is a proxy's 499": (checked(Reply(499), records="unchanged", proof=MISSING), NOT_LISTED),
    "stored though the reply was lost": (checked(LOST, proof=HELD), Proved("checks")),
    "a lost reply, and nothing stored yet": (checked(LOST, proof=MISSING), NOT_LISTED),
    "unseen by the guard, and stored": (checked(proof=HELD), Proved("checks")),
    "unseen by the guard, and not stored": (checked(proof=MISSING), NOT_LISTED),
    "no connection": (checked(NO_CONNECTION), NEVER_ARRIVED),
    "no connection outranks a proof": (checked(NO_CONNECTION, NO_CONNECTION, proof=HELD), NEVER_ARRIVED),
    "one of two requests arrived": (checked(OK, NO_CONNECTION, proof=MISSING), NOT_LISTED),
    "a refusal is not taken at its word": (checked(INVALID), LookAt("records")),
    "refused, and nothing changed": (checked(INVALID, records="unchanged"), SAID_NO),
    "refused, and signed out": (
        checked(INVALID, records="signed out"),
        replace(SAID_NO, cause="login", retryable=True),
    ),
    "refused, yet the count moved": (checked(INVALID, records="maybe changed", has_baseline=True), LookAt("proof")),
    "refused, yet counted": (
        checked(INVALID, records="maybe changed", has_baseline=True, proof=HELD),
        Proved("checks"),
    ),
    "refused, yet it names a new record": (
        checked(INVALID, records="maybe changed", names_new_record=True, proof=HELD),
        Proved("checks"),
    ),
    "refused, and the count is wrong": (
        checked(INVALID, records="maybe changed", has_baseline=True, proof=MISSING),
        NOT_LISTED,
    ),
    "refused, with a proof that counts nothing": (checked(INVALID, records="maybe changed", proof=HELD), HELD_BEFORE),
    "one of two requests refused": (checked(OK, INVALID, records="unchanged", proof=HELD), PART_REFUSED),
    "a form that came back is not taken at its word": (checked(OK, form_complaint="Too long"), LookAt("records")),
    "the form came back, and nothing changed": (
        checked(OK, form_complaint="Too long", records="unchanged"),
        Refused("refused", "The site sent the form back: Too long"),
    ),
    "the form came back, yet counted": (
        checked(OK, form_complaint="Saved", records="maybe changed", has_baseline=True, proof=HELD),
        Proved("checks"),
    ),
    "a new complaint outranks a proof": (
        checked(OK, new_complaint="Taken.", proof=HELD),
        InDoubt("the page then complained: Taken"),
    ),
    "a caveat outranks a proof": (checked(OK, caveat=PART_SENT, proof=HELD), InDoubt(PART_SENT)),
    "a refusal outranks a caveat": (checked(INVALID, caveat=PART_SENT, records="unchanged"), SAID_NO),
    "by response: the page must agree too": (by_response(OK), LookAt("proof")),
    "by response: accepted": (by_response(OK, Reply(303), proof=HELD), Proved("response")),
    "by response: the page disagrees": (by_response(OK, proof=MISSING), NOT_LISTED),
    "by response: a crash": (by_response(CRASH, proof=HELD), NO_OTHER_PROOF),
    "by response: the next page broke": (by_response(OK, page_broke=True, proof=HELD), NO_OTHER_PROOF),
    "by response: one reply could not be read": (by_response(OK, UNREAD, proof=HELD), NO_OTHER_PROOF),
    "by response: unseen by the guard": (by_response(proof=HELD), NO_OTHER_PROOF),
    "by response: refused": (by_response(INVALID, records="unchanged"), SAID_NO),
    "no proof: accepted": (unproved(OK), Pending()),
    "no proof: unseen by the guard": (unproved(), Pending()),
    "no proof: the reply was lost": (unproved(LOST), NO_OTHER_PROOF),
    "no proof: the next page broke": (unproved(OK, page_broke=True), NO_OTHER_PROOF),
    "no proof: no connection": (unproved(NO_CONNECTION), NEVER_ARRIVED),
}


@pytest.mark.parametrize(("seen", "verdict"), VERDICTS.values(), ids=VERDICTS)
def test_the_verdict(seen, verdict):
    assert verdict_on_write(seen) == verdict


@pytest.mark.parametrize(
    ("status", "cause", "retryable"),
    [
        (400, "refused", False),
        (401, "login", True),
        (403, "refused", False),
        (408, "refused", True),
        (409, "refused", False),
        (429, "refused", True),
    ],
)
def test_which_refusals_may_be_tried_again(status, cause, retryable):
    verdict = verdict_on_write(checked(Reply(status), records="unchanged"))
    assert verdict == Refused(cause, f"The site refused the write with {status}.", retryable)


def test_a_refusal_quotes_the_first_words_that_its_page_shows():
    page = "<head><title>Shop</title></head><script>x()</script><h1>No</h1>\n<p>Name taken</p>" + "!" * 500
    verdict = verdict_on_write(checked(Reply(422, text=page), records="unchanged"))
    assert verdict.message == "The site refused the write with 422: " + "No Name taken ".ljust(200, "!")


def every_observation():
    kinds = [OK, INVALID, CRASH, UNREAD, LOST, NO_CONNECTION]
    choices = {
        "proved_by": ["checks", "response", "nothing yet"],
        "replies": [list(some) for count in range(3) for some in itertools.combinations_with_replacement(kinds, count)],
        "caveat": ["", PART_SENT],
        "has_baseline": [False, True],
        "names_new_record": [False, True],
        "page_broke": [False, True],
        "form_complaint": [None, "Too long"],
        "records": [None, "unchanged", "maybe changed", "signed out"],
        "proof": [None, HELD, MISSING],
    }
    for chosen in itertools.product(*choices.values()):
        yield Observed(**dict(zip(choices, chosen, strict=True)))


def observations_judged(kind):
    found = [(seen, verdict) for seen in every_observation() if isinstance(verdict := verdict_on_write(seen), kind)]
    assert found
    return found


def test_nothing_is_proved_without_a_proof_that_a_later_settling_would_accept_too():
    for seen, verdict in observations_judged(Proved):
        assert (seen.proof, verdict.by, caveat_of(seen)) == (HELD, seen.proved_by, ""), seen
        if verdict.by == "response":
            assert seen.replies and all(reply == OK for reply in seen.replies), seen


def test_a_write_that_arrived_is_refused_only_after_a_look_at_the_records():
    for seen, _ in observations_judged(Refused):
        took_no_connection = seen.replies and all(reply == NO_CONNECTION for reply in seen.replies)
        assert took_no_connection or seen.records in ("unchanged", "signed out"), seen


def test_nothing_is_looked_at_twice():
    for seen, verdict in observations_judged(LookAt):
        assert getattr(seen, verdict.what) is None, seen
