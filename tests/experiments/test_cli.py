import sys

import pytest

import meeple_sim as ms
from experiments import load_run
from tests.support import GAMES, run_python


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from experiments.cli import main\n"
        "for command in ([], ['--help'], ['balance', '--help']): assert main(command) == 0\n"
        "print({'numba', 'numpy', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    output, _ = run_python("-c", script)
    assert "simulate" in output
    assert output.endswith("set()\n")


def test_simulate(meeple):
    status, output, errors = meeple(
        "simulate bombay --agent heuristic --agent random --games 40 --seed 3 --threads 2 "
        "--out a --set start_rupees=1,2"
    )
    assert status == 0
    assert "heuristic" in output
    assert "40/40 games" in errors
    settings = load_run("a").settings
    assert (settings["players"], settings["seed"], settings["rules"]["start_rupees"]) == (
        2,
        3,
        [1, 2],
    )


def test_a_misspelt_card_shows_as_a_new_one(meeple):
    _, output, _ = meeple("simulate florence --games 1 --set bonus_cards.forest.forest=3")
    assert 'bonus_cards.forest = {"forest": 3} (new)' in output


def test_balance_takes_a_new_folder_each_time(meeple, tmp_path):
    for folder in ("bombay-balance", "bombay-balance-2"):
        status, output, _ = meeple("balance bombay --agent random --games 30 --rules open-country")
        assert (status, "undecided" in output, "open_country" in output) == (0, True, True)
        assert (tmp_path / "runs" / folder / "report.html").exists()


@pytest.mark.parametrize("name", GAMES)
def test_the_printed_rules_are_a_complete_rules_file(name, meeple, tmp_path):
    status, output, _ = meeple(f"rules {name}")
    (tmp_path / "mine.toml").write_text(output, encoding="utf-8")
    assert status == 0
    assert ms.load_game(name, rules="mine.toml") == ms.load_game(name)
    assert all(key in output for key in ms.load_game(name).rules)


def test_check_and_list(meeple):
    status, output, _ = meeple("check bombay --games 1")
    assert (status, output.count("passed")) == (0, 4)
    status, output, _ = meeple("list")
    assert all(name in output for name in [*GAMES, "open-country", "mcts:sims=500"])


def test_a_failed_check_sets_the_exit_status(meeple, monkeypatch):
    monkeypatch.setattr(ms.State, "copy", lambda state: state.game.new_state(99))
    status, _, errors = meeple("check bombay")
    assert (status, errors.startswith("failed: bombay, 2 players")) == (1, True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate bombai", "the nearest is 'bombay'"),
        ("simulte bombay", "Did you mean 'simulate'"),
        ("simulate bombay --gmes 3", "--games"),
        ("simulate bombay --games many", "--games"),
        ("simulate bombay --agent mtcs", "the nearest is 'mcts'"),
        ("simulate bombay --agent mcts:sim=3", "the nearest is 'sims'"),
        ("simulate bombay --players 9", "the nearest is 5"),
        ("simulate bombay --set start_rupes=3", "the nearest is 'start_rupees'"),
        ("simulate bombay --set start_rupees=5000", "the nearest is 1000"),
        ("simulate bombay --set roads=[]", "'hill' cannot be reached"),
        ("simulate bombay --rules missing.toml", "no rules file or preset 'missing.toml'"),
        ("simulate bombay --rules .", "cannot be read"),
        ("simulate bombay --resume", "--out"),
        ("balance bombay --games 5 --precision 1", "not both"),
        ("balance bombay --tolerance 0", "tolerance must be from 0.01 to 50"),
        ("balance bombay --precision nan", "precision must be a number"),
        ("balance bombay --agent random --agent Random", "'random' appears twice"),
        ("simulate bombay --rules ~mine.toml", "no rules file or preset '~mine.toml'"),
        ("simulate florence --agent random --agent heuristic", "2 agents cannot fill 4 seats"),
        ("play bombay --load game.json --seat 0", "give --load alone"),
        ("rules chess", "unknown game 'chess'"),
        ("check", "GAME"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, message, meeple, tmp_path):
    status, output, errors = meeple(command)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_says_how_to_install_it(meeple, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, errors = meeple("simulate bombay --cluster tcp://127.0.0.1:1")
    assert (status, "pip install 'meeple-sim[cluster]'" in errors) == (2, True)
