"""The writes of an agent that explores: its own, and those of the workflows that it uses."""

from dataclasses import dataclass, field

from wellworn.agent.policy import UnlistedWrite
from wellworn.core.result import Entry, Result
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Finding
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.same_write import Likeness
from wellworn.engine.preparing.job import Job
from wellworn.replayer.writes.ledger import NoLedger
from wellworn.replayer.writes.state import FindingsHeld, SiteRefused, WriteLog, settle


@dataclass
class OwnWrites:
    log: WriteLog = field(default_factory=lambda: WriteLog(NoLedger()))
    at_most_once: bool = True
    runs: list[tuple[Job, Result]] = field(default_factory=list)  # of the workflows that were used
    _sent: list[tuple[UnlistedWrite, Entry]] = field(default_factory=list)

    def enter(self, sent: UnlistedWrite) -> None:
        entry = Entry(number=self.log.next_number, what="the agent's write")
        self.log.enter(entry, str(sent.request), at_most_once=self.at_most_once)
        self._sent.append((sent, entry))

    def enter_use(self, job: Job) -> Entry:
        """Adds the use of a workflow to the ledger, so that the task does not look unstarted if the process is killed.

        Raises OSError if the ledger fails.
        """
        entry = Entry(number=self.log.next_number, what=f"the workflow {job.workflow.name}")
        self.log.enter(entry, None, at_most_once=self.at_most_once)
        return entry

    def note_replies(self) -> None:
        for sent, entry in self._sent:
            if sent.reply:
                entry.response = sent.reply.status
                if sent.was_refused:
                    settle(entry, SiteRefused([sent.reply]))

    def settle_by(self, findings: list[Finding]) -> RunStopped | None:
        """Settles the writes of a session that has not failed its verdict. If they stay in doubt, returns why."""
        standing = [entry for entry in self.log.entries if entry.state != "refused"]
        if standing:
            standing[-1].ends_task = True
        in_doubt = [entry for entry in standing if entry.state == "sent"]
        if in_doubt and (doubts := [finding.evidence for finding in findings if not finding.holds]):
            return RunStopped("unproved", f"The agent's write was sent, and is not proved. {' '.join(doubts)}")
        for entry in in_doubt:
            settle(entry, FindingsHeld(findings))
        return None

    def would_repeat(self, job: Job) -> bool:
        if any(job.request == earlier.request and result.status != "failed" for earlier, result in self.runs):
            return True
        return any(_is_write_of(job, sent.request) for sent, _ in self._sent if not sent.was_refused)

    def objection(self, request: Outgoing) -> str | None:
        for job, result in self.runs:
            if result.status != "failed" and _is_write_of(job, request):
                return f"{job.workflow.name} has sent this write already"
        return None

    def reroute(self, request: Outgoing) -> bool:
        return False  # no workflow's write is due

    def is_padded(self, request: Outgoing) -> bool:
        return False  # the agent supplies all of the text anyway


def _is_write_of(job: Job, request: Outgoing) -> bool:
    patterns = (sends for step in job.workflow.writes for sends in step.sends)
    return any(Likeness(request, sends, job.workflow.site, job.params).is_as_far_as_known for sends in patterns)
