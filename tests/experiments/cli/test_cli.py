import io
import json
import re
import sys

import pandas as pd
import pytest

import meeple_sim as ms
from experiments import load_run
from experiments.cli import main
from experiments.report.figures import draw, to_svg
from experiments.report.plots import Dots
from meeple_sim.errors import EXTRAS
from tests.support import GAMES, Page, run_python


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


@pytest.mark.extras
def test_balance_takes_a_new_folder_each_time(meeple, tmp_path):
    for folder in ("bombay-balance", "bombay-balance-2"):
        status, output, _ = meeple("balance bombay --agent random --games 30 --rules open-country")
        assert (status, "clear edge" in output, "open_country" in output) == (0, True, True)
        assert (tmp_path / "runs" / folder / "report.html").exists()


@pytest.mark.parametrize("name", GAMES)
def test_the_printed_rules_are_a_complete_rules_file(name, meeple, tmp_path):
    status, output, _ = meeple(f"rules {name}")
    (tmp_path / "mine.toml").write_text(output, encoding="utf-8")
    assert status == 0
    assert ms.load_game(name, rules="mine.toml") == ms.load_game(name)
    assert all(key in output for key in ms.load_game(name).rules.keys() - {"key_order"})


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
        ("simulate bombay --agent random --agent flat --players 3", "2 agents cannot fill 3 seats"),
        ("play bombay --load game.json --seat 0", "give --load alone"),
        ("balance bombay --players some", "a list such as 3,4 or 'all'"),
        ("balance bombay --players 3,9", "the nearest is 5"),
        ("simulate bombay --agent policy", "path: is missing"),
        ("simulate bombay --agent policy:path=mine", "mine: cannot be read"),
        ("simulate bombay --agent nowhere:Agent", "there is no module 'nowhere'"),
        ("simulate bombay --agent random:ban=biuld*", "matches no action of Bombay"),
        ("tournament bombay --agent random", "two agents or more"),
        ("tournament formaggio --agent random --agent mcts --players 1", "needs two players"),
        ("ablate bombay --ban fly", "the ban 'fly' matches no action"),
        ("ablate bombay --ban buy --ban BUY", "'buy' appears twice"),
        ("ladder bombay --agent heuristic", "heuristic has none"),
        ("ladder bombay --agent mcts:sims=9000000", "sims: must be from 1 to 10000000"),
        ("compare formaggio --by bord", "the nearest is 'board'"),
        ("compare formaggio --by board --set boards.4=false --players 2", "the same boards"),
        ("sweep bombay --vary start_rupes=1,2", "the nearest is 'start_rupees'"),
        ("sweep bombay --vary start_rupees=1,5000", "the nearest is 1000"),
        ("sweep bombay --vary start_rupees=1,,2", "has an empty value"),
        ("sweep bombay --vary start_rupees=1,1", "1 appears twice"),
        ("sweep bombay --vary start_rupees=5..1", "runs backwards"),
        ("sweep bombay --vary start_rupees=0.5..1", "a range of whole numbers"),
        ("sweep bombay --vary start_rupees=0..99999999999999999999999", "use tune"),
        ("sweep bombay --vary palaces=4,5 --confirm mtcs", "the nearest is 'mcts'"),
        ("sweep bombay --vary palaces=4 --by seat --by seat", "appears twice"),
        ("sweep bombay --vary palaces=4 --by seat --by bord", "factor 'bord'"),
        ("sweep formaggio --vary max_turns=30 --players 1,2", "needs two players"),
        ("sweep bombay --vary palaces=4 --explore-games 0 --agent random", "explore_games"),
        ("compare bombay --players 2,9", "players for Bombay"),
        ("compare bombay --players all --set start_rupees=1,2,3,4", "4 entries for 2 players"),
        ("tune bombay --vary start_rupees.0=0..5", "give the whole list"),
        ("tune bombay --vary start_rupees=0.0..5.0", "must be a valid integer"),
        ("train bombay --steps 0", "steps must be from 1"),
        ("train bombay --agent exprt", "the nearest is 'expert'"),
        ("train bombay --members 2", "only the expert takes"),
        ("train bombay --players all", "only the expert takes"),
        ("train bombay --agent expert --members 0", "members: must be from 1"),
        ("train bombay --agent expert --threads 0", "threads must be from 1"),
        ("train bombay --agent expert --players 3,3", "3 appears twice"),
        ("train bombay --agent expert --from mine", "mine: cannot be read"),
        ("train bombay --agent expert --from shipped --members 63", "to go on from has"),
        ("balance bombay --agent expert --expert-games 0", "expert_games must be from 1"),
        ("ladder bombay --agent expert", "expert has none"),
        ("train bombay --config none.toml", "cannot be read"),
        ("rules chess", "unknown game 'chess'"),
        ("check", "GAME"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, message, meeple, tmp_path):
    status, output, errors = meeple(command)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("distributed", "simulate bombay --cluster tcp://127.0.0.1:1", "cluster"),
        ("optuna", "tune bombay --vary palaces=1..5", "tune"),
        ("torch", "train bombay", "train"),
    ],
)
def test_a_missing_extra_says_how_to_install_it(
    module, command, extra, meeple, monkeypatch, tmp_path
):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "agents.neural.learner", raising=False)
    status, _, errors = meeple(command)
    assert (status, f'pip install "{EXTRAS[extra][0]}"' in errors) == (2, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "command",
    [
        "tournament bombay --agent random --agent heuristic --agent flat:sims=2",
        "ladder bombay --agent mcts:sims=1 --rungs 2",
        "ablate bombay --ban build* --ban buy --agent heuristic",
        "compare bombay --base-set palaces=4 --set start_rupees=3 --agent heuristic",
        "sweep formaggio --vary boards.1.barn.cost=1,3 --vary cheese_tokens=5..6 --by board "
        "--agent heuristic",
        "balance bombay --players 2,3 --agent random",
    ],
)
@pytest.mark.extras
def test_an_analysis_says_what_it_will_cost_and_files_its_report(command, meeple, tmp_path):
    status, output, errors = meeple(f"{command} --games 12 --out a")
    assert status == 0
    assert re.search(r"This plays [\d,]+ games\. .*within ±\d+ perc", errors)
    summary = json.loads((tmp_path / "a" / "summary.json").read_text())
    page = Page((tmp_path / "a" / "report.html").read_text(encoding="utf-8"))
    assert page.text.index(summary["findings"][0].replace("`", "")) < page.text.index("Method")
    assert "".join(summary["findings"][0].split()) in "".join(output.split())
    for name, rows in summary["tables"].items():
        assert len(pd.read_csv(tmp_path / "a" / "tables" / f"{name}.csv")) == len(rows)
    runs = [load_run(path.parent) for path in (tmp_path / "a").rglob("run.json")]
    assert runs and all(run.complete for run in runs)

    status, _, errors = meeple(f"{command} --games 12 --out a")
    assert (status, "already holds" in errors) == (2, True)
    status, _, errors = meeple(f"{command} --games 12 --out a --resume --seed 1")
    assert (status, "seed is 1, was 0" in errors) == (2, True)
    min((tmp_path / "a").rglob("*.parquet")).unlink()
    assert meeple(f"{command} --games 12 --out a --resume")[0] == 0
    assert json.loads((tmp_path / "a" / "summary.json").read_text()) == summary


