import pytest

import meeple_sim as ms
from experiments import simulate
from experiments.questions.shared.components import out_of_play, usage
from experiments.results.rerun import labels_of
from tests.support import GAMES, editions, load_edition, player_counts
from tests.wager import WAGER


@pytest.mark.parametrize("name", GAMES)
def test_every_declared_use_is_a_label_or_a_column(name):
    for edition in editions(name):
        game = load_edition(name, edition, player_counts(name, edition)[0])
        assert game.layout.components
        for family in game.layout.components:
            known = game.statistic_columns if family.measured else labels_of(game)
            assert {use for uses in family.uses.values() for use in uses} <= set(known)


def test_use_is_counted_by_game_and_by_those_who_had_the_chance():
    run = simulate("florence", "random", 10, players=3)
    found = usage(run).set_index(["kind", "component"])
    assert found.used["building", "tower"] == pytest.approx(
        run.results.groupby("game").built_tower.max().mean()
    )
    card = run.results.filter(regex="^prestige_").sum().idxmax().removeprefix("prestige_")
    keep = run.game.action_id(f"keep {card}")
    could = set()
    for replay in run.replays(range(10)):
        state = replay.start
        for seat, action in replay.moves:
            could |= {(replay.game, seat)} if keep in state.legal_actions() else set()
            state.apply(action)
    kept = run.results[f"prestige_{card}"].sum()
    assert 0 < kept < len(could)
    assert found.taken["prestige card", card] == pytest.approx(kept / len(could))


def test_a_structure_that_is_too_dear_or_free_is_flagged_for_its_own_board():
    changes = {"boards.2.barn.cost": 50, "boards.3.headquarters.cost": 0}
    before = usage(simulate("formaggio", "heuristic", 300))
    after = usage(simulate("formaggio", "heuristic", 300, overrides=changes))
    flags = after.query("kind == 'structure'").set_index(["component", "owner"]).flag
    assert (flags["barn", "board 2"], flags["headquarters", "board 3"]) == ("never", "always")
    assert flags["barn", "board 1"] != "never"
    assert "structure barn of board 2" in out_of_play(before, after)
    assert out_of_play(before, before) == []


def test_few_games_flag_nothing():
    assert set(usage(simulate("bombay", "heuristic", 5)).flag) == {""}


def test_a_game_that_declares_none_has_its_actions_checked():
    game = ms.load_game(WAGER)
    banned = game.action_names[0]
    found = usage(simulate(game, f"random:ban={banned}", 300)).set_index("component").flag
    assert (found[banned], set(found)) == ("never", {"never", ""})
