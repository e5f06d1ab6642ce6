"""What a page may choose from. It picks by name, and so never names a module or a path."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from experiments.play.coach import training_for
from experiments.play.people import Person, by_seat
from experiments.play.saves import Saved, restore
from experiments.play.session import SEEDS, Session, default_agent
from meeple_sim import Game, MeepleError, list_games, load_game
from meeple_sim.agent.releases import kept_folders
from meeple_sim.agent.specs import write_spec
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require, unknown
from meeple_sim.rules.schema import Section


class Choice(Section):
    game: str
    variant: str
    players: int
    people: list[Person]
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
                "title": find_game(source).title,
                "variants": [
                    {
                        "name": variant,
                        "counts": list(game.player_counts),
                        "players": game.players,
                        "opponents": self._opponents(game),
                    }
                    for variant, game in self._variants(source).items()
                ],
            }
            for name, source in self._sources().items()
        ]

    def start(self, choice: Choice) -> Session:
        game = self._chosen(choice)
        seed = secrets.randbelow(SEEDS)
        return Session(game.new_state(seed), by_seat(choice.people), choice.opponent, seed)

    def trains(self, choice: Choice) -> bool:
        """Whether the opponents must learn the rules before this game can start."""
        game = self._chosen(choice)
        return len(choice.people) < game.players and bool(training_for(choice.opponent, game))

    def _chosen(self, choice: Choice) -> Game:
        sources = self._sources()
        require(choice.game in sources, unknown("game", choice.game, sources))
        variants = self._variants(source := sources[choice.game])
        require(choice.variant in variants, unknown("rules", choice.variant, variants))
        game = load_game(source, choice.players, variants[choice.variant].rules)
        opponents = self._opponents(game)
        require(choice.opponent in opponents, unknown("opponent", choice.opponent, opponents))
        return game

    def restore(self, saved: Saved) -> Session:
        """A save's agent could name a file, a module or any budget, so it must be one on offer."""
        game = load_game(saved.source())
        earlier = [write_spec("expert", {"path": name}) for name in kept_folders(game)]
        if saved.agent not in (*self._opponents(game), *earlier):
            raise MeepleError(
                f"its rivals are {quote(saved.agent)}, which this page does not offer; "
                "to allow them, start 'meeple play --web' with that as --agent"
            )
        return restore(saved, saved.rivals())

    def _sources(self) -> dict[str, "str | Definition"]:
        """The games on offer, by name: the installed ones, and any of the user's own."""
        given = {self.game.name: self.game.definition} if self.game else {}
        return {name: name for name in list_games()} | given

    def _variants(self, source: "str | Definition") -> Mapping[str, Game]:
        given = self.game
        shipped = _shipped_variants(find_game(source))
        if given and given.definition is source and given.rule_changes:
            return {"as on the command line": given, **shipped}
        return shipped

    def _opponents(self, game: Game) -> list[str]:
        heuristic = "heuristic" if game.definition.agents.heuristic else None
        found = (self.agent, default_agent(game), "mcts", heuristic, "random")
        return list(dict.fromkeys(filter(None, found)))


@cache
def _shipped_variants(game: Definition) -> Mapping[str, Game]:
    book = game.rulebook
    return {
        "standard": load_game(game),
        **{preset: load_game(game, rules=path) for preset, path in book.presets().items()},
        **{f"edition {n}": load_game(game, overrides={"edition": n}) for n in book.editions[:-1]},
    }
