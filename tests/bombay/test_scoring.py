"""The final score, and what a seat observes."""

import numpy as np
import pytest

from tests.bombay.scenes import Scene


def scored(*holdings):
    """Each is (rupees, palaces, clients, city colours)."""
    scene = Scene(players=len(holdings))
    for player, (rupees, palaces, clients, colours) in zip(
        scene.record.players, holdings, strict=False
    ):
        player.rupees = rupees
        player.palaces = palaces
        player.clients = clients
        player.city_colours = 2**colours - 1
    return scene.state


def test_the_worked_example():
    state = scored((15, 3, 3, 2), (15, 1, 4, 3), (12, 2, 1, 4), (20, 0, 1, 1))
    parts = {name: values.tolist() for name, values in state.score_parts().items()}
    assert parts == {"rupees": [15, 15, 12, 20], "empire": [8, 4, 2, 0], "prestige": [0, 4, 8, 0]}
    assert state.scores().tolist() == [23, 23, 22, 20]
    assert state.ranks().tolist() == [2, 1, 3, 4]
    assert state.win_shares().tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("empires", "payouts"),
    [
        ([(0, 0), (1, 0)], [0, 4]),
        ([(1, 0), (0, 0), (2, 0)], [2, 0, 6]),
        ([(4, 0), (3, 0), (2, 0), (1, 0), (0, 0)], [8, 6, 4, 2, 0]),
        ([(2, 1), (1, 2), (3, 0), (0, 0)], [4, 8, 2, 0]),  # clients break ties
        ([(1, 1), (1, 1), (1, 1), (0, 0)], [4, 4, 4, 0]),  # 14 // 3
        ([(1, 1), (0, 0), (0, 0), (0, 0)], [8, 2, 2, 2]),  # nothing still has a rank
        ([(0, 0)] * 4, [3] * 4),  # 14 // 4
    ],
)
def test_empire_payouts(empires, payouts):
    state = scored(*((0, palaces, clients, 0) for palaces, clients in empires))
    assert state.score_parts()["empire"].tolist() == payouts


def test_prestige():
    paid = [scored((0, 0, 0, n), (0, 0, 0, 0)).score_parts()["prestige"][0] for n in range(7)]
    assert paid == [0, 0, 0, 4, 8, 8, 8]


def test_players_level_on_score_and_clients_share_the_win():
    state = scored((9, 0, 1, 0), (1, 0, 0, 0), (9, 0, 1, 0))
    assert state.win_shares().tolist() == [0.5, 0, 0.5]
    assert state.ranks().tolist() == [1, 3, 1]


def test_carried_bales_are_worth_nothing():
    scene = Scene()
    scene.carry("yellow", "yellow")
    assert len(set(scene.state.scores())) == 1


def test_an_observation_lists_the_players_clockwise_from_the_observer():
    scene = Scene(at="nagpur", start_rupees=[8, 16, 32, 100])
    scene.carry("purple")
    scene.plot("hill").palace_owner = 3
    scene.demand("bombay", "orange", "yellow", "purple")
    seen = scene.state.observe(2)
    part = {name: seen[where] for name, where in scene.game.observation_slices.items()}
    assert part["rupees"].tolist() == [0.5, 1, 0.125, 0.25]
    assert part["mover"].tolist() == [0, 0, 1, 0]
    assert part["bales"].reshape(4, 4)[2].tolist() == [0, 0.5, 0, 0]
    assert part["elephants"].reshape(4, 24)[2].argmax() == scene.site("nagpur")
    assert np.argwhere(part["palace_sites"].reshape(4, 24)).tolist() == [[1, scene.site("hill")]]
    assert part["demand"].reshape(4, 3, 4)[0].argmax(axis=1).tolist() == [3, 0, 1]
    assert part["stock"] * 5 == pytest.approx([0, 0, 4, 0, 0, 0, 0, 3, 1, 1, 0, 0])
