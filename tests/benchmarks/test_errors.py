"""The benchmark of errors, on a game whose values are worked by hand.

In the wager, a prize of 10 goes to one of three seats. To seat 0 that is a lead of 10, or of -5.
So sharing is worth 0, and so is calling the coin, which wins one time in three.
"""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import meeple_sim as ms
from benchmarks.errors import __main__ as command
from benchmarks.errors.losses import contrast, fieller, grade, loss_of, summarise
from benchmarks.errors.positions import Frozen, Position, freeze, replay
from benchmarks.errors.rollouts import final_leads, new_rollouts
from experiments.stats.means import Means
from meeple_sim.agent.specs import parse_spec
from tests.support import GAMES, ROOT
from tests.wager import WAGER

SHARES = "random:ban=gamble|defer|call *"
GAMBLES = "random:ban=share|defer|call *"


def wager(odds):
    """A gamble is worth 15 * odds / 12 - 5. Deferring is worth 0 while the judge is random."""
    return ms.load_game(WAGER, overrides={"odds": odds, "judge": 1})


def openings(game, positions, rollouts, **options):
    return freeze(game, [SHARES], "random", positions, rollouts, **{"seed": 1, **options})


def overall(frozen, game, agent):
    return summarise(grade(frozen, game, agent)).loc["all"]


def rolled_out(state, count, agent="random", exploration=0):
    scratch = new_rollouts(state.game, parse_spec(agent), exploration)
    names = map(state.game.action_name, state.legal_actions())
    return dict(zip(names, final_leads(scratch, state, 0, count, 7), strict=True))


def test_rollouts_find_each_value_without_seeing_the_coin_or_the_luck():
    game = wager(odds=8)
    states = [game.new_state(seed) for seed in range(6)]
    assert len({state.record.coin for state in states}) > 1
    first, *others = (rolled_out(state, 4000) for state in states)
    assert all((leads[name] == first[name]).all() for leads in others for name in first)
    means = {name: leads.mean() for name, leads in first.items()}
    assert means == pytest.approx(dict.fromkeys(first, 0) | {"gamble": 5}, abs=0.4)


def test_all_choices_meet_the_same_worlds():
    leads = rolled_out(wager(odds=8).new_state(), 50)
    assert sum(leads[f"call {face}"] for face in range(3)).tolist() == [10 - 5 - 5] * 50


def test_random_moves_vary_the_rollouts_of_an_agent_that_always_plays_alike():
    state = wager(odds=8).new_state()
    judge = "random:ban=crown 1|crown 2"
    assert set(rolled_out(state, 50, judge)["defer"]) == {10}
    assert rolled_out(state, 4000, judge, 0.3)["defer"].mean() == pytest.approx(7, abs=0.3)


def test_a_perfect_agent_loses_nothing_and_another_what_it_gives_up():
    game = wager(odds=8)
    frozen = openings(game, 60, 200)
    perfect = overall(frozen, game, GAMBLES)
    timid = overall(frozen, game, SHARES)
    assert perfect.positions == 60
    assert perfect.loss_low <= 0 <= perfect.loss_high < 0.1
    assert 4.5 < timid.loss_low < 5 < timid.loss_high < 5.5


def test_noise_does_not_read_as_error():
    game = wager(odds=4)  # so every choice is worth 0
    found = overall(openings(game, 100, 8), game, "random")
    assert found.loss_low < 0 < found.loss_high < 1
    assert found.ceiling > 2  # what one set of rollouts would have claimed


def test_each_half_prices_the_pick_of_the_other():
    position = Position(step=0, choices=[4, 7, 9], values=[[5, 1, 2], [0, 3, 1]])
    assert loss_of(position, 9) == ((0 - 1) + (1 - 2)) / 2
    assert loss_of(position, 4) == (0 + (1 - 5)) / 2


