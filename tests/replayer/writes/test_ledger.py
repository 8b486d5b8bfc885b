"""The ledger as a state machine: runs write, get evidence, lose their disk, die and are settled, in any order.

After each move, the SQLite database must agree with a plain model of it.
"""

import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass, field
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from pydantic import ValidationError

from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.result import Entry, Result
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Finding
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.running.settling import Settler
from wellworn.library.database import transaction
from wellworn.library.home import open_home
from wellworn.library.runs import pruning
from wellworn.library.runs.history import Run, Runs, days_ago, digest
from wellworn.replayer.verdict import from_ledger
from wellworn.replayer.writes import state
from wellworn.replayer.writes.ledger import RunLedger
from wellworn.replayer.writes.reply import Reply

FILE = workflow_file.loads("""wellworn: 1
name: order
task: Order
site: http://a
steps:
  - {click: button "Add", irreversible: adds, sends: POST /cart, proof: final}
  - {click: button "Note", irreversible: notes, sends: POST /notes, proof: [{load: /notes, one_more: row}]}
  - {click: button "Pay", irreversible: pays, sends: POST /pay}
final: [{load: /orders, one_more: row}]
""")
PLAN = WritePlan(FILE.workflow)
ADD, NOTE, PAY = WRITES = list(PLAN)
REQUESTS, CLAIMS, SECRET = ["for Ann", "for Bo"], ["one row", "another row"], "quay-77"
INTERRUPTED = RunStopped("interrupted", "The run was interrupted.", retryable=True)

SENT, REFUSED, ON_FRESH_PAGE = ("sent", None), ("refused", None), ("proved", "fresh page")
HOLDS, FAILS = (Finding(dimension="stored", evidence="a row", holds=holds) for holds in (True, False))
EVIDENCE = [
    (state.ProofHeld(NOTE.proof), ON_FRESH_PAGE),
    (state.ProofHeld([Check(backend="count_orders")]), ("proved", "backend")),
    (state.ProofHeld([]), SENT),
    (state.SiteAccepted([Reply(200), Reply(303)]), ("proved", "response")),
    (state.SiteAccepted([Reply(200), Reply(500)]), SENT),
    (state.SiteAccepted([Reply()]), SENT),
    (state.SiteAccepted([]), SENT),
    (state.SiteRefused([Reply(422)]), REFUSED),
    (state.SiteRefused([]), SENT),
    (state.FindingsHeld([HOLDS]), ON_FRESH_PAGE),
    (state.FindingsHeld([HOLDS, FAILS]), SENT),
    (state.FindingsHeld([]), SENT),
    (state.OwnRunEnded(Result(status="succeeded")), ON_FRESH_PAGE),
    (state.OwnRunEnded(Result(status="failed")), REFUSED),
    (state.OwnRunEnded(Result(status="partial")), SENT),
    (state.OwnRunEnded(Result(status="uncertain")), SENT),
    (state.PersonSaid(is_done=True), ("proved", "person")),
    (state.PersonSaid(is_done=False), REFUSED),
]


@pytest.mark.parametrize(("evidence", "shown"), EVIDENCE)
def test_what_evidence_shows(evidence, shown):
    entry = Entry(number=1, what="pays")
    state.settle(entry, evidence)
    assert (entry.state, entry.proof) == shown


@pytest.mark.parametrize(("name", "value"), [("state", "proved"), ("proof", "person")])
def test_a_state_cannot_be_set_without_evidence(name, value):
    with pytest.raises(ValidationError, match="frozen"):
        setattr(Entry(number=1, what="pays"), name, value)


@pytest.mark.parametrize(("is_last_round", "shown"), [(False, "sent"), (True, "proved")])
def test_only_the_last_round_proves_a_write_that_waits_for_final(is_last_round, shown):
    """An earlier round reads only some of the `final` checks."""
    added = Entry(number=1, what="adds", write=ADD.id)
    paid = Entry(number=2, what="pays", write=PAY.id, is_last_round=is_last_round)
    state.settle_by_proof(paid, state.ProofHeld(PAY.proof), [added, paid], PLAN)
    assert (added.state, paid.state) == (shown, "proved")


def test_a_write_that_the_disk_does_not_take_may_not_be_sent(home):
    with closing(Runs(open_home(home))) as store:
        log = state.WriteLog(RunLedger(store, "a run", Masker()))
        store.db.execute("PRAGMA query_only = True")
        with pytest.raises(OSError):
            log.enter(Entry(number=1, what="pays"), "POST /pay", at_most_once=True)
        assert log.entries == []


@dataclass(eq=False)
class ModelWrite:
    claim: str
    known: tuple = SENT  # to the run that made it
    stored: tuple = SENT


