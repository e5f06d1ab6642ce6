"""The options that the jobs share. `simulate` gives their meanings and defaults."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, cast

from experiments.store.editions import stored_version_in
from experiments.store.folders import Folder, required_folder
from meeple_sim import Game, MeepleError
from meeple_sim.agent.lookup import is_agent, name_together
from meeple_sim.agent.specs import Spec, stored_version_of
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require, unknown
from meeple_sim.game import resolve_game
from meeple_sim.rules.editions import StoredVersion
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
    if isinstance(agents, str) or is_agent(agents):
        return [cast(Spec, agents)]
    if not isinstance(agents, Sequence) or not agents:
        raise MeepleError(f"agents must be a spec or a list of specs, not {quote(agents)}")
    return list(agents)


def quick_agent(game: Game) -> str:
    """The best agent that costs next to nothing."""
    return "heuristic" if game.definition.agents.heuristic else "random"


def game_for(
    game: str | Game,
    options: Options,
    agents: Sequence[Spec | None] = (),
    stored_version: StoredVersion | None = None,
) -> Game:
    """The game that `options` describe.

    Where they name no edition, the first of these chooses it: the job that is to resume,
    `stored_version`, and the weights of `agents`.
    """
    for name in options:
        if name not in Options.__annotations__:
            raise TypeError(unknown("argument", name, Options.__annotations__))
    name_together(agents)
    out = options.get("out")
    begun = None
    if options.get("resume") and out is not None:
        name = (game if isinstance(game, Game) else find_game(game)).name
        begun = stored_version_in(required_folder(out), name)
    stored_version = begun or stored_version or stored_version_of(filter(None, agents))
    rules = options.get("rules")
    overrides = options.get("overrides")
    loaded = resolve_game(game, options.get("players"), rules, overrides, stored_version)
    if begun:
        loaded.require_version(begun.version, f"cannot resume {out}: it is")
    return loaded


def game_seating(game: str | Game, options: Options, agents: Sequence[Spec]) -> Game:
    """`game_for`, where several `agents` must fill the seats, and so imply them."""
    count = len(agents)
    if options.get("players") is None and count > 1 and not isinstance(game, Game):
        # A number of agents that fits no edition's table is reported against the usual one.
        options = options | {"players": count if count in find_game(game).player_counts else None}
    loaded = game_for(game, options, agents)
    seats = loaded.players
    require(count in (1, seats), f"{count} agents cannot fill {seats} seats; give 1 or {seats}")
    return loaded
