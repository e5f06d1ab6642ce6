"""What each game's gifts do, by the rules; and that the conformance check catches bad ones."""

import dataclasses

import pytest

import meeple_sim as ms
from bombay_sim.records import COLOUR_NAMES
from florence_sim.records import BONUS_DECK, PRESTIGE_DECK
from formaggio_sim.records import ORDERS, RESOURCE_NAMES
from meeple_sim.engine.handouts import find_gift, gifts_of, give_now
from meeple_sim.kit import NOT_YET, REFUSED, TAKEN, Gift, Gifts, jit
from tests.bombay.scenes import Scene as BombayScene
from tests.florence.scenes import Scene, deck_of, hand_of
from tests.formaggio.table import table
from tests.support import GAMES, legal, load_edition, moves, tables
from tests.wager import FACES, WAGER


def give(state, name, seat=0):
    outcome = give_now(state.position, find_gift(state.game, name), seat)
    state.game.definition.check_state(state.game.rules_record, state.record)
    return outcome


@pytest.mark.checked
@pytest.mark.parametrize("name", GAMES)
def test_every_gift_can_be_taken_and_leaves_a_game_that_can_be_finished(name):
    for edition, players in {edition: (edition, n) for edition, n in tables(name)[::-1]}.values():
        game = load_edition(name, edition, players)
        starts = [game.new_state(seed) for seed in range(12)]
        for state in starts:
            while give_now(state.copy().position, gifts_of(game).gifts[0], 0) == NOT_YET:
                state.apply(state.legal_actions()[0])
        for gift in gifts_of(game).gifts:
            copies = (state.copy() for state in starts)
            state = next(each for each in copies if give(each, gift.name, players - 1) == TAKEN)
            state.position.call("random_playout", state.position.buffer, 0, 0)
            game.definition.check_state(game.rules_record, state.record)


def test_florence_gifts_wait_for_the_discards():
    state = ms.load_game("florence").new_state(1)
    outcomes = []
    for _ in moves(state):
        outcomes.append(give(state, "800 florins", 2))
        if outcomes[-1] == TAKEN:
            break
    assert outcomes == [NOT_YET] * 4 + [TAKEN]
    assert [player.florins for player in state.record.players[:4]] == [3500, 3500, 4300, 3500]


def test_a_landscape_is_placed_and_then_its_holder_may_still_buy_one():
    scene = Scene(auction=True, round=2).own("lake", seat=3)
    assert give(scene.state, "lake", 3) == TAKEN
    assert (scene.mover, scene.legal()) == (3, scene.legal("place"))
    scene.place_anywhere()
    assert scene.part("landscapes") == [0, 0, 0, 3]
    assert scene.mover == 1  # the start player of round 2
    scene.play("open lake", "pass", "bid", "pass", "pass").place_anywhere()
    assert (scene.count("lake", 3), scene.players[3].florins) == (3, 3200)


def test_two_players_choose_their_landscape():
    scene = Scene(auction=True, players=2)
    assert give(scene.state, "landscape", 1) == TAKEN
    scene.play("choose park").place_anywhere()
    assert (scene.count("park", 1), scene.mover) == (1, 0)


def test_the_prestige_item_is_a_choice_of_five():
    scene = Scene(auction=True)
    top = deck_of(scene.state, PRESTIGE_DECK)[:5]
    give(scene.state, "prestige", 2)
    assert scene.legal() == {f"keep {card}" for card in top}
    scene.play(f"keep {top[3]}")
    assert (hand_of(scene.state, 2, PRESTIGE_DECK), scene.mover) == ({top[3]}, 0)


def test_a_recruiting_card_may_be_used_at_once():
    scene = Scene(auction=True).table("poet", seat=1)
    give(scene.state, "recruiting", 2)
    assert scene.legal() == {"hold", "recruit poet"}
    assert scene.play("recruit poet").mover == 0


@pytest.mark.parametrize(
    ("gift", "arrange"),
    [
        ("builder", lambda scene: scene.own("builder", "builder", "builder")),
        ("jester", lambda scene: scene.own(*["jester"] * 7, seat=1)),
        ("freedom travel", lambda scene: scene.own("travel")),
        ("bonus parks", lambda scene: scene.hold("parks", seat=1)),
        ("profession poet", lambda scene: scene.table("poet")),
    ],
)
def test_florence_refuses_what_is_gone_or_cannot_be_held(gift, arrange):
    scene = arrange(Scene(auction=True))
    before = scene.state.to_dict()
    assert give(scene.state, gift) == REFUSED
    assert scene.state.to_dict() == before


