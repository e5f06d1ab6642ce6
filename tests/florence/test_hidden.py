"""What a seat knows, what it remembers, and what `determinize` draws afresh."""

import itertools
from collections import Counter

import pytest
from scipy import stats

from agents import make_agent
from florence_sim.records import BONUS_DECK, DECKS, PRESTIGE_DECK, PROFESSION_DECK
from tests.florence.scenes import SHIPPED_GAME, Scene, deck_of, hand_of
from tests.support import legal, moves


def samples(state, seat, count=40):
    return [state.determinize(seat, seed) for seed in range(count)]


def assert_uniform(outcomes, possible):
    counts = Counter(outcomes)
    assert set(counts) == set(possible)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def fixed_places(state, seat, kind=BONUS_DECK):
    """The cards of a deck that lie in the same place in every sample, by that place."""
    columns = zip(*(deck_of(sample, kind) for sample in samples(state, seat)), strict=True)
    return {place: cards[0] for place, cards in enumerate(columns) if len(set(cards)) == 1}


def seen(state, seat, feature):
    """The cards, with their values, in a slice of the observation that covers all decks."""
    names = [name for deck in state.game.config.decks for name in deck]
    values = state.observe(seat)[state.game.observation_slices[feature]]
    return {name: value for name, value in zip(names, values.tolist(), strict=False) if value}


def only(*bonus_cards):
    return {
        f"bonus_cards.{card}": False
        for card in SHIPPED_GAME.config.bonus_cards
        if card not in bonus_cards
    }


def test_samples_vary_and_conserve_the_cards_all_through_a_game():
    state = SHIPPED_GAME.new_state(2)
    for step, (seat, _) in enumerate(moves(state, randomness=0.3)):
        if step % 20:
            continue
        drawn = samples(state, seat, 4)
        assert len({tuple(deck_of(sample, PRESTIGE_DECK)) for sample in drawn}) > 1
        for sample, kind in itertools.product(drawn, range(DECKS)):
            real, fake = (
                [deck_of(each, kind), *(hand_of(each, other, kind) for other in range(4))]
                for each in (state, sample)
            )
            assert list(map(len, fake)) == list(map(len, real))
            assert set().union(*fake) == set().union(*real)
            assert fake[1 + seat] == real[1 + seat]


def test_every_arrangement_of_four_unseen_cards_is_as_likely():
    cards = ("lakes", "parks", "hand", "works")
    scene = Scene(**only(*cards, "large")).hold("large").hold("lakes", seat=1).hold("hand", seat=3)
    outcomes = [
        (
            *hand_of(sample, 1, BONUS_DECK),
            *hand_of(sample, 3, BONUS_DECK),
            *deck_of(sample, BONUS_DECK),
        )
        for sample in samples(scene.state, 0, 1200)
    ]
    assert_uniform(outcomes, itertools.permutations(cards))


def test_a_work_short_of_the_minimum_is_dealt_only_hands_that_complete_it():
    worth = {"jesters": 4, "lakes": 2, "landscapes": 1, "works": 1, "large": 0, "parks": 0}
    scene = Scene(minimum_values=[8], **only(*worth)).own("jester", "jester", "lake")
    scene.hold("lawyer", "jesters", "large").play("work lawyer")  # at 5, with 3 to find
    hands = [frozenset(hand_of(sample, 0, BONUS_DECK)) for sample in samples(scene.state, 2, 900)]
    enough = [
        frozenset(pair)
        for pair in itertools.combinations(worth, 2)
        if sum(map(worth.get, pair)) >= 3
    ]
    assert len(enough) == 7
    assert_uniform(hands, enough)


@pytest.mark.parametrize(
    ("edition", "cards", "value"),
    [
        (1, {"jesters_and_forests", "works"}, 1 + 1),
        (2, {"jesters_and_freedoms", "categories", "works"}, 2 + 2 + 1),
    ],
)
def test_the_one_sufficient_hand_among_thousands_is_always_found(edition, cards, value):
    needed = {"jesters", "freedoms", "prestige_and_freedoms", *cards}
    scene = Scene(edition=edition, minimum_values=[3 + 2 + 2 + 1 + value]).own("jester", "travel")
    scene.hold("lawyer", *needed).play("work lawyer")
    assert all(hand_of(sample, 0, BONUS_DECK) == needed for sample in samples(scene.state, 1))


