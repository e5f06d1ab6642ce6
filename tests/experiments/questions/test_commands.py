"""A suggested command names the very game that its report is about."""

import dataclasses
import shlex
import subprocess

import pytest

from experiments.options import read_overrides
from experiments.questions.shared.commands import assignment, command
from experiments.questions.tune.ranges import read_ranges
from meeple_sim import load_game
from meeple_sim.rules.reading import split_assignments
from tests.wager import WAGER


def flag(words, name):
    return [words[at + 1] for at, word in enumerate(words) if word == name]


def loaded(line):
    words = shlex.split(line)
    rules = next(iter(flag(words, "--rules")), None)
    overrides = read_overrides(flag(words, "--set"))
    counts = flag(words, "--players")[0].split(",")
    return [load_game(words[2], int(count), rules, overrides) for count in counts]


@pytest.mark.parametrize(
    ("name", "players", "overrides"),
    [
        ("bombay", 3, {}),
        ("bombay", 4, {"start_rupees": [2, 3, 4, 5], "elephant_capacity": 3}),
        ("formaggio", 3, {"edition": 1}),
        (WAGER, 3, {}),
    ],
)
def test_a_command_loads_the_same_game(name, players, overrides):
    game = load_game(name, players, overrides=overrides)
    assert loaded(command("balance", game)) == [game]


def test_a_command_names_several_numbers_of_players():
    games = [load_game("bombay", count, overrides={"start_rupees": 5}) for count in (2, 4)]
    line = command("balance", games, agent=["random", "heuristic"], explore_games=8, by=None)
    assert line == (
        "meeple balance bombay --players 2,4 --set start_rupees=5 "
        "--agent random --agent heuristic --explore-games 8"
    )


def test_a_rules_file_is_named_while_it_still_gives_the_game(tmp_path):
    (file := tmp_path / "it's mine.toml").write_text("start_rupees = 5")
    game = load_game("bombay", 3, file, {"elephant_capacity": 3})
    words = shlex.split(command("balance", game, file))
    assert words[5:] == ["--rules", str(file), "--set", "elephant_capacity=3"]
    file.unlink()
    assert loaded(command("balance", game, file)) == [game]


def test_a_shell_hands_on_users_text_unchanged(tmp_path):
    text = 'it\'s $HOME; * "x" | y'
    line = command("ablate", load_game("bombay"), ban=text)
    script = f'meeple() {{ printf "%s\\n" "$@"; }}; {line}'
    said = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert flag(said.stdout.decode().splitlines(), "--ban") == [text]


def test_values_to_vary_are_read_back():
    values = [3, 2.5, [1, 2], "a, b", "12", True, {"a b": 1}]
    assert read_ranges(split_assignments([assignment("key", *values)])) == {"key": values}


def test_there_is_no_command_for_what_a_shell_cannot_name():
    bombay = load_game("bombay")
    nameless = dataclasses.replace(WAGER)  # which no module holds
    assert command("balance", load_game(nameless)) is None
    assert command("balance", bombay, agent="__main__:Mine") is None
    assert command("ablate", bombay, ban="a`b") is None
    assert command("ablate", bombay, ban="a\nb") is None
