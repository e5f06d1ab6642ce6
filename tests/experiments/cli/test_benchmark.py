"""What is counted and shown. No test depends on how long anything takes."""

import itertools
import json
import re

import pytest

from experiments import simulate
from experiments.benchmark.harness import Case, Ratio, measure, report_of
from experiments.cli.output import per_second


def test_rates_and_ratios_follow_from_the_counts_and_the_clock():
    def case(name, count):
        return Case(name, lambda: lambda size: {"games": count * size})

    clock = itertools.count(step=2).__next__  # so every timing takes two seconds
    rates = measure([case("quick", 30), case("slow", 10)], rounds=2, seconds=2, clock=clock)
    report = report_of(rates, [Ratio("gain", "quick", "slow", "games")])
    assert report["rates"]["quick"]["games"] == {"median": 15, "low": 15, "high": 15}
    assert report["ratios"]["gain"]["median"] == 3


def test_it_shows_and_writes_every_case(meeple, tmp_path):
    options = "--threads 2 --rounds 1 --seconds 0.001 --json speed.json"
    status, output, _ = meeple(f"benchmark connect_four {options}")
    report = json.loads((tmp_path / "speed.json").read_text())
    alone = [f"connect_four, {each}" for each in ("playouts", "MCTS", "vector self-play")]
    shared = [f"{each}, 2 threads" for each in alone]
    assert (status, set(report["rates"])) == (0, {*alone, *shared})
    assert list(report["ratios"]) == [f"{each} / 1" for each in shared]
    playouts = report["rates"][alone[0]]
    assert 7 <= playouts["decisions"]["median"] / playouts["games"]["median"] <= 42
    assert per_second(playouts["decisions"]["median"]) in output


@pytest.mark.parametrize("bad", ["--rounds 0", "--seconds 0", "--threads 0", "--players 9"])
def test_a_bad_option_is_refused(bad, meeple):
    status, output, errors = meeple(f"benchmark connect_four {bad}")
    assert (status, output, errors[:6]) == (2, "", "error:")


def test_a_rate_has_three_figures():
    assert list(map(per_second, (12_345_678, 999.7, 12.34, 0.01234))) == [
        "12,300,000",
        "1,000",
        "12.3",
        "0.0123",
    ]


def test_simulate_ends_with_the_rate_of_what_it_played_just_now(meeple):
    run = simulate("connect_four", games=30)
    assert (run.speed.games, run.speed.decisions) == (30, run.results.decisions.sum())
    command = "simulate connect_four --games 30 --out run --resume"
    last = meeple(command)[1].splitlines()[-1]
    assert re.fullmatch(r"Speed: [\d,.]+ games and [\d,.]+ decisions a second", last)
    assert "Speed" not in meeple(command)[1]
