"""The action phase: purchases, drawing, recruiting, works and the best of them."""

import pytest

from florence_sim.records import BONUS_DECK, PROFESSION_DECK
from tests.florence.scenes import SHIPPED_GAME, Scene, hand_of
from tests.support import moves

POETS_WISHES = ("theater", "lake", "travel")


def conversions(most):
    return {f"convert {points}" for points in range(most + 1)}


def test_a_turn_has_two_actions_and_then_only_end():
    scene = Scene().play("freedom travel", "build tower").place_anywhere()
    assert (scene.mover, scene.legal()) == (0, {"end"})


@pytest.mark.parametrize(
    ("action", "follow_up"), [("build tower", "place"), ("hire", "keep"), ("bonus", "keep")]
)
def test_nothing_else_is_legal_during_a_follow_up(action, follow_up):
    scene = Scene().own("recruiting").table("poet", seat=1).play(action)
    assert scene.legal() == scene.legal(follow_up) != set()


@pytest.mark.parametrize(("builders", "price"), [(0, 700), (1, 300), (2, 300), (3, 0)])
def test_building(builders, price):
    scene = Scene().own(*["builder"] * builders).play("build opera")
    assert (scene.me.florins, scene.part("buildings")[0]) == (3500 - price, 3)
    assert {scene.state.action_label(action) for action in scene.legal()} == {"place opera"}
    assert "build opera" not in scene.place_anywhere().legal()


def test_buildings_and_freedoms_run_out():
    scene = Scene()
    for _ in range(3):
        scene.play("freedom travel", "build tower").place_anywhere().play("end")
    assert scene.legal("freedom") == {"freedom religion", "freedom opinion"}
    assert len(scene.legal("build")) == 9 and "build tower" not in scene.legal()


def test_one_freedom_a_turn_and_each_only_once():
    scene = Scene().play("freedom travel")
    assert (scene.me.florins, scene.legal("freedom")) == (3200, set())
    scene = Scene().own("travel")
    assert scene.legal("freedom") == {"freedom religion", "freedom opinion"}


def test_one_hire_a_turn_but_two_bonus_cards():
    scene = Scene().on_top("poet").play("hire", "keep poet")
    assert (scene.me.florins, hand_of(scene.state, 0), scene.legal("hire")) == (
        3200,
        {"poet"},
        set(),
    )
    scene = Scene().on_top("lakes").play("bonus", "keep lakes", "bonus")
    assert scene.me.florins == 2900


def test_the_cards_not_kept_go_under_in_the_order_drawn():
    scene = Scene()
    a, b, c, d, e, *rest = scene.deck()
    assert scene.play("bonus").legal() == {f"keep {card}" for card in (a, b, c, d, e)}
    scene.play(f"keep {c}")
    assert (scene.deck(), hand_of(scene.state, 0, BONUS_DECK)) == ([*rest, a, b, d, e], {c})


@pytest.mark.parametrize(("action", "kind"), [("hire", PROFESSION_DECK), ("bonus", BONUS_DECK)])
def test_a_short_deck_is_drawn_whole_and_never_refilled(action, kind):
    scene = Scene()
    first, second, *others = scene.deck(kind)
    scene.hold(*others, seat=3)
    assert scene.play(action).legal() == {f"keep {first}", f"keep {second}"}
    assert scene.play(f"keep {first}", "end", action).legal() == {f"keep {second}"}
    assert not scene.play(f"keep {second}", "end").legal(action)


def test_three_points_and_no_florins_buy_a_bonus_card():
    assert Scene().fund(0, 2).legal() == {"end"}
    scene = Scene().fund(0, 3).play("bonus")
    assert (scene.me.florins, scene.state.scores()[0], scene.part("sold")[0]) == (0, 0, -3)


def test_just_enough_points_are_sold():
    scene = Scene().fund(150, 9).play("freedom travel")
    assert (scene.me.florins, scene.me.points) == (50, 7)


