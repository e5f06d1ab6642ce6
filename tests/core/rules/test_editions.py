"""Editions and [with_players], on a made-up game that has grown a second edition."""

import dataclasses
import pickle
import re
from typing import Annotated

import pytest
import tomli_w

import meeple_sim as ms
from meeple_sim import kit
from meeple_sim.agent.specs import parse_spec
from meeple_sim.errors import announce
from meeple_sim.game import resolve_game
from meeple_sim.rules.editions import StoredVersion
from tests import wager

ORIGINS = '[origins]\nodds = { origin = "published" }\n'
FIRST = """format = 1
game = "wager"
edition = 1
complete = true
judge = 0
odds = 3
toll = false
table = { seats = 3, felt = "green", legs = 4 }
cards = { ace = 1, joker = 2 }
"""
SECOND = """format = 1
game = "wager"
edition = 2
complete = true
judge = 0
odds = 4
toll = true
table = { seats = 2, felt = "red" }
cards = { ace = 1, king = 3 }
[with_players.2]
odds = 6
cards.king = false
table.felt = "blue"
"""
# As a release wrote it before `edition`, `toll` and `table.felt` existed.
OLD = {
    "format": 1,
    "game": "wager",
    "complete": True,
    "judge": 0,
    "odds": 5,
    "table": {"seats": 3},
    "cards": {"ace": 1},
}


class Table(kit.Section):
    seats: int
    felt: str
    legs: int = 4


class Config(wager.Config):
    toll: bool
    table: Table
    cards: dict[str, int]


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editions")
    (folder / "1.toml").write_text(FIRST + ORIGINS)
    (folder / "2.toml").write_text(SECOND + ORIGINS)
    return dataclasses.replace(
        wager.WAGER,
        version=2,
        schema=Config,
        rules_file=folder / "2.toml",
        earlier_editions=[folder / "1.toml"],
        player_counts=range(2, 4),
        fewest_players=lambda config: config.table.seats,
    )


@pytest.fixture
def notices(caplog):
    announce.cache_clear()
    return lambda: caplog.messages


def test_the_default_is_the_newest_and_a_named_edition_is_its_own_file(grown, notices):
    newest = ms.load_game(grown)
    first = ms.load_game(grown, overrides={"Edition": 1})
    assert (newest.edition, newest.version, newest.config.odds) == (2, 2, 4)
    assert (first.edition, first.version, first.config.odds) == (1, 1, 3)
    assert first.rule_changes == {}
    assert ms.load_game(grown, rules=first.rules) == first != newest
    assert notices() == []


def test_old_whole_rules_are_edition_1_and_gain_its_keys_at_any_depth(grown):
    game = ms.load_game(grown, rules=OLD)
    assert (game.edition, game.config.toll, game.config.table.felt) == (1, False, "green")
    assert game.rule_changes == {"odds": 5, "cards.joker": False}
    assert ms.load_game(grown).read_rules(OLD) == game.rules


def test_an_old_whole_file_says_what_it_chose_and_what_it_lacks(grown, tmp_path, notices):
    (path := tmp_path / "mine.toml").write_text(re.sub("(edition|toll) = .*", "", FIRST))
    assert ms.load_game(grown, rules=path) == ms.load_game(grown, rules=path)
    assert notices() == [
        f"Playing edition 1 of wager, since {path} is whole and names no edition.",
        f"{path} lacks toll; taking that from the shipped rules.",
    ]


@pytest.mark.parametrize("text", ["cards.joker = 5", "with_players.3.cards.joker = 5"])
def test_a_file_with_a_retired_key_chooses_the_last_edition_to_have_it(
    grown, text, tmp_path, notices
):
    (path := tmp_path / "mine.toml").write_text(text)
    assert ms.load_game(grown, rules=path, overrides={"table.legs": 3}).edition == 1
    assert notices() == ["Playing edition 1 of wager, the last that has 'cards.joker'."]