def test_kinds_come_from_the_frozen_games_and_each_mover_is_judged_for_itself():
    game = wager(odds=8)
    frozen = freeze(game, ["random:ban=share|gamble|call *"], "random", 20, 400, seed=1)
    table = summarise(grade(frozen, game, f"{GAMBLES}|crown 1|crown 2"))
    assert table.positions.to_dict() == {"all": 20, "crown": 10, "defer": 10}
    assert table.loss.to_dict() == {"all": 7.5, "crown": 10 - -5, "defer": 0}
    assert table.part.to_dict() == {"all": 7.5, "crown": 7.5, "defer": 0}


def test_a_listening_agent_hears_the_moves_that_led_to_a_position():
    class Listener:
        heard = False

        def observe_move(self, move, view):
            self.heard = True

        def act(self, view):
            return "gamble" if view.seat == 0 else f"crown {int(self.heard)}"

    game = wager(odds=12)
    frozen = freeze(game, ["random:ban=share|gamble|call *"], "random", 2, 40, seed=1)
    assert grade(frozen, game, Listener).loss.tolist() == [0, 0]
    with pytest.raises(ms.MeepleError, match="cannot play a rollout"):
        freeze(game, ["random"], Listener, 2, 2, seed=1)


def made_up(losses):
    """Five positions to a game."""
    deals = np.arange(len(losses)) // 5
    return pd.DataFrame({"deal": deals, "kind": "move", "loss": losses, "ceiling": losses})


def test_agents_are_paired_by_position():
    baseline = np.random.default_rng(0).exponential(size=200)
    found = contrast(made_up(0.6 * baseline), made_up(baseline)).loc["all"]
    assert found[["ratio", "ratio_low", "ratio_high"]].tolist() == pytest.approx([0.6] * 3)


def test_the_interval_of_a_ratio_holds_the_truth_as_often_as_it_says():
    rng = np.random.default_rng(0)
    held = []
    for _ in range(1000):
        shared = rng.normal(0, 1, (40, 1))  # the luck of a game hits both agents
        means = Means(2)
        means.add(np.array([0.6, 1]) + shared + rng.normal(0, 0.3, (40, 2)), np.ones((40, 2)))
        ratio = fieller(means)
        held.append(ratio.low < 0.6 < ratio.high)
    assert np.mean(held) == pytest.approx(0.95, abs=0.02)


def test_there_is_no_ratio_to_a_loss_that_may_be_zero():
    found = contrast(made_up([1.0] * 20), made_up([1.0] * 10 + [-0.9] * 10)).loc["all"]
    assert found[["ratio", "ratio_low", "ratio_high"]].isna().all()
    assert found.difference == pytest.approx(0.95)


def test_positions_follow_from_the_seed_alone():
    game = wager(odds=8)
    frozen = openings(game, 6, 20, threads=1)
    assert Frozen.parse(frozen.to_json(), "") == frozen == openings(game, 6, 20, threads=2)
    assert openings(game, 6, 20, seed=2).games != frozen.games


def test_the_commands(tmp_path):
    def run(*words):
        game = ["tests.wager:WAGER", "--file", str(tmp_path / "frozen.json")]
        return CliRunner().invoke(command.app, [words[0], *game, *words[1:]])

    assert "make it with the command freeze" in str(run("measure").exception)
    assert "must be even" in str(run("freeze", "--rollouts", "3").exception)
    assert run("freeze", "--positions", "10").exit_code == 0
    assert "is frozen already" in str(run("freeze").exception)
    output = run("measure", "--agent", GAMBLES, "--agent", "random").output
    assert "128 rollouts by random" in output and f"{GAMBLES} against random" in output


@pytest.mark.parametrize("name", GAMES)
def test_the_shipped_positions_are_of_the_shipped_rules(name):
    frozen = Frozen.read(ROOT / "benchmarks" / "errors" / "frozen" / f"{name}.json")
    game = ms.load_game(name, frozen.players, frozen.rules)
    assert game == ms.load_game(name)
    for played in frozen.games[:5]:
        states = replay(game, frozen.seed, played.deal, played.actions)
        legal = [state.legal_actions() for state in states]
        assert all(legal[each.step] == each.choices for each in played.positions)
