import pickle

import pandas as pd
import pyarrow as pa
import pytest

import meeple_sim as ms
from experiments import Run, load_run, simulate
from tests.support import GAMES, STORED
from tests.wager import WAGER


@pytest.mark.parametrize("name", GAMES)
def test_events_match_a_replay_in_python(name):
    run = simulate(name, ["heuristic", "random", "random"], 3, seed=2, players=3)
    expected = []
    for game in range(3):
        replay = run.replay(game)
        state = replay.start
        for step, (seat, action) in enumerate(replay.moves):
            number = state.game.definition.round(state.game.rules_record, state.record) + 1
            label = state.action_label(action, seat)
            expected.append((game, step, number, seat, replay.agents[seat], action, label))
            state.apply(action, seat)
    assert list(run.events().iloc[:, :7].itertuples(index=False, name=None)) == expected


def test_florences_prices_are_those_of_the_results_and_the_rules():
    run = simulate("florence", "heuristic", 40, overrides={"hire_price": 400, "bonus_price": 100})
    bought = run.events().dropna(subset="price")
    results = run.results
    found = bought[bought.bid.notna()][["game", "buyer", "round", "item", "price"]]
    expected = {
        (row["game"], row["seat"], number, row[f"item_{number}"], row[f"price_{number}"])
        for row in results.to_dict("records")
        for number in range(1, 8)
        if not pd.isna(row[f"item_{number}"])
    }
    assert sorted(found.itertuples(index=False, name=None)) == sorted(expected)
    assert (bought.buyer != bought.seat).any()  # closed by a rival's pass
    others = bought[bought.bid.isna()]
    prices = others.groupby(others.label.str.split().str[0]).price.agg(set).to_dict()
    assert prices.pop("build") <= {700, 300, 0}
    assert prices == {"hire": {400}, "bonus": {100}, "freedom": {300}}
    named = others.label.str.split().str[-1].replace("hire", "profession")
    assert named.tolist() == others.item.tolist()


def test_bombays_purchases_and_sales_follow_the_rules():
    prices = {f"markets.{market}.rupees": 2 for market in ("left", "middle", "right")}
    run = simulate("bombay", "heuristic", 20, overrides=prices)
    events = run.events()
    assert set(events[events.label == "buy"].price) == {2}
    assert events.price.notna().equals(events.label == "buy")
    assert events.proceeds.notna().sum() == run.results.bales_sold.sum()
    arrivals = events.label.str.removeprefix("move ").where(events.label.str.startswith("move"))
    last = arrivals.groupby([events.game, events.seat]).transform(lambda own: own.ffill().shift())
    assert last.fillna("start").tolist() == events.site.tolist()


def test_formaggios_prices_are_those_on_the_boards():
    run = simulate("formaggio", "heuristic", 20)
    bought = run.events().dropna(subset="price").merge(run.results[["game", "seat", "board"]])
    boards = run.settings["rules"]["boards"]
    for row in bought.itertuples():
        board = boards[row.board]
        kind, *number = row.item.split()
        assert row.price == (board["parlours"][number[0]] if number else board[kind])["cost"]
    assert len(bought) == (run.results.parlours + run.results.structures).sum()


def test_any_run_gives_the_same_events_whole_or_streamed(tmp_path):
    line_up = ["heuristic", "random"]
    expected = simulate("bombay", line_up, 30, record=True).events()
    simulate("bombay", line_up, 30, out=tmp_path)
    for run in (load_run(tmp_path), pickle.loads(pickle.dumps(simulate("bombay", line_up, 30)))):
        pd.testing.assert_frame_equal(run.events(), expected)
        chunks = list(run.stream_events(chunk=8, threads=2))
        assert [chunk.game.nunique() for chunk in chunks] == [8, 8, 8, 6]
        pd.testing.assert_frame_equal(pd.concat(chunks, ignore_index=True), expected)
        some = expected[expected.game.between(5, 6)].reset_index(drop=True)
        pd.testing.assert_frame_equal(run.events(range(5, 7)), some)
        pd.testing.assert_frame_equal(run.events(range(50, 60)), expected[:0])


def test_an_unfinished_run_gives_the_games_that_it_has():
    whole = simulate("bombay", "random", 6, players=2)
    rows = next(whole.blocks(None, 6))
    events = Run(whole.manifest, [rows.slice(0, 4), rows.slice(8)]).events()
    expected = whole.events().query("game not in (2, 3)").reset_index(drop=True)
    pd.testing.assert_frame_equal(events, expected)


def test_a_game_with_no_figures_and_no_entry_point_has_events():
    run = simulate(ms.load_game(WAGER), "random", 20)
    events = run.events()
    assert list(events) == ["game", "step", "round", "seat", "agent", "action", "label"]
    assert len(events) == run.results.decisions.sum()


def test_a_released_run_has_events():
    folder = next(path.parent for path in STORED.glob("format-1/*/run.json"))
    run = load_run(folder)
    assert len(run.events(range(2))) == run.results.query("game < 2").decisions.sum()


@pytest.mark.parametrize("record", [False, True])
def test_a_game_that_ends_otherwise_is_refused(record):
    run = simulate("bombay", "random", 3, record=record)
    rows = next(run.blocks(None, 3))
    scores = pa.array(rows["score"].to_numpy() + (rows["game"].to_numpy() == 2), pa.int32())
    rows = rows.set_column(rows.column_names.index("score"), "score", scores)
    with pytest.raises(ms.MeepleError, match="game 2 no longer plays out"):
        Run(run.manifest, [rows]).events()


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"games": 5}, "a range"), ({"games": range(0, 9, 2)}, "a range"), ({"chunk": 0}, "chunk")],
)
def test_bad_arguments_are_refused_at_once(options, cause):
    with pytest.raises(ms.MeepleError, match=cause):
        simulate("bombay", "random", 1).stream_events(**options)
