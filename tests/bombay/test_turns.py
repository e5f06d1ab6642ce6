"""Set-up, the order of play, and moving."""

from collections import Counter

import pytest
from scipy import stats

import meeple_sim as ms
from bombay_sim.records import COLOUR_NAMES, TOKEN_NAMES
from tests.bombay.scenes import Scene

MAP = """
post1 ---- bonus1 --- indore --- bonus2 --- post2 ------ bonus3
  |          |          |          |          |            |
bonus4 --- post3 ---- plain1 ---- hill ---- bonus5 ----- nagpur
  |                     |          |          |            |
bombay --- bonus6 --- start ----- post4 --- plain2 ----- post5
  |          |          |                     |            |
post6 ---- bonus7 --- post7 ---- bonus8 -- hyderabad --- post8
"""
BAR_COLUMNS = (2, 13, 24, 35, 46, 59)


def drawn_roads():
    lines = MAP.strip("\n").splitlines()
    rows = [line.replace("-", " ").split() for line in lines[::2]]
    roads = [(row[column], row[column + 1]) for row in rows for column in range(5)]
    for upper, bars, lower in zip(rows, lines[1::2], rows[1:], strict=False):
        roads += [(upper[i], lower[i]) for i, at in enumerate(BAR_COLUMNS) if bars[at] == "|"]
    return roads + [road[::-1] for road in roads]


def test_moves_follow_the_drawn_map():
    roads = drawn_roads()
    scene = Scene()
    sites = {here for here, _ in roads}
    assert len(sites) == scene.game.num_actions - 15 == 24
    for site in sites:
        scene.put(0, site)
        assert scene.legal("move") == {f"move {there}" for here, there in roads if here == site}


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_set_up(players):
    game = ms.load_game("bombay", players)
    record = game.new_state(3).record
    names = game.config.sites.names
    for player in record.players[:players]:
        assert (names[player.site], player.rupees, player.load, player.palaces) == (
            "start",
            2,
            0,
            0,
        )
    plots = dict(zip(names, record.plots, strict=False))
    posts = Counter(COLOUR_NAMES[plots[f"post{n}"].post_colour] for n in range(1, 9))
    assert posts == {"yellow": 2, "purple": 2, "blue": 2, "orange": 2}
    tokens = Counter(TOKEN_NAMES[plots[f"bonus{n}"].token] for n in range(1, 9))
    assert tokens == {"city": 2, "client": 2, "rupees": 2, "bale": 2}
    assert sorted(plot.token_colour for plot in plots.values() if plot.token_colour >= 0) == [4, 5]
    columns = {"-".join(COLOUR_NAMES[c] for c in city.demand) for city in record.cities[:4]}
    assert columns == {
        "yellow-purple-blue",
        "purple-blue-orange",
        "blue-orange-yellow",
        "orange-yellow-purple",
    }
    assert [city.tokens for city in record.cities[:4]] == [players - 1] * 4
    assert sum(record.stock) == 9


def test_deals_are_uniform_and_independent():
    game = ms.load_game("bombay")
    post, bonus = map(game.config.sites.names.index, ("post1", "bonus1"))
    records = (game.new_state(0, deal).record for deal in range(3200))
    seen = Counter(
        (r.plots[post].post_colour, r.plots[bonus].token, r.cities[0].demand[0]) for r in records
    )
    assert len(seen) == 4**3
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_starting_rupees_by_seat():
    state = ms.load_game("bombay", 3, overrides={"start_rupees": [1, 5, 0]}).new_state()
    assert state.score_parts()["rupees"].tolist() == [1, 5, 0]


@pytest.mark.parametrize(
    ("players", "sets"),
    [
        (2, ["01" * 4, "10" * 4, "01" * 4, "10" * 4]),
        (3, ["012" * 5, "120" * 5, "201" * 5]),
        (4, ["0123" * 4, "1230" * 4, "2301" * 4, "3012" * 4]),
        (5, ["01234" * 3, "12340" * 3, "23401" * 3, "34012" * 3, "40123" * 3]),
    ],
)
def test_order_of_play(players, sets):
    state = ms.load_game("bombay", players).new_state()
    order = ""
    while not state.is_terminal:
        order += str(state.current_player)
        state.apply("consolidate")
    assert order == "".join(sets)
    assert state.score_parts()["rupees"].tolist() == [2 + order.count("0")] * players


def test_consolidate_opens_a_turn_and_end_follows_an_action():
    scene = Scene()
    assert {"consolidate", "end"} & scene.legal() == {"consolidate"}
    scene.play("move indore")
    assert {"consolidate", "end"} & scene.legal() == {"end"}
    scene.play("end")
    assert (scene.state.current_player, scene.record.action_points, scene.me.rupees) == (1, 3, 10)


def test_a_turn_ends_by_itself_after_three_points():
    scene = Scene()
    scene.play("move indore", "move bonus1")
    assert scene.state.current_player == 0
    scene.play("move post1")
    assert scene.state.current_player == 1


@pytest.mark.parametrize("hill", ["hill", "start"])
def test_a_hill_costs_two_to_enter_and_one_to_leave(hill):
    scene = Scene()
    scene.play(f"move {hill}")
    assert scene.record.action_points == 1
    assert "move plain1" in scene.legal()
    scene = Scene(at="bonus1")
    scene.play("move indore", "move plain1")
    assert scene.legal("move") == {"move indore", "move post3"}


def test_elephants_may_share_a_site():
    scene = Scene()
    scene.put(1, "indore")
    assert "move indore" in scene.legal()


def test_the_bank_pays_a_toll_on_every_entry():
    scene = Scene()
    scene.plot("indore").palace_owner = 2
    scene.play("move indore", "move plain1", "move indore")
    assert scene.state.score_parts()["rupees"].tolist() == [10, 10, 12, 10]
    assert scene.state.statistics(2)["tolls"] == 2
    scene.others_pass()
    scene.play("consolidate")  # standing there pays nothing more
    assert scene.state.statistics(2)["tolls"] == 2


def test_an_owner_gains_nothing_from_their_own_palace():
    scene = Scene()
    scene.plot("indore").palace_owner = 0
    scene.play("move indore")
    assert scene.me.rupees == 10
