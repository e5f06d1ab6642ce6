"""Runs on a real Dask scheduler and worker processes, all on the loopback address."""

import json
import shutil
import socket
import subprocess
import sys
import threading
import time
import types

import pandas as pd
import pytest

import meeple_sim as ms
from experiments import balance, load_run, simulate, worth
from experiments.cli import main
from experiments.runner import cluster
from experiments.store.writer import Writer
from tests.support import GAMES, ROOT, STORED

pytestmark = pytest.mark.extras
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
AGENTS = ["heuristic", "heuristic", "random", "random"]


class Lab:
    def __init__(self, folder):
        from distributed import Client

        self.folder = folder
        self.processes = []
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", str(file))
        self.client = Client(scheduler_file=str(file), timeout=60, set_as_default=False)
        self.address = json.loads(file.read_text())["address"]

    def start(self, *command, cwd=None):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *LOOPBACK],
            cwd=cwd or self.folder,
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process

    def add_workers(self, count, cwd=None):
        wanted = len(self.client.nthreads()) + count
        started = [
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny", cwd=cwd)
            for _ in range(count)
        ]
        self.client.wait_for_workers(wanted, timeout=120)
        return started

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    yield lab
    lab.close()


def test_a_worker_dies_in_mid_run_and_the_rows_equal_the_local_ones(lab, tmp_path, monkeypatch):
    victim, _ = lab.add_workers(2)
    games = 50_000
    add = Writer.add
    killed_at = []

    def add_then_kill(writer, rows):
        add(writer, rows)
        if not killed_at and (reached := rows["game"][-1].as_py()) > games // 10:
            victim.kill()
            killed_at.append(reached)

    monkeypatch.setattr(Writer, "add", add_then_kill)
    run = simulate("bombay", AGENTS, games, seed=4, out=tmp_path, cluster=lab.client)
    assert killed_at[0] < games / 2
    assert len(lab.client.nthreads()) == 1
    pd.testing.assert_frame_equal(run.results, simulate("bombay", AGENTS, games, seed=4).results)


def test_every_game_and_command_runs_there_with_the_users_rules(lab, tmp_path):
    lab.add_workers(1)
    for name in GAMES:
        there, here = (
            simulate(name, AGENTS, 30, record=True, cluster=where) for where in (lab.client, None)
        )
        pd.testing.assert_frame_equal(there.results, here.results)
    (rules := tmp_path / "mine.toml").write_text("start_rupees = [9, 2, 2, 2]")
    command = ["balance", "bombay", "--agent", "random", "--games", "300", "--rules", str(rules)]
    assert main([*command, "--out", str(tmp_path / "study"), "--cluster", lab.address]) == 0
    expected = balance("bombay", "random", 300, rules=rules).runs["random"].results
    pd.testing.assert_frame_equal(load_run(tmp_path / "study" / "level-0").results, expected)
    there, here = (
        worth("bombay", "client", 2, "random", 8, cluster=where) for where in (lab.client, None)
    )
    pd.testing.assert_frame_equal(there.runs["gift-0"].results, here.runs["gift-0"].results)


def test_a_panel_that_the_lab_trained_travels_to_the_workers(lab):
    lab.add_workers(1)
    job = {"players": 2, "overrides": {"palaces": 3}, "expert_games": 1}
    there, here = (balance("bombay", "expert", 20, **job, cluster=it) for it in (lab.client, None))
    pd.testing.assert_frame_equal(there.runs["expert"].results, here.runs["expert"].results)


def test_a_run_with_earlier_defaults_resumes_there(lab, tmp_path):
    lab.add_workers(1)
    folder = shutil.copytree(STORED / "format-1" / "search", tmp_path / "run")
    before = load_run(folder).results
    min(folder.rglob("*.parquet")).unlink()
    resumed = simulate("bombay", "mcts:sims=20", 3, out=folder, resume=True, cluster=lab.client)
    pd.testing.assert_frame_equal(resumed.results, before)


