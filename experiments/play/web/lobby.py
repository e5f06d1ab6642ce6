"""What a page may choose from. It picks by name, and so never names a module or a path."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from experiments.play.saves import Saved, restore
from experiments.play.session import SEEDS, Session, default_agent
from meeple_sim import Game, MeepleError, list_games, load_game
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require, unknown
from meeple_sim.rules.schema import Section


class Choice(Section):
    game: str
    variant: str
    players: int
    seat: int
    opponent: str


@dataclass(frozen=True)
class Lobby:
    """`game` and `agent` are what the command line set up, if anything."""

    game: Game | None = None
    agent: str | None = None

    def options(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "title": find_game(name).title,
                "variants": [
                    {
                        "name": variant,
                        "counts": list(game.player_counts),
                        "players": game.players,
                        "opponents": self._opponents(game),
                    }
                    for variant, game in self._variants(name).items()
                ],
            }
            for name in list_games()
        ]

    def start(self, choice: Choice) -> Session:
        variants = self._variants(choice.game)
        require(choice.variant in variants, unknown("rules", choice.variant, variants))
        game = load_game(choice.game, choice.players, variants[choice.variant].rules)
        opponents = self._opponents(game)
        require(choice.opponent in opponents, unknown("opponent", choice.opponent, opponents))
        seed = secrets.randbelow(SEEDS)
        return Session(game.new_state(seed), choice.seat, choice.opponent, seed)

    def restore(self, saved: Saved) -> Session:
        """A save's agent could name a file, a module or any budget, so it must be one on offer."""
        if saved.agent not in self._opponents(load_game(str(saved.state.get("game")))):
            raise MeepleError(
                f"its rivals are {quote(saved.agent)}, which this page does not offer; "
                "to allow them, start 'meeple play --web' with that as --agent"
            )
        return restore(saved, saved.agent)

    def _variants(self, name: str) -> Mapping[str, Game]:
        given = self.game
        if given and given.name == name and given.rule_changes:
            return {"as on the command line": given, **_shipped_variants(name)}
        return _shipped_variants(name)

    def _opponents(self, game: Game) -> list[str]:
        heuristic = "heuristic" if game.definition.heuristic else None
        found = (self.agent, default_agent(game), "mcts", heuristic, "random")
        return list(dict.fromkeys(filter(None, found)))


@cache
def _shipped_variants(name: str) -> Mapping[str, Game]:
    book = find_game(name).rulebook
    return {
        "standard": load_game(name),
        **{preset: load_game(name, rules=path) for preset, path in book.presets().items()},
        **{f"edition {n}": load_game(name, overrides={"edition": n}) for n in book.editions[:-1]},
    }
