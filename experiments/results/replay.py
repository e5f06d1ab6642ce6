"""Plays games of a run again, from their recorded actions or from their seed."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from agents.chances import Chances
from experiments.report.replay import replay_page
from experiments.runner import scheduling
from experiments.runner.batch import Simulator
from experiments.runner.panels import LabPanel
from experiments.runner.plan import Plan, plan_of
from experiments.store.manifest import Manifest
from meeple_sim import Game, IllegalActionError, MeepleError, State
from meeple_sim.agent.specs import names_own_code
from meeple_sim.errors import require

_log = logging.getLogger("meeple_sim")


@dataclass(frozen=True)
class Replay:
    """One game: of a run, checked against its stored result, or one that a person played."""

    game: int
    agents: list[str]  # by seat
    start: State
    moves: list[tuple[int, int]]  # (seat, action), in order of play
    end: State

    def positions(self) -> Iterator[State]:
        """The position before each move, and then the last one."""
        state = self.start.copy()
        for seat, action in self.moves:
            yield state.copy()
            state.apply(action, seat)
        yield state

    def to_html(self) -> str:
        """A page that steps through the game, with everything shown. It needs no other file."""
        positions, chances = list(self.positions()), Chances(self.start.game)
        by_move = [chances(state).round(3).tolist() for state in positions]
        return replay_page(self.game, self.agents, self.moves, positions, by_move)

    def __repr__(self) -> str:
        return f"<Replay of game {self.game}: {len(self.moves)} moves>"


class Replayer:
    def __init__(
        self, game: Game, manifest: Manifest, find_panel: Callable[[], LabPanel | None]
    ) -> None:
        self._game, self._manifest, self._find_panel = game, manifest, find_panel
        self._changes: list[str] = []
        if game.version != manifest.rules_version:
            self._warn_of_version(f"{game.title}'s rules", manifest.rules_version, game.version)

    def replay(self, rows: pa.Table) -> Replay:
        """`rows` are one game's stored results."""
        number, deal = rows["game"][0].as_py(), rows["deal"][0].as_py()
        game = range(number, number + 1)
        recorded = rows if self._manifest.record else self._simulator.play(game)
        start = self._game.new_state(self._manifest.seed, deal)
        end = start.copy()
        moves = _follow(end, recorded["actions"].to_pylist())
        movers = [seat for seat, _ in moves]
        found = {
            "decisions": [movers.count(seat) for seat in range(len(rows))],
            "score": end.scores().tolist(),
            "rank": end.ranks().tolist(),
        }
        if not end.is_terminal or any(rows[name].to_pylist() != found[name] for name in found):
            raise self._changed(number)
        return Replay(number, rows["agent"].to_pylist(), start, moves, end)

    def with_actions(self, rows: pa.Table, threads: int | None) -> pa.Table:
        """Whole games' rows. Where the run did not record them, the agents play again."""
        if self._manifest.record:
            return rows
        games = rows["game"].to_numpy()[:: self._manifest.players]
        stretches = np.split(games, np.flatnonzero(np.diff(games) != 1) + 1)
        wanted = [range(each[0], each[-1] + 1) for each in stretches]
        plan, chunks = self._plan.with_manifest(games=len(games)), list[pa.Table]()
        with contextlib.closing(scheduling.Threads(plan, threads)) as pool:
            scheduling.play(plan, wanted, pool, chunks.append)
        again = pa.concat_tables(chunks)
        for name in ("decisions", "score"):
            if len(odd := np.flatnonzero(again[name].to_numpy() != rows[name].to_numpy())):
                raise self._changed(rows["game"][odd[0]].as_py())
        return rows.append_column("actions", again["actions"])

    def _changed(self, game: int) -> MeepleError:
        return MeepleError(
            "; ".join([f"game {game} no longer plays out as it was stored", *self._changes])
        )

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self._plan)

    @cached_property
    def _plan(self) -> Plan:
        for agent in self._manifest.agents:
            require(not names_own_code(agent.spec), f"a replay does not import {agent.spec!r}")
        changes = {"record": True, "games": 1, "statistics": {}}
        plan = plan_of(self._manifest.model_copy(update=changes), self._find_panel(), self._game)
        for agent in {agent.spec: agent for agent in self._manifest.agents}.values():
            if agent.version != (now := plan.agents[agent.spec].version(self._game)):
                self._warn_of_version(f"the {agent.name} agent", agent.version, now)
        return plan

    def _warn_of_version(self, what: str, then: int, now: int) -> None:
        self._changes.append(f"the run used version {then} of {what}, and this release has {now}")
        _log.warning("Note: %s.", self._changes[-1])


def _follow(state: State, actions: list[list[int]]) -> list[tuple[int, int]]:
    """Play each seat's actions for as long as they are legal."""
    moves, left = [], [iter(own) for own in actions]
    while (seat := state.current_player) is not None:
        try:
            state.apply(action := next(left[seat]), seat)
        except (StopIteration, IllegalActionError):
            break
        moves.append((seat, action))
    return moves
