"""A history of runs that a test writes itself, through the real ledger."""

from dataclasses import replace

from tests.support.folders import ROOT
from wellworn.core.result import Entry, Result, Write
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.library.runs.history import days_ago
from wellworn.library.runs.invocation import Invocation
from wellworn.replayer.session import Settings

_STATES = {"succeeded": "proved", "partial": "proved", "uncertain": "sent"}


class PastRuns:
    """Runs of the example send-mail, which is copied to `folder`."""

    def __init__(self, runs, folder):
        self.runs, self.folder, self.path = runs, folder, folder / "send-mail.yaml"
        folder.mkdir(exist_ok=True)
        self.path.write_text((ROOT / "workflows/send-mail.yaml").read_text())
        self.file = replace(workflow_file.load(self.path), path=self.path.name)
        self.by_run = Invocation(str(folder), "run", ["send-mail.yaml"])
        self.by_batch = Invocation(str(folder), "batch", ["send-mail.yaml", "rows.csv"], {"--out": ["my results.csv"]})

    def add(self, status, cause=None, *, subject="Hi", key=None, by=None, write=None, account="", days=0, **told):
        """Returns the run's id. With the status None, the run has crashed."""
        values = {"recipient": "bo@example.com", "subject": subject, "message": "Hello"}
        settings = Settings("dry run" if told.pop("is_dry", status == "rehearsed") else "send")
        job = prepare(self.file, values, secrets={"password": "quiet-heron-77"}, settings=settings)
        run = replace(job, account=account, invocation=by or self.by_run).new_run(key)
        self.runs.begin(replace(run, started=days_ago(days)), self.file.text)
        writes = []
        if state := write or _STATES.get(status):
            self.runs.record(run.id, Entry(number=1, what="send", write="POST /compose", state=state))
            writes = [Write(number=1, what="send", state=state)]
        if status:
            told = {"reason": "" if status == "succeeded" else "It went wrong.", "workflow": "send-mail", **told}
            self.runs.finish(run.id, Result(status=status, cause=cause, run=run.id, writes=writes, **told))
        return run.id
