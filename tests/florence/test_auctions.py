"""Set-up, the auction phase and what its items do."""

import copy
import pickle
from collections import Counter

import pytest
from scipy import stats

import meeple_sim as ms
from florence_sim.records import BONUS_DECK, PRESTIGE_DECK, PROFESSION_DECK
from tests.florence.scenes import SHIPPED_GAME, Scene, deck_of, hand_of
from tests.support import legal, moves

STACKS = {"forest", "lake", "park", "jester", "builder", "prestige", "recruiting"}
NO_ROOM_FOR_TWO_FORESTS = {
    "grid": ["....", "....", "...."],
    "landscapes.forest.outline": ["###", "###", "###"],
    "palazzo_blocks": False,
}


@pytest.mark.parametrize("players", [3, 4, 5])
def test_each_seat_in_turn_discards_one_of_four(players):
    state = ms.load_game("florence", players).new_state(3)
    discards = set()
    undealt = set(deck_of(state, PROFESSION_DECK))
    assert len(undealt) == 21 - 4 * players
    for seat in range(players):
        hand = hand_of(state, seat)
        assert (state.current_player, len(hand)) == (seat, 4)
        assert legal(state) == {f"discard {card}" for card in hand}
        state.apply(f"discard {min(hand)}")
        discards.add(min(hand))
        assert hand_of(state, seat) == hand - discards
    assert set(deck_of(state, PROFESSION_DECK)) == undealt | discards
    assert [player.florins for player in state.record.players[:players]] == [3500] * players
    assert (state.current_player, state.scores().tolist()) == (0, [0] * players)


def test_the_deal_and_the_shuffle_of_the_discards_are_uniform():
    dealt = Counter()
    places = Counter()
    bonuses = Counter()
    prestige = Counter()
    for seed in range(600):
        state = SHIPPED_GAME.new_state(seed)
        dealt.update(hand_of(state, 3))
        for seat in range(4):
            discard = min(hand_of(state, seat))
            state.apply(f"discard {discard}")
        places[deck_of(state, PROFESSION_DECK).index(discard)] += 1
        bonuses[deck_of(state, BONUS_DECK)[0]] += 1
        prestige[deck_of(state, PRESTIGE_DECK)[0]] += 1
    for counts, kinds in ((dealt, 21), (places, 9), (bonuses, 20), (prestige, 14)):
        assert len(counts) == kinds
        assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("players", [3, 4, 5])
def test_supplies(players):
    scene = Scene(players=players)
    supply = {name: scene.record.supply[scene.numbers[name]] for name in STACKS}
    landscapes = dict.fromkeys(("forest", "lake", "park"), 6)
    assert supply == {**landscapes, "jester": 7, "builder": 6, "prestige": 14, "recruiting": 5}
    assert {scene.record.supply[scene.numbers[name]] for name in scene.config.buildings} == {3}
    freedoms = [scene.record.supply[scene.numbers[name]] for name in scene.config.freedoms]
    assert freedoms == [players - 1] * 3


def test_starting_florins_by_seat():
    scene = Scene(start_florins=[1, 2, 3, 4])
    assert [player.florins for player in scene.players] == [1, 2, 3, 4]


def test_the_start_player_moves_on_each_round_and_the_game_has_seven():
    scene = Scene(auction=True)
    for start in (0, 1, 2, 3, 0, 1, 2):
        for action in ("decline", "end"):
            for offset in range(4):
                assert scene.mover == (start + offset) % 4
                scene.play(action)
    assert scene.state.is_terminal


def test_bidding_goes_round_until_one_is_left():
    scene = Scene(auction=True)
    assert scene.legal() == {"decline", *(f"open {stack}" for stack in STACKS)}
    scene.play("open jester")
    for seat, action in ((1, "bid"), (2, "pass"), (3, "bid"), (0, "bid"), (1, "pass"), (3, "bid")):
        assert (scene.mover, scene.legal()) == (seat, {"bid", "pass"})
        scene.play(action)
    scene.play("pass")
    assert [player.florins for player in scene.players] == [3500, 3500, 3500, 2900]
    assert [scene.count("jester", seat) for seat in range(4)] == [0, 0, 0, 1]
    assert scene.mover == 0  # an opener who is outbid opens again
    assert scene.legal("open") == {f"open {stack}" for stack in STACKS - {"jester"}}


