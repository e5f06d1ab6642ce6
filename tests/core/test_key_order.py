"""Nothing that is stored changes its meaning when a tool reorders its keys."""

import json

import pytest

import meeple_sim as ms
from meeple_sim.provenance import training_mismatch
from tests.support import GAMES, STORED, backwards, moves, sorted_keys


def opened(saved):
    return ms.load_game(saved["game"], saved["players"], saved["rules"]).state_from_dict(saved)


@pytest.mark.parametrize("reordered", [sorted_keys, backwards])
@pytest.mark.parametrize("name", GAMES)
def test_a_saved_state_opens_with_its_keys_in_any_order(name, reordered):
    state = ms.load_game(name).new_state(3)
    for _ in zip(range(30), moves(state), strict=False):
        pass
    saved = reordered(state.to_dict())
    assert opened(saved).describe() == state.describe()
    assert opened(saved) == state == state.game.state_from_dict(saved)


def test_entries_that_a_user_added_keep_their_order_for_every_number_of_players():
    added = {"zebra": {"works": 1}, "aardvark": {"works": 2}}
    overrides = {"bonus_cards": {"yak": {"works": 3}}, "with_players.3.bonus_cards": added}
    game = ms.load_game("florence", 4, overrides=overrides)
    for players, last in ((3, ["yak", "zebra", "aardvark"]), (4, ["yak"])):
        cards = list(ms.load_game("florence", players, sorted_keys(game.rules)).config.bonus_cards)
        assert cards == [*ms.load_game("florence").config.bonus_cards, *last]


def test_whole_rules_can_still_gain_and_lose_entries():
    rules = ms.load_game("florence").rules
    first, *others = rules["bonus_cards"]
    rules["bonus_cards"]["aardvark"] = rules["bonus_cards"].pop(first)
    cards = ms.load_game("florence", rules=sorted_keys(rules)).config.bonus_cards
    assert list(cards) == [*others, "aardvark"]


@pytest.mark.parametrize("release", ["format-1", "format-3"])
@pytest.mark.parametrize("name", GAMES)
def test_an_older_state_with_sorted_keys_opens_rightly_or_is_refused(name, release):
    saved = json.loads((STORED / release / name / "state.json").read_text())
    if name == "florence":  # the one whose cards are numbered by their order
        with pytest.raises(ms.MeepleError, match="lost when the file's keys were sorted"):
            opened(sorted_keys(saved))
    else:
        assert opened(sorted_keys(saved)) == opened(saved)


def test_weights_know_the_order_of_the_cards_that_they_learnt():
    game = ms.load_game("florence")
    deck = backwards(game.rules["professions"])
    other = ms.load_game("florence", rules=game.rules | {"professions": deck, "key_order": []})
    learnt = sorted_keys(game.rules)
    assert training_mismatch("florence", None, learnt, [4], game) == ""
    assert "another order" in training_mismatch("florence", None, learnt, [4], other)
