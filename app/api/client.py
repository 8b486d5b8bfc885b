"""The blocking API. It runs the async client in a background thread."""

from collections.abc import Callable, Coroutine
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

from wellworn.api.async_client import AsyncClient
from wellworn.api.background import Background
from wellworn.api.options import Options, Params
from wellworn.core.result import Result

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(self: "Client", /, *arguments: P.args, **options: P.kwargs) -> T:
        return self._background.wait_for(method(self._client, *arguments, **options))

    return call


class Client:
    """Runs workflows, and keeps up to `workers` browsers open and signed in.

    Any thread may call the client, even inside an event loop. Only bad input raises. Ctrl-C after a write was sent
    records the run as `uncertain`.
    """

    def __init__(
        self, *, home: str | Path | None = None, headed: bool = False, workers: int = 1, **options: Unpack[Options]
    ) -> None:
        self._client = AsyncClient(home=home, headed=headed, workers=workers, **options)
        self._background = Background()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels the runs in progress, and closes the browsers."""
        if not self._background.is_closed:
            self._background.wait_for(self._client.close())
            self._background.close()

    run = _blocking(AsyncClient.run)
    run_many = _blocking(AsyncClient.run_many)
    do = _blocking(AsyncClient.do)
    validate = _blocking(AsyncClient.validate)
    settle = _blocking(AsyncClient.settle)
    status = _blocking(AsyncClient.status)


def run(
    workflow: str | Path,
    params: Params | None = None,
    *,
    key: str | None = None,
    home: str | Path | None = None,
    headed: bool = False,
    **options: Unpack[Options],
) -> Result:
    """Replays one workflow in a new browser. For more than one run, a `Client` is faster."""
    with Client(home=home, headed=headed, **options) as client:
        return client.run(workflow, params, key=key)
