"""The options that the jobs share. `simulate` gives their meanings and defaults."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from experiments.store.folders import Folder
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import Spec
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require, unknown
from meeple_sim.game import resolve_game
from meeple_sim.rules.rule_set import RulesSource

Agents = Spec | Sequence[Spec]


class CommonOptions(TypedDict, total=False):
    rules: RulesSource
    overrides: Mapping[str, Any] | None
    threads: int | None
    resume: bool
    progress: bool
    cluster: Any


class Options(CommonOptions, total=False):
    """With the two that some jobs take in a form of their own."""

    players: int | None
    out: Folder | None


def listed(agents: Agents) -> list[Spec]:
    if isinstance(agents, str) or callable(agents):
        return [agents]
    if not isinstance(agents, Sequence) or not agents:
        raise MeepleError(f"agents must be a spec or a list of specs, not {quote(agents)}")
    return list(agents)


def game_for(game: str | Game, options: Options, agents: int = 1) -> Game:
    """The game that `options` describe. Several `agents` must fill its seats, and so imply them."""
    for name in options:
        if name not in Options.__annotations__:
            raise TypeError(unknown("argument", name, Options.__annotations__))
    players = options.get("players")
    if players is None and agents > 1 and not isinstance(game, Game):
        # A number of agents that fits no table is reported against the usual one.
        players = agents if agents in find_game(game).player_counts else None
    loaded = resolve_game(game, players, options.get("rules"), options.get("overrides"))
    seats = loaded.players
    require(agents in (1, seats), f"{agents} agents cannot fill {seats} seats; give 1 or {seats}")
    return loaded
