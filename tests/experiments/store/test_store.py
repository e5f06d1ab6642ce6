"""A run keeps its finished work through anything, and resumes to the same rows."""

import errno
import json
import os
import random
import shutil
import signal
import sys
import time
import types
from contextlib import ExitStack

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meeple_sim as ms
from experiments import load_run, load_selfplay, selfplay, simulate
from experiments.store import locks, writer
from experiments.store.folders import given_or_new
from tests.mutations import mutations
from tests.support import GAMES, STORED, backwards, sorted_keys, start_python

# The command line, writing a part for every chunk so that there is always something to lose.
EAGER = """
import signal, sys
from experiments import cli
from experiments.store import writer

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
writer.PART_SECONDS = 0
{}
sys.exit(cli.main())
"""
RELEASED = STORED / "format-1"
FORMAT_2 = STORED / "format-2"


def meeple(*arguments, first="pass"):
    return start_python("-c", EAGER.format(first), *arguments)


def parts(folder):
    return sorted(folder.glob("**/part-*.parquet"))


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(writer, "PART_ROWS", 1)


@pytest.mark.parametrize(
    ("name", "stop"), [*((name, signal.SIGINT) for name in GAMES[1:]), (GAMES[0], signal.SIGTERM)]
)
def test_ctrl_c_or_sigterm_stops_a_long_run_and_keeps_the_finished_games(name, stop, tmp_path):
    process = meeple("simulate", name, "--games", 10**9, "--out", tmp_path)
    wait_for(lambda: parts(tmp_path), process)
    process.send_signal(stop)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "--resume" in errors
    assert "Traceback" not in errors
    results = load_run(tmp_path).results
    expected = simulate(name, "random", int(results.game.max()) + 1).results
    pd.testing.assert_frame_equal(
        results, expected[expected.game.isin(results.game)].reset_index(drop=True)
    )


def test_ctrl_c_cuts_a_search_short_and_stores_no_half_played_game(tmp_path):
    script = (
        "import threading; from experiments.runner import scheduling as s; real = s.timed; "
        "s.timed = lambda *a: (threading.Timer(0.3, signal.raise_signal, [2]).start(), real(*a))[1]"
    )
    search = ["--agent", "mcts:sims=5000000", "--threads", 1]  # minutes for a single move
    process = meeple("simulate", "bombay", *search, "--games", 1, "--out", tmp_path, first=script)
    process.communicate(timeout=60)
    assert process.returncode == 130
    run = load_run(tmp_path)
    assert (run.games, run.complete, len(run.results)) == (0, False, 0)
    assert "score_empire" in run.results


@pytest.mark.extras
def test_a_run_killed_at_random_moments_resumes_to_the_same_rows(tmp_path):
    rng = random.Random(8)
    games = 60_000
    for _ in range(3):
        before = len(parts(tmp_path))
        command = ["simulate", "bombay", "--agent", "heuristic", "--games", games, "--threads", 1]
        process = meeple(*command, "--out", tmp_path, "--resume")
        wait_for(lambda: len(parts(tmp_path)) > before, process)  # noqa: B023
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        process.communicate()
        assert 0 < load_run(tmp_path).games < games
    resumed = simulate("bombay", "heuristic", games, out=tmp_path, resume=True)
    pd.testing.assert_frame_equal(resumed.results, simulate("bombay", "heuristic", games).results)


@pytest.mark.extras
def test_a_full_disk_is_one_line_and_loses_no_part(tmp_path):
    simulate("bombay", "random", 1)  # so that the limit below meets no compilation
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    process = meeple("simulate", "bombay", "--games", 50_000, "--out", tmp_path, first=limit)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 2
    assert errors.splitlines()[-1].endswith("add --resume")
    assert 0 < load_run(tmp_path).games < 50_000
    assert not list(tmp_path.rglob("*.tmp"))
    resumed = simulate("bombay", "random", 50_000, out=tmp_path, resume=True)
    pd.testing.assert_frame_equal(resumed.results, simulate("bombay", "random", 50_000).results)


def test_opening_reads_no_rows_so_damage_among_them_shows_when_they_are_read(tmp_path):
    expected = simulate("bombay", "random", 200, out=tmp_path).results
    (victim,) = parts(tmp_path)
    whole = victim.read_bytes()
    victim.write_bytes(whole[:60] + bytes([whole[60] ^ 1]) + whole[61:])
    run = load_run(tmp_path)
    assert run.complete
    with pytest.raises(ms.MeepleError, match=f"{victim.name} is damaged; resume"):
        run.summary()
    resumed = simulate("bombay", "random", 200, out=tmp_path, resume=True)
    pd.testing.assert_frame_equal(resumed.results, expected)