def test_a_seat_remembers_what_it_put_under_a_deck_until_a_rival_draws_it():
    scene = Scene()
    first, *others = scene.deck()[:5]
    scene.play("bonus")
    assert fixed_places(scene.state, 0) == dict(enumerate([first, *others]))
    assert set(seen(scene.state, 0, "drawn_cards")) == {first, *others}
    assert fixed_places(scene.state, 1) == seen(scene.state, 1, "drawn_cards") == {}
    scene.play(f"keep {first}", "end")
    assert fixed_places(scene.state, 0) == dict(enumerate(others, 15))
    places = {card: place / 21 for place, card in enumerate(others, 16)}
    assert seen(scene.state, 0, "deck_places") == pytest.approx(places)
    for _ in range(3):
        scene.play("bonus").play(min(scene.legal()), "end")
    assert fixed_places(scene.state, 0) == dict(enumerate(others))
    scene.finish_auctions()
    assert scene.play("bonus").mover == 1
    assert fixed_places(scene.state, 0) == seen(scene.state, 0, "deck_places") == {}


def test_cards_beyond_a_rivals_reach_are_still_remembered():
    scene = Scene()
    scene.hold(*scene.deck()[8:], seat=2)
    first, *others = scene.deck()[:5]
    scene.play("bonus", f"keep {first}", "end", "bonus")  # takes the three unseen, and two more
    assert fixed_places(scene.state, 0) == {5: others[2], 6: others[3]}


def test_everyone_remembers_a_recruit():
    scene = Scene().own("recruiting").hold("lawyer").table("poet", seat=1).play("recruit poet")
    hands = [hand_of(sample, 0) for sample in samples(scene.state, 2)]
    assert set.intersection(*hands) == {"poet"}
    assert set(seen(scene.state, 0, "recruited")) == {"poet"}
    assert "profession cards held: poet, ?" in scene.state.describe(2)


def test_a_seats_own_discard_is_somewhere_in_the_deck_until_someone_hires():
    state = SHIPPED_GAME.new_state(4)
    discard = min(hand_of(state, 0))
    for seat in range(4):
        state.apply(f"discard {min(hand_of(state, seat))}")
    places = [deck_of(sample, PROFESSION_DECK).index(discard) for sample in samples(state, 0, 300)]
    assert_uniform(places, range(9))
    assert (set(seen(state, 0, "own_discards")), discard in state.describe(1)) == ({discard}, False)
    for action in (*["decline"] * 4, "end", "hire"):
        state.apply(action)
    state.apply(min(legal(state)))
    assert any(discard in hand_of(sample, 1) for sample in samples(state, 0))


def position_with_secrets(profession, bonus, prestige, top):
    scene = Scene(auction=True).hold("poet", "painter", "hand")
    return scene.hold(profession, bonus, prestige, seat=1).on_top(*top).state


@pytest.mark.parametrize("spec", ["heuristic", "mcts:sims=30"])
def test_secrets_change_nothing_that_a_rival_sees_or_does(spec):
    one = position_with_secrets("lawyer", "lakes", "fewest_empty", ["composer", "jesters"])
    other = position_with_secrets("sculptor", "parks", "patron", ["dramatist", "large"])
    assert (one.observe(0) == other.observe(0)).all() and one.describe(0) == other.describe(0)
    assert (one.observe(1) != other.observe(1)).any() and one.describe(1) != other.describe(1)
    assert one.determinize(0, 7).to_dict() == other.determinize(0, 7).to_dict()
    for seed in range(5):
        assert len({make_agent(spec, each.game, seed).act(each) for each in (one, other)}) == 1


def test_statistics_follow_the_resampled_cards():
    scene = Scene().hold("lakes", "patron", seat=1)
    for sample in samples(scene.state, 0, 5):
        flagged = {key for key, value in sample.statistics(1).items() if value and key != "florins"}
        (bonus,) = hand_of(sample, 1, BONUS_DECK)
        (prestige,) = hand_of(sample, 1, PRESTIGE_DECK)
        assert flagged == {f"bonus_{bonus}", f"prestige_{prestige}"}


def test_the_observation_lists_players_clockwise_from_the_viewer():
    scene = Scene(auction=True, start_florins=[2000, 4000, 6000, 8000]).own("chapel", seat=3)
    scene.hold("poet", "lakes", "patron", seat=2).play("open jester", "bid", "pass")
    observed = scene.state.observe(2)
    view = {name: observed[part].tolist() for name, part in scene.game.observation_slices.items()}
    assert view["florins"] == pytest.approx([0.3, 0.4, 0.1, 0.2])
    assert (view["mover"], view["leader"]) == ([0, 1, 0, 0], [0, 0, 0, 1])
    assert (view["bidders"], view["start_player"]) == ([0, 1, 1, 0], [0, 0, 1, 0])
    assert (view["lot"], view["bid"]) == ([1, 0, 0, 0, 0, 0, 0], [pytest.approx(300 / 8000)])
    assert [cell for cell, built in enumerate(view["built_on"]) if built] == [52, 53, 54]
    assert view["buildings"].index(1) == 10 + 9
    assert set(seen(scene.state, 2, "own_cards")) == {"poet", "lakes", "patron"}
