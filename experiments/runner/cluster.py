"""Plays a run's chunks on Dask. Settings go out and rows come back, so no disk is shared."""

import contextlib
import functools
import hashlib
import logging
import pickle
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, InvalidStateError
from dataclasses import dataclass, field
from typing import Any

import cloudpickle
import pyarrow.fs  # noqa: F401  (Dask 2025.4 uses it to send a table, and does not import it)

from experiments.runner.batch import Simulator
from experiments.runner.loop import play_games
from experiments.runner.plan import Plan, plan_of
from experiments.runner.scheduling import Chunk, timed
from experiments.store.manifest import Manifest
from meeple_sim import MeepleError, __version__, load_game
from meeple_sim.agent import lookup, own_code
from meeple_sim.agent.contract import AgentDefinition
from meeple_sim.agent.own_data import FILE, changed_parts, data_digests
from meeple_sim.agent.specs import CODE
from meeple_sim.compiled import as_numpy, bytes_of
from meeple_sim.engine.finding import importable
from meeple_sim.engine.handouts import find_gift, giving_kernel
from meeple_sim.errors import listing, needing_extra, quote, require

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2.0
_PATIENCE = 3  # how many chunks' time one may lag behind those that were sent after it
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
    made: list[object] = [game.layout, as_numpy(bytes_of(game.rules_record)).tobytes()]
    if gift := plan.manifest.gift:
        kernels.append(giving_kernel(game.definition))
        made.append(find_gift(game, gift.name))
    parts = (__version__, game.version, made, [kernel.code_digest for kernel in kernels])
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def check_workers(plan: Plan, client: Any) -> None:
    """Refuse before anything is written. A worker that joins later is checked at its chunk."""
    if client is None:
        return
    job = (_settings(plan), code_digest(plan), plan.weights)
    try:
        found = client.run(_check, *job, on_error="return")
    except ImportError as error:
        raise MeepleError(f"a worker lacks this release of meeple-sim: {error}") from None
    for worker, objection in found.items():
        # One that cannot be reached has died, or will be checked at its first chunk.
        if objection is not None and not isinstance(objection, OSError):
            raise MeepleError(f"worker {worker} is refused: {objection}")
    if not found:
        _log.warning("The cluster has no workers yet; waiting for one.")


def _settings(plan: Plan) -> bytes:
    """The manifest, agents in memory, and the game: a user's is imported, or if a variant, sent."""
    definition = plan.game.definition
    require(
        bool(importable(definition.lineage[-1])),
        f"a worker must import {definition.lineage[-1].name}; define it at the top of a module",
    )
    held = _in_memory(plan)
    try:
        agents = cloudpickle.dumps(held)
    except (TypeError, pickle.PicklingError) as error:
        raise MeepleError(f"{listing(held)} cannot be sent to a cluster: {error}") from None
    return pickle.dumps((plan.manifest.to_json(), importable(definition) or definition, agents))


def _in_memory(plan: Plan) -> dict[str, object]:
    """The agents that no worker could import, by name."""
    sources = {spec.definition.name: spec.definition.source for spec in plan.agents.values()}
    return {name: each for name, each in sources.items() if name.startswith(f"{lookup.MEMORY}:")}


def _plan_from(settings: bytes, weights: bytes | None) -> Plan:
    document, source, agents = pickle.loads(settings)
    held = pickle.loads(agents)  # which must live until the plan has them
    for name, agent in held.items():
        lookup.hold(name.partition(":")[2], agent)
    manifest = Manifest.model_validate_json(document)
    return plan_of(manifest, weights, load_game(source, manifest.players, manifest.rules))


@dataclass
class _Task:
    """A chunk, and the copies of it that workers have been given. The first to end counts."""

    games: range
    chunk: Future[Chunk] = field(default_factory=Future)
    copies: list[Future[Chunk]] = field(default_factory=list)
    overtaken: float | None = None  # when a later chunk was first seen to have ended

    def settle(self, copy: Future[Chunk]) -> None:
        with contextlib.suppress(InvalidStateError):  # another copy came first
            if copy.cancelled():
                self.chunk.cancel()
            elif error := copy.exception():
                self.chunk.set_exception(error)
            else:
                self.chunk.set_result(copy.result())


