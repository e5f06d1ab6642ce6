"""Ids, options, and what is imported when."""

import tomllib

import gymnasium as gym
import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim import envs
from meeple_sim.envs.single import GameEnv
from meeple_sim.envs.vector import GameVectorEnv
from meeple_sim.errors import EXTRAS
from tests.core.envs.support import assert_same, every_game, make, make_vec, pick
from tests.support import GAMES, ROOT, run_python


@every_game
def test_the_ids_version_is_one_less_than_the_rules_version(name):
    version = ms.load_game(name).version
    ids = [spec.id for spec in gym.registry.values() if spec.kwargs.get("game") == name]
    assert ids == [f"{name.capitalize()}-v{number}" for number in range(version)]
    assert [gym.make(each).unwrapped.game.version for each in ids] == [*range(1, version + 1)]
    assert str(envs.aec_env(name)) == f"{name}_v{version - 1}"


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_an_id_plays_the_newest_edition_unless_it_is_given_another(make, monkeypatch):
    monkeypatch.setattr(gym.envs.registration, "registry", {})
    envs.register_gymnasium("Mine-v0", "formaggio")
    assert make("Mine-v0").unwrapped.game == ms.load_game("formaggio")
    assert make("Mine-v0", overrides={"edition": 1}).unwrapped.game.edition == 1
    envs.register_gymnasium("Mine-v7", "formaggio", edition=1)
    assert make("Mine-v7").unwrapped.game.edition == 1
    with pytest.raises(ms.RulesError, match="id is edition 1, not 2"):
        make("Mine-v7", overrides={"edition": 2})
    with pytest.raises(ms.MeepleError, match="is for edition 1 of formaggio, not 2"):
        make("Mine-v7", game=ms.load_game("formaggio"))
    envs.register_gymnasium("Mine-v8", "formaggio", edition=99)
    with pytest.raises(ms.RulesError, match="formaggio has no edition 99"):
        make("Mine-v8")


@pytest.mark.parametrize("kind", [GameEnv, GameVectorEnv])
def test_the_classes_themselves_play_the_newest_edition(kind):
    assert kind("formaggio").game == ms.load_game("formaggio")


def test_registering_imports_no_other_library_and_compiles_nothing():
    script = """
import importlib, sys, gymnasium
for name in sys.argv[1:]:
    importlib.import_module(f"{name}_sim")
    assert gymnasium.spec(f"{name.capitalize()}-v0").kwargs["game"] == name
print(*sys.modules)
"""
    loaded = set(run_python("-c", script, *GAMES)[0].split())
    heavy = {"numba", "pettingzoo", "matplotlib", "PIL", "torch", "pyspiel", "pandas", "agents"}
    assert "meeple_sim.envs" in loaded and not loaded & heavy


def test_a_missing_extra_gets_one_line_that_says_how_to_install_it():
    script = """
import sys
sys.modules["pyspiel"] = sys.modules["stable_baselines3"] = None
from meeple_sim import MeepleError, envs
for use in (envs.register_openspiel, lambda: envs.sb3_vec_env("bombay")):
    try:
        use()
    except MeepleError as error:
        print(error)
"""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = project["optional-dependencies"]
    assert run_python("-c", script)[0].splitlines() == [
        'pyspiel is not installed; get it with: pip install "open_spiel>=2"',
        "stable_baselines3 is not installed; get it with: pip install "
        + " ".join(f'"{requirement}"' for requirement in declared["train"]),
    ]
    assert {extra: declared[extra] for extra in EXTRAS} == EXTRAS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": "scores"}, "unknown reward 'scores'; the nearest is 'score'"),
        ({"illegal": True}, "unknown illegal-action policy True"),
        ({"oponents": "random"}, "unknown option 'oponents'; the nearest is 'opponents'"),
        ({"opponents": "rnadom"}, "unknown agent 'rnadom'; the nearest is 'random'"),
        ({"opponents": "mcts:sims=0"}, "agent mcts: sims"),
        ({"opponents": ["random"] * 2}, "opponents must be one spec, or 3 for 4 players, not 2"),
        ({"opponents": None}, "an agent spec is text"),
        ({"seat": 4}, "seat must be from 0 to 3, not 4"),
        ({"seat": -1}, "seat must be from 0 to 3, not -1"),
        ({"seat": "first"}, "seat must be a whole number or 'random'"),
        ({"players": 6}, "players for Bombay must be from 2 to 5"),
        ({"overrides": {"start_rupee": 3}}, "start_rupees"),
        ({"render_mode": "svg"}, "unknown render_mode 'svg'"),
        ({"num_envs": 0}, "num_envs must be from 1"),
        ({"autoreset_mode": "same_step"}, "the nearest is 'SameStep'"),
        ({"self_play": "yes"}, "self_play must be a bool"),
        ({"self_play": True, "opponents": "random"}, "opponents does not apply here"),
    ],
)
def test_a_bad_option_gets_one_line(options, message):
    with pytest.raises(ms.MeepleError, match=message) as caught:
        envs.vector_env("bombay", **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": -1}, "seed must be from 0"),
        ({"seed": 1.5}, "seed must be a whole number"),
        ({"seed": 2**63 - 1}, "seed must be from 0"),
        ({"seed": [1]}, "2 seeds are needed, not 1"),
        ({"options": {"reset_mask": [1, 0]}}, "reset_mask must be 2 bools"),
        ({"options": {"reset_mask": [True]}}, "reset_mask must be 2 bools"),
    ],
)
def test_a_bad_reset_is_refused(arguments, message):
    with pytest.raises(ms.MeepleError, match=message):
        make_vec("bombay", 2).reset(**arguments)


@pytest.mark.parametrize(
    "form", [GameEnv, envs.vector_env, envs.aec_env, envs.parallel_env], ids=lambda f: f.__name__
)
@pytest.mark.parametrize("options", [{"reset_masks": [True]}, {"seat": 1}, ["reset_mask"]])
def test_an_option_that_reset_does_not_know_is_refused_and_the_game_stays(form, options):
    env = form("bombay")
    env.reset(seed=0, options={})
    index = [0] if form is envs.vector_env else []
    before = env.copy_state(*index)
    with pytest.raises(ms.MeepleError, match=repr(next(iter(options)))):
        env.reset(seed=1, options=options)
    assert env.copy_state(*index) == before


def test_a_loaded_game_brings_its_own_rules():
    game = ms.load_game("bombay", players=2, overrides={"start_rupees": 9})
    env = envs.aec_env(game)
    env.reset(seed=0)
    assert env.copy_state().score_parts()["rupees"].tolist() == [9, 9]
    with pytest.raises(ms.MeepleError, match="players does not apply to a loaded game"):
        envs.aec_env(game, players=3)


def test_one_spec_fills_every_other_seat():
    played = []
    for opponents in ("heuristic", ["heuristic"], ("heuristic",) * 3):
        env = make("bombay", opponents=opponents)
        dice = np.random.default_rng(0)
        env.reset(seed=0)
        played.append([env.step(pick(dice, env.action_masks())) for _ in range(10)])
        assert_same(played[-1], played[0])
