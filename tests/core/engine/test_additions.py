"""A house rule's own parameters, names and counters."""

import dataclasses
import json
import pickle

import pytest

import meeple_sim as ms
from florence_sim.definition import FLORENCE
from meeple_sim.kit import Counter, Named, Parameter, Pictures, jit, variant
from meeple_sim.provenance import code_of
from meeple_sim.rules.exporting import as_toml, as_workbook
from meeple_sim.rules.rule_set import read_rules_file
from tests import wager
from tests.support import play, run_python


@jit
def pays_for_deferring(rules, state, seat, action, key):
    wager.apply(rules, state, seat, action, key)
    state.house.moves[seat] += 1
    state.house.pot += rules.house.step
    if action == rules.house.paid:
        state.points[seat] += rules.house.fee * (1 + rules.house.doubled)


@jit
def no_coin(rules, state, key):
    pass


WAGER = dataclasses.replace(
    wager.WAGER,
    check_state=lambda rules, state: None,
    pictures=Pictures(describe=lambda config, rules, state, seat: "A wager."),
)
DECLARED = {
    "parameters": {
        "fee": Parameter(3, low=0, high=9),
        "step": Parameter(2, low=0, high=9),
        "doubled": Parameter(False),
        "rate": Parameter(1, low=0, high=2.0),
    },
    "names": {"paid": Named("action", "Defer")},
    "counters": {"pot": Counter(8), "moves": Counter(2, per_seat=True)},
    "overrides": {"judge": 1},
}


def made(**changes):
    return variant(WAGER, "fees", {wager.apply: pays_for_deferring}, **DECLARED | changes)


FEES = made()


def finished(**overrides):
    return play(ms.load_game(FEES, overrides=overrides).new_state(), "defer", "crown 2")


def test_a_parameter_is_set_like_any_rule_and_compiles_nothing(tmp_path):
    assert finished().scores().tolist() == [3, 0, 10]
    assert finished(fee=4, doubled=True).scores().tolist() == [8, 0, 10]
    (tmp_path / "mine.toml").write_text("fee = 7\nrate = 0.5")
    game = ms.load_game(FEES, rules=tmp_path / "mine.toml")
    assert game.rule_changes == {"fee": 7, "rate": 0.5}
    assert game.rules_record.house.rate == 0.5
    assert ms.load_game(FEES, rules=game.rules) == game
    other = ms.load_game(made(parameters=DECLARED["parameters"] | {"fee": Parameter(1, 0, 5)}))
    for name, kernel in game.kernels.items():
        assert kernel.code_digest == other.kernels[name].code_digest


def test_the_parents_whole_rules_still_apply_and_the_parent_is_unchanged():
    parent = ms.load_game(WAGER, overrides={"odds": 5})
    assert parent.parameters == {"judge": 0, "odds": 5}
    assert ms.load_game(FEES).parameters["judge"] == 1
    assert ms.load_game(FEES, rules=parent.rules).parameters["fee"] == 3


@pytest.mark.parametrize(("name", "export"), [("a.toml", as_toml), ("a.xlsx", as_workbook)])
def test_its_exported_rules_hold_what_it_adds(tmp_path, name, export):
    savings = variant(
        "florence",
        "savings",
        {FLORENCE.reset: no_coin},
        parameters={"rate": Parameter(3, 0, 9)},
        overrides={"bonus_cards.savings": {}},
    )
    (tmp_path / name).write_bytes(export(savings.rulebook, None))
    written = read_rules_file(tmp_path / name)
    assert (written["rate"], written["bonus_cards"]["savings"]) == (3, {})
    assert ms.load_game(savings, rules=tmp_path / name) == ms.load_game(savings)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"fee": 10}, "fee: must be from 0 to 9, not 10"),
        ({"fee": 1.5}, "fee: must be a valid integer"),
        ({"doubled": 2}, "doubled: must be a valid boolean"),
        ({"fe": 1}, "fe: unknown key; the nearest is 'fee'"),
    ],
)
def test_a_wrong_value_is_refused(overrides, message):
    with pytest.raises(ms.RulesError, match=message):
        ms.load_game(FEES, overrides=overrides)


