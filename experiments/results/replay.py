"""Plays games of a run again, from their recorded actions or from their seed."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from agents.chances import Chances
from experiments.report.narration import BY_SEAT, Narrator
from experiments.report.replay import replay_page
from experiments.runner import scheduling
from experiments.runner.batch import Simulator, handout_of
from experiments.runner.plan import Plan, plan_of
from experiments.store.manifest import Manifest
from meeple_sim import Game, IllegalActionError, MeepleError, State
from meeple_sim.agent.specs import names_own_code
from meeple_sim.engine import handouts
from meeple_sim.engine.gifts import NOT_YET, TAKEN
from meeple_sim.engine.guide import PlayerNames
from meeple_sim.errors import require
from meeple_sim.provenance import code_of, edit_notice, was_edited

_log = logging.getLogger("meeple_sim")


class Given(NamedTuple):
    """A gift that a seat took."""

    name: str
    seat: int
    step: int  # how many moves came before it


@dataclass(frozen=True)
class Replay:
    """One game: of a run, checked against its stored result, or one that a person played."""

    game: int
    agents: list[str]  # by seat
    start: State
    moves: list[tuple[int, int]]  # (seat, action), in order of play
    end: State
    gift: Given | None = None
    weights: bytes | None = field(default=None, repr=False)  # fitted for its rules
    names: PlayerNames = BY_SEAT

    def positions(self) -> Iterator[State]:
        """The position before each move, and then the last one. Any gift arrives in its place."""
        state = self.start.copy()
        for step, (seat, action) in enumerate(self.moves):
            if (gift := self.gift) and step == gift.step:
                given = handouts.find_gift(state.game, gift.name)
                handouts.give_now(state.position, given, gift.seat)
            yield state.copy()
            state.apply(action, seat)
        yield self.end.copy()

    def log(self) -> list[str]:
        """A line for each move, with everything told."""
        narrator = Narrator(self.start.game, self.names)
        lines = []
        for before, (seat, action) in zip(self.positions(), self.moves, strict=False):
            (after := before.copy()).apply(action, seat)  # the next position may hold a gift too
            lines.append(narrator.tell(before, seat, action, after, openly=True))
        if (gift := self.gift) and gift.step < len(lines):
            lines[gift.step] = f"(A gift for seat {gift.seat}: {gift.name}.) {lines[gift.step]}"
        return lines

    def to_html(self) -> str:
        """A page that steps through the game, with everything shown. It needs no other file."""
        positions = list(self.positions())
        chances = Chances(self.start.game, self.weights)
        by_move = [chances(state).round(3).tolist() for state in positions]
        return replay_page(self.game, self.agents, self.log(), positions, by_move, self.names)

    def __repr__(self) -> str:
        return f"<Replay of game {self.game}: {len(self.moves)} moves>"


class Replayer:
    def __init__(
        self, game: Game, manifest: Manifest, find_weights: Callable[[], bytes | None]
    ) -> None:
        self._game = game
        self._manifest = manifest
        self._find_weights = find_weights
        self._changes: list[str] = []
        if game.version != manifest.rules_version:
            self._warn_of_version(f"{game.title}'s rules", manifest.rules_version, game.version)
        if was_edited(manifest.game_code, code_of(game)):
            self._warn(f"since the run, {edit_notice(game.name)}")

    def replay(self, rows: pa.Table) -> Replay:
        """`rows` are one game's stored results."""
        number = rows["game"][0].as_py()
        deal = rows["deal"][0].as_py()
        game = range(number, number + 1)
        recorded = rows if self._manifest.record else self._simulator.play(game)
        start = self._game.new_state(self._manifest.seed, deal)
        end = start.copy()
        handout = handout_of(self._game, self._manifest)
        gift = self._manifest.gift
        handouts.begin(handout, deal, self._game.players)
        moves, step = _follow(end, recorded["actions"].to_pylist(), handout)
        movers = [seat for seat, _ in moves]
        found = {
            "decisions": [movers.count(seat) for seat in range(len(rows))],
            "score": end.scores().tolist(),
            "rank": end.ranks().tolist(),
        }
        if not end.is_terminal or any(rows[name].to_pylist() != found[name] for name in found):
            raise self._changed(number)
        given = Given(gift.name, handout.seat, step) if gift and handout.outcome == TAKEN else None
        return Replay(number, rows["agent"].to_pylist(), start, moves, end, given, self._weights)

    def with_actions(self, rows: pa.Table, threads: int | None) -> pa.Table:
        """Whole games' rows. Where the run did not record them, the agents play again."""
        if self._manifest.record:
            return rows
        games = rows["game"].to_numpy()[:: self._manifest.players]
        stretches = np.split(games, np.flatnonzero(np.diff(games) != 1) + 1)
        wanted = [range(each[0], each[-1] + 1) for each in stretches]
        plan = self._plan.with_manifest(games=len(games))
        chunks = list[pa.Table]()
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
    def _weights(self) -> bytes | None:
        """For the chart of chances, which can do without them."""
        with contextlib.suppress(MeepleError):
            return self._find_weights()
        return None

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self._plan)

    @cached_property
    def _plan(self) -> Plan:
        for agent in self._manifest.agents:
            require(not names_own_code(agent.spec), f"a replay does not import {agent.spec!r}")
        changes = {"record": True, "games": 1, "statistics": {}}
        plan = plan_of(self._manifest.model_copy(update=changes), self._find_weights(), self._game)
        for agent in {agent.spec: agent for agent in self._manifest.agents}.values():
            if agent.version != (now := plan.agents[agent.spec].version(self._game)):
                self._warn_of_version(f"the {agent.name} agent", agent.version, now)
        return plan

    def _warn_of_version(self, what: str, then: int, now: int) -> None:
        self._warn(f"the run used version {then} of {what}, and this release has {now}")

    def _warn(self, change: str) -> None:
        self._changes.append(change)
        _log.warning("Note: %s.", change)


def _follow(
    state: State, actions: list[list[int]], handout: handouts.Handout
) -> tuple[list[tuple[int, int]], int]:
    """Play each seat's actions for as long as they are legal. Also gives the step of any gift."""
    moves = list[tuple[int, int]]()
    left = [iter(own) for own in actions]
    gift_step = 0
    while True:
        if handout.outcome == NOT_YET:
            handouts.hand_out_if_due(handout, state.position)
            gift_step = len(moves)
        if (seat := state.current_player) is None:
            break
        try:
            state.apply(action := next(left[seat]), seat)
        except (StopIteration, IllegalActionError):
            break
        moves.append((seat, action))
    return moves, gift_step
