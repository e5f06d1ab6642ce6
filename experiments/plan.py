"""A run that has been checked and is ready to play."""

from collections.abc import Sequence
from dataclasses import dataclass

import meeple_sim
from experiments.manifest import FORMAT, MAX_GAMES, AgentRecord, Manifest
from meeple_sim import Game, MeepleError
from meeple_sim.agent import AgentSpec, parse_spec
from meeple_sim.chance import MAX_SEED
from meeple_sim.errors import checked_int, quote


@dataclass(frozen=True)
class Plan:
    game: Game
    agents: dict[str, AgentSpec]  # by label, in the order of `Manifest.labels`
    manifest: Manifest


def listed(agents: str | Sequence[str]) -> list[str]:
    if not isinstance(agents, str | Sequence) or not agents:
        raise MeepleError(f"agents must be a spec or a list of specs, not {quote(agents)}")
    return [agents] if isinstance(agents, str) else list(agents)


def make_plan(
    game: Game,
    agents: Sequence[str],
    games: int,
    seed: int,
    rotate: bool = True,
    record: bool = False,
) -> Plan:
    if len(agents) not in (1, game.players):
        raise MeepleError(
            f"{len(agents)} agents cannot fill {game.players} seats; give 1 or {game.players}"
        )
    specs = [parse_spec(agent) for agent in agents] * (game.players // len(agents))
    by_label = {spec.label: spec for spec in specs}
    manifest = Manifest(
        format=FORMAT,
        package_version=meeple_sim.__version__,
        game=game.name,
        rules_version=game.version,
        players=game.players,
        games=checked_int("games", games, 1, MAX_GAMES),
        seed=checked_int("seed", seed, 0, MAX_SEED),
        agents=[AgentRecord(**spec.to_dict()) for spec in specs],
        rotate=bool(rotate) and len(by_label) > 1,
        record=bool(record),
        score_parts=list(game.score_part_names),
        statistics={name: list(levels) for name, levels in game.statistic_columns.items()},
        rules=game.rules,
    )
    for spec in by_label.values():
        spec.definition.prepare(game, spec.options)  # so that it refuses before a folder is made
    return Plan(game, by_label, manifest)


def plan_of(manifest: Manifest) -> Plan:
    """The plan that a stored run followed, with the rules and agents of this release."""
    game = meeple_sim.load_game(manifest.game, manifest.players, manifest.rules)
    specs = {agent.spec: parse_spec(agent.spec, agent.options) for agent in manifest.agents}
    return Plan(game, specs, manifest)