@pytest.mark.parametrize("harm", [lambda b: b[:-9], lambda b: b[:-99] + bytes(99), lambda b: b""])
def test_a_damaged_part_is_named_and_played_again(harm, small_parts, tmp_path, caplog):
    expected = simulate("bombay", "random", 200, out=tmp_path).results
    victim = parts(tmp_path)[2]
    victim.write_bytes(harm(victim.read_bytes()))
    assert 0 < load_run(tmp_path).games < 200
    assert f"{victim} is damaged" in caplog.text
    resumed = simulate("bombay", "random", 200, out=tmp_path, resume=True)
    pd.testing.assert_frame_equal(resumed.results, expected)
    assert len(pd.read_parquet(tmp_path / "results")) == 800


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resume": False}, "already holds run.json"),
        ({"seed": 1}, "seed is 1, was 0"),
        ({"games": 11}, "games is 11, was 10"),
        ({"agents": "heuristic"}, "agents.0.spec is 'heuristic', was 'random'"),
        ({"overrides": {"palaces": 4}}, "rules.palaces is 4, was 5"),
    ],
)
def test_a_run_is_never_overwritten_or_mixed(options, message, tmp_path):
    simulate("bombay", games=10, out=tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(ms.MeepleError, match=message):
        simulate("bombay", **{"games": 10, "resume": True, **options}, out=tmp_path)
    assert snapshot(tmp_path) == before


def test_two_writers_cannot_share_a_folder(tmp_path):
    process = meeple("simulate", "bombay", "--games", 10**9, "--threads", 1, "--out", tmp_path)
    try:
        wait_for((tmp_path / "run.json").exists, process)
        with pytest.raises(
            ms.MeepleError, match=r"being written by another run, which holds .*\.lock"
        ):
            simulate("bombay", games=10**9, out=tmp_path, resume=True)
    finally:
        process.kill()
        process.communicate()


def test_what_is_no_run_is_named(tmp_path):
    with pytest.raises(ms.MeepleError, match=r"has no run\.json"):
        load_run(tmp_path)
    (tmp_path / "run.json").write_text('{"format": 5}')
    with pytest.raises(ms.MeepleError, match="reads formats 1 to 4, not 5"):
        load_run(tmp_path)
    with pytest.raises(ms.MeepleError, match="cannot write to the folder"):
        simulate("bombay", out=tmp_path / "run.json")


@pytest.mark.parametrize("name", ["bombay", "florence", "formaggio"])
def test_what_format_1_stored_still_opens(name):
    folder = RELEASED / name
    expected = pd.read_csv(folder / "expected.csv")
    run = load_run(folder / "run")
    assert run.complete
    assert run.results[list(expected)].to_csv(index=False) == expected.to_csv(index=False)
    assert run.replay(1).end.scores().tolist() == expected.query("game == 1").score.tolist()
    assert (
        ms.load_game(name, rules=folder / "rules.toml").rules.keys() >= run.settings["rules"].keys()
    )
    saved = json.loads((folder / "state.json").read_text())
    state = ms.load_game(name, saved["players"], saved["rules"]).state_from_dict(saved)
    replay = run.replay(0)  # the state was saved halfway through this game
    for seat, action in replay.moves[len(replay.moves) // 2 :]:
        state.apply(action, seat)
    assert state.scores().tolist() == expected.query("game == 0").score.tolist()


@pytest.mark.parametrize("name", ["bombay", "florence", "formaggio"])
def test_a_format_1_run_resumes_with_the_columns_that_it_had(name, tmp_path):
    folder = shutil.copytree(RELEASED / name / "run", tmp_path / "run")
    before = load_run(folder).results
    stored = json.loads((folder / "run.json").read_text())
    parts(folder)[1].unlink()
    agents = [agent["spec"] for agent in stored["agents"]]
    given = {key: stored[key] for key in ("games", "seed", "rules", "record")}
    resumed = simulate(name, agents, **given, out=folder, resume=True)
    pd.testing.assert_frame_equal(resumed.results, before)


def test_a_search_from_before_its_defaults_changed_replays_and_resumes(tmp_path):
    folder = shutil.copytree(RELEASED / "search", tmp_path / "run")
    before = load_run(folder).results
    assert (
        load_run(folder).replay(2).end.scores().tolist() == before.query("game == 2").score.tolist()
    )
    parts(folder)[1].unlink()
    resumed = simulate("bombay", "mcts:sims=20", 3, out=folder, resume=True)
    pd.testing.assert_frame_equal(resumed.results, before)
    assert simulate("bombay", "mcts:sims=20", 3).results.score.tolist() != before.score.tolist()


def test_what_format_2_stored_still_opens():
    run = load_run(FORMAT_2 / "run")
    data = load_selfplay(FORMAT_2 / "selfplay")
    assert run.results.score.tolist() == [17, 8, 10, 17, 20, 8, 6, 15]
    assert run.results.restricted.tolist() == [24, 0, 0, 24, 28, 0, 0, 22]
    assert run.replay(3).end.scores().tolist() == [6, 15]
    (rows,) = data.batches()
    state = ms.load_game("bombay", 2).new_state()
    for action in rows["action"]:
        state.apply(action)
    assert state.scores().tolist() == rows["scores"][0].tolist() == [19, 28]


@settings(max_examples=120)
@given(data=st.data())
def test_a_mutated_run_file_gives_a_clean_error_or_a_run(data, tmp_path_factory):
    folder = shutil.copytree(RELEASED / "bombay" / "run", tmp_path_factory.mktemp("run") / "copy")
    fields = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(data.draw(mutations(fields))))
    try:
        run = load_run(folder)
        assert len(run.results) == 4 * run.games
        assert len(run.summary()) > 0
        assert run.replay(0).end.is_terminal
    except ms.MeepleError as error:
        assert "\n" not in str(error)


def test_with_no_flock_a_live_writer_holds_its_folder_and_a_dead_one_does_not(
    tmp_path, monkeypatch
):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", flock)
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.6)
    with locks.lock_folder(tmp_path):
        claim = (tmp_path / ".lease").read_text()
        with pytest.raises(ms.MeepleError, match=r"which holds .*\.lease"):
            simulate("bombay", games=2, out=tmp_path)
    # As a job that was killed on another node leaves it.
    assert os.uname().nodename in claim
    (tmp_path / ".lease").write_text(claim.replace(os.uname().nodename, "node7"))
    assert simulate("bombay", games=2, out=tmp_path, resume=True).complete


