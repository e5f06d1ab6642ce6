import json

import numpy as np
import pytest
from safetensors.numpy import load_file

import meeple_sim as ms
from agents.neural.experience import generalised_advantages
from experiments import simulate, train
from experiments.learning.trainer import Trainer
from meeple_sim.files import file_hash
from tests.support import GAMES
from tests.wager import WAGER

TINY = {"hidden": [16], "games": 4, "checkpoints": 4, "evaluation_games": 4, "pool_share": 0.5}


def test_credit_follows_each_seats_own_decisions():
    """Seat 0 moves twice running, then seat 1, then seat 0. Each earns while the other moves."""
    owners = [np.array([seat]) for seat in (0, 0, 1, 0)]
    earned = [np.array([so_far]) for so_far in (0.0, 1.0, 5.0, 3.0)]
    values = [np.array([value]) for value in (2.0, 4.0, 1.0, 0.5)]
    finals = np.array([10.0, 4.0])
    surprises = [1 + 4 - 2, 2 + 0.5 - 4, -1 - 1, 7 - 0.5]
    assert generalised_advantages(owners, earned, values, finals, 0).tolist() == surprises
    assert generalised_advantages(owners, earned, values, finals, 1).tolist() == [
        10 - 2,
        9 - 4,
        -2,
        7 - 0.5,
    ]
    assert generalised_advantages(owners, earned, values, finals, 0.5)[0] == 3 - 1.5 / 2 + 6.5 / 4


@pytest.mark.extras
@pytest.mark.parametrize("name", GAMES)
def test_the_kernel_agrees_with_pytorch(name):
    from agents.neural.learner import Learner
    from agents.neural.model import Batches
    from agents.neural.settings import Settings

    learner = Learner(ms.load_game(name), Settings(games=4, batch_size=64, learning_rate=0.01), 0)
    learner.round(0, 0)
    played = learner.play(np.random.default_rng(0))
    moves = played.moves
    rows = np.arange(len(played.moves))
    log_probabilities, values = (
        each.detach().numpy() for each in learner._model(Batches(played)[rows])
    )
    assert np.abs(moves["log_probability"] + np.log(moves["choices"])).max() > 1  # far from uniform
    assert log_probabilities[rows, moves["chosen"]] == pytest.approx(
        moves["log_probability"], abs=2e-3
    )
    assert values == pytest.approx(moves["value"], abs=2e-3)


@pytest.mark.extras
def test_a_short_training_improves_by_reward_alone(tmp_path):
    config = {"imitation": 0, "games": 16, "checkpoints": 15, "evaluation_games": 400}
    result = train(
        "formaggio", tmp_path, 100_000, seed=1, config=config | {"learning_rate": 0.0005}
    )
    curve = result.tables["curve"].query("against == 'random'")
    untrained = simulate("formaggio", "random", 400).results.score.mean()
    assert curve.win_low.iloc[-1] > 0.85
    assert curve.score_low.iloc[-1] > curve.score_high.iloc[0] > untrained
    assert len(list(tmp_path.glob("checkpoints/*.safetensors"))) == 15
    assert simulate("formaggio", result.agent, 1).games == 1


@pytest.mark.extras
def test_each_seat_learns_to_play_for_itself(tmp_path):
    """Seat 0 should defer only if it is the judge, who crowns itself."""
    config = TINY | {"games": 64, "learning_rate": 0.02, "batch_size": 32, "pool_share": 0}
    for judge, wins in ((0, [1, 0, 0]), (1, [1 / 3] * 3)):
        game = ms.load_game(WAGER, overrides={"judge": judge, "odds": 0})
        agent = train(game, tmp_path / str(judge), 6000, config=config).agent
        shares = simulate(game, agent, 600).summary("seat").win
        assert shares[0] == pytest.approx(wins[0], abs=0.06)


@pytest.mark.extras
def test_a_seed_repeats_exactly_even_across_an_interruption(tmp_path, monkeypatch):
    def weights(name, seed, **options):
        return train(
            "bombay", tmp_path / name, 6000, seed, config=TINY, **options
        ).weights.read_bytes()

    whole = weights("a", 1)
    assert weights("b", 2) != whole
    evaluate = Trainer._evaluate

    def interrupted(self, path, rival):
        if self.steps > 2000:
            raise KeyboardInterrupt
        return evaluate(self, path, rival)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_evaluate", interrupted)
        with pytest.raises(KeyboardInterrupt):
            weights("c", 1)
    assert "not finished" in (tmp_path / "c" / "report.html").read_text(encoding="utf-8")
    with pytest.raises(ms.MeepleError, match=r"already holds training\.json"):
        weights("c", 1)
    with pytest.raises(ms.MeepleError, match="with other settings: seed"):
        weights("c", 2, resume=True)
    assert weights("c", 1, resume=True) == weights("c", 1, resume=True) == whole
    summaries = [json.loads((tmp_path / name / "summary.json").read_text()) for name in "ac"]
    assert summaries[0] == summaries[1]
    policy, state = (tmp_path / "c" / f"{name}.safetensors" for name in ("policy", "resume"))
    for harm in (policy.unlink, lambda: policy.write_bytes(whole[:-100])):
        harm()
        assert weights("c", 1, resume=True) == whole
    for content in (state.read_bytes()[:-4] + b"\1\1\1\1", whole):
        state.write_bytes(content)
        with pytest.raises(ms.MeepleError, match="is damaged"):
            weights("c", 1, resume=True)


