"""Which of the recorded moves are the task."""

from wellworn.compiler.classify.login import Logins
from wellworn.compiler.classify.requests import commits
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.words import COMMITTING, words_in

_SHOULD_SEND = COMMITTING - {"close", "cancel", "apply", "submit"}


def is_only_a_login(line: Timeline, signed_in: Logins) -> bool:
    """Whether the recording ends with its only login. Signing in is then the task."""
    return bool(signed_in.own) and not signed_in.others and signed_in.own[-1] is line.moves[-1]


def task_moves(line: Timeline, login: list[RecordedAction]) -> list[RecordedAction]:
    """The task's moves, without the login, and without the last steps that only look at the result."""
    moves = [move for move in line.moves if move not in login and (move.verb != "mark" or move.reads_as)]
    end = _last_result(moves) + 1
    if _goes_on_without_a_write(moves, end):
        return moves
    for move in moves[end:]:
        if move.verb == "click" and words_in(move.label) & _SHOULD_SEND:
            line.warn(f"`{move.step}` came after the last write and sent nothing, so it was left out.")
    return moves[:end]


def looks_at_the_result(line: Timeline) -> list[RecordedAction]:
    """The last moves of a task that writes. They become no steps, so what they enter is no parameter."""
    has_a_write = any(move.writes for move in line.moves)
    return line.moves[_last_result(line.moves) + 1 :] if has_a_write else []


def _last_result(moves: list[RecordedAction]) -> int:
    results = (at for at, move in enumerate(moves) if move.writes or move.reads_as or move.downloads)
    return max(results, default=len(moves))


def _goes_on_without_a_write(moves: list[RecordedAction], end: int) -> bool:
    """Whether no write marks the end of the task, and it continued after its last read."""
    if any(move.writes for move in moves):
        return False
    return any(move.sets_a_value or commits(move) for move in moves[end:])
