"""What a rating is played under. A game pins it in ``rating.toml``, beside its rules file."""

from pathlib import Path
from typing import Annotated

from agents.expert.panel import load_panel, shipped_file
from experiments.store.manifest import MAX_GAMES
from meeple_sim import Game, MeepleError, load_game
from meeple_sim.agent.releases import SHIPPED, kept_folders, shipped_with
from meeple_sim.agent.specs import parse_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.contract import Definition
from meeple_sim.errors import require
from meeple_sim.rules.reading import read_toml
from meeple_sim.rules.schema import Section, between, sized, validate

UNPINNED = 0  # the number of the protocol of a game that ships none
_FILE_NAME = "rating.toml"
_USUAL_SEED = 271_828_182
_USUAL_DEALS = {"random": 100, "heuristic": 500, "expert": 500}


class Opponent(Section):
    deals: Annotated[int, between(1, MAX_GAMES)]
    version: int
    panel: str = ""  # the SHA-256 of its file


class Protocol(Section):
    game: str
    protocol: Annotated[int, between(UNPINNED, 10**6)]  # rises with any change to the rest
    edition: int
    players: int
    seed: Annotated[int, between(0, MAX_SEED)]
    opponents: Annotated[dict[str, Opponent], sized(1, 16)]  # from weak to strong

    def shipped(self, game: Game) -> str:
        """The `path` of its expert's panel."""
        panels = (opponent.panel for opponent in self.opponents.values())
        return shipped_with(game, next(filter(None, panels), None))

    def load(self, source: str | Definition) -> Game:
        """Its game, once the opponents prove to be those that it names."""
        game = load_game(source, self.players, overrides={"edition": self.edition})
        for name, pinned in self.opponents.items():
            found = _installed(name, game, pinned.deals, self.shipped(game))
            for key, value in found:
                require(
                    value == getattr(pinned, key),
                    f"protocol {self.protocol} of {game.name} needs the {name} agent with {key} "
                    f"{getattr(pinned, key)}, and this one has {value}; install the release again",
                )
        return game


def files_of(game: Game) -> list[Path]:
    """Today's, and then those that are kept from earlier releases."""
    folders = [game.definition.rules_file.parent, *kept_folders(game).values()]
    return [path for folder in folders if (path := folder / _FILE_NAME).exists()]


def protocol_of(game: Game, begun: str | None = None) -> Protocol:
    """The one with the number that a rating was `begun` under, or the edition's last."""
    # A variant lies on its parent's files.
    pinned = [each for each in map(_read, files_of(game)) if each.game == game.name]
    numbered = [each for each in pinned if str(each.protocol) == begun]
    of_edition = [each for each in pinned if each.edition == game.edition]
    return [*numbered, *of_edition, *pinned][0] if pinned else _unpinned(load_game(game.source))


def _read(path: Path) -> Protocol:
    fields = read_toml(path)
    try:
        return validate(Protocol, fields, Protocol.model_fields)
    except MeepleError as error:
        raise MeepleError(f"{path}: {error}") from None


def _unpinned(game: Game) -> Protocol:
    """The newest edition and the usual players, against whichever opponents the game has."""
    panel = load_panel(shipped_file(game), game) if shipped_file(game).exists() else None
    lacking = {
        "heuristic": game.definition.agents.heuristic is None,
        "expert": panel is None or bool(panel.mismatch(game)),
    }
    return Protocol(
        game=game.name,
        protocol=UNPINNED,
        edition=game.edition,
        players=game.players,
        seed=_USUAL_SEED,
        opponents={
            name: _installed(name, game, deals)
            for name, deals in _USUAL_DEALS.items()
            if not lacking.get(name)
        },
    )


def _installed(name: str, game: Game, deals: int, shipped: str = SHIPPED) -> Opponent:
    spec = parse_spec(name).playing(None, shipped)
    panel = spec.file_hashes(game).get("path", "")
    return Opponent(deals=deals, version=spec.version(game), panel=panel)