@pytest.mark.extras
def test_one_player_trains_for_score(tmp_path):
    result = train("formaggio", tmp_path / "rate=0.1,seed=2", 500, config=TINY, players=1)
    assert "the policy scores" in result.findings[0]
    assert list(result.plots) == ["score"]


@pytest.mark.extras
def test_it_goes_on_from_weights_even_under_other_rules(tmp_path):
    """With next to no learning, the weights come out as they went in."""
    first = train("bombay", tmp_path / "a", 1500, config=TINY | {"checkpoints": 1})
    still = {"games": 4, "checkpoints": 1, "evaluation_games": 4, "learning_rate": 1e-8}
    options = {"config": still, "overrides": {"palaces": 4}}
    second = train("bombay", tmp_path / "b", 100, 1, start=tmp_path / "a", **options)
    before, after = (load_file(each.weights) for each in (first, second))
    for name, tensor in before.items():
        assert after[name] == pytest.approx(tensor, abs=1e-5)
    recipe = json.loads((tmp_path / "b" / "training.json").read_text())
    assert recipe["start"] == file_hash(first.weights)
    assert (recipe["settings"]["hidden"], recipe["settings"]["imitation"]) == ([16], 0)
    for start, config, complaint in (
        (first.weights, {"hidden": [8]}, r"have \[16\], not \[8\]"),
        ("shipped", {}, "no game ships a policy"),
        (tmp_path / "none", {}, "cannot be read"),
    ):
        with pytest.raises(ms.MeepleError, match=complaint):
            train("bombay", tmp_path / "c", 100, start=start, config=config)
    with pytest.raises(ms.MeepleError, match="with other settings: start"):
        train("bombay", tmp_path / "b", 100, 1, start=second.weights, resume=True, **options)


@pytest.mark.extras
@pytest.mark.parametrize("device", ["meta", "cuda:99", "toaster", ""])
def test_a_device_that_cannot_train_is_refused_before_a_folder_is_made(device, tmp_path):
    with pytest.raises(ms.MeepleError, match=f"cannot train on the device '{device}': ."):
        train("bombay", tmp_path / "out", 100, config=TINY, device=device)
    assert not (tmp_path / "out").exists()


@pytest.mark.extras
def test_an_update_stays_on_its_device():
    """The device "meta" holds no numbers, but it refuses to be mixed with the CPU as a GPU does."""
    from agents.neural.learner import Learner
    from agents.neural.model import Batches
    from agents.neural.settings import Settings

    learner = Learner(ms.load_game("bombay"), Settings(games=1, hidden=[4]), 0)
    batch = Batches(learner.play(np.random.default_rng(0)), "meta")[np.arange(8)]
    weights = learner.weights()
    model = learner._model.to("meta")
    model.unfold(weights)
    log_probabilities, values = model(batch)
    (log_probabilities.sum() + values.sum()).backward()
    made = [*batch.values(), log_probabilities, *(each.grad for each in model.parameters())]
    assert {each.device.type for each in made} == {"meta"}


@pytest.mark.extras
def test_tensorboard_shows_the_curve_and_every_round(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    result = train("bombay", tmp_path, 2000, config=TINY | {"checkpoints": 2}, tensorboard=True)
    log = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    curve = result.tables["curve"].query("against == 'random'")
    logged = log.Scalars("score/random")
    assert [event.step for event in logged] == curve.steps.tolist()
    assert [event.value for event in logged] == pytest.approx(curve.score.tolist())
    assert log.Scalars("learning/entropy")[-1].value == pytest.approx(curve.entropy.iloc[-1])
    assert len(log.Scalars("learning/value_loss")) > len(logged)


def test_the_expert_takes_no_device(tmp_path):
    with pytest.raises(ms.MeepleError, match="only a policy takes a device"):
        train("bombay", tmp_path, agent="expert", device="cuda")


def test_a_config_file_is_checked(tmp_path):
    (tmp_path / "ppo.toml").write_text("learning_rat = 0.1")
    with pytest.raises(ms.MeepleError, match=r"ppo\.toml: learning_rat: .*'learning_rate'"):
        train("bombay", tmp_path / "out", config=tmp_path / "ppo.toml")
    assert not (tmp_path / "out").exists()
