"""The trace: an append-only record of a session, as gzipped JSON Lines. It holds no secret."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, JsonValue, TypeAdapter

from wellworn.core.choices import Choice
from wellworn.core.errors import BadInput
from wellworn.core.files import write_bytes
from wellworn.core.profile import Profile
from wellworn.core.tried import Sighting
from wellworn.core.workflow.template import Value

VERSION = 3
BY_REQUEST = "the request"  # as the source of a header whose value differs from one request to another
LARGEST_TRACE = 200_000_000  # unpacked; compiling takes many times as much memory
_CHUNK = 1 << 20


class Header(BaseModel):
    wellworn_trace: int
    url: str
    task: str = ""
    params: dict[str, str | list[str]] | None = None  # None asks the compiler to propose them
    secrets: list[str] = []
    agent: str = ""  # the model or MCP client that drove the guarded tools
    browser: Profile | None = None


class _Event(BaseModel):
    time: float = 0  # seconds since the recording began
    tab: int = 1


class Page(_Event):
    """What a document showed."""

    kind: Literal["page"] = "page"
    id: str
    document: str
    frame: int = 0  # 0 is the tab's own document
    url: str
    xml: str


class Frame(_Event):
    """The position of a frame in its parent page."""

    kind: Literal["frame"] = "frame"
    frame: int
    page: str
    node: int


Verb = Literal["open", "click", "hover", "fill", "select", "check", "press", "upload", "drag", "mark"]


class Action(_Event):
    kind: Literal["action"] = "action"
    verb: Verb
    page: str = ""  # as it was before the action
    node: int = 0
    label: str = ""  # the target in a few words, for progress lines
    value: str = ""  # the field's text, the key, the address, the kind of click or mark
    typed: str = ""  # the keys that were typed, if the field changed them
    values: list[str] = []  # options or file names
    sizes: list[int] = []  # of the files
    name: str = ""  # of the output that a mark reads, or of the way in which a field was filled
    repeats: bool = False  # the last press was on a target with this label, and that target got no click
    to: int = 0  # the node that a drag ended on
    ids: list[str] = []  # what the page calls the target, in links and attributes
    chosen: dict[str, list[str]] = {}  # the page's selected options: the values sent for each label
    clock: int = 0  # when it began, in milliseconds by the browser's clock. `time` is when the recorder heard of it.


class Request(_Event):
    kind: Literal["request"] = "request"
    id: int
    method: str  # WS for a WebSocket message
    url: str
    type: str
    fields: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    is_json: bool = False
    echoed: list[str] = []  # the fields that send back what one object of an earlier reply held
    is_piece: bool = False  # it carries a part of an uploaded file


Cause = Literal["", "press", "edit", "timer", "nobody"]  # nobody: the document had not been touched yet


class Sending(_Event):
    """What a page knows about a request other than GET, or a worker about any. It may come before or after that."""

    kind: Literal["sending"] = "sending"
    document: str = ""  # empty for a worker
    clock: int = 0  # as an action's
    method: str
    url: str
    cause: Cause = ""  # passed on through timers
    after_navigation: bool = False  # the address had changed since the last press
    fields: dict[str, list[str]] = {}  # of a body with a file, which the browser does not report
    is_piece: bool = False


class Controls(_Event):
    """The names that a document's fields are sent under, from here on."""

    kind: Literal["controls"] = "controls"
    document: str
    shown: list[str] = []
    hidden: list[str] = []
    charset: str = "UTF-8"


class Response(_Event):
    kind: Literal["response"] = "response"
    id: int
    status: int  # 0 where the request failed


class Reply(_Event):
    """The reply to a request other than GET. One reply may be split over two events."""

    kind: Literal["reply"] = "reply"
    id: int
    size: int = 0
    hands_a_key: bool = False  # a cookie or a token


class Data(_Event):
    """A script's request and the data of its reply, or with id 0 a message that a WebSocket brought.

    A value that the person never saw, typed or sent is a mark such as ⟦text_3fa1c07b⟧. Equal values have equal marks.
    A long list keeps its first records, and those that hold what was entered.
    """

    kind: Literal["data"] = "data"
    id: int
    data: JsonValue = None
    body: str = ""  # the request's, unless it is long or holds a secret
    headers: dict[str, str] = {}  # those of the request that only say which format is wanted
    header_sources: dict[str, str] = {}  # for the others that the page set: "reply 12", "storage", "page" or BY_REQUEST
    is_handed: bool = False  # an earlier reply named the request's address


class NativeDialog(_Event):
    kind: Literal["dialog"] = "dialog"
    type: str
    message: str
    accepted: bool
    answer: str | None = None


class Signal(_Event):
    """`leave`: the page itself started a navigation. `unsupported`: the user did what cannot be replayed.

    `undo` takes back all that happened from `since` on. `paused`: actions were left out here.
    `blocked`: the request `text` never reached the site. `turn`: an agent's action begins.
    `second_look`: the task is over, and this tab loads `text` afresh.
    """

    kind: Literal[
        "leave", "opened", "closed", "download", "unsupported", "undo", "paused", "turn", "second_look", "blocked"
    ]
    text: str = ""
    since: float = 0


class Claim(_Event):
    """What an agent says at the end: whether the task is done, and a summary."""

    kind: Literal["claim"] = "claim"
    is_done: bool
    summary: str = ""
    params: dict[str, str | list[str]] = {}


