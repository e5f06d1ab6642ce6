import json
import random

import numpy as np
import pytest
import safetensors.numpy
from scipy import special

import meeple_sim as ms
from agents import make_agent
from agents.neural.weights import load_weights, to_bytes
from experiments import load_run, selfplay, simulate
from meeple_sim.envs import vector_env
from tests.support import GAMES, ROOT, STORED, moves, run_python, sorted_keys
from tests.wager import WAGER


def tensors_for(game, spread=0.2, hidden=(21, 10)):
    rng = np.random.default_rng(0)
    tensors = {}
    width = game.observation_size
    outputs = game.num_actions + len(game.layout.labels) + len(game.score_part_names) + width
    layers = {f"hidden.{number}": size for number, size in enumerate(hidden)}
    for name, size in (layers | {"policy": outputs, "value": 1}).items():
        tensors[f"{name}.weight"] = rng.normal(0, spread, (size, width)).astype("f4")
        tensors[f"{name}.bias"] = rng.normal(0, spread, size).astype("f4")
        width = size if name in layers else width
    return tensors


def save(path, game, tensors=None):
    path.write_bytes(to_bytes(tensors or tensors_for(game), game))
    return path


def expected_odds(tensors, state, seat):
    """The documented formula, by way of the public API, where no chance or secret comes in."""
    game = state.game
    seen = state.observe(seat)
    features = seen
    for name in ("hidden.0", "hidden.1"):
        features = np.maximum(tensors[f"{name}.weight"] @ features + tensors[f"{name}.bias"], 0)
    outputs = tensors["policy.weight"] @ features + tensors["policy.bias"]
    logits = []
    for action in state.legal_actions(seat):
        after = state.copy()
        after.apply(action, seat)
        points = [
            after.score_parts()[part][seat] - was[seat] for part, was in state.score_parts().items()
        ]
        effects = [
            np.arange(game.num_actions) == action,
            [label == state.action_label(action, seat) for label in game.layout.labels],
            np.array(points) * 20 / game.definition.typical_score,
            after.observe(seat) - seen,
        ]
        logits.append(outputs @ np.concatenate(effects))
    return special.softmax(logits)


@pytest.mark.parametrize(
    ("name", "overrides", "steps"),
    [("bombay", {}, slice(25)), ("florence", {}, slice(9))],  # before any restock or draw
)
def test_the_kernel_follows_the_documented_formula(name, overrides, steps, tmp_path):
    game = ms.load_game(name, overrides=overrides)
    spec = f"policy:path={save(tmp_path / 'w', game)},temperature=1"
    rows = next(selfplay(game, spec, 1, out=tmp_path / "data").batches(10_000))
    state = game.new_state()
    compared = 0
    for seat, action, policy in zip(
        *(rows[key][steps] for key in ("seat", "action", "policy")), strict=True
    ):
        expected = expected_odds(tensors_for(game), state, int(seat))
        if name == "bombay" or "prestige" not in state.action_label(int(action)):
            assert policy[state.legal_actions()] == pytest.approx(expected, abs=1e-4)
            compared += len(expected) > 1
        state.apply(int(action))
    assert compared >= 5


def test_it_plays_its_best_choice_or_draws_by_the_odds(tmp_path):
    game = ms.load_game("bombay")
    path = save(tmp_path / "w", game)
    state = game.new_state()
    odds = expected_odds(tensors_for(game), state, 0)
    legal = state.legal_actions()
    assert make_agent(f"policy:path={path}", game).act(state) == legal[odds.argmax()]
    agent = make_agent(f"policy:path={path},temperature=1", game)
    drawn = np.array([agent.act(state) for _ in range(4000)])
    assert [(drawn == action).mean() for action in legal] == pytest.approx(odds, abs=0.025)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(
    "spec", ["policy:temperature=1,path=", "mcts:sims=6,rollout=random,prior="]
)
def test_no_network_peeks(name, spec, tmp_path):
    game = ms.load_game(name)
    spec = spec + str(save(tmp_path / "w", game))
    state = game.new_state(3)
    agents = [make_agent(spec, game) for _ in range(2)]
    for step, _ in enumerate(moves(state)):
        seat = state.to_move[-1]
        assert agents[0].act(state, seat) == agents[1].act(state.determinize(seat, step), seat)