def test_jobs_that_start_together_get_a_folder_each(tmp_path):
    with ExitStack() as jobs:
        usual = tmp_path / "runs" / "a"
        taken = [jobs.enter_context(given_or_new(None, False, usual)) for _ in range(4)]
    assert [folder.name for folder in taken] == ["a", "a-2", "a-3", "a-4"]
    assert not list(tmp_path.iterdir())  # they wrote nothing


BOT = """
DEPTH, SEEN, BEGUN = 0, [], []

class Bot:
    def begin_game(self):
        BEGUN.append(self)

    def act(self, view):
        SEEN.append(view.seat)
        return view.legal_actions[DEPTH]
"""


def test_a_run_never_mixes_two_forms_of_an_own_agent(small_parts, tmp_path, monkeypatch):
    def define(source):
        monkeypatch.setitem(sys.modules, "bot", bot := types.ModuleType("bot"))
        exec(source, vars(bot))
        return bot

    def resume():
        return simulate("bombay", "bot:Bot", 3, players=2, out=tmp_path, resume=True)

    bot = define(BOT)
    resume()
    assert len(bot.BEGUN) == 3 * 2
    parts(tmp_path)[0].unlink()
    assert resume().complete  # what it noted in play is no edit
    bot.DEPTH = 1
    with pytest.raises(ms.MeepleError, match="the code of bot:Bot, a value that it reads"):
        resume()
    define(BOT.replace("[DEPTH]", "[-1]"))
    with pytest.raises(ms.MeepleError, match="the code of bot:Bot"):
        resume()
    define(f"# As in another process.\n{BOT}")
    assert resume().complete
    settings = json.loads((tmp_path / "run.json").read_text())
    settings["agents"] = [agent | {"hashes": {}} for agent in settings["agents"]]  # as released
    (tmp_path / "run.json").write_text(json.dumps(settings))
    with pytest.raises(ms.MeepleError, match="has no digest of bot:Bot"):
        resume()
    assert load_run(tmp_path).complete


def reorder(path, reordered):
    path.write_text(json.dumps(reordered(json.loads(path.read_text()))))


@pytest.mark.parametrize("reordered", [sorted_keys, backwards])
def test_a_run_with_its_keys_in_any_order_replays_and_resumes(reordered, small_parts, tmp_path):
    run = simulate("florence", "heuristic", 3, out=tmp_path, threads=1)
    expected = run.results
    end = run.replay(0).end
    reorder(tmp_path / "run.json", reordered)
    assert load_run(tmp_path).replay(0).end == end
    parts(tmp_path)[-1].unlink()
    resumed = simulate("florence", "heuristic", 3, out=tmp_path, resume=True)
    pd.testing.assert_frame_equal(resumed.results[list(expected)], expected)


def test_self_play_keeps_the_order_of_its_features_when_its_keys_are_sorted(tmp_path):
    selfplay("bombay", "random", 1, out=tmp_path)
    reorder(tmp_path / "run.json", sorted_keys)
    features = load_selfplay(tmp_path).settings["samples"]["features"]
    assert list(features) == list(ms.load_game("bombay").observation_slices)


def test_an_older_run_whose_order_was_lost_is_never_misread(tmp_path):
    run = shutil.copytree(RELEASED / "florence" / "run", tmp_path / "run")
    data = shutil.copytree(FORMAT_2 / "selfplay", tmp_path / "selfplay")
    expected = load_run(run).results
    for folder in (run, data):
        reorder(folder / "run.json", sorted_keys)
    pd.testing.assert_frame_equal(load_run(run).results[list(expected)], expected)
    with pytest.raises(ms.MeepleError, match="lost when the file's keys were sorted"):
        load_run(run).replay(0)
    with pytest.raises(ms.MeepleError, match="order of its features was lost"):
        load_selfplay(data)


def test_a_resume_under_the_same_cards_in_another_order_is_refused(tmp_path):
    simulate("florence", games=1, out=tmp_path)
    rules = ms.load_game("florence").rules
    del rules["key_order"]
    rules["professions"] = backwards(rules["professions"])
    with pytest.raises(ms.MeepleError, match="entries in another order"):
        simulate("florence", games=1, rules=rules, out=tmp_path, resume=True)
