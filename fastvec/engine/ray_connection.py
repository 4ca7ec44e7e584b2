"""Reaching a Ray cluster and hearing its errors, for training and for filtering alike."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any
from urllib.parse import urlsplit

from fastvec._base.extras import require
from fastvec._base.logs import levels_restored
from fastvec.errors import ClusterError, FastvecError

_PATIENCE_SECONDS = 10


def results_of(ray: Any, references: list[Any]) -> list[Any]:
    """`ray.get`, which raises a node's error as fastvec's own."""
    try:
        return list(ray.get(references))
    except ray.exceptions.RayError as error:
        cause: Any = error
        while isinstance(cause, ray.exceptions.RayTaskError):
            cause = cause.cause
        if isinstance(cause, FastvecError):
            raise cause from None
        raise ClusterError(f"a node failed: {' '.join(str(cause).split())[:300]}") from error


def _knock(address: str) -> None:
    """Ray itself would try a wrong address for many minutes."""
    where = urlsplit(address if "://" in address else f"//{address}")
    if where.port is not None:
        socket.create_connection((where.hostname, where.port), _PATIENCE_SECONDS).close()


@contextmanager
def _connection(ray: Any, given: str | None) -> Iterator[None]:
    """Ray sets its logger's level and takes over SIGTERM, and gives back neither."""
    preset = os.environ.get("RAY_ADDRESS") if given in (None, "", "auto") else None
    address, on_sigterm = preset or given or "local", signal.getsignal(signal.SIGTERM)
    options = {"logging_level": "ERROR", "log_to_driver": False}
    options |= {"include_dashboard": False} if address == "local" else {}
    with levels_restored("ray"), ExitStack() as stack:
        if on_sigterm is not None and threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, on_sigterm)
        try:
            _knock(address)
            ray.init(address, **options)
        except (OSError, RuntimeError, ValueError) as error:
            where = f"{address} (from RAY_ADDRESS)" if preset else address
            raise ClusterError(f"cannot reach Ray at {where}: {error}") from error
        stack.callback(ray.shutdown)
        yield


@contextmanager
def connected_ray(address: str | None) -> Iterator[Any]:
    """Yield the `ray` module. The address is as for `RayCluster`."""
    ray = require("ray")
    with nullcontext() if ray.is_initialized() else _connection(ray, address):
        yield ray
