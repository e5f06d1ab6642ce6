"""Building, and the bonus tokens."""

import pytest

from tests.bombay.scenes import Scene


def builder(at="plain1", **options):
    scene = Scene(at=at, **options)
    scene.carry("orange", "yellow")
    return scene


def on_token(kind, colour=-1):
    scene = builder("bonus1")
    scene.token("bonus1", kind, colour)
    return scene


def test_a_palace_costs_a_point_and_any_carried_bale():
    scene = builder()
    assert scene.legal("build") == {"build orange", "build yellow"}
    scene.play("build orange")
    assert (scene.carried(), scene.record.action_points, scene.me.rupees) == ({"yellow": 1}, 2, 10)
    assert scene.plot("plain1").palace_owner == 0
    assert not scene.legal("build")
    scene.play("move indore", "build yellow")
    statistics = scene.state.statistics(0)
    assert (statistics["palaces"], statistics["first_palace"]) == (2, "plain1")


def test_no_palace_beside_a_rivals_or_beyond_the_fifth():
    scene = builder()
    scene.plot("plain1").palace_owner = 3
    assert not scene.legal("build")
    for built, allowed in ((4, True), (5, False)):
        scene = builder()
        scene.me.palaces = built
        assert bool(scene.legal("build")) == allowed


@pytest.mark.parametrize("site", ["start", "hill", "nagpur", "post2", "bonus3", "plain2"])
def test_where_palaces_may_stand(site):
    assert builder(site).legal("build")
    in_open_country = bool(builder(site, rules="open-country").legal("build"))
    assert in_open_country == (site in ("bonus3", "plain2"))


@pytest.mark.parametrize(
    ("kind", "colour", "gain"),
    [("city", 5, (0, 0, 1)), ("client", -1, (0, 1, 0)), ("rupees", -1, (2, 0, 0))],
)
def test_a_palace_claims_the_token(kind, colour, gain):
    scene = on_token(kind, colour)
    scene.play("build orange")
    assert (
        scene.me.rupees - 10,
        scene.me.clients,
        scene.state.statistics(0)["city_colours"],
    ) == gain
    assert scene.plot("bonus1").token == -1
    assert not scene.legal("take")


def test_passing_a_token_does_not_claim_it():
    scene = on_token("rupees")
    scene.play("move indore", "move bonus1")
    assert scene.me.rupees == 10


def test_a_free_bale_must_be_taken_from_the_left_market():
    scene = on_token("bale")
    scene.stock(blue=3, orange=3, purple=2, yellow=1)
    scene.play("build yellow")
    assert scene.legal() == {"take blue", "take orange"}
    scene.play("take blue")
    assert (scene.carried(), scene.in_stock()["blue"]) == ({"orange": 1, "blue": 1}, 2)
    assert (scene.record.action_points, scene.me.rupees) == (2, 10)


def test_a_free_bale_is_not_the_turns_purchase():
    scene = on_token("bale")
    scene.carry("yellow")
    scene.post("post1", "blue")
    scene.play("build yellow", "take blue", "move post1")
    assert "buy" in scene.legal()


def test_the_turn_waits_for_the_free_bale():
    scene = on_token("bale")
    scene.play("move indore", "move bonus1", "build yellow")
    assert (scene.state.current_player, scene.legal()) == (0, {"take blue"})
    scene.play("take blue")
    assert scene.state.current_player == 1


def test_with_the_left_market_empty_the_token_is_lost():
    scene = on_token("bale")
    scene.record.stock[2] = 0  # blue sold out; orange stays in the middle
    scene.play("build yellow")
    assert "end" in scene.legal()
    assert not scene.legal("take")
    assert scene.plot("bonus1").token == -1
