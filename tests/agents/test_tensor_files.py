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
def test_a_released_panel_is_written_again_with_its_weights_and_look_ahead(name, tmp_path):
    released = read_panel(shipped_file(ms.load_game(name), "shipped-0.1.0"))
    (path := tmp_path / "again.safetensors").write_bytes(released.to_bytes())
    again = read_panel(path)
    assert (again.header, again.header.lookahead.version) == (released.header, 1)
    assert all(np.array_equal(again.tensors[key], each) for key, each in released.tensors.items())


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