def test_a_buildings_own_points_cannot_pay_for_it():
    assert not Scene().fund(400, 2).legal("build")
    scene = Scene().fund(400, 3).play("build tower")
    assert (scene.me.florins, scene.me.points, scene.part("sold")[0]) == (0, 3, -3)


def test_a_work_of_18_pays_1800_florins_or_up_to_9_points():
    for points in (0, 4, 9):
        scene = Scene().own(*POETS_WISHES, "jester", "jester", "recruiting").fund(0)
        scene.hold("poet", "lawyer").table("painter").play("work poet")
        assert (scene.record.work_value, scene.legal()) == (18, conversions(9))
        scene.play(f"convert {points}")
        assert (scene.me.florins, scene.part("works")[0]) == (1800 - 200 * points, points)
        assert "work poet" not in scene.legal()


def test_a_second_landscape_adds_nothing_and_an_odd_value_leaves_florins():
    scene = Scene().own(*POETS_WISHES, "lake").hold("poet").fund(0).play("work poet")
    assert scene.legal() == conversions(5)
    assert scene.play("convert 5").me.florins == 100


def test_max_conversion_caps_the_points():
    assert "convert 40" in SHIPPED_GAME.action_names
    assert "convert 41" not in SHIPPED_GAME.action_names
    scene = Scene(max_conversion=2).own(*POETS_WISHES).hold("poet").play("work poet")
    assert scene.legal() == conversions(2)


@pytest.mark.parametrize(("round", "minimum"), list(enumerate([7, 10, 12, 14, 15, 16, 17], 1)))
def test_the_minimum_of_each_round(round, minimum):
    scene = Scene(round=round)
    cards = list(scene.config.professions)
    scene.hold(*cards[: minimum - 1], seat=scene.mover)
    assert not scene.legal("work")
    scene.hold(cards[minimum], seat=scene.mover)
    assert len(scene.legal("work")) == minimum


def test_bonus_cards_make_up_the_minimum():
    scene = Scene().own("lake").hold("poet", "lakes", "builders")  # 3 + 1, and 2
    assert not scene.legal("work")
    scene.hold("works").play("work poet")  # and 1 for the poet on the table
    assert scene.legal() == {"play lakes", "play builders", "play works"}
    assert not scene.play("play lakes").legal("convert")
    assert scene.play("play works").legal() == {"play builders", *conversions(3)}
    assert scene.play("play builders").record.work_value == 7
    scene.play("convert 0")
    assert len(scene.deck()) == 17 and not hand_of(scene.state, 0, BONUS_DECK)
    assert scene.legal("bonus")  # playing cards took no action


def test_the_working_profession_is_no_longer_in_hand_for_the_minimum():
    scene = Scene().own("lake").hold("poet", "lawyer", "hand")  # 3 + 2, and 1 left in hand
    assert not scene.legal("work")
    assert scene.own("recruiting").legal("work") == {"work poet"}


def work_for(scene, profession, *bonus_cards):
    return scene.play(f"work {profession}", *(f"play {card}" for card in bonus_cards), "convert 0")


def test_everyone_level_on_the_best_work_scores_once():
    scene = Scene(minimum_values=[1]).hold("poet", "lawyer").hold("painter", seat=1)
    scene.hold("composer", "works", seat=2)
    work_for(work_for(scene, "poet"), "lawyer").play("end")  # 2 and 2
    work_for(scene, "painter").play("end")  # 1
    work_for(scene, "composer", "works").play("end")  # 1 + 1
    assert scene.part("best_work") == [0, 0, 0, 0]
    assert scene.play("end").part("best_work") == [3, 0, 3, 0]
    scene.finish_round()  # with no work
    assert scene.state.scores().tolist() == [3, 0, 3, 0]


