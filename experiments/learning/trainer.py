"""What all trainings share: a folder with checkpoints and a learning curve, which resumes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, Self

import pandas as pd
from pydantic import Field

from agents import training as driver
from agents.tensor_files import Checkpoint, Tensors
from experiments.learning import page, tensorboard
from experiments.results.report import RESERVED, Report
from experiments.results.simulate import simulate
from experiments.store.documents import Fields
from experiments.store.folders import Recipe, claim
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import write_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import announce
from meeple_sim.files import write_atomically
from meeple_sim.progress import ProgressBar
from meeple_sim.provenance import GameCode
from meeple_sim.rules.key_order import migrated_rules
from meeple_sim.rules.schema import Section, between

STATE = "resume.safetensors"
CHECKPOINTS = "checkpoints"
# The expert's defaults in release 0.1.0, where today's differ.
_FOR_ADAM = {
    "epochs": 2,
    "batch_size": 256,
    "learning_rate": 0.003,
    "further_rate": 0.0005,
    "first_heuristic_share": 0.7,
    "heuristic_share": 0.2,
}


def _from_format_1(fields: Fields) -> Fields:
    return {"agent": "policy", "game_code": None, "other_players": [], "start": None} | fields


def _from_format_2(fields: Fields) -> Fields:
    return fields | {"rules": migrated_rules(fields["rules"])}


class TrainingRecipe(Recipe):
    FILE = "training.json"
    MIGRATIONS: ClassVar = {1: _from_format_1, 2: _from_format_2}

    format: int = 3
    package_version: str
    commit: str | None = None
    agent: str = "policy"
    game: str
    game_code: GameCode | None = None  # as in run.json
    rules_version: int
    players: int
    other_players: list[int] = Field(default=[])  # further counts that a panel learns
    start: str | None = None  # the SHA-256 of the weights that it goes on from
    steps: int
    seed: int
    settings: dict[str, Any]
    rules: dict[str, Any]

    @property
    def is_adams(self) -> bool:
        """Whether it trained the expert by the method of release 0.1.0."""
        return self.agent == "expert" and "lookahead" not in self.settings

    def differences_from(self, stored: Self) -> list[str]:
        if stored.is_adams:  # so only the settings that its user chose still bind
            chosen = {key: it for key, it in stored.settings.items() if it != _FOR_ADAM.get(key)}
            stored = stored.model_copy(update={"settings": self.settings | chosen})
        return super().differences_from(stored)


class _Point(Section):
    steps: int
    against: str
    entropy: float | None = None  # a method has this gauge or the next
    error: float | None = None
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


@dataclass(frozen=True)
class Evaluation:
    checkpoints: int
    rivals: Sequence[str]
    games: int  # against each rival, at each checkpoint
    threads: int | None


class Method(Protocol):
    """One way to train, as it stands after some rounds."""

    file: str  # of the latest weights
    evaluation: Evaluation
    words: page.Words

    def round(self, number: int, progress: float) -> tuple[int, dict[str, float]]:
        """Learn from fresh games. Returns how many steps that was, and gauges of the learning."""

    def weights(self) -> bytes: ...
    def check_weights(self, path: Path) -> None: ...
    def checkpoint(self) -> Tensors:
        """All that later rounds depend on."""

    def restore(self, saved: Tensors) -> None: ...


class Training(Report):
    """The outcome of `train`. Its table is ``curve``."""

    path: Path
    _agent: str
    _file: str

    @property
    def weights(self) -> Path:
        """The file of the latest weights."""
        return self.path / self._file

    @property
    def agent(self) -> str:
        """The spec that plays them."""
        return write_spec(self._agent, {"path": str(self.weights)})


class Trainer:
    """A `Learner` whose checkpoints also keep its weights and measure them."""

    def __init__(self, game: Game, recipe: TrainingRecipe, method: Method, folder: Path) -> None:
        self._game = game
        self._recipe = recipe
        self._method = method
        self._folder = folder
        self._rounds = 0
        self.steps = 0
        self._points: list[_Point] = []
        self._gauge: dict[str, float] = {}

    def run(self, resume: bool, shown: bool, logged: bool = False) -> Training:
        method = self._method
        total = self._recipe.steps
        state = self._folder / STATE
        reserved = (method.file, STATE, CHECKPOINTS, *RESERVED)
        if logged:
            tensorboard.writer_class()  # so that it refuses before a folder is made
        with claim(self._folder, self._recipe, reserved, resume, self._game):
            driver.resume(self, state)
            self._note_method()
            (self._folder / CHECKPOINTS).mkdir(exist_ok=True)
            done = min(self.steps, total)
            with (
                tensorboard.logging_to(self._folder if logged else None, self.steps) as self._log,
                ProgressBar("Training", done, total, shown, method.words.unit) as self._bar,
            ):
                driver.train(self, total, method.evaluation.checkpoints, state, self._bar)
            return self._report()

    def _note_method(self) -> None:
        """The folder's recipe has the settings of the games that are played last."""
        path = self._folder / TrainingRecipe.FILE
        if (begun := TrainingRecipe.read(path)).is_adams:
            if self.steps < self._recipe.steps:
                write_atomically(path, self._recipe.to_json())
            else:
                self._recipe = begun

    def play_round(self) -> None:
        played, gauges = self._method.round(self._rounds, self.steps / self._recipe.steps)
        self._rounds += 1
        self.steps += played
        self._gauge = {name: gauges[name] for name in gauges if name in _Point.model_fields}
        self._log(self.steps, {f"learning/{name}": value for name, value in gauges.items()})

    def checkpoint(self) -> tuple[Checkpoint, Tensors]:
        """The driver saves the result last, so whatever this writes is written again on resume."""
        method = self._method
        steps = self.steps
        state = dict(method.checkpoint())
        content = method.weights()
        path = self._folder / CHECKPOINTS / f"step-{steps:012}.safetensors"
        write_atomically(path, content)
        points = [
            _Point.model_validate({"steps": steps, **self._gauge, **self._evaluate(path, rival)})
            for rival in (method.evaluation.rivals if self._game.players > 1 else ["nobody"])
        ]
        self._points += points
        for point in points:
            tags = {f"win share/{point.against}": point.win, f"score/{point.against}": point.score}
            self._log(steps, tags)
        write_atomically(self._folder / method.file, content)
        if steps < self._recipe.steps:
            self._report()
        self._bar.say(page.latest(method.words, self._curve(), self._game.players))
        done = _Progress(rounds=self._rounds, steps=steps, curve=self._points)
        return Checkpoint(progress=done.model_dump(exclude_unset=True)), state

    def _evaluate(self, path: Path, rival: str) -> dict[str, Any]:
        game = self._game
        how = self._method.evaluation
        agents = [
            write_spec(self._recipe.agent, {"path": str(path)}),
            *[rival] * (game.players - 1),
        ]
        summary = simulate(
            game, agents, how.games, self._recipe.seed, threads=how.threads
        ).summary()
        return {"against": rival, **json.loads(summary.iloc[0].to_json())}

    def restore(self, header: Checkpoint, saved: Tensors) -> None:
        self._method.restore(saved)
        done = _Progress.model_validate(header.progress)
        self._rounds = done.rounds
        self.steps = done.steps
        self._points = done.curve
        latest = self._folder / self._method.file
        try:
            self._method.check_weights(latest)
        except MeepleError as error:
            announce(f"{error}. Writing it again from {STATE}.")
            write_atomically(latest, self._method.weights())

    def _curve(self) -> pd.DataFrame:
        curve = pd.DataFrame([point.model_dump(exclude_unset=True) for point in self._points])
        return curve.astype({"score_low": float, "score_high": float})  # None after a single deal

    def _report(self) -> Training:
        game = self._game
        recipe = self._recipe
        method = self._method
        curve = self._curve()
        settings = recipe.settings
        contents = page.contents(method.words, curve, game.players, recipe.steps, settings)
        report = Training("train", game, recipe.seed, {}, self._folder, lambda: contents)
        report._agent = recipe.agent
        report._file = method.file
        report.write(self._folder)
        return report
