"""Users' games, house rules and agents are checked by default, wherever they are played."""

import dataclasses

import pytest

import experiments
import meeple_sim as ms
from agents import kit
from meeple_sim.agent.specs import parse_spec
from meeple_sim.compiled import Int32, array_of
from meeple_sim.errors import BoundsError
from meeple_sim.kit import Record, jit, variant
from tests import wager
from tests.support import GAMES
from tests.wager import CROWN, OVER, PLAYERS, WAGER

NOBODY = -1
EXEMPT = dataclasses.replace(WAGER, check_bounds=False)


@jit
def pay_nobody(rules, state, seat, action, key):
    wager.apply(rules, state, seat, action, key)
    state.points[NOBODY * (state.phase == OVER)] += 1


@jit
def score_nobody(rules, state, seat, score):
    wager.score_parts(rules, state, NOBODY, score)


def place_in(function, lines_down):
    code = function.__code__
    return f"{code.co_filename}, line {code.co_firstlineno + lines_down}, in {code.co_name}"


PAYS_NOBODY = variant(EXEMPT, "pays_nobody", {wager.apply: pay_nobody})
TOLD = f"{place_in(pay_nobody, 3)}: index -1 is out of bounds for 3 items."


def test_a_game_is_checked_unless_it_declares_itself_exempt():
    state = ms.load_game(dataclasses.replace(WAGER, apply=pay_nobody)).new_state()
    with pytest.raises(BoundsError) as caught:
        state.apply("share")
    assert str(caught.value).startswith(TOLD)
    for game in (EXEMPT, *GAMES):
        assert not any(kernel.checked for kernel in ms.load_game(game).kernels.values())


def test_a_house_rule_on_an_exempt_game_stops_a_run_from_any_thread(meeple):
    status, _, errors = meeple(f"simulate {__name__}:PAYS_NOBODY --games 64 --threads 2")
    assert status != 0
    assert f"error: {TOLD}\n    state.points[" in errors


def test_what_a_house_rule_passes_to_its_parent_is_checked_there():
    game = ms.load_game(variant(EXEMPT, "scores_nobody", {wager.score_parts: score_nobody}))
    with pytest.raises(BoundsError) as caught:
        game.new_state().scores()
    first, _, caller, _ = str(caught.value).splitlines()
    assert first.startswith(f"{place_in(wager.score_parts, 2)}: index -1")
    assert caller == f"called from {place_in(score_nobody, 2)}"
    # It could as well have stored that index, for any other rule to use.
    assert all(kernel.checked for kernel in game.kernels.values())


@jit
def seat_by_coin(rules, state):
    return 1 << state.coin


@jit
def list_by_coin(rules, state, seat, actions):
    actions[0] = state.coin
    return state.points[0]


@jit
def pick_the_coin(rules, state, seat, choices, key):
    return state.coin


@jit
def label_by_coin(rules, state, seat, action):
    return state.coin


@jit
def round_by_coin(rules, state):
    return state.coin


BY_COIN = dataclasses.replace(
    WAGER,
    to_move=seat_by_coin,
    legal_actions=list_by_coin,
    heuristic=pick_the_coin,
    label=label_by_coin,
    round=round_by_coin,
)
ACTIONS = CROWN + PLAYERS


@pytest.mark.parametrize(
    ("entry", "coin", "count", "message"),
    [
        ("to_move", PLAYERS, 1, "a seat that is empty"),
        ("apply", PLAYERS, 1, "a seat that is empty"),
        ("random_playout", PLAYERS, 1, "a seat that is empty"),
        ("random_playout", 0, 0, "has no legal action"),
        ("legal_actions", 0, 0, "has no legal action"),
        ("legal_actions", 0, ACTIONS + 1, "more actions than the game has"),
        ("legal_actions", NOBODY, 1, "an action that has no name"),
        ("legal_actions", ACTIONS, 1, "an action that has no name"),
        ("heuristic", 2, 1, "an action that it was not given"),
        ("label", NOBODY, 1, "no index into its labels"),
        ("label", ACTIONS, 1, "no index into its labels"),
        ("round", NOBODY, 1, "a negative number"),
    ],
)
def test_a_result_that_would_be_a_bad_index_goes_no_further(entry, coin, count, message):
    position = ms.load_game(BY_COIN).new_state().position
    position.record.coin = coin
    position.record.points[0] = count
    arguments = {
        "apply": (0, wager.SHARE, 0),
        "random_playout": (position.buffer, 0, 0),
        "legal_actions": (0, position.buffer),
        "heuristic": (0, array_of(Int32, [0, 1]), 0),
        "label": (0, 0),
    }
    with pytest.raises(BoundsError, match=message):
        position.call(entry, *arguments.get(entry, ()))


@jit
def one_too_far(observation, choices, key):
    return choices[len(choices)]


class Memory(Record):
    unused: int


@jit
def choose_before_the_first(memory, root):
    return root.choices[memory.unused - 1]


SEARCH = kit.CompiledAgent(
    choose=choose_before_the_first, memory=Memory, prepare=lambda game, options: Memory()
)


@pytest.mark.parametrize(
    ("agent", "told"),
    [
        (one_too_far, f"{place_in(one_too_far, 2)}: index 6 is out of bounds for 6 items."),
        (SEARCH, f"{place_in(choose_before_the_first, 2)}: index -1 is out of bounds for 6 items."),
    ],
    ids=["policy", "search"],
)
def test_a_users_compiled_agent_is_checked(agent, told):
    with pytest.raises(BoundsError) as caught:
        experiments.simulate(WAGER, agents=[agent], games=2, threads=1)
    assert str(caught.value).startswith(told)


def test_our_agents_are_not_checked():
    assert not any(parse_spec(name).definition.entry.checked for name in ("mcts", "expert"))
