"""The origins that a workflow names."""

from typing import assert_never
from urllib.parse import urlsplit

from wellworn.core.workflow.check_kinds import (
    AtAddress,
    BackendFunction,
    BackendRequest,
    CreatedPage,
    FreshPage,
    LivePage,
    PageOfWrite,
    conditions_of,
    place_of_check,
)
from wellworn.core.workflow.model import HERE, Check, Login, Sends, Step, Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.step_kinds import (
    CallFunction,
    Click,
    Download,
    Drag,
    Fill,
    ForEach,
    Hover,
    IfPresent,
    IfValue,
    Let,
    OpenPage,
    PressKey,
    ReadTable,
    ReadText,
    Select,
    SetChecked,
    SwitchTab,
    Upload,
    WaitUntil,
    kind_of_step,
)
from wellworn.core.workflow.texts import EVERY_SOCKET, HANDED
from wellworn.core.workflow.walk import parts


def origins_of(workflow: Workflow) -> set[str]:
    addresses = [workflow.site]
    for _, part in parts(workflow):
        if isinstance(part, Step):
            addresses += [*_addresses_of_step(part), *(lookup.address for lookup in part.ids.values())]
        elif isinstance(part, Check):
            addresses += _addresses_of_place(part)
            addresses += [one.address for one in conditions_of(part) if isinstance(one, AtAddress)]
        elif isinstance(part, Sends) and part.request != EVERY_SOCKET:
            addresses.append(part.request.partition(" ")[2])
        elif isinstance(part, Login) and part.at:
            addresses.append(part.at)
    return {
        _origin_of(address)
        for address in addresses
        if address not in ("", HERE, HANDED) and not address.startswith("/")
    }


def _addresses_of_step(step: Step) -> list[str]:
    match kind := kind_of_step(step):
        case OpenPage(address):
            return [address]
        case Click() | Hover() | Fill() | Select() | SetChecked() | Upload() | Download() | Drag() | PressKey():
            return []
        case (
            WaitUntil()
            | ReadText()
            | ReadTable()
            | SwitchTab()
            | ForEach()
            | IfPresent()
            | IfValue()
            | CallFunction()
            | Let()
        ):
            return []
        case _:
            assert_never(kind)


def _addresses_of_place(check: Check) -> list[str]:
    match place := place_of_check(check):
        case FreshPage(address) | CreatedPage(address):
            return [address]
        case BackendRequest(backend):
            return [backend.address]
        case LivePage() | PageOfWrite() | BackendFunction():
            return []
        case _:
            assert_never(place)


def _origin_of(address: str) -> str:
    try:
        return origin(address) if urlsplit(address).netloc else address
    except ValueError:
        return address
