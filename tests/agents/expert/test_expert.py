"""The agent: what it chooses, which member plays, and the panels that it takes or refuses."""

import copy
import dataclasses

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from agents.expert.panel import Panel, read_panel, shipped_file
from agents.expert.settings import Settings
from agents.expert.training import PanelTraining
from experiments import simulate
from meeple_sim.errors import announce
from tests.support import GAMES, STORED, player_counts
from tests.wager import WAGER


def greedy(game, folder, **settings):
    """A panel whose networks say nothing, so that it plays for the lead in hand."""
    panel = PanelTraining([game], Settings(members=1, perturbed=0, **settings), 1, 0).panel()
    zeros = {name: 0 * tensor for name, tensor in panel.tensors.items()}
    (folder / "panel.safetensors").write_bytes(Panel(panel.header, zeros).to_bytes())
    return f"expert:path={folder}"


@pytest.mark.parametrize(("odds", "worse"), [(1, "gamble"), (11, "share")])
def test_a_draw_counts_by_its_average(odds, worse, tmp_path):
    """One sample misleads in 8.3% of decisions, and four in 3.7%. A last move gets 32."""
    game = ms.load_game(WAGER, overrides={"odds": odds})
    agent = make_agent(f"{greedy(game, tmp_path)},ban=call *|defer", game)
    choices = [game.action_name(agent.act(game.new_state())) for _ in range(2000)]
    assert choices.count(worse) < 0.005 * len(choices)


@pytest.mark.parametrize("search", ["", ",sims=40"])
def test_it_looks_on_through_its_own_turn_and_keeps_to_its_ban_there(search, tmp_path):
    game = ms.load_game(WAGER, overrides={"odds": 0})
    spec = f"{greedy(game, tmp_path)}{search},ban=call *"
    first = [make_agent(spec + ban, game).act(game.new_state()) for ban in ("", "|crown 0")]
    assert list(map(game.action_name, first)) == ["defer", "share"]


def test_a_rivals_reply_decides_between_close_choices(tmp_path):
    """To defer looks better than a third of the win, until the judge crowns itself."""
    game = ms.load_game(WAGER, overrides={"odds": 0, "judge": 1})
    spec = f"{greedy(game, tmp_path)},ban=call *"
    options = (",finalists=1,margin=1", ",margin=0.1", ",margin=1")
    first = [make_agent(spec + each, game).act(game.new_state()) for each in options]
    assert list(map(game.action_name, first)) == ["defer", "defer", "share"]


@pytest.mark.parametrize(("truthful", "gain"), [(True, 3), (False, 0)])
def test_a_bid_is_worth_what_winning_at_that_price_would_bring(truthful, gain, tmp_path):
    """A second builder scores 3 points, but not before the auction has closed."""
    game = ms.load_game("florence")
    state = game.new_state(seed=1)
    for _ in range(game.players):
        state.apply(state.legal_actions()[0])  # a discard
    first_round = ["open builder", *["pass"] * 3, *["decline"] * 3, *["end"] * 4]
    for name in [*first_round, "open builder", "pass", "pass"]:
        state.apply(game.action_id(name))
    agent = make_agent(greedy(game, tmp_path, lookahead={"truthful": truthful}), game)
    found = agent.analyse(state)
    raised, passed = (found.action_values[game.action_id(name)] for name in ("bid", "pass"))
    assert state.current_player == 0
    assert (raised - passed) * game.point_scale / 4 == pytest.approx(gain, abs=1e-4)
    assert not truthful or found.action == game.action_id("bid")


def wins_at_once(state):
    ends = {action: state.copy() for action in state.legal_actions()}
    for action, end in ends.items():
        end.apply(action)
    mover = state.current_player
    return {it for it, end in ends.items() if end.is_terminal and end.win_shares()[mover] == 1}


def test_it_takes_a_win_in_one_and_blocks_a_loss_in_one_whatever_its_network_says(tmp_path):
    game = ms.load_game("connect_four")
    panel = PanelTraining([game], Settings(members=1, perturbed=0), 1, 0).panel()
    wild = panel.tensors | {"output.weight": 1000 * panel.tensors["output.weight"]}
    (tmp_path / "panel.safetensors").write_bytes(Panel(panel.header, wild).to_bytes())
    agent = make_agent(f"expert:path={tmp_path}", game)
    rng = np.random.default_rng(0)
    wins = blocks = 0
    for _ in range(40):
        state = game.new_state()
        while not state.is_terminal:
            safe = set()
            for action in state.legal_actions():
                (after := state.copy()).apply(action)
                safe |= {action} if after.is_terminal or not wins_at_once(after) else set()
            if winning := wins_at_once(state):
                assert agent.act(state) in winning
                wins += 1
            elif 0 < len(safe) < len(state.legal_actions()):
                assert agent.act(state) in safe
                blocks += 1
            state.apply(rng.choice(state.legal_actions()))
    assert min(wins, blocks) > 50


