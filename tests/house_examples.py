"""What each game's worked example does. `test_house_examples` runs these without compiling."""

import importlib
import sys

import numpy as np

import meeple_sim as ms
from agents import make_agent
from agents.expert.fitting import shipped_panel
from meeple_sim.compiled import as_numpy
from tests.support import ROOT

sys.path.append(str(ROOT / "examples"))


def bombay():
    """Blue silk at Bombay pays the parameter more than in the parent, and nothing else does."""
    port = ms.load_game("house_site:PORT", 2, overrides={"port_rupees": 3})
    parent = ms.load_game("bombay", 2)
    for city, colour, more in (
        ("bombay", "blue", 3),
        ("bombay", "orange", 0),
        ("indore", "blue", 0),
    ):
        rupees = []
        for game in (parent, port):
            state = game.new_state().record
            player = state.players[0]
            player.site = game.config.sites.names.index(city)
            number = ("yellow", "purple", "blue", "orange").index(colour)
            player.bales[number] = 1
            player.load = 1
            state.cities[game.rules_record.sites[player.site].city].demand[0] = number
            game.definition.apply(game.rules_record, state, 0, game.action_id(f"sell {colour}"), 0)
            rupees.append(player.rupees)
        assert rupees[1] - rupees[0] == more


def florence():
    """The card adds one for each 500 florins, wherever it lies in the deck."""
    records = importlib.import_module("florence_sim.records")
    for overrides, value in (({}, 5), ({"bonus_cards.hand": False, "florins_for_one": 900}, 3)):
        game = ms.load_game("house_cards:SAVINGS", 3, overrides=overrides)
        state = game.new_state().record
        player = state.players[0]
        player.florins = 2700
        player.cards[records.BONUS_DECK] = 1 << list(game.config.bonus_cards).index("savings")
        state.step = records.WORKING
        state.mover = 0
        state.work_value = 10
        game.definition.apply(game.rules_record, state, 0, game.action_id("play savings"), 0)
        assert state.work_value == 10 + value


def formaggio():
    """The first cheeses in Venezia pay, and a rival learns of it only when the board turns."""
    game = ms.load_game("house_counter:GRANTS", 4, overrides={"grants": 1})
    parent = ms.load_game("formaggio", 4)
    states = [each.new_state() for each in (game, parent)]
    state = states[0]
    seat, make = next(
        (seat, action)
        for seat in range(4)
        for action in state.legal_actions(seat)
        if state.action_label(action, seat).startswith("make venezia")
    )
    rival = (seat + 1) % 4

    def view():
        traits = game.new_assessment()
        state.position.call("assess", rival, traits)
        seen = state.observe(rival).tolist(), as_numpy(traits.traits).tolist()
        return *seen, state.key(rival), state.describe(rival)

    before = view()
    for each in states:
        each.apply(make, seat)
    livestock = [each.record.players[seat].stock[0] for each in states]
    assert livestock[0] > livestock[1]
    grants = game.observation_slices["house_grants"]
    assert state.observe(seat)[grants].tolist() == [np.float32(0.2), 0, 0, 0]
    assert view() == before
    assert game.state_from_dict(state.to_dict()) == state
    agent = make_agent("random", game)
    while state.record.turn == 0:
        mover = state.to_move[0]
        ends = game.action_id("end") in state.legal_actions(mover)
        state.apply("end" if ends else agent.act(state, mover), mover)
    assert view()[0][grants][3] == view()[1][-1] == np.float32(0.2)
    assert state.determinize(rival).record.house.grants[seat] == 1

    # The expert starts from the shipped panel, with no weight on the counters.
    ours = shipped_panel([game, parent])
    theirs = shipped_panel([parent])
    assert ours.header.traits == game.trait_names
    weights = ours.tensors["hidden.0.weight"]
    added = range(len(parent.trait_names), len(game.trait_names))
    assert not weights[..., added].any()
    assert (np.delete(weights, added, axis=-1) == theirs.tensors["hidden.0.weight"]).all()