@pytest.mark.parametrize(
    "changes",
    [
        {"overrides": {"cards.joker": False}},
        {"overrides": {"cards.joker": 5}},
        {"rules": {"cards": {"joker": 5}}},
        {"rules": {"with_players": {"3": {"cards.joker": 5}}}},
    ],
)
def test_a_retired_key_that_is_typed_is_refused_with_the_way_to_its_edition(grown, changes):
    with pytest.raises(ms.RulesError, match=r"cards\.joker: .*edition 1 .*--set edition=1"):
        ms.load_game(grown, **changes)


def test_a_retired_key_serves_wherever_its_edition_is_chosen_or_the_user_has_revived_it(grown):
    joker = {"cards.joker": 5}
    revived = ms.load_game(grown, overrides=joker | {"edition": 2})
    games = [
        ms.load_game(grown, overrides=joker | {"edition": 1}),
        ms.load_game(grown, rules=OLD, overrides=joker),
        resolve_game(grown, overrides=joker, stored_version=StoredVersion(1, "the run in out")),
        ms.load_game(grown, rules=revived.rules, overrides=joker),
    ]
    assert [game.edition for game in games] == [1, 1, 1, 2]
    assert {game.config.cards["joker"] for game in games} == {5}
    assert ms.load_game(grown, overrides={"cards.queen": 5, "table.legs": 3}).edition == 2


def test_something_stored_chooses_only_where_the_user_does_not(grown, notices):
    stored = StoredVersion(1, "the run in out")
    assert resolve_game(grown, overrides={"edition": 2}, stored_version=stored).edition == 2
    assert notices() == []
    assert resolve_game(grown, stored_version=stored).edition == 1
    assert notices() == ["Playing edition 1 of wager, to match the run in out."]
    with pytest.raises(ms.RulesError, match="the id is edition 1, not 2"):
        resolve_game(
            grown, overrides={"edition": 2}, stored_version=StoredVersion(1, "the id", True)
        )


@pytest.mark.parametrize(
    ("rules", "overrides", "message"),
    [
        (None, {"edition": 3}, "edition: wager has no edition 3; choose from 1, 2"),
        (None, {"edition": True}, "has no edition True"),
        (None, {"edition": "new"}, "has no edition 'new'"),
        (OLD, {"edition": 2}, "whole rules of edition 1"),
        (None, {"edition": 2, "cards.joker": "x"}, "'cards.joker' is in edition 1, not 2"),
        (None, {"with_players.9.odds": 1}, "with_players.9: is no number of players"),
        (None, {"with_players.2": 1}, "with_players.2: must be a table"),
        (None, {"with_players": 1}, "with_players: must be a table"),
        (None, {"with_players.2.ods": 1}, "with_players.2.ods: unknown key; the nearest is 'odds'"),
        (None, {"with_players.2.edition": 1}, "with_players.2.edition: unknown key"),
    ],
)
def test_what_is_refused(grown, rules, overrides, message):
    with pytest.raises(ms.RulesError, match=message):
        ms.load_game(grown, 3, rules, overrides)


def test_an_edition_may_seat_fewer_counts(grown):
    assert ms.load_game(grown).player_counts == range(2, 4)
    with pytest.raises(ms.MeepleError, match="Wager in edition 1 must be from 3 to 3, not 2"):
        ms.load_game(grown, 2, overrides={"edition": 1})


def test_with_players_holds_for_its_count_alone_and_travels_with_the_rules(grown):
    three = ms.load_game(grown, 3)
    two = ms.load_game(grown, 2, rules=three.rules)
    assert (two.config.odds, two.config.cards, two.config.table.felt) == (6, {"ace": 1}, "blue")
    assert (two.parameters["odds"], two.rule_changes) == (6, {})
    assert ms.load_game(grown, 3, rules=two.rules).config.odds == three.config.odds == 4