def test_a_rival_who_put_cards_under_the_deck_cannot_tell_which_was_given():
    scene = Scene()
    drawn = deck_of(scene.state, BONUS_DECK)[:5]
    scene.play("bonus", f"keep {drawn[0]}").finish_round()
    deck = deck_of(scene.state, BONUS_DECK)
    seen = set()
    for card in (drawn[1], drawn[4], deck[0]):
        state = scene.state.copy()
        give(state, f"bonus {card}", 1)
        assert hand_of(state, 1, BONUS_DECK) == {card}
        assert deck_of(state, BONUS_DECK) == [each for each in deck if each != card]
        seen.add(state.observe(0).tobytes())
    assert len(seen) == 1


def test_a_bale_comes_from_the_market_only_when_the_bag_has_none():
    scene = BombayScene(elephant_capacity=4)
    yellow = COLOUR_NAMES.index("yellow")
    stocks = []
    for _ in range(4):  # the game has three, of which one is in the market
        stocks.append((give(scene.state, "yellow bale"), scene.record.stock[yellow]))
    assert stocks == [(TAKEN, 1), (TAKEN, 1), (TAKEN, 0), (REFUSED, 0)]
    assert [give(scene.state, "blue bale") for _ in range(2)] == [TAKEN, REFUSED]


def test_a_city_has_one_token_for_a_player_while_they_last():
    scene = BombayScene()
    outcomes = [give(scene.state, "indore token", seat) for seat in (0, 0, 1, 2, 3)]
    assert outcomes == [TAKEN, REFUSED, TAKEN, TAKEN, REFUSED]
    give(scene.state, "client", 1)
    give(scene.state, "3 rupees", 1)
    assert (scene.record.players[1].clients, scene.record.players[1].rupees) == (1, 13)


@pytest.mark.parametrize("edition", [1, 2])
def test_formaggio_gifts_are_in_plain_sight_and_free(edition):
    state = table(edition=edition)
    cards = sum(state.record.deck)
    for name in ("order", "fruit", "barn"):
        assert give(state, name) == TAKEN
    assert give(state, "barn") == REFUSED
    as_rivals_see = state.determinize(1).record.players[0]
    held = dict(zip(RESOURCE_NAMES, as_rivals_see.stock, strict=True))
    assert held == {"livestock": 0, "orders": 1, "structures": 0, "fruit": 1}
    assert sum(state.record.deck) == cards - as_rivals_see.stock[ORDERS]
    assert "barn soft" in legal(state, 0)


@jit
def show_the_coin(rules, state, seat, thing, amount, key):
    state.phase = state.coin % 2
    state.coin += FACES  # so that it always changes something
    return TAKEN


@jit
def only_pretend(rules, state, seat, thing, amount, key):
    return TAKEN


@pytest.mark.extras
@pytest.mark.parametrize(
    ("give", "names", "message"),
    [
        (show_the_coin, ["peek"], "gift 'peek' to seat .: the gift tells seat . a secret"),
        (only_pretend, ["air"], "must change the state"),
        (only_pretend, ["air", "air"], "two gifts have one name"),
        (None, ["air"], "gifts and give go together"),
    ],
)
def test_the_check_catches_a_bad_gift(give, names, message):
    declared = Gifts([Gift(name, "tricks", 0) for name in names])
    changes = {"gifts": lambda config, rules: declared, "give": give, "check_state": None}
    with pytest.raises(ms.ConformanceError, match=message):
        ms.check_game(ms.load_game(dataclasses.replace(WAGER, **changes)), games=30)


def ignorable(name, **overrides):
    gifts = gifts_of(ms.load_game(name, overrides=overrides))
    return {gift.name: gift.ignorable for gift in (*gifts.gifts, *gifts.sums)}


def test_a_gift_is_ignorable_unless_it_takes_up_a_place_or_more_of_it_pays_less():
    def burdens(name, **overrides):
        return {gift for gift, is_free in ignorable(name, **overrides).items() if not is_free}

    bales = {f"{colour} bale" for colour in COLOUR_NAMES}
    assert burdens("florence") == {"forest", "lake", "park", "builder"}
    assert burdens("bombay") == bales
    assert burdens("formaggio") == set()
    assert burdens("bombay", **{"players.4.empire": [0, 2, 4, 8]}) == bales | {"client"}
    assert "indore token" in burdens("bombay", prestige=[0, 5, 0])
    assert burdens("formaggio", **{"order_points.points": [5, 1]}) == {"order"}
