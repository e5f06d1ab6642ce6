"""Trains a policy by PPO self-play into a folder, with checkpoints and a learning curve."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import pandas as pd
import safetensors.numpy

import meeple_sim
from agents.neural import weights
from agents.neural.settings import Settings
from agents.tensor_files import checksum, read_tensors, require_checksum
from experiments.report import train as text
from experiments.results.report import RESERVED, Report
from experiments.results.simulate import simulate
from experiments.runner.options import Options, game_for
from experiments.runner.progress import ProgressBar
from experiments.store.folders import Folder, Recipe, claim, required_folder
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import write_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import announce, checked_int, needing_extra, quote, require
from meeple_sim.files import user_path, write_atomically
from meeple_sim.rules.reading import read_toml
from meeple_sim.rules.rule_set import RulesSource
from meeple_sim.rules.schema import Section, between, validate

if TYPE_CHECKING:
    from agents.neural.learner import Learner

POLICY, STATE, CHECKPOINTS = "policy.safetensors", "resume.safetensors", "checkpoints"


class _Recipe(Recipe):
    FILE = "training.json"

    package_version: str
    game: str
    rules_version: int
    players: int
    steps: int
    seed: int
    settings: dict[str, Any]
    rules: dict[str, Any]


class _Point(Section):
    steps: int
    against: str
    entropy: float
    games: int
    win: float
    win_low: float
    win_high: float
    score: float
    score_low: float | None
    score_high: float | None


class _Progress(Section):
    rounds: Annotated[int, between(0, MAX_SEED)] = 0
    steps: Annotated[int, between(0, MAX_SEED)] = 0
    curve: list[_Point]


class Training(Report):
    """The outcome of `train`. Its table is ``curve``."""

    path: Path

    @property
    def weights(self) -> Path:
        return self.path / POLICY

    @property
    def agent(self) -> str:
        """The spec that plays them."""
        return _spec(self.weights)


def _spec(path: Path) -> str:
    return write_spec("policy", {"path": str(path)})


def train(
    game: str | Game,
    out: Folder,
    steps: int | None = None,
    seed: int = 0,
    *,
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    players: int | None = None,
    rules: RulesSource = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    progress: bool = False,
) -> Training:
    """Train for `steps` decisions, by default the game's usual number.

    On one machine, the weights follow from `seed`.
    `config` is a TOML file or a dict of settings. `resume` goes on from the last checkpoint, and
    ends with the weights of a training that was never interrupted. Needs the extra ``train``.
    """
    options = Options(players=players, rules=rules, overrides=overrides, out=out, resume=resume)
    folder, loaded = required_folder(out), game_for(game, options)
    settings = _read_settings(config)
    steps = loaded.definition.training_steps if steps is None else steps
    recipe = _Recipe(
        package_version=meeple_sim.__version__,
        game=loaded.name,
        rules_version=loaded.version,
        players=loaded.players,
        steps=checked_int("steps", steps, 1, 10**12),
        seed=checked_int("seed", seed, 0, MAX_SEED),
        settings=settings.model_dump(),
        rules=loaded.rules,
    )
    with needing_extra("train", "torch"):
        from agents.neural.learner import Learner, torch_threads

    reserved = (POLICY, STATE, CHECKPOINTS, *RESERVED)
    with claim(folder, recipe, reserved, resume, loaded), torch_threads(settings.threads):
        trainer = _Trainer(loaded, recipe, settings, folder, Learner(loaded, settings, recipe.seed))
        return trainer.run(progress)


def _read_settings(config: object) -> Settings:
    if isinstance(config, str | os.PathLike):
        where, given = config, read_toml(user_path(config))
    else:
        valid = isinstance(config, Mapping | None)
        require(valid, f"config is a file or a dict, not {quote(config)}")
        where, given = "config", dict(config) if isinstance(config, Mapping) else {}
    try:
        return validate(Settings, given, Settings.model_fields)
    except MeepleError as error:
        raise MeepleError(f"{where}: {error}") from None


class _Trainer:
    def __init__(
        self, game: Game, recipe: _Recipe, settings: Settings, folder: Path, learner: "Learner"
    ) -> None:
        self._game, self._recipe, self._settings = game, recipe, settings
        self._folder, self._learner = folder, learner
        self._rivals = ["random", *(["heuristic"] if game.definition.heuristic else [])]
        self._done = self._restore() if (folder / STATE).exists() else _Progress(curve=[])

    def run(self, shown: bool) -> Training:
        total, checkpoints = self._recipe.steps, self._settings.checkpoints
        rounds, steps = self._done.rounds, self._done.steps
        (self._folder / CHECKPOINTS).mkdir(exist_ok=True)
        with ProgressBar("Training", min(steps, total), total, shown, "steps") as bar:
            while steps < total:
                played, entropy = self._learner.round(rounds, steps / total)
                require(played > 0, "these rules leave the players no choice to learn about")
                bar.advance(min(played, total - steps))
                rounds, steps = rounds + 1, steps + played
                if steps * checkpoints // total > self._done.steps * checkpoints // total:
                    self._checkpoint(rounds, steps, entropy)
                    results = text.latest(self._curve(), self._game.players)
                    bar.say(f"{steps:,} steps: it {results}.")
        return self._report()

    def _checkpoint(self, rounds: int, steps: int, entropy: float) -> None:
        self._learner.join_pool()
        content = weights.to_bytes(self._learner.weights(), self._game)
        path = self._folder / CHECKPOINTS / f"step-{steps:012}.safetensors"
        write_atomically(path, content)
        points = [
            _Point(steps=steps, entropy=entropy, **self._evaluate(path, rival))
            for rival in (self._rivals if self._game.players > 1 else ["nobody"])
        ]
        self._done = _Progress(rounds=rounds, steps=steps, curve=[*self._done.curve, *points])
        write_atomically(self._folder / POLICY, content)
        # The state goes last: whatever comes before it is written again on resume.
        state = dict(self._learner.checkpoint())
        metadata = {"progress": self._done.model_dump_json(), "checksum": checksum(state)}
        write_atomically(self._folder / STATE, safetensors.numpy.save(state, metadata))
        if steps < self._recipe.steps:
            self._report()

    def _evaluate(self, path: Path, rival: str) -> dict[str, Any]:
        agents = [_spec(path), *[rival] * (self._game.players - 1)]
        games, threads = self._settings.evaluation_games, self._settings.threads
        summary = simulate(self._game, agents, games, self._recipe.seed, threads=threads).summary()
        return {"against": rival, **json.loads(summary.iloc[0].to_json())}

    def _restore(self) -> _Progress:
        path = self._folder / STATE
        try:
            state, metadata = read_tensors(path)
            if "checksum" in metadata:  # the first release wrote none
                require_checksum(state, metadata["checksum"])
            self._learner.restore(state)
            done = _Progress.model_validate_json(metadata["progress"])
        except (KeyError, TypeError, ValueError):
            raise MeepleError(
                f"{path} is damaged; delete it to train again from the start"
            ) from None
        try:
            weights.load_weights(self._folder / POLICY, self._game)
        except MeepleError as error:
            announce(f"{error}. Writing it again from {STATE}.")
            content = weights.to_bytes(self._learner.weights(), self._game)
            write_atomically(self._folder / POLICY, content)
        return done

    def _curve(self) -> pd.DataFrame:
        return pd.DataFrame([point.model_dump() for point in self._done.curve])

    def _report(self) -> Training:
        game, recipe = self._game, self._recipe
        contents = text.contents(self._curve(), game.players, recipe.steps, recipe.settings)
        report = Training("train", game, recipe.seed, {}, self._folder, lambda: contents)
        report.write(self._folder)
        return report
