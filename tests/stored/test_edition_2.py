"""What 0.1.0 stored of Florence's edition 2 goes on with the panel that it shipped."""

import shutil

import pandas as pd
import pytest

from agents.expert.panel import shipped_file
from experiments import load_run, simulate
from meeple_sim.files import file_hash
from tests.support import STORED, load_edition

RUN = STORED / "edition-2" / "expert-run"  # it holds no actions, so the expert must choose again
RELEASED_PANEL = "bf1aaddda0bb8f02a7facb9b8e84c8897343bc95d2c9545edb9cbfffee42650a"


@pytest.mark.parametrize("edition", [1, 2])
def test_the_earlier_editions_keep_the_released_panel(edition):
    assert file_hash(shipped_file(load_edition("florence", edition))) == RELEASED_PANEL


def test_a_run_of_the_expert_replays_and_resumes(tmp_path):
    stored = pd.read_parquet(RUN / "results")
    folder = shutil.copytree(RUN, tmp_path / "run")
    end = load_run(folder).replay(2).end
    assert end.scores().tolist() == stored.query("game == 2").score.tolist()
    shutil.rmtree(folder / "results")
    resumed = simulate("florence", "expert", 3, 5, out=folder, resume=True)
    assert resumed.results[list(stored)].to_csv() == stored.to_csv()
