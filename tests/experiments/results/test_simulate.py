import json
import random

import numpy as np
import pandas as pd
import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import load_run, simulate
from experiments.runner import batch
from tests.support import GAMES, run_python

MIXED = ["mcts:sims=4,rollout=random", "heuristic", "random", "random"]


@pytest.mark.parametrize("name", GAMES)
def test_rows_do_not_depend_on_threads_chunks_or_global_seeds(name, monkeypatch):
    expected = simulate(name, MIXED, 42, seed=3, threads=1).results
    random.seed(1)
    np.random.seed(1)
    pd.testing.assert_frame_equal(simulate(name, MIXED, 42, seed=3, threads=2).results, expected)
    monkeypatch.setattr(batch, "MAX_CHUNK_GAMES", 3)
    pd.testing.assert_frame_equal(simulate(name, MIXED, 42, seed=3, threads=5).results, expected)
    pd.testing.assert_frame_equal(simulate(name, MIXED, 9, seed=3).results, expected[:36])
    assert not simulate(name, MIXED, 42, seed=4).results.equals(expected)


@pytest.mark.parametrize("name", GAMES)
def test_a_run_is_the_game_that_the_python_api_plays(name):
    game = ms.load_game(name)
    rows = simulate(game, MIXED, 1, seed=9, rotate=False).results
    state = game.new_state(9)
    agents = [make_agent(spec, game, 9) for spec in MIXED]
    decisions = [0] * 4
    while (seat := state.current_player) is not None:
        state.apply(agents[seat].act(state))
        decisions[seat] += 1
    expected = {
        "agent": MIXED,
        "score": state.scores(),
        "rank": state.ranks(),
        "win": state.win_shares(),
        "decisions": decisions,
        **{f"score_{part}": values for part, values in state.score_parts().items()},
        **{
            column: [state.statistics(seat)[column] for seat in range(4)]
            for column in game.statistic_columns
        },
    }
    assert list(rows) == ["game", "deal", "seat", *expected]
    for column, values in expected.items():
        assert [None if pd.isna(value) else value for value in rows[column]] == list(values), column


@pytest.mark.parametrize("name", GAMES)
def test_every_deal_is_distinct_and_two_seeds_share_none(name):
    game = ms.load_game(name)
    starts = {repr(game.new_state(seed, deal).record) for seed in (1, 2) for deal in range(60)}
    assert len(starts) == 120
    results = simulate(game, "random", 500, record=True).results
    assert (
        results.deal.nunique()
        == results.actions.map(tuple).groupby(results.game).agg(tuple).nunique()
        == 500
    )


def test_unlike_agents_play_each_deal_in_every_rotation_of_a_shuffled_line_up():
    specs = ["random", "heuristic", "mcts:sims=1,rollout=random"]
    results = simulate("bombay", specs, 120).results
    assert results.deal.tolist() == [deal for deal in range(40) for _ in range(9)]
    assert (results.groupby(["deal", "agent", "seat"], observed=False).size() == 1).all()
    line_ups = results.agent.astype(str).groupby(results.game).agg(tuple)
    assert line_ups.nunique() == 6  # rotation alone would give 3


def test_without_rotation_the_seats_stay_as_given():
    results = simulate("bombay", ["heuristic", "random"], 5, rotate=False).results
    assert results.agent.tolist() == ["heuristic", "random"] * 5
    assert results.deal.tolist() == results.game.tolist()


def test_the_folder_holds_all_that_decided_the_run(tmp_path):
    options = {"overrides": {"start_rupees": [2, 3]}, "record": True, "seed": 5}
    run = simulate("bombay", ["mcts:sims=2", "random"], 30, out=tmp_path, **options)
    settings = json.loads((tmp_path / "run.json").read_text())
    assert {
        "format": 4,
        "rules_version": 1,
        "seed": 5,
        "package_version": ms.__version__,
    }.items() <= settings.items()
    assert settings["rules"]["start_rupees"] == [2, 3]
    assert settings["rules"]["palaces"] == 5
    defaults = {"c", "rollout", "margin", "prior", "transfer"}
    assert settings["agents"][0]["options"].keys() == {"sims", *defaults}
    in_memory = simulate("bombay", ["mcts:sims=2", "random"], 30, **options).results
    for stored in (run.results, load_run(tmp_path).results):
        pd.testing.assert_frame_equal(stored, in_memory)
    assert pd.read_parquet(tmp_path / "results").score.tolist() == in_memory.score.tolist()


@pytest.mark.parametrize("name", GAMES)
def test_any_game_replays_from_its_seed_or_its_record(name, tmp_path):
    simulate(name, MIXED, 10, seed=2, out=tmp_path / "seed", record=False)
    simulate(name, MIXED, 10, seed=2, out=tmp_path / "record")
    path = tmp_path / "record" / "run.json"
    path.write_text(path.read_text().replace('"sims": 4', '"sims": 0'))  # so no agent can be made
    from_seed, from_record = (load_run(tmp_path / kind).replay(7) for kind in ("seed", "record"))
    assert from_seed.moves == from_record.moves
    state = from_seed.start
    for seat, action in from_seed.moves:
        state.apply(action, seat)
    assert (
        state.scores().tolist()
        == load_run(tmp_path / "seed").results.query("game == 7").score.tolist()
    )


def test_a_replay_that_differs_says_why(tmp_path):
    simulate("bombay", "random", 2, out=tmp_path, record=True)
    path = tmp_path / "run.json"
    older = path.read_text().replace('"rules_version": 1', '"rules_version": 0')
    path.write_text(older.replace('"consolidate_rupees": 1', '"consolidate_rupees": 9'))
    with pytest.raises(ms.MeepleError, match=r"no longer plays out.*version 0 of Bombay's rules"):
        load_run(tmp_path).replay(1)


WORKERS = """
import multiprocessing, sys, warnings
from experiments import simulate

def scores(name):
    return simulate(name, "heuristic", 50, threads=2).results.score.tolist()

if __name__ == "__main__":
    expected = [scores(name) for name in sys.argv[1:]]
    for method in {"fork", "spawn"} & set(multiprocessing.get_all_start_methods()):
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(pool.map_async(scores, sys.argv[1:]).get(120) == expected)
"""


@pytest.mark.extras
def test_workers_can_be_forked_or_spawned_after_a_batch(tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    assert set(run_python(tmp_path / "workers.py", *GAMES)[0].split()) == {"True"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": ["random"] * 2, "players": 4}, "2 agents cannot fill 4 seats; give 1 or 4"),
        ({"agents": []}, "agents must be a spec or a list"),
        ({"games": 0}, "games must be from 1 to"),
        ({"games": 10**12}, "games must be from 1 to"),
        ({"games": 2.5}, "games must be a whole number"),
        ({"threads": 5000}, "threads must be from 1 to 1024"),
        ({"seed": 2**63}, "seed must be from 0"),
        ({"overrides": ["palaces=3"]}, "overrides must be a dict"),
    ],
)
def test_a_wrong_request_makes_no_folder(options, message, tmp_path):
    with pytest.raises(ms.MeepleError, match=message):
        simulate("bombay", out=tmp_path / "run", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", GAMES)
def test_random_games_are_the_same_whether_or_not_they_are_recorded(name):
    """Unrecorded, they take a short cut through one kernel."""
    plain, recorded = (simulate(name, "random", 50, record=each).results for each in (False, True))
    assert plain.equals(recorded.drop(columns="actions"))
