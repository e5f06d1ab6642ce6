"""A definition's defaults and groups, and the statistics that its records declare."""

import dataclasses
from typing import Annotated

import pytest

import meeple_sim as ms
from meeple_sim import kit
from meeple_sim.kit import Array, Int32, Record, Statistic, jit, variant
from tests import wager
from tests.support import play
from tests.wager import PLAYERS, PRIZE, WAGER


@jit
def first(rules, state, seat, choices, key):
    return choices[0]


@jit
def last(rules, state, seat, choices, key):
    return choices[len(choices) - 1]


def test_a_game_needs_only_the_fields_that_the_docs_call_for():
    needed = [
        *("rules_file", "schema", "rules", "state", "score", "observation", "prepare"),
        *("typical_score", "reset", "to_move", "legal_actions", "apply", "score_parts", "observe"),
    ]
    given = {name: getattr(WAGER, name) for name in needed}
    small = kit.GameDefinition(name="small_wager", player_counts=range(3, 6), **given)
    assert (small.title, small.default_players, small.version) == ("Small Wager", 3, 1)


def test_a_game_with_no_text_shows_a_seat_what_it_observes_and_no_secret():
    state = play(ms.load_game(WAGER).new_state(), "defer")
    assert state.describe(1) == f"phase: {wager.JUDGING}"
    assert f"coin: {state.record.coin}" in state.describe()


def test_rules_with_no_origins_play_and_the_check_says_what_to_add(tmp_path):
    (path := tmp_path / "rules.toml").write_text('format = 1\ngame = "wager"\njudge = 0\nodds = 3')
    game = ms.load_game(dataclasses.replace(WAGER, rules_file=path))
    assert ms.load_game(game.definition, rules=game.rules) == game
    with pytest.raises(ms.ConformanceError, match=r"under \[origins\] in its rules file, write"):
        ms.check_game(game)


def test_a_groups_field_given_by_itself_joins_the_others():
    grouped = dataclasses.replace(WAGER, agents=kit.ForAgents(expert_games=7), heuristic=first)
    assert grouped.agents == kit.ForAgents(heuristic=first, expert_games=7)
    changed = dataclasses.replace(grouped, heuristic=last, study_games=9, describe=print)
    assert changed.agents == kit.ForAgents(heuristic=last, expert_games=7)
    assert (changed.analysts.study_games, changed.pictures.describe) == (9, print)
    with pytest.raises(TypeError, match="heuristik"):
        dataclasses.replace(WAGER, heuristik=first)


def test_a_house_rule_reaches_into_a_group():
    parent = dataclasses.replace(WAGER, agents=kit.ForAgents(heuristic=first, expert_games=7))
    made = variant(parent, "contrary", {first: last})
    assert made.agents == kit.ForAgents(heuristic=last, expert_games=7)


class Statistics(Record):
    own: Int32
    coin: Annotated[Int32, Statistic(levels=["heads", "tails", "edge"], dealt=True)]
    points: Annotated[
        Array[Int32], PLAYERS, lambda config: Statistic(axes=(["a", "b", "c"][: config.judge + 1],))
    ]


@jit
def measure(rules, state, seat, found):
    found.own = state.points[seat]
    found.coin = state.coin
    for other, points in enumerate(state.points):
        found.points[other] = points


MEASURED = dataclasses.replace(WAGER, statistics=Statistics, measure=measure)


def test_a_records_fields_are_its_statistics():
    game = ms.load_game(MEASURED, overrides={"judge": 1})
    assert [each.name for each in game.layout.statistics if each.dealt] == ["coin"]
    state = play(game.new_state(), "defer", "crown 1")
    state.position.record.coin = 2
    assert state.statistics(1) == {"own": PRIZE, "coin": "edge", "points_a": 0, "points_b": PRIZE}


def test_prepare_may_list_them_instead():
    def prepare(config, players, rules):
        layout = wager.prepare(config, players, rules)
        return dataclasses.replace(layout, statistics=[Statistic("coin")])

    game = ms.load_game(dataclasses.replace(MEASURED, prepare=prepare))
    assert game.statistic_columns == {"coin": ()}
