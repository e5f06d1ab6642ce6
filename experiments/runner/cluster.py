"""Plays a run's chunks on Dask. Settings go out and rows come back, so no disk is shared."""

import contextlib
import hashlib
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from typing import Any

from experiments.runner.batch import Simulator, play_games
from experiments.runner.plan import Plan, plan_of
from experiments.runner.scheduling import Chunk, timed
from experiments.store.manifest import Manifest
from meeple_sim import MeepleError, __version__
from meeple_sim.compiled import as_numpy, bytes_of
from meeple_sim.errors import needing_extra, quote

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2.0
_log = logging.getLogger("meeple_sim")
_worker_thread = threading.local()


@contextlib.contextmanager
def client_for(cluster: Any) -> Iterator[Any]:
    """A client for `cluster`, which is None, a client or an address. It closes only its own."""
    if cluster is None:
        yield None
        return
    with needing_extra("cluster", "distributed"):
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    connection = contextlib.nullcontext if isinstance(cluster, Client) else _connect
    try:
        with connection(cluster) as client:
            yield client
    except (CancelledError, ClosedClientError, CommClosedError, KilledWorker) as error:
        failed = f"the cluster failed ({type(error).__name__})"
        raise MeepleError(f"{failed}; a run with a folder can resume") from error


def _connect(address: object) -> Any:
    from distributed import Client

    if not isinstance(address, str) or not address.strip():
        raise MeepleError(f"cluster must be a Dask client or an address, not {quote(address)}")
    try:
        return Client(address.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MeepleError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None


def code_digest(plan: Plan) -> str:
    """Covers the kernels, and what Python code made of the rules for them."""
    game = plan.game
    agents = [spec.definition.entry for spec in plan.agents.values()]
    kernels = [play_games, *game.kernels.values(), *agents]
    made = (game.layout, as_numpy(bytes_of(game.rules_record)).tobytes())
    parts = (__version__, game.version, made, [kernel.code_digest for kernel in kernels])
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def check_workers(plan: Plan, client: Any) -> None:
    """Refuse before anything is written. A worker that joins later is checked at its chunk."""
    if client is None:
        return
    try:
        found = client.run(_check, plan.manifest.to_json(), code_digest(plan), on_error="return")
    except ImportError as error:
        raise MeepleError(f"a worker lacks this release of meeple-sim: {error}") from None
    for worker, objection in found.items():
        if objection is not None:
            raise MeepleError(f"worker {worker} is refused: {objection}")
    if not found:
        _log.warning("The cluster has no workers yet; waiting for one.")


class Cluster:
    """A `Pool` of Dask workers. Dask replays the chunks of one that dies."""

    def __init__(self, plan: Plan, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._job = (plan.manifest.to_json(), code_digest(plan))
        self._running: list[Future[Chunk]] = []
        self._slots, self._counted = 1, -_RECOUNT_SECONDS

    @property
    def slots(self) -> int:
        if time.monotonic() - self._counted >= _RECOUNT_SECONDS:  # workers come and go
            self._slots = max(sum(self._client.nthreads().values()), 1)
            self._counted = time.monotonic()
        return self._slots

    def submit(self, games: range) -> Future[Chunk]:
        self._running = [chunk for chunk in self._running if not chunk.done()]
        chunk: Future[Chunk] = self._executor.submit(_play_chunk, *self._job, games)
        self._running.append(chunk)
        return chunk

    def stop(self) -> None:
        for chunk in self._running:
            chunk.cancel()

    def close(self) -> None:
        self.stop()


def _checked_plan(settings: bytes, digest: str) -> Plan:
    plan = plan_of(Manifest.model_validate_json(settings))
    if code_digest(plan) != digest:
        raise MeepleError("it has different code; give every worker the same Python and packages")
    return plan


def _check(settings: bytes, digest: str) -> None:
    _checked_plan(settings, digest)


def _play_chunk(settings: bytes, digest: str, games: range) -> Chunk:
    if getattr(_worker_thread, "job", None) != (settings, digest):
        from distributed import get_worker

        try:
            _worker_thread.simulator = Simulator(_checked_plan(settings, digest))
        except MeepleError as error:
            raise MeepleError(f"worker {get_worker().address} is refused: {error}") from None
        _worker_thread.job = (settings, digest)
    return timed(_worker_thread.simulator, games)
