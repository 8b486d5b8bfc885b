"""Earlier formats of a workflow. Loading adds the keys that say today what such a file left unsaid.

The text is never changed, so its positions and its digest stay. `wellworn` keeps the file's number, so that a repair is
written in the file's own format.
"""

from collections.abc import Collection

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.field_rules import ALL_OTHERS
from wellworn.core.workflow.model import SAFE_METHODS, VERSION, Sends, Workflow
from wellworn.core.workflow.request import SOCKET, origin
from wellworn.core.workflow.texts import EVERY_SOCKET

JUDGED_BY_NAME = "its name suggests that it only reads"  # the `why` of a read in format 1
FIRST_TO_HEED_COMPLAINTS = 3


def migrate(workflow: Workflow, *, is_used_by_format_3: bool = False) -> None:
    """Changes the workflow in place. A second call changes nothing more.

    A file of format 3 promises that an error after a write leaves the run uncertain. That holds for all that it uses.
    """
    if workflow.wellworn == 1:
        _refuse_later_keys(workflow)
        for write in workflow.writes:
            for sends in write.sends:
                sends.free = [ALL_OTHERS]
        for read in workflow.reads:
            read.why = read.why or JUDGED_BY_NAME
    if _lacks_usual_complaints(workflow) and not is_used_by_format_3:
        for write in workflow.writes:
            write.usual_complaints = [template.ANY]


def loosen_guard(workflow: Workflow) -> None:
    """The guard of format 1 let more pass. A file that is used by a later one gets that file's guard instead."""
    if workflow.wellworn == 1:
        for sends in _requests(workflow):
            sends.loose = True
        workflow.reads = [*workflow.reads, Sends(request=EVERY_SOCKET, why="format 1 does not watch WebSockets")]


def as_written(workflow: Workflow) -> Workflow:
    """The workflow without the keys that loading sets, as a file of its format holds it."""
    if workflow.wellworn == VERSION:
        return workflow
    copy = workflow.model_copy(deep=True)
    if copy.wellworn == 1:
        for write in copy.writes:
            for sends in write.sends:
                sends.free = []
        copy.reads = [read for read in copy.reads if read.request != EVERY_SOCKET]
        for sends in _requests(copy):
            sends.loose = False
        for read in copy.reads:
            read.why = None if read.why == JUDGED_BY_NAME else read.why
    if _lacks_usual_complaints(copy):
        for write in copy.writes:
            write.usual_complaints = []
    return copy


def format_of_whole(workflow: Workflow, used: Collection[Workflow]) -> int:
    """The format of a workflow together with those that it uses. Only today's can say what each of several means."""
    is_one_format = all(one.wellworn == workflow.wellworn for one in used)
    is_one_site = all(origin(one.site) == origin(workflow.site) for one in used)
    return workflow.wellworn if is_one_format and is_one_site else VERSION


def _requests(workflow: Workflow) -> list[Sends]:
    return [*(sends for write in workflow.writes for sends in write.sends), *workflow.reads, *workflow.background]


def _lacks_usual_complaints(workflow: Workflow) -> bool:
    """Before format 3, nothing noted the errors that follow a write anyway. So any error may be a usual one."""
    return workflow.wellworn < FIRST_TO_HEED_COMPLAINTS


def _refuse_later_keys(workflow: Workflow) -> None:
    sent = [sends for write in workflow.writes for sends in write.sends]
    if workflow.other_logins or workflow.branches:
        raise BadInput("if and other_logins need format 2. Write `wellworn: 2` on the first line.")
    if workflow.browser:
        raise BadInput("browser needs format 2. Write `wellworn: 2` on the first line, or use the flags instead.")
    if any(set(sends.free) - {ALL_OTHERS} or sends.method in (*SAFE_METHODS, SOCKET) for sends in sent):
        raise BadInput("free, and a write by GET or WS, need format 2. Write `wellworn: 2` on the first line.")
