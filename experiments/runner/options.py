"""From a job's options to its game and its agents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from experiments.options import GameOptions, JobOptions, RunOptions
from experiments.store.editions import shipped_in, stored_version_in
from experiments.store.folders import required_folder
from meeple_sim import Game, MeepleError
from meeple_sim.agent.fitting import Fit
from meeple_sim.agent.lookup import is_agent, name_together
from meeple_sim.agent.releases import SHIPPED
from meeple_sim.agent.specs import Spec, parse_spec, stored_version_of
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require
from meeple_sim.game import resolve_game
from meeple_sim.rules.editions import StoredVersion

Agents = Spec | Sequence[Spec]


def listed(agents: Agents) -> list[Spec]:
    if isinstance(agents, str) or is_agent(agents):
        return [cast(Spec, agents)]
    if not isinstance(agents, Sequence) or not agents:
        raise MeepleError(f"agents must be a spec or a list of specs, not {quote(agents)}")
    return list(agents)


def quick_agent(game: Game) -> str:
    """The best agent that costs next to nothing."""
    return "heuristic" if game.definition.agents.heuristic else "random"


def fit_of(options: RunOptions, game: Game) -> Fit:
    """A job that resumes keeps the panel that it began with, in the runs still to come too."""
    out = options.out if options.resume else None
    shipped = SHIPPED if out is None else shipped_in(required_folder(out), game)
    if shipped != SHIPPED:
        then, now = (parse_spec(f"expert:path={name}") for name in (shipped, SHIPPED))
        if then.file_paths(game) == now.file_paths(game):
            shipped = SHIPPED  # an earlier edition's own, so a run of another edition has its own
    return Fit(options.expert_games, options.expert_members, shipped=shipped)


def game_for(
    options: GameOptions,
    agents: Sequence[Spec | None] = (),
    stored_version: StoredVersion | None = None,
) -> Game:
    """The game that `options` describe.

    Where they name no edition, the first of these chooses it: the job that is to resume,
    `stored_version`, and the weights of `agents`.
    """
    name_together(agents)
    game = options.game
    out = options.out if isinstance(options, JobOptions) and options.resume else None
    begun = None
    if out is not None:
        name = (game if isinstance(game, Game) else find_game(game)).name
        begun = stored_version_in(required_folder(out), name)
    stored_version = begun or stored_version or stored_version_of(filter(None, agents))
    loaded = resolve_game(game, options.players, options.rules, options.overrides, stored_version)
    if begun:
        loaded.require_version(begun.version, f"cannot resume {out}: it is")
    return loaded


def game_seating(options: GameOptions, agents: Sequence[Spec]) -> Game:
    """`game_for`, where several `agents` must fill the seats, and so imply them."""
    count = len(agents)
    game = options.game
    if options.players is None and count > 1 and not isinstance(game, Game):
        # A number of agents that fits no edition's seats is reported against the usual one.
        players = count if count in find_game(game).player_counts else None
        options = replace(options, players=players)
    loaded = game_for(options, agents)
    seats = loaded.players
    require(count in (1, seats), f"{count} agents cannot fill {seats} seats; give 1 or {seats}")
    return loaded