def test_a_later_change_wins_over_an_earlier_count(grown):
    two = ms.load_game(grown, 2, rules={"odds": 1}, overrides={"table.seats": 1})
    assert (two.config.odds, two.config.table.felt) == (1, "blue")
    assert ms.load_game(grown, 2, rules=two.rules) == two
    both = {"odds": 1, "with_players": {"2": {"odds": 2}}}
    assert [ms.load_game(grown, n, both).config.odds for n in (2, 3)] == [2, 1]
    assert ms.load_game(grown, 2, both, {"odds": 7}).config.odds == 7


def test_an_optional_parameter_that_was_removed_stays_removed():
    game = ms.load_game("florence", overrides={"min_players": False})
    assert ms.load_game("florence", rules=game.rules) == game != ms.load_game("florence")


def test_with_players_in_a_shipped_game():
    changes = {"with_players.3.start_rupees": [2, 3, 4]}
    game = pickle.loads(pickle.dumps(ms.load_game("bombay", 3, overrides=changes)))
    assert [player.rupees for player in game.new_state().record.players[:3]] == [2, 3, 4]
    assert ms.load_game("bombay", 4, overrides=changes) == ms.load_game("bombay", 4)


class Wider(kit.Record):
    points: Annotated[kit.Array[kit.Int16], 5]
    phase: kit.Int8
    coin: kit.Int8
    debts: kit.Int8


def test_a_position_saved_before_the_record_grew_loads_with_zeros():
    before, after = (
        ms.load_game(dataclasses.replace(wager.WAGER, check_state=lambda *_: None, state=record))
        for record in (wager.State, Wider)
    )
    state = ms.State(before, before.new_state_memory(), 7)
    state.record.points = [4, 5, 6]
    state.record.coin = 1
    grown = after.state_from_dict(state.to_dict()).to_dict()
    assert grown["position"] == {"points": [4, 5, 6, 0, 0], "phase": 0, "coin": 1, "debts": 0}
    del grown["position"]["debts"]
    with pytest.raises(ms.MeepleError, match="position has no 'debts'"):
        after.state_from_dict(grown)


def test_a_state_of_another_edition_says_how_to_load_it(grown):
    first = ms.load_game(grown, overrides={"edition": 1})
    saved = ms.State(first, first.new_state_memory(), 7).to_dict()
    with pytest.raises(ms.MeepleError, match=r"for edition 1 of wager, not 2.*--set edition=1"):
        ms.load_game(grown).state_from_dict(saved)


def test_a_new_heuristic_raises_the_versions_of_its_users_in_that_game_alone():
    bombay = ms.load_game("bombay")
    revised = ms.load_game(dataclasses.replace(bombay.definition, heuristic_version=2))
    specs = [parse_spec(name) for name in ("random", "heuristic", "mcts")]
    assert [spec.version(revised) for spec in specs] == [1, 2, 2]
    assert [spec.version(bombay) for spec in specs] == [1, 1, 1]


@pytest.mark.parametrize(
    ("changes", "edition"),
    [
        ({"banca.points.gold": 4}, 1),
        ({"banca.spaces.8.row": 2}, 1),
        ({"banca.spaces.8.row": "gold"}, 2),
        ({"vigneto.spaces.8.colour": "gold"}, 2),
    ],
)
def test_a_key_that_is_optional_in_the_newest_edition_goes_where_it_plays(
    changes, edition, tmp_path
):
    (path := tmp_path / "mine.toml").write_text(tomli_w.dumps(changes))
    assert ms.load_game("formaggio", rules=path).edition == edition
    if edition == 2:
        assert ms.load_game("formaggio", overrides=changes).edition == 2
    else:
        with pytest.raises(ms.RulesError, match="--set edition=1"):
            ms.load_game("formaggio", overrides=changes)


def test_what_only_two_players_use_is_named_and_listed_for_them_alone():
    with pytest.raises(ms.RulesError, match=r"it is with_players\.2\.extra_freedoms"):
        ms.load_game("florence", 2, overrides={"extra_freedoms.drawn": 1})
    two, four = (ms.load_game("florence", players).stand_ins for players in (2, 4))
    assert two.keys() - four.keys() == {"extra_freedoms", "last_price"}