class Used(_Event):
    """An agent had a validated workflow do a part of the task, and that run succeeded."""

    kind: Literal["used"] = "used"
    workflow: str
    text: str
    run: str
    values: dict[str, Value] = {}
    outputs: dict[str, Value] = {}


Dimension = Literal["stored", "rules", "secrets", "claim"]


class Finding(_Event):
    """A fact that the harness checked itself. `holds` is None if there is no evidence."""

    kind: Literal["finding"] = "finding"
    dimension: Dimension
    holds: bool | None
    evidence: str


Event = (
    Page
    | Frame
    | Controls
    | Action
    | Request
    | Sending
    | Response
    | Reply
    | Data
    | NativeDialog
    | Signal
    | Claim
    | Used
    | Finding
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
Line = Event | Choice | Sighting
_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="kind")])


@dataclass(frozen=True)
class Trace:
    header: Header
    events: list[Event]
    cut_off: bool = False
    tried: list[Sighting] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)


class TraceWriter:
    """Flushes every event, so that a crash loses at most the last. A full disk ends the trace as a crash would."""

    def __init__(self, path: Path, header: Header) -> None:
        self.failure: BadInput | None = None
        self._path = path
        with self._noting_failure():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            self._file = gzip.GzipFile(path, "wb", compresslevel=6)
        self._write(header.model_dump())
        if self.failure:
            raise self.failure

    def append(self, event: Event) -> None:
        self._write(_as_data(event))

    def close(self) -> None:
        with self._noting_failure():
            self._file.close()

    def _write(self, data: dict[str, object]) -> None:
        if not self.failure:
            with self._noting_failure():
                self._file.write(_as_line(data))
                self._file.flush()

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            hint = "Free some space, or choose another --out."
            self.failure = self.failure or BadInput(f"Cannot write the trace {self._path}: {error.strerror}. {hint}")


def _as_data(event: Line) -> dict[str, object]:
    return {"kind": event.kind} | event.model_dump(exclude_defaults=True)


def _as_line(data: dict[str, object]) -> bytes:
    return json.dumps(data, ensure_ascii=False).encode(errors="replace") + b"\n"


def replace_trace(path: Path, trace: Trace) -> None:
    """Writes a whole trace in place of the file's. A crash leaves the old one."""
    header = trace.header.model_copy(update={"wellworn_trace": VERSION}).model_dump()
    lines = map(_as_line, [header, *map(_as_data, [*trace.events, *trace.choices, *trace.tried])])
    write_bytes(path, gzip.compress(b"".join(lines), compresslevel=6), private=True)


def read_trace(path: str | Path) -> Trace:
    try:
        return _parsed(path)
    except MemoryError:
        raise BadInput(f"{path} does not fit in this machine's memory. Record the task in smaller parts.") from None


def _parsed(path: str | Path) -> Trace:
    cut_off, lines = _is_cut_off(path), _lines(path)
    try:
        header = Header.model_validate_json(next(lines, b""))
        urlsplit(header.url)
    except ValueError:
        raise BadInput(f"{path} is not a trace. `wellworn record URL` makes one.") from None
    if header.wellworn_trace > VERSION:
        raise BadInput(f"{path} is from a newer wellworn. Upgrade wellworn to compile it.")
    trace = Trace(header, [], cut_off)
    for number, line in enumerate(lines, 2):
        try:
            event = _LINE.validate_json(line)
            urlsplit(getattr(event, "url", ""))
        except ValueError:
            raise BadInput(f"{path} is damaged at event {number}. Record the task again.") from None
        if isinstance(event, _Event):
            trace.events.append(event)
        elif isinstance(event, Choice):
            trace.choices.append(event)
        else:
            trace.tried.append(event)
    return trace


def _is_cut_off(path: str | Path) -> bool:
    """Also refuses a trace that is too large, before any of it is kept."""
    size = 0
    for chunk, is_the_end in _chunks(path):
        if (size := size + len(chunk)) > LARGEST_TRACE:
            raise BadInput(f"{path} unpacks to over {LARGEST_TRACE // 10**6} MB. Record the task in smaller parts.")
        if is_the_end:
            return False
    return True


def _lines(path: str | Path) -> Iterator[bytes]:
    """Yields the whole lines."""
    begun: list[bytes] = []
    for chunk, _ in _chunks(path):
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*begun, end])
            begun = []
        begun.append(rest)


def _chunks(path: str | Path) -> Iterator[tuple[bytes, bool]]:
    """Yields each unpacked piece, and whether the trace properly ends with it."""
    unpacker = zlib.decompressobj(wbits=31)  # unlike gzip.open, it returns all the data before a truncation
    try:
        with Path(path).open("rb") as file:
            while not unpacker.eof:
                packed = unpacker.unconsumed_tail or file.read(_CHUNK)
                chunk = unpacker.decompress(packed, _CHUNK)
                if not (packed or chunk):
                    return
                yield chunk, unpacker.eof
    except OSError as error:
        raise BadInput(f"Cannot read the trace {path}: {error.strerror}. Check the path.") from None
    except zlib.error:
        raise BadInput(f"{path} is not a trace, or is damaged. `wellworn record URL` makes one.") from None
