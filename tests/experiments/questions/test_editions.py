"""Which edition a job plays, and what it says of it."""

import json

import pytest

import meeple_sim as ms
from experiments import ablate, balance_by_players, compare, load_run, simulate, sweep, train, tune
from tests.support import load_edition

RETIRED = {"bonus_cards.medium": False}  # a card that only edition 1 of Florence has
IN_FIRST = RETIRED | {"edition": 1}


def editions_of(report):
    return {name: run.settings["rules"]["edition"] for name, run in report.runs.items()}


def test_a_key_of_edition_1_needs_that_edition_named(meeple):
    command = "simulate florence --set bonus_cards.medium=false --games 2 --out a"
    status, _, errors = meeple(command)
    assert (status, "--set edition=1" in errors) == (2, True)
    status, output, _ = meeple(f"{command} --set edition=1")
    rules = load_run("a").settings["rules"]
    assert (status, rules["edition"], "medium" in rules["bonus_cards"]) == (0, 1, False)
    assert "edition 1" in output
    assert editions_of(ablate("florence", "* jester", "random", 4, overrides=IN_FIRST)) == {
        "ban-0": 1
    }


@pytest.mark.parametrize(
    ("sides", "editions", "changes"),
    [
        ({"base_overrides": {"edition": 1}, "overrides": RETIRED}, (1, 1), RETIRED),
        ({"rules": IN_FIRST}, (1, 1), RETIRED),
        ({"rules": {"edition": 1, "rounds": 6}}, (1, 1), None),
        ({"base_overrides": IN_FIRST, "rules": {"opening_bid": 100}}, (1, 1), None),
        ({"overrides": {"edition": 1}}, (3, 1), {"edition": 1}),
        (
            {"base_overrides": {"edition": 1, "opening_bid": 100}, "overrides": {"edition": 2}},
            (1, 2),
            {"edition": 2, "opening_bid": 100},
        ),
        ({"players": 2, "overrides": {"start_florins": 3500}}, (3, 3), {"start_florins": 3500}),
        ({"players": 3, "overrides": {"with_players.2.start_florins": 900}}, (3, 3), {}),
    ],
)
def test_the_sides_of_a_comparison(sides, editions, changes):
    result = compare("florence", "random", 2, **sides)
    found = editions_of(result)
    assert (found["before"], found["after"]) == editions
    assert set(found.values()) == set(editions)  # of any runs with gifts too
    assert result.to_dict()["edition"] == editions[0]
    assert changes is None or result.to_dict()["changes"] == changes


@pytest.mark.parametrize("side", ["rules", "overrides", "base_rules", "base_overrides"])
def test_no_side_of_a_comparison_slips_into_edition_1(side):
    with pytest.raises(ms.RulesError, match="is in edition 1 of florence, not 3"):
        compare("florence", "random", 2, **{side: RETIRED})


def test_a_comparison_of_editions_resumes(tmp_path):
    job = {"overrides": {"edition": 1}, "out": tmp_path, "resume": True}
    first = compare("florence", "random", 2, **job)
    assert compare("florence", "random", 2, **job).runs["before"].settings["rules_version"] == 3
    assert first.tables["shares"].games.tolist() == [2] * 4


@pytest.mark.parametrize("search", [sweep, pytest.param(tune, marks=pytest.mark.extras)])
def test_a_search_varies_a_key_of_edition_1(search):
    job = ("florence", {"bonus_cards.medium": [False]}, "random", 2)
    with pytest.raises(ms.MeepleError, match="--set edition=1"):
        search(*job)
    result = search(*job, overrides={"edition": 1})
    assert set(editions_of(result).values()) == {1}


def test_a_sweep_varies_the_edition_or_a_value_that_is_special_to_its_players():
    found = editions_of(sweep("florence", {"edition": "1,2"}, "random", 2))
    assert (found["setting-0"], found["setting-1"], found["confirm-0-before"]) == (1, 2, 3)
    runs = sweep("florence", {"start_florins": [900]}, "random", 2, players=2).runs
    games = [runs[name].replay(0).start.game for name in ("confirm-0-before", "setting-0")]
    assert [game.parameters["start_florins"] for game in games] == [2500, 900]


@pytest.mark.parametrize(("edition", "fewest"), [(1, 3), (2, 2)])
def test_all_players_are_those_that_the_rules_seat(edition, fewest):
    result = balance_by_players("florence", "random", 2, overrides={"edition": edition})
    assert result.tables["verdicts"].players.unique().tolist() == list(range(fewest, 6))
    assert set(editions_of(result).values()) == {edition}


def test_agents_imply_seats_that_the_rules_have():
    assert simulate("florence", ["random", "heuristic"], 2).settings["players"] == 2
    with pytest.raises(ms.MeepleError, match="in edition 1 must be from 3 to 5, not 2"):
        simulate("florence", ["random", "heuristic"], overrides={"edition": 1})


def test_a_key_that_the_stored_rules_lack_does_not_block_a_resume(tmp_path):
    job = {"games": 4, "out": tmp_path, "resume": True}
    before = simulate("bombay", **job).results
    fields = json.loads((tmp_path / "run.json").read_text())
    del fields["rules"]["palace_toll"], fields["rules"]["markets"]["left"]["rupees"]
    (tmp_path / "run.json").write_text(json.dumps(fields))
    min(tmp_path.rglob("*.parquet")).unlink()
    assert simulate("bombay", **job).results.equals(before)
    assert load_run(tmp_path).replay(0).end.is_terminal
    with pytest.raises(ms.MeepleError, match=r"settings: rules\.palaces is 3, was \d$"):
        simulate("bombay", **job, overrides={"palaces": 3})


@pytest.mark.extras
def test_a_training_resumes_in_its_edition(tmp_path):
    job = {"steps": 1, "config": {"hidden": [1], "games": 1, "evaluation_games": 2}}
    train("florence", tmp_path, overrides={"edition": 1}, **job)
    assert train("florence", tmp_path, resume=True, **job).to_dict()["edition"] == 1


@pytest.mark.extras
def test_the_commands_know_the_editions(meeple, tmp_path):
    assert "edition 2 (also 1)" in meeple("list")[1]
    (tmp_path / "old.toml").write_text(meeple("rules florence --edition 1")[1], encoding="utf-8")
    assert ms.load_game("florence", rules="old.toml") == load_edition("florence", 1)
    assert "has no edition 4" in meeple("rules florence --edition 4")[2]
    for options, tables in {
        "--players 3": [f"edition {edition} of florence, 3" for edition in (1, 2, 3)],
        "--players 2": ["edition 2 of florence, 2", "edition 3 of florence, 2"],
        "--rules old.toml": [f"edition 1 of florence, {count}" for count in (3, 4, 5)],
    }.items():
        lines = meeple(f"check florence --games 1 {options}")[1].splitlines()
        assert [line.partition(" players: passed")[0] for line in lines] == tables
    assert "from 3 to 5, not 2" in meeple("check florence --players 2 --set edition=1")[2]


def test_a_factor_is_called_by_its_title_and_comes_with_its_note():
    job = {"agent": "random", "games": 40, "by": "start_resource"}
    for result in compare("formaggio", **job), sweep("formaggio", {"max_turns": [30]}, **job):
        said = " ".join(result.findings)
        assert "rotation place" in result.findings[0]
        assert "an edge may come from either" in said
