"""The network, its gradients and its targets, against calculations of their own."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from agents.expert.learner import WIN_LOSS_WEIGHT, new_learner, train_epoch
from agents.expert.network import GRID, padded
from agents.expert.optimiser import Optimiser, new_optimiser, take_step
from agents.expert.panel import named_views
from agents.expert.samples import Sample, assign_targets
from agents.expert.settings import Settings
from agents.expert.training import PanelTraining
from experiments import simulate
from meeple_sim.compiled import Float32, array_of, as_numpy, kernel, new_array
from tests.support import run_python
from tests.wager import WAGER

# None fills its vectors.
WIDTHS = [37, 100, 9]
BATCH = 64


def loss(tensors, inputs, present, lead, win):
    """In double precision. The win's term is the integral of (sigmoid - target)."""
    for name in ("hidden.0", "hidden.1"):
        inputs = np.maximum(inputs @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"], 0)
    rest, logit = (inputs @ tensors["output.weight"].T + tensors["output.bias"]).T
    win_loss = (logit + np.sqrt(4 + logit**2)) / 2 - win * logit
    return np.mean((present + rest - lead) ** 2 / 2 + WIN_LOSS_WEIGHT * win_loss)


def test_gradients_match_finite_differences_and_a_step_goes_downhill():
    rng = np.random.default_rng(0)
    learner = new_learner(WIDTHS, BATCH)
    live = dict(named_views(learner.parameters, WIDTHS))
    for view in live.values():
        view[:] = rng.normal(0, 0.3, view.shape)
    before = {name: view.astype(float) for name, view in live.items()}
    inputs = new_array(Float32, BATCH * padded(WIDTHS)[0])
    samples = new_array(Sample, BATCH)
    seen = as_numpy(inputs).reshape(BATCH, -1)[:, : WIDTHS[0]]
    seen[:] = rng.integers(-999, 999, seen.shape) * GRID * (rng.random(seen.shape) < 0.6)
    targets = [as_numpy(samples)[name] for name in ("present_lead", "final_lead", "win")]
    for column in targets:
        column[:] = rng.random(BATCH)

    train_epoch(learner, inputs, samples, new_array(int, BATCH), 0.0001, 0)

    for name, gradient in named_views(learner.gradient, WIDTHS):
        for _ in range(25):
            place = tuple(rng.integers(gradient.shape))
            nudge = np.zeros(gradient.shape)
            nudge[place] = 1e-6
            up, down = (
                loss(before | {name: before[name] + sign * nudge}, seen, *targets)
                for sign in (1, -1)
            )
            assert gradient[place] == pytest.approx((up - down) / 2e-6, rel=1e-3, abs=1e-5)
    after = {name: view.astype(float) for name, view in live.items()}
    assert loss(after, seen, *targets) < loss(before, seen, *targets)


@kernel
def step(optimiser: Optimiser, steps: int) -> int:
    take_step(optimiser, steps, 0.001)
    return 0


def test_the_optimiser_finds_the_eigenvectors_and_steps_alike_along_each():
    """The gradients are a thousand times larger in one direction than in another."""
    rows = 33
    width = 32
    rng = np.random.default_rng(0)
    directions = np.linalg.qr(rng.normal(size=(rows, rows)))[0]
    sizes = np.r_[100, 30, 10, np.geomspace(1, 0.1, rows - 3)]
    parameters, gradient = (new_array(Float32, rows * width) for _ in range(2))
    optimiser = new_optimiser(parameters, gradient, width)
    for steps in range(400):
        as_numpy(gradient)[:] = (directions * sizes @ rng.normal(size=(rows, width))).ravel()
        step(optimiser, steps)
    basis = as_numpy(optimiser.basis).reshape(rows, -1)[:, :rows]
    assert basis @ basis.T == pytest.approx(np.eye(rows), abs=1e-4)
    assert abs(np.diag(basis @ directions))[:3] == pytest.approx(1, abs=0.01)
    along = np.linalg.norm(directions.T @ as_numpy(optimiser.step).reshape(rows, width), axis=1)
    assert along.max() < 3 * along.min()


@pytest.mark.parametrize(
    ("td_lambda", "explored", "targets"),
    [
        (1.0, None, [8, 7, 8, 8]),
        (0.0, None, [2, 7, 4, 8]),
        (0.5, None, [4, 7, 6, 8]),
        (0.5, 3, [3, 7, 4, 8]),  # before a random move, what was expected of the chosen one
    ],
)
def test_targets_are_lambda_returns_along_one_seat(td_lambda, explored, targets):
    estimates = [(0, 1), (1, 7), (0, 2), (0, 4)]
    samples = array_of(
        Sample,
        [
            Sample(seat=seat, final_lead=value, win=value / 8, explored=index == explored)
            for index, (seat, value) in enumerate(estimates)
        ],
    )
    assign_targets(samples, 0, 8.0, 1.0, td_lambda)
    assert [sample.final_lead for sample in samples] == targets
    assert [8 * sample.win for sample in samples] == targets


def trained(game, games, seed=0, threads=1, rounds=None, saved=None, across=(), **settings):
    training = PanelTraining([game], Settings(**settings), games, seed, across=across)
    if saved:
        training.restore(saved)
    with ThreadPoolExecutor(threads) as pool:
        while training.rounds_done < (training.rounds if rounds is None else rounds):
            training.play_round(pool)
    return training


def test_a_training_follows_from_its_seed_on_any_threads_and_across_a_stop():
    game = ms.load_game("bombay", 2)
    small = {"perturbed": 0.5, "members": 2, "round_games": 16, "hidden": [16, 8]}
    whole = trained(game, 64, **small).panel()
    saved = trained(game, 64, threads=3, rounds=2, **small).checkpoint()
    assert trained(game, 64, threads=2, saved=saved, **small).panel().to_bytes() == whole.to_bytes()
    other = trained(game, 64, seed=1, **small).panel()
    members = [*whole.tensors["output.weight"], *other.tensors["output.weight"]]
    assert len({member.tobytes() for member in members}) == 4


def values(panel, inputs):
    """Of its first member, in double precision."""
    tensors = {name: tensor[0].astype(float) for name, tensor in panel.tensors.items()}
    for name in ("hidden.0", "hidden.1"):
        inputs = np.maximum(inputs @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"], 0)
    return inputs @ tensors["output.weight"].T + tensors["output.bias"]


def test_a_panel_that_is_widened_or_drops_its_rules_keeps_its_values():
    game = ms.load_game("bombay", 2)
    start = trained(game, 8, members=1, hidden=[8, 4], perturbed=1).panel()
    assert start.header.ranges["palaces"] == [3, 7]
    other = ms.load_game("bombay", 2, overrides={"palaces": 4, "action_points": 9})
    settings = Settings(hidden=[40, 6], perturbed=0)
    grown = PanelTraining([other], settings, 8, 0, start).panel()
    assert (grown.header.hidden, grown.header.ranges) == ([40, 6], {})
    inputs = np.random.default_rng(0).random(grown.widths[0])
    cells = [{"palaces": 0.25, "action_points": 1}.get(key, 0.5) for key in start.header.ranges]
    assert values(grown, inputs) == pytest.approx(values(start, np.r_[inputs, cells]), abs=1e-5)


def test_a_panel_whose_range_moves_keeps_its_values_at_the_new_ends():
    game = ms.load_game("bombay", 2)
    start = trained(game, 8, members=1, hidden=[8, 4], perturbed=1).panel()
    moved = start.for_ranges({"palaces": [1, 6]}, game)  # from 3 to 7, beyond which it is level
    inputs = np.random.default_rng(0).random(moved.widths[0] - 1)
    for new, old in ((0, 0), (1, 0.75)):
        cells = [old if key == "palaces" else 0.5 for key in start.header.ranges]
        expected = values(start, np.r_[inputs, cells])
        assert values(moved, np.r_[inputs, new]) == pytest.approx(expected, abs=1e-5)


def test_a_range_is_learnt_onwards_from_the_values_that_a_panel_had(monkeypatch):
    """At a rate of next to nothing, its games and its file both keep those of the start."""
    games = [ms.load_game("bombay", 2, overrides={"palaces": each}) for each in (3, 4, 7)]
    start = trained(ms.load_game("bombay", 2), 8, members=1, hidden=[8, 4], perturbed=1).panel()
    biases = {}

    def noting(self, game, selfplay, network, key):
        biases[game] = as_numpy(network.layers[0].bias).copy()
        return play(self, game, selfplay, network, key)

    play = PanelTraining._play_chunk
    monkeypatch.setattr(PanelTraining, "_play_chunk", noting)
    training = PanelTraining(games[:1], Settings(further_rate=1e-8), 32, 0, start, games)
    with ThreadPoolExecutor(1) as pool:
        training.play_round(pool)
    for game in games:
        then, now = (it.networks(game)[0].layers[0].bias for it in (start, training.panel()))
        assert biases[game] == pytest.approx(as_numpy(then), abs=1e-3)
        assert as_numpy(now) == pytest.approx(as_numpy(then), abs=1e-3)


def test_each_rule_set_of_a_range_hands_out_its_own_gifts(monkeypatch):
    """A gift of money is three quarters of the best sale."""
    sales = range(4, 40, 4)
    games = [ms.load_game("bombay", 2, overrides={"sales.top.rupees": each}) for each in sales]
    given = set()

    def noting(self, game, selfplay, *arguments):
        given.add((game.parameters["sales"]["top"]["rupees"], selfplay.explorer.gifts[0].amount))
        return play(self, game, selfplay, *arguments)

    play = PanelTraining._play_chunk
    monkeypatch.setattr(PanelTraining, "_play_chunk", noting)
    trained(games[0], 96, across=games, members=1, hidden=[4, 2], depth=1)
    assert given == {(each, each * 3 // 4) for each in sales}


def test_the_ends_of_a_range_get_more_of_its_games(monkeypatch):
    """A corner has three shares, an edge two and the middle one: 21 in all, of 8 games each."""
    grid = [(points, toll) for points in (2, 3, 4) for toll in (0, 1, 2)]
    games = [
        ms.load_game("bombay", 2, overrides={"action_points": points, "palace_toll": toll})
        for points, toll in grid
    ]
    played = []

    def noting(self, game, *arguments):
        played.append(games.index(game))
        return play(self, game, *arguments)

    play = PanelTraining._play_chunk
    monkeypatch.setattr(PanelTraining, "_play_chunk", noting)
    trained(games[0], 21 * 8, across=games, members=1, hidden=[4, 2], depth=1, round_games=8)
    assert np.bincount(played).tolist() == [3, 2, 3, 2, 1, 2, 3, 2, 3]


def test_a_panel_learns_across_rules_that_no_position_shows(tmp_path):
    """To defer wins if the seat is the judge, and otherwise loses."""
    games = [ms.load_game(WAGER, overrides={"judge": judge, "odds": 0}) for judge in (0, 1)]
    settings = {"members": 1, "hidden": [16, 8], "exploration": 0.5, "learning_rate": 0.02}
    panel = trained(games[0], 5000, across=games, round_games=16, **settings).panel()
    assert panel.header.ranges == {"judge": [0, 1]}
    assert [panel.mismatch(game) for game in games] == ["", ""]
    assert panel.mismatch(ms.load_game(WAGER, overrides={"judge": 2, "odds": 0}))
    assert panel.mismatch(ms.load_game(WAGER, overrides={"judge": 1, "odds": 1}))
    (tmp_path / "panel.safetensors").write_bytes(panel.to_bytes())
    for game, chance in zip(games, (1, 0), strict=True):
        agent = make_agent(f"expert:path={tmp_path},depth=1", game)
        found = agent.analyse(game.new_state()).win_chances[game.action_id("defer")]
        assert found == pytest.approx(chance, abs=0.25)


@pytest.mark.extras
def test_a_short_training_improves_play(tmp_path):
    game = ms.load_game("bombay")
    wins = []
    for rounds in (0, None):
        path = tmp_path / f"{rounds}.safetensors"
        path.write_bytes(trained(game, 2000, rounds=rounds, members=1).panel().to_bytes())
        line_up = [f"expert:path={path}", *["heuristic"] * 3]
        wins.append(simulate(game, line_up, 400).summary().iloc[0])
    assert wins[0].win_high < 0.25 < wins[1].win_low


ON_THIS_CPU = """
import hashlib, pathlib, sys
import meeple_sim as ms
from agents import make_agent
from tests.agents.expert.test_learning import trained
game, path = ms.load_game("connect_four"), pathlib.Path(sys.argv[1])
path.write_bytes(trained(game, 200, members=1).panel().to_bytes())
state, agent = game.new_state(), make_agent(f"expert:path={path}", game)
while not state.is_terminal:
    state.apply(agent.act(state))
print(hashlib.sha256(path.read_bytes()).hexdigest(), state.to_dict()["position"])
"""


@pytest.mark.extras
def test_training_and_play_give_the_same_bits_on_a_generic_cpu(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    native, other = (
        run_python("-c", ON_THIS_CPU, tmp_path / "p", **cpu)[0] for cpu in ({}, generic)
    )
    assert native == other