def test_a_search_tries_the_priors_favourite_first_and_can_overrule_it(tmp_path):
    game = ms.load_game(WAGER, overrides={"judge": 0, "odds": 0})
    tensors = tensors_for(game, spread=0)
    tensors["policy.bias"][game.action_id("gamble")] = 4
    prior = save(tmp_path / "w", game, tensors)

    def opening(options):
        return game.action_name(
            make_agent(f"mcts:prior={prior},{options}", game).act(game.new_state())
        )

    assert opening("sims=1") == "gamble"
    assert opening("sims=3000,c=2") == opening("sims=3000,c=2,rollout=prior") == "defer"
    with pytest.raises(ms.MeepleError, match="add prior=FILE"):
        make_agent("mcts:rollout=prior", game)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({"name": "florence"}, "these weights play 'bombay', not florence"),
        ({"name": "bombay", "players": 3}, "these weights are for 4 players, not 3"),
        (
            {"name": "bombay", "overrides": {"bonus_tokens.city": 3, "bonus_tokens.client": 1}},
            r"another observation layout: they have \('city_colours', \[4, 6\]\)",
        ),
    ],
)
@pytest.mark.parametrize("option", ["policy:path", "mcts:prior"])
def test_weights_for_something_else_are_refused_by_name(game, message, option, tmp_path):
    path = save(tmp_path / "w", ms.load_game("bombay"))
    with pytest.raises(ms.MeepleError, match=message):
        make_agent(f"{option}={path}", ms.load_game(**game))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"policy.bias": np.zeros(3, "f4")}, "policy.bias must have shape"),
        ({"hidden.1.weight": np.zeros((), "f4")}, "hidden.1.weight must have shape"),
        ({"value.bias": np.zeros(1)}, "must be float32"),
        ({"value.bias": np.full(1, np.nan, "f4")}, "not finite"),
        ({"hidden.0.bias": np.full(21, 1e30, "f4")}, "could overflow"),
        ({"extra": np.zeros(1, "f4")}, "'extra' is unknown"),
    ],
)
def test_unsound_tensors_never_reach_a_kernel(change, message, tmp_path):
    game = ms.load_game("bombay")
    with pytest.raises(ms.MeepleError, match=message):
        make_agent(f"policy:path={save(tmp_path / 'w', game, tensors_for(game) | change)}", game)


def test_a_damaged_or_foreign_file_is_refused_or_safe_to_play(tmp_path):
    game = ms.load_game("bombay")
    rng = random.Random(0)
    path = tmp_path / "w"
    content = save(path, game).read_bytes()
    for foreign in (b"", b"text", content[:-1], safetensors.numpy.save(tensors_for(game))):
        path.write_bytes(foreign)
        with pytest.raises(ms.MeepleError, match=r"not a safetensors file|holds no weights"):
            make_agent(f"policy:path={path}", game)
    refused = 0
    for _ in range(200):
        at = rng.randrange(3000)
        path.write_bytes(content[:at] + bytes([rng.randrange(256)]) + content[at + 1 :])
        try:
            make_agent(f"policy:path={path}", game).act(game.new_state())
        except ms.MeepleError:
            refused += 1
    assert refused > 190  # a byte may be replaced by itself


def test_a_run_keeps_the_hash_of_its_weights(tmp_path):
    game = ms.load_game("bombay")
    spec = f"policy:path={save(tmp_path / 'a, 1.5', game)}"
    simulate(game, spec, 2, out=tmp_path / "run", record=False)
    simulate(game, spec, 2, out=tmp_path / "recorded")
    assert (
        len(json.loads((tmp_path / "run" / "run.json").read_text())["agents"][0]["hashes"]["path"])
        == 64
    )
    moves = load_run(tmp_path / "run").replay(1).moves
    save(tmp_path / "a, 1.5", game, tensors_for(game, spread=0.3))
    assert load_run(tmp_path / "recorded").replay(1).moves == moves
    with pytest.raises(ms.MeepleError, match="is not the file that the run used"):
        load_run(tmp_path / "run").replay(1)
    with pytest.raises(ms.MeepleError, match=r"agents\.0\.hashes\.path"):
        simulate(game, spec, 2, out=tmp_path / "run", resume=True)


def test_format_1_weights_play_well_with_no_pytorch():
    spec = f"policy:path={ROOT / 'tests/stored/format-1/bombay/policy.safetensors'}"
    script = (
        "import sys; from experiments import simulate\n"
        f"run = simulate('bombay', [{spec!r}, 'random', 'random', 'random'], 200)\n"
        "print(run.summary().win.iloc[0] > 0.8, 'torch' in sys.modules)"
    )
    assert run_python("-c", script)[0] == "True False\n"
    env = vector_env("bombay", 2, opponents=spec, seat=3)
    assert env.reset(seed=0)[1]["seat"].tolist() == [3, 3]


