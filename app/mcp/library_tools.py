"""The tools with which a client reads, edits and tries the library's workflows. None puts a version in use."""

from dataclasses import replace
from functools import partial

from wellworn.agent.prompts import brief
from wellworn.agent.tools import Outcome, Refusal, Tool, arguments, text
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.keeping.checked_edits import edited
from wellworn.engine.preparing.job import prepare
from wellworn.engine.preparing.values import checked_values
from wellworn.engine.running.engine import Engine
from wellworn.engine.tryout.readiness import readiness
from wellworn.engine.tryout.starting import Means, try_alone
from wellworn.library.versions.store import Version
from wellworn.mcp.pending_calls import PendingCalls
from wellworn.mcp.permissions import Permissions
from wellworn.review.describing import describe
from wellworn.review.linting import lint

_READY = "Ready: it ran until its end, or until a step that may write."
_WORKFLOW = text("NAME for the version in use, or NAME@N.", minLength=1, maxLength=200)
_CHANGE = arguments({"old": text("A piece of the YAML that occurs once.", minLength=1), "new": text("")})
_VALUES = {"type": "object", "additionalProperties": text(""), "description": "In place of the examples."}


class LibraryTools:
    def __init__(self, permissions: Permissions, engine: Engine) -> None:
        self._permissions, self._library, self._home = permissions, engine.library, engine.home
        self._line = PendingCalls()

    def tools(self) -> list[Tool]:
        changes = {"type": "array", "items": _CHANGE, "minItems": 1, "maxItems": 50}
        return [
            Tool(
                "show",
                "Describe a workflow, and give its YAML. Without a name, list the workflows and their states.",
                arguments(workflow=_WORKFLOW),
                self._show,
                is_read_only=True,
            ),
            Tool(
                "edit",
                "Mend a workflow, such as a renamed button. The result is a new candidate. It is refused if it checks "
                "less than before, or changes the task or the login.",
                arguments({"workflow": _WORKFLOW, "changes": changes}),
                self._edit,
            ),
            Tool(
                "try",
                "Run a workflow on its site up to its first write, which is held. Says whether it still fits.",
                arguments({"workflow": _WORKFLOW}, values=_VALUES),
                self._try,
                is_read_only=True,
            ),
        ]

    async def close(self) -> None:
        await self._line.close()

    def _versions(self) -> list[Version]:
        return [version for version in self._library.select() if self._permissions.covers(version.site)]

    def _open(self, name: str) -> tuple[Version, WorkflowFile]:
        """Another site's workflow is treated as unknown."""
        known = any(name in (version.name, str(version)) for version in self._versions())
        if not known or not self._permissions.covers((version := self._library.current(name)).site):
            raise Refusal(f"There is no workflow {name}. Call show without a name for the list.")
        file = self._library.file(version)
        if any(warning.hidden for warning in lint(file)):
            raise Refusal(f"{version} seems to have a secret written out. `wellworn lint {version}` shows the user.")
        return version, file

    async def _show(self, workflow: str = "") -> Outcome:
        if not workflow:
            listed = [f"- {one} ({one.state}): {one.task}" for one in self._versions() if one.state != "retired"]
            return Outcome("\n".join(listed) or "There is no workflow yet.")
        version, file = self._open(workflow)
        lines = [
            "  " * line.depth + (f"{line.number}. " if line.number else "") + line.text
            for line in describe(file.workflow)
        ]
        return Outcome(brief((f"{version} is {version.state}.", lines), ("Its YAML:", [yaml_of(file)])))

    async def _edit(self, workflow: str, changes: list[dict[str, str]]) -> Outcome:
        old, file = self._open(workflow)
        result = edited(file, [(change["old"], change["new"]) for change in changes])
        new = self._library.add(result, "agent", f"{old} was edited through MCP")
        return Outcome(f"The edit is {new}, which is {new.state}. Call try with that name. {way_into_use(new)}")

    async def _try(self, workflow: str, values: dict[str, str] | None = None) -> Outcome:
        version, file = self._open(workflow)
        tried = _with_examples(file, values or {})
        if not version.proved_on:
            self._refuse_a_login_that_was_not_granted(version, tried)
        return await self._line.do(partial(self._try_out, file, tried))

    async def _try_out(self, file: WorkflowFile, tried: WorkflowFile) -> Outcome:
        ending = await try_alone(tried, Means(self._permissions.secrets, self._permissions.settings.browser))
        state = readiness(file, [ending])
        head = f"Not ready: {state.problem}" if state.problem else _READY
        lists = (("Untried:", state.untried), ("Warnings:", state.warnings))
        told = brief(head, *((title, [f"- {line}" for line in lines]) for title, lines in lists))
        return Outcome(told, is_error=state.problem is not None)

    def _refuse_a_login_that_was_not_granted(self, version: Version, file: WorkflowFile) -> None:
        """The client may have written a candidate's steps. So they get no more access than a recording does."""
        workflow = file.workflow
        if lacking := [name for name in workflow.secrets if name not in self._permissions.secrets]:
            raise Refusal(
                f"{version} has not passed the gate, so it gets only the secrets of a recording. The user must start "
                f"`wellworn mcp` with --url and --secret {lacking[0]}."
            )
        session = prepare(file, {}, only_login=True, secrets=self._permissions.secrets).saved_login(self._home)
        if workflow.other_logins or (not workflow.login_steps and session.state()):
            raise Refusal(f"{version} needs a login that no recording gets. The user can run `wellworn try` on it.")


def _with_examples(file: WorkflowFile, values: dict[str, str]) -> WorkflowFile:
    workflow = file.workflow
    if not values:
        return file
    if any(one.type == "file" for name, one in workflow.parameters.items() if name in values):
        raise Refusal("Nothing was done. A try-out uses only the workflow's own example of a file.")
    checked = checked_values(workflow, {**workflow.examples, **values})
    parameters = {
        name: one.model_copy(update={"example": checked[name]}) if name in values else one
        for name, one in workflow.parameters.items()
    }
    return replace(file, workflow=workflow.model_copy(update={"parameters": parameters}))


def yaml_of(file: WorkflowFile) -> str:
    """Without the fingerprints, which are long and tell a reader nothing."""
    return file.text.partition("\nfingerprints:")[0].strip()


def way_into_use(version: Version) -> str:
    gate = f"`wellworn validate {version}`"
    if version.writes:
        gate = f"`wellworn validate {version} --reset COMMAND`, or with --live"
    return f"It becomes a tool here once the user has proved it with {gate}."