class Cluster:
    """A `Pool` of Dask workers. Dask replays the chunks of one that dies."""

    # An adaptive cluster asks for a worker for every 5 s of work that the scheduler can see.
    chunk_seconds = 1.0
    backlog_seconds = 12.0

    def __init__(self, plan: Plan, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)
        # As a task's result, fitted weights reach each worker once, and again if they all die.
        weights = plan.weights and client.submit(bytes, plan.weights)
        # Likewise agents in memory, which may hold large models.
        settings = client.submit(bytes, _settings(plan)) if _in_memory(plan) else _settings(plan)
        self._job = (settings, code_digest(plan), weights)
        self._tasks: list[_Task] = []
        self._slots = 1
        self._counted = -_RECOUNT_SECONDS

    @property
    def slots(self) -> int:
        if time.monotonic() - self._counted >= _RECOUNT_SECONDS:  # workers come and go
            self._slots = max(sum(self._client.nthreads().values()), 1)
            self._counted = time.monotonic()
        return self._slots

    def submit(self, games: range) -> Future[Chunk]:
        while self._tasks and self._tasks[0].chunk.done():
            del self._tasks[0]
        self._tasks.append(task := _Task(games))
        self._send(task)
        return task.chunk

    def tend(self) -> None:
        """Send again what is stuck on a worker that compiles or hangs, since rows go in order.

        The stuck copy is not cancelled: the scheduler would then take that worker to be free.
        """
        now = time.monotonic()
        longest = None
        for task in reversed(self._tasks):
            if task.chunk.done():
                if not (task.chunk.cancelled() or task.chunk.exception()):
                    longest = max(longest or 0.0, task.chunk.result()[1])
            elif longest is not None:
                task.overtaken = task.overtaken or now
                if now - task.overtaken > _PATIENCE * max(longest, self.chunk_seconds):
                    self._send(task)

    def stop(self) -> None:
        for task in self._tasks:
            for copy in task.copies:
                copy.cancel()

    def close(self) -> None:
        self.stop()

    def _send(self, task: _Task) -> None:
        import dask

        with dask.annotate(priority=len(task.copies)):  # a second copy jumps the queue
            copy = self._executor.submit(_play_chunk, *self._job, task.games)
        task.copies.append(copy)
        task.overtaken = None
        copy.add_done_callback(task.settle)


def _checked_plan(settings: bytes, digest: str, weights: bytes | None) -> Plan:
    plan = _plan_from(settings, weights)
    for agent in plan.manifest.agents:
        if CODE not in agent.hashes:
            continue
        spec = plan.agents[agent.spec]
        here = data_digests(spec.definition, plan.game, spec.options)
        changed = changed_parts(agent.hashes, here)
        if agent.name in _in_memory(plan):  # it was sent whole, but its files were not
            changed = [part for part in changed if part.startswith(FILE)]
        else:
            require(
                agent.hashes[CODE] in (_digest_before_play(spec.definition), spec.code()),
                f"it has other code or values for {agent.name}; give it yours, and restart it",
            )
        require(not changed, f"for {agent.name}, it differs in {listing(changed)}")
    if code_digest(plan) != digest:
        raise MeepleError("it has different code; give every worker the same Python and packages")
    return plan


@functools.cache
def _digest_before_play(definition: AgentDefinition[Any, Any]) -> str:
    """A worker outlives a run, and an agent's own notes change its digest."""
    return own_code.code_digest(definition.source)


def _check(settings: bytes, digest: str, weights: bytes | None) -> None:
    _checked_plan(settings, digest, weights)


def _play_chunk(settings: bytes, digest: str, weights: bytes | None, games: range) -> Chunk:
    if getattr(_worker_thread, "job", None) != (settings, digest):
        from distributed import get_worker

        try:
            _worker_thread.simulator = Simulator(_checked_plan(settings, digest, weights))
        except MeepleError as error:
            raise MeepleError(f"worker {get_worker().address} is refused: {error}") from None
        _worker_thread.job = (settings, digest)
    return timed(_worker_thread.simulator, games)
