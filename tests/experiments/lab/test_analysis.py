"""The analyses beyond `balance`, against cases whose answers are known."""

import base64
import io
import shutil
import signal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import special

import meeple_sim as ms
from experiments import (
    ablate,
    balance,
    balance_by_players,
    compare,
    ladder,
    simulate,
    sweep,
    tournament,
    tune,
)
from experiments.lab.analysis import Lab
from experiments.lab.ladder import sources_of_variance
from experiments.lab.tuning.optimiser import new_study, optimise
from experiments.lab.tuning.ranges import Interval, read_ranges
from experiments.lab.tuning.search import Trial
from experiments.results.report import to_csv
from experiments.results.run import Run
from experiments.results.simulate import Execution, execute
from experiments.runner.plan import make_plan
from experiments.stats.spread import Shares
from tests.support import GAMES, TWIN_BOARDS, Page
from tests.wager import WAGER


@pytest.mark.parametrize(
    ("name", "by"), [*((name, "seat") for name in GAMES), ("formaggio", "board")]
)
def test_a_rule_set_does_not_differ_from_itself(name, by):
    result = compare(name, games=300, by=by)
    for table in result.tables.values():
        assert (table[["change", "change_low", "change_high"]] == 0).all(axis=None)
    assert "changes at all" in result.findings[0]


def test_differences_are_paired_by_deal():
    result = compare("bombay", games=3000, overrides={"start_rupees": [2, 2, 2, 3]})
    before, after = (result.runs[side].results.query("seat == 3") for side in ("before", "after"))
    gains, row = after.win - before.win, result.tables["shares"].iloc[3]
    assert row.change == pytest.approx(gains.mean())
    assert row.change_high - row.change == pytest.approx(
        1.9608 * np.hypot(gains.sem(), 1 / 3000), rel=1e-3
    )
    assert row.clear
    assert gains.sem() < 0.7 * np.hypot(before.win.sem(), after.win.sem())
    scores = [result.runs[side].results.score.mean() for side in ("before", "after")]
    assert result.tables["averages"].change[0] == pytest.approx(scores[1] - scores[0])


def test_a_change_is_laid_over_the_base():
    result = compare("bombay", "random", 4, base_rules="open-country", overrides={"palaces": 3})
    assert result.to_dict()["changes"] == {"palaces": 3}
    assert result.runs["after"].settings["rules"]["palace_sites"] == "open_country"


@pytest.mark.parametrize(
    ("before", "after", "shared"),
    [
        ([0.28, 0.22, 0.25, 0.25], [0.25] * 4, 0.5),
        ([0.27, 0.25, 0.25, 0.23], [0.25] * 4, 0),
        ([0.26, 0.25, 0.25, 0.24], [0.31, 0.23, 0.23, 0.23], 0.9),
        ([0.525, 0.475], [0.5, 0.5], 0),
    ],
)
def test_the_spread_is_corrected_for_noise_and_its_intervals_cover(before, after, shared):
    truth, games, dice = np.array([before, after]), 2000, np.random.default_rng(1)
    squares, covered = [], []
    for _ in range(300):
        luck = dice.random(games)
        luck = np.stack([luck, np.where(dice.random(games) < shared, luck, dice.random(games))])
        wins = np.hstack(
            [np.eye(len(p))[p.cumsum().searchsorted(u)] for p, u in zip(truth, luck, strict=True)]
        )
        shares = Shares(wins.mean(axis=0).reshape(2, -1), np.cov(wins.T) / games, games)
        squares.append(shares.squared_spreads[1])
        pairs = [
            *((shares.spread(run), truth[run].std()) for run in (0, 1)),
            (shares.change_in_spread(), np.diff(truth.std(axis=1))[0]),
        ]
        covered.append([low <= true <= high for (_, low, high), true in pairs])
    # Chance alone would add 0.25 * 0.75 / 2000, which is 9e-5.
    assert np.mean(squares) == pytest.approx(truth[1].var(), abs=3 * np.std(squares) / 300**0.5)
    assert (np.mean(covered, axis=0) > 0.92).all(), np.mean(covered, axis=0)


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


