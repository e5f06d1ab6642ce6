import pytest

import meeple_sim as ms
from experiments import ladder
from experiments.questions.ladder import page
from experiments.questions.ladder.result import Component, Ladder, Rung
from experiments.questions.ladder.study import sources_of_variance
from experiments.results.simulate import execute
from experiments.runner.execution import Execution
from experiments.runner.plan import make_plan
from experiments.stats.estimate import Estimate
from tests.wager import WAGER


@pytest.mark.parametrize(
    ("agent", "odds", "expected"),
    [
        ("random:ban=share|defer|call *", 12, [1, 0, 0]),  # seat 0 always wins
        # Seat 0 or 2 wins. Of the variance of 2/3, the seats' shares explain 1/6.
        ("random:ban=share|defer|call *", 6, [1 / 4, 3 / 4, 0]),  # by the deal's gamble
        ("random:ban=share|gamble|call *|crown 1", 6, [1 / 4, 0, 3 / 4]),  # by the judge's whim
    ],
)
def test_variance_is_split_between_seat_deal_and_play(agent, odds, expected):
    plan = make_plan(ms.load_game(WAGER, overrides={"odds": odds}), [agent], 20_000, 0, repeats=4)
    found = sources_of_variance(execute(plan, "", None, Execution(1)), "win")
    for (value, low, high), true in zip(found.values(), expected, strict=True):
        assert low - 0.002 <= true <= high + 0.002
        assert value == pytest.approx(true, abs=0.02)


def test_each_rung_meets_the_one_below_and_deals_are_replayed_with_fresh_choices():
    result = ladder("bombay", "mcts:sims=3,rollout=random", 40, rungs=2)
    assert result.tables["rungs"].sims.tolist() == [6, 12]
    line_up = [agent["options"]["sims"] for agent in result.runs["rung-2"].settings["agents"]]
    assert line_up == [12, 6, 6, 6]
    replays = result.runs["replays"]
    assert replays.replay(4).start.to_dict() == replays.replay(7).start.to_dict()
    assert replays.replay(4).moves != replays.replay(7).moves
    assert replays.results.deal.nunique() == 10


PARTS = {
    "seat": Estimate(0.02, 0.019, 0.021),
    "deal": Estimate(0.2, 0.1, 0.3),
    "play": Estimate(0.8, 0.7, 1),
}


def told(wins, parts=PARTS):
    """Four play, and each share is known to within 0.05."""
    rungs = []
    for number, win in enumerate(wins):
        share = Estimate(win, win - 0.05, win + 0.05)
        rungs.append(Rung(16 << number, "a", "b", 200, share, share, share, share.low > 0.25))
    components = [Component(name, at, 200, parts[at]) for name in ("win", "score") for at in parts]
    return page.contents(Ladder(4, 4, rungs, components))


@pytest.mark.parametrize(
    ("wins", "answer", "advice"),
    [
        ([0.4, 0.35], "Thinking harder pays, at every level tried. A player", ""),
        ([0.4, 0.29], "Thinking harder clearly pays at 1 of the 2 levels tried. A player", "34%"),
        ([0.24, 0.27], "These games do not show that thinking harder pays. A player", "32%"),
        ([0.4, 0.1], "2 levels tried. With 32 simulations, it clearly hurts. A player", ""),
    ],
)
def test_the_answer_on_skill_says_no_more_than_its_figures(wins, answer, advice):
    contents = told(wins)
    assert answer in contents.findings[0]
    assert f"up to a win share of {advice}." in contents.advice if advice else not contents.advice


def test_the_answer_on_luck_is_about_variance():
    (said,) = told([0.4, 0.35]).findings
    assert said.endswith(
        "won 35% to 40% of these games, where 25% is even. Between equal players at the top level, "
        "the deal accounts for 10% to 30% of the variance in who wins, and the seat for 2%. The "
        "rest comes from how their play varies."
    )
    assert "tied every game" in told([0.4], dict.fromkeys(PARTS, Estimate())).findings[0]
