"""The example with chance, secrets and negative scores, against its rules and OpenSpiel."""

import itertools
import random
from collections import Counter

import pytest

import meeple_sim as ms
from tests.support import legal, play

SHARED = 3
# A card of each rank; its twin is the next.
LOW = 0
MIDDLE = 2
HIGH = 4


def dealt(*cards, **rules):
    """A new game with these hands, and last the shared card."""
    *hands, shared = cards
    state = ms.load_game("leduc", len(hands), overrides=rules).new_state()
    state.record.cards.load(hands)
    state.record.cards[SHARED] = shared
    return state


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("rules", [{}, {"ranks": 6, "raises": 3, "raise_by": [100, 100]}])
def test_it_keeps_the_contract(players, rules):
    assert ms.check_game(ms.load_game("leduc", players, overrides=rules), games=6).games == 6


@pytest.mark.parametrize(
    ("cards", "bets", "chips"),
    [
        ((HIGH, LOW, MIDDLE), "call raise fold", [-1, 1]),
        ((HIGH, LOW, MIDDLE), "raise raise call raise raise call", [13, -13]),
        ((HIGH, LOW, LOW + 1), "raise call call call", [-3, 3]),
        ((HIGH, HIGH + 1, LOW), "raise call raise call", [0, 0]),
        ((LOW, HIGH, HIGH + 1, MIDDLE), "call raise call fold call call", [-2, 1, 1]),
    ],
)
def test_who_gets_the_pot(cards, bets, chips):
    state = play(dealt(*cards), *bets.split())
    assert state.is_terminal
    assert state.scores().tolist() == chips


def test_an_odd_chip_goes_to_the_first_of_the_winners():
    state = dealt(LOW, HIGH, HIGH + 1, MIDDLE, ante=1)
    bets = "call raise call fold call call"
    assert play(state, *bets.split()).scores().tolist() == [-1, 1, 0]


def test_nobody_folds_for_free_or_raises_a_third_time():
    state = dealt(HIGH, LOW, MIDDLE)
    assert legal(state) == {"call", "raise"}
    assert legal(play(state, "raise", "raise")) == {"fold", "call"}


def test_a_sample_draws_evenly_from_the_unseen_cards():
    state = play(dealt(HIGH, LOW, MIDDLE), "call", "call")
    rivals = Counter(state.determinize(0, seed).record.cards[1] for seed in range(1000))
    assert rivals.keys() == set(range(6)) - {HIGH, MIDDLE}
    assert max(abs(count - 250) for count in rivals.values()) < 55  # four standard errors


def test_a_saved_state_must_follow_from_its_bets():
    state = play(dealt(HIGH, LOW, MIDDLE), "raise")
    saved = state.to_dict()
    saved["position"]["paid"][1] = 3
    with pytest.raises(ms.MeepleError, match="the bets do not lead to this position"):
        state.game.state_from_dict(saved)


def compare_trees(state, twin, views, branches):
    """Follow `branches` of the legal actions in both games, and count the ends."""
    while twin.is_chance_node():
        hands = [card for card in twin.get_private_cards() if card >= 0]
        place = len(hands) if len(hands) < twin.num_players() else SHARED
        twin.apply_action(state.record.cards[place])
    assert state.is_terminal == twin.is_terminal()
    if state.is_terminal:
        assert (state.scores() / state.game.parameters["ante"]).tolist() == twin.returns()
        return 1
    seat = twin.current_player()
    assert (state.current_player, state.legal_actions()) == (seat, twin.legal_actions())
    views.add((twin.information_state_string(), state.observe(seat).tobytes()))
    return sum(
        compare_trees(play(state.copy(), action), twin.child(action), views, branches)
        for action in branches(twin.legal_actions())
    )


@pytest.mark.extras
def test_it_matches_openspiel_on_every_game_of_two():
    import pyspiel

    theirs = pyspiel.load_game("leduc_poker")
    views = set()
    deals = itertools.permutations(range(6), 3)
    ends = sum(
        compare_trees(dealt(*each), theirs.new_initial_state(), views, list) for each in deals
    )
    assert ends == 120 * (4 + 5 * 9)  # a first round ends in one of 4 folds or 5 calls
    # Its information states tell the suits apart, which never matter. Without them there are 288.
    assert len(views) == len({information for information, _ in views}) == 936
    assert len({observation for _, observation in views}) == 288


@pytest.mark.extras
def test_it_matches_openspiel_on_random_games_of_three():
    import pyspiel

    ours = ms.load_game("leduc", 3)
    theirs = pyspiel.load_game("leduc_poker(players=3)")
    rng = random.Random(0)
    for deal in range(2000):
        state = ours.new_state(deal=deal)
        twin = theirs.new_initial_state()
        assert compare_trees(state, twin, set(), lambda actions: [rng.choice(actions)]) == 1
