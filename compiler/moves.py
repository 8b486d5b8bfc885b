"""The moves before and after a point of the recording."""

from wellworn.compiler.timeline import RecordedAction, Timeline


def moves_before(line: Timeline, order: int) -> list[RecordedAction]:
    return [move for move in line.moves if move.order < order]


def moves_until(line: Timeline, order: int) -> list[RecordedAction]:
    """Includes the move at that point."""
    return [move for move in line.moves if move.order <= order]


def write_of(line: Timeline, move: RecordedAction) -> RecordedAction | None:
    """The write that the move leads up to. That may be the move itself."""
    return next((one for one in line.moves if one.writes and one.order >= move.order), None)


def uploaded_names(line: Timeline) -> list[str]:
    return [name for move in line.moves if move.verb == "upload" for name in move.action.values]
