"""Trains a policy by PPO self-play into a folder, with checkpoints and a learning curve."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import pandas as pd
import safetensors
import safetensors.numpy

import meeple_sim
from agents.neural import weights
from agents.neural.settings import Settings
from experiments.report import wording
from experiments.report.plots import lines
from experiments.results.report import REPORT, SUMMARY, TABLES, Contents, Report, Section
from experiments.results.simulate import simulate
from experiments.runner.progress import progress_bar
from experiments.store import writer as store
from experiments.store.documents import read_document
from experiments.store.manifest import FILE_NAME
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import write_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import checked_int, needing_extra, quote, require
from meeple_sim.files import user_path, write_atomically
from meeple_sim.game import resolve_game
from meeple_sim.rules.merging import differences
from meeple_sim.rules.reading import read_toml
from meeple_sim.rules.rule_set import RulesSource
from meeple_sim.rules.schema import Section as Schema
from meeple_sim.rules.schema import between, validate

if TYPE_CHECKING:
    from agents.neural.learner import Learner

FORMAT = 1
RECIPE, POLICY, STATE = "training.json", "policy.safetensors", "resume.safetensors"
CHECKPOINTS = "checkpoints"

_METHOD = (
    "Masked PPO by self-play, with past checkpoints in some seats. Unless 'imitation' is 0, the "
    "game's heuristic is also a teacher, for the first part only. A step is a decision of the "
    "learner with more than one choice. At each checkpoint the saved weights play one seat, in "
    "rotation, on deals that training never meets. No checkpoint is picked by its result: the "
    "policy is the last one. Intervals cover the luck of those games, not that of the training."
)


class _Recipe(Schema):
    """training.json: everything that decides the weights."""

    format: int
    package_version: str
    game: str
    rules_version: int
    players: int
    steps: int
    seed: int
    settings: dict[str, Any]
    rules: dict[str, Any]


class _Point(Schema):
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


class _Progress(Schema):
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
    out: str | os.PathLike[str],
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
    require(isinstance(out, str | os.PathLike), f"out must name a folder, not {quote(out)}")
    loaded, folder = resolve_game(game, players, rules, overrides), user_path(out)
    settings = _read_settings(config)
    steps = loaded.definition.training_steps if steps is None else steps
    recipe = _Recipe(
        format=FORMAT,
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

    with store.owning(folder), torch_threads(settings.threads):
        _claim(folder, recipe, resume)
        trainer = _Trainer(loaded, recipe, settings, folder, Learner(loaded, settings, recipe.seed))
        return trainer.run(progress)


def _read_settings(config: object) -> Settings:
    if isinstance(config, str | os.PathLike):
        where, given = config, read_toml(user_path(config))
    else:
        require(
            isinstance(config, Mapping | None), f"config is a file or a dict, not {quote(config)}"
        )
        where, given = "config", dict(config) if isinstance(config, Mapping) else {}
    try:
        return validate(Settings, given, Settings.model_fields)
    except MeepleError as error:
        raise MeepleError(f"{where}: {error}") from None


def _claim(folder: Path, recipe: _Recipe, resume: bool) -> None:
    if resume and (folder / RECIPE).exists():
        both = (read_document(folder / RECIPE, _Recipe, FORMAT), recipe)
        then, now = (each.model_dump(exclude={"package_version"}) for each in both)
        changed = ", ".join(differences(then, now))
        require(not changed, f"cannot resume {folder} with other settings: {changed}")
        return
    ours = (RECIPE, POLICY, STATE, CHECKPOINTS, SUMMARY, REPORT, TABLES, FILE_NAME)
    store.refuse_to_overwrite(folder, *ours)
    write_atomically(folder / RECIPE, f"{recipe.model_dump_json(indent=2)}\n".encode())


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
        with progress_bar("Training", min(steps, total), total, shown, "steps") as bar:
            while steps < total:
                played, entropy = self._learner.round(rounds, steps / total)
                require(played > 0, "these rules leave the players no choice to learn about")
                bar.advance(min(played, total - steps))
                rounds, steps = rounds + 1, steps + played
                if steps * checkpoints // total > self._done.steps * checkpoints // total:
                    self._checkpoint(rounds, steps, entropy)
                    bar.say(f"{steps:,} steps: it {self._results()}.")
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
        write_atomically(
            self._folder / STATE,
            safetensors.numpy.save(state, {"progress": self._done.model_dump_json()}),
        )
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
            with safetensors.safe_open(path, "numpy") as file:
                done = _Progress.model_validate_json(file.metadata()["progress"])
            self._learner.restore(safetensors.numpy.load_file(path))
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
            raise MeepleError(
                f"{path} is damaged; delete it to train again from the start"
            ) from None
        return done

    def _results(self) -> str:
        latest = [point for point in self._done.curve if point.steps == self._done.steps]
        if self._game.players == 1:
            return f"scores {latest[0].score:.1f}"
        return "wins " + wording.joined(
            f"{wording.share(point.win, point.win_low, point.win_high)} against {point.against}"
            for point in latest
        )

    def _report(self) -> Training:
        game, contents = self._game, self._contents()
        report = Training("train", game, self._recipe.seed, {}, self._folder, lambda: contents)
        report._write(self._folder)
        return report

    def _contents(self) -> Contents:
        players, done = self._game.players, self._done
        curve = pd.DataFrame([point.model_dump() for point in done.curve])
        named = curve.assign(against="against " + curve["against"])
        plots = [lines("score", named, "steps", "score", ("Steps", "Mean score"), "against")]
        findings = [f"After {done.steps:,} steps the policy {self._results()}."]
        if players > 1:
            labels, even = ("Steps", "Win share"), 1 / players
            plots[:0] = [
                lines("win", named, "steps", "win", labels, "against", percent=True, line=even)
            ]
            findings.append(f"It has one seat of {players}, so {even:.1%} is even.")
        if done.steps < self._recipe.steps:
            findings.append(f"The training is not finished; it has {self._recipe.steps:,} steps.")
        caveat = f"Ranges are 95% intervals over {self._settings.evaluation_games:,} games."
        summary = {"steps": done.steps, "settings": self._recipe.settings}
        sections = [Section("Learning curve", plots=plots)]
        return Contents(
            "training", findings, [caveat], {"curve": curve}, sections, _METHOD, summary
        )