def test_a_planted_board_is_found_and_swept_away():
    planted = {"rules": TWIN_BOARDS, "overrides": {"boards.2.headquarters.points": 3}}
    found = balance("formaggio", "heuristic", 2000, **planted)
    assert "By board it is unfair with heuristic: board 2 wins" in found.findings[0]
    vary = {"boards.2.headquarters.points": range(4)}
    result = sweep("formaggio", vary, games=4000, by="board", tolerance=4, **planted)
    assert (result.best, result.verdict) == ({"boards.2.headquarters.points": 1}, "fair")
    assert result.tables["confirmation"].before_verdict[0] == "unfair"
    seeds = {name: run.settings["seed"] for name, run in result.runs.items()}
    assert seeds["setting-0"] == seeds["setting-3"] != seeds["confirm-0-after"]


def test_several_keys_make_a_grid_and_other_agents_confirm():
    vary = {"start_rupees": "2,[2,3,3,3]", "palaces": "4..5"}
    result = sweep("bombay", vary, "random", 50, confirm="mcts:sims=1", confirm_games=8)
    tried = result.tables["settings"][["rule.start_rupees", "rule.palaces"]].to_numpy().tolist()
    assert tried == [[2, 4], [2, 5], [[2, 3, 3, 3], 4], [[2, 3, 3, 3], 5]]
    assert result.tables["confirmation"].games.tolist() == [50, 8]


@pytest.mark.extras
def test_a_planted_seat_is_tuned_away(tmp_path):
    job = {"vary": {"start_rupees.2": "0..30"}, "games": 3000, "trials": 16, "out": tmp_path}
    job |= {"overrides": {"start_rupees": [2, 3, 12, 2]}, "tolerance": 7}
    result = tune("bombay", **job)
    assert result.best["start_rupees.2"] in (1, 2, 3)
    assert (result.tables["confirmation"].before_verdict[0], result.verdict) == ("unfair", "fair")
    assert result.tables["settings"].setting.is_unique
    shutil.rmtree(tmp_path / "trial-9")
    assert tune("bombay", **job, resume=True).to_dict() == result.to_dict()


@pytest.mark.extras
@pytest.mark.parametrize("seed", range(3))
def test_tuning_finds_the_level_setting_among_thousands(seed):
    """Each seat's strength is its own parameter plus a hidden head start."""
    ranges = {"a": range(9), "b": range(9), "c": range(2, 11), "d": Interval(0, 8), "e": ["x", "y"]}
    spreads = []

    def play(setting):
        shares = special.softmax(
            0.3 * (np.array([*setting.values()][:4]) + np.array([2, 0, -1, 1]))
        )
        spreads.append(shares.std())
        return Trial(setting, None, Shares(shares[None], np.zeros((4, 4)), 1000))

    with new_study(seed) as study:
        optimise(study, ranges, play, 60, seed)
    assert len(spreads) == 60
    assert min(spreads) < 0.003  # one step off gives 0.03


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 2,3", [1, 2, 3]),
        ("-1..2", range(-1, 3)),
        ("0.5 .. 2", Interval(0.5, 2)),
        ("any,open_country", ["any", "open_country"]),
        ('[1,2],[3,4],"a,b",{x=1,y=2},false', [[1, 2], [3, 4], "a,b", {"x": 1, "y": 2}, False]),
    ],
)
def test_values_as_they_are_typed(text, values):
    assert read_ranges({"Key": text}) == {"key": values}


def test_a_ban_costs_what_the_rules_say():
    """With a rival to judge, seat 0 can only share the win or call, unless it may gamble."""
    game = ms.load_game(WAGER, overrides={"judge": 1, "odds": 12})
    bans = ["gamble|call *", "defer", "share|gamble|defer|call *"]
    table = ablate(game, bans, "mcts:sims=200", 300).tables["bans"]
    # In seat 0 it shares a win that it would have had. In the others it wins nothing either way.
    assert table.win.tolist() == pytest.approx([1 / 9, 1 / 3, 1 / 3])
    assert table.lifts.tolist() == [0, 0, 100]
    assert table.verdict[0] == "matters"


@pytest.mark.parametrize(
    ("agent", "odds", "expected"),
    [
        ("random:ban=share|defer|call *", 12, [1, 0, 0]),  # seat 0 always wins
        # Seat 0 or 2 wins. Of the variance of 2/3, the seats' shares explain 1/6.
        ("random:ban=share|defer|call *", 6, [1 / 4, 3 / 4, 0]),  # by the deal's gamble
        ("random:ban=share|gamble|call *|crown 1", 6, [1 / 4, 0, 3 / 4]),  # by the judge's whim
    ],
)
def test_variance_is_split_between_seat_deal_and_play(agent, odds, expected):
    plan = make_plan(ms.load_game(WAGER, overrides={"odds": odds}), [agent], 20_000, 0, repeats=4)
    found = sources_of_variance(execute(plan, None, Execution(1), ""), "win")
    for (value, low, high), true in zip(found.values(), expected, strict=True):
        assert low - 0.002 <= true <= high + 0.002
        assert value == pytest.approx(true, abs=0.02)