def test_a_pass_is_for_one_auction_and_a_win_or_decline_for_the_round():
    scene = Scene(auction=True).play("decline", "open jester", "bid", "pass", "pass")
    scene.play("open builder")
    assert scene.mover == 3
    scene.play("pass", "open recruiting")  # the last buyer has no rival
    assert [player.florins for player in scene.players] == [3500, 3300, 3200, 3300]
    assert scene.mover == 0 and scene.legal("end")


def test_the_opener_is_found_from_the_start_player_not_from_the_winner():
    scene = Scene(auction=True, round=3).play("decline", "open jester", "bid", "pass", "pass")
    assert scene.count("jester", seat=0) == 1
    assert scene.mover == 3


def test_a_stack_sells_again_next_round_until_it_is_empty():
    scene = Scene(auction=True, **{"supply.jester": 2})
    for _ in range(2):
        scene.win("jester").finish_round()
    assert scene.legal("open") == {f"open {stack}" for stack in STACKS - {"jester"}}


@pytest.mark.parametrize(("florins", "points", "may"), [(200, 0, 1), (100, 1, 1), (199, 0, 0)])
def test_opening_needs_the_opening_bid(florins, points, may):
    assert len(Scene(auction=True).fund(florins, points).legal()) == 1 + 7 * may


def test_whoever_cannot_afford_the_raise_is_passed_without_a_step():
    scene = Scene(auction=True).fund(200, seat=1).fund(100, 2, seat=2).fund(300, seat=3)
    scene.play("open jester")
    assert scene.mover == 2
    scene.play("bid")
    assert scene.mover == 0
    scene.play("pass")
    assert (scene.players[2].florins, scene.part("sold")) == (0, [0, 0, -2, 0])


def test_nobody_opens_or_bids_on_a_fourth_builder():
    scene = Scene(auction=True).own(*["builder"] * 3, seat=1).play("open builder")
    assert scene.mover == 2
    scene = Scene(auction=True).own(*["builder"] * 3)
    assert scene.legal("open") == {f"open {stack}" for stack in STACKS - {"builder"}}


def test_nobody_opens_or_bids_on_a_landscape_that_does_not_fit():
    scene = Scene(auction=True, **NO_ROOM_FOR_TWO_FORESTS).own("forest", seat=1)
    assert scene.play("open forest").mover == 2
    scene = Scene(auction=True, **NO_ROOM_FOR_TWO_FORESTS).own("forest")
    assert scene.legal("open") == {f"open {stack}" for stack in STACKS - {"forest", "lake"}}


@pytest.mark.parametrize(
    ("owned", "points"), [((), 0), (("lake",), 0), (("park",), 3), (("park", "park"), 3)]
)
def test_a_landscape_is_placed_at_once_and_a_repeat_scores(owned, points):
    scene = Scene(auction=True).own(*owned).win("park")
    assert scene.mover == 0 and scene.legal() == scene.legal("place")
    scene.place_anywhere()
    assert (scene.part("landscapes")[0], scene.me.points, scene.mover) == (points, points, 1)


@pytest.mark.parametrize(("owned", "points"), [(0, 0), (1, 3), (2, 3)])
def test_the_second_and_third_builders_score(owned, points):
    scene = Scene(auction=True).own(*["builder"] * owned).win("builder")
    assert (scene.part("builders")[0], scene.me.points) == (points, points)


def test_the_winner_of_prestige_keeps_one_of_five():
    scene = Scene(auction=True)
    deck = scene.deck(PRESTIGE_DECK)
    scene.play("open prestige", "pass", "bid", "pass", "pass")
    assert (scene.mover, scene.legal()) == (2, {f"keep {card}" for card in deck[:5]})
    scene.play(f"keep {deck[1]}")
    assert (hand_of(scene.state, 2, PRESTIGE_DECK), scene.mover) == ({deck[1]}, 0)


def test_a_recruiting_card_goes_to_the_hand():
    scene = Scene(auction=True).win("recruiting")
    assert (scene.count("recruiting"), scene.count("hand"), scene.count("works")) == (1, 1, 0)


@pytest.mark.parametrize("stack", sorted(STACKS))
def test_labels_name_the_lot(stack):
    state = Scene(auction=True).play(f"open {stack}").state
    assert (state.action_label("bid"), state.action_label("pass")) == (
        f"bid {stack}",
        f"pass {stack}",
    )


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))])
def test_a_copy_in_mid_auction_finishes_alike_and_independently(clone):
    state = Scene(auction=True).hold("poet").play("open jester", "bid", "pass").state
    twin = clone(state)
    before = state.to_dict()
    history = list(moves(state))
    assert twin.to_dict() == before
    assert list(moves(twin)) == history
    assert twin.to_dict() == state.to_dict()
