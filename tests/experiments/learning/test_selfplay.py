import tempfile
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import load_run, load_selfplay, selfplay, simulate
from experiments.learning import shuffling
from experiments.runner import samples
from experiments.store import writer
from tests.support import GAMES, STORED


def everything(data, **options):
    (batch,) = data.batches(10**9, **options)
    return batch


@pytest.mark.parametrize("name", GAMES)
def test_each_row_is_what_the_seat_saw_and_did(name, tmp_path):
    agents = ["mcts:sims=8,rollout=random", "heuristic", "random"]
    game = ms.load_game(name, 3)
    rows = everything(selfplay(game, agents, 4, seed=2, out=tmp_path))
    run = simulate(game, agents, 4, seed=2)
    at = 0
    for replay in map(run.replay, range(4)):
        for step, (state, (seat, action)) in enumerate(
            zip(replay.positions(), replay.moves, strict=False)
        ):
            row = {key: column[at] for key, column in rows.items()}
            legal = state.legal_actions(seat)
            found = [row[key] for key in ("game", "deal", "step", "seat", "action")]
            assert found == [replay.game, replay.game // 3, step, seat, action]
            assert agents[row["agent"]] == replay.agents[seat]
            assert (row["observation"] == state.observe(seat)).all()
            assert np.flatnonzero(row["mask"]).tolist() == legal
            policy = row["policy"][legal]
            assert policy.sum() == pytest.approx(row["policy"].sum()) == pytest.approx(1)
            assert row["policy"][action] == policy.max()
            steps = {0: 8, 1: 1, 2: len(legal)}[row["agent"]]  # visits, one choice, or all alike
            assert policy * steps == pytest.approx((policy * steps).round(), abs=1e-4)
            assert row["wins"].tolist() == replay.end.win_shares().tolist()
            assert row["scores"].tolist() == replay.end.scores().tolist()
            at += 1
    assert at == len(rows["game"])
    assert (rows["policy"][rows["agent"] == 0].max(axis=1) < 1).any()


def test_the_experts_targets_are_its_analysis_and_its_games_are_unchanged(tmp_path):
    game = ms.load_game("bombay")
    rows = everything(selfplay(game, "expert", 1, seed=4, out=tmp_path))
    replay = simulate(game, "expert", 1, seed=4).replay(0)
    assert rows["action"].tolist() == [action for _, action in replay.moves]
    agent = make_agent("expert", game, seed=4)  # which has the randomness of a run's first game
    for step, state in enumerate(list(replay.positions())[:-1]):
        found = agent.analyse(state)
        np.testing.assert_equal(rows["policy"][step], found.policy)
        np.testing.assert_equal(rows["action_values"][step], found.action_values)
        agent.act(state)
    assert (rows["policy"].max(axis=1) < 0.9).mean() > 0.25


def test_data_from_before_there_were_values_opens_with_none():
    rows = everything(load_selfplay(STORED / "format-2" / "selfplay"))
    assert rows["action_values"].shape == rows["policy"].shape
    assert np.isnan(rows["action_values"]).all()


def test_shards_stream_resume_and_load_in_any_batch_size(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PART_BYTES", 1)
    data = selfplay("bombay", "random", 12, out=tmp_path)
    whole = everything(data)
    shards = sorted(tmp_path.glob("samples/*.parquet"))
    assert len(shards) > 2
    assert len(pd.read_parquet(tmp_path / "samples")) == data.decisions == len(whole["game"])
    batches = list(data.batches(100))
    assert {len(batch["game"]) for batch in batches[:-1]} == {100}
    assert (
        np.concatenate([batch["observation"] for batch in batches]) == whole["observation"]
    ).all()
    mixed = everything(data, seed=1)
    order = np.lexsort((mixed["step"], mixed["game"]))
    assert (order != np.arange(len(order))).any()
    np.testing.assert_equal({key: cells[order] for key, cells in mixed.items()}, whole)
    assert (everything(data, seed=1)["step"] == mixed["step"]).all()
    shards[1].write_bytes(b"")
    assert load_selfplay(tmp_path).games < 12
    again = everything(selfplay("bombay", "random", 12, out=tmp_path, resume=True, threads=1))
    np.testing.assert_equal(again, whole)


def test_data_and_results_are_not_mistaken_for_each_other(meeple):
    assert meeple("selfplay bombay --agent random --games 2 --out data")[0] == 0
    simulate("bombay", games=2, out="results")
    with pytest.raises(ms.MeepleError, match="open it with load_selfplay"):
        load_run("data")
    with pytest.raises(ms.MeepleError, match="open it with load_run"):
        load_selfplay("results")
    with pytest.raises(ms.MeepleError, match="other settings: samples"):
        simulate("bombay", games=2, out="data", resume=True)


def test_reading_holds_a_shards_worth_and_decodes_a_little_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PART_BYTES", 2**23)
    monkeypatch.setattr(shuffling, "BUCKET_BYTES", 2**23)
    data = selfplay("bombay", "random", 120, out=tmp_path)
    shards = [pq.read_metadata(path) for path in tmp_path.glob("samples/*.parquet")]
    assert len(shards) > 2 and all(shard.row_group(0).num_rows <= 1024 for shard in shards)
    row = sum(cells.nbytes for cells in next(data.batches(1)).values())
    tracemalloc.start()
    try:
        assert sum(len(batch["game"]) for batch in data.batches(64, seed=0)) == data.decisions
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * row * max(shard.num_rows for shard in shards)


@pytest.mark.parametrize("buckets", [128, 4], ids=["all at once", "in two windows"])
def test_a_shuffled_batch_draws_on_as_many_games_as_a_full_shuffle(buckets, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PART_BYTES", 1)
    monkeypatch.setattr(samples, "_BUFFER_BYTES", 2**17)
    data = selfplay("connect_four", "random", 200, out=tmp_path, threads=1)
    whole = everything(data)
    assert len(list(tmp_path.glob("samples/*.parquet"))) > 20
    size = sum(cells.nbytes for cells in whole.values())
    monkeypatch.setattr(shuffling, "BUCKET_BYTES", size // 7)
    monkeypatch.setattr(shuffling, "MAX_BUCKETS", buckets)
    batches = list(data.batches(64, seed=0))
    drawn_on = np.mean([len(set(batch["game"])) for batch in batches[:-1]])
    rng = np.random.default_rng(0)
    mixed = whole["game"] if buckets == 128 else whole["game"][: data.decisions // 2]
    expected = np.mean([len(set(rng.choice(mixed, 64, replace=False))) for _ in range(200)])
    assert drawn_on == pytest.approx(expected, rel=0.04)
    rows = {name: np.concatenate([batch[name] for batch in batches]) for name in whole}
    order = np.lexsort((rows["step"], rows["game"]))
    np.testing.assert_equal({name: cells[order] for name, cells in rows.items()}, whole)
    assert all(cells.flags.c_contiguous for cells in batches[0].values())


def test_a_temporary_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    data = selfplay("connect_four", "random", 1, out=tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(ms.MeepleError, match=r"temporary folder .*gone"):
        everything(data, seed=0)