def test_counters_are_observed_from_each_seat():
    game = ms.load_game(FEES)
    state = play(game.new_state(), "defer")
    for seat, moves in enumerate(([0.5, 0, 0], [0, 0, 0.5], [0, 0.5, 0])):
        seen = state.observe(seat)
        assert seen[game.observation_slices["house_moves"]].tolist() == moves
        assert seen[game.observation_slices["house_pot"]].tolist() == [0.25]
    assert state.describe(0) == "A wager.\nHouse rule: moves by seat [1, 0, 0]; pot 2."


def test_counters_are_copied_saved_keyed_and_kept_in_a_determinization():
    game = ms.load_game(FEES)
    state = play(game.new_state(), "defer")
    saved = json.loads(json.dumps(state.to_dict()))
    copies = state.copy(), game.state_from_dict(saved), pickle.loads(pickle.dumps(state))
    for each in (*copies, state.determinize(2)):
        assert (each.record.house.pot, list(each.record.house.moves)) == (2, [1, 0, 0])
    other = state.copy()
    other.record.house.pot = 3
    assert other.key() != state.key() and other.key(2) != state.key(2)
    saved["position"]["house"]["pot"] = 9
    with pytest.raises(ms.MeepleError, match="above its high"):
        game.state_from_dict(saved)


def test_a_counter_that_leaves_its_range_stops_the_game():
    with pytest.raises(ms.BoundsError, match=r"counter \(moves, pot\) went below 0 or above"):
        finished(step=5)


def test_it_keeps_the_contract():
    assert ms.check_game(ms.load_game(FEES), games=6).warnings == ()


def test_a_variant_of_it_keeps_its_additions():
    more = {"bonus": Parameter(1, 0, 2)}
    both = variant(FEES, "both", {wager.reset: no_coin}, parameters=more, overrides={"fee": 5})
    game = ms.load_game(both)
    assert (game.rules_record.house.fee, game.rules_record.house.bonus) == (5, 1)
    assert "house_pot" in game.observation_slices


def test_another_name_or_counter_is_an_edit():
    edits = {}, {"names": {"paid": Named("action", "share")}}, {"counters": {"pot": Counter(9)}}
    digests = [code_of(ms.load_game(made(**each))).digest for each in ({}, *edits)]
    assert digests[0] == digests[1] and len(set(digests)) == 3


@pytest.mark.extras
def test_one_that_no_module_holds_travels_with_its_additions():
    game = ms.load_game(made(), overrides={"fee": 6})
    code = "import pickle; g = pickle.loads({!r}); print(g.rules_record.house, g.observation_size)"
    printed = run_python("-c", code.format(pickle.dumps(game)))[0]
    assert printed == "HouseRules(fee=6, step=2, doubled=False, rate=1.0, paid=2) 5\n"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"names": {"paid": Named("action", "defre")}}, "no action 'defre'; .* is 'defer'"),
        ({"names": {"paid": Named("acton", "defer")}}, "name 'acton'; the nearest is 'action'"),
        ({"names": {"paid": "defer"}}, r"names must be a dict such as \{'key': Named"),
        ({"names": {"fee": Named("action", "defer")}}, "fee is declared twice"),
        ({"parameters": {"odds": Parameter(1, 0, 2)}}, "odds is taken in wager"),
        ({"parameters": {"My Fee": Parameter(1, 0, 2)}}, "must be lower-case letters"),
        ({"parameters": {"fee": Parameter(1)}}, "fee needs numbers"),
        ({"parameters": {"fee": Parameter(3, 0, 2)}}, "default of fee, 3, is not from 0 to 2"),
        ({"parameters": {"fee": Parameter(True, 0, 1)}}, "is a flag"),
        ({"counters": {"pot": Counter(0)}}, "the high of pot must be from 1"),
        ({"counters": {"pot": Counter(1, True, 4)}}, "either per_seat or has a length"),
        ({"overrides": {"jduge": 1}}, "jduge: unknown key"),
        ({"overrides": ["judge"]}, "overrides must be a dict"),
    ],
)
def test_a_wrong_declaration_gets_one_line(changes, message):
    with pytest.raises(ms.MeepleError, match=message) as caught:
        ms.load_game(made(**changes))
    assert "\n" not in str(caught.value)
