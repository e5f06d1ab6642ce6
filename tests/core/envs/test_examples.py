"""The scripts in examples/, at a small size."""

import ast
import re

import pytest

from tests.core.envs.support import every_game
from tests.support import run_python


@every_game
def test_the_pettingzoo_loop_scores_every_seat(name):
    lines = run_python("examples/pettingzoo_loop.py", name)[0].splitlines()
    assert [line.partition(":")[0] for line in lines] == ["In turn", "Together"]
    for line in lines:
        scores = ast.literal_eval(line.partition(":")[2].strip())
        assert list(scores) == [f"player_{seat}" for seat in range(4)]
        assert sum(scores.values()) > 0


@pytest.mark.extras
def test_a_short_maskable_ppo_run_beats_chance():
    output, _ = run_python("examples/maskable_ppo.py", "--steps", 50_000, "--games", 1000)
    share, margin = map(float, re.search(r"([\d.]+)% \+/- ([\d.]+)%", output).groups())
    assert share - margin > 30  # chance is 25
