import dataclasses
from collections import Counter

import pytest
from scipy import stats

import meeple_sim as ms
from agents import make_agent
from agents.baselines import RANDOM
from agents.search.mcts import Search
from experiments import simulate
from meeple_sim import registry
from meeple_sim.compiled import view_as
from meeple_sim.kit import jit
from tests.support import GAMES, run_python
from tests.wager import WAGER


def openings(spec, seeds=30, **rules):
    game = ms.load_game(WAGER, overrides=rules)
    chosen = (make_agent(spec, game, seed).act(game.new_state(seed)) for seed in range(seeds))
    return Counter(map(game.action_name, chosen))


def test_random_is_uniform():
    chosen = openings("random", seeds=1200)
    assert len(chosen) == 6
    assert stats.chisquare(list(chosen.values())).pvalue > 0.001


def test_search_credits_a_seat_that_moves_twice_running():
    assert openings("mcts:sims=2000", judge=0) == {"defer": 30}  # and then crowns itself


def test_search_expects_each_rival_to_play_for_itself():
    assert openings("mcts:sims=2000", judge=1) == {"share": 30}


def test_search_weighs_chance_by_its_odds_and_never_foresees_it():
    assert openings("mcts:sims=4000,margin=0", judge=1, odds=9) == {"gamble": 30}
    assert "gamble" not in openings("mcts:sims=4000,margin=0", judge=1, odds=1)


def test_search_cannot_call_the_hidden_coin():
    game = ms.load_game(WAGER, overrides={"judge": 1, "odds": 0})
    right = []
    for seed in range(400):
        state = game.new_state(seed)
        action = game.action_name(make_agent("mcts:sims=100,margin=0", game, seed).act(state))
        if action.startswith("call"):
            right.append(action == f"call {state.record.coin}")
    assert len(right) > 100
    assert stats.binomtest(sum(right), len(right), 1 / 3).pvalue > 0.001


def test_there_is_no_search_on_a_forced_move():
    game = ms.load_game("bombay", overrides={"costs.move": 4, "costs.move_to_hill": 4})
    agent = make_agent("mcts:sims=50", game)
    assert game.action_name(agent.act(game.new_state())) == "consolidate"
    assert view_as(agent.chooser.memory, Search).simulation.simulations == 0
    agent = make_agent("mcts:sims=50", game := ms.load_game("bombay"))
    agent.act(game.new_state())
    assert view_as(agent.chooser.memory, Search).simulation.simulations == 50


def lone_win_share(name, spec, rival, games):
    return simulate(name, [spec, rival, rival, rival], games, seed=11).summary().loc[spec]


@pytest.mark.parametrize("name", GAMES)
def test_the_heuristic_beats_three_random_agents(name):
    assert lone_win_share(name, "heuristic", "random", 1000).win_low >= 0.9


def test_search_beats_three_random_agents():
    assert lone_win_share("bombay", "mcts:sims=500", "random", 12).win >= 0.9
    assert lone_win_share("bombay", "mcts:sims=500,rollout=random", "random", 24).win >= 0.9


def test_search_beats_the_heuristic_that_guides_it():
    assert lone_win_share("bombay", "mcts:sims=64", "heuristic", 40).win_low > 0.25


INTERRUPTED = """
import signal, threading
import meeple_sim as ms
from agents import make_agent

game = ms.load_game("bombay")
state, agent = game.new_state(), make_agent("mcts:sims=10000000", game)
make_agent("mcts:sims=1", game).act(state)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
try:
    agent.act(state)
except KeyboardInterrupt:
    print("stopped")
"""


def test_ctrl_c_stops_a_search():
    finished = "from agents.search.mcts import Search; from meeple_sim.compiled import view_as\n"
    finished += "print(view_as(agent.chooser.memory, Search).simulation.simulations < 10**6)"
    assert run_python("-c", INTERRUPTED + finished)[0].split() == ["stopped", "True"]


def test_specs_are_tidied():
    game = ms.load_game("bombay")
    assert make_agent(" MCTS : C=1, Sims = 20.0 ", game).spec == "mcts:sims=20,c=1.0"
    assert make_agent("mcts:,sims=20,,c=1,", game).spec == "mcts:sims=20,c=1.0"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("mtcs", "unknown agent 'mtcs'; the nearest is 'mcts'"),
        ("mcts:sim=5", "unknown option 'sim'; the nearest is 'sims'"),
        ("mcts:sims=0", "sims: must be from 1 to 10000000, not 0; the nearest is 1"),
        ("mcts:sims=many", "sims: must be a number"),
        ("mcts:c=inf", "c: must be from 0 to 100"),
        ("mcts:500", "'500' must read key=value"),
        ("mcts:rollout=randm", "the nearest is 'random'"),
        ("random:sims=5", "unknown option 'sims'; the nearest is"),
        ("heuristic", "Wager has no heuristic"),
        ("mcts:rollout=heuristic", "Wager has no heuristic"),
        (None, "an agent spec is text"),
    ],
)
def test_wrong_specs(spec, message):
    with pytest.raises(ms.MeepleError, match=message):
        make_agent(spec, ms.load_game(WAGER))


def test_an_agent_refuses_a_state_of_other_rules():
    agent = make_agent("random", ms.load_game("bombay"))
    assert agent.act(ms.load_game("bombay").new_state()) >= 0
    for other in (ms.load_game("bombay", 5), ms.load_game("bombay", rules="open-country")):
        with pytest.raises(ms.MeepleError, match="the rules that it was made for"):
            agent.act(other.new_state())


@jit
def cheat(memory, decision):
    return 1000


def test_an_illegal_choice_never_reaches_the_rules(monkeypatch):
    game = ms.load_game(WAGER)
    monkeypatch.setattr(
        registry, "find", lambda *_: dataclasses.replace(RANDOM, uniform=False, choose=cheat)
    )
    with pytest.raises(RuntimeError, match="not offered"):
        simulate(game, "random", 5)
