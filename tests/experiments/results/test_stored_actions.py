"""A stored run holds its actions, so that it replays whatever becomes of its agents."""

import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

import experiments
import meeple_sim as ms
from experiments import load_run, simulate
from experiments.results import replay
from experiments.results.report import Report
from experiments.results.review import review


def holds_actions(folder):
    (found,) = {"actions" in pq.read_schema(part).names for part in folder.glob("results/*")}
    return found


def forbid_agents(monkeypatch):
    monkeypatch.setattr(replay, "plan_of", lambda *_: pytest.fail("an agent was needed"))


def test_replays_events_and_reviews_need_no_agent(tmp_path, monkeypatch):
    from_seed = simulate("bombay", ["heuristic", "random"], 6)
    moves = from_seed.replay(5).moves
    events = from_seed.events()
    uses = review(from_seed).uses
    simulate("bombay", ["heuristic", "random"], 6, out=tmp_path)
    forbid_agents(monkeypatch)
    run = load_run(tmp_path)
    assert run.replay(5).moves == moves
    assert (review(run).uses == uses).all()
    pd.testing.assert_frame_equal(run.events(), events)
    pd.testing.assert_frame_equal(run.results, from_seed.results)


@pytest.mark.parametrize(
    ("options", "stored", "shown"),
    [
        ("--agent heuristic", True, False),
        ("--agent random:ban=build*", True, False),
        ("--agent random:favour=build*", True, False),
        ("--agent random", False, False),
        ("--agent random --record", True, True),
        ("--agent heuristic --no-record", False, False),
    ],
)
def test_what_the_command_stores(options, stored, shown, meeple, tmp_path):
    assert meeple(f"simulate bombay --games 2 --out run {options}")[0] == 0
    assert holds_actions(tmp_path / "run") == stored
    assert ("actions" in load_run(tmp_path / "run").results) == shown


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("compare", {"agent": "heuristic", "overrides": {"palaces": 3}}),
        ("tournament", {"agents": ["random", "heuristic"]}),
    ],
)
def test_every_run_of_a_question_replays_with_no_agent(question, options, tmp_path, monkeypatch):
    monkeypatch.setattr(Report, "write", lambda *_: None)
    getattr(experiments, question)("bombay", games=4, players=2, out=tmp_path, **options)
    forbid_agents(monkeypatch)
    runs = [load_run(path.parent) for path in tmp_path.glob("*/run.json")]
    assert {run.replay(1).end.is_terminal for run in runs} == {True}


def test_a_decision_takes_less_than_a_byte_among_bombays_39_actions(tmp_path):
    run = simulate("bombay", "heuristic", 300, out=tmp_path, threads=1)
    groups = [pq.read_metadata(part).row_group(0) for part in tmp_path.glob("results/*")]
    size = sum(group.column(group.num_columns - 1).total_compressed_size for group in groups)
    assert 0.3 < size / run.results.decisions.sum() < 1


@pytest.mark.parametrize("record", [None, False, True])
def test_a_run_resumes_with_the_columns_that_it_began_with(record, tmp_path):
    begun = simulate("bombay", "heuristic", 3, out=tmp_path, record=record).results
    shutil.rmtree(tmp_path / "results")
    resumed = simulate("bombay", "heuristic", 3, out=tmp_path, resume=True)
    pd.testing.assert_frame_equal(resumed.results, begun)
    assert holds_actions(tmp_path) == (record is not False)


def test_a_resume_cannot_add_the_actions(tmp_path):
    simulate("bombay", "heuristic", 3, out=tmp_path, record=False)
    with pytest.raises(ms.MeepleError, match="record is True, was False"):
        simulate("bombay", "heuristic", 3, out=tmp_path, record=True, resume=True)
