import pytest

import meeple_sim as ms
from experiments import ablate
from tests.wager import WAGER


def test_a_ban_costs_what_the_rules_say():
    """With a rival to judge, seat 0 can only share the win or call, unless it may gamble."""
    game = ms.load_game(WAGER, overrides={"judge": 1, "odds": 12})
    bans = ["gamble|call *", "defer", "share|gamble|defer|call *"]
    table = ablate(game, bans, "mcts:sims=200", 300).tables["bans"]
    # In seat 0 it shares a win that it would have had. In the others it wins nothing either way.
    assert table.win.tolist() == pytest.approx([1 / 9, 1 / 3, 1 / 3])
    assert table.lifts.tolist() == [0, 0, 100]
    assert table.verdict[0] == "matters"
