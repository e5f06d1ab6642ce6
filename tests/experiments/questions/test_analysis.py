"""What all the analyses share."""

import signal

import pytest

import meeple_sim as ms
from experiments import ablate, balance_by_players, compare, sweep, tournament
from experiments.questions.shared.analysis import Analysis


def test_a_run_of_the_advertised_size_has_the_advertised_precision():
    def half_width(table, name):
        return ((table[f"{name}_high"] - table[f"{name}_low"]) / 2).max()

    other = {"start_rupees": 9}
    found = [
        half_width(
            compare("bombay", "random", precision=3, players=2, overrides=other).tables["shares"],
            "change",
        ),
        half_width(
            sweep(
                "formaggio", {"max_turns": [30]}, "random", precision=3, players=2, by="board"
            ).tables["shares"],
            "win",
        ),
        half_width(
            ablate("bombay", "take *", "random", precision=3, players=2).tables["bans"], "win"
        ),
        half_width(
            tournament(
                "bombay", [f"random:ban=take {c}*" for c in "ybpo"], precision=3, players=2
            ).tables["standings"],
            "win",
        ),
    ]
    assert found[0] < 0.03  # pairing can only help
    assert found[1:] == pytest.approx([0.03] * 3, abs=0.002)


def test_a_folder_resumes_only_the_analysis_that_began_it(tmp_path):
    job = {"agent": "random", "games": 8, "out": tmp_path, "resume": True}
    first = sweep("bombay", {"palaces": [4]}, **job).to_dict()
    with pytest.raises(ms.MeepleError, match=r"with other settings: arguments\.vary is"):
        sweep("bombay", {"palaces": [4, 5]}, **job)
    with pytest.raises(ms.MeepleError, match="analysis is 'compare', was 'sweep'"):
        compare("bombay", **job)
    assert sweep("bombay", {"palaces": [4]}, **job).to_dict() == first


@pytest.mark.extras
def test_an_analysis_that_is_stopped_before_any_game_resumes(tmp_path, monkeypatch):
    job = {"players": [2, 3], "out": tmp_path}
    with monkeypatch.context() as patch:
        patch.setattr(Analysis, "announce", lambda *_: signal.default_int_handler(0, None))
        with pytest.raises(KeyboardInterrupt):
            balance_by_players("bombay", "random", 4, **job)
    assert len(balance_by_players("bombay", "random", 4, **job, resume=True).runs) == 2