@dataclass(eq=False)
class ModelRun:
    id: str
    request: str
    key: str | None
    log: state.WriteLog | None  # None once the run has ended or died
    writes: list[ModelWrite] = field(default_factory=list)
    status: str | None = None

    @property
    def stored_states(self):
        return [write.stored[0] for write in self.writes]


def status_from(states):
    """Of a run that was interrupted."""
    if "sent" in states:
        return "uncertain"
    if len(states) == len(WRITES) and states[-1] == "proved":
        return "succeeded"
    return "partial" if "proved" in states else "failed"


def run_now(work):
    """With no event loop, since pytest-playwright may hold this thread's. Nothing here has to wait."""
    with suppress(StopIteration):
        work.send(None)
        pytest.fail("It waits for something.")


class LedgerMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = Runs(open_home(self.folder.name))
        self.disk_works = True
        self.runs, self.writes_in_order, self.runs_begun = [], [], 0

    def teardown(self):
        self.store.close()
        self.folder.cleanup()

    def running(self):
        return [run for run in self.runs if run.log]

    def able_to_write(self):
        """A refusal ends a run."""
        going_on = [run for run in self.running() if all(write.known != REFUSED for write in run.writes)]
        return [run for run in going_on if len(run.writes) < len(WRITES)]

    def having_written(self):
        return [run for run in self.running() if run.writes]

    def over(self):
        return [run for run in self.runs if not run.log]

    def learn(self, write, shown):
        if write.known == SENT:
            write.known = shown
        if self.disk_works:
            write.stored = write.known

    @initialize(claims=st.lists(st.sampled_from(CLAIMS), min_size=1, max_size=len(WRITES)))
    def start_with_writes(self, claims):
        self.begin_a_run(REQUESTS[0], has_key=False)
        for claim in claims:
            self.send(self.runs[0], claim)

    @precondition(lambda self: self.disk_works and len(self.running()) < 2)
    @rule(request=st.sampled_from(REQUESTS), has_key=st.booleans())
    def begin_a_run(self, request, has_key):
        self.runs_begun += 1
        run_id = f"{self.runs_begun:012}"
        key = f"key {run_id}" if has_key else None
        run = Run(run_id, key, request, "order", "order.yaml", digest(FILE.text), "http://a", {}, days_ago(9), None)
        self.store.begin(run, FILE.text)
        log = state.WriteLog(RunLedger(self.store, run_id, Masker({"pin": SECRET})))
        self.runs.append(ModelRun(run_id, request, key, log))

    @precondition(able_to_write)
    @rule(claim=st.sampled_from(CLAIMS), data=st.data())
    def send_a_write(self, claim, data):
        self.send(data.draw(st.sampled_from(self.able_to_write())), claim)

    def send(self, run, claim):
        planned = WRITES[len(run.writes)]
        entry = Entry(number=run.log.next_number, what=SECRET, write=planned.id, claim=claim, ends_task=planned is PAY)
        entry.values, entry.ids, entry.page = {"pin": SECRET}, {"pin": [SECRET]}, f"http://a/?pin={SECRET}"
        if not self.disk_works:
            with pytest.raises(OSError):
                run.log.enter(entry, "POST /", at_most_once=True)
            return
        run.log.enter(entry, f"POST /?pin={SECRET}", at_most_once=True)
        run.writes.append(ModelWrite(claim))
        self.writes_in_order.append(run.writes[-1])

    @precondition(having_written)
    @rule(case=st.sampled_from(EVIDENCE), data=st.data())
    def get_evidence(self, case, data):
        evidence, shown = case
        run = data.draw(st.sampled_from(self.having_written()))
        place = data.draw(st.integers(0, len(run.writes) - 1))
        run.log.settle(run.log.entries[place], evidence)
        self.learn(run.writes[place], shown)

    @precondition(having_written)
    @rule(data=st.data())
    def read_the_proof_of_the_last_write(self, data):
        self.prove(data.draw(st.sampled_from(self.having_written())))

    def prove(self, run):
        planned, entries = WRITES[len(run.writes) - 1], run.log.entries
        run.log.save(*state.settle_by_proof(entries[-1], state.ProofHeld(planned.proof), entries, PLAN))
        if planned is PAY and run.writes[0].known == SENT:  # ADD waits for the final checks, and NOTE does not
            self.learn(run.writes[0], ON_FRESH_PAGE)
        self.learn(run.writes[-1], SENT if planned is ADD else ON_FRESH_PAGE)

    @precondition(lambda self: self.disk_works and self.running())
    @rule(data=st.data())
    def end_a_run(self, data):
        self.end(data.draw(st.sampled_from(self.running())))

    def end(self, run):
        result = from_ledger(FILE.workflow, run.log.entries, INTERRUPTED)
        self.store.finish(run.id, result)
        run.log, run.status = None, status_from([write.known[0] for write in run.writes])
        assert result.retryable == (run.status == "failed")

    @precondition(lambda self: self.disk_works)
    @rule(request=st.sampled_from(REQUESTS), has_key=st.booleans(), claim=st.sampled_from(CLAIMS))
    def make_a_whole_run(self, request, has_key, claim):
        """The single moves seldom add up to one."""
        self.begin_a_run(request, has_key)
        for _ in WRITES:
            self.send(self.runs[-1], claim)
            self.prove(self.runs[-1])
        self.end(self.runs[-1])

    @precondition(lambda self: self.disk_works)
    @rule(request=st.sampled_from(REQUESTS), has_key=st.booleans(), claim=st.sampled_from(CLAIMS))
    def make_a_run_that_is_refused(self, request, has_key, claim):
        self.begin_a_run(request, has_key)
        run = self.runs[-1]
        self.send(run, claim)
        run.log.settle(run.log.entries[0], state.SiteRefused([Reply(422)]))
        self.learn(run.writes[0], REFUSED)
        self.end(run)

    @rule()
    def lose_or_regain_the_disk(self):
        self.disk_works = not self.disk_works
        self.store.db.execute(f"PRAGMA query_only = {not self.disk_works}")

    @precondition(having_written)
    @rule()
    def die_and_start_again(self):
        self.store.close()
        self.store, self.disk_works = Runs(self.store.home), True
        for run in self.runs:
            run.log = None

    @precondition(lambda self: self.disk_works and self.over())
    @rule(is_done=st.booleans(), data=st.data())
    def settle_by_word(self, is_done, data):
        run = data.draw(st.sampled_from(self.over()))
        settling = Settler(self.store, browser=None).by_word(self.store.get(run.id), is_done=is_done)
        if run.status not in (None, "uncertain") or (is_done and "sent" not in run.stored_states):
            with pytest.raises(BadInput):
                run_now(settling)
            return
        run_now(settling)
        for write in run.writes:
            if write.stored == SENT:
                write.stored = ("proved", "person") if is_done else REFUSED
        run.status = status_from(run.stored_states)

    @precondition(lambda self: self.disk_works and self.over())
    @rule()
    def prune(self):
        """The model keeps the writes of a pruned run, so those must not matter to a write in doubt."""
        with mock.patch.object(pruning, "ALWAYS_KEPT", 0), transaction(self.store.db):
            forgotten = pruning.prunable(self.store.db, days=1).get("order", [])
            pruning.prune(self.store.db, forgotten)
        for run in [run for run in self.runs if run.id in forgotten]:
            assert run.key is None and run.status in ("succeeded", "failed") and "sent" not in run.stored_states
            self.runs.remove(run)

    @invariant()
    def each_run_is_as_in_the_model(self):
        for run in self.runs:
            stored, result = self.store.entries(run.id), self.store.get(run.id).result
            assert [(entry.state, entry.proof) for entry in stored] == [write.stored for write in run.writes]
            assert (result and result.status) == run.status
            assert not any(SECRET in entry.model_dump_json() for entry in stored)
            if run.log:
                assert [(one.state, one.proof) for one in run.log.entries] == [write.known for write in run.writes]

    @invariant()
    def a_request_with_a_write_in_doubt_is_found(self):
        for request in REQUESTS:
            in_doubt = [run.id for run in self.runs if run.request == request and "sent" in run.stored_states]
            found = self.store.unsettled(request)
            assert (found and found.id) == (in_doubt[-1] if in_doubt else None)

    @invariant()
    def a_key_is_spent_unless_all_its_writes_were_refused(self):
        spent = [run.key for run in self.runs if run.key and set(run.stored_states) - {"refused"}]
        assert [run.key for run in self.store.spent("order", "http://a", but="another key")] == spent[::-1]

    @invariant()
    def a_write_in_doubt_knows_the_later_ones_that_could_pass_for_it(self):
        for run in self.runs:
            for write, entry in zip(run.writes, self.store.entries(run.id), strict=True):
                if write.stored == SENT:
                    later = self.writes_in_order[self.writes_in_order.index(write) + 1 :]
                    alike = [one for one in later if one.claim == write.claim and one.stored != REFUSED]
                    assert self.store.rivals(run.id, entry) == len(alike)


TestLedger = LedgerMachine.TestCase
TestLedger.settings = settings(max_examples=settings().max_examples // 2, stateful_step_count=30)