def test_the_better_of_two_works_counts_and_not_their_sum():
    scene = Scene(minimum_values=[1]).own("travel").hold("poet", "lawyer")
    scene.own("theater", seat=1).hold("dramatist", seat=1)
    work_for(work_for(scene, "poet"), "lawyer").play("end")  # 5 and 2
    work_for(scene, "dramatist").finish_round()  # 5
    assert scene.part("best_work") == [3, 3, 0, 0]


def test_recruiting_swaps_the_cards_and_takes_no_action():
    scene = Scene().own("recruiting", *POETS_WISHES).table("lawyer").table("poet", seat=2)
    assert scene.hold("painter", seat=1).legal("recruit") == {"recruit poet"}
    scene.play("freedom opinion", "recruit poet")
    assert (scene.count("recruiting"), scene.count("recruiting", 2)) == (0, 0)
    assert (scene.players[2].table, scene.count("works", 2)) == (0, 1)
    assert scene.play("work poet").record.work_value == 12


def test_recruiting_is_legal_after_both_actions_but_needs_a_card():
    scene = Scene().table("poet", seat=1).play("freedom travel", "build tower").place_anywhere()
    assert scene.legal() == {"end"}
    assert scene.own("recruiting").legal() == {"end", "recruit poet"}


def test_a_profession_never_returns_to_a_prince_it_worked_for():
    scene = Scene(minimum_values=[1]).table("poet", seat=1)
    for seat in range(3):
        scene.own("recruiting", seat=seat)
    work_for(scene.play("recruit poet"), "poet").play("end")
    assert not scene.legal("recruit")
    assert scene.play("end").legal("recruit") == {"recruit poet"}


def test_the_recruiting_card_left_on_a_table_still_adds_to_works():
    scene = Scene(minimum_values=[1]).own("recruiting").table("poet", seat=1).hold("lawyer", seat=1)
    assert scene.play("recruit poet", "end", "work lawyer").record.work_value == 2


def test_florins_break_a_tie_and_unused_bonus_cards_score_nothing():
    scene = Scene(round=7).hold("hand", "poet", seat=3)
    scene.fund(100, 5).fund(200, 5, seat=1).fund(200, 5, seat=2).fund(900, 4, seat=3)
    scene.finish_round()
    assert scene.state.is_terminal and scene.state.scores().tolist() == [5, 5, 5, 4]
    assert scene.state.win_shares().tolist() == [0, 0.5, 0.5, 0]


def test_statistics_tell_the_story_of_a_game():
    state = SHIPPED_GAME.new_state(5)
    told = [{} for _ in range(4)]
    opened = None
    price = 0
    leader = None
    working = None
    for seat, action in moves(state):
        verb, _, name = SHIPPED_GAME.action_name(action).partition(" ")
        round = state.record.round + 1
        if verb in ("open", "bid"):
            if verb == "bid":
                del told[leader][f"item_{round}"], told[leader][f"price_{round}"]
            opened = name or opened
            price = 200 if name else price + 100
            leader = seat
            told[seat] |= {f"item_{round}": opened, f"price_{round}": price}
        elif verb == "work":
            working = name
        elif verb == "convert":
            told[seat][f"work_{working}"] = state.record.work_value
        elif verb in ("build", "freedom"):
            told[seat][f"{verb.replace('build', 'built')}_{name}"] = 1
        elif verb == "keep" and name not in SHIPPED_GAME.config.professions:
            deck = "bonus" if name in SHIPPED_GAME.config.bonus_cards else "prestige"
            told[seat][f"{deck}_{name}"] = 1
    for seat, facts in enumerate(told):
        kinds = [key.split("_")[0] for key in facts]
        items = list(facts.values())
        totals = {
            "florins": state.record.players[seat].florins,
            "works": kinds.count("work"),
            "buildings": kinds.count("built"),
            "freedoms": kinds.count("freedom"),
            "jesters": items.count("jester"),
            "builders": items.count("builder"),
        }
        blank = {
            key: None if key.startswith(("item_", "price_", "work_")) else 0
            for key in SHIPPED_GAME.statistic_columns
        }
        assert state.statistics(seat) == blank | facts | totals
