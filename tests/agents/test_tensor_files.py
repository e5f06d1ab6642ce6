import hashlib
import json

import numpy as np
import pytest
import safetensors.numpy

import meeple_sim as ms
from agents.expert.panel import read_panel, shipped_file
from agents.tensor_files import Checkpoint
from tests.support import GAMES

STATE = {"rounds": np.array([3], "f4")}
CHECKSUM = hashlib.sha256(b"rounds(1,)" + STATE["rounds"].tobytes()).hexdigest()
PROGRESS = {"steps": 5, "curve": [{"score_low": None}]}


@pytest.mark.parametrize("name", GAMES)
def test_a_panel_is_written_as_the_bytes_that_were_released(name):
    path = shipped_file(ms.load_game(name))
    assert read_panel(path).to_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("content", "progress", "checked"),
    [
        (safetensors.numpy.save(STATE, {"progress": json.dumps(PROGRESS)}), PROGRESS, False),
        (safetensors.numpy.save(STATE, {"checksum": CHECKSUM}), {}, True),
        (
            safetensors.numpy.save(STATE, {"progress": json.dumps(PROGRESS), "checksum": CHECKSUM}),
            PROGRESS,
            True,
        ),
        (Checkpoint(progress=PROGRESS).to_bytes(STATE), PROGRESS, True),
    ],
    ids=["format 1", "format 2, of a response", "format 2", "format 3"],
)
def test_a_checkpoint_of_every_format_opens(content, progress, checked, tmp_path):
    path = tmp_path / "state"
    path.write_bytes(content)
    header, state = Checkpoint.read(path)
    assert (header.progress, state["rounds"].tolist()) == (progress, [3])
    if checked:
        path.write_bytes(content[:-1] + b"\1")
        with pytest.raises(ms.MeepleError, match="do not match its checksum"):
            Checkpoint.read(path)


def test_another_kind_of_file_is_no_checkpoint():
    with pytest.raises(ms.MeepleError, match="holds no checkpoint"):
        Checkpoint.read(shipped_file(ms.load_game("bombay")))
