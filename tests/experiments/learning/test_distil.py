"""examples/distil.py, at a small size."""

import pytest

pytestmark = pytest.mark.extras


def test_it_learns_from_the_expert_and_is_rated(tmp_path, monkeypatch, capsys):
    from examples import distil
    from experiments.questions.rate import protocol

    monkeypatch.setattr(distil, "WIDTH", 16)
    monkeypatch.setattr(distil, "BATCH_SIZE", 64)
    monkeypatch.setattr(protocol, "files_of", lambda game: [])
    monkeypatch.setattr(protocol, "_USUAL_DEALS", {"random": 2, "heuristic": 2, "expert": 2})
    sizes = ["--games", "6", "--epochs", "3", "--threads", "1", "--out", str(tmp_path)]
    monkeypatch.setattr("sys.argv", ["distil.py", "bombay", *sizes])
    distil.main()
    lines = capsys.readouterr().out.splitlines()
    losses = [float(line.split()[-1]) for line in lines if line.startswith("Epoch")]
    assert losses[-1] < losses[0]
    assert [line.split()[0] for line in lines[-4:-1]] == ["random", "heuristic", "expert"]
    assert (tmp_path / "student.pt").exists()
