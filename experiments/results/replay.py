"""Plays games of a run again, from their recorded actions or from their seed."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

import meeple_sim
from agents.chances import Chances
from experiments.report.replay import replay_page
from experiments.runner.batch import Simulator
from experiments.runner.panels import LabPanel
from experiments.runner.plan import plan_of
from experiments.store.manifest import Manifest
from meeple_sim import IllegalActionError, MeepleError, State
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
    def __init__(self, manifest: Manifest, find_panel: Callable[[], LabPanel | None]) -> None:
        self._manifest, self._find_panel = manifest, find_panel
        self._game = game = meeple_sim.load_game(manifest.game, manifest.players, manifest.rules)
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
            raise MeepleError(
                "; ".join([f"game {number} no longer plays out as it was stored", *self._changes])
            )
        return Replay(number, rows["agent"].to_pylist(), start, moves, end)

    @cached_property
    def _simulator(self) -> Simulator:
        for agent in self._manifest.agents:
            require(not names_own_code(agent.spec), f"a replay does not import {agent.spec!r}")
        changes = {"record": True, "games": 1, "statistics": {}}
        plan = plan_of(self._manifest.model_copy(update=changes), self._find_panel())
        for agent in {agent.spec: agent for agent in self._manifest.agents}.values():
            if agent.version != (now := plan.agents[agent.spec].version(self._game)):
                self._warn_of_version(f"the {agent.name} agent", agent.version, now)
        return Simulator(plan)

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