def test_any_name_prints_in_a_narrow_pipe_and_no_control_character_does(tmp_path, monkeypatch):
    text = ms.load_game("bombay").definition.rules_file.read_text(encoding="utf-8")
    text = text.replace('"indore"', "indore").replace("indore", '"इंदौर"')
    text = re.sub(r'(roads = .*what = ")', r"\1\\u001b[2J", text)
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert (
        main(["play", "bombay", "--agent", "random", "--rules", str(tmp_path / "mine.toml")]) == 0
    )
    pipe.flush()
    printed = pipe.buffer.getvalue()
    assert "इंदौर".encode("unicode_escape") in printed
    assert rb"\x1b[2J" in printed and b"\x1b" not in printed


@pytest.mark.filterwarnings("error")
def test_any_name_is_plotted_as_text_that_the_viewer_can_draw():
    table = pd.DataFrame({"name": ["इंदौर", "東京"], "x": 1.0, "x_low": 0.0, "x_high": 2.0})
    picture = to_svg(draw(Dots("a", table, "x", "Score"))).decode()
    assert ">इंदौर</text>" in picture and ">東京</text>" in picture


def test_a_file_that_hides_the_package_agents_is_named(tmp_path):
    (tmp_path / "agents.py").touch()
    script = "try:\n from experiments import train\nexcept ValueError as error:\n print(error)"
    assert "agents.py hides the installed package" in run_python("-c", script, cwd=tmp_path)[0]
