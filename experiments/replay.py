"""Plays one game of a run again, from its recorded actions or from its seed."""

from dataclasses import dataclass

import pyarrow as pa

import meeple_sim
from experiments.batch import Table
from experiments.manifest import Manifest
from experiments.plan import plan_of
from meeple_sim import IllegalActionError, MeepleError, State


@dataclass(frozen=True)
class Replay:
    start: State
    moves: list[tuple[int, int]]  # (seat, action), in order of play
    end: State


def replay_game(manifest: Manifest, rows: pa.Table) -> Replay:
    """`rows` are the game's stored results."""
    number, deal = rows["game"][0].as_py(), rows["deal"][0].as_py()
    game = meeple_sim.load_game(manifest.game, manifest.players, manifest.rules)
    changed = [f"{game.title}'s rules (version {manifest.rules_version}, now {game.version})"]
    changed *= game.version != manifest.rules_version
    recorded = rows
    if not manifest.record:
        plan = plan_of(manifest.model_copy(update={"record": True, "games": 1}))
        recorded = Table(plan).play(range(number, number + 1))
        changed += {
            f"the {agent.name} agent"
            for agent in manifest.agents
            if agent.version != plan.agents[agent.spec].definition.version
        }
    start = game.new_state(manifest.seed, deal)
    replay = _follow(start, recorded["actions"].to_pylist())
    if replay is None or not _ends_as(replay, rows):
        cause = f"; {' and '.join(changed)} changed since it was played" if changed else ""
        raise MeepleError(f"game {number} no longer plays out as it was stored{cause}")
    return replay


def _follow(start: State, actions: list[list[int]]) -> Replay | None:
    state, moves, left = start.copy(), [], [iter(own) for own in actions]
    while (seat := state.current_player) is not None:
        try:
            moves.append((seat, next(left[seat])))
            state.apply(moves[-1][1], seat)
        except (StopIteration, IllegalActionError):
            return None
    return Replay(start, moves, state)


def _ends_as(replay: Replay, rows: pa.Table) -> bool:
    movers = [seat for seat, _ in replay.moves]
    found = {
        "decisions": [movers.count(seat) for seat in range(len(rows))],
        "score": replay.end.scores().tolist(),
        "rank": replay.end.ranks().tolist(),
    }
    return all(rows[name].to_pylist() == values for name, values in found.items())