def test_the_seats_part_is_unbiased_and_covered_in_a_small_ladder():
    plan = make_plan(ms.load_game("bombay"), ["random"], 200, 0, repeats=4)
    shares, dice = np.array([0.28, 0.22, 0.25, 0.25]), np.random.default_rng(0)
    truth, found = np.square(shares - 0.25).sum() / 0.75, []
    for _ in range(300):
        wins = {
            "game": np.arange(800) // 4,
            "win": np.eye(4)[dice.choice(4, 200, p=shares)].ravel(),
        }
        found.append(sources_of_variance(Run(plan.manifest, [pa.table(wins)]), "win")["seat"])
    values, lows, highs = np.transpose(found)
    assert np.mean((lows <= truth) & (truth <= highs)) > 0.93
    assert truth < values.mean() < truth + 0.002  # cutting it off at zero lifts it a little


def test_two_games_make_no_change_clear():
    result = compare("bombay", games=2, overrides={"start_rupees": [90, 0, 0, 0]})
    assert not any(result.tables[name]["clear"].any() for name in ("shares", "averages"))
    assert "nan" not in " ".join(compare("bombay", games=1, overrides={"palaces": 1}).findings)


def test_a_folder_resumes_only_the_analysis_that_began_it(tmp_path):
    job = {"agent": "random", "games": 8, "out": tmp_path, "resume": True}
    first = sweep("bombay", {"palaces": [4]}, **job).to_dict()
    with pytest.raises(ms.MeepleError, match=r"with other arguments\.vary"):
        sweep("bombay", {"palaces": [4, 5]}, **job)
    with pytest.raises(ms.MeepleError, match=r"the sweep in .* with other analysis"):
        compare("bombay", **job)
    assert sweep("bombay", {"palaces": [4]}, **job).to_dict() == first


def test_an_analysis_that_is_stopped_before_any_game_resumes(tmp_path, monkeypatch):
    job = {"players": [2, 3], "out": tmp_path}
    with monkeypatch.context() as patch:
        patch.setattr(Lab, "announce", lambda *_: signal.default_int_handler(0, None))
        with pytest.raises(KeyboardInterrupt):
            balance_by_players("bombay", "random", 4, **job)
    assert len(balance_by_players("bombay", "random", 4, **job, resume=True).runs) == 2


def test_each_rung_meets_the_one_below_and_deals_are_replayed_with_fresh_luck():
    result = ladder("bombay", "mcts:sims=3,rollout=random", 40, rungs=2)
    assert result.tables["rungs"].sims.tolist() == [6, 12]
    line_up = [agent["options"]["sims"] for agent in result.runs["rung-2"].settings["agents"]]
    assert line_up == [12, 6, 6, 6]
    replays = result.runs["replays"]
    assert replays.replay(4).start.to_dict() == replays.replay(7).start.to_dict()
    assert replays.replay(4).moves != replays.replay(7).moves
    assert replays.results.deal.nunique() == 10


def test_a_users_text_stays_text_in_pages_plots_and_tables(tmp_path):
    texts = ["<script>alert(1)</script>", r"=1+1 $\bad{$"]
    result = sweep("bombay", {"origins.roads.what": texts}, "random", 4, out=tmp_path)
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert texts[0] in page.text
    assert "script" not in page.tags | Page(result._repr_html_()).tags
    for source in page.sources:
        svg = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
        assert not [each for each in svg.iter() if each.tag.endswith("script")]
    stored = pd.read_csv(tmp_path / "tables" / "settings.csv")["rule.origins.roads.what"]
    assert stored.tolist() == [texts[0], f"'{texts[1]}"]
    table = pd.read_csv(io.BytesIO(to_csv(pd.DataFrame({"@x": ["-a", "é"], "y": [-1, 2]}))))
    assert table.to_dict("list") == {"'@x": ["'-a", "é"], "y": [-1, 2]}


def test_runs_and_plots_show_in_a_notebook():
    assert "<table" in simulate("bombay", games=4)._repr_html_()
    svg = compare("bombay", "random", 4).plots["shares"]._repr_svg_()
    assert ElementTree.fromstring(svg).tag.endswith("svg")
