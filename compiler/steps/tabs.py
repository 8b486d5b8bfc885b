"""Adds the steps that switch tabs."""

from wellworn.compiler.timeline import RecordedAction
from wellworn.core.workflow.model import Step


def with_tab_switches(moves: list[RecordedAction]) -> list[Step]:
    body, tab, opened = [], 1, 1
    for move in moves:
        if move.action.tab != tab:
            body.append(Step(tab=move.action.tab))
        body.append(move.step)
        opened += move.opens_tab
        tab = opened if move.opens_tab else move.action.tab
    return body