def test_a_worker_with_different_code_is_refused_even_if_it_joins_late(lab, tmp_path):
    palaces = shutil.copytree(ROOT / "bombay_sim", tmp_path / "bombay_sim") / "palaces.py"
    palaces.write_text(palaces.read_text().replace("rupees += rules.palace_toll", "rupees += 2"))
    late = threading.Timer(1, lab.add_workers, (1, tmp_path))
    late.start()
    with pytest.raises(ms.MeepleError, match=r"worker tcp://127\.0\.0\.1.*different code"):
        simulate("bombay", cluster=lab.client)
    late.join()
    with pytest.raises(ms.MeepleError, match="different code"):
        simulate("bombay", cluster=lab.client, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_lost_scheduler_is_one_line_and_the_run_resumes_locally(lab, tmp_path, monkeypatch):
    lab.add_workers(1)
    add = Writer.add
    monkeypatch.setattr(Writer, "add", lambda *args: (add(*args), lab.processes[0].kill()))
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 3)
    with pytest.raises(ms.MeepleError, match="the cluster failed"):
        simulate("bombay", games=50_000, out=tmp_path, cluster=lab.address)
    assert 0 < load_run(tmp_path).games < 50_000
    resumed = simulate("bombay", games=50_000, out=tmp_path, resume=True)
    pd.testing.assert_frame_equal(resumed.results, simulate("bombay", games=50_000).results)


def test_an_address_with_no_scheduler_is_one_line(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held but not listening, so that nothing else can answer
        with pytest.raises(ms.MeepleError, match="cannot reach a Dask scheduler"):
            simulate("bombay", cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


class Plodder:
    def act(self, view):
        time.sleep(0.005)
        return view.legal_actions[0]


@pytest.fixture
def nearby():
    """Workers in this process, which start at once and share its patches."""
    from distributed import Client, LocalCluster

    places = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **places) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


def test_an_adaptive_cluster_grows_to_its_maximum(nearby, tmp_path, monkeypatch):
    nearby.cluster.adapt(minimum=0, maximum=3, interval="200ms")

    def stop_at_three(writer, rows):
        if len(nearby.nthreads()) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Writer, "add", stop_at_three)
    with pytest.raises(KeyboardInterrupt):
        simulate("bombay", Plodder, 150, players=2, out=tmp_path, cluster=nearby)


def test_a_worker_that_is_still_compiling_holds_nobody_up(nearby, monkeypatch):
    nearby.cluster.scale(2)
    nearby.wait_for_workers(2)
    real = cluster.Simulator
    first = threading.Lock()
    finished = threading.Event()

    def simulator(plan):
        if first.acquire(blocking=False):
            assert finished.wait(100), "the run waited for this worker"
        return real(plan)

    monkeypatch.setattr(cluster, "Simulator", simulator)
    monkeypatch.setattr(cluster, "_PATIENCE", 0.5)
    try:
        there = simulate("bombay", AGENTS, 4000, cluster=nearby)
    finally:
        finished.set()
    pd.testing.assert_frame_equal(there.results, simulate("bombay", AGENTS, 4000).results)


def test_a_worker_that_dies_as_the_run_begins_is_not_refused(lab):
    import psutil

    victim, _ = lab.add_workers(2)
    psutil.Process(victim.pid).suspend()  # so that the scheduler still counts it
    threading.Timer(1, victim.kill).start()
    assert simulate("bombay", games=10, cluster=lab.client).complete


def test_a_worker_with_a_stale_own_agent_is_refused(lab, monkeypatch):
    source = "class Bot:\n    def act(self, view): return view.legal_actions[{}]\n"
    (lab.folder / "bot.py").write_text(source.format(0))
    lab.add_workers(1)
    monkeypatch.setitem(sys.modules, "bot", bot := types.ModuleType("bot"))
    exec(source.format(0), vars(bot))
    assert simulate("bombay", "bot:Bot", 1, cluster=lab.client).complete
    exec(source.format(-1), vars(bot))
    with pytest.raises(ms.MeepleError, match="is refused: it has other code or values for bot:Bot"):
        simulate("bombay", "bot:Bot", 1, cluster=lab.client)
