import shutil
from importlib import metadata

import pytest

import meeple_sim as ms
from experiments import rate, simulate
from experiments.questions.rate import page
from experiments.questions.rate.protocol import protocol_of
from experiments.questions.rate.result import Match, Rating
from experiments.stats.estimate import Estimate
from experiments.store.manifest import AgentRecord
from tests.support import GAMES, load_edition
from tests.wager import WAGER

SMALL = """
game = "bombay"
protocol = 7
edition = 1
players = 3
seed = 11
opponents.random = { deals = 2, version = 1 }
opponents.heuristic = { deals = 30, version = 1 }
"""


@pytest.fixture
def pin(tmp_path, monkeypatch):
    """Lays another protocol over Bombay's."""

    def pin(text=SMALL):
        (path := tmp_path / "protocol.toml").write_text(text)
        monkeypatch.setattr("experiments.questions.rate.protocol.files_of", lambda game: [path])

    pin()
    return pin


@pytest.mark.parametrize("name", GAMES)
def test_each_game_pins_the_opponents_that_ship(name):
    protocol = protocol_of(ms.load_game(name))
    assert protocol.protocol > 0 and list(protocol.opponents) == ["random", "heuristic", "expert"]
    assert protocol.load(name).players == 4 and protocol.opponents["expert"].panel


def test_a_rating_is_the_run_that_its_protocol_describes(pin):
    agent = "heuristic:ban=build *"
    report = rate("bombay", agent)
    table = report.tables["rating"].set_index("opponent")
    rows = simulate("bombay", [agent, "heuristic", "heuristic"], 90, 11).results
    own = rows[rows.agent == agent]
    rivals = rows[rows.agent != agent]
    assert list(table.games) == [6, 90] and own.groupby(["deal", "seat"]).size().eq(1).all()
    expected = [own.win.mean(), own.score.mean(), own.score.mean() - rivals.score.mean()]
    assert list(table.loc["heuristic", ["win", "score", "lead"]]) == pytest.approx(expected)
    assert "protocol 7 of bombay" in report.contents.context
    assert report.to_dict()["protocol"]["opponents"]["heuristic"]["deals"] == 30


def test_an_opponent_can_be_rated_against_itself(pin):
    row = rate("bombay", "heuristic").tables["rating"].iloc[-1]
    assert row.win_low < 1 / 3 < row.win_high and row.lead_low < 0 < row.lead_high


def test_the_command_resumes_and_refuses_another_agent(pin, meeple):
    status, output, _ = meeple("rate bombay --agent random --threads 1 --out r")
    assert status == 0 and "protocol 7" in " ".join(output.split())
    shutil.rmtree("r/heuristic")
    assert meeple("rate bombay --agent random --out r --resume")[:2] == (0, output)
    assert "other settings" in meeple("rate bombay --agent heuristic --out r --resume")[2]


@pytest.mark.parametrize("flag", ["players 3", "seed 0", "games 8", "set edition=1", "rules a"])
def test_the_command_refuses_what_would_change_the_protocol(flag, meeple, tmp_path):
    status, _, error = meeple(f"rate bombay --agent random --{flag}")
    assert status == 2 and "the protocol of a rating fixes its" in error
    assert list(tmp_path.iterdir()) == []


def test_so_does_the_function():
    for game in (ms.load_game("bombay", 3), ms.load_game("bombay", rules="open-country")):
        with pytest.raises(ms.MeepleError, match="shipped rules of edition 1, with 4 players"):
            rate(game, "random")
    with pytest.raises(ms.MeepleError, match="fixes its overrides"):
        rate("bombay", "random", overrides={"palaces": 4})
    with pytest.raises(TypeError, match="the nearest is 'threads'"):
        rate("bombay", "random", thread=1)


@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        ("mcts = { deals = 1, version = 0 }", "the mcts agent with version 0, and this one has 1"),
        ('expert = { deals = 1, version = 1, panel = "ab" }', "the expert agent with panel ab"),
        ("mcts = { version = 1 }", "protocol.toml: opponents.mcts.deals: is missing"),
    ],
)
def test_an_opponent_that_is_not_the_pinned_one_is_refused(pin, opponent, message):
    pin(f"{SMALL}opponents.{opponent}\n")
    with pytest.raises(ms.MeepleError, match=message):
        rate("bombay", "random")


def test_a_game_that_pins_nothing_meets_the_opponents_that_it_has():
    report = rate(ms.load_game(WAGER), "mcts:sims=20")
    assert list(report.tables["rating"].opponent) == ["random"]
    assert any("pins no protocol" in finding for finding in report.findings)


def test_the_strongest_opponent_leads_and_each_share_has_its_range():
    agent = AgentRecord(spec="mcts:name=Mine", name="mcts", version=1, options={}, title="Mine")
    matches = [
        Match("random", 400, Estimate(0.9, 0.87, 0.93), Estimate(), Estimate()),
        Match("expert", 2000, Estimate(0.1, 0.09, 0.11), Estimate(), Estimate()),
    ]
    contents = page.contents(Rating(agent, protocol_of(ms.load_game("bombay")), matches))
    assert contents.findings == [
        "Mine wins 10.0% (9.0 to 11.0) of 2,000 games against the expert, where 25% is even.",
        "It wins 90.0% (87.0 to 93.0) of 400 games against the random agent.",
    ]
    assert "`expert` on 500 deals. That one's panel is " in contents.method


def test_the_version(meeple):
    status, output, errors = meeple("--version")
    assert (status, errors) == (0, "")
    assert output.strip().partition(",")[0] == f"meeple-sim {metadata.version('meeple-sim')}"


def test_a_rating_resumes_under_the_protocol_of_its_edition(tmp_path, monkeypatch):
    text = SMALL.replace("bombay", "florence").replace("deals = 30", "deals = 1")
    files = [tmp_path / "3.toml", tmp_path / "2.toml"]
    for path in files:
        numbered = text.replace("protocol = 7", f"protocol = {path.stem}")
        path.write_text(numbered.replace("edition = 1", f"edition = {path.stem}"))
    monkeypatch.setattr("experiments.questions.rate.protocol.files_of", lambda game: files)
    rate(load_edition("florence", 2, 3), "random", out=tmp_path / "r")
    assert rate("florence", "random", out=tmp_path / "r", resume=True).to_dict()["edition"] == 2
    with pytest.raises(ms.MeepleError, match="florence has no protocol for edition 1"):
        rate(load_edition("florence", 1, 3), "random")