@pytest.mark.parametrize("stored", [False, True], ids=["format 2", "format 1"])
def test_weights_that_were_damaged_in_place_are_refused(stored, tmp_path):
    game = ms.load_game("bombay")
    path = tmp_path / "policy.safetensors"
    old = STORED / "format-1" / "bombay" / "policy.safetensors"
    whole = old.read_bytes() if stored else to_bytes(tensors_for(game), game)
    half = len(whole) // 2
    damaged = [whole[:half].ljust(len(whole), b"\0")]
    damaged += [] if stored else [whole[:-4] + bytes([whole[-4] ^ 1]) + whole[-3:]]
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(ms.MeepleError, match=r"policy\.safetensors: is damaged"):
            make_agent(f"policy:path={path}", game)


RICHER = {"start_rupees": 9}


@pytest.mark.parametrize("option", ["policy:path", "mcts:sims=1,prior"])
def test_weights_play_other_rules_only_when_asked(option, tmp_path):
    usual = ms.load_game("bombay")
    richer = ms.load_game("bombay", overrides=RICHER)
    for learnt, played in ((usual, richer), (richer, usual)):
        spec = f"{option}={save(tmp_path / 'w', learnt)}"
        for seat in (make_agent, lambda spec, game: vector_env(game, 1, opponents=spec)):
            with pytest.raises(
                ms.MeepleError, match=r"other rules \(start_rupees\).*transfer=true"
            ):
                seat(spec, played)
        with pytest.raises(ms.MeepleError, match="transfer=true"):
            simulate(played, spec, 1, out=tmp_path / "run")
        assert not (tmp_path / "run").exists()
        for agent in (make_agent(spec, learnt), make_agent(f"{spec},transfer=true", played)):
            state = agent.game.new_state()
            assert agent.act(state) in state.legal_actions()


@pytest.mark.parametrize("option", ["policy:path", "mcts:sims=1,prior"])
def test_a_run_says_what_its_weights_learnt(option, tmp_path):
    game = ms.load_game("bombay")
    path = save(tmp_path / "w", game)

    def trained_for(**options):
        run = simulate("bombay", f"{option}={path},transfer=true", 1, **options)
        return run.settings["agents"][0]["trained_for"]

    assert trained_for() == ""
    assert trained_for(overrides=RICHER) == "other rules (start_rupees)"
    as_format_2(path)
    assert trained_for() == "rules that its file does not record"


def with_header(path, changed):
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["meeple_sim"])
    metadata = {"meeple_sim": json.dumps(changed(header))}
    path.write_bytes(safetensors.numpy.save(safetensors.numpy.load_file(path), metadata))
    return f"policy:path={path}"


def as_format_2(path):
    def older(header):
        del header["rules"], header["feature_order"]
        return header | {"format": 2}

    return with_header(path, older)


def test_weights_play_with_their_headers_keys_sorted_unless_that_lost_their_order(tmp_path):
    game = ms.load_game("florence")
    path = save(tmp_path / "policy.safetensors", game)
    expected = load_weights(path, game)
    with_header(path, sorted_keys)
    assert (load_weights(path, game)["policy.weight"] == expected["policy.weight"]).all()
    as_format_2(path)
    with pytest.raises(ms.MeepleError, match="another observation layout"):
        load_weights(path, game)


@pytest.mark.parametrize("file", ["policy.safetensors", "checkpoints/step-1.safetensors"])
def test_earlier_weights_take_their_rules_from_their_training(file, tmp_path):
    usual = ms.load_game("bombay")
    richer = ms.load_game("bombay", overrides=RICHER)
    (tmp_path / "checkpoints").mkdir()
    spec = as_format_2(save(tmp_path / file, richer))
    make_agent(spec, usual)  # with nothing to go by, it is taken to know the shipped rules alone
    with pytest.raises(ms.MeepleError, match=r"does not record.*transfer=true"):
        make_agent(spec, richer)
    training = {"game": "bombay", "rules_version": richer.version, "rules": richer.rules}
    (tmp_path / "training.json").write_text(json.dumps(training))
    make_agent(spec, richer)
    with pytest.raises(ms.MeepleError, match=r"other rules \(start_rupees\)"):
        make_agent(spec, usual)


def test_a_run_of_an_earlier_release_under_other_rules_still_replays(tmp_path):
    spec = f"policy:path={save(tmp_path / 'w', ms.load_game('bombay'))}"
    run = simulate("bombay", f"{spec},transfer=true", 1, overrides=RICHER, out=tmp_path / "run")
    settings = json.loads((tmp_path / "run/run.json").read_text()) | {"format": 3}
    for agent in settings["agents"]:
        agent["spec"] = spec
        del agent["options"]["transfer"], agent["trained_for"]
    (tmp_path / "run/run.json").write_text(json.dumps(settings))
    assert load_run(tmp_path / "run").replay(0).moves == run.replay(0).moves
