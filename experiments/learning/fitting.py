"""Fits the expert to one rule set and number of players, once: the result is cached."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import meeple_sim
from agents.expert import training
from agents.expert.learner import train_epoch
from agents.expert.panel import Panel, read_panel, shipped_file
from agents.expert.selfplay import play_games
from agents.expert.settings import Settings
from experiments.learning.expert import training_pool
from experiments.runner import forecast
from experiments.runner.panels import LabPanel, digest_of
from experiments.runner.plan import make_plan
from experiments.runner.progress import ProgressBar
from experiments.store.manifest import PanelRecord
from meeple_sim import Game
from meeple_sim.agent.specs import write_spec
from meeple_sim.compiled import Kernel, as_numpy, bytes_of, cache
from meeple_sim.files import file_hash
from meeple_sim.provenance import code_of

SEED = 1_000_003  # none that people pick, so that a member does not meet its first games again
FURTHER_SHARE = 1 / 16  # of a game's `expert_games`, for members that go on from the shipped panel
_SETTINGS = Settings.model_validate({})
_COST = 1.3  # of a game that is learnt from, against one that is only played


def shipped_panel(games: Sequence[Game]) -> Panel | None:
    """If the game has one, and it can read the positions of all these rule sets."""
    panel = read_panel(path) if (path := shipped_file(games[0])).exists() else None
    return panel if panel and all(panel.header.traits == it.trait_names for it in games) else None


def usual_games(game: Game, start: Panel | None) -> int:
    return max(round(game.definition.agents.expert_games * (FURTHER_SHARE if start else 1)), 1)


def usual_members(start: Panel | None) -> int:
    """Of a large shipped panel, only the first few go on: each costs a training."""
    return min(_SETTINGS.members, start.header.members) if start else _SETTINGS.members


@dataclass(frozen=True)
class Fitting:
    """The weights follow from these fields alone."""

    game: Game
    start: Panel | None
    games: int  # for each member
    members: int

    def untrained(self, file: str) -> LabPanel:
        begun = self._begin()
        record = PanelRecord(
            file=file,
            members=begun.settings.members,
            games=begun.rounds * begun.round_games,
            seed=SEED,
            start=digest_of(self.start.to_bytes()) if self.start else None,
        )
        return LabPanel(record, begun.panel().to_bytes())

    def seconds(self, cores: int) -> float:
        """From a moment's play by the untrained panel."""
        panel = self.untrained("")
        settings = _SETTINGS
        spec = write_spec("expert", {"beam": settings.beam, "depth": settings.depth})
        games = panel.record.members * panel.record.games
        pilot = make_plan(self.game, [spec], games, SEED, panel=panel)
        return _COST * forecast.seconds_for([pilot], cores)

    def cached(self) -> bytes | None:
        return cache.load(self._key())

    def train(self, threads: int | None, progress: bool) -> bytes:
        begun = self._begin()
        total = begun.rounds * begun.round_games
        with (
            training_pool(threads) as pool,
            ProgressBar("Training the expert", 0, total, progress, "games a member") as bar,
        ):
            for _ in range(begun.rounds):
                begun.play_round(pool)
                bar.advance(begun.round_games)
        cache.save(self._key(), content := begun.panel().to_bytes())
        return content

    def _begin(self) -> training.PanelTraining:
        settings = _SETTINGS.model_copy(update={"members": self.members})
        start = self.start and self.start.first(self.members)
        return training.PanelTraining([self.game], settings, self.games, SEED, start)

    def _key(self) -> str:
        """It covers the code too, since a game's author edits the rules under one version."""
        game = self.game
        kernels: list[Kernel[...]] = [play_games, train_epoch, *game.kernels.values()]
        deciding = (
            (meeple_sim.__version__, file_hash(training.__file__), _SETTINGS),
            [kernel.code_digest for kernel in kernels],
            (game.version, game.players, json.dumps(game.rules), game.definition.typical_score),
            (game.name, code_of(game)),
            (game.layout, as_numpy(bytes_of(game.rules_record)).tobytes()),
            (self.start and digest_of(self.start.to_bytes()), self.games, self.members, SEED),
        )
        return f"panel-{digest_of(repr(deciding).encode())}"
