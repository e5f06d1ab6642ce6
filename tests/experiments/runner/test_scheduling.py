"""How much is played at once."""

import builtins
import io
import os

import pytest

from experiments.runner.scheduling import thread_count


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="cgroups are Linux's")
@pytest.mark.parametrize(("quota", "threads"), [("250000 100000", 3), ("max 100000", 64)])
def test_the_default_thread_count_keeps_to_a_containers_quota(quota, threads, monkeypatch):
    file = "/sys/fs/cgroup/cpu.max"
    real_open = open
    exists = os.path.exists

    def fake_open(path, *arguments, **options):
        return io.StringIO(quota) if path == file else real_open(path, *arguments, **options)

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == file or exists(path))
    monkeypatch.setattr(builtins, "open", fake_open)
    assert thread_count(None) == threads
