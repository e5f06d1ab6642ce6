"""examples/alphazero.py, at a small size."""

import re

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import simulate
from tests.support import ROOT, run_python

pytestmark = pytest.mark.extras


def test_it_is_short():
    assert len((ROOT / "examples/alphazero.py").read_text(encoding="utf-8").splitlines()) < 200


def test_it_trains_logs_and_gives_an_agent(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    out = tmp_path / "run"
    sizes = [
        "--players",
        "3",
        "--warm-up",
        "2",
        "--iterations",
        "1",
        "--games",
        "8",
        "--sims",
        "2",
        "--match-games",
        "2",
    ]
    output, _ = run_python("examples/alphazero.py", "bombay", *sizes, "--out", out)
    log = EventAccumulator(str(out)).Reload()
    assert [event.step for event in log.Scalars("loss/policy")] == [1, 2, 3]
    assert [event.step for event in log.Scalars("win share/100 simulations")] == [2, 3]
    spec = re.search("Its agent: (.*)", output)[1] + ",sims=2"
    assert len(simulate("bombay", [spec, "random", "random"], 1).results) == 3
    with pytest.raises(ms.MeepleError, match="another number of players"):
        make_agent(spec, game := ms.load_game("bombay")).act(game.new_state())


def test_a_temperature_of_two_takes_the_square_root_of_the_priors():
    from examples import alphazero

    network = alphazero.Network(5, 3, 2).eval()
    leaves = np.eye(5, dtype=np.float32), np.ones((5, 3), bool)
    roots = np.sqrt(network.evaluate(*leaves)[0].numpy())
    softened = network.evaluate(*leaves, temperature=2)[0].numpy()
    assert softened == pytest.approx(roots / roots.sum(axis=1, keepdims=True), rel=1e-4)


def test_its_targets_follow_each_seat_through_a_game():
    from examples import alphazero

    class Constant:
        def evaluate(self, observations, masks):
            return None, np.tile([1.0, 2.0, 3.0], (len(observations), 1))

    search = alphazero.new_search(ms.load_game("bombay", 3), 1, 1)
    rows = {"seat": [0, 2, 1], "step": [0, 1, 0], "observation": [0] * 3, "mask": [0] * 3}
    rows |= {"wins": [[0, 0, 1]] * 3, "scores": [[0, 0, 0]] * 3}
    rows = {name: np.array(cells) for name, cells in rows.items()}
    targets = alphazero.value_targets(rows, Constant(), search)
    kept = alphazero.TD_LAMBDA
    # Seat 2's values of 1, 2 and 3 are for seats 2, 0 and 1. A win is worth a fifth.
    assert targets[0] == pytest.approx(
        kept * np.array([0, 0, 0.2]) + (1 - kept) * np.array([2, 3, 1])
    )
    assert targets[1:] == pytest.approx(np.array([[0.2, 0, 0], [0, 0.2, 0]]))
