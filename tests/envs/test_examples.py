"""The scripts in examples/, at a small size, and the code in the guide."""

import ast
import re

import pytest

from tests.envs.support import every_game
from tests.support import ROOT, run_python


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


def guide_code(with_extras):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/environments.md").read_text("utf-8"), re.S
    )
    return [block for block in blocks if bool(re.search("sb3|spiel", block)) == with_extras]


@pytest.mark.parametrize("with_extras", [False, pytest.param(True, marks=pytest.mark.extras)])
def test_the_code_in_the_guide_runs(with_extras):
    blocks = guide_code(with_extras)
    assert len(blocks) == 2
    script = "\n".join([*blocks, "print('done')"])
    assert run_python("-c", script, OMP_NUM_THREADS=1)[0].endswith("done\n")