def test_search_values_a_leaf_for_the_seat_that_chooses_it(tmp_path):
    game = ms.load_game(WAGER, overrides={"odds": 0, "judge": 1})  # who would crown itself
    agent = make_agent(f"{greedy(game, tmp_path)},sims=60,turns=0,ban=call *", game)
    assert game.action_name(agent.act(game.new_state())) == "share"


@pytest.mark.parametrize("name", GAMES)
def test_the_shipped_panel_was_trained_on_the_shipped_rules_at_every_count(name):
    panel = read_panel(shipped_file(ms.load_game(name)))
    assert len({member.tobytes() for member in panel.tensors["output.weight"]}) >= 6
    for players in player_counts(name):
        assert panel.mismatch(ms.load_game(name, players)) == ""


@pytest.mark.parametrize("name", GAMES)
def test_it_beats_the_heuristic(name):
    summary = simulate(name, ["expert", *["heuristic"] * 3], 200).summary()
    assert summary.win_low["expert"] > 0.4


def test_each_seat_draws_a_member_and_the_results_say_which():
    mixed = simulate("bombay", ["expert", "heuristic"], 120, rotate=False).results
    experts = mixed[mixed.agent == "expert"]
    assert set(experts.member) == set(range(6))
    assert mixed.member[mixed.agent == "heuristic"].isna().all()
    for member in (0, 5):
        line_up = [f"expert:member={member}", "heuristic"]
        fixed = simulate("bombay", line_up, 120, rotate=False).results.loc[experts.index]
        assert set(fixed.member) == {member}
        alike = (fixed.score == experts.score) & (fixed.decisions == experts.decisions)
        assert alike[experts.member == member].all()
        assert not alike.all()


def test_a_panel_that_is_named_by_its_file_gets_a_notice_under_other_rules(caplog):
    announce.cache_clear()
    game = ms.load_game("bombay")
    make_agent(spec := f"expert:path={shipped_file(game)}", game)
    assert "was trained" not in caplog.text
    make_agent(spec, ms.load_game("bombay", overrides={"palaces": 2}))
    assert "was trained for other rules (palaces)" in caplog.text


def damaged(content):
    return content[: len(content) // 2] + bytes(len(content) - len(content) // 2)


def rewritten(**changes):
    def change(content):
        panel = read_panel(shipped_file(ms.load_game("bombay")))
        tensors = panel.tensors | changes.pop("tensors", {})
        return dataclasses.replace(
            panel, header=panel.header.model_copy(update=changes), tensors=tensors
        ).to_bytes()

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (damaged, "do not match its checksum"),
        (lambda content: content[:-9], "is not a safetensors file"),
        (lambda _: (STORED / "format-1/bombay/policy.safetensors").read_bytes(), "holds no panel"),
        (lambda _: shipped_file(ms.load_game("florence")).read_bytes(), "plays 'florence'"),
        (lambda content: content.replace(b"clock.players", b"clock.slayers"), "clock.slayers"),
        (rewritten(format=3), "reads formats 1 to 2, not 3"),
        (rewritten(ranges={"palaces": [5, 5]}), "a low and a higher number"),
        (rewritten(hidden=[4, 4]), "its tensors must be"),
        (rewritten(tensors={"output.bias": np.full((6, 2), np.nan, "f4")}), "is no weight"),
    ],
)
def test_a_damaged_or_foreign_panel_is_refused_by_name(change, message, tmp_path):
    game = ms.load_game("bombay")
    path = tmp_path / "mine.safetensors"
    path.write_bytes(change(shipped_file(game).read_bytes()))
    with pytest.raises(ms.MeepleError, match=rf"mine\.safetensors: .*{message}"):
        make_agent(f"expert:path={path}", game)


def test_a_missing_member_or_panel_is_refused():
    with pytest.raises(ms.MeepleError, match="member must be from 0 to 5, not 6"):
        make_agent("expert:member=6", ms.load_game("bombay"))
    with pytest.raises(ms.MeepleError, match="Wager ships no panel"):
        make_agent("expert:path=shipped", ms.load_game(WAGER))


@pytest.mark.parametrize("name", GAMES)
def test_a_choice_does_not_depend_on_what_it_valued_before(name):
    """Each fresh agent has the same randomness, and no remembered values or running sums."""
    game = ms.load_game(name)
    state = game.new_state(5)
    agent = make_agent("expert:member=0", game)
    for _ in range(60):
        fresh = copy.copy(agent)
        action = agent.act(state)
        assert fresh.act(state) == action
        state.apply(action)
