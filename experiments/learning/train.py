"""Trains an agent by self-play: a policy by PPO, or a panel for the expert."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import meeple_sim
from agents.expert.panel import load_panel, panel_file, shipped_file
from agents.neural.settings import Settings
from agents.neural.weights import load_weights
from experiments.commit import running_commit
from experiments.learning.expert import PanelSettings, panel_method
from experiments.learning.ppo import going_on, policy_method, weights_file
from experiments.learning.trainer import Method, Trainer, Training, TrainingRecipe
from experiments.options import JobOptions
from experiments.runner.options import game_for
from experiments.store.folders import Folder, required_folder
from meeple_sim import Game, MeepleError, load_game
from meeple_sim.agent.releases import SHIPPED, is_shipped, shipped_with
from meeple_sim.agent.specs import write_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import checked_int, quote, require, tidy, unknown
from meeple_sim.files import file_hash, user_path
from meeple_sim.provenance import code_of
from meeple_sim.rules.reading import read_toml
from meeple_sim.rules.rule_set import RulesSource
from meeple_sim.rules.schema import Section, distinct, validate

AGENTS = POLICY, EXPERT = "policy", "expert"
CPU = "cpu"
_MAX_STEPS = 10**12

Counts = int | Sequence[int] | Literal["all"] | None
S = TypeVar("S", bound=Section)


def train(
    game: str | Game,
    out: Folder,
    steps: int | None = None,
    seed: int = 0,
    *,
    agent: str = POLICY,
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    players: Counts = None,
    rules: RulesSource = None,
    overrides: Mapping[str, Any] | None = None,
    start: str | os.PathLike[str] | None = None,
    members: int | None = None,
    threads: int | None = None,
    device: str = CPU,
    tensorboard: bool = False,
    resume: bool = False,
    progress: bool = False,
) -> Training:
    """Train weights that follow from `seed`, for as long as is usual in the game or for `steps`.

    For the `agent` ``"policy"``, steps are decisions; it learns on PyTorch's `device`, and needs
    the extra ``train``. For ``"expert"`` they are games for each of its `members`, and `players`
    may be a list or ``"all"``. Either may `start` from a training's folder or weights, and the
    expert from ``"shipped"``, or an earlier release's, such as ``"shipped-0.1.0"``. With
    `tensorboard`, the folder also gets that program's logs.

    `config` is a TOML file or a dict of settings. `resume` goes on from the last checkpoint, and
    ends with the weights of a training that was never interrupted.
    """
    folder = required_folder(out)
    agent = tidy(str(agent))
    require(agent in AGENTS, unknown("agent to train", agent, AGENTS))
    require(isinstance(start, str | os.PathLike | None), f"start is a path, not {quote(start)}")
    options = JobOptions(game, rules=rules, overrides=overrides, out=out, resume=resume)
    if agent == POLICY and start is not None:
        start = weights_file(start)
    weights = write_spec(agent, {"path": str(start)}) if start else None
    counts = _at_counts(players, options, weights)
    loaded = counts[0]
    seed = checked_int("seed", seed, 0, MAX_SEED)
    usual = (
        loaded.definition.agents.expert_games
        if agent == EXPERT
        else loaded.definition.agents.training_steps
    )
    steps = checked_int("steps", usual if steps is None else steps, 1, _MAX_STEPS)
    settings: Section
    method: AbstractContextManager[Method]
    if agent == EXPERT:
        require(device == CPU, "the expert learns in a kernel, so only a policy takes a device")
        file = None if start is None else _start_file(start, loaded, folder if resume else None)
        panel = load_panel(file, loaded) if file else None
        digest = file_hash(file) if file else None
        settings = _settings(PanelSettings, config, members=members).completed(loaded, steps, panel)
        method = panel_method(counts, settings, steps, seed, panel, threads)
    else:
        alone = members is None and len(counts) == 1
        require(alone, "only the expert takes members, or several counts")
        # It may have learnt other rules, since it is about to learn these.
        tensors = None if start is None else load_weights(start, loaded, transfer=True)
        digest = None if start is None else file_hash(start)
        settings = _settings(Settings, config, threads=threads)
        settings = going_on(settings, tensors) if tensors else settings
        method = policy_method(loaded, settings, seed, tensors, device)
    recipe = TrainingRecipe(
        package_version=meeple_sim.__version__,
        commit=running_commit(),
        agent=agent,
        game=loaded.name,
        game_code=code_of(loaded),
        rules_version=loaded.version,
        players=loaded.players,
        other_players=[each.players for each in counts[1:]],
        start=digest,
        steps=steps,
        seed=seed,
        settings=settings.model_dump(),
        rules=loaded.rules,
    )
    with method as begun:
        return Trainer(loaded, recipe, begun, folder).run(resume, progress, tensorboard)


def _at_counts(players: Counts, options: JobOptions, weights: str | None) -> list[Game]:
    """One rule set at each count. The game's usual count comes first, and so gets most games."""
    if not isinstance(players, Sequence):
        return [game_for(replace(options, players=players), [weights])]
    valid = players == "all" if isinstance(players, str) else len(players) > 0
    require(valid, f"players must be a number, a list or 'all', not {quote(players)}")
    one = None if isinstance(players, str) or isinstance(options.game, Game) else players[0]
    loaded = game_for(replace(options, players=one), [weights])
    numbers = loaded.player_counts if isinstance(players, str) else players
    counts = [load_game(loaded.source, count, loaded.rules) for count in numbers]
    distinct("players", (each.players for each in counts))
    usual = loaded.definition.default_players
    return sorted(counts, key=lambda each: (each.players != usual, each.players))


def _start_file(start: str | os.PathLike[str], game: Game, resumed: Path | None) -> Path:
    if not is_shipped(start):
        return panel_file(start)
    if start == SHIPPED and resumed and (recipe := resumed / TrainingRecipe.FILE).exists():
        start = shipped_with(game, TrainingRecipe.read(recipe).start)
    path = shipped_file(game, str(start))
    require(path.exists(), f"{game.title} ships no panel to go on from")
    return path


def _settings(kind: type[S], config: object, **shortcuts: object) -> S:
    """`shortcuts` that are not None lie over `config`."""
    if isinstance(config, str | os.PathLike):
        where = config
        given = read_toml(user_path(config))
    else:
        valid = isinstance(config, Mapping | None)
        require(valid, f"config is a file or a dict, not {quote(config)}")
        where = "config"
        given = dict(config) if isinstance(config, Mapping) else {}
    try:
        settings = validate(kind, given, kind.model_fields)
    except MeepleError as error:
        raise MeepleError(f"{where}: {error}") from None
    shortcuts = {name: value for name, value in shortcuts.items() if value is not None}
    return validate(kind, settings.model_dump(exclude_unset=True) | shortcuts, kind.model_fields)
