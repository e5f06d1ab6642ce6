from collections import Counter

import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import simulate
from meeple_sim.agent.bans import banned_names
from meeple_sim.errors import announce
from tests.wager import WAGER


def labels_used(run, agent):
    used = Counter()
    for replay in map(run.replay, range(run.games)):
        for state, (seat, action) in zip(replay.positions(), replay.moves, strict=False):
            if replay.agents[seat] == agent:
                used[state.action_label(action, seat)] += 1
    return used


@pytest.mark.parametrize("agent", ["random:", "heuristic:", "mcts:sims=3,", "flat:sims=3,"])
def test_a_ban_on_jesters_stops_opening_and_bidding_but_not_passing(agent):
    spec = f"{agent}ban=* jester"
    run = simulate("florence", [spec, "heuristic", "heuristic"], 6, record=True)
    used = labels_used(run, spec)
    banned = run.results.query("agent == @spec")
    assert used["open jester"] == used["bid jester"] == 0 < used["pass jester"]
    assert banned.jesters.sum() == banned.lifted.sum() == 0 < banned.restricted.sum()
    assert run.results.query("agent != @spec").jesters.sum() > 0
    assert run.results.query("agent != @spec").restricted.sum() == 0


def test_a_pattern_matches_names_and_labels():
    florence = ms.load_game("florence")
    formaggio = ms.load_game("formaggio")
    assert banned_names(florence, ["* jester"]) == ["open jester", "bid jester"]
    assert banned_names(florence, ["pass jester"]) == ["pass jester"]
    assert banned_names(formaggio, ["make banca 2", "gather fruit 1"]) == [
        "make banca 2",
        "gather fruit 1",
    ]
    spec = "random:ban=make banca 2|* platinum"
    run = simulate(formaggio, spec, 200, record=True)
    assert formaggio.action_id("make banca 2") not in set(run.results.actions.explode())
    lifted = run.results.lifted.sum()  # a parlour may leave nothing else
    assert run.results.cheeses_platinum.sum() == lifted < run.results.cheeses_gold.sum() / 20


def test_a_ban_is_lifted_and_counted_when_nothing_else_is_legal():
    run = simulate("florence", "random:ban=place *", 5, record=True)
    placed = sum(
        n for label, n in labels_used(run, "random:ban=place *").items() if "place" in label
    )
    assert run.results.lifted.sum() == placed > 0
    free = simulate("florence", "random", 5).results
    assert run.results.score.tolist() == free.score.tolist()


@pytest.mark.parametrize("search", ["mcts:sims=2000", "flat:sims=2000"])
def test_a_search_keeps_to_its_ban_when_it_looks_ahead(search):
    """Deferring pays only if the searcher, as the judge, may then crown itself."""

    def opening(ban, judge):
        game = ms.load_game(WAGER, overrides={"judge": judge, "odds": 0})
        agent = make_agent(f"{search},ban=call *|{ban}", game)
        return game.action_name(agent.act(game.new_state()))

    assert opening("crown 1|crown 2", judge=0) == "defer"
    assert opening("crown 0", judge=0) == "share"
    assert opening("crown 1|crown 2", judge=1) == "share"  # a rival is not bound by it


def test_a_wildcard_that_catches_several_kinds_of_action_says_which(caplog):
    announce.cache_clear()
    names = banned_names(ms.load_game("florence"), ["* prestige", "place *"])
    (notice,) = caplog.messages
    caught = [name for name in names if name.endswith(" prestige")]
    assert len(caught) > 2 and all(repr(name) in notice for name in caught)
